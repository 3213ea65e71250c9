//! Static, dynamic and nested subobjects.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

/// The callbacks that ran on one machine.
#[derive(Default)]
struct Diary(Vec<String>);

fn note(world: &mut World, line: String) {
    world.resource_mut::<Diary>().unwrap().0.push(line);
}

#[derive(Replicate, Default)]
struct Tank {
    #[replicated]
    round: u32,
}

impl Actor for Tank {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Turret::default()).add(Sight::default()).condition(Cond::OwnerOnly);
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        assert!(ctx.subobject::<Sight>(ctx.this()).is_some());
    }
}

#[derive(Replicate, Default)]
struct Turret {
    #[replicated(notify = on_rep_round)]
    round: u32,
    tank_round: u32,
}

impl Turret {
    fn on_rep_round(&mut self, ctx: &mut Ctx<Self>) {
        let tank = ctx.parent(ctx.this()).unwrap().cast::<Tank>();
        self.tank_round = ctx.get(tank).unwrap().round;
    }
}

impl Subobject for Turret {}

#[derive(Replicate, Default)]
struct Sight {
    #[replicated]
    zoom: u32,
}

impl Subobject for Sight {}

#[derive(Replicate, Default)]
struct Gun {
    #[replicated]
    ammo: u32,
    #[replicated(cond = OwnerOnly)]
    heat: u32,
    #[replicated(cond = NetGroup)]
    code: u32,
    #[replicated]
    engraving: String,
}

impl Subobject for Gun {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("begin {}", self.ammo));
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        note(ctx, format!("end {} {reason:?}", self.ammo));
    }
}

#[rpcs]
impl Gun {
    #[rpc(server, reliable)]
    fn reload(&mut self) {
        self.ammo = 30;
    }

    #[rpc(client, reliable)]
    fn click(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("click {}", self.ammo));
    }

    #[rpc(multicast, reliable)]
    fn bang(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("bang {}", self.ammo));
    }
}

fn gun(ammo: u32) -> Gun {
    Gun { ammo, ..Gun::default() }
}

/// A tank, its owner and another player.
fn start(link: Link, seed: u64) -> (Sim, NetRef<Tank>, ClientId, ClientId) {
    let game = Game::new("tanks")
        .actor::<Tank>()
        .subobject::<Turret>()
        .subobject::<Sight>()
        .subobject::<Gun>()
        .relevancy_grace(Duration::ZERO)
        .on_start(|world| world.insert_resource(Diary::default()));
    let mut sim = Sim::dedicated(game, seed);
    let owner = sim.connect(link);
    let other = sim.connect(link);
    sim.settle();
    let spawn = Spawn::new().owner(sim.controller(owner));
    let tank = sim.server().spawn_with(Tank::default(), spawn);
    sim.settle();
    (sim, tank, owner, other)
}

/// Settles, and takes what a client has noted.
fn diary(sim: &mut Sim, client: ClientId) -> Vec<String> {
    sim.settle();
    sim.assert_converged();
    std::mem::take(&mut sim.client(client).resource_mut::<Diary>().unwrap().0)
}

#[test]
fn static_subobjects_exist_everywhere_and_freeze_where_their_condition_fails() {
    on_both_links(|link, seed| {
        let (mut sim, tank, owner, other) = start(link, seed);
        let turret = sim.server().subobject::<Turret>(tank).unwrap();
        let sight = sim.server().subobject::<Sight>(tank).unwrap();
        assert_eq!(sim.client(other).subobject::<Sight>(turret), Some(sight));
        assert_eq!(sim.client(other).actor_of(sight), Some(tank.id()));
        let zoom_to = |sim: &mut Sim, zoom| {
            sim.server().get_mut(sight).unwrap().zoom = zoom;
            sim.settle();
            [owner, other].map(|client| sim.client(client).get(sight).unwrap().zoom)
        };
        assert_eq!(zoom_to(&mut sim, 2), [2, 0]);
        sim.server().set_subobject_condition(sight, Cond::None);
        assert_eq!(zoom_to(&mut sim, 2), [2, 2]);
        sim.server().set_subobject_condition(turret, Cond::SkipOwner);
        assert_eq!(zoom_to(&mut sim, 3), [2, 3]);

        sim.server().destroy(tank);
        sim.settle();
        assert!(!sim.client(owner).contains(turret) && !sim.client(owner).contains(sight));
    });
}

