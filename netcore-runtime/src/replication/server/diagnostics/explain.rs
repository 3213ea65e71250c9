//! Says why an actor and each of its fields do or do not reach a client, by the rules that decide it.

use std::fmt;

use crate::interest::{Audience, INITIAL, WriteFlow};
use crate::replication::Tick;
use crate::replication::server::peer::Peer;
use crate::replication::server::replicator::ServerReplicator;
use crate::replication::server::tracking::ActorPhase;
use crate::schema::Cond;
use crate::wire::{BitWriter, EncodeError, Encoder, NetId, Slot};
use crate::world::{OwningPlayer, Touch, World};

/// Why an actor is or is not replicating to one client. It prints as a line for the actor, and one
/// for each field.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether the actor is relevant to the client, so that its changes can reach it.
    pub is_relevant: bool,
    /// One sentence, such as `not relevant: 18,200 away, cull distance 15,000`.
    pub summary: String,
    /// The actor's fields, then those of its subobjects.
    pub fields: Vec<FieldExplanation>,
}

/// Why one field is or is not replicating to one client.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldExplanation {
    /// The field's name. A subobject's fields read `Weapon#7.ammo`.
    pub name: String,
    /// Whether the client is sent the field's changes at present.
    pub is_sent: bool,
    /// One sentence, such as "`ammo` is OwnerOnly, and the owner is player 2".
    pub reason: String,
}

impl Explanation {
    pub(crate) fn without_fields(summary: String) -> Self {
        Self { is_relevant: false, summary, fields: Vec::new() }
    }

    /// The explanation of the field with this name.
    pub fn field(&self, name: &str) -> Option<&FieldExplanation> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        self.fields.iter().try_for_each(|field| write!(f, "\n  {}", field.reason))
    }
}

/// What a client should have of an actor, once all that was sent has arrived.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Expectation {
    Absent,
    /// A copy in any state, or none.
    Unspecified,
    /// A copy, whose fields may wait for a flush.
    Held,
    Current(Audience),
}

impl ServerReplicator {
    pub(crate) fn expectation(&self, world: &World, peer: &Peer, actor: Slot) -> Expectation {
        let verdict = self.interest.verdict(world, self.now, peer.observer.connection, actor);
        let tracked = peer.actors.get(actor);
        if !verdict.is_relevant() {
            let is_frozen = tracked.is_some_and(|tracked| tracked.phase() == ActorPhase::Frozen);
            return match is_frozen
                || (!peer.actors.contains(actor) && self.client_has(world, peer, actor))
            {
                true if tracked.is_some_and(|tracked| tracked.acked().is_none()) => {
                    Expectation::Unspecified
                }
                true => Expectation::Held,
                false => Expectation::Absent,
            };
        }
        if self.is_holding(world, peer, actor) {
            return Expectation::Held;
        }
        Expectation::Current(Audience::of(world, actor, &peer.observer))
    }

    fn is_holding(&self, world: &World, peer: &Peer, actor: Slot) -> bool {
        let is_asleep =
            peer.actors.get(actor).is_some_and(|tracked| tracked.phase() == ActorPhase::Asleep);
        let holds = WriteFlow::of(world, actor).holds_writes() && peer.sleeps(world, actor);
        is_asleep || (holds && self.has_uncaptured(world, actor))
    }

    fn awaits_flush(&self, world: &World, peer: &Peer, actor: Slot) -> bool {
        self.is_holding(world, peer, actor) && !world.store().touches_of(actor).has(Touch::FLUSHED)
    }

    /// Whether a field's value differs from its shadow. An error says why it cannot be sent.
    fn is_uncaptured(&self, world: &World, slot: Slot, index: usize) -> Result<bool, EncodeError> {
        let info = world.store().type_at(slot);
        let mut value = Encoder::default();
        let (field, Some(object)) = (&info.fields[index], world.store().members(slot)) else {
            return Ok(false);
        };
        field.encode(field.get(object), &mut value)?;
        let Some(shadow) = self.shadows.get(slot).filter(|shadow| shadow.created != Tick::NEVER)
        else {
            return Ok(true);
        };
        let mut captured = BitWriter::default();
        self.shadows.fields(shadow).write_value(field, &mut captured);
        Ok(captured != value.bits)
    }

    fn has_uncaptured(&self, world: &World, actor: Slot) -> bool {
        let is_marked = |slot| self.dirty.contains(actor) || world.store().marks_of(slot) != 0;
        world.store().subtree(actor).filter(|&slot| is_marked(slot)).any(|slot| {
            (0..world.store().type_at(slot).fields.len())
                .any(|index| self.is_uncaptured(world, slot, index) == Ok(true))
        })
    }

    /// An actor whose changes wait for its update rate, if there is one.
    pub(crate) fn pending(&self, world: &World) -> Option<String> {
        let has_changes =
            |&&actor: &&Slot| self.dirty.contains(actor) && self.has_uncaptured(world, actor);
        let actor = self.waiting.iter().find(has_changes)?;
        Some(format!("changes of {} wait for its update rate", world.store().label(*actor)))
    }

