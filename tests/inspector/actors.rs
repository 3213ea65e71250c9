//! The list of actors, one actor, and the map.

use netcore::prelude::*;
use netcore_tests::village::{Sword, Tree, Village, get, id, inspector, while_running};
use serde_json::{Value, json};

fn found(village: &mut Village, query: &str) -> Vec<String> {
    let list = village.json(&format!("actors?{query}"));
    list["actors"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap().into()).collect()
}

fn value<'a>(actor: &'a Value, field: &str) -> &'a str {
    let fields = actor["fields"].as_array().unwrap();
    fields.iter().find(|it| it["name"] == field).unwrap()["value"].as_str().unwrap()
}

#[test]
fn an_actor_is_listed_with_its_facts_and_live_values() {
    let mut village = Village::new();
    let hero = village.heroes[1];
    village.sim.server().get_mut(hero).unwrap().health = 61;

    let row = &village.json(&format!("actors?search=%23{}&connection=1", id(hero)))["actors"][0];
    let controller = id(village.sim.controller(village.players[1]));
    assert_eq!([&row["type"], &row["owner"]], ["Hero", &controller]);
    assert_eq!([&row["role"], &row["remote_role"]], ["authority", "autonomous"]);
    assert_eq!([&row["dormancy"], &row["visibility"]], ["awake", "absent"]);
    assert_eq!((&row["connection"], &row["location"]), (&json!(2), &json!([20_000.0, 0.0, 0.0])));
    assert_eq!([value(row, "health"), value(row, "motto")], ["61", "\"\""]);
}

