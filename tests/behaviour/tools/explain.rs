//! What `explain` says, next to what really happens.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

#[derive(Replicate, Default)]
struct Door {
    #[replicated(location)]
    at: Vec3,
    #[replicated]
    open: bool,
    #[replicated(cond = OwnerOnly)]
    ammo: u8,
    #[replicated(cond = Custom)]
    glow: u8,
    #[replicated(cond = Dynamic)]
    hue: u8,
    #[replicated(cond = InitialOnly)]
    color: u8,
    #[replicated(max_len = 5_000)]
    sign: String,
}

impl Actor for Door {}

#[derive(Replicate, Default)]
struct Lock {
    #[replicated]
    code: u8,
}

impl Subobject for Lock {}

struct Scene {
    sim: Sim,
    client: ClientId,
    door: NetRef<Door>,
}

impl Scene {
    fn new(settings: ActorSettings, link: Link, seed: u64) -> Self {
        let game = Game::new("explain").actor::<Door>().subobject::<Lock>().bandwidth(Some(5_000));
        let mut sim = Sim::dedicated(game.streamed_level("cellar", |_| {}), seed);
        let client = sim.connect(link);
        let door = sim.server().spawn_with(Door::default(), Spawn::new().settings(settings));
        sim.settle();
        Self { sim, client, door }
    }

    fn plain() -> Self {
        Self::new(ActorSettings::new(), Link::perfect(), 0)
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Door)) {
        edit(&mut self.sim.server().get_mut(self.door).unwrap());
    }

    fn copy(&self) -> Option<&Door> {
        self.sim.client_ref(self.client).get(self.door)
    }

    fn summary(&self) -> String {
        self.sim.explain(self.door, self.client).summary
    }

    #[track_caller]
    fn assert_says(&self, words: &str) {
        assert!(self.summary().contains(words), "{:?} lacks {words:?}", self.summary());
    }

    fn field(&self, name: &str) -> (bool, String) {
        let field = self.sim.explain(self.door, self.client).field(name).unwrap().clone();
        (field.is_sent, field.reason)
    }
}

#[test]
fn it_gives_the_distance_and_the_grace_time() {
    let mut scene = Scene::plain();
    assert_eq!(scene.summary(), "relevant: 0 away, cull distance 15,000; up to date");
    scene.edit(|door| door.at.x = 18_200.0);
    scene.sim.run_for(Duration::from_secs(2));
    scene.assert_says("s more: in its grace time, then 18,200 away");
    assert!(scene.copy().is_some());

    scene.sim.run_for(Duration::from_secs(5));
    assert_eq!(scene.summary(), "not relevant: 18,200 away, cull distance 15,000");
    let reason = "`open` is not sent, as the actor is not relevant";
    assert_eq!(scene.field("open"), (false, reason.into()));
    assert!(scene.copy().is_none());
}

#[test]
fn it_names_the_writes_that_dormancy_holds() {
    on_both_links(|link, seed| {
        let held = ActorSettings::new().dormancy(Dormancy::DormantAll).manual_flush();
        let mut scene = Scene::new(held, link, seed);
        scene.assert_says("dormant, and up to date");
        scene.edit(|door| {
            door.open = true;
            door.ammo = 3;
        });
        for _ in 0..2 {
            scene.sim.settle();
            scene.assert_says("dormant, with unsent changes to `open`; call `flush_dormancy`");
            assert!(scene.field("open").1.ends_with("its last change waits for a flush"));
            assert!(!scene.copy().unwrap().open);
            scene.sim.connect(link);
        }
        scene.sim.server().flush_dormancy(scene.door);
        scene.assert_says("changes to `open` are on their way");
        scene.sim.settle();
        scene.assert_says("dormant, and up to date");
        assert!(scene.copy().unwrap().open);

        scene.sim.server().set_hidden(scene.door, true);
        scene.sim.settle();
        scene.assert_says("dormant, with unsent changes");
    });
}

