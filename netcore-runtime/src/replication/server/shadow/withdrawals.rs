//! The subobjects that an actor has lately taken away from its clients, by removing or hiding them.
//!
//! A client is told of those since its baseline. One that is further behind than this log reaches
//! gets the actor's complete list of subobjects, which is then the shorter.

use std::collections::VecDeque;

use super::Shadows;
use crate::interest::Audience;
use crate::schema::{Cond, TypeIndex};
use crate::wire::{NetId, Slot, Tick};
use crate::world::Group;

/// The log holds this many more entries than the actor has subobjects.
const SPARE_ENTRIES: usize = 4;

#[derive(Debug)]
pub(crate) struct Withdrawal {
    tick: Tick,
    pub(crate) id: NetId,
    pub(crate) class: TypeIndex,
    /// The conditions that the subobject and those above it were under. Even its id is kept from
    /// whoever did not meet them.
    conditions: Vec<(Cond, Vec<Group>)>,
}

impl Withdrawal {
    /// Call it before the shadows take on this tick's conditions.
    pub(crate) fn of(shadows: &Shadows, part: Slot, tick: Tick) -> Self {
        let restricted = shadows.path_to_actor(part).filter(|extras| extras.cond != Cond::None);
        Self {
            tick,
            id: shadows[part].id,
            class: shadows[part].class,
            conditions: restricted.map(|extras| (extras.cond, extras.groups.clone())).collect(),
        }
    }

    pub(crate) fn concerns(&self, audience: &Audience) -> bool {
        self.conditions.iter().all(|(cond, groups)| audience.gets_part(*cond, groups))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Withdrawals {
    /// A client with this baseline or a later one needs no complete list.
    complete_from: Tick,
    entries: VecDeque<Withdrawal>,
}

impl Withdrawals {
    /// `parts` is the number of the actor's subobjects.
    pub(crate) fn push(&mut self, withdrawal: Withdrawal, parts: usize) {
        self.entries.push_back(withdrawal);
        while self.entries.len() > parts + SPARE_ENTRIES {
            let Some(dropped) = self.entries.pop_front() else { break };
            self.complete_from = self.complete_from.max(dropped.tick);
        }
    }

    /// Notes a change that only the complete list can tell.
    pub(super) fn relist(&mut self, tick: Tick) {
        self.complete_from = tick;
    }

    pub(crate) fn reaches(&self, baseline: Tick) -> bool {
        baseline >= self.complete_from
    }

    pub(crate) fn since(&self, baseline: Tick) -> impl Iterator<Item = &Withdrawal> {
        self.entries.iter().rev().take_while(move |withdrawal| withdrawal.tick > baseline)
    }
}
