//! What the prediction in `netcore` does to a [`World`]: it saves and loads the state of objects, hides
//! them, and spawns them ahead of the server.

use std::any::{Any, TypeId};

use smallvec::SmallVec;

use crate::schema::{FieldDifference, FieldKey, FieldMask, StateLayout, TypeIndex, TypeInfo};
use crate::wire::{DecodeError, Format, NetId, NetValue, PackedBytes, Slot, SpawnKey, TimedCodec};
use crate::world::World;
use crate::world::store::{Life, NetRole, Origin, Place};
use crate::world::types::{Actor, ActorSettings, EndPlay, Replicate};

/// An object that has been looked up. It never leads to another.
#[derive(Debug, Clone, Copy)]
pub struct ObjectHandle {
    id: NetId,
    pub(crate) place: Place,
}

impl ObjectHandle {
    #[inline]
    pub(crate) fn new(id: NetId, place: Place) -> Self {
        Self { id, place }
    }

    /// The id that the object had when it was looked up.
    #[inline]
    pub fn id(self) -> NetId {
        self.id
    }

    /// A small number that no other living object has.
    #[inline]
    pub fn index(self) -> usize {
        self.place.slot.index()
    }

    /// A small number that only its type has.
    #[inline]
    pub fn type_index(self) -> usize {
        self.place.class.index()
    }

    /// A small number that no other living object of its type has.
    #[inline]
    pub fn row(self) -> usize {
        self.place.row as usize
    }
}

/// Which of an object's fields a state has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StateKind {
    /// Those that are predicted.
    Predicted,
    /// The other replicated fields, but for collections.
    Unpredicted,
}

impl TypeInfo {
    #[inline]
    fn layout(&self, kind: StateKind) -> &StateLayout {
        match kind {
            StateKind::Predicted => &self.predicted,
            StateKind::Unpredicted => &self.unpredicted,
        }
    }
}

/// A world as the prediction sees it. Withheld actors are still there for it.
pub struct PredictionAccess<'w>(&'w mut World);

/// As [`PredictionAccess`], to read.
#[derive(Clone, Copy)]
pub struct PredictionView<'w>(&'w World);

impl<'w> PredictionView<'w> {
    /// Looks at a world.
    #[inline]
    pub fn of(world: &'w World) -> Self {
        Self(world)
    }

    /// The object with this id, or with this id before the server confirmed its spawn.
    #[inline]
    pub fn find(self, id: NetId) -> Option<ObjectHandle> {
        let slot = self.0.store.find_with_unshown(id)?;
        (self.0.store[slot].life != Life::Unshown).then(|| self.handle_at(slot))
    }

    /// As `find`, but only for an object that game code can find too.
    #[inline]
    pub fn find_present(self, id: NetId) -> Option<ObjectHandle> {
        Some(self.handle_at(self.0.store.find(id)?))
    }

    /// On a client, the actor that a tick has spawned under this key.
    pub fn find_spawn(self, key: SpawnKey) -> Option<ObjectHandle> {
        Some(self.handle_at(self.0.store.find_spawn(key)?))
    }

    #[inline]
    fn handle_at(self, slot: Slot) -> ObjectHandle {
        ObjectHandle { id: self.0.store[slot].id, place: self.0.store.place(slot) }
    }

    /// The object under the id that it has now, unless it has ended.
    #[inline]
    pub fn refresh(self, object: ObjectHandle) -> Option<ObjectHandle> {
        let slot = object.place.slot;
        self.0.store.answers_to(slot, object.id).then(|| self.handle_at(slot))
    }

    /// The actor that an object is, or is part of.
    #[inline]
    pub fn actor_of(self, object: ObjectHandle) -> ObjectHandle {
        self.handle_at(self.0.store[object.place.slot].actor)
    }

