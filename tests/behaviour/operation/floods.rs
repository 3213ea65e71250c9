//! Handshakes that never finish.

use std::time::Duration;

use netcore::prelude::*;
use netcore::{Limit, Limits};

use super::relay::Relay;
use crate::connections::sockets::{pawn_of, tick_until, with_pawns};

fn besieged(limits: Limits, sources: &[&str]) -> (GameInstance, Vec<Relay>) {
    let server = GameInstance::dedicated(with_pawns().limits(limits), "127.0.0.1:0").unwrap();
    let hang = |ip: &&str| {
        let (mut relay, _client) = Relay::connect(with_pawns(), &server, ip);
        relay.hang();
        relay
    };
    let relays = sources.iter().map(hang).collect();
    (server, relays)
}

#[test]
fn hanging_handshakes_give_way_to_a_newcomer() {
    for sources in [["127.0.0.2"; 3], ["127.0.0.2", "127.0.0.3", "127.0.0.4"]] {
        let (mut server, _relays) = besieged(Limits::new().joining(3).connections(1), &sources);
        // It gives up before the others would time out.
        let game = with_pawns().timeout(Duration::from_secs(4));
        let mut client = GameInstance::connect(game, &server.join_url().unwrap()).unwrap();
        pawn_of(&mut server, &mut client);
    }
}

#[test]
fn an_address_with_too_many_handshakes_is_refused_by_name_and_alone() {
    let (mut server, _relays) = besieged(Limits::new().joining_per_address(2), &["127.0.0.2"; 2]);
    let (mut relay, mut third) = Relay::connect(with_pawns(), &server, "127.0.0.2");
    let reason = tick_until([&mut third], |[third]| {
        relay.pump();
        third.disconnect_reason()
    });
    assert_eq!(reason, DisconnectReason::OverLimit(Limit::JoiningPerAddress));

    let mut other = GameInstance::connect(with_pawns(), &server.join_url().unwrap()).unwrap();
    pawn_of(&mut server, &mut other);
}
