//! When an actor's changes are captured: its update rate, and its dormancy.

use std::time::Duration;

use super::moment::{Moment, nanos};
use crate::wire::Slot;
use crate::world::{ActorSettings, Dormancy, Player, Viewer, World};

/// Frames that add up to a period may fall short of it by rounding.
const ROUNDING_NANOS: u64 = 500_000;
/// An adaptive rate aims a little above the rate at which the actor really changes.
const ADAPTIVE_SHARE: f64 = 0.7;

/// When one actor is next due, by its update rate.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct UpdateTimer {
    /// The least and the greatest time between sends, in nanoseconds.
    periods: (u64, u64),
    next: Moment,
    pub(crate) changed_at: Moment,
    /// When it changed before that.
    pub(crate) previously_at: Moment,
}

impl UpdateTimer {
    pub(crate) fn follow(&mut self, settings: &ActorSettings) {
        let (least, greatest) = settings.periods();
        self.periods = (nanos(least), nanos(greatest));
    }

    #[inline]
    pub(crate) fn is_due(&self, now: Moment) -> bool {
        now.after_nanos(ROUNDING_NANOS) >= self.next
    }

    pub(crate) fn wait(&self, now: Moment) -> Duration {
        self.next.since(now)
    }

    /// Notes that the actor was looked at, in the frame after the one at `before`.
    #[inline]
    pub(crate) fn advance(&mut self, now: Moment, before: Moment, changed: bool) {
        let (least, greatest) = self.periods;
        let frame = now.nanos_since(before);
        // A new actor starts at the full rate.
        let period = if least == greatest || self.next == Moment::default() {
            least
        } else {
            ((now.nanos_since(self.changed_at) as f64 * ADAPTIVE_SHARE) as u64)
                .clamp(least, greatest)
        };
        if changed {
            self.previously_at = std::mem::replace(&mut self.changed_at, now);
        } else if period == least {
            self.next = self.next.min(now.after_nanos(period));
            return;
        }
        // Counting from when it was due keeps a rate that does not divide the frame rate.
        let on_schedule = self.next <= now && now.nanos_since(self.next) < frame && period > frame;
        self.next = if on_schedule { self.next } else { now }.after_nanos(period);
    }
}

/// Whether the actor sleeps for a connection, whose players these are.
pub(crate) fn sleeps_for<'w>(
    world: &'w World,
    actor: Slot,
    mut players: impl Iterator<Item = &'w Player>,
) -> bool {
    let settings = &world.store().details(actor).settings;
    match settings.dormancy {
        Dormancy::DormantPartial => {
            players.all(|player| Viewer::new(world, actor, player).ask_dormancy())
        }
        _ => settings.is_dormant(),
    }
}

/// What becomes of an actor's writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum WriteFlow {
    /// The actor does not replicate.
    Stopped,
    Open,
    /// They wait for a flush on the connections that it sleeps for.
    HeldFromSome,
    /// They wait on every connection, so that there is no need to collect them.
    HeldFromAll,
}

impl WriteFlow {
    pub(crate) fn of(world: &World, actor: Slot) -> Self {
        let settings = &world.store().details(actor).settings;
        match settings.dormancy {
            _ if !world.store().replicates_at(actor) => Self::Stopped,
            _ if !settings.manual_flush || !settings.is_dormant() => Self::Open,
            Dormancy::DormantPartial => Self::HeldFromSome,
            _ => Self::HeldFromAll,
        }
    }

    #[inline]
    pub(crate) fn holds_writes(self) -> bool {
        matches!(self, Self::HeldFromSome | Self::HeldFromAll)
    }
}
