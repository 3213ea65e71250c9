//! Every way for a connection to end, as each side sees it.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::probe::*;

/// The reason in a world's feed.
pub(crate) fn reason_in(world: &mut World) -> Option<DisconnectReason> {
    world.drain_changes().into_iter().find_map(|change| match change {
        Change::Left(_, reason) | Change::Disconnected(reason) => Some(reason),
        _ => None,
    })
}

/// Lets `cause` end a connection, and checks that both sides hold `reason`.
fn both_learn(reason: DisconnectReason, cause: impl Fn(&mut Sim, ClientId, NetRef<Probe>)) {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(
            game().change_feed().limits(Limits::new().reliable_queue_bytes(4000)),
            link,
            seed,
        );
        let actor = owned(&mut sim, &[client], probe("a"));
        cause(&mut sim, client, actor);
        sim.settle();
        assert_eq!(reason_in(sim.server()).as_ref(), Some(&reason));
        assert_eq!(reason_in(sim.client(client)).as_ref(), Some(&reason));
        assert_eq!(sim.disconnect_reason(client).as_ref(), Some(&reason));
        assert_eq!(sim.server().controllers(), []);
        assert_eq!(sim.client(client).actors().count(), 0);
    });
}

#[test]
fn the_player_leaves() {
    both_learn(DisconnectReason::Left, |sim, client, _| sim.disconnect(client));
}

#[test]
fn the_server_shuts_down() {
    both_learn(DisconnectReason::ServerShutdown("back soon".into()), |sim, _, _| {
        sim.shut_down("back soon")
    });
}

#[test]
fn a_kick_carries_its_message_as_bounded_plain_text() {
    let kick = |message: String| {
        move |sim: &mut Sim, _, actor: NetRef<Probe>| sim.server().kick(actor, message.clone())
    };
    both_learn(DisconnectReason::Kicked("afk".into()), kick("afk".into()));
    both_learn(DisconnectReason::Kicked("\u{fffd}[2J\u{fffd}".into()), kick("\x1b[2J\n".into()));
    both_learn(DisconnectReason::Kicked("é".repeat(450)), kick("é".repeat(5000)));
}

#[test]
fn destroying_a_controller_kicks_its_player() {
    let reason = DisconnectReason::Kicked("the player's controller was destroyed".into());
    both_learn(reason, |sim, client, _| {
        let controller = sim.controller(client);
        sim.server().destroy(controller);
    });
}

#[test]
fn a_validation_fails() {
    let reason = DisconnectReason::ValidationFailed("Probe::checked".into());
    both_learn(reason, |sim, client, actor| _ = sim.client(client).rpc(actor).checked(0));
}

#[test]
fn either_side_overflows_its_reliable_queue() {
    both_learn(DisconnectReason::ReliableOverflow("Probe::tell".into()), |sim, _, actor| {
        for n in 0..2000 {
            sim.server().rpc(actor).tell(n);
        }
    });
    both_learn(DisconnectReason::ReliableOverflow("Probe::ask".into()), |sim, client, actor| {
        for n in 0..2000 {
            sim.client(client).rpc(actor).ask(n);
        }
    });
}

#[test]
fn either_side_gets_a_malformed_packet() {
    let reason = "a packet is malformed: it is over the limit on a packet's length";
    for way in [Direction::ToServer, Direction::ToClient] {
        both_learn(DisconnectReason::Protocol(reason.into()), |sim, client, _| {
            sim.intercept(client, move |direction, packet| {
                if direction == way {
                    packet.resize(2000, 0);
                }
            });
            step_until(sim, |sim| sim.disconnect_reason(client).is_some());
            sim.intercept(client, |_, _| {});
        });
    }
}

#[test]
fn a_link_that_dies_in_one_direction_or_both_times_out() {
    for spared in [None, Some(Direction::ToServer), Some(Direction::ToClient)] {
        both_learn(DisconnectReason::TimedOut, |sim, client, _| {
            sim.intercept(client, move |direction, packet| {
                if Some(direction) != spared {
                    packet.clear();
                }
            });
            sim.run_for(Duration::from_secs(19));
            assert_eq!(sim.disconnect_reason(client), None);
            sim.run_for(Duration::from_secs(2));
            assert!(sim.disconnect_reason(client).is_some());
        });
    }
}

#[test]
fn the_timeout_is_settable_and_covers_a_join() {
    let mut sim = Sim::dedicated(game().timeout(Duration::from_secs(2)), 0);
    let client = sim.connect(Link::perfect().loss(1.0));
    assert_eq!(step_until(&mut sim, |sim| sim.disconnect_reason(client).is_some()), 60);
    assert_eq!(sim.disconnect_reason(client), Some(DisconnectReason::TimedOut));
}

#[test]
fn reliable_calls_made_before_a_leave_a_kick_or_a_shutdown_still_run() {
    on_both_links(|link, seed| {
        let (mut sim, clients) = joined::<3>(game(), link, seed);
        let actors = clients.map(|client| owned(&mut sim, &[client], probe("a")));
        sim.client(clients[0]).rpc(actors[0]).ask(0);
        sim.disconnect(clients[0]);
        sim.server().rpc(actors[1]).tell(1);
        sim.server().kick(actors[1], "bye");
        sim.settle();
        sim.server().rpc(actors[2]).tell(2);
        sim.shut_down("");
        sim.settle();
        assert!(events(sim.server()).contains(&"a ask 0".into()));
        assert!(events(sim.client(clients[1])).contains(&"a tell 1".into()));
        assert!(events(sim.client(clients[2])).contains(&"a tell 2".into()));
    });
}

#[test]
fn a_server_that_has_shut_down_admits_nobody() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        sim.shut_down("");
        let client = sim.connect(link);
        sim.settle();
        assert_eq!(
            sim.disconnect_reason(client),
            Some(DisconnectReason::ServerShutdown(String::new()))
        );
        assert_eq!(sim.server().actors().count(), 0);
    });
}

#[test]
fn a_client_cannot_put_the_servers_words_in_its_farewell() {
    let (mut sim, [kicked, forger]) = joined(game().change_feed(), Link::perfect(), 0);
    let last = std::rc::Rc::new(std::cell::RefCell::new(Vec::new()));
    let recorded = last.clone();
    sim.intercept(kicked, move |_, packet| recorded.borrow_mut().clone_from(packet));
    let controller = sim.controller(kicked);
    sim.server().kick(controller, "by an admin");
    sim.settle();
    reason_in(sim.server());

    sim.intercept(forger, move |direction, packet| {
        if direction == Direction::ToServer {
            packet.clone_from(&last.borrow());
        }
    });
    sim.run_for(Duration::from_secs(1));
    let reason = reason_in(sim.server());
    assert!(matches!(reason, Some(DisconnectReason::Protocol(_))), "{reason:?}");
}
