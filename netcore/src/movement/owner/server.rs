//! The server's side of a field that a remote player decides.

use netcore_runtime::interest::owner_gets_object;
use netcore_runtime::schema::Cond;
use netcore_runtime::wire::{DecodeError, NetId, NetRef};
use netcore_runtime::world::{
    ConnectionId, DisconnectReason, OwnerField, Unpacker, World, WorldInternals, unreplicated_state,
};

use super::channel::{Batch, FieldValues, OwnerChannel, seconds};
use super::grant::{Grant, WireValue};
use super::incoming::Incoming;
use super::playout::TimeAllowance;
use super::rules::{OwnerRules, Proposal, Value, pack, pack_field, unpack};
use crate::clock::local_time;
use crate::movement::timeline::Sample;

/// What the server keeps in a [`Grant`] while its field has a remote owner.
pub(super) struct ServerSide {
    field: OwnerField,
    owner: ConnectionId,
    /// What the field had when it was last looked at. Any other value is a write by the server's game
    /// code. `None` for one that cannot be sent.
    known: Option<WireValue>,
    is_overruled: bool,
    /// The channel by which the last values came.
    channel: NetRef<OwnerChannel>,
    incoming: Incoming,
    allowance: TimeAllowance,
}

pub(super) fn has_values(grant: &Grant) -> bool {
    grant.server.as_ref().is_some_and(|server| !server.incoming.is_empty())
}

fn grant_of(world: &World, field: OwnerField) -> Option<NetRef<Grant>> {
    world.subobjects::<Grant>(field.object).find(|&grant| {
        world.parent(grant) == Some(field.object)
            && world.get(grant).is_some_and(|grant| grant.field == field.name(world))
    })
}

pub(super) fn overrule(world: &mut World, object: NetId) {
    for field in OwnerField::all_of(world, object).collect::<Vec<_>>() {
        let grant = grant_of(world, field).and_then(|grant| unreplicated_state(world, grant));
        if let Some(server) = grant.and_then(|grant| grant.server.as_mut()) {
            server.is_overruled = true;
            field.mark(world);
        }
    }
}

/// Before a send, starts a revision for each field that game code has written or given another owner.
pub(super) fn note_writes(world: &mut World) {
    for field in OwnerField::all_touched(world) {
        if let Some(this) = grant_of(world, field).or_else(|| add_grant(world, field))
            && Grant::with(world, this, |grant, world| grant.note_write(world, field)) == Some(true)
        {
            mark(world, this);
        }
    }
}

fn add_grant(world: &mut World, field: OwnerField) -> Option<NetRef<Grant>> {
    world.owning_connection(field.object)?;
    let grant = Grant { field: field.name(world).into(), ..Grant::default() };
    let grant = world.add_subobject(field.object, grant);
    world.set_subobject_condition(grant, Cond::OwnerOnly);
    Some(grant)
}

/// Has a grant's replicated fields sent.
fn mark(world: &mut World, grant: NetRef<Grant>) {
    if let Some(mut grant) = world.get_mut(grant) {
        let _: &mut Grant = &mut grant;
    }
}

/// Queues the values that a client may write. A malformed one ends its connection, as in any call.
pub(super) fn receive(world: &mut World, channel: NetRef<OwnerChannel>, batch: &Batch) {
    let Some(connection) = world.owning_connection(channel) else { return };
    let mut unpacker = Unpacker::new(world);
    for values in &batch.fields {
        // These are no fault of the client's, as ownership may just have moved.
        if world.owning_connection(values.grant) != Some(connection)
            || !owner_gets_object(world, values.grant.id())
        {
            continue;
        }
        let Some(grant) = unreplicated_state(world, values.grant) else { continue };
        let is_current = grant.revision == values.revision;
        let server = grant.server.as_mut().filter(|it| is_current && it.owner == connection);
        let Some(server) = server else { continue };
        server.channel = channel;
        if let Err(error) = server.queue(batch.sent, values, &mut unpacker) {
            let field = server.field;
            let reason = refusal(world, field, error);
            return world.disconnect(connection, reason);
        }
    }
    unpacker.charge_caller(world);
}

fn refusal(world: &World, field: OwnerField, error: DecodeError) -> DisconnectReason {
    if let DecodeError::Exceeded(limit) = error {
        return limit.into();
    }
    let type_name = world.type_of(field.object).map_or("", |info| info.name());
    let name = field.name(world);
    DisconnectReason::Protocol(format!("a value of {type_name}::{name} is malformed: {error}"))
}

