//! RPCs that types share: those of traits, of flattened structs and of generic types.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

#[rpcs]
trait Breakable {
    fn health(&mut self) -> &mut u8;
    fn cracks(&self) -> u8;
    fn note_crack(&mut self);

    #[rpc(server, reliable, any_client, validate)]
    fn hit(&mut self, ctx: &mut Ctx<Self>, amount: u8) {
        assert!(ctx.caller().is_some());
        *self.health() -= amount;
        ctx.rpc().crack();
        if *self.health() == 0 {
            ctx.destroy(ctx.this());
        }
    }

    fn hit_validate(&self, amount: &u8) -> bool {
        *amount <= 10
    }

    #[rpc(multicast, reliable)]
    fn crack(&mut self) {
        self.note_crack();
    }
}

#[rpcs]
trait Named {
    #[rpc(server, reliable, any_client, validate)]
    fn rename(&mut self, #[net(max_len = 8)] name: String) -> usize;
}

#[derive(Replicate, Default)]
struct Barrel {
    #[replicated]
    health: u8,
    #[replicated]
    name: String,
    #[replicated]
    neighbour: NetRef<dyn Breakable>,
    cracks: u8,
}

impl Actor for Barrel {}

#[rpcs]
impl Barrel {
    #[rpc(server, reliable, any_client)]
    fn roll_into(&mut self, ctx: &mut Ctx<Self>, other: NetRef<dyn Breakable>) {
        self.neighbour = other;
        ctx.rpc_as::<dyn Breakable>().crack();
    }
}

impl Breakable for Barrel {
    fn health(&mut self) -> &mut u8 {
        &mut self.health
    }

    fn cracks(&self) -> u8 {
        self.cracks
    }

    fn note_crack(&mut self) {
        self.cracks += 1;
    }
}

impl Named for Barrel {
    fn rename_implementation(&mut self, name: String) -> usize {
        self.name = name;
        self.name.len()
    }

    fn rename_validate(&self, name: &String) -> bool {
        !name.is_empty()
    }
}

#[derive(Replicate, Default)]
struct Wall {
    #[replicated]
    health: u8,
}

impl Actor for Wall {}

impl Subobject for Wall {}

impl Breakable for Wall {
    fn health(&mut self) -> &mut u8 {
        &mut self.health
    }

    fn cracks(&self) -> u8 {
        0
    }

    fn note_crack(&mut self) {}

    fn hit_implementation(&mut self, _: &mut Ctx<Self>, amount: u8) {
        self.health -= amount / 10;
    }

