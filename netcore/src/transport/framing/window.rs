//! What one socket has sent and not heard back about, and so how much more it may send.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

/// The most datagrams under way. A heartbeat counts as one.
const MAX_IN_FLIGHT: usize = 256;
/// How much later than the shortest round trip, and half of that again, an acknowledgement may come.
const SLACK: Duration = Duration::from_millis(100);
/// Stands for the round trip until one is measured.
const FIRST_GUESS: Duration = Duration::from_millis(200);
/// The shortest round trip is that of this period and the one before, so it follows a changed route.
const PERIOD: Duration = Duration::from_secs(5);

struct SentBatch {
    at: Instant,
    datagrams: usize,
}

pub(crate) struct SendWindow {
    /// The oldest first.
    in_flight: VecDeque<SentBatch>,
    datagrams_in_flight: usize,
    /// The count in the last acknowledgement.
    acked: u32,
    shortest: Option<Duration>,
    shortest_before: Option<Duration>,
    period_start: Instant,
}

impl SendWindow {
    pub(crate) fn new(now: Instant) -> Self {
        Self {
            in_flight: VecDeque::new(),
            datagrams_in_flight: 0,
            acked: 0,
            shortest: None,
            shortest_before: None,
            period_start: now,
        }
    }

    /// The shortest of late.
    pub(crate) fn round_trip(&self) -> Duration {
        self.shortest.into_iter().chain(self.shortest_before).min().unwrap_or(FIRST_GUESS)
    }

    /// When the oldest batch under way will be overdue.
    pub(crate) fn overdue_at(&self) -> Option<Instant> {
        Some(self.in_flight.front()?.at + self.round_trip() * 3 / 2 + SLACK)
    }

    /// How many more datagrams may be sent now.
    pub(crate) fn room(&self, now: Instant) -> usize {
        match self.overdue_at() {
            Some(overdue_at) if now >= overdue_at => 0,
            _ => MAX_IN_FLIGHT.saturating_sub(self.datagrams_in_flight),
        }
    }

    pub(crate) fn on_sent(&mut self, now: Instant, datagrams: usize) {
        let datagrams = datagrams.max(1);
        self.in_flight.push_back(SentBatch { at: now, datagrams });
        self.datagrams_in_flight += datagrams;
    }

    /// Returns false if the peer acknowledges more than was sent.
    pub(crate) fn on_ack(&mut self, now: Instant, count: u32) -> bool {
        let newly_acked = count.wrapping_sub(self.acked) as usize;
        if newly_acked > self.in_flight.len() {
            return false;
        }
        self.acked = count;
        let mut sample = None;
        for batch in self.in_flight.drain(..newly_acked) {
            self.datagrams_in_flight -= batch.datagrams;
            sample = Some(now.saturating_duration_since(batch.at));
        }
        if let Some(sample) = sample {
            if now >= self.period_start + PERIOD {
                self.period_start = now;
                self.shortest_before = self.shortest.take();
            }
            self.shortest = Some(self.shortest.map_or(sample, |shortest| shortest.min(sample)));
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_shuts_while_an_ack_is_overdue_and_a_stall_does_not_stretch_its_patience() {
        let start = Instant::now();
        let at = |millis| start + Duration::from_millis(millis);
        let mut window = SendWindow::new(start);
        window.on_sent(at(0), 3);
        assert!(window.on_ack(at(40), 1));
        window.on_sent(at(50), 6);
        assert_eq!([209, 210].map(|now| window.room(at(now))), [MAX_IN_FLIGHT - 6, 0]);

        assert!(!window.on_ack(at(6000), 3));
        assert!(window.on_ack(at(6000), 2));
        assert_eq!(window.room(at(6000)), MAX_IN_FLIGHT);
        assert_eq!(window.round_trip(), Duration::from_millis(40));
    }
}
