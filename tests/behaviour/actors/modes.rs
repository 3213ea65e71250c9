//! The four modes, and what authority means in each.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::probe::*;

#[test]
fn the_same_game_runs_in_every_mode() {
    let game = game().on_join(|world, controller| {
        let pawn = world.spawn(probe("pawn"));
        world.possess(controller, pawn);
    });
    let mut standalone = GameInstance::standalone(game.clone());
    let mut listen = Sim::listen(game.clone(), 0);
    let (mut dedicated, [client]) = joined(game, Link::perfect(), 0);

    let facts = |world: &mut World| {
        let pawn = world.local_pawn::<Probe>();
        let call = pawn.map(|pawn| world.rpc(pawn).ask(1));
        (world.net_mode(), world.is_server(), pawn.map(|pawn| world.role(pawn)), call)
    };
    let authority = Some(NetRole::Authority);
    let local = Some(Dispatch::Local);
    assert_eq!(facts(standalone.world()), (NetMode::Standalone, true, authority, local));
    assert_eq!(facts(listen.server()), (NetMode::ListenServer, true, authority, local));
    assert_eq!(facts(dedicated.server()), (NetMode::DedicatedServer, true, None, None));
    assert_eq!(
        facts(dedicated.client(client)),
        (NetMode::Client, false, Some(NetRole::AutonomousProxy), Some(Dispatch::ToServer))
    );
}

#[test]
fn a_controller_exists_on_the_server_and_its_own_client_only() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(game(), seed);
        let clients = [sim.connect(link), sim.connect(link)];
        sim.settle();
        assert_eq!(sim.server().controllers().len(), 3);
        for client in clients {
            let controller = sim.controller(client);
            assert_eq!(sim.client(client).refs::<PlayerController>(), [controller]);
            assert_eq!(sim.client(client).local_controller(), Some(controller));
            assert_eq!(sim.client(client).role(controller), NetRole::AutonomousProxy);
            assert_eq!(sim.server().role(controller), NetRole::Authority);
            assert_ne!(sim.server().local_controller(), Some(controller));
        }
    });
}

#[test]
fn a_clients_write_goes_nowhere_and_the_next_change_replaces_it() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actor = owned(&mut sim, &[client], Probe { value: 1000, ..probe("a") });
        sim.client(client).get_mut(actor).unwrap().value = 77_777;
        sim.server().get_mut(actor).unwrap().secret = 1;
        sim.settle();
        assert_eq!(sim.server().get(actor).unwrap().value, 1000);
        assert_eq!(sim.client(client).get(actor).unwrap().value, 77_777);

        sim.server().get_mut(actor).unwrap().value = 1001;
        sim.settle();
        assert_eq!(events(sim.client(client)), ["a value 77777 to 1001"]);
        sim.assert_converged();
    });
}

#[test]
fn a_clients_own_actor_stays_there_with_its_calls() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let (mut sim, [client, other]) = joined(game(), link, seed);
        let mine = [(); 20].map(|()| sim.client(client).spawn(probe("mine")));
        let theirs = [(); 20].map(|()| sim.server().spawn(probe("theirs")));
        settle_and_forget(&mut sim, &[client]);
        logs.assert_once(&["`spawn`", "Probe", "spawn_local"]);

        let world = sim.client(client);
        assert!(mine.iter().all(|&actor| world.get(actor).unwrap().name == "mine"));
        assert!(theirs.iter().all(|&actor| world.get(actor).unwrap().name == "theirs"));
        assert!(world.has_authority(mine[0]) && !world.has_authority(theirs[0]));
        assert_eq!(world.remote_role(mine[0]), NetRole::None);
        assert_eq!(world.rpc(mine[0]).ask(1), Dispatch::Local);
        assert_eq!(world.rpc(mine[0]).announce(2), Dispatch::Local);
        world.destroy(mine[0]);
        sim.settle();
        assert_eq!(
            events(sim.client(client)),
            ["mine ask 1", "mine announce 2", "mine ends Destroyed"]
        );
        assert_eq!(events(sim.server()), NOTHING);
        assert!(mine.iter().all(|&actor| !sim.server().contains(actor)));
        assert_eq!(sim.client(other).iter::<Probe>().count(), 20);
        sim.assert_converged();
    });
}

#[test]
fn spawn_local_is_silent_and_stays_on_any_machine() {
    let logs = Logs::capture();
    let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
    let on_client = sim.client(client).spawn_local(probe("client's"));
    let on_server = sim.server().spawn_local(probe("server's"));
    sim.settle();
    assert_eq!(sim.client(client).refs::<Probe>(), [on_client]);
    assert_eq!(sim.server().refs::<Probe>(), [on_server]);
    logs.assert_silent();
}

#[test]
fn a_client_that_gives_orders_about_a_copy_is_only_warned_once() {
    let logs = Logs::capture();
    let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
    let actor = placed(&mut sim, &[client], probe("a"));
    let controller = sim.controller(client);
    for _ in 0..3 {
        sim.client(client).destroy(actor);
        sim.client(client).set_owner(actor, controller);
        sim.client(client).possess(controller, actor);
    }
    sim.settle();
    for operation in ["`destroy`", "`set_owner`", "`possess`"] {
        logs.assert_once(&[operation, "Probe", "only the server"]);
    }
    assert_eq!(events(sim.client(client)), NOTHING);
    sim.assert_converged();
}

#[test]
fn settings_start_from_the_type_and_change_for_one_actor() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let [changed, plain] = ["changed", "plain"].map(|name| sim.server().spawn(probe(name)));
        sim.server().configure(changed, ActorSettings::only_relevant_to_owner);
        sim.settle();
        assert_eq!(sim.server().settings(plain), Some(Probe::settings()));
        assert_eq!(sim.client(client).refs::<Probe>(), [plain]);
    });
}
