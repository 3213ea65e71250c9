//! Owners, possession, and the roles that follow from them.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::probe::*;

#[test]
fn the_owning_connection_is_at_the_top_of_the_chain_and_moves_with_it() {
    on_both_links(|link, seed| {
        let (mut sim, [red, blue]) = joined(game(), link, seed);
        let bag = owned(&mut sim, &[red], probe("bag"));
        let coin = Probe { secret: 7, ..probe("coin") };
        let coin = sim.server().spawn_with(coin, Spawn::new().owner(bag));
        sim.settle();
        assert_eq!(sim.server().owner(coin), Some(bag.id()));
        assert_eq!(sim.server().owning_connection(coin), Some(sim.connection(red)));
        assert_eq!(sim.client(red).owning_controller(coin), Some(sim.controller(red)));
        assert_eq!(sim.client(blue).owning_controller(coin), None);
        assert_eq!(sim.client(blue).get(coin).unwrap().secret, 0);

        let controller = sim.controller(blue);
        sim.server().set_owner(bag, controller);
        sim.settle();
        assert_eq!(sim.server().owning_controller(coin), Some(controller));
        assert_eq!(sim.client(blue).get(coin).unwrap().secret, 7);
        assert!(sim.client(blue).is_locally_owned(coin) && !sim.client(red).is_locally_owned(coin));
        sim.assert_converged();
    });
}

#[test]
fn a_cycle_and_an_owner_for_a_controller_are_refused() {
    let logs = Logs::capture();
    let mut sim = Sim::listen(game(), 0);
    let world = sim.server();
    let [a, b, c] = ["a", "b", "c"].map(|name| world.spawn(probe(name)));
    world.set_owner(b, a);
    world.set_owner(c, b);
    world.set_owner(a, c);
    world.set_owner(a, a);
    world.possess(c, a);
    assert_eq!([a, b, c].map(|actor| world.owner(actor)), [None, Some(a.id()), Some(b.id())]);
    logs.assert_once(&["`set_owner`", "own itself"]);

    let controller = world.local_controller().unwrap();
    world.possess(a, controller);
    assert_eq!(world.owner(controller), None);
    logs.assert_once(&["`possess`", "order of the arguments"]);
}

#[test]
fn possessing_owns_the_pawn_and_releases_the_one_before() {
    on_both_links(|link, seed| {
        let (mut sim, clients @ [red, blue]) = joined(game(), link, seed);
        let [first, second] = ["1", "2"].map(|name| placed(&mut sim, &clients, probe(name)));
        let controller = sim.controller(red);
        sim.server().possess(controller, first);
        sim.settle();
        assert_eq!(events(sim.server()), ["1 gains owner"]);
        assert_eq!(events(sim.client(red)), ["1 gains owner", "1 was SimulatedProxy"]);
        assert_eq!(events(sim.client(blue)), ["1 gains owner"]);
        assert_eq!(sim.server().remote_role(first), NetRole::AutonomousProxy);
        assert_eq!(sim.client(red).remote_role(first), NetRole::Authority);

        sim.server().possess(controller, second);
        sim.settle();
        assert_eq!(events(sim.server()), ["1 leaves owner", "2 gains owner"]);
        let world = sim.client(red);
        assert!(events(world).contains(&"1 was AutonomousProxy".into()));
        assert_eq!((world.role(first), world.owner(first)), (NetRole::SimulatedProxy, None));
        assert_eq!(world.role(second), NetRole::AutonomousProxy);
        assert_eq!(world.pawn_of(controller), Some(second.id()));
        assert_eq!(world.controller_of(second), Some(controller.id()));
        assert_eq!(sim.client(blue).role(second), NetRole::SimulatedProxy);

        sim.server().unpossess(controller);
        sim.settle();
        assert_eq!(sim.client(red).local_pawn::<Probe>(), None);
        sim.assert_converged();
    });
}

#[test]
fn a_pawn_that_is_taken_or_destroyed_leaves_its_controller_without_one() {
    on_both_links(|link, seed| {
        let (mut sim, clients @ [red, blue]) = joined(game(), link, seed);
        let pawn = placed(&mut sim, &clients, probe("pawn"));
        for controller in clients.map(|client| sim.controller(client)) {
            sim.server().possess(controller, pawn);
            sim.settle();
        }
        assert_eq!(sim.client(red).local_pawn::<Probe>(), None);
        assert_eq!(sim.client(red).role(pawn), NetRole::SimulatedProxy);
        assert_eq!(sim.client(blue).local_pawn(), Some(pawn));

        sim.server().destroy(pawn);
        sim.settle();
        assert_eq!(sim.client_ref(blue).pawn_of(sim.controller(blue)), None);
        assert_eq!(sim.client(blue).role(pawn), NetRole::None);
        sim.assert_converged();
    });
}

