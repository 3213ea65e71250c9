//! One link from each actor to another, which can be followed backwards without allocating.
//!
//! Unlike the world's lists of dependents, it keeps a destroyed actor until the end of the send.

use crate::interest::SlotSet;
use crate::wire::Slot;

const NONE: u32 = u32::MAX;

#[derive(Debug, Clone, Copy)]
struct ForestNode {
    parent: u32,
    first_child: u32,
    previous: u32,
    next: u32,
}

const UNLINKED: ForestNode =
    ForestNode { parent: NONE, first_child: NONE, previous: NONE, next: NONE };

fn slot(index: u32) -> Option<Slot> {
    (index != NONE).then_some(Slot(index))
}

#[derive(Debug, Default)]
pub(crate) struct Forest(Vec<ForestNode>);

impl Forest {
    #[inline]
    fn entry(&self, at: Slot) -> &ForestNode {
        self.0.get(at.index()).unwrap_or(&UNLINKED)
    }

    #[inline]
    pub(super) fn parent(&self, child: Slot) -> Option<Slot> {
        slot(self.entry(child).parent)
    }

    #[inline]
    pub(super) fn children(&self, parent: Slot) -> impl Iterator<Item = Slot> {
        let first = slot(self.entry(parent).first_child);
        std::iter::successors(first, |&child| slot(self.entry(child).next))
    }

    #[inline]
    fn is_alone(&self, actor: Slot) -> bool {
        let entry = self.entry(actor);
        entry.parent == NONE && entry.first_child == NONE
    }

    pub(super) fn set_parent(&mut self, child: Slot, parent: Option<Slot>) {
        if self.parent(child) == parent {
            return;
        }
        self.detach(child);
        let Some(parent) = parent else { return };
        self.0.resize(self.0.len().max(child.max(parent).index() + 1), UNLINKED);
        let next = std::mem::replace(&mut self.0[parent.index()].first_child, child.0);
        if next != NONE {
            self.0[next as usize].previous = child.0;
        }
        let entry = &mut self.0[child.index()];
        entry.parent = parent.0;
        entry.previous = NONE;
        entry.next = next;
    }

    /// Cuts every link from and to the actor.
    pub(crate) fn remove(&mut self, actor: Slot) {
        self.detach(actor);
        while let Some(child) = slot(self.entry(actor).first_child) {
            self.detach(child);
        }
    }

    fn detach(&mut self, child: Slot) {
        let ForestNode { parent, previous, next, .. } = *self.entry(child);
        if parent == NONE {
            return;
        }
        match previous {
            NONE => self.0[parent as usize].first_child = next,
            _ => self.0[previous as usize].next = next,
        }
        if next != NONE {
            self.0[next as usize].previous = previous;
        }
        self.0[child.index()].parent = NONE;
    }
}

/// Scratch space for walking a forest. It is empty between walks.
#[derive(Debug, Default)]
pub(crate) struct Walk {
    pending: SlotSet,
    chain: Vec<Slot>,
}

impl Walk {
    /// Empties `starts`, and visits those actors and all below them, parents first. Only an actor
    /// without links can be visited twice.
    #[inline]
    pub(super) fn down(
        &mut self,
        forest: &Forest,
        starts: &mut Vec<Slot>,
        mut visit: impl FnMut(Slot),
    ) {
        starts.retain(|&start| {
            let is_alone = forest.is_alone(start);
            if is_alone {
                visit(start);
            }
            !is_alone && self.pending.insert(start)
        });
        let mut at = 0;
        while let Some(&parent) = starts.get(at) {
            starts.extend(forest.children(parent).filter(|&child| self.pending.insert(child)));
            at += 1;
        }
        for start in starts.drain(..) {
            let upwards = std::iter::successors(Some(start), |&child| forest.parent(child));
            self.chain.extend(upwards.take_while(|&actor| self.pending.remove(actor)));
            while let Some(actor) = self.chain.pop() {
                visit(actor);
            }
        }
    }
}
