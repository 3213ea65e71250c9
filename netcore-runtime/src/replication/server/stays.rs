//! The actors that one client has or is getting, and what acks and losses do to them.
//!
//! For an actor in step, two things hold. The client has every change up to `resolved`. Every later
//! change is in a packet whose loss will make the actor tracked again. Each actor here, in step or
//! tracked, pins its shadow.

use std::collections::VecDeque;

use super::shadow::{Shadow, Shadows};
use super::stay::{Due, Phase, Stay};
use super::stay_table::StayTable;
use crate::interest::SlotSet;
use crate::replication::Tick;
use crate::replication::record::Removal;
use crate::wire::Slot;

#[derive(Debug)]
pub(super) struct Stays {
    pub(super) in_step: SlotSet,
    pub(super) tracked: StayTable,
    /// Has every stay that is due and not parked, some perhaps twice, and perhaps others.
    pub(super) due: Vec<Slot>,
    /// Has the stays that are due, but are not looked at before `parked_until`.
    pub(super) parked: Vec<Slot>,
    pub(super) parked_until: Tick,
    /// The baseline of the actors in step.
    pub(super) resolved: Tick,
    /// Stays that may be in step once `resolved` reaches the tick.
    settling: VecDeque<(Tick, Slot)>,
    /// Shadows that are yet to be unpinned. Waiting lets clients be served on several threads.
    pub(super) released: Vec<Slot>,
}

#[inline]
fn mark_due(stay: &mut Stay, actor: Slot, due: Due, list: &mut Vec<Slot>) {
    if stay.is_sending() {
        // A mere change does not make a first state more urgent.
        if stay.due == Due::No || (stay.is_parked && due == Due::Behind) {
            stay.is_parked = false;
            list.push(actor);
        }
        stay.due = stay.due.max(due);
    }
}

