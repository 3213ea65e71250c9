//! The actors that one client has or is getting, and what acks and losses do to them.
//!
//! For an actor in step, two things hold. The client has every change up to `resolved`. Every later
//! change is in a packet whose loss will make the actor tracked again. Each actor here, in step or
//! tracked, pins its shadow.

use super::baseline::RUN_ROUNDING;
use super::flights::CleanTicks;
use super::sections::Record;
use super::shadow::{Shadow, Shadows};
use super::stay::{Phase, Settling, Stay};
use super::stay_table::{StayIndex, StayTable};
use crate::interest::{Moment, SlotSet, SlotWord, SparseSlotSet};
use crate::replication::record::Removal;
use crate::wire::{Slot, Tick};

#[derive(Debug)]
pub(super) struct Stays {
    pub(super) in_step: SlotSet,
    pub(super) tracked: StayTable,
    /// The tracked actors whose phase sends records.
    sending: SparseSlotSet,
    /// Those of them that have something to send, and are not parked.
    pub(super) due: SparseSlotSet,
    /// Those that have something to send, but are not looked at before `parked_until`.
    pub(super) parked: SparseSlotSet,
    pub(super) parked_until: Tick,
    /// The baseline of the actors in step.
    pub(super) resolved: Tick,
    /// The tracked actors that may be in step by now.
    settling: SparseSlotSet,
    /// Room for those of them that must wait.
    unsettled: Vec<Slot>,
    /// Shadows that are yet to be unpinned. Waiting lets clients be served on several threads.
    pub(super) released: Vec<Slot>,
}

/// The actors that changed in one send, in two forms.
#[derive(Clone, Copy)]
pub(super) struct Changed<'a> {
    pub(super) words: &'a [SlotWord],
    pub(super) set: &'a SlotSet,
}

impl Stays {
    pub(super) fn new(resolved: Tick) -> Self {
        Self {
            in_step: SlotSet::default(),
            tracked: StayTable::default(),
            sending: SparseSlotSet::default(),
            due: SparseSlotSet::default(),
            parked: SparseSlotSet::default(),
            parked_until: Tick::NEVER,
            resolved,
            settling: SparseSlotSet::default(),
            unsettled: Vec::new(),
            released: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn contains(&self, actor: Slot) -> bool {
        self.in_step.contains(actor) || self.tracked.contains(actor)
    }

    /// The members of `word` that are in step or tracked.
    #[inline]
    pub(super) fn intersect(&self, word: SlotWord) -> SlotWord {
        let mut found = self.in_step.intersect(word);
        found.bits |= self.tracked.intersect(word).bits;
        found
    }

    /// Whether the actor has something to send.
    #[inline]
    pub(super) fn is_due(&self, actor: Slot) -> bool {
        self.due.contains(actor) || self.parked.contains(actor)
    }

    #[inline]
    pub(super) fn is_any_due(&self) -> bool {
        !self.due.is_empty() || !self.parked.is_empty()
    }

    /// Whether no stay waits to be sent, or to fall in step.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        !self.is_any_due() && self.settling.is_empty() && self.released.is_empty()
    }

    /// Every actor, in step or tracked.
    pub(super) fn all(&self) -> impl Iterator<Item = Slot> {
        self.in_step.iter().chain(self.tracked.slots())
    }

    #[inline]
    pub(super) fn get(&self, actor: Slot) -> Option<&Stay> {
        self.tracked.get(actor)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, actor: Slot) -> Option<&mut Stay> {
        self.tracked.get_mut(actor)
    }

    /// Adds a stay. If its phase sends, it has something to send.
    #[inline]
    pub(super) fn insert(&mut self, actor: Slot, stay: Stay, shadows: &mut Shadows) {
        shadows.pin(actor);
        let stay = self.tracked.insert(actor, stay);
        if stay.is_sending() {
            stay.is_behind = true;
            self.sending.insert(actor);
            self.due.insert(actor);
        }
    }

    pub(super) fn insert_in_step(&mut self, actor: Slot, shadows: &mut Shadows) {
        shadows.pin(actor);
        self.in_step.insert(actor);
    }

    pub(super) fn remove(&mut self, actor: Slot) {
        if self.in_step.remove(actor) {
            self.released.push(actor);
        } else if let Some(stay) = self.tracked.remove(actor) {
            self.stop_sending(actor);
            self.released.extend(stay.terms().held.keys());
            self.released.push(actor);
        }
    }

    #[inline]
    fn stop_sending(&mut self, actor: Slot) {
        self.sending.remove(actor);
        self.clear_due(actor);
    }

    #[inline]
    pub(super) fn clear_due(&mut self, actor: Slot) {
        self.due.remove(actor);
        self.parked.remove(actor);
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
            let stay = self.tracked.get_mut(actor)?;
            stay.take_acks(self.resolved);
            return Some(stay);
        }
        let Shadow { version, pace, .. } = &shadows[actor];
        let sent_at = if *version == tick { pace.previously_at } else { pace.changed_at };
        // It fell in step only once a baseline this old would tell no secret.
        let since = self.resolved.minus(RUN_ROUNDING);
        let stay = self.tracked.insert(actor, Stay::new(since, Some(self.resolved), sent_at));
        self.sending.insert(actor);
        // The acks of shared records are not looked at, so what is in flight goes again.
        if *version > self.resolved {
            stay.is_behind = true;
            self.due.insert(actor);
        }
        Some(stay)
    }

