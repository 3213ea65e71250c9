//! Where each kind of call runs, and what its sender says.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::probe::*;

/// A listen server, its clients `red` and `blue`, and one actor.
struct Table {
    sim: Sim,
    red: ClientId,
    blue: ClientId,
    actor: NetRef<Probe>,
}

type Cell = (Dispatch, String);

fn cell(dispatch: Dispatch, ran_on: &str) -> Cell {
    (dispatch, ran_on.into())
}

impl Table {
    fn new(link: Link, seed: u64) -> Self {
        let mut sim = Sim::listen(game(), seed);
        let red = sim.connect(link);
        let blue = sim.connect(link);
        let actor = placed(&mut sim, &[], probe("a"));
        Self { sim, red, blue, actor }
    }

    fn give_to(&mut self, client: ClientId) {
        let controller = self.sim.controller(client);
        self.sim.server().set_owner(self.actor, controller);
    }

    /// A `server`, a `client` and a `multicast` call, made on a client or else on the server.
    fn row(&mut self, on: Option<ClientId>) -> [Cell; 3] {
        let Self { ref mut sim, red, blue, actor } = *self;
        settle_and_forget(sim, &[red, blue]);
        ["ask", "tell", "announce"].map(|rpc| {
            let world = if let Some(client) = on { sim.client(client) } else { sim.server() };
            let dispatch = match rpc {
                "ask" => world.rpc(actor).ask(0),
                "tell" => world.rpc(actor).tell(0),
                _ => world.rpc(actor).announce(0),
            };
            sim.settle();
            let runs = [events(sim.server()), events(sim.client(red)), events(sim.client(blue))];
            let names = ["server", "red", "blue"].into_iter().zip(runs);
            let ran_on: Vec<_> = names.flat_map(|(name, runs)| vec![name; runs.len()]).collect();
            (dispatch, ran_on.join(" "))
        })
    }
}

#[test]
fn on_the_server_for_a_remote_owner() {
    on_both_links(|link, seed| {
        let mut table = Table::new(link, seed);
        table.give_to(table.red);
        let to_red = cell(Dispatch::ToClient(table.sim.connection(table.red)), "red");
        let everywhere = cell(Dispatch::Multicast, "server red blue");
        assert_eq!(table.row(None), [cell(Dispatch::Local, "server"), to_red, everywhere]);
    });
}

#[test]
fn on_the_server_for_nobody_and_for_its_own_player() {
    on_both_links(|link, seed| {
        let mut table = Table::new(link, seed);
        let here = cell(Dispatch::Local, "server");
        let row = [here.clone(), here, cell(Dispatch::Multicast, "server red blue")];
        assert_eq!(table.row(None), row);
        let host = table.sim.server().local_controller().unwrap();
        table.sim.server().possess(host, table.actor);
        assert_eq!(table.row(None), row);
    });
}

#[test]
fn on_the_server_for_a_player_who_has_left_until_the_owner_is_set_again() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let mut table = Table::new(link, seed);
        table.give_to(table.red);
        table.sim.disconnect(table.red);
        let here = cell(Dispatch::Local, "server");
        let nowhere = cell(Dispatch::Dropped(DropReason::OwnerLeft), "");
        let row = [here.clone(), nowhere, cell(Dispatch::Multicast, "server blue")];
        assert_eq!(table.row(None), row);
        assert_eq!(table.row(None), row);
        logs.assert_once(&["Probe::tell", "has left", "clear_owner"]);

        if seed % 2 == 0 {
            table.sim.server().clear_owner(table.actor);
            assert_eq!(table.row(None)[1], here);
        }
        table.give_to(table.blue);
        assert_eq!(table.row(None)[1].1, "blue");
    });
}

#[test]
fn on_the_client_that_owns_the_actor() {
    on_both_links(|link, seed| {
        let mut table = Table::new(link, seed);
        table.give_to(table.red);
        let here = cell(Dispatch::Local, "red");
        let row = [cell(Dispatch::ToServer, "server"), here.clone(), here];
        assert_eq!(table.row(Some(table.red)), row);
    });
}

#[test]
fn on_a_client_that_does_not_own_the_actor() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let mut table = Table::new(link, seed);
        let here = cell(Dispatch::Local, "red");
        let row = [cell(Dispatch::Dropped(DropReason::NotOwner), ""), here.clone(), here];
        assert_eq!(table.row(Some(table.red)), row);
        table.give_to(table.blue);
        assert_eq!(table.row(Some(table.red)), row);
        logs.assert_once(&["Probe::ask", "does not own", "set_owner"]);
    });
}

#[test]
fn a_multicast_skips_clients_that_the_actor_is_not_relevant_to() {
    on_both_links(|link, seed| {
        let mut table = Table::new(link, seed);
        let private = Spawn::new().settings(ActorSettings::new().only_relevant_to_owner());
        table.actor = table.sim.server().spawn_with(probe("private"), private);
        table.give_to(table.red);
        assert_eq!(table.row(None)[2], cell(Dispatch::Multicast, "server red"));
    });
}

#[test]
fn calls_on_an_actor_that_does_not_replicate_stay_on_the_server() {
    let mut table = Table::new(Link::perfect(), 0);
    table.actor = table.sim.server().spawn_local(probe("local"));
    table.give_to(table.red);
    let here = cell(Dispatch::Local, "server");
    let nowhere = cell(Dispatch::Dropped(DropReason::NotReplicated), "");
    assert_eq!(table.row(None), [here.clone(), nowhere, here]);
}

#[test]
fn a_multicast_can_be_limited_to_a_group() {
    on_both_links(|link, seed| {
        let Table { mut sim, red, blue, actor } = Table::new(link, seed);
        let team = Group::new(1);
        let controller = sim.controller(blue);
        sim.server().join_group(controller, team);
        sim.server().rpc_to_group(actor, team).announce(1);
        sim.settle();
        assert_eq!(numbers(sim.server(), actor), [1]);
        assert_eq!([red, blue].map(|client| numbers(sim.client(client), actor)), [vec![], vec![1]]);
    });
}

#[test]
fn a_body_knows_its_caller() {
    let mut table = Table::new(Link::perfect(), 0);
    table.give_to(table.red);
    let Table { mut sim, red, actor, .. } = table;
    sim.settle();
    sim.client(red).rpc(actor).ask(1);
    sim.settle();
    assert_eq!(sim.server_ref().get(actor).unwrap().caller, Some(sim.controller(red)));
    let world = sim.server();
    world.rpc(actor).ask(2);
    assert_eq!(world.get(actor).unwrap().caller, world.local_controller());
    world.rpc(actor).announce(3);
    assert_eq!(world.get(actor).unwrap().caller, None);
}
