//! Stalls and partitions, which last for a number of frames.

use fastrand::Rng;
use netcore::sim::{ClientId, Direction, Sim};

use super::setup::TIMEOUT;
use crate::random::one_of;

const TIMEOUT_FRAMES: u32 = TIMEOUT.as_secs() as u32 * 30;

/// The stall and the partition of one client.
#[derive(Default)]
pub(super) struct Faults {
    stall_left: u32,
    partition_left: u32,
    /// For how many frames it has been stalled or cut off, in all.
    silent_frames: u32,
    was_cut_off: bool,
}

impl Faults {
    pub(super) fn stall(&mut self, sim: &mut Sim, client: ClientId, rng: &mut Rng) -> String {
        self.stall_left = rng.u32(1..90);
        sim.set_stalled(client, true);
        format!("stalls for {} frames", self.stall_left)
    }

    /// Drops every packet, one way or both, and now and then for longer than the time-out.
    pub(super) fn partition(&mut self, sim: &mut Sim, client: ClientId, rng: &mut Rng) -> String {
        let spared =
            one_of(rng, [None, None, Some(Direction::ToClient), Some(Direction::ToServer)]);
        let is_long = rng.u8(..12) == 0;
        self.partition_left = rng.u32(1..90) + if is_long { TIMEOUT_FRAMES - 30 } else { 0 };
        self.was_cut_off = true;
        sim.intercept(client, move |direction, packet| {
            if Some(direction) != spared {
                packet.clear();
            }
        });
        format!("is cut off for {} frames, except {spared:?}", self.partition_left)
    }

    pub(super) fn are_over(&self) -> bool {
        self.stall_left == 0 && self.partition_left == 0
    }

    /// Counts down one frame, and lifts a fault whose time is up.
    pub(super) fn count_down(&mut self, sim: &mut Sim, client: ClientId) {
        self.silent_frames += u32::from(!self.are_over());
        if self.stall_left == 1 {
            sim.set_stalled(client, false);
        }
        if self.partition_left == 1 {
            sim.intercept(client, |_, _| {});
        }
        self.stall_left = self.stall_left.saturating_sub(1);
        self.partition_left = self.partition_left.saturating_sub(1);
    }

    /// Whether the faults explain a time-out. Loss may stretch a long silence into one, and even a
    /// short partition may drop the packet with which the server closed the connection.
    pub(super) fn explain_time_out(&self, may_have_been_closed: bool) -> bool {
        self.silent_frames > TIMEOUT_FRAMES / 2 || (self.was_cut_off && may_have_been_closed)
    }
}