/// At the start of a frame, gives each field its owner's value for that frame.
pub(super) fn apply_values(world: &mut World) {
    let now = local_time(world);
    for channel in world.iter::<OwnerChannel>().map(|(channel, _)| channel).collect::<Vec<_>>() {
        if let Some(channel) = unreplicated_state(world, channel) {
            channel.clock.advance(now);
        }
    }
    for this in Grant::all(world, has_values) {
        if Grant::with(world, this, |grant, world| grant.apply_due(world, now)) == Some(true) {
            mark(world, this);
        }
    }
}

impl Grant {
    /// Starts a revision if the field has been written here, or has another owner. Returns whether it did.
    fn note_write(&mut self, world: &World, field: OwnerField) -> bool {
        let Some(owner) = world.owning_connection(field.object) else {
            self.server = None;
            return false;
        };
        let Some(packed) = pack_field(world, field) else { return false };
        let value = packed.ok().map(|packed| packed.wire);
        let server = match &mut self.server {
            Some(server) if server.owner == owner => {
                if server.known == value && !server.is_overruled {
                    return false;
                }
                server
            }
            other => other.insert(Box::new(ServerSide::new(field, owner, local_time(world)))),
        };
        server.known = value;
        server.allowance.restart(local_time(world));
        self.revise();
        true
    }

    /// Sends the owner the server's value, and drops all of its own until it has taken that.
    fn revise(&mut self) {
        let Some(server) = &mut self.server else { return };
        tracing::trace!(object = %server.field.object, field = self.field, "owner overruled");
        server.is_overruled = false;
        server.incoming = Incoming::new(server.field);
        server.allowance.value_time = None;
        self.revision = self.revision.next();
        self.value.clone_from(&server.known);
        self.newest = None;
        self.teleports = server.known.as_ref().map_or(self.teleports, |value| value.teleports);
    }

    /// Returns whether the grant's replicated fields have changed.
    fn apply_due(&mut self, world: &mut World, now: f64) -> bool {
        let Some(field) = self.server.as_ref().map(|server| server.field) else { return false };
        // A call may have written the field since the last send.
        if self.note_write(world, field) {
            return true;
        }
        let Some(server) = &mut self.server else { return false };
        let playhead = world.get(server.channel).and_then(|channel| channel.clock.playhead(now));
        let Some(sample) = server.incoming.take_due(playhead.unwrap_or(f64::INFINITY)) else {
            return false;
        };
        let teleports = sample.teleports;
        if !server.apply(world, sample, now) {
            self.revise();
            return true;
        }
        let has_jumped = std::mem::replace(&mut self.teleports, teleports) != teleports;
        if !server.incoming.is_empty() {
            return has_jumped;
        }
        self.newest = server.known.clone().map(|value| (self.revision, value));
        true
    }
}

impl ServerSide {
    fn new(field: OwnerField, owner: ConnectionId, now: f64) -> Self {
        Self {
            field,
            owner,
            known: None,
            is_overruled: false,
            channel: NetRef::default(),
            incoming: Incoming::new(field),
            allowance: TimeAllowance::new(now),
        }
    }

    fn queue(
        &mut self,
        sent: u64,
        values: &FieldValues,
        unpacker: &mut Unpacker,
    ) -> Result<(), DecodeError> {
        for timed in &values.values {
            let time = seconds(sent.saturating_sub(timed.age.into()));
            if !self.incoming.wants(time) {
                continue;
            }
            let value = unpack(unpacker, self.field, &timed.value)?;
            if !(OwnerRules::of(self.field).has_allowed_floats)(&*value) {
                return Err(DecodeError::NonFinite);
            }
            // The field has rested until then, and a validator is not to count that time.
            if self.incoming.is_empty() && self.known.as_ref() == Some(&timed.value) {
                self.allowance.value_time = Some(time);
            }
            self.incoming.push(Sample { time, teleports: timed.value.teleports, value });
        }
        Ok(())
    }

    /// Writes the field, unless the value is refused. Returns whether it did.
    fn apply(&mut self, world: &mut World, sample: Sample<Value>, now: f64) -> bool {
        let Sample { time, teleports, value } = sample;
        let field = self.field;
        let rules = OwnerRules::of(field);
        // A blend of two finite values can overflow.
        if !(rules.has_allowed_floats)(&*value) {
            return false;
        }
        let Ok(packed) = pack(world, field, &*value, teleports) else { return false };
        let is_changed = self.known.as_ref() != Some(&packed.wire);
        if let Some(validator) = rules.validator.filter(|_| is_changed) {
            let Some(holder) = field.holder(world) else { return false };
            let elapsed = self.allowance.claim(time, now);
            if !validator(Proposal { holder, world, value: &*value, elapsed }) {
                return false;
            }
        }
        let Some(target) = field.get_mut(world) else { return false };
        (rules.store)(target, value, teleports);
        field.mark(world);
        self.known = Some(packed.wire);
        true
    }
}