    /// An actor, and then its subobjects.
    pub fn subtree(self, actor: ObjectHandle) -> impl Iterator<Item = ObjectHandle> + 'w {
        self.0.store.subtree(actor.place.slot).map(move |slot| self.handle_at(slot))
    }

    /// The description of the object's type.
    #[inline]
    pub fn type_of(self, object: ObjectHandle) -> &'w TypeInfo {
        &self.0.schema()[object.place.class]
    }

    /// The object's type.
    #[inline]
    pub fn type_id(self, object: ObjectHandle) -> TypeId {
        self.type_of(object).type_id
    }

    /// Whether objects of this one's type take part in ticks.
    pub fn takes_part(self, object: ObjectHandle) -> bool {
        self.type_of(object).is_predictable
    }

    /// Whether a tick has a list of its own for objects of this type.
    pub fn is_predictable<T: 'static>(self) -> bool {
        self.0.schema().get::<T>().is_some_and(|info| info.is_predictable)
    }

    /// Whether the object's type has fields of this kind.
    #[inline]
    pub fn has_state(self, object: ObjectHandle, kind: StateKind) -> bool {
        !self.type_of(object).layout(kind).fields.is_empty()
    }

    /// Whether one of its predicted fields can hold a reference.
    pub fn predicts_references(self, object: ObjectHandle) -> bool {
        self.type_of(object).predicted.holds_ids
    }

    /// Whether one of its predicted fields is sent with its time.
    pub fn predicts_timed(self, object: ObjectHandle) -> bool {
        self.type_of(object).predicted.fields.iter().any(|field| field.timed.is_some())
    }

    /// The value of an object of the type `T`.
    #[inline]
    pub fn get<T: Replicate>(self, object: ObjectHandle) -> Option<&'w T> {
        (self.0.store.members(object.place.slot)? as &dyn Any).downcast_ref()
    }

    /// As [`World::role`].
    #[inline]
    pub fn role(self, object: ObjectHandle) -> NetRole {
        self.0.store.role_at(object.place.slot)
    }

    /// As [`World::is_locally_owned`].
    pub fn is_locally_owned(self, object: ObjectHandle) -> bool {
        self.0.store.owning_player_at(object.place.slot) == crate::world::OwningPlayer::Local
    }

    /// As [`World::location`].
    pub fn location(self, actor: ObjectHandle) -> Option<glam::Vec3> {
        self.0.store.location_at(actor.place.slot)
    }

    /// Whether this client has spawned it in a tick, and has yet to get it from the server.
    #[inline]
    pub fn is_unconfirmed(self, object: ObjectHandle) -> bool {
        self.0.store.details(object.place.slot).origin == Origin::Predicted
    }

    /// Whether the object may have been written to since the last send.
    #[inline]
    pub fn is_marked(self, object: ObjectHandle) -> bool {
        self.0.store.marks_of(object.place.slot) != 0
    }

    /// As [`World::settings`].
    pub fn settings(self, actor: ObjectHandle) -> &'w ActorSettings {
        &self.0.store.details(actor.place.slot).settings
    }

    /// Whether the actor replicates physics.
    pub fn replicates_physics(self, actor: ObjectHandle) -> bool {
        self.settings(actor).replicates_physics
    }

    /// The key under which a tick has spawned the actor, if one has.
    pub fn spawn_key(self, actor: ObjectHandle) -> Option<SpawnKey> {
        self.0.store.details(actor.place.slot).spawn_key
    }

    /// A count that grows whenever the objects that game code can find change.
    #[inline]
    pub fn population_changes(self) -> u64 {
        self.0.store.population_changes()
    }

    /// A predicted field, as a set of one.
    pub fn mask_of(self, object: ObjectHandle, field: FieldKey) -> FieldMask {
        let mut fields = self.type_of(object).predicted.fields.iter();
        fields.find(|it| it.index == field.index).map_or(FieldMask::NONE, |it| it.mask)
    }

    /// Warns, once for each type, if the actor sleeps and keeps its writes back.
    pub fn warn_if_held_back(self, actor: ObjectHandle) {
        let settings = self.settings(actor);
        if settings.manual_flush && settings.is_dormant() {
            let why = "it sleeps and waits for `flush_dormancy`, so no client's prediction of it is \
                       corrected. Keep a predicted actor awake, or remove `manual_flush`";
            self.0.store.warn_misuse("manual_flush", actor.place.slot, why);
        }
    }

    /// The fields in which two of an object's states differ.
    #[inline]
    pub fn differences(
        self,
        object: ObjectHandle,
        kind: StateKind,
        states: [&[u64]; 2],
    ) -> FieldMask {
        self.type_of(object).layout(kind).differences(states[0], states[1])
    }

    /// The first of the `chosen` fields in which two predicted states differ.
    pub fn first_difference(
        self,
        object: ObjectHandle,
        states: [&[u64]; 2],
        chosen: FieldMask,
    ) -> Option<FieldDifference> {
        let info = self.type_of(object);
        info.predicted.first_difference(&info.fields, states, chosen)
    }

    /// Appends the object's state to `out`.
    #[inline]
    pub fn save(self, object: ObjectHandle, kind: StateKind, out: &mut Vec<u64>) {
        let info = self.type_of(object);
        if let Some(value) = self.0.store.members(object.place.slot) {
            let encoder = &mut self.0.outbox.borrow_mut().scratch;
            info.layout(kind).save(&info.fields, value, encoder, out);
        }
    }

    /// Appends the predicted state of a value that is not in the world.
    pub fn save_value<T: Replicate>(self, value: &T, out: &mut Vec<u64>) {
        if let Some(info) = self.0.schema().get::<T>() {
            let encoder = &mut self.0.outbox.borrow_mut().scratch;
            info.predicted.save(&info.fields, value, encoder, out);
        }
    }

    /// A value's wire form for the other end, or `None` if it is over a limit.
    pub fn pack<T: NetValue>(self, value: &T, format: &Format) -> Option<PackedBytes> {
        let encoder = &mut self.0.outbox.borrow_mut().scratch;
        encoder.run(|out| value.encode(out, format)).ok()?;
        Some(PackedBytes::from_slice(encoder.bits.as_bytes()))
    }
}

