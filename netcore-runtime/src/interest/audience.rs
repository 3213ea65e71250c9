//! Conditions: what one connection is to one actor, and what it may therefore see.
//!
//! [`Audience::meets`] is the only place that decides a condition. Clients, replays and
//! explanations all go by it.
//!
//! # Adding a condition
//!
//! A set of players, such as the spectators, needs no new condition: `NetGroup` serves it.
//!
//! 1. Add a variant at the end of `Cond`, in `schema/cond.rs`, and its name in
//!    `netcore-derive/src/conditions.rs`.
//!    A `CondSet` holds at most 32 conditions.
//! 2. Say who meets it in [`Audience::meets`], and word that in
//!    `replication/server/diagnostics/explain.rs`.
//! 3. If it turns on the actor's own state, as the physics conditions do, see `resolve` in
//!    `world/store/conditions.rs`.
//! 4. If it needs a new fact about the connection, keep that in the world, which outlasts a map as
//!    an [`Observer`] does not. Add it to [`Audience`], fill it in [`Audience::of`], and count it
//!    in [`Audience::is_common`] and [`Audience::may_be_special`]. `TrackedActor::with_audience`
//!    and `drop_spent_extras` must keep such an audience. A recording makes its own, in
//!    `FrameBuilder::new`.
//! 5. Set that fact only for actors that use the condition, as groups do. An actor whose audience
//!    is not the common one cannot be in step, and so costs far more to send.
//! 6. When the fact changes, every actor that uses the condition needs `Touch::AUDIENCE`. See
//!    `touch_regrouped` in `world/store/groups.rs`.
//! 7. Search `docs/` and `tests/` for `SkipReplay`, to find the lists of all conditions. They
//!    include the swarm's, the API listing and one message of the macros.

use smallvec::SmallVec;

use crate::schema::{Cond, CondSet, FieldKey, FieldMask};
use crate::wire::{NetId, Slot};
use crate::world::{ConnectionId, Group, ObjectHandle, OwningPlayer, World, WorldInternals};

/// The conditions that everyone meets in an object's first state.
pub(crate) const INITIAL: CondSet = CondSet::of(&[Cond::InitialOnly, Cond::InitialOrOwner]);

/// A client's part in an actor's ownership. Every update carries it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) struct OwnerFlags {
    pub(crate) owned: bool,
    pub(crate) autonomous: bool,
    /// It is the controller of a player at that client.
    pub(crate) player: bool,
}

/// Connections with the same audience see the same fields. The default is that of most: a player
/// who neither owns the actor nor shares a group with it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
pub(crate) struct Audience {
    pub(crate) owner_flags: OwnerFlags,
    pub(crate) replay: bool,
    /// The groups that the connection shares with the actor or one of its subobjects.
    groups: SmallVec<[Group; 2]>,
}

/// A connection, as far as conditions go.
#[derive(Debug, Clone)]
pub(crate) struct Observer {
    pub(crate) connection: ConnectionId,
    pub(crate) replay: bool,
    pub(crate) controllers: smallvec::SmallVec<[NetId; 1]>,
}

/// Whether a change to a field of `actor` is sent to the remote player who owns it.
pub fn owner_gets_changes(world: &World, actor: NetId, field: FieldKey) -> bool {
    let store = world.store();
    let Some(slot) = store.find(actor) else { return false };
    audience_of_owner(world, slot).is_some_and(|audience| {
        audience.meets(&store.details(slot).groups).contains(store.field_cond(slot, field.index))
    })
}

/// Whether an object has a remote owner who meets its condition, and that of each subobject above it.
pub fn owner_gets_object(world: &World, object: NetId) -> bool {
    let Some(slot) = world.store().find(object) else { return false };
    let audience = audience_of_owner(world, world.store()[slot].actor);
    audience.is_some_and(|audience| audience.gets(world, slot))
}

/// That of the connection which owns an actor, if one does.
fn audience_of_owner(world: &World, actor: Slot) -> Option<Audience> {
    let connection = world.store().details(actor).owning_player.connection()?;
    let controllers = world.player_controller_of(world.store()[actor].id).into_iter().collect();
    Some(Audience::of(world, actor, &Observer { connection, replay: false, controllers }))
}

/// On a client, the predicted fields of a copy whose changes it is sent, by their declared conditions.
/// It cannot know its groups, and counts itself in.
pub fn fields_sent_to_client(world: &World, object: ObjectHandle) -> FieldMask {
    let store = world.store();
    let slot = object.place.slot;
    let actor = store.details(store[slot].actor);
    let owned = actor.owning_player == OwningPlayer::Local;
    let owner_flags = OwnerFlags { owned, autonomous: actor.autonomous, player: actor.is_player };
    let met = assumed_conditions(owner_flags);
    let mut parts = store.path_to_actor(slot).filter(|&member| member != store[slot].actor);
    if !parts.all(|part| met.contains(store.part_cond(part))) {
        return FieldMask::NONE;
    }
    let fields = store.type_at(slot).predicted.fields.iter();
    let sent = fields.filter(|field| met.contains(store.field_cond(slot, field.index)));
    sent.fold(FieldMask::NONE, |mask, field| mask | field.mask)
}