#[test]
fn a_static_subobject_cannot_be_removed_nor_an_actor_given_a_condition() {
    let logs = Logs::capture();
    let (mut sim, tank, _, other) = start(Link::perfect(), 0);
    let turret = sim.server().subobject::<Turret>(tank).unwrap();
    sim.server().destroy(turret);
    sim.server().set_subobject_condition(tank, Cond::Never);
    sim.settle();
    assert!(sim.client(other).contains(turret));
    logs.assert_once(&["destroy", "static subobject"]);
    logs.assert_once(&["set_subobject_condition", "it is an actor"]);
}

#[test]
fn dynamic_subobjects_nest_and_go_with_their_parent() {
    on_both_links(|link, seed| {
        let (mut sim, tank, _, other) = start(link, seed);
        let turret = sim.server().subobject::<Turret>(tank).unwrap();
        let upper = sim.server().add_subobject(turret, gun(1));
        let lower = sim.server().add_subobject(upper, gun(2));
        assert_eq!(diary(&mut sim, other), ["begin 1", "begin 2"]);
        let late = sim.connect(link);
        assert_eq!(diary(&mut sim, late), ["begin 1", "begin 2"]);
        assert_eq!(sim.client(late).parent(lower), Some(upper.id()));

        sim.server().destroy(upper);
        assert_eq!(diary(&mut sim, other), ["end 1 Destroyed", "end 2 Destroyed"]);
        let orphan = sim.server().add_subobject(upper, gun(3));
        assert!(!sim.server().contains(orphan));
    });
}

#[test]
fn subobjects_leave_and_come_back_with_their_actor() {
    on_both_links(|link, seed| {
        let (mut sim, tank, _, other) = start(link, seed);
        let first = sim.server().add_subobject(tank, gun(1));
        sim.settle();
        sim.server().set_hidden(tank, true);
        assert_eq!(diary(&mut sim, other), ["begin 1", "end 1 NoLongerRelevant"]);
        sim.server().destroy(first);
        sim.server().add_subobject(tank, gun(2));
        sim.settle();
        sim.server().set_hidden(tank, false);
        assert_eq!(diary(&mut sim, other), ["begin 2"]);
    });
}

#[test]
fn an_actor_and_its_subobjects_change_as_one() {
    on_both_links(|link, seed| {
        let (mut sim, tank, _, other) = start(link, seed);
        let turret = sim.server().subobject::<Turret>(tank).unwrap();
        let mut loaded = sim.server().add_subobject(tank, gun(0));
        sim.settle();
        for round in 1..200 {
            let world = sim.server();
            if round % 3 == 0 {
                world.destroy(loaded);
                let size = if round % 30 == 0 { 3_000 } else { 0 };
                loaded = world.add_subobject(turret, Gun { engraving: "x".repeat(size), ..gun(0) });
            }
            world.get_mut(tank).unwrap().round = round;
            world.get_mut(turret).unwrap().round = round;
            world.get_mut(loaded).unwrap().ammo = round;
            sim.step();

            let world = sim.client_ref(other);
            let seen = world.get(tank).unwrap().round;
            let turret = world.get(turret).unwrap();
            let guns: Vec<_> = world.iter::<Gun>().map(|(_, gun)| gun.ammo).collect();
            assert_eq!((turret.round, turret.tank_round, guns), (seen, seen, vec![seen]));
        }
        assert!(sim.client(other).get(tank).unwrap().round > 100);
    });
}

#[test]
fn calls_and_conditions_go_by_the_actor_s_owner() {
    on_both_links(|link, seed| {
        let (mut sim, tank, owner, other) = start(link, seed);
        let id = sim.server().add_subobject(tank, Gun { heat: 7, ..gun(1) });
        sim.settle();
        assert_eq!([owner, other].map(|it| sim.client(it).get(id).unwrap().heat), [7, 0]);
        assert_eq!(sim.server_ref().owner(id), Some(sim.controller(owner).id()));
        assert_eq!(sim.client(other).rpc(id).reload(), Dispatch::Dropped(DropReason::NotOwner));
        assert_eq!(sim.client(owner).rpc(id).reload(), Dispatch::ToServer);
        sim.settle();
        sim.server().rpc(id).click();
        sim.server().rpc(id).bang();
        assert_eq!(diary(&mut sim, owner), ["begin 1", "click 30", "bang 30"]);
        assert_eq!(diary(&mut sim, other), ["begin 1", "bang 30"]);
    });
}

