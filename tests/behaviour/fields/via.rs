//! Fields, members and arguments that are sent as another type.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

/// Stands for a type of another crate. Its order is the reverse of its carrier's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Rank(std::cmp::Reverse<u16>);

impl From<u16> for Rank {
    fn from(number: u16) -> Self {
        Self(std::cmp::Reverse(number))
    }
}

impl From<Rank> for u16 {
    fn from(rank: Rank) -> Self {
        rank.0.0
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Point(f32, f32);

impl From<Vec2> for Point {
    fn from(vector: Vec2) -> Self {
        Self(vector.x, vector.y)
    }
}

impl From<Point> for Vec2 {
    fn from(point: Point) -> Self {
        Self::new(point.0, point.1)
    }
}

fn start<T: Actor + Default>(link: Link, seed: u64) -> (Sim, ClientId, NetRef<T>) {
    let mut sim = Sim::dedicated(Game::new("via").actor::<T>(), seed);
    let client = sim.connect(link);
    let actor = sim.server().spawn(T::default());
    sim.settle();
    (sim, client, actor)
}

#[derive(Replicate, Default)]
struct Scout {
    #[replicated(via = u16, range = 0..=9, notify = on_rank)]
    rank: Rank,
    #[replicated(via = Vec2, precision = 0.5)]
    at: Point,
    #[replicated(via = u16, cond = OwnerOnly)]
    secret: Rank,
    #[replicated]
    orders: Orders,
    old_ranks: Vec<Rank>,
}

#[derive(NetValue, Debug, Clone, Default, PartialEq)]
struct Orders {
    #[net(via = Option<u16>)]
    from: Option<Rank>,
    #[net(via = Vec<[Vec2; 2]>, max_len = 4, precision = 0.25)]
    legs: Vec<[Point; 2]>,
    #[net(via = VecDeque<u16>)]
    queue: VecDeque<Rank>,
    #[net(via = BTreeSet<u16>)]
    sorted: BTreeSet<Rank>,
    #[net(via = HashSet<u16>)]
    hashed: HashSet<Rank>,
    #[net(via = BTreeMap<u16, _>)]
    names: BTreeMap<Rank, String>,
    #[net(via = HashMap<u16, Vec2>)]
    posts: HashMap<Rank, Point>,
}

impl Actor for Scout {}

#[rpcs]
impl Scout {
    fn on_rank(&mut self, old: Rank) {
        self.old_ranks.push(old);
    }

    #[rpc(server, reliable, any_client)]
    fn report(&mut self, #[net(via = Vec2)] at: Point, orders: Orders) {
        self.at = at;
        self.orders = orders;
    }
}

#[test]
fn the_other_options_apply_to_the_carrier() {
    on_both_links(|link, seed| {
        let (mut sim, client, scout) = start::<Scout>(link, seed);
        for rank in [4, 500] {
            let mut it = sim.server().get_mut(scout).unwrap();
            it.set_rank(rank.into());
            it.set_at(Point(1.3, -2.1));
            it.set_secret(7.into());
            sim.settle();
        }
        sim.assert_converged();
        let copy = sim.client(client).get(scout).unwrap();
        assert_eq!((copy.rank, copy.at, copy.secret), (9.into(), Point(1.5, -2.0), 0.into()));
        assert_eq!(copy.old_ranks, [0.into(), 4.into()]);
    });
}

#[test]
fn arguments_and_the_parts_of_containers_arrive() {
    on_both_links(|link, seed| {
        let (mut sim, client, scout) = start::<Scout>(link, seed);
        let [one, two] = [1, 2].map(Rank::from);
        let orders = Orders {
            from: Some(one),
            legs: vec![[Point(0.25, 1.0), Point(2.0, -3.5)]],
            queue: [two, one].into(),
            sorted: [one, two].into(),
            hashed: [one, two].into(),
            names: [(one, "Ada".into()), (two, "Bo".into())].into(),
            posts: [(two, Point(0.1, 0.2))].into(),
        };
        sim.client(client).rpc(scout).report(Point(3.0, 4.0), orders.clone());
        sim.settle();
        let copy = sim.client(client).get(scout).unwrap();
        assert_eq!((copy.at, &copy.orders), (Point(3.0, 4.0), &orders));
    });
}

#[test]
fn a_client_cannot_send_nan_in_a_carrier() {
    let (mut sim, client, scout) = start::<Scout>(Link::perfect(), 0);
    let dispatch = sim.client(client).rpc(scout).report(Point(f32::NAN, 1.0), Orders::default());
    assert!(matches!(dispatch, Dispatch::Dropped(_)), "{dispatch:?}");
    sim.settle();
    assert_eq!(sim.server().get(scout).unwrap().at, Point::default());
}

/// The schema's line for the field, and the bytes that a hundred writes to it take.
fn cost<T: Actor + Default>(write: fn(&mut T, u16)) -> (String, u64) {
    let (mut sim, client, actor) = start::<T>(Link::perfect().loss(0.1), 3);
    let before = sim.bytes_to(client);
    for step in 0..100 {
        write(&mut sim.server().get_mut(actor).unwrap(), 30_000 + step);
        sim.step();
    }
    let schema = Game::new("via").actor::<T>().export_schema().to_json();
    (schema, sim.bytes_to(client) - before)
}

#[test]
fn a_field_has_the_schema_and_the_cost_of_its_carrier() {
    #[derive(Replicate, Default)]
    #[replicated(name = "Mover")]
    struct Carried {
        #[replicated(via = u16)]
        rank: Rank,
        #[replicated(via = [Vec2; 2], precision = 0.01)]
        at: [Point; 2],
    }

    #[derive(Replicate, Default)]
    #[replicated(name = "Mover")]
    struct Plain {
        #[replicated]
        rank: u16,
        #[replicated(precision = 0.01)]
        at: [Vec2; 2],
    }

    impl Actor for Carried {}
    impl Actor for Plain {}

    let carried = cost(|it, n| *it = Carried { rank: n.into(), at: [Point(n.into(), 1.0); 2] });
    let plain = cost(|it, n| *it = Plain { rank: n, at: [Vec2::new(n.into(), 1.0); 2] });
    assert_eq!(carried, plain);
}

/// It is not `Clone`, which a part that is sent as it is need not be.
#[derive(NetValue, Debug, Default, PartialEq)]
struct Post {
    guards: u8,
    #[net(skip)]
    sprite: u8,
}

#[derive(Replicate, Default)]
struct Fort {
    #[replicated(via = NetMap<u16, _>, notify = on_posts)]
    posts: NetMap<Rank, Post>,
    #[replicated(via = NetVec<u16>, max_len = 2000, notify = on_roll)]
    roll: NetVec<Rank>,
    post_changes: Vec<NetMapChange<Rank, Post>>,
    roll_changes: Vec<NetVecChange<Rank>>,
}

impl Actor for Fort {}

impl Fort {
    fn on_posts(&mut self, changes: NetMapChanges<Rank, Post>) {
        self.post_changes = changes.into_iter().collect();
    }

    fn on_roll(&mut self, changes: NetVecChanges<Rank>) {
        self.roll_changes = changes.into_iter().collect();
    }
}

#[test]
fn collections_follow_random_edits() {
    on_both_links(|link, seed| {
        let (mut sim, client, fort) = start::<Fort>(link, seed);
        let mut rng = Rng::with_seed(seed);
        for _ in 0..150 {
            let mut it = sim.server().get_mut(fort).unwrap();
            let rank = Rank::from(rng.u16(..12));
            match rng.u8(..5) {
                0 | 1 => _ = it.posts.insert(rank, Post { guards: rng.u8(..), sprite: 0 }),
                2 => _ = it.posts.remove(&rank),
                3 => it.roll.push(rank),
                _ => it.roll.retain(|other| *other != rank),
            }
            sim.step();
        }
        let late = sim.connect(Link::perfect());
        sim.settle();
        sim.assert_converged();
        let picture = |it: &Fort| format!("{:?} {:?}", it.posts, it.roll);
        let expected = picture(sim.server().get(fort).unwrap());
        for client in [client, late] {
            assert_eq!(picture(sim.client(client).get(fort).unwrap()), expected);
        }
    });
}

#[test]
fn collections_send_edits_report_them_and_keep_skipped_fields() {
    let (mut sim, client, fort) = start::<Fort>(Link::perfect(), 0);
    let mut it = sim.server().get_mut(fort).unwrap();
    it.posts.extend((0..1000).map(|number| (number.into(), Post::default())));
    it.roll.extend((0..1000).map(Rank::from));
    sim.settle();
    let key = Rank::from(500);
    sim.client(client).get_mut(fort).unwrap().posts.get_mut(&key).unwrap().sprite = 9;

    let before = sim.bytes_to(client);
    let mut it = sim.server().get_mut(fort).unwrap();
    it.posts.get_mut(&key).unwrap().guards = 3;
    it.roll.remove(7);
    sim.settle();

    assert!(sim.bytes_to(client) - before < 500);
    let copy = sim.client(client).get(fort).unwrap();
    assert_eq!(copy.posts[&key], Post { guards: 3, sprite: 9 });
    assert_eq!(copy.post_changes, [NetMapChange::Changed { key, old: Post::default() }]);
    assert_eq!(copy.roll_changes, [NetVecChange::Removed { index: 7, value: 7.into() }]);
}

#[test]
fn a_key_that_its_carrier_cannot_hold_is_withheld() {
    #[derive(NetValue)]
    struct LowByte(u8);

    impl From<Rank> for LowByte {
        fn from(rank: Rank) -> Self {
            Self(u16::from(rank) as u8)
        }
    }

    impl From<LowByte> for Rank {
        fn from(byte: LowByte) -> Self {
            u16::from(byte.0).into()
        }
    }

    #[derive(Replicate, Default)]
    struct Ledger {
        #[replicated(via = NetMap<LowByte, u8>)]
        pay: NetMap<Rank, u8>,
    }

    impl Actor for Ledger {}

    let logs = Logs::capture();
    let (mut sim, client, ledger) = start::<Ledger>(Link::perfect(), 0);
    for rank in [1, 257] {
        sim.server().get_mut(ledger).unwrap().pay.insert(rank.into(), 5);
        sim.run_for(Duration::from_millis(500));
    }
    assert!(sim.client(client).get(ledger).unwrap().pay.keys().eq([&Rank::from(1)]));
    logs.assert_once(&["pay", "`via`"]);
}

#[test]
fn a_generic_type_takes_any_carrier() {
    #[derive(NetValue, Default)]
    struct Pair<T>(#[net(via = u16, range = 0..=9)] T, #[net(via = Vec<u16>)] Vec<T>);

    #[derive(Replicate, Default)]
    struct Holder<T> {
        #[replicated(via = u16)]
        value: T,
        #[replicated]
        pair: Pair<T>,
    }

    impl Actor for Holder<Rank> {}

    let (mut sim, client, holder) = start::<Holder<Rank>>(Link::perfect(), 0);
    let pair = Pair(20.into(), vec![3.into()]);
    *sim.server().get_mut(holder).unwrap() = Holder { value: 20.into(), pair };
    sim.settle();
    let Holder { value, pair } = sim.client(client).get(holder).unwrap();
    assert_eq!([*value, pair.0, pair.1[0]], [20, 9, 3].map(Rank::from));
}

#[test]
fn a_predicted_field_is_rolled_back_and_run_again() {
    #[derive(Replicate, Default)]
    struct Walker {
        #[replicated(predicted, via = Vec2, precision = 0.01)]
        at: Point,
    }

    impl Actor for Walker {}

    impl Driven for Walker {
        type Input = bool;
    }

    fn walk(tick: &mut Tick<'_>) {
        for walker in tick.refs::<Walker>() {
            if tick.input(walker) {
                tick.get_mut(walker).unwrap().at.0 += 0.123;
            }
        }
    }

    let game = Game::new("via").driven::<Walker>().simulate(walk).on_join(|world, controller| {
        let walker = world.spawn(Walker::default());
        world.possess(controller, walker);
    });
    let mut sim = Sim::dedicated(game, 1);
    let client = sim.connect(Link::perfect().latency(Duration::from_millis(50)));
    sim.run_for(Duration::from_secs(2));
    let walker = sim.client(client).local_pawn::<Walker>().unwrap();
    let rollbacks = sim.client(client).rollbacks();
    let run = |sim: &mut Sim, is_walking| {
        for _ in 0..30 {
            sim.client(client).set_input(walker, is_walking);
            sim.step();
        }
    };

    run(&mut sim, true);
    let on_server = sim.server().get(walker).unwrap().at;
    assert!(sim.client(client).get(walker).unwrap().at.0 > on_server.0);
    assert_eq!(sim.client(client).rollbacks(), rollbacks);

    sim.server().get_mut(walker).unwrap().at.1 = 5.0;
    run(&mut sim, true);
    run(&mut sim, false);
    assert!(sim.client(client).rollbacks() > rollbacks);
    let on_server = sim.server().get(walker).unwrap().at;
    assert_eq!((sim.client(client).get(walker).unwrap().at, on_server.1), (on_server, 5.0));
}
