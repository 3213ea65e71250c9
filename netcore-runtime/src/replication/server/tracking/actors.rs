//! The actors that one client has or is getting, and what acks and losses do to them.
//!
//! Two invariants hold for an actor in step. The client has every change up to `resolved`. Every
//! later change is in a packet whose loss will make the actor tracked again.
//!
//! An actor is either in step or tracked, never both. Either way it pins its shadow.

use super::actor::{InStepCheck, TrackedActor};
use super::in_flight::CleanTicks;
use super::phase::{ActorPhase, PhaseEvent};
use super::table::{TrackedIndex, TrackedTable};
use crate::interest::{Moment, SlotSet, SlotWord, SparseSlotSet};
use crate::replication::server::encoding::RUN_ROUNDING;
use crate::replication::server::outgoing::TrackedRecord;
use crate::replication::server::shadow::{Shadow, Shadows};
use crate::wire::{Slot, Tick};

#[derive(Debug)]
pub(crate) struct TrackedActors {
    pub(crate) in_step: SlotSet,
    pub(crate) tracked: TrackedTable,
    /// The tracked actors whose phase sends records.
    sending: SparseSlotSet,
    /// Those of them that have something to send, and are not parked.
    pub(crate) due: SparseSlotSet,
    /// Those that have something to send, but are not looked at before `parked_until`.
    pub(crate) parked: SparseSlotSet,
    pub(crate) parked_until: Tick,
    /// The baseline of the actors in step.
    pub(crate) resolved: Tick,
    /// The tracked actors that may be in step by now.
    pub(super) settling: SparseSlotSet,
    /// Scratch space for those of them that must wait for the baseline.
    unsettled: Vec<Slot>,
    /// Shadows that are yet to be unpinned. Waiting lets clients be served on several threads.
    pub(crate) released: Vec<Slot>,
    /// About how many copies the client has lost since it was last told to drop its records of them.
    pub(crate) ended: usize,
}

/// The actors that changed in one send, in two forms.
#[derive(Clone, Copy)]
pub(crate) struct ChangedActors<'a> {
    pub(crate) words: &'a [SlotWord],
    pub(crate) set: &'a SlotSet,
}

impl TrackedActors {
    pub(crate) fn new(resolved: Tick) -> Self {
        Self {
            in_step: SlotSet::default(),
            tracked: TrackedTable::default(),
            sending: SparseSlotSet::default(),
            due: SparseSlotSet::default(),
            parked: SparseSlotSet::default(),
            parked_until: Tick::NEVER,
            resolved,
            settling: SparseSlotSet::default(),
            unsettled: Vec::new(),
            released: Vec::new(),
            ended: 0,
        }
    }

    #[inline]
    pub(crate) fn contains(&self, actor: Slot) -> bool {
        self.in_step.contains(actor) || self.tracked.contains(actor)
    }

    /// The members of `word` that are in step or tracked.
    #[inline]
    pub(crate) fn intersect(&self, word: SlotWord) -> SlotWord {
        let mut found = self.in_step.intersect(word);
        found.bits |= self.tracked.intersect(word).bits;
        found
    }

    /// Whether the actor has something to send.
    #[inline]
    pub(crate) fn is_due(&self, actor: Slot) -> bool {
        self.due.contains(actor) || self.parked.contains(actor)
    }

    #[inline]
    pub(crate) fn is_any_due(&self) -> bool {
        !self.due.is_empty() || !self.parked.is_empty()
    }