#[test]
fn an_owned_actor_is_simulated_until_it_is_made_autonomous() {
    on_both_links(|link, seed| {
        let (mut sim, clients @ [red, _]) = joined(game(), link, seed);
        let drone = owned(&mut sim, &clients, probe("drone"));
        assert_eq!(sim.client(red).role(drone), NetRole::SimulatedProxy);
        sim.server().set_autonomous(drone, true);
        sim.settle();
        let roles = clients.map(|client| sim.client(client).role(drone));
        assert_eq!(roles, [NetRole::AutonomousProxy, NetRole::SimulatedProxy]);
        assert_eq!(events(sim.client(red)), ["drone was SimulatedProxy"]);
    });
}

#[test]
fn an_actor_without_a_connection_can_possess() {
    let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
    let brain = sim.server().spawn_local(probe("brain"));
    let pawn = sim.server().spawn(probe("pawn"));
    sim.server().possess(brain, pawn);
    sim.settle();
    assert_eq!(sim.server().pawn_of(brain), Some(pawn.id()));
    assert_eq!(sim.server().owning_connection(pawn), None);
    assert_eq!(sim.server().rpc(pawn).tell(1), Dispatch::Local);
    assert_eq!(sim.client(client).role(pawn), NetRole::SimulatedProxy);
    sim.assert_converged();
}

#[test]
fn the_owner_changes_while_a_secret_and_a_call_are_in_flight() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let (mut sim, clients @ [old, new]) = joined(game(), link, seed);
        let actor = owned(&mut sim, &clients, Probe { secret: 1, ..probe("a") });
        sim.server().get_mut(actor).unwrap().secret = 2;
        assert_eq!(sim.client(old).rpc(actor).ask(1), Dispatch::ToServer);
        sim.step();
        let controller = sim.controller(new);
        sim.server().set_owner(actor, controller);
        sim.server().get_mut(actor).unwrap().secret = 3;
        sim.settle();

        assert_eq!(sim.client(new).get(actor).unwrap().secret, 3);
        assert!(matches!(sim.client(old).get(actor).unwrap().secret, 1 | 2));
        assert!(numbers(sim.server(), actor).is_empty());
        logs.assert_once(&["Probe::ask", "does not own"]);
        assert_eq!(sim.disconnect_reason(old), None);
        sim.assert_converged();
    });
}

#[test]
fn destroying_an_owner_leaves_what_it_owned_unowned() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let bag = owned(&mut sim, &[client], probe("bag"));
        let purse = sim.server().spawn_with(probe("purse"), Spawn::new().owner(bag));
        let coin = sim.server().spawn_with(probe("coin"), Spawn::new().owner(purse));
        sim.server().attach(purse, bag);
        settle_and_forget(&mut sim, &[client]);

        sim.server().destroy(bag);
        sim.server().get_mut(coin).unwrap().secret = 9;
        sim.settle();
        assert_eq!(events(sim.server()), ["bag ends Destroyed", "purse leaves owner"]);
        assert_eq!(sim.server().owning_connection(coin), None);
        let world = sim.client(client);
        assert_eq!((world.owner(purse), world.attached_to(purse)), (None, None));
        assert_eq!(world.owner(coin), Some(purse.id()));
        assert_eq!(world.get(coin).unwrap().secret, 0);
        assert_eq!(world.rpc(coin).ask(1), Dispatch::Dropped(DropReason::NotOwner));
        sim.assert_converged();
    });
}

#[test]
fn an_actor_that_becomes_relevant_by_being_given_arrives_owned() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let private = Spawn::new().settings(ActorSettings::new().only_relevant_to_owner());
        let gift = sim.server().spawn_with(Probe { secret: 5, ..probe("gift") }, private);
        sim.settle();
        react(sim.client(client), "gift begins", |ctx| _ = ctx.rpc().ask(1));
        let controller = sim.controller(client);
        sim.server().set_owner(gift, controller);

        step_until(&mut sim, |sim| sim.client(client).contains(gift));
        assert_eq!(sim.client(client).get(gift).unwrap().secret, 5);
        sim.settle();
        assert_eq!(events(sim.client(client)), ["gift begins"]);
        assert_eq!(numbers(sim.server(), gift), [1]);
    });
}

#[test]
fn owner_and_instigator_are_in_place_for_begin_play_everywhere() {
    let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
    let gun = placed(&mut sim, &[client], probe("gun"));
    let report = move |ctx: &mut Ctx<Probe>| {
        let links = [ctx.owner(ctx.this()), ctx.instigator(ctx.this())];
        note(ctx, format!("{}", links == [Some(gun.id()); 2]));
    };
    react(sim.server(), "shot begins", report);
    react(sim.client(client), "shot begins", report);
    sim.server().spawn_with(probe("shot"), Spawn::new().owner(gun).instigator(gun));
    sim.settle();
    assert_eq!(events(sim.server()), ["shot begins", "true"]);
    assert_eq!(events(sim.client(client)), ["shot begins", "true"]);
}
