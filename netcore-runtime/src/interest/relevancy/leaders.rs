//! Which actor takes its relevancy from which other, its *leader*.
//!
//! The world refuses a cycle of owners and one of attachments, but a mix of the two can close one.
//! An actor on such a cycle has no leader.

use super::forest::Forest;
use crate::interest::SlotSet;
use crate::wire::Slot;

#[derive(Debug, Default)]
pub(crate) struct Leaders {
    links: Forest,
    on_cycle: SlotSet,
    /// Each new cycle runs through one of these.
    relinked: Vec<Slot>,
    visited: SlotSet,
    trail: Vec<Slot>,
}

impl Leaders {
    pub(crate) fn links(&self) -> &Forest {
        &self.links
    }

    #[inline]
    pub(super) fn leader_of(&self, actor: Slot) -> Option<Slot> {
        self.links.parent(actor).filter(|_| !self.on_cycle.contains(actor))
    }

    /// Adds the actors of a cycle that this breaks to `freed`. Follow it with `find_cycles`.
    pub(crate) fn set(&mut self, actor: Slot, leader: Option<Slot>, freed: &mut Vec<Slot>) {
        if self.links.parent(actor) != leader {
            let around = std::iter::successors(Some(actor), |&member| self.links.parent(member));
            freed.extend(around.take_while(|&member| self.on_cycle.remove(member)));
            self.links.set_parent(actor, leader);
            self.relinked.push(actor);
        }
    }

    /// Adds the actors of each new cycle to `caught`. No actor is passed twice.
    pub(super) fn find_cycles(&mut self, caught: &mut Vec<Slot>) {
        for start in self.relinked.drain(..) {
            let first = self.trail.len();
            let mut next = Some(start).filter(|_| self.links.children(start).next().is_some());
            while let Some(actor) = next.filter(|&actor| self.visited.insert(actor)) {
                self.trail.push(actor);
                next = self.links.parent(actor);
            }
            let cycle = self.trail[first..].iter().skip_while(|&&actor| Some(actor) != next);
            caught.extend(cycle.filter(|&&member| self.on_cycle.insert(member)));
        }
        for actor in self.trail.drain(..) {
            self.visited.remove(actor);
        }
    }

    /// A destroyed actor is on no cycle, as the world has cut the links to it.
    pub(crate) fn forget(&mut self, actor: Slot) {
        self.links.remove(actor);
    }
}
