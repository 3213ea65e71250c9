//! Actors that every machine builds for itself.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

#[derive(Replicate, Default)]
struct Door {
    #[replicated(location)]
    at: Vec3,
    #[replicated]
    number: u32,
    #[replicated(notify = on_rep_open)]
    open: bool,
    #[replicated]
    sign: String,
    #[replicated(cond = OwnerOnly)]
    code: u32,
    #[replicated]
    leads_to: Option<NetRef<Door>>,
    /// Set by the level's code, so it tells a built door from a spawned one.
    is_built: bool,
    swings: u32,
    begins: u32,
    knocks: u32,
}

impl Actor for Door {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Lock::default());
    }

    fn begin_play(&mut self, _: &mut Ctx<Self>) {
        self.begins += 1;
    }
}

#[rpcs]
impl Door {
    fn on_rep_open(&mut self) {
        self.swings += 1;
    }

    #[rpc(multicast, reliable)]
    fn knock(&mut self) {
        self.knocks += 1;
    }
}

#[derive(Replicate, Default)]
struct Lock {
    #[replicated]
    turns: u8,
}

impl Subobject for Lock {}

const FAR: Vec3 = Vec3::new(50_000.0, 0.0, 0.0);

fn door(number: u32) -> Door {
    Door { number, sign: "x".repeat(200), is_built: true, ..Door::default() }
}

fn game() -> Game {
    Game::new("levels").actor::<Door>().subobject::<Lock>().relevancy_grace(Duration::ZERO)
}

fn hall(doors: u32) -> Game {
    game().level("hall", move |level| {
        for number in 0..doors {
            level.place(door(number));
        }
    })
}

fn join(sim: &mut Sim, link: Link) -> ClientId {
    let client = sim.connect(link);
    sim.settle();
    sim.assert_converged();
    client
}

fn find(sim: &Sim, number: u32) -> NetRef<Door> {
    sim.server_ref().iter::<Door>().find(|(_, door)| door.number == number).unwrap().0
}

fn copy(sim: &Sim, client: ClientId, door: NetRef<Door>) -> Option<&Door> {
    sim.client_ref(client).get(door)
}

#[test]
fn a_level_costs_nothing_and_a_change_only_its_field() {
    let bytes = [(0, false), (500, false), (500, true)].map(|(doors, is_opened)| {
        let mut sim = Sim::dedicated(hall(doors), 0);
        if is_opened {
            sim.step();
            let door = find(&sim, 7);
            sim.server().get_mut(door).unwrap().open = true;
        }
        let client = sim.connect(Link::perfect());
        sim.run_for(Duration::from_secs(1));
        sim.assert_converged();
        assert_eq!(sim.client(client).iter::<Door>().count(), doors as usize);
        sim.bytes_to(client)
    });
    // A larger level makes the controller's id longer.
    assert!(
        bytes[1] <= bytes[0] + 4 && (bytes[1] + 1..bytes[1] + 20).contains(&bytes[2]),
        "{bytes:?}"
    );
}

#[test]
fn changes_reach_early_and_late_clients() {
    on_both_links(|link, seed| {
        let game = hall(3).on_start(|world| {
            if world.is_server() {
                let first = world.refs::<Door>()[0];
                world.get_mut(first).unwrap().sign = "set at the start".into();
            }
        });
        let mut sim = Sim::dedicated(game, seed);
        let early = join(&mut sim, link);
        let [first, second] = [0, 1].map(|it| find(&sim, it));
        let lock = sim.server().subobject::<Lock>(second).unwrap();
        sim.server().get_mut(second).unwrap().open = true;
        sim.server().get_mut(lock).unwrap().turns = 2;
        for client in [early, join(&mut sim, link)] {
            let it = copy(&sim, client, second).unwrap();
            assert_eq!((it.open, it.is_built, it.swings, it.begins), (true, true, 1, 1));
            assert_eq!(copy(&sim, client, first).unwrap().sign, "set at the start");
            assert_eq!(sim.client(client).get(lock).unwrap().turns, 2);
            assert_eq!(sim.client(client).role(second), NetRole::SimulatedProxy);
        }
    });
}

#[test]
fn a_level_actor_can_be_owned_called_and_given_subobjects() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(hall(1), seed);
        let clients = [join(&mut sim, link), join(&mut sim, link)];
        let door = find(&sim, 0);
        sim.server().rpc(door).knock();
        sim.settle();
        sim.server().get_mut(door).unwrap().code = 5;
        let extra = sim.server().add_subobject(door, Lock { turns: 1 });
        sim.settle();
        let controller = sim.controller(clients[0]);
        sim.server().set_owner(door, controller);
        let late = join(&mut sim, link);
        let seen = clients.map(|it| copy(&sim, it, door).map(|it| (it.code, it.knocks)).unwrap());
        assert_eq!(seen, [(5, 1), (0, 1)]);
        assert!(sim.client(late).contains(extra));
    });
}

#[test]
fn a_level_that_differs_ends_the_connection_with_its_name() {
    static BUILDS: AtomicU32 = AtomicU32::new(0);
    on_both_links(|link, seed| {
        let game = game().level("shifting", |level| {
            level.place(door(BUILDS.fetch_add(1, Ordering::Relaxed)));
        });
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        sim.settle();
        let reason = sim.disconnect_reason(client).unwrap();
        assert!(matches!(&reason, DisconnectReason::Mismatch(it) if it.contains("`shifting`")));

        for other in [hall(1), hall(3), self::game()] {
            let mut sim = Sim::dedicated(hall(2), seed);
            let client = sim.connect_with(other, link);
            sim.settle();
            let reason = sim.disconnect_reason(client).unwrap().to_string();
            assert!(reason.contains("`hall`"), "{reason}");
        }
    });
}

