//! The replication graph: a game's own nodes, and agreement with a plain model of the rules.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore::{GraphActor, GraphNode, Placement, Zone};
use netcore_test_support::links::bad;

#[derive(Debug, Clone, Copy, PartialEq, Default)]
enum Filing {
    #[default]
    Unfiled,
    Room(u64),
    Team(u64),
    Instance(u64),
}

#[derive(Replicate, Default)]
struct Piece {
    #[replicated(location)]
    at: Vec3,
    filing: Filing,
}

/// How many pieces began play on a client.
struct Arrivals(u32);

impl Actor for Piece {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        if let Some(arrivals) = ctx.world().resource_mut::<Arrivals>() {
            arrivals.0 += 1;
        }
    }
}

#[rpcs]
impl Piece {
    #[rpc(multicast, reliable)]
    fn flash(&mut self) {}
}

/// The zones that each controller sees.
#[derive(Default)]
struct Keys(BTreeMap<NetId, Vec<u64>>);

fn keys(world: &World, controller: NetId) -> &[u64] {
    world.resource::<Keys>().and_then(|keys| keys.0.get(&controller)).map_or(&[], |keys| keys)
}

struct ByFiling;

impl GraphNode for ByFiling {
    fn place(&self, actor: &GraphActor<'_>) -> Option<Placement> {
        match actor.get::<Piece>()?.filing {
            Filing::Unfiled => None,
            Filing::Room(number) => Some(Placement::Zone(Zone::new(number))),
            Filing::Team(number) => Some(Placement::ZoneOrNear(Zone::new(number))),
            Filing::Instance(number) => Some(Placement::ZoneAndNear(Zone::new(number))),
        }
    }

    fn view(&self, world: &World, controller: NetId, zones: &mut Vec<Zone>) {
        zones.extend(keys(world, controller).iter().copied().map(Zone::new));
    }
}

/// Takes every piece into its zone 1, which it shows to nobody.
struct Vault;

impl GraphNode for Vault {
    fn place(&self, actor: &GraphActor<'_>) -> Option<Placement> {
        actor.get::<Piece>().map(|_| Placement::Zone(Zone::new(1)))
    }

    fn view(&self, _: &World, _: NetId, _: &mut Vec<Zone>) {}
}

const FAR: Vec3 = Vec3::new(1e6, 0.0, 0.0);

fn game() -> Game {
    Game::new("graph").actor::<Piece>().relevancy_grace(Duration::ZERO)
}

fn links() -> [Link; 2] {
    [Link::perfect(), bad()]
}

fn give_keys(sim: &mut Sim, client: ClientId, zones: &[u64]) {
    let controller = sim.controller(client).id();
    sim.server().resource_mut::<Keys>().unwrap().0.insert(controller, zones.to_vec());
}

/// One player, at the origin, who sees zones 1 and 2.
fn on_both_links(game: Game, test: impl Fn(&mut Sim, ClientId)) {
    for link in links() {
        let mut sim = Sim::dedicated(game.clone(), 5);
        let client = sim.connect(link);
        sim.settle();
        sim.server().insert_resource(Keys::default());
        sim.client(client).insert_resource(Arrivals(0));
        give_keys(&mut sim, client, &[1, 2]);
        test(&mut sim, client);
    }
}

fn has<const N: usize>(sim: &mut Sim, client: ClientId, pieces: [NetRef<Piece>; N]) -> [bool; N] {
    sim.settle();
    sim.assert_converged();
    pieces.map(|piece| sim.client(client).contains(piece))
}

fn arrivals(sim: &mut Sim, client: ClientId) -> u32 {
    sim.settle();
    sim.client(client).resource::<Arrivals>().unwrap().0
}

#[test]
fn each_placement_mixes_zone_and_distance_as_it_says() {
    on_both_links(game().graph_node(ByFiling), |sim, client| {
        let filings = [Filing::Unfiled, Filing::Room(1), Filing::Team(1), Filing::Instance(1)];
        let [near, far] = [Vec3::ZERO, FAR]
            .map(|at| filings.map(|filing| sim.server().spawn(Piece { at, filing })));
        assert_eq!(has(sim, client, near), [true, true, true, true]);
        assert_eq!(has(sim, client, far), [false, true, true, false]);
        give_keys(sim, client, &[2]);
        assert_eq!(has(sim, client, near), [true, false, true, false]);
        assert_eq!(has(sim, client, far), [false, false, false, false]);
    });
}

#[test]
fn the_first_node_to_place_an_actor_decides_and_zones_are_each_nodes_own() {
    on_both_links(game().graph_node(ByFiling).graph_node(Vault), |sim, client| {
        let pieces = [Filing::Room(1), Filing::Unfiled]
            .map(|filing| sim.server().spawn(Piece { at: Vec3::ZERO, filing }));
        assert_eq!(has(sim, client, pieces), [true, false]);
        sim.server().set_hidden(pieces[0], true);
        sim.server().configure(pieces[1], ActorSettings::always_relevant);
        assert_eq!(has(sim, client, pieces), [false, true]);
    });
}