impl<'w> PredictionAccess<'w> {
    /// Works on a world.
    #[inline]
    pub fn of(world: &'w mut World) -> Self {
        Self(world)
    }

    /// Starts or stops noting actors for [`PredictionAccess::take_predictable`]. It starts with those that are
    /// here.
    pub fn watch_predictable(self, is_watching: bool) {
        match is_watching {
            true => self.0.store.watch_predictable(),
            false => self.0.store.stop_watching_predictable(),
        }
    }

    /// Appends the actors that may have something to predict which they lacked at the last call. Some
    /// may be listed twice, or be gone.
    #[inline]
    pub fn take_predictable(self, out: &mut Vec<NetId>) {
        self.0.store.take_predictable(out);
    }

    /// As [`World::get_mut`].
    #[inline]
    pub fn get_mut<T: Replicate>(self, object: ObjectHandle) -> Option<T::Mut<'w>> {
        self.0.store.get_mut_at::<T>(object.place.slot)
    }

    /// Rounds the predicted fields as sending them would, and appends their state to `out`.
    #[inline]
    pub fn round_and_save(self, object: ObjectHandle, out: &mut Vec<u64>) {
        let World { store, outbox, .. } = self.0;
        let Some((info, value)) = store.described_value(object.place) else { return };
        if !info.predicted.round_and_save(&info.fields, value, &mut outbox.get_mut().scratch, out) {
            let why = "a field is over 4,096 bytes or its `max_len`, so it is not rolled back; keep \
                       large values in fields that are not predicted";
            store.warn_misuse("predicted", object.place.slot, why);
        }
    }

    /// Gives the `chosen` fields their values in `state`. That marks nothing.
    #[inline]
    pub fn load(self, object: ObjectHandle, kind: StateKind, state: &[u64], chosen: FieldMask) {
        if let Some((info, value)) = self.0.store.described_value(object.place) {
            info.layout(kind).load(&info.fields, value, state, chosen);
        }
    }

    /// Visits the predicted fields that are sent with their time. That marks nothing.
    #[inline]
    pub fn visit_timed(
        self,
        object: ObjectHandle,
        mut visit: impl FnMut(&mut dyn Any, &'static TimedCodec, FieldMask),
    ) {
        let Some((info, value)) = self.0.store.described_value(object.place) else { return };
        for field in &info.predicted.fields {
            if let Some(timed) = field.timed {
                visit(info.fields[field.index].get_mut(value), timed, field.mask);
            }
        }
    }

    /// Counts the object as written.
    #[inline]
    pub fn mark(self, object: ObjectHandle) {
        self.0.store.mark_all_fields(object.place.slot);
    }

    /// Has the playback of interpolated fields look at the object again.
    pub fn resume_playback(self, object: ObjectHandle) {
        self.0.store.list_for_playback(object.place);
    }

    /// Hides an actor from game code, or ends that.
    pub fn set_withheld(self, actor: ObjectHandle, is_withheld: bool) {
        self.0.store.set_withheld(actor.place.slot, is_withheld);
    }

    /// While it is set, calls run nowhere. Returns what was set before.
    pub fn set_replaying(self, is_replaying: bool) -> bool {
        std::mem::replace(&mut self.0.outbox.get_mut().is_replaying, is_replaying)
    }

    /// Adds the actor that a tick spawns. It has yet to [begin play](Self::begin_play).
    #[track_caller]
    pub fn spawn<T: Actor>(
        self,
        actor: T,
        spawner: Option<ObjectHandle>,
        key: Option<SpawnKey>,
    ) -> ObjectHandle {
        let spawner = spawner.map(|spawner| spawner.place.slot);
        let slot = self.0.store.prepare_tick_spawn(actor, spawner, key);
        PredictionView(self.0).handle_at(slot)
    }

    /// Lets a predicted spawn stand for another.
    pub fn set_spawn_key(self, actor: ObjectHandle, key: SpawnKey) {
        self.0.store.set_spawn_key(actor.place.slot, key);
    }

    /// Runs the `begin_play` of a new actor.
    pub fn begin_play(self, actor: ObjectHandle) {
        self.0.begin(actor.place.slot);
    }

    /// Removes an actor, even a copy. One that has not begun play gets no callback.
    pub fn end_play(self, actor: ObjectHandle, reason: EndPlay) {
        self.0.store.set_withheld(actor.place.slot, false);
        self.0.end_when_free(actor.place.slot, reason);
    }
}

