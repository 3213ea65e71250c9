//! Checks a client's world against its server's, for tests.

use super::server::{Expectation, Peer, ServerReplicator, explain_condition};
use crate::interest::Audience;
use crate::wire::{Decoder, Describer, Encoder, Format, Slot, render};
use crate::world::{Origin, OwningPlayer, World};

/// The first way in which a client's world differs from what it should be.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Divergence(pub(crate) String);

impl Divergence {
    #[doc(hidden)]
    pub fn not_joined() -> Self {
        Self("the client is not in this server's game".into())
    }
}

type Checked = Result<(), Divergence>;

fn differs(text: String) -> Checked {
    Err(Divergence(text))
}

/// Whether `client` has exactly the actors that it should, with the values that it may see.
pub(crate) fn compare(
    replicator: &ServerReplicator,
    peer: &Peer,
    server: &World,
    client: &World,
) -> Checked {
    let copy_of = |slot: Slot| {
        client
            .store()
            .find(server.store()[slot].id)
            .filter(|&copy| !client.store().is_original(copy))
    };
    for actor in server.store().living_actors() {
        let why = || replicator.explain(server, peer, server.store()[actor].id).summary;
        match (replicator.expectation(server, peer, actor), copy_of(actor)) {
            (Expectation::Absent, Some(_)) => differs(format!(
                "the client has {}, but should not ({})",
                server.store().label(actor),
                why()
            )),
            (Expectation::Held | Expectation::Current(_), None) => {
                differs(format!("the client lacks {} ({})", server.store().label(actor), why()))
            }
            (Expectation::Current(audience), Some(copy)) => {
                Pair { server, client, audience: &audience }.actor(actor, copy)
            }
            _ => Ok(()),
        }?;
    }
    let is_ghost = |&copy: &Slot| {
        !client.store().is_original(copy) && !server.contains(client.store()[copy].id)
    };
    match client.store().living_actors().find(is_ghost) {
        Some(ghost) => differs(format!(
            "the client has {}, which is not on the server",
            client.store().label(ghost)
        )),
        None => Ok(()),
    }
}

struct Pair<'a> {
    server: &'a World,
    client: &'a World,
    audience: &'a Audience,
}

impl Pair<'_> {
    fn actor(&self, actor: Slot, copy: Slot) -> Checked {
        let Self { server, client, audience } = *self;
        let ours = server.store().details(actor);
        let theirs = client.store().details(copy);
        let label = server.store().label(actor);
        if ours.links != theirs.links {
            return differs(format!(
                "{label} has {:?} on the server, but {:?} on the client",
                ours.links, theirs.links
            ));
        }
        let expected = (audience.owner_flags.owned, audience.owner_flags.autonomous);
        let found = (theirs.owning_player == OwningPlayer::Local, theirs.autonomous);
        if expected != found {
            return differs(format!(
                "(owned, autonomous) of {label} should be {expected:?} on the client, but is {found:?}"
            ));
        }
        for slot in server.store().subtree(actor).filter(|&slot| audience.gets(server, slot)) {
            match client.store().find(server.store()[slot].id) {
                Some(copy) => self.fields(slot, copy)?,
                None => {
                    return differs(format!(
                        "the client lacks {} of {label}",
                        server.store().label(slot)
                    ));
                }
            }
        }
        for &part in &theirs.parts {
            let details = client.store().details(part);
            let original = server.store().find(client.store()[part].id);
            let may_stay = details.is_static || details.origin == Origin::Spawned;
            if !may_stay && !original.is_some_and(|original| audience.gets(server, original)) {
                return differs(format!(
                    "the client has {} of {label}, but should not",
                    client.store().label(part)
                ));
            }
        }
        Ok(())
    }

    fn fields(&self, slot: Slot, copy: Slot) -> Checked {
        let Some((ours, theirs)) =
            self.server.store().members(slot).zip(self.client.store().members(copy))
        else {
            return Ok(());
        };
        let mut expected = Encoder::default();
        let mut found = Encoder::default();
        for (index, field) in self.server.store().type_at(slot).fields.iter().enumerate() {
            let is_sent = explain_condition(self.server, self.audience, slot, index).0;
            if !is_sent || field.encode(field.get(ours), &mut expected).is_err() {
                continue;
            }
            // A trip over the wire rounds the server's value as the client's was rounded.
            let Ok(sent) =
                (field.codec.decode)(&mut Decoder::new(expected.bits.reader()), &field.format)
            else {
                continue;
            };
            field.encode_exact(&*sent, &mut expected);
            field.encode_exact(field.get(theirs), &mut found);
            if expected.bits != found.bits {
                let exact = (field.codec.describe)(&mut Describer::new(&|_| None), &Format::PLAIN);
                let [expected, found] =
                    [expected, found].map(|value| render(&exact, value.bits.reader()));
                let label = self.server.store().label(slot);
                let name = &field.name;
                return differs(format!(
                    "`{name}` of {label} is {expected} on the server, but {found} on the client"
                ));
            }
        }
        Ok(())
    }
}
