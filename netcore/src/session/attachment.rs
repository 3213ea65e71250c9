//! Attaches sessions to a world: they follow its state, and check its logins.

use netcore_runtime::endpoints::{Applicant, LoginGate};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use netcore_runtime::url::Options;
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{ConnectionId, DisconnectReason, NetMode, World};

use super::invite::{Code, INVITE_OPTION};
use super::listing::with_host;
use super::status::{InstanceStatus, ServerStatus, SlotClaim, SlotHolders, SlotRequest};
use super::{SessionError, SessionPlayer, SessionState, Sessions};
use crate::framework::{
    GameSession, MatchState, Moderation, OnlineSlots, PlayerState, Scoreboard, comes_to_spectate,
    held_places, is_checked_after_proof, keeps_place_for, remembers,
};
use crate::player::{PlayerController, Players};

/// A resource, so it stays with its instance through all travel, and ends with it.
struct Attachment {
    sessions: Sessions,
    /// The last map's, which holds between maps.
    player_limit: Option<u32>,
    /// Who played in the last frame. Looking up their logins is left for when that changes.
    playing: Vec<Playing>,
    players: Arc<SlotHolders>,
    /// Whether the host of the join URL is the game's own choice, and no guess.
    has_public_address: bool,
}

type Playing = (NetRef<PlayerController>, Option<ConnectionId>);

impl Drop for Attachment {
    fn drop(&mut self) {
        self.sessions.follow(InstanceStatus::Detached);
    }
}

pub(crate) fn attached(world: &World) -> Option<&Sessions> {
    world.resource::<Attachment>().map(|attachment| &attachment.sessions)
}

pub(crate) fn attach(world: &mut World, sessions: &Sessions) {
    if !attached(world).is_some_and(|attached| attached.is(sessions)) {
        world.insert_resource(Attachment {
            sessions: sessions.clone(),
            player_limit: None,
            playing: Vec::new(),
            players: Arc::default(),
            has_public_address: false,
        });
        world.insert_resource(sessions.clone());
    }
}

/// `is_closed` is for a server that has shut down, and a client that has lost its server.
pub(crate) fn follow(world: &mut World, is_closed: bool, has_public_address: bool) {
    let Some(attachment) = world.resource_mut::<Attachment>() else { return };
    attachment.has_public_address = has_public_address;
    let Some(attachment) = world.resource::<Attachment>() else { return };
    let playing = playing(world);
    let status = match world.net_mode() {
        _ if is_closed => InstanceStatus::Offline,
        NetMode::Client => {
            InstanceStatus::Client { server: world.server_url().map(|url| url.origin()) }
        }
        NetMode::Standalone => InstanceStatus::Offline,
        _ => InstanceStatus::Serving(attachment.served(world, &playing)),
    };
    let Some(attachment) = world.resource_mut::<Attachment>() else { return };
    if let InstanceStatus::Serving(served) = &status {
        attachment.player_limit = served.player_limit;
        attachment.playing = playing;
        attachment.players = served.players.clone();
    }
    attachment.sessions.follow(status);
}

/// Holds logins and spectators to the slots and invites of the session that a world hosts. It lets
/// everybody through if there is none.
pub(crate) struct SessionGate;

impl LoginGate for SessionGate {
    fn check(&self, world: &World, applicant: &Applicant) -> Result<(), DisconnectReason> {
        if is_checked_after_proof(world, applicant) {
            return Ok(());
        }
        self.admit(world, applicant)
    }
}

impl OnlineSlots for SessionGate {
    fn admit(&self, world: &World, applicant: &Applicant) -> Result<(), DisconnectReason> {
        let Some(attachment) = world.resource::<Attachment>() else { return Ok(()) };
        let invite = code_in(&applicant.options)
            .or_else(|| invites_by_connection(world).get(&applicant.connection?).copied());
        let (is_returning, needs_slot) = match world.game_session() {
            Some(_) => (
                remembers(world, applicant),
                !keeps_place_for(world, applicant) && !comes_to_spectate(world, applicant),
            ),
            None => (applicant.is_returning, !applicant.is_returning),
        };
        let applicant =
            SlotRequest { shown: invite.map(SlotClaim::Invite), is_returning, needs_slot };
        attachment.sessions.admit(&attachment.served(world, &playing(world)), &applicant).map_err(
            |error| match error {
                SessionError::Full => DisconnectReason::Full,
                error => DisconnectReason::Refused(error.to_string()),
            },
        )
    }

    /// A spectator is in already, so only the slots count.
    fn has_slot_for(&self, world: &World, spectator: NetRef<PlayerController>) -> bool {
        let Some(attachment) = world.resource::<Attachment>() else { return true };
        let shown = claim_on(world.owning_connection(spectator), &invites_by_connection(world));
        let applicant = SlotRequest { shown, is_returning: true, needs_slot: true };
        attachment.sessions.admit(&attachment.served(world, &playing(world)), &applicant).is_ok()
    }
}

impl Attachment {
    fn served(&self, world: &World, playing: &[Playing]) -> ServerStatus {
        let url = match (world.join_url(), world.local_addr()) {
            // The backend knows better than our guess at which address players find us.
            (Some(url), Some(bound)) if bound.ip().is_unspecified() && !self.has_public_address => {
                with_host(url, bound.ip())
            }
            (url, _) => url.cloned(),
        };
        ServerStatus {
            url,
            is_dedicated: world.net_mode() == NetMode::DedicatedServer,
            map: world.map_name().or(world.destination()).unwrap_or_default().to_owned(),
            state: world.match_state().map(state_of),
            player_limit: world.game_session().map_or(self.player_limit, GameSession::max_players),
            held_places: held_places(world),
            players: if playing == self.playing {
                self.players.clone()
            } else {
                Arc::new(describe(world, playing))
            },
        }
    }
}

fn playing(world: &World) -> Vec<Playing> {
    let watching = world.iter::<PlayerState>().filter(|(_, state)| state.is_spectator());
    let watching: HashSet<_> = watching.filter_map(|(state, _)| world.owner(state)).collect();
    let players = world.controllers().into_iter().filter(|player| !watching.contains(&player.id()));
    players.map(|player| (player, world.owning_connection(player))).collect()
}

fn describe(world: &World, playing: &[Playing]) -> SlotHolders {
    let invites = invites_by_connection(world);
    let holders = playing.iter().map(|&(player, connection)| {
        let local_index = world.local_index(player).unwrap_or(0);
        (SessionPlayer::Playing { connection, local_index }, claim_on(connection, &invites))
    });
    holders.collect()
}

fn claim_on(
    connection: Option<ConnectionId>,
    invites: &BTreeMap<ConnectionId, Code>,
) -> Option<SlotClaim> {
    match connection {
        Some(connection) => invites.get(&connection).copied().map(SlotClaim::Invite),
        None => Some(SlotClaim::AtTheHost),
    }
}

fn state_of(state: MatchState) -> SessionState {
    match state {
        MatchState::EnteringMap | MatchState::WaitingToStart => SessionState::Waiting,
        MatchState::InProgress => SessionState::InProgress,
        MatchState::WaitingPostMatch | MatchState::LeavingMap | MatchState::Aborted => {
            SessionState::Ended
        }
    }
}

/// An invite is good for all who share a screen.
fn invites_by_connection(world: &World) -> BTreeMap<ConnectionId, Code> {
    let invite = |controller| {
        Some((world.owning_connection(controller)?, code_in(world.login_options(controller)?)?))
    };
    world.controllers().into_iter().filter_map(invite).collect()
}

fn code_in(options: &Options) -> Option<Code> {
    Code::parse(options.get(INVITE_OPTION)?)
}
