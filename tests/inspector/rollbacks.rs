//! A client's rollbacks, as a route and as a metric.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Link;
use netcore_tests::parrot::Aviary;
use netcore_tests::village::{MARKUP, Village, get, id};
use serde_json::{Value, json};

fn rollbacks(aviary: &Aviary) -> Value {
    get(aviary.address, "/api/v1/rollbacks").json()
}

#[test]
fn a_rollback_is_listed_with_its_reason() {
    let mut aviary = Aviary::new(Link::perfect());
    assert_eq!(rollbacks(&aviary), json!({ "count": 0, "recent": [] }));
    aviary.teach(MARKUP);

    let rollback = aviary.sim.client(aviary.client).recent_rollbacks().pop().unwrap();
    let listed = rollbacks(&aviary);
    let time = listed["recent"][0]["time"].as_f64().unwrap();
    assert!((time - rollback.time.as_secs_f64()).abs() < 1e-6);
    let expected = json!({
        "tick": rollback.tick,
        "time": time,
        "object": id(aviary.parrot),
        "type": "Parrot",
        "field": "phrase",
        "predicted": "\"\"",
        "server": format!("{MARKUP:?}"),
        "replayed_ticks": rollback.replayed_ticks,
        "snapped": false,
    });
    assert_eq!(listed, json!({ "count": 1, "recent": [expected] }));
}

#[test]
fn the_last_64_are_listed_newest_first_and_all_are_counted() {
    let mut aviary = Aviary::new(Link::perfect());
    for number in 1..=70 {
        aviary.teach(&format!("phrase {number}"));
    }
    let listed = rollbacks(&aviary);
    let recent = listed["recent"].as_array().unwrap();
    assert_eq!((listed["count"].as_u64(), recent.len()), (Some(70), 64));
    assert_eq!([&recent[0]["server"], &recent[63]["server"]], ["\"phrase 70\"", "\"phrase 7\""]);

    let metrics = get(aviary.address, "/metrics").body;
    assert!(
        metrics.contains("# TYPE netcore_rollbacks_total counter\nnetcore_rollbacks_total 70\n")
    );
    assert!(!metrics.contains("phrase 7"));
}

#[test]
fn a_long_value_is_cut() {
    let mut aviary = Aviary::new(Link::perfect());
    aviary.teach(&"é".repeat(1000));
    let length = rollbacks(&aviary)["recent"][0]["server"].as_str().unwrap().chars().count();
    assert!((300..=410).contains(&length), "{length}");
}

#[test]
fn a_snap_is_marked() {
    let mut aviary = Aviary::new(Link::perfect().latency(Duration::from_millis(800)));
    aviary.teach("late");
    assert_eq!(rollbacks(&aviary)["recent"][0]["snapped"], true);
}

#[test]
fn a_server_has_none() {
    let village = Village::new();
    let listed = get(village.address, "/api/v1/rollbacks").json();
    assert_eq!(listed, json!({ "count": 0, "recent": [] }));
    assert!(!get(village.address, "/metrics").body.contains("rollbacks"));
}