    /// How many of the client's actors sleep, and how many it has in all.
    pub(crate) fn count_dormant(&self, world: &World, peer: &Peer) -> (usize, usize) {
        let living = || peer.actors.all().filter(|&actor| self.shadows[actor].alive);
        (living().filter(|&actor| peer.sleeps(world, actor)).count(), living().count())
    }

    pub(crate) fn explain(&self, world: &World, peer: &Peer, object: NetId) -> Explanation {
        let Some(actor) = world.store().find(object).map(|slot| world.store()[slot].actor) else {
            return Explanation::without_fields(format!(
                "{object} is not on the server: it is destroyed, or never was"
            ));
        };
        let verdict = self.interest.verdict(world, self.now, peer.observer.connection, actor);
        let audience = Audience::of(world, actor, &peer.observer);
        let is_held = self.awaits_flush(world, peer, actor);
        let mut fields = Vec::new();
        let mut unsent = Vec::new();
        for slot in world.store().subtree(actor) {
            for (index, field) in world.store().type_at(slot).fields.iter().enumerate() {
                let name = if slot == actor {
                    field.name.clone()
                } else {
                    format!("{}.{}", world.store().label(slot), field.name)
                };
                let uncaptured = self.is_uncaptured(world, slot, index);
                let (is_sent, mut reason) =
                    match (explain_condition(world, &audience, slot, index), uncaptured) {
                        _ if !knows_field(world, peer, slot, index) => {
                            (false, "is not sent, as it is not in the client's build".into())
                        }
                        ((true, _), Err(error)) => (false, format!("is withheld, as {error}")),
                        ((true, _), _) if !verdict.is_relevant() => {
                            (false, "is not sent, as the actor is not relevant".into())
                        }
                        (by_condition, _) => by_condition,
                    };
                if is_sent && (uncaptured == Ok(true) || self.is_unacked(world, peer, slot, index))
                {
                    unsent.push(format!("`{name}`"));
                    reason += if is_held { "; its last change waits for a flush" } else { "" };
                }
                fields.push(FieldExplanation {
                    reason: format!("`{name}` {reason}"),
                    name,
                    is_sent,
                });
            }
        }
        let summary = match (verdict.is_relevant(), self.client_has(world, peer, actor)) {
            _ if world.store().details(actor).torn_off => {
                "torn off: each client that had it has a copy of its own".into()
            }
            (true, _) => {
                format!("{verdict}; {}", self.progress(world, peer, actor, &unsent.join(", ")))
            }
            (false, true) if self.expectation(world, peer, actor) != Expectation::Absent => {
                format!("{verdict}; the client keeps a frozen copy")
            }
            (false, _) => verdict.to_string(),
        };
        Explanation { is_relevant: verdict.is_relevant(), summary, fields }
    }

    fn is_unacked(&self, world: &World, peer: &Peer, slot: Slot, index: usize) -> bool {
        let Some(shadow) = self.shadows.get(slot) else { return true };
        let changed =
            self.shadows.fields(shadow).changed(&world.store().type_at(slot).fields[index]);
        let switch = shadow.switches().get(index);
        let switched = switch.map_or(Tick::NEVER, |&(_, tick)| tick);
        !has_acked(peer, world.store()[slot].actor, changed.max(switched))
    }

    /// Whether the client may lack a change that is no field's.
    fn has_unacked_structure(&self, peer: &Peer, actor: Slot) -> bool {
        let extras = self.shadows.get(actor).and_then(|shadow| shadow.extras());
        let changed = extras.map_or(Tick::NEVER, |it| it.links_changed.max(it.parts_changed));
        !has_acked(peer, actor, changed)
            || peer.actors.get(actor).is_some_and(|tracked| !has_acked(peer, actor, tracked.owed()))
    }

    /// How far a relevant actor has got. `unsent` lists the fields that the client may lack.
    fn progress(&self, world: &World, peer: &Peer, actor: Slot, unsent: &str) -> String {
        let tracked = peer.actors.get(actor);
        let shadow = self.shadows.get(actor);
        let waits_for_rate = shadow.filter(|shadow| {
            !shadow.timer.is_due(self.now.into()) && self.has_uncaptured(world, actor)
        });
        let orders = world.store().touches_of(actor);
        let is_held = self.awaits_flush(world, peer, actor);
        if !peer.actors.contains(actor) {
            "it goes with the next send".into()
        } else if is_held && !unsent.is_empty() {
            format!("dormant, with unsent changes to {unsent}; call `flush_dormancy`")
        } else if is_held && self.has_unacked_structure(peer, actor) {
            "dormant, with unsent changes to its subobjects or links; call `flush_dormancy`".into()
        } else if tracked.is_some_and(|tracked| tracked.extras().transfers > 0) {
            "its state is larger than a packet, and is being transferred".into()
        } else if peer.actors.is_due(actor) {
            "it waits for bandwidth".into()
        } else if tracked.is_some_and(|tracked| tracked.acked().is_none()) {
            "its first state is on its way".into()
        } else if unsent.is_empty()
            && (orders.has(Touch::STRUCTURE | Touch::LINKS | Touch::AUDIENCE)
                || self.has_unacked_structure(peer, actor))
        {
            "a change of its links, subobjects or conditions is on its way".into()
        } else if unsent.is_empty() {
            if peer.sleeps(world, actor) { "dormant, and up to date" } else { "up to date" }.into()
        } else if let Some(shadow) = waits_for_rate.filter(|_| !orders.has(Touch::URGENT)) {
            format!(
                "changes to {unsent} wait {:.2?} for its update rate",
                shadow.timer.wait(self.now.into())
            )
        } else {
            format!("changes to {unsent} are on their way")
        }
    }
}