/// On a server, the predicted fields of an actor that its owner, or else any other client, is not sent
/// at present. The client cannot see that for a `Custom` or a `Dynamic` one.
pub fn fields_switched_off(world: &World, actor: ObjectHandle, owned: bool) -> FieldMask {
    let store = world.store();
    let slot = actor.place.slot;
    let details = store.details(slot);
    let (autonomous, player) = (owned && details.autonomous, owned && details.is_player);
    let met = assumed_conditions(OwnerFlags { owned, autonomous, player });
    let info = store.type_at(slot);
    let off = info.predicted.fields.iter().filter(|field| {
        matches!(info.fields[field.index].cond, Cond::Custom | Cond::Dynamic)
            && !met.contains(store.field_cond(slot, field.index))
    });
    off.fold(FieldMask::NONE, |mask, field| mask | field.mask)
}

fn assumed_conditions(owner_flags: OwnerFlags) -> CondSet {
    Audience { owner_flags, ..Audience::default() }.meets(&[]) | CondSet::of(&[Cond::NetGroup])
}

impl Audience {
    /// Whether the connection may have an audience of its own for actors that it does not own.
    pub(crate) fn may_be_special(world: &World, observer: &Observer) -> bool {
        observer.replay || observer.controllers.iter().any(|&it| !world.groups(it).is_empty())
    }

    pub(crate) fn of(world: &World, actor: Slot, observer: &Observer) -> Self {
        let details = world.store().details(actor);
        let owned = details.owning_player == OwningPlayer::Remote(observer.connection);
        let store = world.store();
        let is_shared =
            |&&group: &&Group| store.subtree(actor).any(|member| store.has_group(member, group));
        let groups = observer.controllers.iter().flat_map(|&controller| world.groups(controller));
        Self {
            owner_flags: OwnerFlags {
                owned,
                autonomous: owned && world.store().is_autonomous(actor),
                player: owned && details.is_player,
            },
            replay: observer.replay,
            groups: groups.filter(is_shared).copied().collect(),
        }
    }

    /// Adds the groups that the connection shares with a subobject. The actor no longer lists a
    /// removed subobject, so `of` does not find those.
    pub(crate) fn add_groups_of(&mut self, world: &World, part: Slot, observer: &Observer) {
        self.add_shared(world, &world.store().details(part).groups, observer);
    }

    /// Adds those of `groups` that the connection is in.
    pub(crate) fn add_shared(&mut self, world: &World, groups: &[Group], observer: &Observer) {
        for group in observer.controllers.iter().flat_map(|&controller| world.groups(controller)) {
            if groups.contains(group) && !self.groups.contains(group) {
                self.groups.push(*group);
            }
        }
    }

    #[inline]
    pub(crate) fn is_common(&self) -> bool {
        self.owner_flags == OwnerFlags::default() && !self.replay && self.groups.is_empty()
    }

    #[inline]
    pub(crate) fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// The conditions that this audience meets, after the first state, for an object in `groups`.
    #[inline]
    pub(crate) fn meets(&self, groups: &[Group]) -> CondSet {
        use Cond::*;
        let OwnerFlags { owned, autonomous, .. } = self.owner_flags;
        let replay = self.replay;
        let shares_group = self.groups.iter().any(|group| groups.contains(group));
        (const { CondSet::of(&[None, Custom, Dynamic]) })
            | const { CondSet::of(&[OwnerOnly, InitialOrOwner, ReplayOrOwner]) }.when(owned)
            | const { CondSet::of(&[SkipOwner]) }.when(!owned)
            | const { CondSet::of(&[AutonomousOnly]) }.when(autonomous)
            | const { CondSet::of(&[SimulatedOnly, SimulatedOrPhysics]) }.when(!autonomous)
            | const { CondSet::of(&[SimulatedOnlyNoReplay, SimulatedOrPhysicsNoReplay]) }
                .when(!autonomous && !replay)
            | const { CondSet::of(&[ReplayOrOwner, ReplayOnly]) }.when(replay)
            | const { CondSet::of(&[SkipReplay]) }.when(!replay)
            | const { CondSet::of(&[NetGroup]) }.when(shares_group)
    }

    /// The conditions whose answer may differ between two audiences.
    pub(crate) fn difference(&self, other: &Self) -> CondSet {
        (self.meets(&[]) ^ other.meets(&[]))
            | CondSet::of(&[Cond::NetGroup]).when(self.groups != other.groups)
    }

    /// Whether it gets a subobject at all. One under an initial condition goes to everyone.
    pub(crate) fn gets_part(&self, cond: Cond, groups: &[Group]) -> bool {
        (self.meets(groups) | INITIAL).contains(cond)
    }

    /// Whether it gets the object, and each subobject above it.
    pub(crate) fn gets(&self, world: &World, object: Slot) -> bool {
        world.store().path_to_actor(object).all(|member| {
            self.gets_part(world.store().part_cond(member), &world.store().details(member).groups)
        })
    }
}