#[test]
fn a_field_with_a_carrier_is_shown_as_that() {
    #[derive(Replicate, Default)]
    struct Beacon {
        #[replicated(via = [f32; 2])]
        at: Vec2,
        #[replicated]
        last_call: Option<Result<std::net::Ipv4Addr, Box<str>>>,
    }

    impl Actor for Beacon {}

    let mut sim = netcore::sim::Sim::dedicated(Game::new("beacons").actor::<Beacon>(), 1);
    let inspector = inspector();
    let address = inspector.local_addr();
    sim.set_inspector(inspector);
    sim.server().spawn(Beacon { at: Vec2::new(1.5, 2.0), last_call: Some(Err("busy".into())) });

    let list = while_running(|| sim.step(), || get(address, "/api/v1/actors?search=beacon")).json();
    let row = &list["actors"][0];
    assert_eq!(value(row, "at"), "[1.5, 2.0]");
    assert_eq!(value(row, "last_call"), r#"Some(Err { 0: "busy" })"#);
}

#[test]
fn a_search_finds_types_players_ids_states_and_values() {
    let mut village = Village::new();
    let [ada, other] = village.heroes.map(id);
    let tree = id(village.sim.server().spawn(Tree { at: Vec3::ZERO, apples: 7 }));
    village.sim.server().get_mut(village.heroes[0]).unwrap().health = 15;
    village.sim.server().get_mut(village.heroes[0]).unwrap().motto = "Onward".into();
    let controller = id(village.sim.controller(village.players[0]));

    for (search, expected) in [
        ("HER", vec![&ada, &other]),
        ("type:her", vec![]),
        ("type:Hero+ada", vec![&ada]),
        ("dormant", vec![&tree]),
        (controller.as_str(), vec![&controller, &ada]),
        ("health=100", vec![&other]),
        ("health%3C20", vec![&ada]),
        ("health%3E20+ada", vec![]),
        ("motto~WARD", vec![&ada]),
        ("motto=onward", vec![&ada]),
        ("relevant+hero&connection=2", vec![&other]),
        ("hero&sort=-id", vec![&other, &ada]),
        ("hero&sort=visibility&connection=2", vec![&other, &ada]),
        ("hero&offset=1&limit=1", vec![&other]),
        ("hero&offset=18446744073709551615", vec![]),
    ] {
        let found = found(&mut village, &format!("search={search}"));
        assert_eq!(found.iter().collect::<Vec<_>>(), expected, "{search}");
    }
}

#[test]
fn an_actor_is_explained_as_the_game_explains_it() {
    let mut village = Village::new();
    let hero = village.heroes[1];
    let sword = village.sim.server().add_subobject(hero, Sword { notches: vec![3, 4] });
    village.sim.settle();

    // A subobject stands for its actor.
    let actor = village.json(&format!("actors/{}?connection=1", id(sword)));
    assert_eq!(actor["id"], id(hero));
    assert_eq!(value(&actor, &format!("{sword:?}.notches")), "[3, 4]");
    let shown = &actor["explanation"];
    let why = village.sim.explain(hero, village.players[0]);
    assert_eq!(shown["summary"], "not relevant: 20,000 away, cull distance 15,000");
    assert_eq!(shown["fields"][2]["reason"], why.field("ammo").unwrap().reason);

    let own = village.json(&format!("actors/{}?connection=2", id(hero)));
    assert_eq!(own["explanation"]["is_relevant"], true);
    village.sim.server().destroy(hero);
    village.sim.settle();
    assert_eq!(village.get(&format!("/api/v1/actors/{}", id(hero))).status, 404);
}

#[test]
fn a_long_value_is_cut_and_a_huge_one_is_not_encoded() {
    let mut village = Village::new();
    let hero = village.heroes[0];
    let [long, huge] = [1_000, 100_000]
        .map(|len| village.sim.server().add_subobject(hero, Sword { notches: vec![1; len] }));
    let actor = village.json(&format!("actors/{}", id(hero)));
    assert_eq!(value(&actor, &format!("{long:?}.notches")).chars().count(), 401);
    assert_eq!(value(&actor, &format!("{huge:?}.notches")), "<over 64 KiB>");
}

#[test]
fn the_map_says_what_the_player_has() {
    let mut village = Village::new();
    let tree = village.sim.server().spawn(Tree { at: Vec3::Y * 500.0, apples: 0 });
    village.sim.settle();
    village.sim.server().get_mut(village.heroes[0]).unwrap().at = Vec3::X * -40_000.0;
    village.sim.server().spawn(Tree { at: Vec3::NAN, apples: 0 });
    village.sim.settle();

    let map = village.json("map?connection=1");
    let [ada, other] = village.heroes.map(id);
    let types = map["types"].as_array().unwrap();
    let [hero, wood] = ["Hero", "Tree"].map(|name| types.iter().position(|it| it == name));
    let expected = json!([
        [ada, hero, -40_000.0, 0.0, 0.0, 2],
        [other, hero, 20_000.0, 0.0, 0.0, 0],
        [id(tree), wood, 0.0, 500.0, 0.0, 1],
    ]);
    assert_eq!(map["actors"], expected);
    assert!(village.sim.client(village.players[0]).contains(tree));
    assert_eq!(map["eyes"], json!([{ "target": ada, "location": [-40_000.0, 0.0, 0.0] }]));
    assert_eq!(map["cull_distance"], 15_000.0);
}

#[test]
fn a_large_world_is_read_whole_over_several_frames() {
    let mut village = Village::new();
    village.plant(50_000);
    let address = village.address;
    let mut frames = 0;
    let frame = || {
        village.sim.step();
        frames += 1;
    };
    let path = "/api/v1/actors?search=apples%3E49997&limit=1000";
    let list = while_running(frame, || get(address, path)).json();

    assert_eq!((&list["types"]["Tree"], &list["found"]), (&json!(50_000), &json!(2)));
    assert_eq!(value(&list["actors"][1], "apples"), "49999");
    assert!(frames > 5, "all was read in {frames} frames");
    assert_eq!(found(&mut village, "limit=1000").len(), 200);
    assert_eq!(village.json("map")["actors"].as_array().unwrap().len(), 50_002);
}
