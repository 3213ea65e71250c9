//! Rates, costs and metrics, against what the simulation counted.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_tests::village::{MARKUP, Village, get, inspector};
use serde_json::Value;

/// Both heroes walk in each frame.
fn walk(village: &mut Village, frames: u32) {
    for _ in 0..frames {
        for hero in village.heroes {
            village.sim.server().get_mut(hero).unwrap().at.y += 1.37;
        }
        village.sim.step();
    }
}

fn numbers(series: &Value) -> Vec<f64> {
    series.as_array().unwrap().iter().map(|it| it.as_f64().unwrap_or(0.0)).collect()
}

/// Each series by its name and labels. The format's rules are checked on the way.
fn parse(text: &str) -> BTreeMap<String, f64> {
    let mut family = "";
    let mut series = BTreeMap::new();
    for line in text.lines().filter(|line| !line.starts_with("# HELP ")) {
        let (name, value) = line.rsplit_once(' ').unwrap();
        if let Some(name) = name.strip_prefix("# TYPE ") {
            assert_eq!(value == "counter", name.ends_with("_total"));
            family = name;
        } else {
            assert_eq!(name.split('{').next(), Some(family));
            assert_eq!(series.insert(name.to_owned(), value.parse().unwrap()), None, "{line}");
        }
    }
    series
}

#[test]
fn the_history_adds_up_to_what_was_sent() {
    let mut village = Village::new();
    walk(&mut village, 900);

    let all = get(village.address, "/api/v1/history").json();
    let slow = village.players[1];
    let history = get(village.address, "/api/v1/history?connection=2").json();
    let total = numbers(&history["sent"]).iter().sum::<f64>() / 2.0;
    let share = total / village.sim.bytes_to(slow) as f64;
    assert!((0.96..=1.001).contains(&share), "{share}");
    let last = |series| *numbers(series).last().unwrap();
    assert!((0.2..0.3).contains(&last(&history["ping"]["mean"])));
    assert!((0.1..0.35).contains(&last(&history["loss"]["mean"])));
    assert_eq!(last(&all["ping"]["worst"]), last(&history["ping"]["mean"]));
    assert!(last(&all["sent"]) > last(&history["sent"]));
    assert!(last(&all["ping"]["mean"]) < last(&all["ping"]["worst"]));
    for phase in ["receive", "update", "relevancy", "capture", "send", "inspect"] {
        assert!(numbers(&all["phases"][phase]).iter().sum::<f64>() > 0.0, "{phase}");
    }

    village.sim.run_for(Duration::from_secs(200));
    assert_eq!(numbers(&get(village.address, "/api/v1/history").json()["time"]).len(), 240);
}

#[test]
fn the_status_names_each_player() {
    let status = Village::new().json("status");
    assert_eq!(
        [&status["game"], &status["mode"], &status["map"]],
        ["village", "dedicated", "Green"]
    );
    assert_eq!([0, 1].map(|at| status["connections"][at]["name"].clone()), ["Ada", MARKUP]);
    // Its controller and its hero.
    assert_eq!(status["connections"][0]["relevant_actors"], 2);
    assert_eq!(status["frame_rate"].as_f64().unwrap().round(), 30.0);
}

#[test]
fn costs_have_totals_and_recent_rates() {
    let mut village = Village::new();
    village.sim.client(village.players[0]).rpc(village.heroes[0]).boast("x".repeat(300));
    walk(&mut village, 300);

    let costs = get(village.address, "/api/v1/costs").json();
    let of = |name| {
        let mut costs = costs["costs"].as_array().unwrap().iter();
        let cost = costs.find(|it| it["type"] == "Hero" && it["name"] == name).unwrap();
        ["bytes", "rate", "count_rate"].map(|figure| cost[figure].as_f64().unwrap())
    };
    assert!(matches!(of("boast"), [300.0..310.0, 0.0, 0.0]), "{:?}", of("boast"));
    assert!(matches!(of("motto"), [300.0..320.0, 0.0, 0.0]), "{:?}", of("motto"));
    assert!(matches!(of("at"), [_, 60.0..720.0, 55.0..65.0]), "{:?}", of("at"));
}

#[test]
fn metrics_agree_with_the_statistics() {
    let mut village = Village::new();
    walk(&mut village, 60);
    village.sim.settle();
    village.sim.run_for(Duration::from_secs(1));

    let answer = get(village.address, "/metrics");
    let stats = village.sim.stats();
    assert!(answer.head.contains("text/plain; version=0.0.4"));
    assert!(!answer.body.contains("Ada") && !answer.body.contains("script"));
    let metrics = parse(&answer.body);
    let hero = stats.of_type("Hero").unwrap();
    assert_eq!(metrics["netcore_connections"], 2.0);
    assert_eq!(metrics[r#"netcore_type_bytes_total{type="Hero"}"#], hero.bytes as f64);
    let at = metrics[r#"netcore_field_updates_total{type="Hero",field="at"}"#];
    assert_eq!(at, hero.fields[0].updates as f64);
    let sent = metrics[r#"netcore_connection_sent_bytes_total{seat="0"}"#];
    assert!((0.0..30.0).contains(&(stats.connections[0].bytes_sent as f64 - sent)));
}

#[test]
fn metrics_gain_no_series_as_players_come_and_go() {
    let mut village = Village::new();
    let scrape = |village: &Village| parse(&get(village.address, "/metrics").body);
    let before = scrape(&village);
    let mut player = village.players[0];
    for _ in 0..5 {
        village.sim.disconnect(player);
        village.sim.run_for(Duration::from_secs(1));
        player = village.sim.connect(Link::perfect());
        village.sim.run_for(Duration::from_secs(1));
    }
    let after = scrape(&village);
    assert!(after.keys().eq(before.keys()));
    assert_eq!(after[r#"netcore_connection_number{seat="0"}"#], 7.0);
    assert_eq!(after[r#"netcore_connection_number{seat="1"}"#], 2.0);
}

#[test]
fn labels_are_escaped() {
    let game = Game::new("a\"b\\c").version("1\n2");
    let inspector = inspector();
    let mut sim = Sim::dedicated(game, 1);
    let address = inspector.local_addr();
    sim.set_inspector(inspector);
    sim.step();
    let metrics = parse(&get(address, "/metrics").body);
    assert_eq!(metrics[r#"netcore_info{game="a\"b\\c",version="1\n2",mode="dedicated"}"#], 1.0);
}
