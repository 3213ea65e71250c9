//! The events that wait for the shown time, in the order in which they are due.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use crate::replication::calls::IncomingCall;
use crate::replication::shown_at::ShownAt;
use crate::wire::{Bits, NetId, Slot};

/// While the events take more memory than this, the earliest are due before their time.
const MAX_BYTES: usize = 16 << 20;
/// About what an event takes beside a call's arguments.
const EVENT_BYTES: usize = 256;

/// Tells one removal of a subobject from another, as it may come back before the first is due.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PartRemoval(u64);

/// Something that happens to one actor.
#[derive(Debug)]
pub(crate) enum ShownEvent {
    Begin,
    /// A call on the actor or one of its subobjects, with its arguments.
    Call(IncomingCall, Bits),
    /// One of its subobjects was removed while calls were waiting.
    EndPart(NetId, PartRemoval),
    End,
}

impl ShownEvent {
    fn bytes(&self) -> usize {
        match self {
            Self::Call(_, arguments) => EVENT_BYTES + arguments.reader().remaining() / 8,
            _ => EVENT_BYTES,
        }
    }
}

/// When an event is due. Events of one time go by the order of their arrival.
type Turn = (ShownAt, u64);

#[derive(Debug, Default)]
pub(crate) struct ShownQueue {
    /// The shown time of the last frame. `None` on a client that draws nothing late.
    now: Option<ShownAt>,
    waiting: BTreeMap<Turn, (Slot, ShownEvent)>,
    /// The turns of each actor's events, which ascend. An actor without events has no entry.
    by_actor: FxHashMap<Slot, VecDeque<Turn>>,
    /// The events that have left `waiting`, and are about to run.
    due: VecDeque<(Slot, ShownEvent)>,
    arrivals: u64,
    bytes: usize,
}

impl ShownQueue {
    pub(super) fn is_past(&self, at: ShownAt) -> bool {
        self.now.is_none_or(|now| at <= now)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    #[inline]
    pub(crate) fn has_events(&self, actor: Slot) -> bool {
        !self.waiting.is_empty() && self.by_actor.contains_key(&actor)
    }

    /// The targets of the calls that wait among an actor's events.
    pub(crate) fn called(&self, actor: Slot) -> impl Iterator<Item = NetId> {
        let turns = self.by_actor.get(&actor).into_iter().flatten();
        turns.filter_map(|turn| match &self.waiting[turn].1 {
            ShownEvent::Call(call, _) => Some(call.target),
            _ => None,
        })
    }

    /// Adds an event behind those that the actor has, and no earlier than `at`.
    pub(crate) fn push(&mut self, actor: Slot, at: ShownAt, event: ShownEvent) {
        self.insert_before_end(actor, event, |turns| {
            turns.back().map_or(at, |last| at.max(last.0))
        });
    }

    /// Adds an event that is due as soon as the actor has begun.
    pub(super) fn push_at_begin(&mut self, actor: Slot, event: ShownEvent) {
        self.insert_before_end(actor, event, |turns| {
            turns.front().map(|begin| begin.0).unwrap_or_default()
        });
    }

    /// Has a subobject end behind the events that its actor has.
    pub(super) fn push_end_of_part(&mut self, actor: Slot, part: NetId) -> PartRemoval {
        let removal = PartRemoval(self.arrivals);
        self.push(actor, ShownAt::default(), ShownEvent::EndPart(part, removal));
        removal
    }

    /// An actor's end stays its last event, as its slot is free afterwards. `time` is given the turns
    /// of the others.
    fn insert_before_end(
        &mut self,
        actor: Slot,
        event: ShownEvent,
        time: impl FnOnce(&VecDeque<Turn>) -> ShownAt,
    ) {
        let turns = self.by_actor.entry(actor).or_default();
        let end =
            turns.back().copied().filter(|last| matches!(self.waiting[last].1, ShownEvent::End));
        if let Some(end) = end {
            if matches!(event, ShownEvent::End) {
                return;
            }
            turns.pop_back();
            self.waiting.remove(&end);
            self.bytes -= ShownEvent::End.bytes();
        }
        self.arrivals += 1;
        let turn = (time(turns), self.arrivals);
        turns.insert(turns.partition_point(|&earlier| earlier < turn), turn);
        self.bytes += event.bytes();
        self.waiting.insert(turn, (actor, event));
        if let Some((at, _)) = end {
            self.push(actor, at, ShownEvent::End);
        }
    }

    /// Moves on to the shown time `now`, which makes events due.
    #[inline]
    pub(super) fn advance(&mut self, now: Option<ShownAt>) {
        self.now = now;
        while let Some((&turn, _)) = self.waiting.first_key_value()
            && (self.is_past(turn.0) || self.bytes > MAX_BYTES)
        {
            self.release(turn);
        }
    }

    /// Makes the events due that are over the limit.
    #[inline]
    pub(super) fn enforce_limit(&mut self) {
        self.advance(self.now);
    }

    /// Makes all of one actor's events due.
    pub(super) fn make_due(&mut self, actor: Slot) {
        while let Some(&turn) = self.by_actor.get(&actor).and_then(VecDeque::front) {
            self.release(turn);
        }
    }

    /// `turn` is the first of its actor.
    fn release(&mut self, turn: Turn) {
        let Some((actor, event)) = self.waiting.remove(&turn) else { return };
        if let Some(turns) = self.by_actor.get_mut(&actor) {
            let first = turns.pop_front();
            debug_assert_eq!(first, Some(turn), "an actor's events are released in their order");
            if turns.is_empty() {
                self.by_actor.remove(&actor);
            }
        }
        self.bytes -= event.bytes();
        self.due.push_back((actor, event));
    }

    pub(super) fn due_spawns(&self) -> Vec<Slot> {
        let spawns = self.due.iter().filter(|(_, event)| matches!(event, ShownEvent::Begin));
        spawns.map(|&(actor, _)| actor).collect()
    }

    #[inline]
    pub(super) fn has_due(&self) -> bool {
        !self.due.is_empty()
    }

    pub(super) fn pop_due(&mut self) -> Option<(Slot, ShownEvent)> {
        self.due.pop_front()
    }

    pub(super) fn drop_due_calls(&mut self) {
        self.due.retain(|(_, event)| !matches!(event, ShownEvent::Call(..)));
    }
}