    fn hit_validate(&self, _: &u8) -> bool {
        true
    }
}

fn yard() -> Game {
    Game::new("yard")
        .actor::<Barrel>()
        .implements::<Barrel, dyn Breakable>()
        .implements::<Barrel, dyn Named>()
        .actor::<Wall>()
        .implements::<Wall, dyn Breakable>()
}

fn start(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Barrel>, NetRef<Wall>) {
    let mut sim = Sim::dedicated(yard(), seed);
    let client = sim.connect(link);
    let barrel = sim.server().spawn(Barrel { health: 20, ..Barrel::default() });
    let wall = sim.server().spawn(Wall { health: 20 });
    sim.settle();
    (sim, client, barrel, wall)
}

#[test]
fn a_default_body_runs_unless_the_type_overrides_it() {
    on_both_links(|link, seed| {
        let (mut sim, client, barrel, wall) = start(link, seed);
        let world = sim.client(client);
        let targets = world.implementors::<dyn Breakable>();
        assert_eq!(targets, [barrel.upcast(), wall.upcast()]);
        for target in targets {
            assert_eq!(world.rpc(target).hit(10), Dispatch::ToServer);
        }
        sim.settle();
        let world = sim.client(client);
        assert_eq!(world.get(barrel).unwrap().health, 10);
        assert_eq!(world.get(barrel.upcast::<dyn Breakable>()).unwrap().cracks(), 1);
        assert_eq!(world.get(wall).unwrap().health, 19);

        world.rpc_as::<dyn Breakable>(barrel).hit(10);
        sim.settle();
        assert!(!sim.client(client).contains(barrel));
    });
}

#[test]
fn a_validator_is_the_types_own_or_else_the_traits() {
    let (mut sim, client, barrel, wall) = start(Link::perfect(), 0);
    sim.client(client).rpc_as::<dyn Breakable>(wall).hit(100);
    sim.settle();
    assert_eq!(sim.server().get(wall).unwrap().health, 10);

    sim.client(client).rpc_as::<dyn Breakable>(barrel).hit(100);
    sim.run_for(Duration::from_secs(1));
    let reason = DisconnectReason::ValidationFailed("Barrel::Breakable::hit".into());
    assert_eq!(sim.disconnect_reason(client), Some(reason));
}

#[test]
fn a_reference_to_a_trait_is_sent_replicated_and_written_through() {
    on_both_links(|link, seed| {
        let (mut sim, client, barrel, wall) = start(link, seed);
        sim.client(client).rpc(barrel).roll_into(wall.upcast());
        sim.settle();
        let neighbour = sim.client(client).get(barrel).unwrap().neighbour;
        assert_eq!(sim.client(client).cast::<Wall>(neighbour), Some(wall));
        assert_eq!(sim.client(client).get(barrel).unwrap().cracks, 1);

        *sim.server().get_mut(neighbour).unwrap().health() = 3;
        sim.settle();
        assert_eq!(sim.client(client).get(wall).unwrap().health, 3);
    });
}

#[test]
fn a_cast_checks_the_type_and_logs_nothing() {
    let logs = Logs::capture();
    let (mut sim, _, barrel, wall) = start(Link::perfect(), 0);
    let world = sim.server();
    assert_eq!(world.cast::<dyn Named>(barrel), Some(barrel.upcast()));
    assert_eq!(world.cast::<dyn Named>(wall), None);
    assert_eq!(world.cast::<Barrel>(wall), None);
    world.destroy(barrel);
    assert_eq!(world.cast::<dyn Named>(barrel), None);
    logs.assert_silent();
}

#[test]
fn the_order_in_which_traits_are_listed_makes_no_difference() {
    let reordered = Game::new("yard")
        .actor::<Wall>()
        .implements::<Wall, dyn Breakable>()
        .actor::<Barrel>()
        .implements::<Barrel, dyn Named>()
        .implements::<Barrel, dyn Breakable>()
        .implements::<Barrel, dyn Named>();
    let (mut sim, _, barrel, _) = start(Link::perfect(), 0);
    let client = sim.connect_with(reordered, Link::perfect());
    sim.settle();
    let mut length = sim.client(client).rpc_as::<dyn Named>(barrel).rename("oak".into());
    sim.settle();
    assert_eq!(length.try_take(), Some(Ok(3)));
}

#[test]
fn a_subobject_can_implement_a_trait() {
    let game = Game::new("yard").actor::<Barrel>().subobject::<Wall>();
    let mut sim = Sim::dedicated(game.implements::<Wall, dyn Breakable>(), 0);
    let client = sim.connect(Link::perfect());
    let barrel = sim.server().spawn(Barrel::default());
    let wall = sim.server().add_subobject(barrel, Wall { health: 9 });
    sim.settle();
    sim.client(client).rpc(wall.upcast::<dyn Breakable>()).hit(20);
    sim.settle();
    assert_eq!(sim.client(client).get(wall).unwrap().health, 7);
}

#[test]
fn a_forgotten_implements_is_named_with_its_cure() {
    let logs = Logs::capture();
    let mut instance = GameInstance::standalone(Game::new("yard").actor::<Wall>());
    let world = instance.world();
    let wall = world.spawn(Wall::default()).upcast::<dyn Breakable>();
    assert!(world.implementors::<dyn Breakable>().is_empty());
    logs.assert_once(&["`.implements::<Type, dyn Breakable>()`"]);
    assert_eq!(world.rpc(wall).hit(1), Dispatch::Dropped(DropReason::NotImplemented));
    assert!(world.get(wall).is_none());
    logs.assert_once(&["`.implements::<Wall, dyn Breakable>()`"]);
}

#[test]
#[should_panic = "put `.actor::<Wall>()` or `.subobject::<Wall>()` before `implements`"]
fn implements_needs_a_listed_type() {
    _ = Game::new("yard").implements::<Wall, dyn Breakable>();
}

#[derive(Replicate, Default)]
struct Fuel {
    #[replicated]
    litres: u8,
    beeps: u8,
}

#[rpcs]
impl Fuel {
    #[rpc(server, reliable, any_client, validate)]
    fn fill(&mut self, ctx: &mut Ctx<Self>, litres: u8) {
        self.litres += litres;
        ctx.rpc().beep();
    }

