//! Answers a server's requests for credentials with what the game gives.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use super::Handled;
use crate::connection::Connection;
use crate::endpoints::game::{CredentialAnswer, CredentialProvider, CredentialRequest};
use crate::endpoints::protocol::Control;
use crate::limits::Limit;
use crate::url::Options;
use crate::world::{DisconnectReason, TravelError, World};

/// The least time between two questions to the game about one player. Each may cost it a call to a
/// web service, and a server can ask as often as it likes.
const ASK_INTERVAL: Duration = Duration::from_millis(250);

/// A server's `WantCredential`.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) request: u64,
    pub(super) max_bytes: u32,
}

/// A question that the game has yet to answer.
struct Question {
    /// They tell this player from a later one with the same local index.
    options: Options,
    answer: Receiver<CredentialAnswer>,
}

#[derive(Default)]
struct PlayerCredential {
    wanted: Option<Wanted>,
    question: Option<Question>,
    next_question: Duration,
}

/// By local index. They end with their connection, so a late answer reaches no other server.
#[derive(Default)]
pub(super) struct Credentials(BTreeMap<u8, PlayerCredential>);

impl Credentials {
    /// A request takes the place of an earlier one, and gets the answer that the game owes to that.
    pub(super) fn want(&mut self, index: u8, wanted: Wanted) {
        self.0.entry(index).or_default().wanted = Some(wanted);
    }

    /// Asks the game, and sends its answers. A guest's failure costs only that guest.
    pub(super) fn poll(
        &mut self,
        provider: &CredentialProvider,
        world: &mut World,
        connection: &mut Connection,
        now: Duration,
    ) -> Handled {
        for (&index, player) in &mut self.0 {
            let Some(wanted) = player.wanted else { continue };
            let Some(answer) = player.poll(provider, world, index, now) else { continue };
            player.wanted = None;
            player.question = None;
            match send(answer, wanted, connection) {
                Ok(()) => {}
                Err(reason) if index == 0 => return Err(reason),
                Err(reason) => {
                    world.player_list_mut().remove_from_split_screen(index);
                    world.instance_mut().fail_travel(TravelError::PlayerRefused(reason));
                }
            }
        }
        Ok(())
    }
}

impl PlayerCredential {
    fn poll(
        &mut self,
        provider: &CredentialProvider,
        world: &mut World,
        index: u8,
        now: Duration,
    ) -> Option<CredentialAnswer> {
        let options = options_of(world, index);
        self.question.take_if(|question| Some(&question.options) != options);
        if self.question.is_none() && now >= self.next_question {
            let options = options?.clone();
            let server = world.server_url().cloned();
            let (request, answer) = CredentialRequest::new(server, index, options.clone());
            tracing::trace!(local_index = index, "the game is asked for a credential");
            provider(world, request);
            self.question = Some(Question { options, answer });
            self.next_question = now + ASK_INTERVAL;
        }
        match self.question.as_ref()?.answer.try_recv() {
            Ok(answer) => Some(answer),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err("the game dropped the `CredentialRequest` without an answer".into()))
            }
        }
    }
}

/// `None` if this machine has no such player.
fn options_of(world: &World, index: u8) -> Option<&Options> {
    if index == 0 {
        return Some(world.options());
    }
    let guests = world.player_list().split_screen();
    guests.iter().find(|&&(guest, _)| guest == index).map(|(_, options)| options)
}

fn send(answer: CredentialAnswer, wanted: Wanted, connection: &mut Connection) -> Handled {
    let bytes = answer.map_err(DisconnectReason::NoCredential)?.map(|credential| credential.0);
    if bytes.as_ref().is_some_and(|bytes| bytes.len() > wanted.max_bytes as usize) {
        return Err(Limit::CredentialBytes.into());
    }
    Control::Credential { request: wanted.request, bytes }.send(connection);
    Ok(())
}
