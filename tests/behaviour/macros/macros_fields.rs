//! `#[derive(Replicate)]`: what it tells the schema, its handle, and its notifies.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use serde::{Deserialize, Serialize};

/// A server with `actor` in it, and a client that has its copy.
fn shown<T: Actor>(actor: T) -> (Sim, ClientId, NetRef<T>) {
    let mut sim = Sim::dedicated(Game::new("fields").actor::<T>(), 2);
    let client = sim.connect(Link::perfect().loss(0.1));
    let actor = sim.server().spawn(actor);
    sim.server().configure(actor, ActorSettings::always_relevant);
    sim.settle();
    (sim, client, actor)
}

/// The lines of `T` in the schema.
fn described<T: Actor>() -> Vec<String> {
    let mut sim = Sim::dedicated(Game::new("fields").actor::<T>(), 2);
    let info = sim.server().schema().get::<T>().unwrap();
    info.fields().iter().map(ToString::to_string).collect()
}

#[test]
fn options_reach_the_schema() {
    #[derive(Replicate, Default)]
    #[replicated(name = "Champion")]
    struct Hero {
        #[replicated(location)]
        at: [f32; 2],
        _local: u8,
        #[replicated(cond = Cond::OwnerOnly, range = 0..=30)]
        r#type: u8,
        #[cfg(not(test))]
        #[replicated]
        absent: u8,
        #[replicated(max_len = 8)]
        #[replicated(notify = on_rep_name, notify_always, notify_server)]
        name: String,
    }
    impl Hero {
        fn on_rep_name(&mut self) {}
    }
    impl Actor for Hero {}

    let lines = [
        "at: [f32; 2], location",
        "type: integer in 0..=30, OwnerOnly",
        "name: String up to 8, notify, notify_always, notify_server",
    ];
    assert_eq!(described::<Hero>(), lines);
    let (mut sim, _, hero) = shown(Hero { at: [1.0, 2.0], ..Hero::default() });
    assert_eq!(sim.server().type_of(hero).unwrap().name(), "Champion");
    assert_eq!(sim.server().location(hero), Some(Vec3::new(1.0, 2.0, 0.0)));
}