#[test]
fn it_gives_each_field_s_condition_and_the_facts_that_decide_it() {
    let mut scene = Scene::plain();
    let door = scene.door;
    let owner = scene.sim.connect(Link::perfect());
    scene.sim.settle();
    assert_eq!(scene.field("ammo").1, "`ammo` is OwnerOnly, and no player owns the actor");
    let controller = scene.sim.controller(owner);
    let world = scene.sim.server();
    world.set_owner(door, controller);
    world.set_field_active(door, Door::GLOW_FIELD, false);
    world.set_field_condition(door, Door::HUE_FIELD, Cond::SimulatedOnly);
    let lock = world.add_subobject(door, Lock::default());
    world.set_subobject_condition(lock, Cond::NetGroup);
    scene.edit(|door| door.sign = "x".repeat(5_001));
    scene.sim.settle();

    let lock = format!("Lock{}", lock.id());
    let code = format!("{lock}.code");
    let in_lock =
        format!("is in {lock}, which is NetGroup, and the player shares no group with it");
    for (name, is_sent, reason) in [
        ("open", true, "is sent to everyone"),
        ("ammo", false, "is OwnerOnly, and the owner is player 2"),
        ("glow", false, "is Custom, and switched off"),
        (
            "hue",
            true,
            "is Dynamic, at present SimulatedOnly, and the actor is a simulated proxy here",
        ),
        ("color", false, "is InitialOnly, so only the first state has it"),
        (&code, false, &in_lock),
    ] {
        assert_eq!(scene.field(name), (is_sent, format!("`{name}` {reason}")));
    }
    assert!(matches!(scene.field("sign"), (false, reason) if reason.contains("withheld")));
    assert_eq!(scene.sim.explain(door, scene.client).to_string().lines().count(), 9);

    let id = scene.sim.server().refs::<Lock>()[0];
    scene.sim.server().set_subobject_condition(id, Cond::OwnerOnly);
    scene.client = owner;
    let reason = format!("`{code}` is in {lock}, which is OwnerOnly, and the owner is player 2");
    assert_eq!(scene.field(&code), (true, reason));
}

#[test]
fn it_says_what_a_change_waits_for() {
    let slow = Link::perfect().latency(Duration::from_millis(200));
    let mut scene = Scene::new(ActorSettings::new().update_hz(0.2), slow, 0);
    scene.edit(|door| door.open = true);
    scene.sim.step();
    scene.assert_says("changes to `open` wait ");
    scene.assert_says("s for its update rate");
    scene.sim.server().force_update(scene.door);
    scene.sim.step();
    scene.assert_says("changes to `open` are on their way");
    scene.edit(|door| door.sign = "x".repeat(4_000));
    scene.sim.server().force_update(scene.door);
    scene.sim.step();
    scene.assert_says("larger than a packet");
    scene.sim.settle();

    scene.door = scene.sim.server().spawn(Door::default());
    scene.assert_says("it goes with the next send");
    scene.sim.step();
    scene.assert_says("its first state is on its way");
    for at in 0..20 {
        let door = Door { at: Vec3::X * at as f32, sign: "x".repeat(500), ..Door::default() };
        scene.door = scene.sim.server().spawn(door);
    }
    scene.sim.step();
    scene.assert_says("it waits for bandwidth");
}

#[test]
fn it_says_up_to_date_only_when_the_client_is() {
    on_both_links(|link, seed| {
        let mut scene = Scene::new(ActorSettings::new().collides(true), link, seed);
        let door = scene.door;
        let controller = scene.sim.controller(scene.client);
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut lock = None;
        let mut claims = 0;
        for _ in 0..1_500 {
            let world = scene.sim.server();
            match rng.u8(..100) {
                0 => world.set_owner(door, controller),
                1 => world.clear_owner(door),
                2 => world.set_field_active(door, Door::GLOW_FIELD, rng.bool()),
                3 => world.set_hidden(door, rng.bool()),
                4 => match lock.take() {
                    Some(lock) => world.destroy(lock),
                    None => lock = Some(world.add_subobject(door, Lock::default())),
                },
                5 => scene.edit(|door| door.open = !door.open),
                6 => scene.edit(|door| {
                    door.ammo = rng.u8(..);
                    door.glow = rng.u8(..);
                }),
                _ => scene.sim.step(),
            }
            if scene.summary().ends_with("up to date") {
                claims += 1;
                scene.sim.assert_converged();
            }
        }
        assert!(claims > 200, "{claims}");
    });
}

#[test]
fn it_explains_what_is_not_replicated_at_all() {
    let mut scene = Scene::plain();
    scene.sim.server().set_replicates(scene.door, false);
    scene.sim.settle();
    let frozen = "not relevant: it does not replicate; the client keeps a frozen copy";
    assert_eq!(scene.summary(), frozen);
    scene.sim.server().destroy(scene.door);
    scene.assert_says("is not on the server");

    scene.door = scene.sim.server().spawn_with(Door::default(), Spawn::new().level("cellar"));
    scene.sim.settle();
    assert_eq!(scene.summary(), "not relevant: the client has not loaded its level");

    scene.door = scene.sim.server().spawn(Door::default());
    scene.sim.server().tear_off(scene.door);
    scene.sim.settle();
    scene.assert_says("torn off");
    scene.client = scene.sim.connect(Link::perfect());
    assert_eq!(scene.summary(), "player 2 has not finished joining, or has left");
}