#[test]
fn a_ref_to_a_level_actor_resolves_even_if_it_does_not_replicate() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let game = game().level("hall", |level| {
            level.place_with(door(0), ActorSettings::new().replicates(false));
        });
        let mut sim = Sim::dedicated(game, seed);
        let wall = find(&sim, 0);
        let sign = sim.server().spawn(Door { leads_to: Some(wall), ..Door::default() });
        sim.server().get_mut(wall).unwrap().open = true;
        let client = join(&mut sim, link);
        let target = copy(&sim, client, sign).unwrap().leads_to.unwrap();
        assert!(copy(&sim, client, target).is_some_and(|it| it.is_built && !it.open));
        logs.assert_silent();

        sim.server().set_replicates(wall, true);
        sim.settle();
        assert!(copy(&sim, client, wall).unwrap().open);
    });
}

#[test]
fn destruction_reaches_late_joiners_at_any_distance() {
    on_both_links(|link, seed| {
        let game = hall(2).level("yard", |level| {
            level.place(Door { at: FAR, ..door(2) });
            level.place_with(door(3), ActorSettings::new().replicates(false));
        });
        let mut sim = Sim::dedicated(game, seed);
        let [at_start, near, far, local] = [0, 1, 2, 3].map(|number| find(&sim, number));
        sim.server().destroy(at_start);
        let early = join(&mut sim, link);
        for door in [near, far, local] {
            sim.server().destroy(door);
        }
        sim.settle();
        let newcomer = sim.server().spawn(door(9));
        for client in [early, join(&mut sim, link)] {
            assert_eq!(sim.client(client).refs::<Door>(), [newcomer]);
            assert_eq!(sim.client(client).iter::<Lock>().count(), 1);
        }
    });
}

#[test]
fn out_of_view_a_level_actor_freezes_and_then_catches_up() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(hall(1), seed);
        let client = join(&mut sim, link);
        let door = find(&sim, 0);
        for open in [true, false] {
            let mut handle = sim.server().get_mut(door).unwrap();
            handle.at = FAR;
            handle.open = open;
            sim.settle();
            assert_eq!(copy(&sim, client, door).unwrap().open, !open);
            sim.server().get_mut(door).unwrap().at = Vec3::ZERO;
            sim.settle();
            let it = copy(&sim, client, door).unwrap();
            assert_eq!((it.open, it.begins, it.is_built), (open, 1, true));
        }
    });
}

#[test]
fn an_actor_that_clients_do_not_load_is_spawned_if_it_replicates() {
    on_both_links(|link, seed| {
        let game = game().level("hall", |level| {
            let server_side = ActorSettings::new().net_load_on_client(false);
            level.place_with(door(0), server_side);
            level.place_with(door(1), server_side.replicates(false));
            level.place(door(2));
        });
        let mut sim = Sim::dedicated(game, seed);
        let client = join(&mut sim, link);
        let doors = [0, 1, 2].map(|it| find(&sim, it));
        let built = |sim: &Sim, client| doors.map(|it| copy(sim, client, it).map(|it| it.is_built));
        assert_eq!(built(&sim, client), [Some(false), None, Some(true)]);

        sim.server().get_mut(doors[0]).unwrap().at = FAR;
        sim.server().destroy(doors[1]);
        sim.settle();
        sim.server().spawn(door(3));
        let late = join(&mut sim, link);
        assert_eq!([built(&sim, client), built(&sim, late)], [[None, None, Some(true)]; 2]);
    });
}

#[test]
fn a_streamed_level_is_withheld_until_the_client_loads_it() {
    on_both_links(|link, seed| {
        let game = hall(1).streamed_level("cellar", |level| {
            level.place_with(door(1), ActorSettings::new().always_relevant());
            level.place(door(2));
        });
        let mut sim = Sim::dedicated(game, seed);
        let client = join(&mut sim, link);
        let other = join(&mut sim, link);
        let [opened, destroyed] = [1, 2].map(|number| find(&sim, number));
        let rat = sim.server().spawn_with(door(3), Spawn::new().level("cellar"));
        sim.server().get_mut(opened).unwrap().open = true;
        sim.server().rpc(opened).knock();
        sim.server().destroy(destroyed);
        sim.settle();
        assert!(!sim.client(client).is_level_loaded("cellar"));
        assert_eq!(sim.client(client).iter::<Door>().count(), 1);

        for _ in 0..2 {
            sim.client(client).load_level("cellar");
            sim.settle();
        }
        sim.assert_converged();
        assert!(sim.client(client).is_level_loaded("cellar"));
        let it = copy(&sim, client, opened).unwrap();
        assert_eq!((it.open, it.knocks, it.begins), (true, 0, 1));
        assert!(sim.client(client).contains(rat) && !sim.client(client).contains(destroyed));
        assert_eq!(sim.client(other).iter::<Door>().count(), 1);
    });
}

#[test]
fn a_level_can_be_asked_for_before_the_join() {
    on_both_links(|link, seed| {
        let game = game().streamed_level("cellar", |level| _ = level.place(door(0)));
        let mut sim = Sim::dedicated(game.on_start(|world| world.load_level("cellar")), seed);
        let door = find(&sim, 0);
        sim.server().get_mut(door).unwrap().open = true;
        let client = join(&mut sim, link);
        assert!(copy(&sim, client, door).unwrap().open);
    });
}

#[test]
#[should_panic(expected = "the game has no level \"attic\"")]
fn an_unknown_level_is_a_programmer_s_error() {
    Sim::dedicated(hall(0), 0).server().load_level("attic");
}
