//! Small packets that would cost much, in the layout of `connection/packet.rs`.

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};

use super::over;
use crate::probe::*;

const HEADER_BITS: usize = 26;

/// A value and its width.
type Bits = (u64, usize);

fn read(packet: &[u8], start: usize, width: usize) -> Bits {
    let bit = |at: usize| u64::from(packet.get(at / 8).unwrap_or(&0) >> (at % 8) & 1);
    ((0..width).map(|at| bit(start + at) << at).sum(), width)
}

/// Gives the client's packets these frames. They may use the number of the server's last packet.
fn forge(sim: &mut Sim, client: ClientId, frames: impl Fn(Bits) -> Vec<Bits> + 'static) {
    let mut newest = (0, 20);
    sim.intercept(client, move |direction, packet| {
        if direction == Direction::ToClient {
            newest = read(packet, 5, 20);
            return;
        }
        let fields = std::iter::once(read(packet, 0, HEADER_BITS)).chain(frames(newest));
        let bits = fields.flat_map(|(value, width)| (0..width).map(move |at| value >> at & 1));
        let bits: Vec<u64> = bits.collect();
        let byte = |bits: &[u64]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | bit as u8);
        *packet = bits.chunks(8).map(byte).collect();
    });
    sim.run_for(Sim::FRAME * 30);
}

#[test]
fn a_stranger_cannot_announce_more_than_a_schema() {
    // The tag of a chunk. That of the bulk stream has six more bits.
    let reliable = (2, 3);
    let bulk = (3, 9);
    let refused = over(Limit::ReassemblyBytes);
    for (stream, len, reason) in
        [(reliable, 200_000, None), (reliable, 300_000, refused.clone()), (bulk, 20_000, refused)]
    {
        let mut sim = Sim::dedicated(game(), 0);
        let client = sim.connect(Link::perfect());
        let length = [len & 0x7f | 0x80, len >> 7 & 0x7f | 0x80, len >> 14].map(|byte| (byte, 8));
        let chunk = [stream, ((1 << 32) - 1000, 32), (3, 11)];
        forge(&mut sim, client, move |_| [chunk, length].concat());
        assert_eq!(sim.disconnect_reason(client), reason);
    }
}

#[test]
fn a_packet_has_one_frame_of_acks_with_a_limited_number_of_runs() {
    let cases = [(1, 700, None), (2, 0, Some("second frame")), (1, 800, Some("runs of acks"))];
    for (frames, runs, offence) in cases {
        let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
        // The server speaks first, so that there is something to acknowledge.
        sim.server().spawn(probe("a"));
        forge(&mut sim, client, move |newest| {
            let start = vec![(1, 3), newest, (0, 8), (1, 2)];
            let another_run = (0b0111, 4);
            [start, vec![another_run; runs], vec![(0, 1)]].concat().repeat(frames)
        });
        match (sim.disconnect_reason(client), offence) {
            (Some(DisconnectReason::Protocol(text)), Some(words)) => assert!(text.contains(words)),
            outcome => assert_eq!(outcome, (None, None)),
        }
    }
}

#[test]
fn a_channel_that_the_game_lacks_closes_only_that_connection() {
    let mut sim = Sim::dedicated(game(), 0);
    let [client, other] = [(); 2].map(|()| sim.connect(Link::perfect()));
    sim.settle();
    forge(&mut sim, client, |_| vec![(3, 3), (9, 6), (0, 43)]);
    let reason = sim.disconnect_reason(client).unwrap().to_string();
    assert!(reason.contains("a channel's number"), "{reason}");
    assert_eq!(sim.disconnect_reason(other), None);
}
