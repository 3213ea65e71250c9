//! The owner's side of a grant: it takes the field when the grant comes, takes each of the server's
//! writes, and hands the field back when ownership ends.

use std::time::Duration;

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{OwnerField, Unpacker, World};

use super::grant::{Grant, Revision, WireValue};
use super::outgoing::Outgoing;
use super::rules::{OwnerRules, Value, pack_field, unpack};
use super::smoothing::{Cause, Smoothing};
use crate::movement::timeline::Teleports;

/// What a client keeps in its copy of a [`Grant`].
pub(super) struct ClientSide {
    pub(super) field: OwnerField,
    /// The revision that was last taken.
    pub(super) revision: Revision,
    /// The teleports that the server was last known to have in that revision.
    confirmed: Teleports,
    /// `None` once the field has been handed back.
    pub(super) outgoing: Option<Outgoing>,
    smoothing: Option<Box<dyn Smoothing>>,
    pub(super) notice: Option<Notice>,
}

/// A value of the server's that the field's notify has yet to hear of.
pub(super) struct Notice {
    field: OwnerField,
    old: Value,
    is_changed: bool,
}

impl Notice {
    pub(super) fn deliver(self, world: &mut World) {
        self.field.notify(world, self.old, self.is_changed);
    }
}

/// The fields that glide back to their playback, as a resource.
struct Released(Vec<(OwnerField, Box<dyn Smoothing>)>);

/// Brings each field in line with its grant. It runs no game code.
pub(super) fn follow_grants(world: &mut World) {
    for this in Grant::all(world, |_| true) {
        Grant::with(world, this, |grant, world| grant.follow(world, this));
    }
}

/// Runs in each frame, after the playback.
pub(super) fn advance(world: &mut World, dt: Duration) {
    let dt = dt.as_secs_f64();
    for this in Grant::all(world, |_| true) {
        let notice = Grant::with(world, this, |grant, world| {
            // Ownership can also change without an update, ahead of a call or by a tear-off.
            grant.follow(world, this);
            let client = grant.client.as_mut()?;
            client.draw(world, dt);
            client.notice.take()
        });
        if let Some(notice) = notice.flatten() {
            notice.deliver(world);
        }
    }
    world.with_resource(|world, Released(released): &mut Released| {
        released.retain_mut(|(field, smoothing)| {
            field.get_mut(world).is_some_and(|field| smoothing.draw_released(field, dt))
        });
    });
}

impl Grant {
    pub(super) fn follow(&mut self, world: &mut World, this: NetRef<Self>) {
        if !world.is_locally_owned(this) || world.has_authority(this) {
            if let Some(client) = &mut self.client {
                client.release(world);
            }
            return;
        }
        let revision = self.revision;
        let client = match &mut self.client {
            Some(client) if client.revision == revision && client.outgoing.is_some() => {
                client.confirmed = self.teleports;
                return;
            }
            Some(client) => client,
            None => {
                let Some(field) = self.find_field(world, this) else { return };
                self.client.insert(Box::new(ClientSide::new(field)))
            }
        };
        let cause = match client.outgoing {
            None if client.field.has_begun(world) => Cause::Handover,
            None => Cause::Arrival,
            Some(_) => Cause::Correction { confirmed: client.confirmed },
        };
        let newest = self.newest.as_ref().filter(|(of, _)| *of == revision);
        let value = newest.map(|(_, value)| value).or(self.value.as_ref());
        // The value of a revision that has been taken before is out of date.
        client.take(world, value.filter(|_| client.revision != revision), cause);
        client.revision = revision;
        client.confirmed = self.teleports;
    }
}

impl ClientSide {
    fn new(field: OwnerField) -> Self {
        Self {
            field,
            revision: Revision::default(),
            confirmed: Teleports::default(),
            outgoing: None,
            smoothing: None,
            notice: None,
        }
    }

    /// Goes on from the server's value, or without one from what the field has.
    fn take(&mut self, world: &mut World, value: Option<&WireValue>, cause: Cause) {
        let field = self.field;
        let rules = OwnerRules::of(field);
        let is_new_owner = self.outgoing.is_none();
        if is_new_owner {
            self.smoothing = rules.smoothing.map(|new| new());
            if let Some(Released(released)) = world.resource_mut() {
                released.retain(|(it, _)| (it.object, it.index) != (field.object, field.index));
            }
        }
        if let Some(value) = value {
            self.store(world, value, cause);
        }
        let taken = pack_field(world, field).and_then(Result::ok);
        let mut outgoing = Outgoing::new(taken, rules.smoothing.is_some());
        if is_new_owner {
            // An earlier copy of the object may have had values under way, which this one outdates.
            outgoing.resend();
        }
        self.outgoing = Some(outgoing);
        self.draw(world, 0.0);
    }

    fn store(&mut self, world: &mut World, wire: &WireValue, cause: Cause) {
        let field = self.field;
        let Ok(value) = unpack(&mut Unpacker::new(world), field, wire) else { return };
        let before = pack_field(world, field).and_then(Result::ok);
        let Some(target) = field.get_mut(world) else { return };
        if let Some(smoothing) = &mut self.smoothing {
            smoothing.take(target, &*value, wire.teleports, cause);
        }
        let old = (OwnerRules::of(field).store)(target, value, wire.teleports);
        let is_changed = before.is_none_or(|before| before.wire.bytes != wire.bytes);
        if is_changed {
            field.report_change(world);
        }
        self.notice.get_or_insert(Notice { field, old, is_changed }).is_changed |= is_changed;
    }

    /// Moves a glide on by `dt`, and has it follow the field's value.
    pub(super) fn draw(&mut self, world: &mut World, dt: f64) {
        if let Some((smoothing, field)) = self.smoothing.as_mut().zip(self.field.get_mut(world)) {
            smoothing.draw_owned(field, dt);
        }
    }

    pub(super) fn release(&mut self, world: &mut World) {
        self.outgoing = None;
        let Some(mut smoothing) = self.smoothing.take() else { return };
        let is_played_back = !world.has_authority(self.field.object);
        let Some(field) = self.field.get_mut(world) else { return };
        smoothing.release(field, self.confirmed, is_played_back);
        match world.resource_mut() {
            Some(Released(released)) => released.push((self.field, smoothing)),
            None => world.insert_resource(Released(vec![(self.field, smoothing)])),
        }
    }
}
