//! The table of actors and subobjects.
//!
//! An id that this machine made has the object's slot in it. A client keeps its copies in slots of
//! its own choosing, so its table is as large as what it sees, not as the server's world.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::groups::Group;
use super::journal::Touch;
use super::level_slots::LevelSlots;
use super::links::Links;
use super::owners::OwningPlayer;
use super::roles::NetRole;
use crate::schema::{Cond, TypeIndex};
use crate::wire::prefetch;
use crate::wire::{MAX_SLOTS, NetId, Slot, SpawnKey};
use crate::world::types::ActorSettings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Life {
    /// In the world, before its `begin_play`.
    Arriving,
    Playing,
    /// Its `end_play` has begun.
    Ending,
    /// A copy that game code cannot find yet, as the client has not drawn its spawn. It goes on to
    /// `Arriving`.
    Unshown,
    /// A playing copy that game code cannot find, as this client predicts that it does not exist.
    Withheld,
    /// Gone for game code. A server keeps its value and details until the next send.
    Dead,
}

impl Life {
    /// Whether game code can find the object.
    #[inline]
    pub(crate) fn is_present(self) -> bool {
        !matches!(self, Self::Unshown | Self::Withheld | Self::Dead)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Origin {
    /// Made by this machine's game code, or torn off.
    #[default]
    Spawned,
    /// Built with a level, on every machine.
    Placed,
    /// Sent by the server.
    Received,
    /// Spawned by a client's tick, and not yet sent by the server.
    Predicted,
}

/// A level's place in the game's list, which is sorted by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LevelIndex(pub(crate) u16);

impl LevelIndex {
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// What every look-up needs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Object {
    pub(crate) id: NetId,
    pub(crate) class: TypeIndex,
    pub(crate) life: Life,
    /// One of its callbacks is running.
    pub(in crate::world) busy: bool,
    pub(super) row: u32,
    /// The actor that it is part of, or itself.
    pub(crate) actor: Slot,
}

/// Where an object and its value are. That never changes while it lives.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    pub(crate) slot: Slot,
    pub(crate) class: TypeIndex,
    pub(crate) row: u32,
}

/// The rest of what is known about an object.
#[derive(Debug, Default)]
pub(crate) struct Details {
    pub(crate) origin: Origin,
    pub(crate) groups: Vec<Group>,
    /// The conditions set at run time, by field.
    pub(crate) switches: Vec<(usize, Cond)>,
    /// The living subobjects below it at any depth, in the order of their `serial`.
    pub(crate) parts: Vec<Slot>,
    /// The id that it had as a predicted spawn, before it got the server's.
    pub(crate) predicted_id: Option<NetId>,
    /// It came from a snapshot.
    pub(in crate::world) is_restored: bool,

    // For an actor.
    pub(crate) settings: ActorSettings,
    pub(crate) links: Links,
    /// The controller that its callbacks were last told of.
    pub(super) announced_controller: Option<NetId>,
    pub(crate) owning_player: OwningPlayer,
    /// On a server, the player's controller at the top of its chain of owners.
    pub(super) player: Option<Slot>,
    /// It is a player's controller.
    pub(crate) is_player: bool,
    /// On a server, set by `set_autonomous`. On a client, as the server says.
    pub(crate) autonomous: bool,
    pub(crate) torn_off: bool,
    pub(crate) level: Option<LevelIndex>,
    pub(super) touch: Touch,
    /// `Some` if a tick has spawned it.
    pub(crate) spawn_key: Option<SpawnKey>,

    // For a subobject.
    pub(crate) parent: Option<Slot>,
    /// Greater than that of each living subobject that its actor got earlier, such as its parent.
    pub(super) serial: u64,
    pub(crate) cond: Cond,
    pub(crate) is_static: bool,
}

#[derive(Debug)]
pub(super) struct Objects {
    objects: Vec<Object>,
    details: Vec<Details>,
    /// The id that each slot will next hand out.
    pub(super) next_ids: Vec<Option<NetId>>,
    pub(super) free: Vec<Slot>,
    /// On a server, the slots that only levels use.
    pub(super) level_slots: LevelSlots,
    /// The age at which a new slot starts: beyond every id that an earlier map had there.
    first_age: u32,
    /// On a client, the greatest age among the server's ids so far.
    oldest_copy: u32,
    /// Whether any object has ever had a `predicted_id`.
    has_predicted_ids: bool,
    /// On a client, the slots of the server's ids.
    copies: Option<FxHashMap<NetId, Slot>>,
}

impl Objects {
    /// As in the object's details, which a game without predicted spawns need not fetch.
    pub(super) fn predicted_id(&self, slot: Slot) -> Option<NetId> {
        self.has_predicted_ids.then(|| self.details(slot).predicted_id)?
    }

