//! An entity for each object, and what the app sees of it.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use netcore::{Travel, Vec3};
use netcore_bevy::prelude::*;

use crate::cast::*;

#[test]
fn spawns_changes_and_removals_show_once_on_both_sides() {
    let (mut sim, server, client) = pair();
    let expect = |sim: &mut netcore_bevy::sim::AppSim, log: &[&str]| {
        sim.settle();
        for app in [server, client] {
            assert_eq!(sim.take_log(app), log, "{app:?}");
            sim.assert_mirrored(app);
        }
    };
    let chest = sim.world(server).spawn(Chest { gold: 3, ..Chest::default() });
    expect(&mut sim, &["added", "gold 3"]);
    expect(&mut sim, &[]);
    sim.world(server).get_mut(chest).unwrap().is_open = true;
    expect(&mut sim, &["changed"]);
    sim.world(server).get_mut(chest).unwrap().gold = 3;
    expect(&mut sim, &[]);
    sim.world(server).destroy(chest);
    expect(&mut sim, &["Destroyed", "despawned"]);

    let fleeting = sim.world(server).spawn(Chest::default());
    sim.world(server).destroy(fleeting);
    expect(&mut sim, &[]);
}

#[test]
fn an_observer_finds_the_entity_complete_and_the_world_free() {
    fn note(
        insert: On<Insert, Replica<Chest>>,
        net: Net,
        chests: Query<(&Replica<Chest>, &Transform, &Children, &Gold)>,
        mut log: ResMut<Log>,
    ) {
        let (chest, transform, children, gold) = chests.get(insert.entity).unwrap();
        assert_eq!(net.entity(chest), Some(insert.entity));
        assert_eq!(net.get(chest).unwrap().gold, gold.0);
        log.0.push(format!("{} at {} with {}", gold.0, transform.translation.x, children.len()));
    }
    let (mut sim, server, client) = pair_of(|| {
        let mut app = app();
        app.add_observer(note);
        app
    });
    let chest = sim.world(server).spawn(Chest { at: Vec3::X * 4.0, gold: 1, is_open: false });
    sim.settle();
    sim.world(server).get_mut(chest).unwrap().gold = 2;
    sim.settle();
    let log = ["1 at 4 with 1", "added", "gold 1", "2 at 4 with 1", "changed", "gold 2"];
    assert_eq!(sim.take_log(client), log);
}

#[test]
fn a_system_calls_an_rpc_and_its_answer_is_a_message() {
    fn deposit(mut net: Net, chests: Query<&Replica<Chest>, Added<Replica<Chest>>>) {
        for chest in chests.iter() {
            net.rpc(chest).deposit(5);
        }
    }
    let (mut sim, server, client) = pair_of(|| {
        let mut app = app();
        app.add_systems(Update, deposit.run_if(is_connected));
        app
    });
    let chest = sim.world(server).spawn(Chest::default());
    sim.settle();
    for app in [server, client] {
        assert_eq!(sim.get(app, chest), Some(&Gold(5)));
        assert_eq!(sim.take_log(app).iter().filter(|line| *line == "clink 5").count(), 1);
    }
}

#[test]
fn subobjects_are_children() {
    let (mut sim, server, client) = pair();
    let chest = sim.world(server).spawn(Chest::default());
    let lid = sim.world(server).subobject::<Lid>(chest).unwrap();
    sim.settle();
    let inner = sim.world(server).add_subobject(lid, Lid::default());
    sim.settle();
    for app in [server, client] {
        let parents = [sim.entity(app, chest), sim.entity(app, lid)];
        let found = [lid, inner].map(|part| sim.get(app, part).map(ChildOf::parent));
        assert_eq!(found, parents);
        assert_eq!(sim.get(app, inner).map(Replica::net_ref), Some(inner));
    }
    sim.world(server).destroy(inner);
    sim.settle();
    assert_eq!(sim.entity(client, inner), None);
    sim.assert_mirrored(client);
}

#[test]
fn owners_and_the_hidden_flag_are_markers() {
    let (mut sim, server, client) = pair();
    let controller = sim.world(server).controllers()[0];
    let chest = sim.world(server).spawn(Chest::default());
    let mut markers_after = |change: &dyn Fn(&mut netcore::World)| {
        change(sim.world(server));
        sim.settle();
        [server, client].map(|app| {
            let is_owned = sim.get::<LocallyOwned>(app, chest).is_some();
            (is_owned, sim.get::<NetHidden>(app, chest).is_some())
        })
    };
    assert_eq!(markers_after(&|_| {}), [(false, false); 2]);
    let owned = markers_after(&|world| world.set_owner(chest, controller));
    assert_eq!(owned, [(false, false), (true, false)]);
    let hidden = markers_after(&|world| world.set_hidden(chest, true));
    assert_eq!(hidden, [(false, true), (true, true)]);
    markers_after(&|world| world.set_hidden(chest, false));
    assert_eq!(markers_after(&|world| world.clear_owner(chest)), [(false, false); 2]);
}

