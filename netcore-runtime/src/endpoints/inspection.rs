//! What an inspector reads of a world. Nothing here runs unless one asks, and each answer's cost has
//! a bound that does not grow with the world.

use std::ops::Range;

use glam::Vec3;

use crate::schema::Cond;
use crate::wire::{EncodeError, Encoder, MAX_DECODED_BYTES, MAX_SLOTS, NetId, Slot, render};
use crate::world::{ConnectionId, Dormancy, NetRole, World};

/// A value that takes more memory than this is not encoded for show.
const MAX_SHOWN_BYTES: usize = 64 << 10;

/// The parts of a send that end before the send does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SendStep {
    /// `pre_replication`, relevancy, acks and losses.
    Relevancy,
    /// The changes are encoded.
    Capture,
}

/// Times a send, as the runtime has no clock.
pub trait Stopwatch {
    /// This step has just ended.
    fn lap(&mut self, step: SendStep);
}

/// What one client has of an actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// It is sent the actor's changes.
    Relevant,
    /// It has a copy that is not kept up to date.
    Kept,
    /// Nothing.
    Absent,
}

/// One actor at one moment.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "each is as the method of `World` with its name")]
pub struct ActorSummary {
    pub id: NetId,
    /// Its type's place in the schema.
    pub class: usize,
    pub owner: Option<NetId>,
    pub owning_connection: Option<ConnectionId>,
    pub role: NetRole,
    pub remote_role: NetRole,
    /// Only a server knows.
    pub dormancy: Option<Dormancy>,
    pub location: Option<Vec3>,
    pub cull_distance: Option<f32>,
    /// For the client that was asked about.
    pub visibility: Option<Visibility>,
}

/// One field, with its value as it would be sent.
#[derive(Debug, Clone)]
pub struct FieldReading {
    /// As in an explanation: a subobject's fields read `Weapon#7.ammo`.
    pub name: String,
    /// The field's present condition.
    pub cond: Cond,
    /// Much as `Debug` would print it, and cut if long.
    pub value: String,
}

/// Adds the actors in these slots, and says how many slots there are.
pub fn survey(world: &World, slots: Range<usize>, actors: &mut Vec<ActorSummary>) -> usize {
    let count = world.store().capacity();
    let is_actor =
        |&slot: &Slot| world.store()[slot].life.is_present() && world.store()[slot].actor == slot;
    let slots = (slots.start..slots.end.min(count)).map(|slot| Slot(slot as u32));
    actors.extend(slots.filter(is_actor).map(|slot| summarise_at(world, slot)));
    count
}

/// The actor that an object is, or is part of.
pub fn summarise(world: &World, object: NetId) -> Option<ActorSummary> {
    Some(summarise_at(world, world.store()[world.store().find(object)?].actor))
}

fn summarise_at(world: &World, actor: Slot) -> ActorSummary {
    let object = &world.store()[actor];
    let details = world.store().details(actor);
    let settings = world.is_server().then_some(&details.settings);
    ActorSummary {
        id: object.id,
        class: object.class.index(),
        owner: details.links.owner,
        owning_connection: details.owning_player.connection(),
        role: world.store().role_at(actor),
        remote_role: world.remote_role(object.id),
        dormancy: settings.map(|settings| settings.dormancy),
        location: world.store().location_at(actor),
        cull_distance: settings.map(|settings| settings.cull_distance),
        visibility: None,
    }
}

/// The wanted ones among an actor's fields and those of its subobjects. Each is read when reached.
pub fn read<'a>(
    world: &'a World,
    actor: NetId,
    is_wanted: &'a dyn Fn(&str) -> bool,
) -> impl Iterator<Item = FieldReading> + 'a {
    let actor = world.store().find(actor);
    let subtree = actor.into_iter().flat_map(|actor| world.store().subtree(actor));
    let fields = subtree.flat_map(|slot| {
        world
            .store()
            .type_at(slot)
            .fields
            .iter()
            .enumerate()
            .map(move |(index, it)| (slot, index, it))
    });
    let mut encoder = Encoder::default();
    fields.filter(|(.., field)| is_wanted(&field.name)).filter_map(move |(slot, index, field)| {
        let value = field.get(world.store().members(slot)?);
        // With most of its allowance spent, the encoder gives up at a long container's length.
        let encoded = encoder.run(|out| {
            out.charge(MAX_DECODED_BYTES - MAX_SHOWN_BYTES);
            (field.codec.encode)(value, out, &field.format);
        });
        let value = match encoded {
            Ok(()) => render(&field.wire_type, encoder.bits.reader()),
            Err(EncodeError::TooLarge) => format!("<over {} KiB>", MAX_SHOWN_BYTES >> 10),
            Err(error) => format!("<{error}>"),
        };
        let name = match Some(slot) == actor {
            true => field.name.clone(),
            false => format!("{}.{}", world.store().label(slot), field.name),
        };
        Some(FieldReading { name, cond: world.store().field_cond(slot, index), value })
    })
}

/// The id that prints as this text after its `#`.
pub fn parse_id(text: &str) -> Option<NetId> {
    let local = text.strip_prefix("local");
    let number = local.unwrap_or(text);
    let (slot, generation) = number.split_once('.').unwrap_or((number, "1"));
    let slot = slot.parse().ok().filter(|&slot| slot < MAX_SLOTS)?;
    let id = NetId::aged(Slot(slot), generation.parse::<u32>().ok()?.checked_sub(1)?);
    (!id.is_local()).then(|| if local.is_some() { id.into_local() } else { id })
}

/// The connection with this number, if there is one.
pub fn connection_id(number: u64) -> ConnectionId {
    ConnectionId(number)
}
