//! Pairs the effects that a client predicts with those of later runs, and with the server's.
//!
//! Two effects are the same if they have the same type and source and lie close in time, as a correction
//! often moves an event by a tick or two. Their values may differ.

use std::collections::VecDeque;
use std::time::Duration;

use crate::movement::prediction::effect::{DueEffect, DueEffects, EffectAction};
use crate::movement::prediction::members::Order;
use crate::movement::prediction::time::{TickLength, TickNumber};

const SAME_WITHIN: Duration = Duration::from_millis(100);
/// Beyond this many, the oldest is forgotten, and may then run a second time.
const MAX_KEPT: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Open,
    /// The server has had it in this tick.
    Confirmed(TickNumber),
    Cancelled,
}

/// An effect that has run on this client.
struct ShownEffect {
    source: Order,
    tick: TickNumber,
    effect: DueEffect,
    verdict: Verdict,
    /// The tick that stands for it in the present prediction, if one does.
    predicted_in: Option<TickNumber>,
}

#[derive(Default)]
pub(in crate::movement::prediction) struct EffectLog {
    shown: VecDeque<ShownEffect>,
    /// The server has told of all its effects up to this tick.
    settled: TickNumber,
}

impl EffectLog {
    /// Notes an effect of one of this client's ticks. Returns whether it is to run.
    pub(in crate::movement::prediction) fn predict(
        &mut self,
        source: Order,
        tick: TickNumber,
        effect: &DueEffect,
        length: TickLength,
    ) -> bool {
        if let Some(same) = self.find(source, tick, effect, length, |it| it.predicted_in.is_none())
        {
            same.predicted_in = Some(tick);
            return false;
        }
        let is_open = tick.plus(length.count_in(SAME_WITHIN)) > self.settled;
        if is_open {
            let effect = effect.clone();
            self.push(ShownEffect {
                source,
                tick,
                effect,
                verdict: Verdict::Open,
                predicted_in: Some(tick),
            });
        }
        is_open
    }

    /// Notes an effect of the server's. Returns whether it is to run.
    pub(in crate::movement::prediction) fn confirm(
        &mut self,
        source: Order,
        tick: TickNumber,
        effect: &DueEffect,
        length: TickLength,
    ) -> bool {
        if let Some(same) =
            self.find(source, tick, effect, length, |it| it.verdict == Verdict::Open)
        {
            same.verdict = Verdict::Confirmed(tick);
            return false;
        }
        let effect = effect.clone();
        self.push(ShownEffect {
            source,
            tick,
            effect,
            verdict: Verdict::Confirmed(tick),
            predicted_in: None,
        });
        true
    }

    /// A replay has moved the spawn of an actor to another tick, and so has given it another key.
    pub(in crate::movement::prediction) fn change_source(&mut self, old: Order, new: Order) {
        for shown in self.shown.iter_mut().filter(|shown| shown.source == old) {
            shown.source = new;
        }
    }

    /// The ticks after `tick` are about to run again.
    pub(super) fn roll_back_to(&mut self, tick: TickNumber) {
        for shown in &mut self.shown {
            shown.predicted_in.take_if(|&mut predicted_in| predicted_in > tick);
        }
    }

    /// The source gets the server's state after `tick`, so its effects of just before may belong after
    /// it. `was_wrong` says that the first prediction had another state.
    pub(super) fn doubt(
        &mut self,
        source: Order,
        tick: TickNumber,
        was_wrong: bool,
        length: TickLength,
    ) {
        for shown in self.shown.iter_mut().filter(|shown| shown.source == source) {
            let may_be_later = match shown.verdict {
                Verdict::Open => was_wrong || shown.tick > tick,
                Verdict::Confirmed(on_server) => on_server > tick,
                Verdict::Cancelled => false,
            };
            let earliest = tick.minus(length.count_in(SAME_WITHIN));
            shown.predicted_in.take_if(|&mut predicted_in| may_be_later && predicted_in > earliest);
        }
    }

