//! Which connections get a field, and what happens when that changes.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

const RED: Group = Group::new(1);
const BLUE: Group = Group::new(2);

macro_rules! sampler {
    ($($field:ident: $cond:ident = $row:literal,)+) => {
        /// A field under each condition.
        #[derive(Replicate, Default)]
        struct Sampler {
            $(#[replicated(cond = $cond)] $field: u8,)+
        }

        impl Sampler {
            fn all(value: u8) -> Self {
                Self { $($field: value,)+ }
            }

            fn values(&self) -> Vec<u8> {
                vec![$(self.$field,)+]
            }
        }

        const TABLE: &[(Cond, &str, &str)] = &[$((Cond::$cond, stringify!($field), $row),)+];
    };
}

// The columns: an owner, an autonomous owner, another player, a replay.
// `y` always, `-` never, `i` with the first state, `p` while physics replicates.
sampler! {
    none: None = "yyyy",
    initial_only: InitialOnly = "iiii",
    owner_only: OwnerOnly = "yy--",
    skip_owner: SkipOwner = "--yy",
    simulated_only: SimulatedOnly = "y-yy",
    autonomous_only: AutonomousOnly = "-y--",
    simulated_or_physics: SimulatedOrPhysics = "ypyy",
    initial_or_owner: InitialOrOwner = "yyii",
    custom: Custom = "yyyy",
    replay_or_owner: ReplayOrOwner = "yy-y",
    replay_only: ReplayOnly = "---y",
    simulated_no_replay: SimulatedOnlyNoReplay = "y-y-",
    physics_no_replay: SimulatedOrPhysicsNoReplay = "ypy-",
    skip_replay: SkipReplay = "yyy-",
    dynamic: Dynamic = "yyyy",
    net_group: NetGroup = "----",
    never: Never = "----",
}

impl Actor for Sampler {}

impl Subobject for Part {}

#[derive(Replicate, Default)]
struct Part {
    #[replicated]
    value: u8,
}

#[derive(Replicate, Default)]
struct Aura {
    #[replicated(cond = Custom)]
    glow: u8,
    #[replicated(cond = Dynamic)]
    hue: u8,
}

#[derive(Replicate, Default)]
struct Mage {
    #[replicated]
    mana: u8,
    #[replicated(flatten)]
    aura: Aura,
    is_cloaked: bool,
    preparations: u32,
    whispers: u32,
}

impl Actor for Mage {
    fn pre_replication(&mut self, ctx: &mut Ctx<Self>) {
        self.preparations += 1;
        ctx.set_field_active(ctx.this(), Aura::GLOW_FIELD, !self.is_cloaked);
    }
}

#[rpcs]
impl Mage {
    #[rpc(multicast, reliable)]
    fn whisper(&mut self) {
        self.whispers += 1;
    }
}

fn start(link: Link, seed: u64) -> (Sim, [ClientId; 3]) {
    let game = Game::new("conditions").actor::<Sampler>().actor::<Mage>().subobject::<Part>();
    let mut sim = Sim::dedicated(game.relevancy_grace(Duration::ZERO), seed);
    let clients = [sim.connect(link), sim.connect(link), sim.connect_replay(link)];
    sim.settle();
    (sim, clients)
}

fn write(sim: &mut Sim, sampler: NetRef<Sampler>, value: u8) {
    *sim.server().get_mut(sampler).unwrap() = Sampler::all(value);
    sim.settle();
    sim.assert_converged();
}

fn copy<T: Replicate>(sim: &Sim, client: ClientId, object: NetRef<T>) -> &T {
    sim.client_ref(client).get(object).unwrap()
}

/// What a field holds that was 1 in the first state, and is 2 now.
fn expected(row: &str, column: usize, physics: bool) -> u8 {
    match row.as_bytes()[column] {
        b'y' => 2,
        b'p' if physics => 2,
        b'i' => 1,
        _ => 0,
    }
}

/// Runs `case` for an actor that is owned or possessed, with and without physics. It gets each
/// client with its column of the table.
fn each_setting(
    case: impl Fn(&mut Sim, &dyn Fn(&mut Sim) -> NetRef<Sampler>, [(ClientId, usize); 3], bool),
) {
    on_both_links(|link, seed| {
        let (mut sim, [owner, other, replay]) = start(link, seed);
        for (possessed, physics) in [(false, false), (true, false), (false, true), (true, true)] {
            let spawn = |sim: &mut Sim| {
                let controller = sim.controller(owner);
                let settings = ActorSettings::new();
                let spawn = Spawn::new().settings(settings.replicates_physics(physics));
                let sampler = sim.server().spawn_with(Sampler::all(1), spawn.owner(controller));
                sim.server().set_autonomous(sampler, possessed);
                sampler
            };
            case(&mut sim, &spawn, [(owner, possessed.into()), (other, 2), (replay, 3)], physics);
        }
    });
}

#[test]
fn the_table_holds_for_declared_conditions_and_explain_agrees() {
    each_setting(|sim, spawn, columns, physics| {
        let sampler = spawn(sim);
        sim.settle();
        write(sim, sampler, 2);
        for (client, column) in columns {
            let explanation = sim.explain(sampler, client);
            for (&(cond, name, row), found) in TABLE.iter().zip(copy(sim, client, sampler).values())
            {
                assert_eq!(found, expected(row, column, physics), "{cond:?}, column {column}");
                assert_eq!(explanation.field(name).unwrap().is_sent, found == 2, "{explanation}");
            }
        }
    });
}

#[test]
fn the_table_holds_for_dynamic_fields_and_for_subobjects() {
    each_setting(|sim, spawn, columns, physics| {
        let objects = TABLE.iter().map(|&(cond, ..)| {
            let sampler = spawn(sim);
            let part = sim.server().add_subobject(sampler, Part { value: 1 });
            sim.server().set_field_condition(sampler, Sampler::DYNAMIC_FIELD, cond);
            sim.server().set_subobject_condition(part, cond);
            (sampler, part)
        });
        let objects: Vec<_> = objects.collect();
        sim.settle();
        for &(sampler, part) in &objects {
            sim.server().get_mut(sampler).unwrap().dynamic = 2;
            sim.server().get_mut(part).unwrap().value = 2;
        }
        sim.settle();
        for (client, column) in columns {
            for (&(cond, _, row), &(sampler, part)) in TABLE.iter().zip(&objects) {
                let value = expected(row, column, physics);
                let part = sim.client_ref(client).get(part).map(|part| part.value);
                let found = (copy(sim, client, sampler).dynamic, part);
                assert_eq!(found, (value, (value > 0).then_some(value)), "{cond:?}, {column}");
            }
        }
        for (sampler, _) in objects {
            sim.server().destroy(sampler);
        }
    });
}

#[test]
fn a_new_owner_gets_the_current_values_and_the_old_one_keeps_its_last() {
    on_both_links(|link, seed| {
        let (mut sim, [first, second, _]) = start(link, seed);
        let controllers = [first, second].map(|client| sim.controller(client));
        let sampler = sim.server().spawn(Sampler::all(1));
        sim.server().possess(controllers[0], sampler);
        sim.settle();
        write(&mut sim, sampler, 2);
        let seen = |sim: &Sim, client| {
            let it = copy(sim, client, sampler);
            [
                it.owner_only,
                it.autonomous_only,
                it.initial_or_owner,
                it.skip_owner,
                it.simulated_only,
            ]
        };

        sim.server().possess(controllers[1], sampler);
        sim.settle();
        assert_eq!([seen(&sim, first), seen(&sim, second)], [[2; 5]; 2]);
        write(&mut sim, sampler, 3);
        assert_eq!([seen(&sim, first), seen(&sim, second)], [[2, 2, 2, 3, 3], [3, 3, 3, 2, 2]]);

        // A write in the tick of the change belongs to the new owner.
        sim.server().possess(controllers[0], sampler);
        write(&mut sim, sampler, 4);
        assert_eq!([seen(&sim, first), seen(&sim, second)], [[4, 4, 4, 3, 3], [3, 3, 3, 4, 4]]);
        assert_eq!(copy(&sim, first, sampler).initial_only, 1);
    });
}

#[test]
fn physics_can_be_switched() {
    on_both_links(|link, seed| {
        let (mut sim, [driver, _, replay]) = start(link, seed);
        let controller = sim.controller(driver);
        let sampler = sim.server().spawn(Sampler::all(1));
        sim.server().possess(controller, sampler);
        sim.settle();
        let seen = |sim: &Sim, client| {
            let it = copy(sim, client, sampler);
            [it.simulated_or_physics, it.physics_no_replay]
        };
        sim.server().configure(sampler, |settings| settings.replicates_physics(true));
        sim.settle();
        assert_eq!([seen(&sim, driver), seen(&sim, replay)], [[1, 1], [1, 0]]);
        sim.server().configure(sampler, |settings| settings.replicates_physics(false));
        write(&mut sim, sampler, 2);
        assert_eq!([seen(&sim, driver), seen(&sim, replay)], [[1, 1], [2, 0]]);
    });
}

#[test]
fn an_initial_field_is_sent_again_on_coming_back_and_to_a_late_joiner() {
    on_both_links(|link, seed| {
        let (mut sim, [client, ..]) = start(link, seed);
        let sampler = sim.server().spawn(Sampler::all(1));
        sim.settle();
        write(&mut sim, sampler, 2);
        let late = sim.connect(link);
        sim.settle();
        assert_eq!([client, late].map(|it| copy(&sim, it, sampler).initial_only), [1, 2]);
        for hidden in [true, false] {
            sim.server().set_hidden(sampler, hidden);
            sim.settle();
        }
        assert_eq!(copy(&sim, client, sampler).initial_only, 2);
    });
}

#[test]
fn a_custom_field_is_switched_for_one_actor() {
    on_both_links(|link, seed| {
        let (mut sim, [client, ..]) = start(link, seed);
        let both = [(); 2].map(|()| sim.server().spawn(Sampler::all(1)));
        sim.settle();
        sim.server().set_field_active(both[0], Sampler::CUSTOM_FIELD, false);
        for sampler in both {
            write(&mut sim, sampler, 2);
        }
        let late = sim.connect(link);
        sim.settle();
        let seen = |sim: &Sim, client| both.map(|it| copy(sim, client, it).custom);
        assert_eq!([seen(&sim, client), seen(&sim, late)], [[1, 2], [0, 2]]);

        sim.server().set_field_active(both[0], Sampler::CUSTOM_FIELD, true);
        sim.settle();
        assert_eq!([seen(&sim, client), seen(&sim, late)], [[2, 2]; 2]);
    });
}

#[test]
fn a_flattened_field_is_switched_by_its_own_struct_s_handle() {
    on_both_links(|link, seed| {
        let (mut sim, [owner, other, _]) = start(link, seed);
        let spawn = Spawn::new().owner(sim.controller(owner));
        let mage = Mage { aura: Aura { glow: 1, hue: 1 }, is_cloaked: true, ..Mage::default() };
        let mage = sim.server().spawn_with(mage, spawn);
        for (cond, hue, seen) in [
            (Cond::OwnerOnly, 1, [1, 0]),
            (Cond::Never, 2, [1, 0]),
            (Cond::SkipOwner, 2, [1, 2]),
            (Cond::None, 2, [2, 2]),
        ] {
            sim.server().set_field_condition(mage, Aura::HUE_FIELD, cond);
            sim.server().get_mut(mage).unwrap().aura.hue = hue;
            sim.settle();
            assert_eq!([owner, other].map(|it| copy(&sim, it, mage).aura.hue), seen, "{cond:?}");
        }
        assert_eq!(copy(&sim, owner, mage).aura.glow, 0);
        sim.server().get_mut(mage).unwrap().is_cloaked = false;
        sim.settle();
        assert_eq!(copy(&sim, owner, mage).aura.glow, 1);
    });
}

#[test]
fn a_handle_of_another_type_or_a_switch_on_a_client_only_warns() {
    let logs = Logs::capture();
    let (mut sim, [client, ..]) = start(Link::perfect(), 0);
    let sampler = sim.server().spawn(Sampler::all(1));
    sim.settle();
    sim.server().set_field_active(sampler, Aura::GLOW_FIELD, false);
    sim.client(client).set_field_condition(sampler, Sampler::DYNAMIC_FIELD, Cond::Never);
    write(&mut sim, sampler, 2);
    let it = copy(&sim, client, sampler);
    assert_eq!([it.none, it.custom, it.dynamic], [2; 3]);
    logs.assert_once(&["set_field_active", "another type"]);
    logs.assert_once(&["set_field_condition", "only the server"]);
}

#[test]
fn pre_replication_runs_once_a_send_and_only_on_the_server() {
    let (mut sim, [client, ..]) = start(Link::perfect(), 0);
    let mage = sim.server().spawn(Mage::default());
    for frame in 1..=10 {
        sim.server().get_mut(mage).unwrap().mana += 1;
        sim.step();
        assert_eq!(sim.server().get(mage).unwrap().preparations, frame);
    }
    assert_eq!(copy(&sim, client, mage).preparations, 0);
}

#[test]
fn pre_replication_runs_before_a_send_that_is_out_of_turn() {
    let causes: [fn(&mut Sim, NetRef<Mage>, ClientId); 4] = [
        |sim, mage, _| sim.server().force_update(mage),
        |sim, mage, _| _ = sim.server().rpc(mage).whisper(),
        |sim, mage, client| {
            let controller = sim.controller(client);
            sim.server().set_owner(mage, controller);
        },
        |sim, _, _| _ = sim.connect(Link::perfect()),
    ];
    let leaks = causes.map(|cause| {
        let (mut sim, [client, ..]) = start(Link::perfect(), 0);
        let slow = Spawn::new().settings(ActorSettings::new().update_hz(0.1));
        let mage = sim.server().spawn_with(Mage::default(), slow);
        sim.settle();
        let aura = Aura { glow: 9, hue: 0 };
        *sim.server().get_mut(mage).unwrap() = Mage { aura, is_cloaked: true, ..Mage::default() };
        cause(&mut sim, mage, client);
        sim.settle();
        copy(&sim, client, mage).aura.glow
    });
    assert_eq!(leaks, [0; 4]);
}

#[test]
fn a_group_field_follows_both_the_player_and_the_object() {
    on_both_links(|link, seed| {
        let (mut sim, [red, blue, _]) = start(link, seed);
        let controllers = [red, blue].map(|client| sim.controller(client));
        let sampler = sim.server().spawn(Sampler::all(1));
        sim.server().join_group(controllers[0], RED);
        sim.server().join_group(controllers[1], BLUE);
        let check = |sim: &mut Sim, value, seen: [u8; 2]| {
            write(sim, sampler, value);
            assert_eq!([red, blue].map(|it| copy(sim, it, sampler).net_group), seen);
        };
        check(&mut sim, 1, [0, 0]);
        sim.server().join_group(sampler, RED);
        check(&mut sim, 1, [1, 0]);
        sim.server().leave_group(sampler, RED);
        sim.server().join_group(sampler, BLUE);
        check(&mut sim, 2, [1, 2]);
        sim.server().join_group(controllers[0], BLUE);
        check(&mut sim, 2, [2, 2]);
        sim.server().leave_group(controllers[1], BLUE);
        check(&mut sim, 3, [3, 2]);
        assert_eq!(sim.server().groups(controllers[0]), [RED, BLUE]);
    });
}

#[test]
fn a_multicast_to_a_group_runs_on_the_server_and_for_its_players() {
    on_both_links(|link, seed| {
        let (mut sim, clients) = start(link, seed);
        let controller = sim.controller(clients[0]);
        let mage = sim.server().spawn(Mage::default());
        sim.server().join_group(controller, RED);
        assert_eq!(sim.server().rpc_to_group(mage, RED).whisper(), Dispatch::Multicast);
        sim.server().rpc_to_group(mage, BLUE).whisper();
        sim.settle();
        assert_eq!(clients.map(|client| copy(&sim, client, mage).whispers), [1, 0, 0]);
        assert_eq!(sim.server().get(mage).unwrap().whispers, 2);
    });
}

#[test]
fn each_object_has_a_group_of_its_own() {
    let mut sim = Sim::dedicated(Game::new("groups").actor::<Sampler>(), 1);
    let mut groups = std::collections::BTreeSet::from([RED, BLUE, Group::new(0)]);
    // Later objects take the places of earlier ones.
    for _ in 0..20 {
        let world = sim.server();
        let [one, other] = [(); 2].map(|()| world.spawn(Sampler::default()));
        assert!(groups.insert(Group::of(one)) && groups.insert(Group::of(other)));
        world.join_group(other, Group::of(one));
        assert_eq!(world.members_of(Group::of(one)), [other.id()]);
        assert_eq!([one, other].map(|it| world.is_in_group(it, Group::of(one))), [false, true]);
        world.destroy(other);
        assert!(world.members_of(Group::of(one)).is_empty());
        sim.step();
    }
}
