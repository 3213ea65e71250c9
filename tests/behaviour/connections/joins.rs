//! Players who come and go, and what they leave behind.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::probe::*;

fn with_pawns() -> Game {
    game()
        .on_join(|world, controller| {
            note(world, "join");
            let pawn = world.spawn(probe("pawn"));
            world.possess(controller, pawn);
        })
        .on_leave(|world, controller, reason| {
            note(world, format!("{reason:?}, pawn {}", world.pawn_of(controller).is_some()));
        })
}

#[test]
fn a_leavers_pawn_goes_with_the_controller() {
    on_both_links(|link, seed| {
        let (mut sim, clients @ [leaver, other]) = joined(with_pawns(), link, seed);
        settle_and_forget(&mut sim, &clients);
        sim.disconnect(leaver);
        sim.settle();
        assert_eq!(events(sim.server()), ["Left, pawn true", "pawn ends Destroyed"]);
        assert_eq!(events(sim.client(other)), ["pawn ends Destroyed"]);
        assert_eq!(sim.server_ref().controllers(), [sim.controller(other)]);
        sim.assert_converged();
    });
}

#[test]
fn the_game_keeps_a_leavers_pawn_by_unpossessing_it() {
    let game = with_pawns().on_leave(|world, controller, _| world.unpossess(controller));
    let (mut sim, [leaver, other]) = joined(game, Link::perfect(), 0);
    let pawn = sim.client(leaver).local_pawn::<Probe>().unwrap();
    sim.disconnect(leaver);
    sim.settle();
    assert!(sim.client(other).contains(pawn));
    assert_eq!(sim.client(other).owner(pawn), None);
}

#[test]
fn a_client_that_leaves_at_any_point_of_its_join_leaves_nothing_behind() {
    on_both_links(|link, seed| {
        let (mut sim, [other]) = joined(with_pawns(), link, seed);
        events(sim.server());
        for steps in 0..16 {
            let client = sim.connect(link);
            for _ in 0..steps {
                sim.step();
            }
            sim.disconnect(client);
            sim.settle();
            assert_eq!(sim.disconnect_reason(client), Some(DisconnectReason::Left));
            assert_eq!(sim.server().actors().count(), 2);
        }
        let events = events(sim.server());
        let count = |word| events.iter().filter(|event| event.starts_with(word)).count();
        assert!(count("join") == count("Left") && (1..16).contains(&count("join")), "{events:?}");
        assert_eq!((sim.stats().connections.len(), sim.disconnect_reason(other)), (1, None));
        sim.assert_converged();
    });
}

#[test]
fn a_kick_inside_an_rpc_body_stops_that_clients_calls_alone() {
    on_both_links(|link, seed| {
        let (mut sim, clients @ [kicked, other]) = joined(with_pawns(), link, seed);
        react(sim.server(), "pawn ask 2", |ctx| ctx.kick(ctx.this(), "out"));
        settle_and_forget(&mut sim, &clients);
        for (client, calls) in [(kicked, 1..4), (other, 4..7)] {
            let pawn = sim.client(client).local_pawn::<Probe>().unwrap();
            for n in calls {
                sim.client(client).rpc(pawn).ask(n);
            }
        }
        sim.settle();
        let mut ran = events(sim.server());
        ran.retain(|event| event.contains("ask"));
        ran.sort();
        assert_eq!(ran, [1, 2, 4, 5, 6].map(|n| format!("pawn ask {n}")));
        assert_eq!(sim.disconnect_reason(kicked), Some(DisconnectReason::Kicked("out".into())));
        assert_eq!((sim.server().actors().count(), sim.disconnect_reason(other)), (2, None));
        sim.assert_converged();
    });
}

#[test]
fn a_join_hook_can_greet_or_turn_away() {
    on_both_links(|link, seed| {
        let game = with_pawns().on_join(|world, controller| {
            let pawn = world.pawn_of(controller).unwrap().cast::<Probe>();
            world.rpc(pawn).tell(1);
            if world.controllers().len() > 1 {
                world.kick(controller, "full");
            }
        });
        let (mut sim, [first]) = joined(game, link, seed);
        assert_eq!(events(sim.client(first)), ["pawn begins", "pawn tell 1"]);
        let second = sim.connect(link);
        sim.settle();
        assert_eq!(sim.disconnect_reason(second), Some(DisconnectReason::Kicked("full".into())));
        assert_eq!(sim.server().actors().count(), 2);
    });
}

#[test]
fn a_listen_servers_own_player_cannot_be_kicked() {
    let mut sim = Sim::listen(with_pawns(), 0);
    let host = sim.server().local_controller().unwrap();
    sim.server().kick(host, "out");
    sim.settle();
    assert_eq!(sim.server().controllers(), [host]);
}

#[test]
fn the_leave_hook_knows_the_connection_and_what_the_player_owned() {
    let game = with_pawns().on_leave(|world, controller, _| {
        let pawn = world.pawn_of(controller).unwrap().cast::<Probe>();
        assert_eq!(world.rpc(pawn).tell(1), Dispatch::Dropped(DropReason::OwnerLeft));
        assert_eq!(world.owning_connection(pawn), world.owning_connection(controller));
        note(world, format!("{:?}", world.owning_connection(controller)));
        let owned = world.owned_by(controller);
        note(world, format!("owned {}", owned.len()));
    });
    let (mut sim, [client]) = joined(game, Link::perfect(), 0);
    let flag = owned(&mut sim, &[client], probe("flag"));
    let controller = sim.controller(client);
    let on_server = sim.server().owned_by(controller);
    assert_eq!(sim.client(client).owned_by(controller), on_server);
    assert_eq!(sim.server().single::<Probe>(), None);

    sim.disconnect(client);
    sim.settle();
    let connection = format!("{:?}", Some(sim.connection(client)));
    assert_eq!(events(sim.server())[1..3], [&connection, "owned 2"]);
    assert_eq!(sim.server().single(), Some(flag));
    assert_eq!(sim.server().owning_connection(flag), None);
    assert_eq!(sim.server().single::<PlayerController>(), None);
}

#[test]
fn a_client_has_three_timeouts_to_build_its_levels() {
    for (seconds, reason) in
        [(55, None), (65, Some(DisconnectReason::OverLimit(Limit::LoadTimeout)))]
    {
        let mut sim = Sim::dedicated(game(), 0);
        let client = sim.connect(Link::perfect());
        sim.step();
        sim.set_stalled(client, true);
        sim.run_for(Sim::FRAME * 30 * seconds);
        sim.set_stalled(client, false);
        sim.settle();
        assert_eq!(sim.disconnect_reason(client), reason);
    }
}
