//! Checks a client's world against its server's, for tests.

use std::any::Any;

use super::builds::OlderBuild;
use super::server::{Expectation, Peer, ServerReplicator, explain_condition};
use crate::interest::Audience;
use crate::schema::FieldInfo;
use crate::wire::{BitWriter, Conversion, Decoder, Describer, Encoder, Format, Slot, render};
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
                Pair { server, client, audience: &audience, build: peer.build.as_deref() }
                    .actor(actor, copy)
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
    /// The client's, if that is not the server's.
    build: Option<&'a OlderBuild>,
}

impl Pair<'_> {
    fn actor(&self, actor: Slot, copy: Slot) -> Checked {
        let Self { server, client, audience, build } = *self;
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
        let is_known = |slot| build.is_none_or(|build| build.knows_object(server, slot));
        let is_sent = |&slot: &Slot| audience.gets(server, slot) && is_known(slot);
        for slot in server.store().subtree(actor).filter(is_sent) {
            match client.store().find(server.store()[slot].id) {
                Some(copy) => {
                    self.parents(slot)?;
                    self.fields(slot, copy)?;
                }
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
            let original = original.filter(|&original| server.store()[original].actor == actor);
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

    fn parents(&self, slot: Slot) -> Checked {
        let id = self.server.store()[slot].id;
        match (self.server.parent(id), self.client.parent(id)) {
            (Some(ours), Some(theirs)) if ours != theirs => differs(format!(
                "{} is below {ours} on the server, but below {theirs} on the client",
                self.server.store().label(slot)
            )),
            _ => Ok(()),
        }
    }

    fn fields(&self, slot: Slot, copy: Slot) -> Checked {
        let class = self.server.store()[slot].class;
        let Some(older) = self.build.and_then(|build| build.fields_of(class)) else {
            let count = self.server.schema()[class].fields.len();
            return (0..count).try_for_each(|index| self.field((slot, index), (copy, index), None));
        };
        older.kept.iter().try_for_each(|kept| {
            let conversion = kept.conversion.as_ref().map(|it| &it.value);
            self.field((slot, kept.source), (copy, kept.place), conversion)
        })
    }

    /// Each end gives an object and the index of the field in its own build.
    fn field(
        &self,
        (slot, index): (Slot, usize),
        (copy, place): (Slot, usize),
        conversion: Option<&Conversion>,
    ) -> Checked {
        let Some((ours, theirs)) =
            self.server.store().members(slot).zip(self.client.store().members(copy))
        else {
            return Ok(());
        };
        let source = &self.server.store().type_at(slot).fields[index];
        let field = &self.client.store().type_at(copy).fields[place];
        if source.is_decided_by_owner && self.audience.owner_flags.owned {
            return self.owner_field(slot, source, [source.get(ours), field.get(theirs)]);
        }
        let mut expected = Encoder::default();
        let mut found = Encoder::default();
        let is_sent = explain_condition(self.server, self.audience, slot, index).0;
        if !is_sent || source.encode(source.get(ours), &mut expected).is_err() {
            return Ok(());
        }
        let label = || self.server.store().label(slot);
        let name = &field.name;
        if let Some(conversion) = conversion {
            let mut converted = BitWriter::default();
            if let Err(error) = conversion.run_on(expected.bits.reader(), &mut converted) {
                return differs(format!("`{name}` of {} cannot be converted: {error}", label()));
            }
            expected.bits = converted;
        }
        // A trip over the wire rounds the server's value as the client's was rounded.
        let Ok(sent) =
            (field.codec.decode)(&mut Decoder::new(expected.bits.reader()), &field.format)
        else {
            return Ok(());
        };
        field.encode_exact(&*sent, &mut expected);
        field.encode_exact(field.get(theirs), &mut found);
        if expected.bits == found.bits {
            return Ok(());
        }
        let exact = (field.codec.describe)(&mut Describer::new(&|_| None), &Format::PLAIN);
        let [expected, found] = [expected, found].map(|value| render(&exact, value.bits.reader()));
        differs(format!(
            "`{name}` of {} is {expected} on the server, but {found} on the client",
            label()
        ))
    }

    /// Compares the server's value of a field with that of the client which decides it. The client's is
    /// not rounded and has no stamp, so both are taken as they would be sent.
    fn owner_field(&self, slot: Slot, field: &FieldInfo, values: [&dyn Any; 2]) -> Checked {
        let (encode, describe) = match field.codec.timed {
            Some(timed) => (timed.encode, timed.describe),
            None => (field.codec.encode, field.codec.describe),
        };
        let wire_type = describe(&mut Describer::new(&|_| None), &field.format);
        let as_sent = |value: &dyn Any| {
            let mut out = Encoder::default();
            out.run(|out| encode(value, out, &field.format)).ok().map(|()| out.bits)
        };
        let [Some(ours), Some(theirs)] = values.map(as_sent) else { return Ok(()) };
        // The server's value has been rounded once more, which can change a rotation.
        let rounded_twice = || {
            let mut sent = Encoder::default();
            field.encode(values[1], &mut sent).ok()?;
            let input = &mut Decoder::new(sent.bits.reader());
            as_sent(&*(field.codec.decode)(input, &field.format).ok()?)
        };
        if ours == theirs || rounded_twice().as_ref() == Some(&ours) {
            return Ok(());
        }
        let [ours, theirs] = [ours, theirs].map(|bits| render(&wire_type, bits.reader()));
        differs(format!(
            "`{}` of {} is {ours} on the server, but {theirs} on the client that decides it",
            field.name,
            self.server.store().label(slot)
        ))
    }
}