fn knows_field(world: &World, peer: &Peer, slot: Slot, index: usize) -> bool {
    peer.build.as_ref().is_none_or(|build| {
        build.knows_object(world, slot) && build.knows_field(world.store()[slot].class, index)
    })
}

fn has_acked(peer: &Peer, actor: Slot, tick: Tick) -> bool {
    let resolved = peer.actors.resolved;
    let acked = peer.actors.get(actor).map_or(resolved, |tracked| tracked.acked_by(resolved));
    acked != Tick::NEVER && acked >= tick
}

/// Whether the audience is sent the field's changes, and the rest of a sentence that says why.
pub(crate) fn explain_condition(
    world: &World,
    audience: &Audience,
    slot: Slot,
    index: usize,
) -> (bool, String) {
    let meets = |member, cond| audience.meets(&world.store().details(member).groups).contains(cond);
    let within = |member| {
        let label = world.store().label(member);
        let cond = world.store().part_cond(member);
        format!("is in {label}, which is {cond:?}{}", facts(world, audience, member, cond))
    };
    if let Some(member) = world
        .store()
        .path_to_actor(slot)
        .find(|&member| !meets(member, world.store().part_cond(member)))
    {
        return (false, within(member));
    }
    let field = &world.store().type_at(slot).fields[index];
    if field.is_decided_by_owner && audience.owner_flags.owned {
        return (
            false,
            "is decided by this client, which gets only the server's own writes".into(),
        );
    }
    let declared = field.cond;
    let cond = world.store().field_cond(slot, index);
    let reason = match (declared, cond) {
        _ if world.store().withholds_movement(slot, index) => {
            "is the location, and the actor does not replicate movement".into()
        }
        (Cond::None, _) => world
            .store()
            .path_to_actor(slot)
            .find(|&member| world.store().part_cond(member) != Cond::None)
            .map_or("is sent to everyone".into(), within),
        (Cond::Custom, Cond::Never) => "is Custom, and switched off".into(),
        (Cond::Custom, _) => "is Custom, and switched on".into(),
        (Cond::Dynamic, _) => {
            format!("is Dynamic, at present {cond:?}{}", facts(world, audience, slot, cond))
        }
        _ if declared != cond => format!("is {declared:?}, and the actor replicates physics"),
        _ => format!("is {cond:?}{}", facts(world, audience, slot, cond)),
    };
    (meets(slot, cond), reason)
}

/// The facts that a condition turns on, as the end of a sentence.
fn facts(world: &World, audience: &Audience, slot: Slot, cond: Cond) -> String {
    let owner = match world.store().owning_player_at(slot) {
        OwningPlayer::Remote(connection) => format!("the owner is {connection}"),
        OwningPlayer::Local => "the owner is the server's own player".into(),
        OwningPlayer::Departed => "the owner has left".into(),
        OwningPlayer::Nobody => "no player owns the actor".into(),
    };
    let is_met = audience.meets(&world.store().details(slot).groups).contains(cond);
    let fact = match cond {
        Cond::None | Cond::Custom | Cond::Dynamic | Cond::Never => return String::new(),
        Cond::InitialOnly => return ", so only the first state has it".into(),
        _ if INITIAL.contains(cond) && !is_met => {
            return format!(", so only the first state has it, as {owner}");
        }
        Cond::OwnerOnly | Cond::SkipOwner | Cond::InitialOrOwner => &owner,
        _ if audience.replay && cond != Cond::NetGroup => "this connection is a replay",
        Cond::ReplayOrOwner => &owner,
        Cond::ReplayOnly | Cond::SkipReplay => "this connection is no replay",
        Cond::NetGroup if is_met => "the player shares a group with it",
        Cond::NetGroup => "the player shares no group with it",
        Cond::SimulatedOnly
        | Cond::AutonomousOnly
        | Cond::SimulatedOrPhysics
        | Cond::SimulatedOnlyNoReplay
        | Cond::SimulatedOrPhysicsNoReplay => match audience.owner_flags.autonomous {
            true => "the actor is an autonomous proxy here",
            false => "the actor is a simulated proxy here",
        },
    };
    format!(", and {fact}")
}