impl World {
    /// On a client, makes a predicted spawn the copy of the server's actor `id`. Returns its objects.
    pub(crate) fn confirm_spawn(
        &mut self,
        key: SpawnKey,
        id: NetId,
        class: TypeIndex,
        static_ids: &[NetId],
    ) -> Result<Option<SmallVec<[Slot; 4]>>, DecodeError> {
        let members = self.store.confirm_spawn(key, id, class, static_ids)?;
        for &member in members.iter().flatten() {
            if let Some(predicted) = self.store.details(member).predicted_id {
                let confirmed = self.store[member].id;
                self.outbox.get_mut().scratch.confirmed_ids.insert(predicted, confirmed);
                self.instance.report_as(confirmed, predicted);
            }
        }
        Ok(members)
    }

    /// Forgets the first id of a confirmed spawn that has ended.
    pub(in crate::world) fn forget_predicted_id(&mut self, slot: Slot) {
        if let Some(predicted) = self.store.details(slot).predicted_id {
            self.outbox.get_mut().scratch.confirmed_ids.remove(&predicted);
        }
    }

    /// Whether two references name the same object. Unlike `==`, it knows both ids of an actor that
    /// this client spawned in a tick: its own, and the one that came from the server.
    pub fn is_same(&self, one: impl Into<NetId>, other: impl Into<NetId>) -> bool {
        let present_id = |id: NetId| self.store.find(id).map_or(id, |slot| self.store[slot].id);
        present_id(one.into()) == present_id(other.into())
    }
}