    /// The client lacks more of the actor than a change of this very tick.
    #[inline]
    pub(super) fn mark_behind(&mut self, actor: Slot) {
        if let Some(stay) = self.tracked.get_mut(actor).filter(|stay| stay.is_sending()) {
            stay.is_behind = true;
            self.parked.remove(actor);
            self.due.insert(actor);
        }
    }

    /// Makes the tracked ones of this send's changed actors due. A mere change leaves one parked.
    #[inline]
    pub(super) fn mark_changed(&mut self, changed: Changed<'_>) {
        let Self { sending, due, parked, .. } = self;
        let mut mark = |word| due.insert_word(parked.lacking(word));
        if sending.word_count() < changed.words.len() {
            sending.words().for_each(|word| mark(changed.set.intersect(word)));
        } else {
            changed.words.iter().for_each(|&word| mark(sending.intersect(word)));
        }
    }

    /// Sets a due actor aside until `parked_until`.
    #[inline]
    pub(super) fn park(&mut self, actor: Slot) {
        self.due.remove(actor);
        self.parked.insert(actor);
    }

    /// Brings back the parked stays, if their time has come.
    #[inline]
    pub(super) fn unpark(&mut self, tick: Tick) {
        if tick >= self.parked_until {
            self.parked.drain(|word| self.due.insert_word(word));
        }
    }

    /// Moves a stay to another phase. One that sends has something to send.
    pub(super) fn set_phase(&mut self, actor: Slot, phase: Phase) {
        let Some(stay) = self.tracked.get_mut(actor) else { return };
        stay.phase = phase;
        if stay.is_sending() {
            self.sending.insert(actor);
            self.mark_behind(actor);
        } else {
            self.stop_sending(actor);
        }
    }

    /// These records, which ascend, have found packets.
    #[inline]
    pub(super) fn note_written(&mut self, records: &[Record], tick: Tick, now: Moment) {
        for records in records.chunk_by(|a, b| SlotWord::are_together(a.actor, b.actor)) {
            let mut written = SlotWord::around(records[0].actor);
            let mut settling = written;
            for record in records {
                debug_assert!(!self.parked.contains(record.actor), "a parked actor is not picked");
                let stay = &mut self.tracked[record.stay];
                stay.note_sent(tick, now);
                written.insert(record.actor);
                if record.is_acked_by_packet {
                    stay.ack_by_packet();
                    if !stay.owner_flags().owned {
                        settling.insert(record.actor);
                    }
                }
            }
            self.due.remove_word(written);
            self.settling.insert_word(settling);
        }
    }