    /// Whether no actor waits to be sent, or to be in step again.
    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        !self.is_any_due() && self.settling.is_empty() && self.released.is_empty()
    }

    /// Every actor, in step or tracked.
    pub(crate) fn all(&self) -> impl Iterator<Item = Slot> {
        self.in_step.iter().chain(self.tracked.slots())
    }

    #[inline]
    pub(crate) fn get(&self, actor: Slot) -> Option<&TrackedActor> {
        self.tracked.get(actor)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, actor: Slot) -> Option<&mut TrackedActor> {
        self.tracked.get_mut(actor)
    }

    /// Starts to track an actor. It is due at once, if its phase sends records.
    #[inline]
    pub(crate) fn insert(&mut self, actor: Slot, tracked: TrackedActor, shadows: &mut Shadows) {
        debug_assert!(!self.in_step.contains(actor), "an actor in step is not also tracked");
        shadows.pin(actor);
        let tracked = self.tracked.insert(actor, tracked);
        if tracked.phase().is_sending() {
            tracked.is_behind = true;
            self.sending.insert(actor);
            self.due.insert(actor);
        }
    }

    pub(crate) fn insert_in_step(&mut self, actor: Slot, shadows: &mut Shadows) {
        debug_assert!(!self.contains(actor), "an actor comes to a connection once");
        shadows.pin(actor);
        self.in_step.insert(actor);
    }

    pub(crate) fn remove(&mut self, actor: Slot) {
        if self.in_step.remove(actor) {
            self.released.push(actor);
        } else if let Some(tracked) = self.tracked.remove(actor) {
            self.stop_sending(actor);
            self.released.extend(tracked.extras().held.keys());
            self.released.push(actor);
        }
    }

    #[inline]
    pub(crate) fn start_sending(&mut self, actor: Slot) {
        self.sending.insert(actor);
        self.mark_behind(actor);
    }

    #[inline]
    pub(super) fn stop_sending(&mut self, actor: Slot) {
        self.sending.remove(actor);
        self.clear_due(actor);
    }

    #[inline]
    pub(crate) fn clear_due(&mut self, actor: Slot) {
        self.due.remove(actor);
        self.parked.remove(actor);
    }

    #[inline]
    pub(crate) fn unpin_released(&mut self, shadows: &mut Shadows) {
        for slot in self.released.drain(..) {
            shadows.unpin(slot);
        }
    }

    pub(crate) fn clear(&mut self, shadows: &mut Shadows) {
        for actor in self.all().collect::<Vec<_>>() {
            self.remove(actor);
        }
        self.unpin_released(shadows);
    }

    /// The actor's entry. An actor in step becomes tracked. `None` if the client does not have it.
    #[inline]
    pub(crate) fn track(
        &mut self,
        actor: Slot,
        shadows: &Shadows,
        tick: Tick,
    ) -> Option<&mut TrackedActor> {
        if !self.in_step.remove(actor) {
            let tracked = self.tracked.get_mut(actor)?;
            tracked.take_acks(self.resolved);
            return Some(tracked);
        }
        let Shadow { version, timer, .. } = &shadows[actor];
        let sent_at = if *version == tick { timer.previously_at } else { timer.changed_at };
        // The actor became in step only when an update from a baseline this old would reveal
        // nothing.
        let since = self.resolved.minus(RUN_ROUNDING);
        let tracked =
            self.tracked.insert(actor, TrackedActor::new(since, Some(self.resolved), sent_at));
        self.sending.insert(actor);
        // Nothing says which of a run's records have arrived, so what is in flight is sent again.
        if *version > self.resolved {
            tracked.is_behind = true;
            self.due.insert(actor);
        }
        Some(tracked)
    }

    /// Makes an actor due, as the client lacks more of it than a change of the present tick.
    #[inline]
    pub(crate) fn mark_behind(&mut self, actor: Slot) {
        if let Some(tracked) =
            self.tracked.get_mut(actor).filter(|tracked| tracked.phase().is_sending())
        {
            tracked.is_behind = true;
            self.parked.remove(actor);
            self.due.insert(actor);
        }
    }

    /// Makes the tracked ones of this send's changed actors due. A mere change leaves one parked.
    #[inline]
    pub(crate) fn mark_changed(&mut self, changed: ChangedActors<'_>) {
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
    pub(crate) fn park(&mut self, actor: Slot) {
        self.due.remove(actor);
        self.parked.insert(actor);
    }

    /// Makes the parked actors due again, if their time has come.
    #[inline]
    pub(crate) fn unpark(&mut self, tick: Tick) {
        if tick >= self.parked_until {
            self.parked.drain(|word| self.due.insert_word(word));
        }
    }

    /// Notes that these records are in packets. They are in the order of their slots.
    #[inline]
    pub(crate) fn note_written(&mut self, records: &[TrackedRecord], tick: Tick, now: Moment) {
        for records in records.chunk_by(|a, b| SlotWord::are_together(a.actor, b.actor)) {
            let mut written = SlotWord::around(records[0].actor);
            let mut settling = written;
            for record in records {
                debug_assert!(!self.parked.contains(record.actor), "a parked actor is not picked");
                let tracked = &mut self.tracked[record.index];
                tracked.note_sent(tick, now);
                written.insert(record.actor);
                if record.is_acked_by_packet {
                    tracked.ack_by_packet();
                    if !tracked.owner_flags().owned {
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
    pub(crate) fn note_unchanged(&mut self, actor: Slot, at: TrackedIndex, tick: Tick) {
        let tracked = &mut self.tracked[at];
        tracked.note_sent(tick, tracked.sent_at);
        self.due.remove(actor);
        self.on_ack(actor, tick, tick.next());
    }

    /// A record of tick `sent` has been applied or superseded. The present send is `tick`.
    #[inline(always)]
    pub(crate) fn on_ack(&mut self, actor: Slot, sent: Tick, tick: Tick) {
        let Some(tracked) = self.get_mut(actor).filter(|tracked| sent >= tracked.since) else {
            return;
        };
        tracked.note_acked(sent);
        match tracked.phase() {
            ActorPhase::Live => {
                tracked.drop_spent_extras();
                if !tracked.owner_flags().owned {
                    self.settling.insert(actor);
                }
            }
            ActorPhase::Removing(_) => {
                self.ended += 1;
                self.remove(actor);
            }
            _ => self.advance(actor, tick),
        }
    }

    /// Handles the loss of the actor's record of tick `sent`.
    ///
    /// The record itself is never sent again. The actor becomes due, and its next record is written
    /// from the last acknowledged state. If a spawn was lost there is no such state, so the next
    /// record is a spawn again, with the present values. `clean` has the later ticks that lost
    /// nothing.
    #[inline]
    pub(crate) fn on_loss(
        &mut self,
        actor: Slot,
        sent: Tick,
        clean: CleanTicks,
        shadows: &Shadows,
        tick: Tick,
    ) {
        if let Some(tracked) = self.tracked.get_mut(actor) {
            tracked.note_lost(sent);
        } else if self.in_step.contains(actor) && clean.has_a_change_of(&shadows[actor]) {
            // That change went out from a baseline before the loss, and so has made up for it.
            return;
        }
        let Some(tracked) = self.track(actor, shadows, tick) else { return };
        if sent < tracked.since || tracked.has_acked(sent) {
            // The loss is harmless. The actor may have become tracked just now, and need not stay so.
            self.settling.insert(actor);
        } else if tracked.sent > sent {
            // A later record is on its way, and has all that the lost one had.
            tracked.note_gap();
            self.settling.insert(actor);
        } else if tracked.phase() == ActorPhase::Asleep {
            // The state that it fell asleep with is gone, so it gets the present one.
            self.change_phase(actor, PhaseEvent::LastStateLost);
        } else {
            tracing::trace!(
                slot = actor.0,
                is_spawn = tracked.acked().is_none(),
                "record lost, so the actor is due again"
            );
            self.mark_behind(actor);
        }
    }

    /// Stops tracking the actors that can be in step again, and were last sent at `sent_by` or
    /// before.
    pub(crate) fn settle(&mut self, shadows: &Shadows, sent_by: Tick) {
        if self.settling.is_empty() {
            return self.tracked.shrink();
        }
        for actor in self.settling.iter() {
            self.tracked.prefetch_index(actor);
        }
        for actor in self.settling.iter() {
            self.tracked.prefetch_entry_of(actor);
        }
        let mut settling = std::mem::take(&mut self.settling);
        settling.drain(|word| {
            // An actor that is due is looked at again when its next record is written.
            for actor in self.parked.lacking(self.due.lacking(word)).slots() {
                let settling = |tracked: &mut TrackedActor| match tracked.sent <= sent_by {
                    true => tracked.settling(&shadows[actor], self.resolved),
                    false => InStepCheck::AwaitsBaseline,
                };
                match self.tracked.get_mut(actor).map(settling) {
                    Some(InStepCheck::InStep) => {
                        self.tracked.remove(actor);
                        self.sending.remove(actor);
                        self.in_step.insert(actor);
                    }
                    Some(InStepCheck::AwaitsBaseline) => self.unsettled.push(actor),
                    Some(InStepCheck::No) | None => {}
                }
            }
        });
        for actor in self.unsettled.drain(..) {
            settling.insert(actor);
        }
        self.settling = settling;
        // A join tracks the whole world for a moment.
        self.tracked.shrink();
        if self.settling.is_empty() {
            self.unsettled.shrink_to(1024);
        }
    }
}
