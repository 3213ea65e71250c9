//! `#[rpcs]`: senders, bodies, validators and parameter structs, used from outside their module.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

#[derive(Replicate, Default)]
pub(crate) struct Hero {
    #[replicated]
    name: String,
    log: Vec<String>,
}

impl Actor for Hero {}

#[derive(serde::Serialize, serde::Deserialize, Debug)]
pub(crate) struct Foreign(u32);

mod moves {
    use netcore::{NetRef, Vec3};

    use super::{Foreign, Hero};

    const SHOUTS: u32 = 20;

    #[netcore::rpcs]
    impl super::Hero {
        /// The field `name` has a setter of this name too.
        #[rpc(server, reliable, validate)]
        pub(super) fn set_name(&mut self, #[net(max_len = 8)] mut name: String) {
            name.make_ascii_uppercase();
            self.name = name;
        }

        #[netcore::rpc(server, reliable, validate, rate = 0.5)]
        pub(crate) fn aim(
            &mut self,
            context: &mut netcore::Ctx<'_, Hero>,
            #[net(precision = 0.5)] Vec3 { x, .. }: Vec3,
            _: bool,
            _type: u8,
            ctx: NetRef<Self>,
            #[net(serde)] extra: Foreign,
        ) {
            self.log.push(format!("{x} {} {extra:?}", ctx == context.this()));
        }

        fn aim_validate(&self, at: &Vec3, _: &bool, _: &u8, _: &NetRef<Self>, _: &Foreign) -> bool {
            at.is_finite()
        }

        #[rpc(server, any_client, rate = SHOUTS)]
        pub(crate) fn r#yield(&mut self, _a: u8, a: u8) {
            self.log.push(format!("yield {a}"));
        }

        #[cfg(test)]
        #[rpc(client, reliable)]
        pub(crate) fn tell(&mut self, text: String) {
            self.log.push(text);
        }

        #[cfg(not(test))]
        #[rpc(client, reliable)]
        pub(crate) fn tell(&mut self, _text: Absent) {}

        #[rpc(multicast)]
        fn never_sent(&mut self) {}
    }
}

impl Hero {
    fn set_name_validate(&self, name: &str) -> bool {
        name != self.name
    }
}

fn possessed() -> (Sim, ClientId, NetRef<Hero>) {
    let mut sim = Sim::dedicated(Game::new("rpcs").actor::<Hero>(), 3);
    let client = sim.connect(Link::perfect().loss(0.1));
    sim.settle();
    let controller = sim.controller(client);
    let hero = sim.server().spawn(Hero::default());
    sim.server().possess(controller, hero);
    sim.settle();
    (sim, client, hero)
}

#[test]
fn options_and_names_reach_the_schema() {
    let (mut sim, _, hero) = possessed();
    let rpcs = sim.server().type_of(hero).unwrap().rpcs();
    let mut lines: Vec<_> = rpcs.iter().map(ToString::to_string).collect();
    lines.sort();
    let aim = lines.remove(0);
    assert!(aim.starts_with("aim(arg0: Vec3<"), "{aim}");
    let rest = "arg1: bool, type: u8, ctx: NetRef<Hero>, extra: serde Foreign), \
                server, reliable, validate, rate = 0.5";
    assert!(aim.ends_with(rest), "{aim}");
    let others = [
        "never_sent(), multicast",
        "set_name(name: String up to 8), server, reliable, validate",
        "tell(text: String), client, reliable",
        "yield(a: u8, arg1: u8), server, any_client, rate = 20",
    ];
    assert_eq!(lines, others);
}

#[test]
fn arguments_arrive_in_their_patterns() {
    let (mut sim, client, hero) = possessed();
    let dispatch = sim.client(client).rpc(hero).aim(Vec3::splat(1.6), true, 0, hero, Foreign(7));
    sim.server().rpc(hero).tell("hello".into());
    sim.settle();
    assert_eq!(dispatch, Dispatch::ToServer);
    assert_eq!(sim.server().get(hero).unwrap().log, ["1.5 true Foreign(7)"]);
    assert_eq!(sim.client(client).get(hero).unwrap().log, ["hello"]);
}

#[test]
fn a_validator_in_another_block_guards_its_rpc() {
    let (mut sim, client, hero) = possessed();
    sim.client(client).rpc(hero).set_name("red".into());
    sim.settle();
    assert_eq!(sim.client(client).get(hero).unwrap().name, "RED");

    sim.client(client).rpc(hero).set_name("RED".into());
    sim.settle();
    assert!(sim.disconnect_reason(client).unwrap().to_string().contains("set_name"));
}

#[test]
fn a_setter_and_an_rpc_can_share_a_name() {
    let (mut sim, _, hero) = possessed();
    sim.server().get_mut(hero).unwrap().set_name("red".into());
    assert_eq!(sim.server().get(hero).unwrap().name, "red");
    sim.server().rpc(hero).set_name("blue".into());
    assert_eq!(sim.server().get(hero).unwrap().name, "BLUE");
}

#[test]
fn the_body_and_the_parameter_struct_are_ordinary_items() {
    let mut hero = Hero::default();
    let moves::HeroYieldParams { a, arg1 } = moves::HeroYieldParams { a: 1, arg1: 2 };
    hero.yield_implementation(a, arg1);
    assert_eq!(hero.log, ["yield 2"]);
}

#[test]
fn senders_and_setters_work_from_another_crate() {
    use netcore_tests::library::Bell;

    let mut sim = Sim::dedicated(Game::new("bells").actor::<Bell>(), 3);
    let client = sim.connect(Link::perfect());
    let bell = sim.server().spawn(Bell::default());
    sim.settle();
    sim.server().get_mut(bell).unwrap().set_rings(1);
    sim.client(client).rpc(bell).ring(2);
    sim.settle();
    assert_eq!(sim.client(client).get(bell).unwrap().rings, 3);
}
