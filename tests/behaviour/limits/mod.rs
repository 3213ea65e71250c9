//! Each limit refuses an offender, and spares an honest peer on a bad link.

mod costly_packets;
mod crowd;
mod holdings;
mod rates;
mod values;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};

const SECOND: Duration = Duration::from_secs(1);

fn over(limit: Limit) -> Option<DisconnectReason> {
    Some(DisconnectReason::OverLimit(limit))
}

/// A server and a client, of which one ignores the other's limits. The handshake that travels `way`
/// is swapped for the one that its sender would send if it had the receiver's limits.
fn deceived(game: Game, server: Limits, client: Limits, way: Direction) -> (Sim, ClientId) {
    let start = |version: u32, server: &Limits, client: &Limits| {
        let game = game.clone().version(version.to_string());
        let mut sim = Sim::dedicated(game.clone().limits(server.clone()), 0);
        let client = sim.connect_with(game.limits(client.clone()), Link::perfect());
        (sim, client)
    };
    let handshake = |version: u32, server: &Limits, client: &Limits| {
        let (mut sim, client) = start(version, server, client);
        let packets = Rc::new(RefCell::new(vec![]));
        let seen = packets.clone();
        sim.intercept(client, move |direction, packet| {
            if direction == way {
                seen.borrow_mut().push(packet.clone());
            }
        });
        sim.run_for(Sim::FRAME * if way == Direction::ToServer { 1 } else { 2 });
        packets.take()
    };
    let receiver = if way == Direction::ToServer { &server } else { &client };
    // A checksum's length varies, and the stream must go on where the forgery ends.
    let fitting = (0..100).find_map(|version| {
        let forged = handshake(version, receiver, receiver);
        let real = handshake(version, &server, &client);
        forged.iter().map(Vec::len).eq(real.iter().map(Vec::len)).then_some((version, forged))
    });
    let (version, forged) = fitting.expect("a forgery that fits");
    let (mut sim, client) = start(version, &server, &client);
    let mut forged = forged.into_iter();
    sim.intercept(client, move |direction, packet| {
        if let Some(forgery) = (direction == way).then(|| forged.next()).flatten() {
            *packet = forgery;
        }
    });
    sim.settle();
    assert_eq!(sim.disconnect_reason(client), None);
    (sim, client)
}

#[test]
#[should_panic(expected = "`Limits::value_depth` of 129 is out of range: give from 8 to 128")]
fn a_limit_that_makes_no_sense_panics_with_the_cure() {
    _ = Limits::new().value_depth(129);
}