    fn fill_validate(&self, litres: &u8) -> bool {
        self.litres.checked_add(*litres).is_some()
    }

    #[rpc(multicast, reliable)]
    fn beep(&mut self) {
        self.beeps += 1;
    }
}

#[derive(Replicate, Default)]
struct Engine {
    #[replicated]
    revs: u8,
    #[replicated(flatten)]
    fuel: Fuel,
}

#[derive(Replicate, Default)]
struct Truck {
    #[replicated(flatten)]
    engine: Engine,
}

impl Actor for Truck {}

#[derive(Replicate, Default)]
struct Tanker {
    #[replicated(flatten)]
    engine: Engine,
    #[replicated(flatten)]
    cargo: Fuel,
}

impl Actor for Tanker {}

#[test]
fn a_flattened_struct_brings_its_rpcs_from_any_depth() {
    on_both_links(|link, seed| {
        let game = Game::new("road").actor::<Truck>();
        assert!(game.schema().to_string().contains("engine.fuel.fill(litres: u8)"));
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        let truck = sim.server().spawn(Truck::default());
        sim.settle();
        assert_eq!(sim.client(client).rpc_as::<Fuel>(truck).fill(7), Dispatch::ToServer);
        sim.settle();
        for world in [sim.server_ref(), sim.client_ref(client)] {
            let fuel = &world.get(truck).unwrap().engine.fuel;
            assert_eq!((fuel.litres, fuel.beeps), (7, 1));
        }
    });
}

#[test]
fn an_rpc_of_a_struct_that_is_flattened_twice_is_dropped() {
    let mut instance = GameInstance::standalone(Game::new("road").actor::<Tanker>());
    let world = instance.world();
    let tanker = world.spawn(Tanker::default());
    assert_eq!(world.rpc_as::<Fuel>(tanker).fill(1), Dispatch::Dropped(DropReason::Ambiguous));
}

#[derive(Replicate, Default)]
struct Chest<T: NetValue, const SLOTS: usize> {
    #[replicated]
    content: Option<T>,
    opened: usize,
}

impl<T: NetValue + Default, const SLOTS: usize> Actor for Chest<T, SLOTS> {}

#[rpcs]
impl<T: NetValue, const SLOTS: usize> Chest<T, SLOTS> {
    #[rpc(server, reliable, any_client, validate, rate = 50)]
    fn swap(&mut self, ctx: &mut Ctx<Self>, item: T) -> Option<T> {
        ctx.rpc().open();
        self.content.replace(item)
    }

    fn swap_validate(&self, _: &T) -> bool {
        SLOTS > 0
    }

    #[rpc(multicast, reliable)]
    fn open(&mut self) {
        self.opened += SLOTS;
    }
}

#[test]
fn several_instances_of_a_generic_type_are_actors_with_rpcs() {
    on_both_links(|link, seed| {
        let game = Game::new("loot").actor::<Chest<u32, 2>>().actor::<Chest<String, 5>>();
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        let gold = sim.server().spawn(Chest::<u32, 2> { content: Some(7), opened: 0 });
        let notes = sim.server().spawn(Chest::<String, 5>::default());
        sim.settle();
        let mut old_gold = sim.client(client).rpc(gold).swap(9);
        let mut old_notes = sim.client(client).rpc(notes).swap("run".into());
        sim.settle();
        assert_eq!(old_gold.try_take(), Some(Ok(Some(7))));
        assert_eq!(old_notes.try_take(), Some(Ok(None)));
        let world = sim.client(client);
        assert_eq!(world.get(notes).unwrap().content.as_deref(), Some("run"));
        assert_eq!((world.get(gold).unwrap().opened, world.get(notes).unwrap().opened), (2, 5));
        assert_eq!(world.type_of(notes).unwrap().name(), "Chest<String, 5>");
    });
}

#[test]
fn the_only_instance_of_a_generic_type_has_the_plain_name() {
    let schema = Game::new("loot").actor::<Chest<u32, 2>>().schema();
    assert_eq!(schema.get::<Chest<u32, 2>>().unwrap().name(), "Chest");
}
