//! When an actor's changes are collected: its update rate, and its sleep.

use std::time::Duration;

use crate::wire::Slot;
use crate::world::{ActorSettings, Dormancy, Player, Viewer, World};

/// Frames that add up to a period may fall short of it by rounding.
const ROUNDING: Duration = Duration::from_micros(500);
/// An adaptive rate aims a little above the rate at which the actor really changes.
const ADAPTIVE_SHARE: f64 = 0.7;

/// One actor's clock.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Pace {
    next: Duration,
    pub(crate) changed_at: Duration,
    /// When it changed before that.
    pub(crate) previously_at: Duration,
}

impl Pace {
    #[inline]
    pub(crate) fn is_due(&self, now: Duration) -> bool {
        now + ROUNDING >= self.next
    }

    pub(crate) fn wait(&self, now: Duration) -> Duration {
        self.next.saturating_sub(now)
    }

    /// Notes that the actor was looked at, in a frame that took `frame`.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        settings: &ActorSettings,
        now: Duration,
        frame: Duration,
        changed: bool,
    ) {
        let (least, greatest) = settings.periods();
        // A new actor starts at the full rate.
        let period = if least == greatest || self.next.is_zero() {
            least
        } else {
            now.saturating_sub(self.changed_at).mul_f64(ADAPTIVE_SHARE).clamp(least, greatest)
        };
        if changed {
            self.previously_at = std::mem::replace(&mut self.changed_at, now);
        } else if period == least {
            self.next = self.next.min(now.saturating_add(period));
            return;
        }
        // Counting from when it was due keeps a rate that does not divide the frame rate.
        let on_schedule = self.next <= now && now - self.next < frame && period > frame;
        self.next = if on_schedule { self.next } else { now }.saturating_add(period);
    }
}

/// Whether the actor sleeps for a connection, whose players these are.
pub(crate) fn sleeps_for<'w>(
    world: &'w World,
    actor: Slot,
    mut players: impl Iterator<Item = &'w Player>,
) -> bool {
    let settings = &world.objects.details(actor).settings;
    match settings.dormancy {
        Dormancy::DormantPartial => {
            players.all(|player| Viewer::new(world, actor, player).ask_dormancy())
        }
        _ => settings.is_dormant(),
    }
}

/// Whether the actor's writes wait for a flush, for some connections at least.
#[inline]
pub(crate) fn holds_writes(settings: &ActorSettings) -> bool {
    settings.manual_flush && settings.is_dormant()
}

/// Whether they wait for every connection, so that there is no need to collect them.
#[inline]
pub(crate) fn holds_writes_from_all(settings: &ActorSettings) -> bool {
    holds_writes(settings) && settings.dormancy != Dormancy::DormantPartial
}
