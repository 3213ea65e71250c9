//! Servers that accept the clients of earlier builds.
//!
//! `old` and `new` are two builds of one game. Most tests run a server of the new one.

mod calls;
mod maps;
mod new;
mod old;
mod random;
mod refusals;
mod replies;
mod state;
mod tools;
mod values;

use netcore::prelude::*;
use netcore::replay::ExportedSchema;
use netcore::sim::{ClientId, Link, Sim};

/// What has run on one machine.
#[derive(Default)]
struct Heard(Vec<String>);

fn note(world: &mut World, line: String) {
    match world.resource_mut::<Heard>() {
        Some(heard) => heard.0.push(line),
        None => world.insert_resource(Heard(vec![line])),
    }
}

fn take_heard(world: &mut World) -> Vec<String> {
    world.resource_mut::<Heard>().map(|heard| std::mem::take(&mut heard.0)).unwrap_or_default()
}

/// A build's schema, as a later build reads it from a file.
fn shipped(game: &Game) -> ExportedSchema {
    ExportedSchema::from_json(&game.export_schema().to_json()).unwrap()
}

/// A server of the new build, with a client of each.
struct Mixed {
    sim: Sim,
    old: ClientId,
    new: ClientId,
}

impl Mixed {
    fn start(link: Link, seed: u64) -> Self {
        Self::of(old::game(), new::game(), link, seed)
    }

    fn of(old: Game, new: Game, link: Link, seed: u64) -> Self {
        let mut sim = Sim::dedicated(new.accepts(shipped(&old)), seed);
        let old = sim.connect_with(old, link);
        let new = sim.connect(link);
        let mut mixed = Self { sim, old, new };
        mixed.settle();
        mixed
    }

    /// Waits until both clients have all that they should.
    #[track_caller]
    fn settle(&mut self) {
        self.sim.settle();
        assert_eq!(self.sim.disconnect_reason(self.old), None);
        assert_eq!(self.sim.disconnect_reason(self.new), None);
        self.sim.assert_converged();
    }

    /// Spawns a hero that the old client owns.
    fn spawn_hero(&mut self, hero: new::Hero) -> NetRef<new::Hero> {
        let owner = self.sim.controller(self.old);
        let hero = self.sim.server().spawn_with(hero, Spawn::new().owner(owner));
        self.settle();
        hero
    }

    fn old_copy(&self, hero: NetRef<new::Hero>) -> &old::Hero {
        self.sim.client_ref(self.old).get(hero.id().cast::<old::Hero>()).unwrap()
    }
}
