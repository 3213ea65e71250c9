//! The table of conditions: what one connection is to one actor, and what it may therefore see.

use smallvec::SmallVec;

use crate::schema::{Cond, CondSet};
use crate::wire::{NetId, Slot};
use crate::world::{ConnectionId, Group, Holder, World};

/// The conditions that everyone meets in an object's first state.
pub(crate) const INITIAL: CondSet = CondSet::of(&[Cond::InitialOnly, Cond::InitialOrOwner]);

/// What an actor is to a client. Every update says it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) struct Standing {
    pub(crate) owned: bool,
    pub(crate) autonomous: bool,
    /// It is the controller of a player at that client.
    pub(crate) player: bool,
}

/// Connections with the same audience see the same fields. The default is that of most: a player
/// who neither owns the actor nor shares a group with it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
pub(crate) struct Audience {
    pub(crate) standing: Standing,
    pub(crate) replay: bool,
    /// The groups that the connection shares with the actor or one of its subobjects.
    groups: SmallVec<[Group; 2]>,
}

/// A connection, as far as conditions go.
#[derive(Debug, Clone)]
pub(crate) struct Onlooker {
    pub(crate) connection: ConnectionId,
    pub(crate) replay: bool,
    pub(crate) controllers: smallvec::SmallVec<[NetId; 1]>,
}

impl Audience {
    /// Whether the connection may have an audience of its own for actors that it does not own.
    pub(crate) fn may_be_special(world: &World, onlooker: &Onlooker) -> bool {
        onlooker.replay || onlooker.controllers.iter().any(|&it| !world.groups(it).is_empty())
    }

    pub(crate) fn of(world: &World, actor: Slot, onlooker: &Onlooker) -> Self {
        let details = world.objects.details(actor);
        let owned = details.holder == Holder::Remote(onlooker.connection);
        let is_shared = |group: &&Group| {
            world.family(actor).any(|member| world.objects.details(member).groups.contains(group))
        };
        let groups = onlooker.controllers.iter().flat_map(|&controller| world.groups(controller));
        Self {
            standing: Standing {
                owned,
                autonomous: owned && world.is_autonomous(actor),
                player: owned && details.is_player,
            },
            replay: onlooker.replay,
            groups: groups.filter(is_shared).copied().collect(),
        }
    }

    /// Takes in the groups shared with a subobject, which its actor no longer lists if it is removed.
    pub(crate) fn add_groups_of(&mut self, world: &World, part: Slot, onlooker: &Onlooker) {
        self.add_shared(world, &world.objects.details(part).groups, onlooker);
    }

    /// Takes in those of `groups` that the connection is in.
    pub(crate) fn add_shared(&mut self, world: &World, groups: &[Group], onlooker: &Onlooker) {
        for group in onlooker.controllers.iter().flat_map(|&controller| world.groups(controller)) {
            if groups.contains(group) && !self.groups.contains(group) {
                self.groups.push(*group);
            }
        }
    }

    #[inline]
    pub(crate) fn is_common(&self) -> bool {
        self.standing == Standing::default() && !self.replay && self.groups.is_empty()
    }

    #[inline]
    pub(crate) fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// The conditions that this audience meets, after the first state, for an object in `groups`.
    #[inline]
    pub(crate) fn meets(&self, groups: &[Group]) -> CondSet {
        use Cond::*;
        let (Standing { owned, autonomous, .. }, replay) = (self.standing, self.replay);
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
        world.lineage(object).all(|member| {
            self.gets_part(world.part_cond(member), &world.objects.details(member).groups)
        })
    }
}
