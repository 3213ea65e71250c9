//! One client's link and frame rate in the steady game.

use std::time::Duration;

use fastrand::Rng;
use netcore::sim::Link;
use netcore::transport::MAX_DATAGRAM_LEN;

use crate::random::one_of;

/// A queue of less than this holds no more than a frame's packets.
const SHALLOW: Duration = Duration::from_millis(50);
/// A packet with the shortest piece of a large value, a call and an update.
const SMALL_PACKET_BYTES: f64 = 200.0;
const SLOW_HZ: u32 = 10;
const SPIKE_PERIOD: Duration = Duration::from_secs(7);

#[derive(Debug, Clone, Copy)]
struct Bottleneck {
    bytes_per_second: u32,
    queue: Duration,
}

/// A rise in latency at the end of each `SPIKE_PERIOD`.
#[derive(Debug, Clone, Copy)]
struct Spike {
    height: Duration,
    length: Duration,
}

#[derive(Debug)]
pub(super) struct Path {
    latency: Duration,
    jitter: Duration,
    pub(super) loss: f64,
    bottleneck: Option<Bottleneck>,
    spike: Option<Spike>,
    pub(super) client_hz: u32,
}

fn millis<const N: usize>(rng: &mut Rng, choices: [u64; N]) -> Duration {
    Duration::from_millis(one_of(rng, choices))
}

impl Path {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let bottleneck = Bottleneck {
            bytes_per_second: one_of(rng, [8_000, 20_000, 50_000]),
            queue: millis(rng, [0, 20, 40, 300, 2_000]),
        };
        let spike = Spike {
            height: millis(rng, [50, 100, 200]),
            length: millis(rng, [200, 500, 1_000, 3_000]),
        };
        Self {
            latency: millis(rng, [5, 25, 80]),
            jitter: millis(rng, [0, 0, 10]),
            loss: one_of(rng, [0.0, 0.0, 0.05]),
            bottleneck: rng.bool().then_some(bottleneck),
            spike: rng.bool().then_some(spike),
            client_hz: one_of(rng, [4, SLOW_HZ, 30, 30, 60]),
        }
    }

    pub(super) fn link(&self) -> Link {
        let link = Link::perfect().latency(self.latency).jitter(self.jitter).loss(self.loss);
        match self.bottleneck {
            Some(narrow) => link.bandwidth(narrow.bytes_per_second).queue(narrow.queue),
            None => link,
        }
    }

    pub(super) fn link_at(&self, elapsed: Duration) -> Link {
        match self.spike {
            Some(spike) if self.is_in_spike(elapsed) => {
                self.link().latency(self.latency + spike.height)
            }
            _ => self.link(),
        }
    }

    pub(super) fn is_in_spike(&self, elapsed: Duration) -> bool {
        let left = SPIKE_PERIOD.as_millis() - elapsed.as_millis() % SPIKE_PERIOD.as_millis();
        self.spike.is_some_and(|spike| left <= spike.length.as_millis())
    }

    pub(super) fn has_bottleneck(&self) -> bool {
        self.bottleneck.is_some()
    }

    pub(super) fn has_shallow_queue(&self) -> bool {
        self.bottleneck.is_some_and(|narrow| narrow.queue < SHALLOW)
    }

    /// Whether one small packet fills the queue until after the next frame's is due.
    pub(super) fn do_small_packets_collide(&self, frame: Duration) -> bool {
        self.bottleneck.is_some_and(|narrow| {
            let room = f64::from(narrow.bytes_per_second) * (narrow.queue + frame).as_secs_f64();
            room < SMALL_PACKET_BYTES
        })
    }

    pub(super) fn has_slow_client(&self) -> bool {
        self.client_hz <= SLOW_HZ
    }

    /// The bytes a second that get through. A shallow queue may pass only one packet of each frame.
    pub(super) fn capacity(&self, frame: Duration) -> f64 {
        let Some(narrow) = self.bottleneck else { return f64::INFINITY };
        let rate = f64::from(narrow.bytes_per_second);
        let burst = rate * narrow.queue.as_secs_f64() + MAX_DATAGRAM_LEN as f64;
        rate.min(burst / frame.as_secs_f64())
    }

    /// The longest round trip, with the client's frame and without a queue.
    pub(super) fn round_trip(&self) -> Duration {
        let spike = self.spike.map_or(Duration::ZERO, |spike| spike.height);
        2 * (self.latency + self.jitter + spike) + Duration::from_secs(1) / self.client_hz
    }
}