    pub(super) fn new(is_client: bool) -> Self {
        Self {
            objects: Vec::new(),
            details: Vec::new(),
            next_ids: Vec::new(),
            free: Vec::new(),
            level_slots: LevelSlots::default(),
            first_age: 0,
            oldest_copy: 0,
            has_predicted_ids: false,
            copies: is_client.then(FxHashMap::default),
        }
    }

    /// One more than the highest slot ever used.
    pub(super) fn capacity(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.free.is_empty() && self.objects.len() >= MAX_SLOTS as usize
    }

    pub(super) fn reserve(&mut self, objects: usize) {
        let new_slots = objects.saturating_sub(self.free.len());
        self.objects.reserve(new_slots);
        self.details.reserve(new_slots);
        self.next_ids.reserve(new_slots);
    }

    /// How many more objects fit.
    pub(super) fn room(&self) -> usize {
        self.free.len() + (MAX_SLOTS as usize - self.objects.len())
    }

    /// The slot of a living object.
    #[inline]
    pub(super) fn find(&self, id: NetId) -> Option<Slot> {
        self.find_if(id, Life::is_present)
    }

    /// As `find`, but also for a copy that is `Unshown` or `Withheld`.
    #[inline]
    pub(super) fn find_with_unshown(&self, id: NetId) -> Option<Slot> {
        self.find_if(id, |life| life != Life::Dead)
    }

    #[inline(always)]
    fn find_if(&self, id: NetId, is_wanted: impl FnOnce(Life) -> bool) -> Option<Slot> {
        let slot = match &self.copies {
            Some(copies) if !id.is_local() => *copies.get(&id)?,
            _ => id.slot(),
        };
        let object = self.objects.get(slot.index())?;
        ((object.id == id || self.had_id(slot, id)) && is_wanted(object.life)).then_some(slot)
    }

    #[inline]
    fn had_id(&self, slot: Slot, id: NetId) -> bool {
        id.is_local() && self.details(slot).predicted_id == Some(id)
    }

    #[inline]
    pub(super) fn answers_to(&self, slot: Slot, id: NetId) -> bool {
        (self[slot].id == id || self.had_id(slot, id)) && self[slot].life != Life::Dead
    }

    /// Gives a predicted spawn the server's id.
    pub(super) fn rename(&mut self, slot: Slot, id: NetId) {
        let first = std::mem::replace(&mut self[slot].id, id);
        self.details_mut(slot).predicted_id = Some(first);
        self.has_predicted_ids = true;
        self.oldest_copy = self.oldest_copy.max(id.age());
        if let Some(copies) = &mut self.copies {
            copies.insert(id, slot);
        }
    }

    /// Whether `find_with_unshown` would give `slot`.
    #[inline]
    pub(super) fn is_living_at(&self, slot: Slot, id: NetId) -> bool {
        self[slot].id == id && self[slot].life != Life::Dead
    }

    /// Adds an object under the server's id `given`, or else a new one. Its row is left to set.
    pub(super) fn insert(&mut self, given: Option<NetId>, class: TypeIndex) -> Slot {
        assert!(!self.is_full(), "a world holds at most {MAX_SLOTS} actors and subobjects");
        let slot = self.free.pop().unwrap_or_else(|| {
            let slot = Slot(self.objects.len() as u32);
            self.details.push(Details::default());
            self.next_ids.push(Some(NetId::aged(slot, self.first_age)));
            slot
        });
        let mut take_id = || {
            let next = &mut self.next_ids[slot.index()];
            let id = next.expect("a slot without ids left is never free");
            *next = id.successor();
            id
        };
        let id = match (&mut self.copies, given) {
            (Some(copies), Some(id)) => {
                copies.insert(id, slot);
                self.oldest_copy = self.oldest_copy.max(id.age());
                id
            }
            (Some(_), None) => take_id().into_local(),
            (None, _) => take_id(),
        };
        let object = Object { id, class, life: Life::Arriving, busy: false, row: 0, actor: slot };
        match self.objects.get_mut(slot.index()) {
            Some(old) => *old = object,
            None => self.objects.push(object),
        }
        slot
    }

