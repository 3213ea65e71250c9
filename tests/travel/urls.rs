//! URLs as people type them, in a game that has maps.

use netcore::UrlError;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::voyage::*;

fn place(instance: &mut GameInstance, travel: impl Into<Travel>) -> String {
    instance.browse(travel).unwrap();
    let world = instance.world_ref();
    format!("{}{}", world.map_name().unwrap(), world.options())
}

#[test]
fn a_map_is_found_however_it_is_typed() {
    let mut instance = GameInstance::standalone(game());
    for (typed, meant) in [
        ("/Reef", "Reef"),
        ("  /reef  ", "Reef"),
        ("REEF?Tide=Low&calm", "Reef?tide=Low?calm"),
        ("/ Reef ? tide = low ", "Reef?tide=low"),
        ("/île", "Île"),
        ("/%C3%8Ele?name=Zoë", "Île?name=Zo%C3%AB"),
        ("?again", "Île?again"),
        ("/", "Port"),
    ] {
        assert_eq!(place(&mut instance, typed), meant, "{typed:?}");
    }
}

#[test]
fn relative_travel_keeps_the_options_and_absolute_travel_drops_them() {
    let mut instance = GameInstance::standalone(game());
    place(&mut instance, "/Reef?tide=low?wind=3?closed");
    assert_eq!(place(&mut instance, Travel::to("/Cove?WIND=4").relative()), "Cove?tide=low?wind=4");
    assert_eq!(place(&mut instance, "/Cove?rain"), "Cove?rain");
}

#[test]
fn a_bad_url_names_its_cause_and_changes_nothing() {
    let mut instance = GameInstance::standalone(game());
    let pawn = instance.world().local_pawn::<Sailor>();
    let long = format!("/Reef?x={}", "y".repeat(3000));
    for (url, cause) in [
        ("/Atlantis", r#"no map "Atlantis"; its maps are ["Port", "Reef", "Île", "Cove"]"#),
        ("/Re\x1b[2Jef", "control character"),
        ("/Reef?na me=x", "no option name"),
        ("/Reef?x=%zz", "broken escape"),
        ("", "no host"),
        ("example.org:99999", "no port"),
        ("::1", "brackets"),
        ("example.org?token=12", "32 hex digits"),
        (&long, "the limit is 2048"),
    ] {
        let message = instance.browse(url).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains('\x1b'), "{url:?}: {message}");
    }
    assert!(matches!(
        instance.server_travel("example.org:7777"),
        Err(TravelError::UnknownMap { .. })
    ));
    assert_eq!(instance.client_travel("a b"), Err(UrlError::Host("a b".into()).into()));
    instance.tick(ms(10));
    assert_eq!(instance.world().local_pawn(), pawn);
}

#[test]
fn a_name_cannot_add_options() {
    let mut sim = Sim::dedicated(game(), 1);
    let name = "Zoë?admin=1&listen\x1b[31m";
    let url = sim.join_url().parse::<netcore::Url>().unwrap().with_option("name", name).unwrap();
    let client = sim.open(&url.to_string(), Link::perfect());
    sim.settle();
    let options = sim.server_ref().login_options(sim.controller(client)).unwrap();
    assert_eq!(options.iter().collect::<Vec<_>>(), [("name", name)]);
}

#[test]
fn options_alone_mean_the_present_server_on_a_client() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect_with_options("name=Al", Link::perfect());
    sim.settle();
    sim.client(client).client_travel(Travel::to("?team=red").relative()).unwrap();
    sim.settle();
    let options = sim.server_ref().login_options(sim.controller(client)).unwrap();
    assert_eq!(options.to_string(), "?name=Al?team=red");
    assert_eq!(sim.server().controllers().len(), 1);
}

#[test]
#[should_panic(expected = "two maps are named \"reef\"")]
fn two_maps_cannot_differ_by_case_alone() {
    _ = game().map("reef", Map::new());
}

#[test]
#[should_panic(expected = "the default map \"Atlantis\" is none of")]
fn the_default_map_must_be_there() {
    GameInstance::standalone(game().default_map("Atlantis"));
}
