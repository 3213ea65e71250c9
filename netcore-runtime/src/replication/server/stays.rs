//! The actors that one client has or is getting, and what acks and losses do to them.
//!
//! For an actor in step, two things hold. The client has every change up to `resolved`. Every later
//! change is in a packet whose loss will make the actor tracked again. Each actor here, in step or
//! tracked, pins its shadow.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::shadow::Shadows;
use super::stay::{Due, Phase, Stay};
use crate::interest::{Audience, SlotSet};
use crate::replication::Tick;
use crate::replication::record::Removal;
use crate::wire::Slot;

#[derive(Debug)]
pub(super) struct Stays {
    pub(super) in_step: SlotSet,
    /// The keys of `tracked`, which are quicker to test for.
    pub(super) tracked_slots: SlotSet,
    tracked: FxHashMap<Slot, Stay>,
    /// Has every stay that is due, some perhaps twice, and perhaps others.
    pub(super) due: Vec<Slot>,
    /// The baseline of the actors in step.
    pub(super) resolved: Tick,
    /// Stays that may be in step once `resolved` reaches the tick.
    settling: VecDeque<(Tick, Slot)>,
}

impl Stays {
    pub(super) fn new(resolved: Tick) -> Self {
        Self {
            in_step: SlotSet::default(),
            tracked_slots: SlotSet::default(),
            tracked: FxHashMap::default(),
            due: Vec::new(),
            resolved,
            settling: VecDeque::new(),
        }
    }

    #[inline]
    pub(super) fn contains(&self, actor: Slot) -> bool {
        self.in_step.contains(actor) || self.tracked_slots.contains(actor)
    }

    #[inline]
    pub(super) fn get(&self, actor: Slot) -> Option<&Stay> {
        self.tracked.get(&actor)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, actor: Slot) -> Option<&mut Stay> {
        self.tracked.get_mut(&actor)
    }

    pub(super) fn has_tracked(&self) -> bool {
        !self.tracked.is_empty()
    }

    pub(super) fn insert(&mut self, actor: Slot, stay: Stay, shadows: &mut Shadows) {
        shadows.pin(actor);
        self.tracked_slots.insert(actor);
        self.tracked.insert(actor, stay);
    }

    pub(super) fn insert_in_step(&mut self, actor: Slot, shadows: &mut Shadows) {
        shadows.pin(actor);
        shadows[actor].followers += 1;
        self.in_step.insert(actor);
    }

    pub(super) fn remove(&mut self, actor: Slot, shadows: &mut Shadows) {
        if self.in_step.remove(actor) {
            shadows[actor].followers -= 1;
            shadows.unpin(actor);
        } else if self.tracked_slots.remove(actor) {
            let held = self.tracked.remove(&actor).map(|stay| stay.held).unwrap_or_default();
            held.into_iter().for_each(|(part, _)| shadows.unpin(part));
            shadows.unpin(actor);
        }
    }

    pub(super) fn clear(&mut self, shadows: &mut Shadows) {
        for actor in self.in_step.iter().chain(self.tracked_slots.iter()).collect::<Vec<_>>() {
            self.remove(actor, shadows);
        }
    }

    /// The actor's stay, which is made for it if it was in step.
    pub(super) fn track(
        &mut self,
        actor: Slot,
        shadows: &mut Shadows,
        tick: Tick,
    ) -> Option<&mut Stay> {
        if self.in_step.remove(actor) {
            let shadow = &mut shadows[actor];
            shadow.followers -= 1;
            let sent_at = if shadow.version == tick {
                shadow.pace.previously_at
            } else {
                shadow.pace.changed_at
            };
            let mut stay =
                Stay::new(Tick::NEVER, Some(self.resolved), sent_at, Audience::default());
            // The acks of shared records are not looked at, so what is in flight goes again.
            if shadow.version > self.resolved {
                stay.due = Due::Behind;
                self.due.push(actor);
            }
            self.tracked_slots.insert(actor);
            self.tracked.insert(actor, stay);
        }
        self.get_mut(actor)
    }

    #[inline]
    pub(super) fn mark_due(&mut self, actor: Slot, due: Due) {
        if let Some(stay) = self.tracked.get_mut(&actor).filter(|stay| stay.is_sending()) {
            if stay.due == Due::No {
                self.due.push(actor);
            }
            stay.due = stay.due.max(due);
        }
    }

    /// Moves a stay to another phase. One that sends has something to send.
    pub(super) fn set_phase(&mut self, actor: Slot, phase: Phase) {
        if let Some(stay) = self.get_mut(actor) {
            (stay.phase, stay.due) = (phase, Due::No);
            self.mark_due(actor, Due::Behind);
        }
    }

    /// A record of tick `sent` has been applied or superseded. The present send is `tick`.
    #[inline]
    pub(super) fn on_ack(&mut self, actor: Slot, sent: Tick, tick: Tick, shadows: &mut Shadows) {
        let Some(stay) = self.get_mut(actor).filter(|stay| sent >= stay.since) else { return };
        match stay.phase {
            Phase::Removing(_, since) if sent >= since => self.remove(actor, shadows),
            _ => {
                stay.note_acked(sent);
                self.review(actor, sent, tick, shadows);
            }
        }
    }

    #[inline]
    pub(super) fn on_loss(&mut self, actor: Slot, sent: Tick, tick: Tick, shadows: &mut Shadows) {
        let Some(stay) = self.track(actor, shadows, tick) else { return };
        if sent < stay.since || stay.has_acked(sent) {
            // It may have been made tracked just now, for nothing.
            self.settling.push_back((sent, actor));
        } else if stay.sent > sent {
            stay.caught_up = stay.caught_up.max(stay.sent);
        } else if stay.phase == Phase::Asleep {
            // The state that it fell asleep with is gone, so it gets the present one.
            self.set_phase(actor, Phase::Live);
        } else {
            self.mark_due(actor, Due::Behind);
        }
    }

    /// Takes a stay as far as it can go, now that something it waited for happened at `at`.
    #[inline]
    pub(super) fn review(&mut self, actor: Slot, at: Tick, tick: Tick, shadows: &mut Shadows) {
        let Some(stay) = self.get(actor).filter(|stay| stay.calls == 0) else { return };
        match stay.phase {
            Phase::Live if stay.audience.is_common() => self.settling.push_back((at, actor)),
            Phase::Finishing(Removal::TornOff) if !stay.has_acked(stay.owed) => {}
            Phase::Finishing(_) | Phase::Closing(_) if stay.sent == Tick::NEVER => {
                self.remove(actor, shadows)
            }
            Phase::Finishing(why) | Phase::Closing(why) => {
                self.set_phase(actor, Phase::Removing(why, tick))
            }
            _ => {}
        }
    }

    /// Moves the baseline on, and lets go of the stays that are in step again.
    pub(super) fn resolve(&mut self, resolved: Tick, shadows: &mut Shadows) {
        self.resolved = resolved;
        while let Some(&(_, actor)) = self.settling.front().filter(|&&(at, _)| at <= resolved) {
            self.settling.pop_front();
            if self.get(actor).is_some_and(|stay| stay.can_fall_in_step(resolved)) {
                self.tracked.remove(&actor);
                self.tracked_slots.remove(actor);
                self.in_step.insert(actor);
                shadows[actor].followers += 1;
            }
        }
        // A join tracks the whole world for a moment.
        if self.tracked.capacity() > 8 * self.tracked.len() + 4096 {
            self.tracked.shrink_to(2 * self.tracked.len());
            self.settling.shrink_to(1024);
            self.due.shrink_to(1024);
        }
    }
}