#[test]
fn an_attachment_follows_a_parent_that_comes_and_goes() {
    let (mut sim, server, client) = pair();
    let world = sim.world(server);
    let [parent, rider] = [(); 2].map(|()| world.spawn(Chest::default()));
    world.configure(rider, |settings| settings.always_relevant());
    world.attach(rider, parent);
    for (x, is_near) in [(0.0, true), (1e6, false), (0.0, true)] {
        sim.world(server).get_mut(parent).unwrap().at.x = x;
        sim.settle();
        let entity = sim.entity(client, parent);
        assert_eq!(entity.is_some(), is_near);
        assert_eq!(sim.get(client, rider).map(AttachedTo::entity), entity);
        sim.assert_mirrored(client);
    }
    assert!(sim.take_log(client).contains(&"NoLongerRelevant".into()));
    let rider_entity = sim.entity(client, rider).unwrap();
    assert_eq!(**sim.get::<Attachments>(client, parent).unwrap(), [rider_entity]);

    sim.world(server).detach(rider);
    sim.settle();
    for app in [server, client] {
        assert_eq!(sim.get::<AttachedTo>(app, rider), None);
    }
}

#[test]
fn a_clients_own_actor_is_followed_too() {
    let (mut sim, _, client) = pair();
    let [spark, torch] = [(); 2].map(|()| sim.world(client).spawn_local(Chest::default()));
    sim.step();
    sim.world(client).get_mut(torch).unwrap().at.y = 2.0;
    sim.world(client).attach(spark, torch);
    sim.step();
    assert_eq!(sim.transform(client, torch).translation.y, 2.0);
    let parent = sim.entity(client, torch).unwrap();
    assert_eq!(sim.get(client, spark).map(AttachedTo::entity), Some(parent));
}

#[test]
fn despawning_destroys_an_original_and_a_copy_comes_back() {
    let (mut sim, server, client) = pair();
    let chest = sim.world(server).spawn(Chest { gold: 7, ..Chest::default() });
    let lid = sim.world(server).subobject::<Lid>(chest).unwrap();
    sim.settle();
    for (app, object) in [(client, chest.id()), (server, lid.id())] {
        let entity = sim.entity(app, object).unwrap();
        sim.app(app).world_mut().despawn(entity);
        sim.step();
        assert_ne!(sim.entity(app, object).unwrap(), entity);
        assert_eq!(sim.get(app, chest), Some(&Gold(7)));
        assert_eq!(sim.get(app, lid).map(ChildOf::parent), sim.entity(app, chest));
        sim.assert_mirrored(app);
    }
    let entity = sim.entity(server, chest).unwrap();
    sim.app(server).world_mut().despawn(entity);
    sim.settle();
    assert!(!sim.world(client).contains(chest));
    for app in [server, client] {
        sim.assert_mirrored(app);
    }
}

#[test]
fn entities_follow_hard_and_seamless_travel() {
    for is_seamless in [false, true] {
        let (mut sim, server, client) = pair();
        let controller = sim.world(server).controllers()[0];
        sim.world(server).spawn(Chest::default());
        sim.settle();
        sim.take_log(client);
        let before = sim.entity(client, controller);

        let travel = if is_seamless { Travel::to("/Reef").seamless() } else { Travel::to("/Reef") };
        sim.world(server).server_travel(travel).unwrap();
        for _ in 0..150 {
            sim.step();
            for app in [server, client] {
                sim.assert_mirrored(app);
            }
        }
        assert_eq!(sim.take_log(client)[..3], ["Travel", "despawned", "map Reef"]);
        assert!(sim.instance(client).is_connected());
        assert_eq!(sim.entity(client, controller) == before, is_seamless);
    }
}

#[test]
fn entities_are_right_after_the_feed_overflows() {
    let (mut sim, _, client) = pair();
    let chests = [(); 1024].map(|()| sim.world(client).spawn_local(Chest::default()));
    sim.step();
    let kept = sim.entity(client, chests[1]);
    for _ in 0..=1024 {
        let instance = sim.instance(client);
        for (_, mut chest) in instance.world().iter_mut::<Chest>() {
            chest.is_open = true;
        }
        instance.send();
    }
    sim.world(client).destroy(chests[0]);
    let late = sim.world(client).spawn_local(Chest { gold: 9, ..Chest::default() });
    sim.take_log(client);
    sim.step();
    // Only after an overflow is the reason unknown.
    assert_eq!(sim.take_log(client)[0], "NoLongerRelevant");
    sim.assert_mirrored(client);
    assert_eq!(sim.get(client, late), Some(&Gold(9)));
    assert_eq!(sim.entity(client, chests[1]), kept);
}