impl Stays {
    pub(super) fn new(resolved: Tick) -> Self {
        Self {
            in_step: SlotSet::default(),
            tracked: StayTable::default(),
            due: Vec::new(),
            parked: Vec::new(),
            parked_until: Tick::NEVER,
            resolved,
            settling: VecDeque::new(),
            released: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn contains(&self, actor: Slot) -> bool {
        self.in_step.contains(actor) || self.tracked.contains(actor)
    }

    /// Whether no stay waits to be sent, or to fall in step.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        self.due.is_empty()
            && self.parked.is_empty()
            && self.settling.is_empty()
            && self.released.is_empty()
    }

    /// Every actor, in step or tracked.
    pub(super) fn all(&self) -> impl Iterator<Item = Slot> {
        self.in_step.iter().chain(self.tracked.slots().iter().copied())
    }

    #[inline]
    pub(super) fn get(&self, actor: Slot) -> Option<&Stay> {
        self.tracked.get(actor)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, actor: Slot) -> Option<&mut Stay> {
        self.tracked.get_mut(actor)
    }

    /// Adds a stay that has nothing to send, or else is `due`.
    #[inline]
    pub(super) fn insert(
        &mut self,
        actor: Slot,
        stay: Stay,
        due: Option<Due>,
        shadows: &mut Shadows,
    ) {
        shadows.pin(actor);
        let stay = self.tracked.insert(actor, stay);
        due.inspect(|&due| mark_due(stay, actor, due, &mut self.due));
    }

    pub(super) fn insert_in_step(&mut self, actor: Slot, shadows: &mut Shadows) {
        shadows.pin(actor);
        self.in_step.insert(actor);
    }

    pub(super) fn remove(&mut self, actor: Slot) {
        if self.in_step.remove(actor) {
            self.released.push(actor);
        } else if let Some(stay) = self.tracked.remove(actor) {
            self.released.extend(stay.terms().held.iter().map(|&(part, _)| part));
            self.released.push(actor);
        }
    }

    #[inline]
    pub(super) fn unpin_released(&mut self, shadows: &mut Shadows) {
        self.released.drain(..).for_each(|slot| shadows.unpin(slot));
    }

    pub(super) fn clear(&mut self, shadows: &mut Shadows) {
        self.all().collect::<Vec<_>>().into_iter().for_each(|actor| self.remove(actor));
        self.unpin_released(shadows);
    }

    /// The actor's stay, which is made for it if it was in step.
    #[inline]
    pub(super) fn track(
        &mut self,
        actor: Slot,
        shadows: &Shadows,
        tick: Tick,
    ) -> Option<&mut Stay> {
        if !self.in_step.remove(actor) {
            return self.get_mut(actor);
        }
        let Shadow { version, pace, .. } = &shadows[actor];
        let sent_at = if *version == tick { pace.previously_at } else { pace.changed_at };
        let stay = self.tracked.insert(actor, Stay::new(Tick::NEVER, Some(self.resolved), sent_at));
        // The acks of shared records are not looked at, so what is in flight goes again.
        if *version > self.resolved {
            mark_due(stay, actor, Due::Behind, &mut self.due);
        }
        Some(stay)
    }

    #[inline]
    pub(super) fn mark_due(&mut self, actor: Slot, due: Due) {
        if let Some(stay) = self.tracked.get_mut(actor) {
            mark_due(stay, actor, due, &mut self.due);
        }
    }

    /// Makes the tracked ones of this send's changed actors due. They come as a list and as a set.
    #[inline]
    pub(super) fn mark_changed(&mut self, list: &[Slot], set: &SlotSet) {
        if self.tracked.slots().len() > 4 * list.len() {
            return list.iter().for_each(|&actor| self.mark_due(actor, Due::Changed));
        }
        for (actor, stay) in self.tracked.filter_mut(|actor| set.contains(actor)) {
            mark_due(stay, actor, Due::Changed, &mut self.due);
        }
    }

    /// Parks those of these due actors that have never been sent, and that nothing waits for.
    pub(super) fn park(&mut self, actors: impl Iterator<Item = Slot>, until: Tick) {
        for actor in actors {
            let is_untouched = |stay: &&mut Stay| {
                stay.sent == Tick::NEVER && stay.phase == Phase::Live && stay.may_settle()
            };
            if let Some(stay) = self.tracked.get_mut(actor).filter(is_untouched) {
                stay.is_parked = true;
                self.parked.push(actor);
            }
        }
        self.parked_until = until;
    }

    /// Brings back the parked stays, if their time has come.
    #[inline]
    pub(super) fn unpark(&mut self, tick: Tick) {
        if !self.parked.is_empty() && tick >= self.parked_until {
            for actor in std::mem::take(&mut self.parked) {
                if self
                    .tracked
                    .get_mut(actor)
                    .is_some_and(|stay| std::mem::take(&mut stay.is_parked))
                {
                    self.due.push(actor);
                }
            }
        }
    }

    /// Moves a stay to another phase. One that sends has something to send.
    pub(super) fn set_phase(&mut self, actor: Slot, phase: Phase) {
        if let Some(stay) = self.tracked.get_mut(actor) {
            (stay.phase, stay.due) = (phase, Due::No);
            mark_due(stay, actor, Due::Behind, &mut self.due);
        }
    }

    /// A record of tick `sent` has been applied or superseded. The present send is `tick`.
    #[inline]
    pub(super) fn on_ack(&mut self, actor: Slot, sent: Tick, tick: Tick) {
        let Some(stay) = self.get_mut(actor).filter(|stay| sent >= stay.since) else { return };
        stay.note_acked(sent);
        match stay.phase {
            Phase::Removing(_) => self.remove(actor),
            Phase::Live if stay.may_settle() => self.settling.push_back((sent, actor)),
            Phase::Live => {}
            _ => self.review(actor, sent, tick),
        }
    }

    #[inline]
    pub(super) fn on_loss(&mut self, actor: Slot, sent: Tick, tick: Tick, shadows: &Shadows) {
        let Some(stay) = self.track(actor, shadows, tick) else { return };
        if sent < stay.since || stay.has_acked(sent) {
            // It may have been made tracked just now, for nothing.
            self.settling.push_back((sent, actor));
        } else if stay.sent > sent {
            stay.caught_up = stay.caught_up.max(stay.sent);
        } else if stay.phase == Phase::Asleep {
            // The state that it fell asleep with is gone, so it gets the present one.
            self.set_phase(actor, Phase::Live);
        } else if stay.due != Due::Behind {
            self.mark_due(actor, Due::Behind);
        }
    }

    /// Takes a stay as far as it can go, now that something it waited for happened at `at`.
    pub(super) fn review(&mut self, actor: Slot, at: Tick, tick: Tick) {
        let Some(stay) = self.get_mut(actor).filter(|stay| stay.terms().calls == 0) else { return };
        match stay.phase {
            Phase::Live if stay.may_settle() => self.settling.push_back((at, actor)),
            Phase::Finishing(Removal::TornOff) if !stay.has_what_is_owed() => {}
            Phase::Finishing(_) | Phase::Closing(_) if stay.sent == Tick::NEVER => {
                self.remove(actor)
            }
            Phase::Finishing(why) | Phase::Closing(why) => {
                stay.since = tick;
                self.set_phase(actor, Phase::Removing(why));
            }
            _ => {}
        }
    }

    /// Moves the baseline on, and lets go of the stays that are in step again.
    pub(super) fn resolve(&mut self, resolved: Tick) {
        self.resolved = resolved;
        while let Some(&(_, actor)) = self.settling.front().filter(|&&(at, _)| at <= resolved) {
            self.settling.pop_front();
            if self.get(actor).is_some_and(|stay| stay.can_fall_in_step(resolved)) {
                self.tracked.remove(actor);
                self.in_step.insert(actor);
            }
        }
        // A join tracks the whole world for a moment.
        if self.tracked.shrink() {
            self.settling.shrink_to(1024);
            self.due.shrink_to(1024);
        }
    }
}