#[test]
fn every_condition_has_its_name() {
    macro_rules! conditions {
        ($($field:ident $cond:ident)+) => {{
            #[derive(Replicate, Default)]
            struct All {
                $(#[replicated(cond = $cond)] $field: u8,)+
            }
            impl Actor for All {}
            let (mut sim, _, all) = shown(All::default());
            let fields = sim.server().type_of(all).unwrap().fields().iter();
            assert_eq!(fields.map(|field| field.condition()).collect::<Vec<_>>(), [$(Cond::$cond),+]);
        }};
    }
    conditions! {
        a None b InitialOnly c OwnerOnly d SkipOwner e SimulatedOnly f AutonomousOnly
        g SimulatedOrPhysics h InitialOrOwner i Custom j ReplayOrOwner k ReplayOnly
        l SimulatedOnlyNoReplay m SimulatedOrPhysicsNoReplay n SkipReplay o Dynamic p NetGroup q Never
    }
}

#[test]
fn a_struct_needs_no_replicated_fields() {
    #[derive(Replicate, Default)]
    struct Marker;
    impl Actor for Marker {}

    let (mut sim, client, marker) = shown(Marker);
    assert!(sim.client(client).get(marker).is_some());
}

#[test]
fn setters_work_past_the_64th_field() {
    macro_rules! wide {
        ($($field:ident)+) => {
            #[derive(Replicate, Default)]
            struct Wide {
                $(#[replicated] $field: u8,)+
            }
        };
    }
    wide! {
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
        d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
        g0 g1 g2 g3 g4 g5 g6 g7 g8 g9
    }
    impl Actor for Wide {}

    let (mut sim, client, wide) = shown(Wide::default());
    sim.server().get_mut(wide).unwrap().set_g9(9);
    *sim.server().get_mut(wide).unwrap().g4_mut() = 4;
    sim.settle();
    let copy = sim.client(client).get(wide).unwrap();
    assert_eq!((copy.g9, copy.g4, copy.a5, copy.a0), (9, 4, 0, 0));
}

#[test]
fn with_no_setters_the_users_method_runs_and_replicates() {
    #[derive(Replicate, Default, Debug)]
    struct Hero {
        #[replicated(no_setters)]
        health: u16,
    }
    impl Hero {
        fn set_health(&mut self, health: u16) {
            self.health = health.min(100);
        }
    }
    impl Actor for Hero {}

    let (mut sim, client, hero) = shown(Hero::default());
    sim.server().get_mut(hero).unwrap().set_health(500);
    sim.settle();
    assert_eq!(format!("{:?}", sim.client(client).get_mut(hero).unwrap()), "Hero { health: 100 }");
}

#[test]
fn a_notify_can_take_each_form() {
    #[derive(Serialize, Deserialize, Default, Debug)]
    struct Foreign(u8);
    trait Listener {
        fn heard(&mut self);
    }
    #[derive(Replicate, Default)]
    struct Forms {
        #[replicated(notify = bare)]
        a: u8,
        #[replicated(notify = owned)]
        b: u8,
        #[replicated(notify = lent, serde)]
        c: Foreign,
        #[replicated(notify = context)]
        d: u8,
        #[replicated(notify = context_owned)]
        e: u8,
        #[replicated(notify = Self::context_lent)]
        f: u8,
        #[replicated(notify = Listener::heard)]
        g: u8,
        #[replicated(notify = bare)]
        h: u8,
        log: Vec<String>,
    }
    impl Forms {
        fn bare(&mut self) {
            self.log.push("bare".into());
        }
        fn owned(&mut self, old: u8) {
            self.log.push(format!("{old}"));
        }
        fn lent(&mut self, old: &Foreign) {
            self.log.push(format!("{old:?}"));
        }
        fn context(&mut self, ctx: &mut Ctx<Self>) {
            self.log.push(format!("{:?}", ctx.role()));
        }
        fn context_owned(&mut self, ctx: &mut Ctx<Self>, old: u8) {
            self.log.push(format!("{:?} {old}", ctx.role()));
        }
        fn context_lent(&mut self, ctx: &mut Ctx<Self>, old: &u8) {
            self.log.push(format!("{:?} {old}", ctx.role()));
        }
    }
    impl Listener for Forms {
        fn heard(&mut self) {
            self.log.push("heard".into());
        }
    }
    impl Actor for Forms {}

    let forms = |n| Forms {
        a: n,
        b: n + 1,
        c: Foreign(n + 2),
        d: n,
        e: n + 3,
        f: n + 4,
        g: n,
        h: n,
        log: vec![],
    };
    let (mut sim, client, actor) = shown(forms(10));
    sim.client(client).get_mut(actor).unwrap().log.clear();
    *sim.server().get_mut(actor).unwrap() = forms(20);
    sim.settle();
    let proxy = "SimulatedProxy";
    let log = [
        "bare",
        "11",
        "Foreign(12)",
        proxy,
        "SimulatedProxy 13",
        "SimulatedProxy 14",
        "heard",
        "bare",
    ];
    assert_eq!(sim.client(client).get(actor).unwrap().log, log);
}

#[derive(Replicate, Default)]
struct Stat<T: Copy> {
    #[replicated(cond = Custom)]
    limit: T,
    #[replicated(range = 0..=100, notify = on_rep_now)]
    now: T,
    before: T,
}

impl<T: Copy> Stat<T> {
    fn on_rep_now(&mut self) {
        self.before = self.now;
    }
}

#[derive(Replicate, Default)]
struct Body {
    #[replicated(location)]
    at: Vec3,
    #[replicated(flatten)]
    health: Stat<u8>,
}

#[derive(Replicate, Default)]
struct Knight {
    #[replicated(cond = Dynamic)]
    plan: u8,
    #[replicated(flatten)]
    body: Body,
    #[replicated]
    squire: Option<NetRef<Self>>,
}

impl Actor for Knight {}

#[test]
fn flattening_takes_in_fields_and_notifies_at_any_depth() {
    let (mut sim, client, knight) = shown(Knight::default());
    sim.server().get_mut(knight).unwrap().body_mut().health.now = 250;
    sim.server().get_mut(knight).unwrap().set_squire(Some(knight));
    sim.settle();
    let copy = sim.client(client).get(knight).unwrap();
    assert_eq!(
        (copy.body.health.now, copy.body.health.before, copy.squire),
        (100, 100, Some(knight))
    );
    assert_eq!(described::<Knight>()[2], "body.health.limit: u8, Custom");
}

#[test]
fn constants_name_the_fields_that_can_be_switched() {
    let (mut sim, client, knight) = shown(Knight::default());
    sim.server().set_field_active(knight, Stat::<u8>::LIMIT_FIELD, false);
    sim.server().set_field_condition(knight, Knight::PLAN_FIELD, Cond::OwnerOnly);
    let mut original = sim.server().get_mut(knight).unwrap();
    original.plan = 1;
    original.body.health.limit = 2;
    original.body.health.now = 3;
    sim.settle();
    let copy = sim.client(client).get(knight).unwrap();
    assert_eq!((copy.plan, copy.body.health.limit, copy.body.health.now), (0, 0, 3));
}

#[derive(Replicate, Default)]
struct Horn {
    #[replicated]
    volume: u8,
}

impl Actor for Horn {}

#[rpcs]
impl Horn {
    #[rpc(multicast)]
    fn honk(&mut self) {}
}

#[test]
fn flattening_brings_the_rpcs() {
    #[derive(Replicate, Default)]
    struct Car {
        #[replicated(flatten)]
        horn: Horn,
    }
    impl Actor for Car {}

    let schema = Game::new("fields").actor::<Car>().actor::<Horn>().schema();
    let car = schema.get::<Car>().unwrap();
    let horn = schema.get::<Horn>().unwrap();
    assert_eq!((car.fields().len(), car.rpcs().len(), horn.rpcs().len()), (1, 1, 1));
}