    /// The tick up to which the server must have told of its effects, for all to have a verdict.
    pub(super) fn awaits(&self, length: TickLength) -> Option<TickNumber> {
        let open = self.shown.iter().filter(|shown| shown.verdict == Verdict::Open);
        Some(open.map(|shown| shown.tick).max()?.plus(length.count_in(SAME_WITHIN)))
    }

    /// Cancels what the server has not had by `settled`, and forgets what no tick after `oldest` can be.
    pub(super) fn settle(
        &mut self,
        settled: TickNumber,
        oldest: TickNumber,
        length: TickLength,
        due: &mut DueEffects,
    ) {
        let margin = length.count_in(SAME_WITHIN);
        self.settled = settled;
        self.shown.retain_mut(|shown| {
            let latest = shown.tick.plus(margin);
            if shown.verdict == Verdict::Open && latest <= settled {
                shown.verdict = Verdict::Cancelled;
                due.push(DueEffect { action: EffectAction::Cancel, ..shown.effect.clone() });
            }
            shown.verdict == Verdict::Open || latest > oldest
        });
    }

    fn find(
        &mut self,
        source: Order,
        tick: TickNumber,
        effect: &DueEffect,
        length: TickLength,
        is_free: impl Fn(&ShownEffect) -> bool,
    ) -> Option<&mut ShownEffect> {
        let margin = length.count_in(SAME_WITHIN);
        // Of several, the earliest leaves the later ones for the effects that follow.
        let near = self.shown.iter_mut().filter(|shown| shown.tick.0.abs_diff(tick.0) <= margin);
        let same = near.filter(|shown| shown.source == source && shown.effect.kind == effect.kind);
        same.filter(|shown| is_free(shown)).min_by_key(|shown| shown.tick)
    }

    fn push(&mut self, shown: ShownEffect) {
        if self.shown.len() == MAX_KEPT {
            self.shown.pop_front();
        }
        self.shown.push_back(shown);
    }
}

#[cfg(test)]
mod tests {
    use netcore_runtime::wire::{NetId, PackedBytes, SpawnKey};

    use super::*;
    use crate::movement::prediction::effect::EffectKind;
    use crate::movement::prediction::time::SHARED_TICK;

    const LENGTH: TickLength = TickLength(SHARED_TICK);

    fn spawned_in(tick: u64) -> Order {
        Order {
            is_tick_spawn: true,
            key: SpawnKey::of_id(NetId::default()).of_spawn(tick, 1, "Gun"),
        }
    }

    fn bang() -> DueEffect {
        DueEffect {
            kind: EffectKind(0),
            value: PackedBytes::default(),
            source: NetId::default(),
            action: EffectAction::Run,
        }
    }

    #[test]
    fn an_effect_runs_once_if_a_replay_has_it_both_before_and_after_the_servers_state() {
        for is_confirmed in [false, true] {
            let gun = spawned_in(1);
            let mut log = EffectLog::default();
            assert!(log.predict(gun, TickNumber(91), &bang(), LENGTH));
            if is_confirmed {
                assert!(!log.confirm(gun, TickNumber(91), &bang(), LENGTH));
            }
            log.roll_back_to(TickNumber(80));
            assert!(!log.predict(gun, TickNumber(86), &bang(), LENGTH));
            log.doubt(gun, TickNumber(88), false, LENGTH);
            assert!(!log.predict(gun, TickNumber(91), &bang(), LENGTH));
            assert!(log.predict(gun, TickNumber(93), &bang(), LENGTH), "a second one is new");
        }
    }

    #[test]
    fn an_effect_follows_its_source_to_another_spawn_key() {
        let mut log = EffectLog::default();
        assert!(log.predict(spawned_in(90), TickNumber(91), &bang(), LENGTH));
        log.roll_back_to(TickNumber(80));
        log.change_source(spawned_in(90), spawned_in(92));
        assert!(!log.predict(spawned_in(92), TickNumber(93), &bang(), LENGTH));
    }
}