#[test]
fn a_failed_condition_hides_a_subobject_those_below_it_and_their_calls() {
    on_both_links(|link, seed| {
        let (mut sim, tank, owner, other) = start(link, seed);
        let upper = sim.server().add_subobject(tank, gun(1));
        let lower = sim.server().add_subobject(upper, gun(2));
        sim.server().set_subobject_condition(upper, Cond::OwnerOnly);
        sim.server().rpc(lower).bang();
        assert_eq!(diary(&mut sim, owner), ["begin 1", "begin 2", "bang 2"]);
        assert_eq!(diary(&mut sim, other), [""; 0]);

        let controller = sim.controller(other);
        sim.server().set_owner(tank, controller);
        sim.server().get_mut(lower).unwrap().ammo = 3;
        assert_eq!(diary(&mut sim, other), ["begin 1", "begin 3"]);
        let ends = diary(&mut sim, owner);
        assert!(ends.len() == 2 && ends[1].starts_with("end 2"), "{ends:?}");
    });
}

#[test]
fn a_subobject_s_groups_are_its_own() {
    on_both_links(|link, seed| {
        let (mut sim, tank, _, other) = start(link, seed);
        let team = Group::new(1);
        let controller = sim.controller(other);
        let [open, secret] =
            [1, 2].map(|n| sim.server().add_subobject(tank, Gun { code: 9, ..gun(n) }));
        sim.server().set_subobject_condition(secret, Cond::NetGroup);
        sim.server().join_group(controller, team);
        sim.server().join_group(tank, team);
        let codes = |sim: &mut Sim| {
            sim.settle();
            [open, secret].map(|id| sim.client(other).get(id).map(|gun| gun.code))
        };
        assert_eq!(codes(&mut sim), [Some(0), None]);
        sim.server().join_group(secret, team);
        assert_eq!(codes(&mut sim), [Some(0), Some(9)]);
        sim.server().join_group(open, team);
        sim.server().leave_group(secret, team);
        assert_eq!(codes(&mut sim), [Some(9), None]);
    });
}

#[test]
fn a_client_s_own_subobject_stays_there() {
    on_both_links(|link, seed| {
        let (mut sim, tank, owner, other) = start(link, seed);
        let local = sim.client(owner).add_subobject(tank, gun(1));
        assert_eq!(sim.client(owner).rpc(local).reload(), Dispatch::Local);
        let shared = sim.server().add_subobject(tank, gun(2));
        sim.settle();
        sim.server().destroy(shared);
        assert_eq!(diary(&mut sim, owner), ["begin 1", "begin 2", "end 2 Destroyed"]);
        assert_eq!(diary(&mut sim, other), ["begin 2", "end 2 Destroyed"]);
        assert_eq!(sim.server().iter::<Gun>().count(), 0);
        sim.server().destroy(tank);
        assert_eq!(diary(&mut sim, owner), ["end 30 Destroyed"]);
    });
}

#[test]
fn a_swap_in_one_tick_is_one_end_and_one_begin() {
    on_both_links(|link, seed| {
        let (mut sim, tank, _, other) = start(link, seed);
        let old = sim.server().add_subobject(tank, gun(1));
        diary(&mut sim, other);
        sim.server().destroy(old);
        let new = sim.server().add_subobject(tank, gun(2));
        let mut lines = diary(&mut sim, other);
        lines.sort();
        assert_eq!(lines, ["begin 2", "end 1 Destroyed"]);
        assert!(sim.client(other).contains(new) && !sim.client(other).contains(old));
    });
}

#[test]
fn a_subobject_of_one_tick_is_seen_only_for_a_reliable_call() {
    on_both_links(|link, seed| {
        let (mut sim, tank, _, other) = start(link, seed);
        let unseen = sim.server().add_subobject(tank, gun(1));
        sim.server().destroy(unseen);
        assert_eq!(diary(&mut sim, other), [""; 0]);

        let upper = sim.server().add_subobject(tank, gun(2));
        let lower = sim.server().add_subobject(upper, gun(3));
        sim.server().rpc(lower).bang();
        sim.server().destroy(upper);
        let lines = ["begin 2", "begin 3", "bang 3", "end 2 Destroyed", "end 3 Destroyed"];
        assert_eq!(diary(&mut sim, other), lines);
    });
}

