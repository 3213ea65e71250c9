//! When the instance runs, and by which time.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, Virtual};
use netcore::sim::{Link, Sim};
use netcore_bevy::prelude::*;
use netcore_bevy::sim::AppSim;

use crate::cast::*;

#[test]
fn what_a_system_does_is_seen_by_the_other_apps_next_update() {
    let mut sim = AppSim::new(game(), 1);
    let server = sim.dedicated(app());
    let client = sim.connect(app(), Link::perfect());
    sim.settle();
    sim.take_log(client);
    let spawn = |mut net: Net| _ = net.spawn(Chest::default());
    sim.app(server).add_systems(Update, spawn.run_if(run_once));
    sim.step();
    assert_eq!(sim.take_log(client), ["added", "gold 0"]);
}

#[test]
fn a_paused_server_stands_still_and_keeps_its_client() {
    let mut sim = AppSim::new(game().timeout(Duration::from_secs(1)), 1);
    let server = sim.dedicated(app());
    let client = sim.connect(app(), lossy());
    sim.settle();
    sim.app(server).world_mut().resource_mut::<Time<Virtual>>().pause();
    let elapsed = sim.world(server).elapsed();
    let chest = sim.world(server).spawn(Chest::default());
    sim.settle();
    assert_eq!(sim.world(server).elapsed(), elapsed);
    assert!(sim.instance(client).is_connected());
    assert!(sim.entity(client, chest).is_some());
}

#[test]
fn it_ticks_in_fixed_steps_if_told_to() {
    let step = Duration::from_millis(250);
    let mut app = app();
    app.add_plugins(NetPlugin::new().tick_in(FixedPostUpdate))
        .insert_resource(Time::<Fixed>::from_duration(step));
    let mut sim = AppSim::new(game(), 1);
    let server = sim.dedicated(app);
    let client = sim.connect(crate::cast::app(), lossy());
    let mut times = Vec::new();
    for _ in 0..60 {
        sim.step();
        times.push(sim.world(server).elapsed());
    }
    times.dedup();
    assert_eq!(times, (0..8).map(|steps| step * steps).collect::<Vec<_>>());
    assert_eq!(sim.world(client).elapsed(), Sim::FRAME * 59);
    assert!(sim.instance(client).is_connected());
}

#[test]
fn a_silent_link_times_out_on_virtual_time() {
    let mut sim = AppSim::new(game().timeout(Duration::from_secs(1)), 1);
    let server = sim.dedicated(app());
    let client = sim.connect(app(), lossy());
    sim.settle();
    sim.take_log(server);
    sim.instance(client).set_link(Link::perfect().loss(1.0));
    sim.run_for(Duration::from_millis(700));
    assert!(sim.take_log(server).is_empty());
    sim.settle();
    assert_eq!(sim.take_log(server), ["left TimedOut"]);
}

#[test]
fn the_seed_decides_the_run() {
    let frames_to_join = |seed| {
        let mut sim = AppSim::new(game(), seed);
        sim.dedicated(App::new());
        let client = sim.connect(App::new(), lossy().loss(0.6));
        sim.run_until(|sim| sim.instance(client).is_connected());
        sim.world(client).elapsed()
    };
    let runs = [1, 2, 3, 4].map(frames_to_join);
    assert_eq!(runs, [1, 2, 3, 4].map(frames_to_join));
    assert!(runs.iter().any(|run| *run != runs[0]));
}
