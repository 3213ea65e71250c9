//! Instances that come and go, and the players and servers that do.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use netcore::GameInstance;
use netcore_bevy::prelude::*;
use netcore_bevy::sim::{AppId, AppSim};

use crate::cast::*;

/// `is_server`, `is_client` and `is_connected`.
fn conditions(sim: &mut AppSim, app: AppId) -> [bool; 3] {
    let world = sim.app(app).world_mut();
    [is_server, is_client, is_connected].map(|condition| world.run_system_once(condition).unwrap())
}

fn entity_count(sim: &mut AppSim, app: AppId) -> usize {
    let world = sim.app(app).world_mut();
    world.query::<&NetObject>().iter(world).count()
}

fn with_a_chest() -> GameInstance {
    GameInstance::standalone(game().on_start(|world| _ = world.spawn(Chest::default())))
}

#[test]
fn joins_leaves_and_disconnects_are_messages() {
    let mut sim = AppSim::new(game(), 1);
    let server = sim.listen(app());
    let client = sim.connect(app(), lossy());
    assert_eq!(conditions(&mut sim, client), [false, true, false]);
    sim.settle();
    assert_eq!(sim.take_log(server), ["map Cave", "joined", "joined"]);
    assert_eq!(sim.take_log(client), ["map Cave", "joined"]);
    assert_eq!(conditions(&mut sim, server), [true, false, false]);
    assert_eq!(conditions(&mut sim, client), [false, true, true]);

    sim.world(server).spawn(Chest::default());
    sim.settle();
    sim.take_log(server);
    sim.take_log(client);
    let guest = sim.world(server).controllers()[1];
    sim.world(server).kick(guest, "bye");
    sim.settle();
    assert_eq!(sim.take_log(server), [r#"left Kicked("bye")"#]);
    // It goes home to the default map, where it is its own server.
    let log = ["Disconnected", "despawned", r#"lost Kicked("bye")"#, "map Cave", "joined"];
    assert_eq!(sim.take_log(client), log);
    assert_eq!(conditions(&mut sim, client), [true, false, false]);
    sim.assert_mirrored(client);

    sim.world(client).browse("/Cave?listen=7777").unwrap();
    sim.step();
    assert_eq!(sim.take_log(client), ["travel failed"]);
}

#[test]
fn an_app_starts_without_an_instance_and_joins_from_a_system() {
    #[derive(Resource, Default)]
    struct Runs(u32);

    let mut sim = AppSim::new(game(), 1);
    let server = sim.dedicated(app());
    let menu = sim.add(app());
    let count = |_: Net, mut runs: ResMut<Runs>| runs.0 += 1;
    sim.app(menu).init_resource::<Runs>().add_systems(Update, count);
    let chest = sim.world(server).spawn(Chest::default());
    sim.settle();
    assert_eq!(sim.app(menu).world().resource::<Runs>().0, 0);
    assert_eq!(conditions(&mut sim, menu), [false; 3]);

    let network = sim.network();
    let url = sim.join_url();
    let join = move |mut commands: Commands, net: Option<Net>| {
        if net.is_none() {
            commands
                .insert_instance(GameInstance::open_over(game(), network.clone(), &url).unwrap());
        }
    };
    sim.app(menu).add_systems(Update, join.run_if(run_once));
    sim.run_until(|sim| sim.entity(menu, chest).is_some());
    assert!(sim.app(menu).world().resource::<Runs>().0 > 0);

    sim.settle();
    sim.take_log(server);
    sim.take_log(menu);
    sim.app(menu).remove_instance();
    assert_eq!((entity_count(&mut sim, menu), conditions(&mut sim, menu)), (0, [false; 3]));
    sim.settle();
    assert_eq!(sim.take_log(menu), ["Disconnected", "despawned"]);
    assert_eq!(sim.take_log(server), ["left Left"]);
}

#[test]
fn another_instance_gets_new_entities_for_the_same_ids() {
    let mut sim = AppSim::new(game(), 1);
    let app = sim.add(app());
    let [first, second] = [(); 2].map(|()| {
        sim.app(app).insert_instance(with_a_chest());
        sim.step();
        sim.assert_mirrored(app);
        let chest = sim.world(app).single::<Chest>().unwrap();
        (chest, sim.entity(app, chest))
    });
    assert_eq!(first.0, second.0);
    assert_ne!(first.1, second.1);
}

#[test]
fn an_observer_may_remove_the_instance_in_the_middle_of_the_spawns() {
    let mut sim = AppSim::new(game(), 1);
    let app = sim.add(app());
    let quit = |_: On<Add, NetObject>, mut commands: Commands| _ = commands.remove_instance();
    sim.app(app).add_observer(quit).insert_instance(with_a_chest());
    sim.step();
    assert_eq!((entity_count(&mut sim, app), conditions(&mut sim, app)), (0, [false; 3]));
}

#[test]
fn an_exit_in_the_last_schedule_says_goodbye() {
    let (mut sim, server, client) = pair();
    let exit = |mut exits: MessageWriter<AppExit>| _ = exits.write(AppExit::Success);
    sim.app(server).add_systems(Last, exit);
    sim.app(server).update();
    assert_eq!(conditions(&mut sim, server), [false; 3]);
    sim.settle();
    assert_eq!(sim.take_log(client)[0], r#"lost ServerShutdown("")"#);
}