#[test]
fn a_subobject_stays_until_its_reliable_calls_have_run() {
    let endings: [fn(&mut World, NetRef<Gun>); 3] = [
        |world, gun| world.destroy(gun),
        |world, gun| world.set_subobject_condition(gun, Cond::Never),
        |world, gun| world.destroy(world.actor_of(gun).unwrap()),
    ];
    for ending in endings {
        on_both_links(|link, seed| {
            let (mut sim, tank, _, other) = start(link, seed);
            let id = sim.server().add_subobject(tank, gun(1));
            diary(&mut sim, other);
            sim.set_link(other, link.loss(1.0));
            sim.server().rpc(id).bang();
            sim.step();
            sim.set_link(other, link);
            ending(sim.server(), id);
            let lines = diary(&mut sim, other);
            assert!(lines.len() == 2 && lines[1].starts_with("end 1"), "{lines:?}");
            assert_eq!(lines[0], "bang 1");
        });
    }
}

#[test]
fn a_reliable_client_call_keeps_its_target_on_the_old_owner() {
    on_both_links(|link, seed| {
        let (mut sim, _, owner, other) = start(link, seed);
        let private = ActorSettings::new().only_relevant_to_owner();
        let spawn = Spawn::new().owner(sim.controller(owner)).settings(private);
        let heir = sim.controller(other);
        let tank = sim.server().spawn_with(Tank::default(), spawn);
        let id = sim.server().add_subobject(tank, gun(1));
        sim.server().rpc(id).click();
        sim.server().set_owner(tank, heir);
        sim.step();
        sim.server().get_mut(id).unwrap().ammo = 2;
        assert_eq!(diary(&mut sim, owner), ["begin 1", "click 1", "end 1 NoLongerRelevant"]);
        assert_eq!(sim.client(other).get(id).unwrap().ammo, 2);
    });
}

#[test]
fn one_subobject_among_thousands_costs_only_its_own_bytes() {
    #[derive(Replicate, Default)]
    struct Bag {}
    impl Actor for Bag {}

    #[derive(Replicate, Default)]
    struct Coin {}
    impl Subobject for Coin {}

    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(Game::new("bags").actor::<Bag>().subobject::<Coin>(), seed);
        let client = sim.connect(link);
        let bag = sim.server().spawn(Bag {});
        let coins: Vec<_> = (0..4000).map(|_| sim.server().add_subobject(bag, Coin {})).collect();
        sim.settle();

        let before = sim.bytes_to(client);
        sim.server().add_subobject(bag, Coin {});
        sim.settle();
        sim.server().destroy(coins[2000]);
        sim.settle();
        sim.assert_converged();
        let bytes = sim.bytes_to(client) - before;
        assert!(bytes < 600, "{bytes} bytes");
    });
}

#[test]
fn the_first_subobject_of_a_type_is_found_among_many_that_come_and_go() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut instance = GameInstance::standalone(
        Game::new("tanks").actor::<Tank>().subobject::<Turret>().subobject::<Sight>(),
    );
    let world = instance.world();
    world.insert_resource(Diary::default());
    for _ in 0..5 {
        let tank = world.spawn(Tank::default()).id();
        let mut objects = vec![tank];
        for _ in 0..300 {
            let object = if rng.bool() { tank } else { *rng.choice(&objects).unwrap() };
            match rng.u8(..20) {
                0 => objects.push(world.add_subobject(object, Sight::default()).id()),
                1..8 if object != tank => world.destroy(object),
                _ => objects.push(world.add_subobject(object, Turret::default()).id()),
            }
            objects.retain(|&object| world.contains(object));
            for &above in &objects {
                assert_eq!(world.subobject::<Sight>(above), world.subobjects(above).next());
            }
            if let Some(sight) = world.subobject::<Sight>(tank).filter(|_| rng.u8(..20) == 0) {
                world.destroy(sight);
            }
        }
        world.destroy(tank);
    }
}