    /// Lets a dead object's slot be used again.
    pub(super) fn release(&mut self, slot: Slot) {
        if let Some(copies) = &mut self.copies {
            copies.remove(&self.objects[slot.index()].id);
        }
        if !self.level_slots.take_back(slot) && self.next_ids[slot.index()].is_some() {
            self.free.push(slot);
        }
    }

    /// Prefetches an actor's owner and settings.
    #[inline]
    pub(super) fn prefetch_details(&self, slot: Slot) {
        let Details { owning_player, settings, .. } = self.details(slot);
        prefetch(owning_player);
        prefetch(settings);
    }

    #[inline]
    pub(super) fn place(&self, slot: Slot) -> Place {
        Place { slot, class: self[slot].class, row: self[slot].row }
    }

    #[inline]
    pub(super) fn details(&self, slot: Slot) -> &Details {
        &self.details[slot.index()]
    }

    #[inline]
    pub(super) fn details_mut(&mut self, slot: Slot) -> &mut Details {
        &mut self.details[slot.index()]
    }

    pub(super) fn role_on_client(&self, slot: Slot) -> NetRole {
        if self.details(slot).origin == Origin::Spawned {
            NetRole::Authority
        } else if self.details(self[slot].actor).autonomous {
            NetRole::AutonomousProxy
        } else {
            NetRole::SimulatedProxy
        }
    }

    pub(super) fn living(&self) -> impl Iterator<Item = Slot> {
        (0..self.objects.len() as u32).map(Slot).filter(|&slot| self[slot].life.is_present())
    }

    pub(super) fn living_actors(&self) -> impl Iterator<Item = Slot> {
        self.living().filter(|&slot| self[slot].actor == slot)
    }
}

impl Index<Slot> for Objects {
    type Output = Object;

    #[inline]
    fn index(&self, slot: Slot) -> &Object {
        &self.objects[slot.index()]
    }
}

impl IndexMut<Slot> for Objects {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Object {
        &mut self.objects[slot.index()]
    }
}

/// A slot this near the end of its generations does not pass its age on to others.
pub(super) const WORN: u32 = (1 << 31) - (1 << 24);
/// The most age that is taken over from a server, whose ids could be anything.
const MAX_FOREIGN_AGE: u32 = 1 << 24;

// A new map gets the slots of the old one, under ids that the old one never had.
impl Objects {
    /// Drops the slots above the last living object, so that levels get runs of new ones. Call it
    /// on a server that has freed its dead. No other slot is handed out until `reuse_dead_slots`.
    pub(super) fn make_room_for_levels(&mut self) {
        let stays = |at: usize| {
            self.objects[at].life != Life::Dead
                || self.next_ids[at].is_none_or(|id| id.age() >= WORN)
        };
        let len = (0..self.objects.len()).rfind(|&at| stays(at)).map_or(0, |last| last + 1);
        self.first_age =
            self.next_ids.drain(len..).flatten().map(NetId::age).fold(self.first_age, u32::max);
        self.objects.truncate(len);
        self.details.truncate(len);
        self.free.clear();
        self.level_slots = LevelSlots::default();
    }

    /// The id that the next new slot gets.
    pub(super) fn next_new_id(&self) -> NetId {
        NetId::aged(Slot(self.objects.len() as u32), self.first_age)
    }

    /// Frees the dead slots that `make_room_for_levels` left, the lowest first.
    pub(super) fn reuse_dead_slots(&mut self) {
        let is_free =
            |&at: &usize| self.objects[at].life == Life::Dead && self.next_ids[at].is_some();
        self.free =
            (0..self.objects.len()).rev().filter(is_free).map(|at| Slot(at as u32)).collect();
    }

    /// An age beyond that of every id that this table has held.
    pub(super) fn unused_age(&self) -> u32 {
        let own = self.next_ids.iter().flatten().map(|id| id.age()).filter(|&age| age < WORN);
        let foreign =
            if self.objects.is_empty() { 0 } else { self.oldest_copy.min(MAX_FOREIGN_AGE) + 1 };
        own.fold(self.first_age.max(foreign), u32::max)
    }

    /// Call it on an empty table.
    pub(super) fn start_at_age(&mut self, age: u32) {
        self.first_age = age;
    }
}
