//! Actors that are in step take a short cut on the server. Clients end up the same without it.
//!
//! An actor that shares a group with a player is always tracked for that player. No field here
//! depends on a group, so the group turns the short cut off and changes nothing else.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::bad;
use netcore_test_support::seeds::seeds;

const EVERYONE: Group = Group::new(1);
const FRAMES: usize = 90;

#[derive(Replicate, Default, Debug)]
struct Unit {
    #[replicated(location, precision = 0.1)]
    at: Vec3,
    #[replicated]
    name: String,
    #[replicated]
    cargo: NetVec<u16>,
    #[replicated(cond = OwnerOnly)]
    orders: u16,
}

impl Actor for Unit {
    fn settings() -> ActorSettings {
        ActorSettings::new().cull_distance(100.0)
    }
}

#[derive(Replicate, Default, Debug)]
struct Weapon {
    #[replicated]
    heat: u8,
}

impl Subobject for Weapon {}

#[derive(Clone, Copy, PartialEq)]
enum ShortCut {
    On,
    Off,
}

struct Battle {
    sim: Sim,
    clients: Vec<ClientId>,
    rng: Rng,
    short_cut: ShortCut,
    /// Each with its weapon, by the order of spawning. Ids depend on when slots come free.
    units: Vec<(NetRef<Unit>, NetRef<Weapon>)>,
}

impl Battle {
    fn new(short_cut: ShortCut, links: [Link; 3], budget: Option<u32>, seed: u64) -> Self {
        let game = Game::new("battle").actor::<Unit>().subobject::<Weapon>();
        let mut sim = Sim::dedicated(game.bandwidth(budget).relevancy_grace(Duration::ZERO), seed);
        let clients = links.map(|link| sim.connect(link)).to_vec();
        sim.settle();
        for &client in &clients {
            let controller = sim.controller(client);
            sim.server().join_group(controller, EVERYONE);
        }
        let mut battle =
            Self { sim, clients, rng: Rng::with_seed(seed), short_cut, units: Vec::new() };
        battle.units = (0..60).map(|_| battle.spawn()).collect();
        battle
    }

    fn spawn(&mut self) -> (NetRef<Unit>, NetRef<Weapon>) {
        let world = self.sim.server();
        let unit = world.spawn(Unit { at: Vec3::X * self.rng.f32() * 120.0, ..Unit::default() });
        if self.short_cut == ShortCut::Off {
            world.join_group(unit, EVERYONE);
        }
        (unit, world.add_subobject(unit, Weapon::default()))
    }

    fn make_a_move(&mut self) {
        let at = self.rng.usize(..self.units.len());
        let (unit, weapon) = self.units[at];
        let owner = self.sim.controller(self.clients[self.rng.usize(..self.clients.len())]);
        let number = self.rng.u16(..);
        let world = self.sim.server();
        match self.rng.u8(..100) {
            0 => {
                world.destroy(unit);
                self.units[at] = self.spawn();
            }
            1 => world.set_owner(unit, owner),
            2..=4 => world.clear_owner(unit),
            5..=9 => world.get_mut(unit).unwrap().name = number.to_string(),
            10..=14 => world.get_mut(unit).unwrap().cargo.push(number),
            15..=19 => world.get_mut(unit).unwrap().orders = number,
            20..=29 => world.get_mut(weapon).unwrap().heat = number as u8,
            _ => world.get_mut(unit).unwrap().at.x += f32::from(number % 21) - 10.0,
        }
    }

    fn play_frame(&mut self) {
        for _ in 0..30 {
            self.make_a_move();
        }
        self.sim.step();
    }

    /// What each client has. A former owner keeps the last orders that reached it, so those are left out.
    fn views(&self) -> Vec<String> {
        let mut views = Vec::new();
        for &client in &self.clients {
            let world = self.sim.client_ref(client);
            let controller = self.sim.controller(client).id();
            for &(id, weapon) in &self.units {
                let view = world.get(id).map(|unit| {
                    let orders = (world.owner(id) == Some(controller)).then_some(unit.orders);
                    (unit.at, &unit.name, &unit.cargo, orders, world.get(weapon))
                });
                views.push(format!("{view:?}"));
            }
        }
        views
    }

    fn bytes(&self) -> u64 {
        self.clients.iter().map(|&client| self.sim.bytes_to(client)).sum()
    }
}

#[test]
fn without_loss_clients_have_the_same_in_every_frame() {
    let links = [0, 40, 200].map(|millis| Link::perfect().latency(Duration::from_millis(millis)));
    for seed in seeds(3) {
        let mut battles =
            [ShortCut::On, ShortCut::Off].map(|it| Battle::new(it, links, None, seed));
        for frame in 0..FRAMES {
            for battle in battles.iter_mut() {
                battle.play_frame();
            }
            assert_eq!(battles[0].views(), battles[1].views(), "seed {seed}, frame {frame}");
        }
        assert_ne!(battles[0].bytes(), battles[1].bytes(), "both took the same path");
    }
}

#[test]
fn with_loss_or_a_full_budget_clients_end_with_the_same() {
    let links = [Link::perfect().loss(0.02), bad(), bad().latency(Duration::from_millis(150))];
    for seed in seeds(3) {
        for budget in [None, Some(4_000)] {
            let ends = [ShortCut::On, ShortCut::Off].map(|short_cut| {
                let mut battle = Battle::new(short_cut, links, budget, seed);
                for _ in 0..FRAMES {
                    battle.play_frame();
                }
                battle.sim.settle();
                battle.sim.assert_converged();
                battle.views()
            });
            assert_eq!(ends[0], ends[1], "seed {seed}, budget {budget:?}");
        }
    }
}