    /// Nothing that this client sees has changed, so it has the actor's present state.
    #[cold]
    pub(super) fn note_no_news(&mut self, actor: Slot, at: StayIndex, tick: Tick) {
        let stay = &mut self.tracked[at];
        stay.note_sent(tick, stay.sent_at);
        self.due.remove(actor);
        self.on_ack(actor, tick, tick.next());
    }

    /// A record of tick `sent` has been applied or superseded. The present send is `tick`.
    #[inline(always)]
    pub(super) fn on_ack(&mut self, actor: Slot, sent: Tick, tick: Tick) {
        let Some(stay) = self.get_mut(actor).filter(|stay| sent >= stay.since) else { return };
        stay.note_acked(sent);
        match stay.phase {
            Phase::Live => {
                stay.drop_spent_terms();
                if !stay.owner_flags().owned {
                    self.settling.insert(actor);
                }
            }
            Phase::Removing(_) => self.remove(actor),
            _ => self.review(actor, tick),
        }
    }

    /// A record of tick `sent` is lost. `clean` has the later ticks of which nothing was.
    #[inline]
    pub(super) fn on_loss(
        &mut self,
        actor: Slot,
        sent: Tick,
        clean: CleanTicks,
        shadows: &Shadows,
        tick: Tick,
    ) {
        if let Some(stay) = self.tracked.get_mut(actor) {
            stay.note_lost(sent);
        } else if self.in_step.contains(actor) && clean.has_a_change_of(&shadows[actor]) {
            // That change went out from a baseline before the loss, and so has made up for it.
            return;
        }
        let Some(stay) = self.track(actor, shadows, tick) else { return };
        if sent < stay.since || stay.has_acked(sent) {
            // It may have been made tracked just now, for nothing.
            self.settling.insert(actor);
        } else if stay.sent > sent {
            stay.note_gap();
            self.settling.insert(actor);
        } else if stay.phase == Phase::Asleep {
            // The state that it fell asleep with is gone, so it gets the present one.
            self.set_phase(actor, Phase::Live);
        } else {
            self.mark_behind(actor);
        }
    }

    /// Takes a stay as far as it can go, now that something it waited for has happened.
    pub(super) fn review(&mut self, actor: Slot, tick: Tick) {
        let Some(stay) = self.get_mut(actor).filter(|stay| stay.terms().calls == 0) else { return };
        match stay.phase {
            Phase::Live => {
                stay.drop_spent_terms();
                if !stay.owner_flags().owned {
                    self.settling.insert(actor);
                }
            }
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

    /// Lets go of the stays that are in step again, and were last sent at `sent_by` or before.
    pub(super) fn settle(&mut self, shadows: &Shadows, sent_by: Tick) {
        if self.settling.is_empty() {
            return self.tracked.shrink();
        }
        for actor in self.settling.iter() {
            self.tracked.prefetch_index(actor);
        }
        for actor in self.settling.iter() {
            self.tracked.prefetch_stay_of(actor);
        }
        let mut settling = std::mem::take(&mut self.settling);
        settling.drain(|word| {
            // One that is due comes back with its next record.
            for actor in self.parked.lacking(self.due.lacking(word)).slots() {
                let settling = |stay: &mut Stay| match stay.sent <= sent_by {
                    true => stay.settling(&shadows[actor], self.resolved),
                    false => Settling::AwaitsBaseline,
                };
                match self.tracked.get_mut(actor).map(settling) {
                    Some(Settling::InStep) => {
                        self.tracked.remove(actor);
                        self.sending.remove(actor);
                        self.in_step.insert(actor);
                    }
                    Some(Settling::AwaitsBaseline) => self.unsettled.push(actor),
                    Some(Settling::No) | None => {}
                }
            }
        });
        self.unsettled.drain(..).for_each(|actor| settling.insert(actor));
        self.settling = settling;
        // A join tracks the whole world for a moment.
        self.tracked.shrink();
        if self.settling.is_empty() {
            self.unsettled.shrink_to(1024);
        }
    }
}
