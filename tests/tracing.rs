//! A write, a call and a join can each be followed in the trace, as `docs/internals/tracing.md` says.
//!
//! It is a program of its own, as tracing would slow every other test in the process.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::logs::Logs;
use tracing::Level;

/// The spans of the server's side of the first connection, and of any client.
const ON_SERVER: &str = "connection{id=1}";
const ON_CLIENT: &str = "client{controller=";

#[derive(Replicate, Default)]
struct Hero {
    #[replicated(notify = on_health)]
    health: u32,
    notifies: u32,
}

impl Actor for Hero {}

#[rpcs]
impl Hero {
    fn on_health(&mut self) {
        self.notifies += 1;
    }

    #[rpc(server, reliable)]
    fn heal(&mut self) {
        self.health += 1;
    }

    #[rpc(client, reliable)]
    fn cheer(&mut self) {}
}

/// One player, who owns the hero.
fn joined() -> (Sim, ClientId, NetRef<Hero>) {
    Logs::capture_at(Level::TRACE);
    let game = Game::new("traced").actor::<Hero>().on_join(|world, player| {
        world.spawn_with(Hero::default(), Spawn::new().owner(player));
    });
    let mut sim = Sim::dedicated(game, 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let hero = sim.server().refs::<Hero>()[0];
    (sim, client, hero)
}

#[test]
fn a_write_leads_to_its_notify() {
    let (mut sim, _, hero) = joined();
    let logs = Logs::capture_at(Level::TRACE);
    sim.server().get_mut(hero).unwrap().health = 25;
    sim.settle();
    let name = format!("{hero:?}");
    logs.assert_in_order(&[
        &["change captured", &name],
        &[ON_SERVER, "records written"],
        &[ON_CLIENT, "packet received"],
        &[ON_CLIENT, "record received", "Update"],
        &[ON_CLIENT, "notify runs", &name, "health"],
    ]);
}

#[test]
fn a_call_leads_to_its_body_in_both_directions() {
    let (mut sim, client, hero) = joined();
    let logs = Logs::capture_at(Level::TRACE);
    sim.client(client).rpc(hero).heal();
    sim.settle();
    sim.server().rpc(hero).cheer();
    sim.settle();
    logs.assert_in_order(&[
        &["call made", "heal"],
        &[ON_CLIENT, "call queued", "heal"],
        &[ON_SERVER, "call runs", "heal"],
        &["call made", "cheer"],
        &[ON_SERVER, "call queued", "cheer"],
        &[ON_CLIENT, "call runs", "cheer"],
    ]);
}

#[test]
fn a_join_leads_to_its_end() {
    let logs = Logs::capture_at(Level::TRACE);
    let (mut sim, client, _) = joined();
    let controller = format!("controller={}", sim.controller(client).id());
    sim.disconnect(client);
    sim.settle();
    logs.assert_in_order(&[
        &[ON_SERVER, "connection accepted"],
        &[ON_SERVER, "control message received", "Hello"],
        &[ON_SERVER, "control message sent", "Welcome"],
        &[ON_CLIENT, "login stage changes", "to=Playing"],
        &[ON_SERVER, "player logged in", &controller],
        &[ON_SERVER, "login stage changes", "to=Playing"],
        &[ON_CLIENT, &controller, "disconnected"],
        &[ON_SERVER, "player logs out", &controller],
    ]);
}

#[test]
fn a_lost_spawn_is_sent_again() {
    let (mut sim, client, _) = joined();
    let logs = Logs::capture_at(Level::TRACE);
    let mut is_first = true;
    sim.intercept(client, move |direction, packet| {
        if direction == Direction::ToClient && std::mem::take(&mut is_first) {
            packet.clear();
        }
    });
    let second = sim.server().spawn(Hero::default());
    sim.run_for(Duration::from_secs(2));
    logs.assert_in_order(&[
        &[ON_SERVER, "actor is due to spawn"],
        &[ON_SERVER, "records written"],
        &[ON_SERVER, "packet lost"],
        &[ON_SERVER, "record lost", "is_spawn=true"],
        &[ON_SERVER, "records written"],
        &[ON_CLIENT, "record received", "Spawn"],
        &[ON_CLIENT, "begins play", &format!("{second:?}")],
    ]);
}
