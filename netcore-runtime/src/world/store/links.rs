//! An actor's links to other actors, and the index that follows them backwards.
//!
//! The *dependents* of an actor are those that it owns, or that are attached to it.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::Store;
use super::journal::Touch;
use super::marks::ALL_MARKS;
use super::objects::Life;
use crate::schema::TypeIndex;
use crate::wire::{NetId, NetRef, Slot};
use crate::world::types::Replicate;

/// An actor's ties to other actors. They replicate as a field does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Links {
    pub(crate) owner: Option<NetId>,
    pub(crate) instigator: Option<NetId>,
    pub(crate) attached_to: Option<NetId>,
    /// The controller that possesses this actor.
    pub(crate) controller: Option<NetId>,
    /// The pawn that this actor possesses.
    pub(crate) pawn: Option<NetId>,
    pub(crate) hidden: bool,
}

/// Each living actor with its type, under its owner and under the actor that it is attached to. It
/// goes by their ids, as a client need not have those actors.
#[derive(Debug, Default)]
pub(super) struct Dependents(BTreeSet<(NetId, TypeIndex, Slot)>);

/// The links that make an actor a dependent.
fn leaders(links: &Links) -> [Option<NetId>; 2] {
    [links.owner, links.attached_to]
}

impl Dependents {
    /// Those of `leader` whose types lie from `first` to `last`.
    fn of(&self, leader: NetId, first: TypeIndex, last: TypeIndex) -> impl Iterator<Item = Slot> {
        let range = (leader, first, Slot(0))..=(leader, last, Slot(u32::MAX));
        self.0.range(range).map(|&(_, _, actor)| actor)
    }
}

impl Store {
    pub(in crate::world) fn links_of(&self, object: NetId) -> Option<&Links> {
        Some(&self.objects.details(self.objects[self.objects.find(object)?].actor).links)
    }

    /// The actor, then what `next` leads to from it, as long as that is there.
    pub(in crate::world) fn chain(
        &self,
        actor: Slot,
        next: fn(&Links) -> Option<NetId>,
    ) -> impl Iterator<Item = Slot> {
        let step = move |&slot: &Slot| self.objects.find(next(&self.objects.details(slot).links)?);
        // A client's links come from the network, and can be a cycle while updates are under way.
        std::iter::successors(Some(actor), step).take(self.objects.capacity())
    }

    /// The actors that `leader` owns, or that are attached to it, by type.
    pub(crate) fn dependents_of(&self, leader: Slot) -> impl Iterator<Item = Slot> {
        let all = self.dependents.of(self.objects[leader].id, TypeIndex(0), TypeIndex(u16::MAX));
        all.filter(|&actor| self.objects[actor].life != Life::Unshown)
    }

    pub(in crate::world) fn first_owned<T: Replicate>(&self, owner: NetId) -> Option<NetRef<T>> {
        let class = self.schema().index_of::<T>()?;
        let mut candidates = self.dependents.of(owner, class, class);
        let owned = candidates.find(|&it| {
            self.objects[it].life != Life::Unshown
                && self.objects.details(it).links.owner == Some(owner)
        })?;
        Some(self.objects[owned].id.cast())
    }

    /// Changes the links of an actor that this machine has the original of.
    pub(super) fn edit_links(&mut self, actor: Slot, edit: impl FnOnce(&mut Links)) {
        let mut links = self.objects.details(actor).links;
        edit(&mut links);
        self.set_links(actor, links);
        self.touch(actor, Touch::LINKS);
        // A client keeps no journal, and its feed learns of its own actors by their marks.
        if !self.is_server() {
            self.marks.add(actor, ALL_MARKS);
        }
    }

    /// The only way to write an actor's links. Returns whether they changed.
    pub(crate) fn set_links(&mut self, actor: Slot, links: Links) -> bool {
        let old = self.objects.details(actor).links;
        if leaders(&old) != leaders(&links) {
            self.unlist_as_dependent(actor);
            let class = self.objects[actor].class;
            for leader in leaders(&links).into_iter().flatten() {
                self.dependents.0.insert((leader, class, actor));
            }
        }
        self.objects.details_mut(actor).links = links;
        old != links
    }

    pub(super) fn unlist_as_dependent(&mut self, actor: Slot) {
        let class = self.objects[actor].class;
        for leader in leaders(&self.objects.details(actor).links).into_iter().flatten() {
            self.dependents.0.remove(&(leader, class, actor));
        }
    }

    /// Whether `actor` is reached from `start` by the link that `next` picks.
    pub(super) fn leads_to(
        &self,
        start: Slot,
        actor: Slot,
        next: fn(&Links) -> Option<NetId>,
    ) -> bool {
        // The way there cannot be longer than the number of actors below `actor`. Counting those
        // meanwhile keeps it cheap to build a long chain from either end.
        let mut pending = SmallVec::<[_; 4]>::new();
        pending.push(self.dependents_of(actor));
        for above in self.chain(start, next) {
            if above == actor {
                return true;
            }
            let below = loop {
                let Some(dependents) = pending.last_mut() else { return false };
                match dependents.next() {
                    Some(below) => break below,
                    None => _ = pending.pop(),
                }
            };
            pending.push(self.dependents_of(below));
        }
        false
    }

    pub(in crate::world) fn set_instigator(&mut self, actor: NetId, instigator: NetId) {
        let actor = self.authoritative_actor(actor, "set_instigator");
        if let (Some(actor), Some(instigator)) = (actor, self.find_actor(instigator)) {
            let instigator = self.objects[instigator].id;
            self.edit_links(actor, |links| links.instigator = Some(instigator));
        }
    }

    pub(in crate::world) fn clear_instigator(&mut self, actor: NetId) {
        if let Some(actor) = self.authoritative_actor(actor, "clear_instigator") {
            self.edit_links(actor, |links| links.instigator = None);
        }
    }

    pub(in crate::world) fn attach(&mut self, actor: NetId, parent: NetId) {
        let Some(actor) = self.authoritative_actor(actor, "attach") else { return };
        let Some(parent) = self.objects.find(parent) else { return };
        let parent = self.objects[parent].actor;
        if self.leads_to(parent, actor, |links| links.attached_to) {
            let why = "it would be attached to itself, so nothing was changed; detach the other actor first";
            return self.warn_misuse("attach", actor, why);
        }
        let parent = self.objects[parent].id;
        self.edit_links(actor, |links| links.attached_to = Some(parent));
    }

    pub(in crate::world) fn detach(&mut self, actor: NetId) {
        if let Some(actor) = self.authoritative_actor(actor, "detach") {
            self.edit_links(actor, |links| links.attached_to = None);
        }
    }

    pub(in crate::world) fn set_hidden(&mut self, actor: NetId, hidden: bool) {
        if let Some(actor) = self.authoritative_actor(actor, "set_hidden") {
            self.edit_links(actor, |links| links.hidden = hidden);
        }
    }
}