#[test]
fn moving_between_rooms_groups_or_cells_in_view_keeps_the_copy() {
    on_both_links(game().graph_node(ByFiling), |sim, client| {
        let controller = sim.controller(client);
        let in_group = Spawn::new().settings(ActorSettings::new().only_relevant_to_group());
        let guest = sim.server().spawn(Piece { at: FAR, filing: Filing::Room(1) });
        let member = sim.server().spawn_with(Piece::default(), in_group);
        let runner = sim.server().spawn(Piece::default());
        sim.server().join_group(controller, Group::new(1));
        sim.server().join_group(controller, Group::new(2));
        for (from, to) in [(2, 1), (1, 2)].repeat(10) {
            let server = sim.server();
            server.get_mut(guest).unwrap().filing = Filing::Room(to);
            server.leave_group(member, Group::new(from));
            server.join_group(member, Group::new(to));
            server.get_mut(runner).unwrap().at = Vec3::X * 14_000.0 * (to as f32 - from as f32);
            assert_eq!(arrivals(sim, client), 3);
        }
        give_keys(sim, client, &[3]);
        sim.server().get_mut(guest).unwrap().filing = Filing::Room(3);
        assert_eq!(has(sim, client, [guest, member, runner]), [true; 3]);
        assert_eq!(arrivals(sim, client), 3);
    });
}

#[test]
fn an_actor_that_lives_for_one_call_is_placed_too() {
    on_both_links(game().graph_node(ByFiling), |sim, client| {
        for (at, room, expected) in [(Vec3::ZERO, 3, 0), (FAR, 1, 1)] {
            let spark = sim.server().spawn(Piece { at, filing: Filing::Room(room) });
            sim.server().rpc(spark).flash();
            sim.server().destroy(spark);
            assert_eq!(arrivals(sim, client), expected);
        }
    });
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Solid,
    Always,
    OwnerOnly,
    GroupOnly,
    AsOwner,
}

/// The rules as the manual states them, asked of every actor and every player.
#[derive(Default)]
struct Model {
    kinds: BTreeMap<NetId, (Kind, f32)>,
}

impl Model {
    fn leader(&self, world: &World, actor: NetId) -> Option<NetId> {
        match self.kinds.get(&actor)?.0 {
            Kind::Always | Kind::OwnerOnly | Kind::GroupOnly => None,
            Kind::AsOwner => world.owner(actor).or(world.attached_to(actor)),
            Kind::Plain | Kind::Solid => world.attached_to(actor),
        }
    }

    fn is_relevant(&self, world: &World, actor: NetId, controller: NetId) -> bool {
        let Some(&(kind, cull_distance)) = self.kinds.get(&actor) else {
            return actor == controller;
        };
        let target = world.view_target(controller);
        let mut owners = std::iter::successors(Some(actor), |&it| world.owner(it));
        if kind == Kind::Always
            || owners.any(|it| it == controller || Some(it) == target)
            || target.is_some() && world.instigator(actor) == target
        {
            return true;
        }
        let leader = self.leader(world, actor);
        let leaders = std::iter::successors(leader, |&it| self.leader(world, it));
        let is_on_cycle = leaders.take(self.kinds.len()).any(|it| it == actor);
        if let Some(leader) = leader.filter(|_| !is_on_cycle) {
            return self.is_relevant(world, leader, controller);
        }
        let piece = world.get(actor.cast::<Piece>()).unwrap();
        let eye = target.and_then(|it| world.location(it)).unwrap_or_default();
        let is_near = piece.at.as_dvec3().distance(eye.as_dvec3()) <= f64::from(cull_distance);
        let sees = |zone| keys(world, controller).contains(&zone);
        match (kind, piece.filing) {
            (Kind::OwnerOnly, _) => false,
            (Kind::GroupOnly, _) => {
                world.groups(actor).iter().any(|it| world.groups(controller).contains(it))
            }
            _ if world.is_hidden(actor) && kind != Kind::Solid => false,
            (_, Filing::Unfiled) => is_near,
            (_, Filing::Room(zone)) => sees(zone),
            (_, Filing::Team(zone)) => sees(zone) || is_near,
            (_, Filing::Instance(zone)) => sees(zone) && is_near,
        }
    }

    fn configure(&mut self, world: &mut World, actor: NetId, rng: &mut Rng) {
        let rare = [Kind::Solid, Kind::Always, Kind::OwnerOnly, Kind::GroupOnly, Kind::AsOwner];
        let kind = rare.get(rng.usize(..12)).copied().unwrap_or(Kind::Plain);
        let distance = rng.choice([0.0, 30.0, 60.0, 64.0, 100.0, 1e9, f32::INFINITY]).unwrap();
        let settings = ActorSettings::new().cull_distance(distance);
        world.configure(actor, |_| match kind {
            Kind::Plain => settings,
            Kind::Solid => settings.collides(true),
            Kind::Always => settings.always_relevant(),
            Kind::OwnerOnly => settings.only_relevant_to_owner(),
            Kind::GroupOnly => settings.only_relevant_to_group(),
            Kind::AsOwner => settings.use_owner_relevancy(),
        });
        self.kinds.insert(actor, (kind, distance));
    }

    fn spawn(&mut self, world: &mut World, rng: &mut Rng) -> NetId {
        let actor = world.spawn(Piece { at: offset(rng, 200.0), filing: Filing::Unfiled }).id();
        self.configure(world, actor, rng);
        actor
    }

    fn meddle(&mut self, world: &mut World, controller: NetId, rng: &mut Rng) {
        let [a, b] = [(); 2].map(|()| *rng.choice(self.kinds.keys()).unwrap());
        let number = rng.u64(..3);
        let group = Group::new(rng.u64(..2));
        let filings =
            [Filing::Unfiled, Filing::Room(number), Filing::Team(number), Filing::Instance(number)];
        match rng.u8(..16) {
            0 => {
                world.destroy(a);
                self.kinds.remove(&a);
                self.spawn(world, rng);
            }
            1 => self.configure(world, a, rng),
            2 => world.set_owner(a, b),
            3 => world.set_owner(a, world.view_target(controller).unwrap_or(controller)),
            4 => world.clear_owner(a),
            5 => world.attach(a, world.owner(a).unwrap_or(b)),
            6 => world.detach(a),
            7 => world.set_hidden(a, rng.bool()),
            8 => world.set_instigator(a, world.view_target(controller).unwrap_or(b)),
            9 => world.join_group(if rng.bool() { a } else { controller }, group),
            10 => world.leave_group(if rng.bool() { a } else { controller }, group),
            11 => world.possess(controller, a),
            12 if rng.bool() => world.set_view_target(controller, a),
            12 => world.clear_view_target(controller),
            13 => drop(world.resource_mut::<Keys>().unwrap().0.insert(controller, vec![number])),
            14 => world.get_mut(a.cast::<Piece>()).unwrap().filing = rng.choice(filings).unwrap(),
            _ => world.get_mut(a.cast::<Piece>()).unwrap().at = offset(rng, 200.0),
        }
    }
}

fn offset(rng: &mut Rng, size: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size
}

#[test]
fn clients_have_just_what_a_plain_model_of_the_rules_names() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let mut model = Model::default();
        let mut sim = Sim::dedicated(game().graph_node(ByFiling), seed);
        sim.server().insert_resource(Keys::default());
        for _ in 0..150 {
            model.spawn(sim.server(), &mut rng);
        }
        let mut players = Vec::new();
        for round in 0..30 {
            if round % 8 == 0 {
                let client = sim.connect(links()[players.len() % 2]);
                sim.settle();
                let controller = sim.controller(client).id();
                let pawn = model.spawn(sim.server(), &mut rng);
                sim.server().possess(controller, pawn);
                players.push((client, controller));
            }
            for _ in 0..rng.u8(1..6) {
                for _ in 0..3 {
                    model.meddle(sim.server(), rng.choice(&players).unwrap().1, &mut rng);
                }
                for (_, mut piece) in sim.server().iter_mut::<Piece>() {
                    if rng.bool() {
                        piece.at += offset(&mut rng, 4.0);
                    }
                }
                sim.step();
            }
            sim.settle();
            sim.assert_converged();
            for &(client, controller) in &players {
                for &actor in model.kinds.keys() {
                    let expected = model.is_relevant(sim.server(), actor, controller);
                    let actual = sim.client(client).contains(actor);
                    assert_eq!(
                        actual, expected,
                        "seed {seed}, round {round}, {actor} for {controller}"
                    );
                }
            }
        }
    }
}

/// Counts how often it is asked to place an actor.
struct Tally(Arc<AtomicU32>);

impl GraphNode for Tally {
    fn place(&self, _: &GraphActor<'_>) -> Option<Placement> {
        self.0.fetch_add(1, Ordering::Relaxed);
        None
    }

    fn view(&self, _: &World, _: NetId, _: &mut Vec<Zone>) {}
}

#[test]
fn a_node_is_asked_only_about_the_actors_that_changed() {
    let asked = Arc::new(AtomicU32::new(0));
    let mut sim = Sim::dedicated(game().graph_node(Tally(asked.clone())), 0);
    sim.connect(Link::perfect());
    let pieces: Vec<_> = (0..200).map(|_| sim.server().spawn(Piece::default())).collect();
    sim.settle();
    assert!(asked.swap(0, Ordering::Relaxed) >= 200);
    for _ in 0..10 {
        sim.server().get_mut(pieces[7]).unwrap().at.x += 1.0;
        sim.step();
    }
    assert_eq!(asked.load(Ordering::Relaxed), 10);
}
