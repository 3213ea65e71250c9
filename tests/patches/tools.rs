//! Explanations, statistics, the inspector, replays and sessions, on a server with clients of two builds.

use std::time::Duration;

use netcore::replay::{Playback, Recording, Replay};
use netcore::session::{Search, SessionSettings, Sessions};
use netcore::sim::{Link, Sim};
use netcore_tests::village::{get, id, inspector, while_running};

use crate::new::{Dragon, Hero, Item};
use crate::{Mixed, new, old, shipped};

#[test]
fn an_explanation_names_what_the_clients_build_lacks() {
    let mut game = Mixed::start(Link::perfect(), 0);
    let dragon = game.sim.server().spawn(Dragon::default());
    let hero = game.spawn_hero(Hero::default());
    game.sim.server().get_mut(hero).unwrap().stats.luck = 3;
    game.settle();

    let summary = game.sim.explain(dragon, game.old).summary;
    assert_eq!(summary, "not relevant: its type is not in the client's build");
    let explanation = game.sim.explain(hero, game.old);
    assert!(explanation.summary.ends_with("up to date"), "{explanation}");
    let reason = &explanation.field("shield").unwrap().reason;
    assert_eq!(reason, "`shield` is not sent, as it is not in the client's build");
    assert!(explanation.field("health").unwrap().is_sent);
    assert!(game.sim.explain(hero, game.new).field("shield").unwrap().is_sent);
}

#[test]
fn the_inspector_explains_an_actor_for_an_old_client() {
    let mut game = Mixed::start(Link::perfect(), 0);
    let inspector = inspector();
    let address = inspector.local_addr();
    game.sim.set_inspector(inspector);
    let hero = id(game.spawn_hero(Hero::default()));
    let mut explained_for = |connection: u8| {
        let path = format!("/api/v1/actors/{hero}?connection={connection}");
        while_running(|| game.sim.step(), || get(address, &path)).json().to_string()
    };
    assert!(explained_for(1).contains("not in the client's build"));
    assert!(!explained_for(2).contains("not in the client's build"));
}

#[test]
fn a_divergence_of_an_old_client_is_found() {
    let mut game = Mixed::start(Link::perfect(), 0);
    let hero = game.spawn_hero(Hero::default()).id().cast::<old::Hero>();
    game.sim.client(game.old).get_mut(hero).unwrap().mana.0 = 1;
    assert_eq!(game.sim.check_converged(game.old), Ok(()));
    game.sim.client(game.old).get_mut(hero).unwrap().held.count = 8;
    let divergence = game.sim.check_converged(game.old).unwrap_err().to_string();
    assert!(divergence.contains("`held`") && divergence.contains("count: 8"), "{divergence}");
}

#[test]
fn costs_are_counted_under_the_servers_names() {
    let mut game = Mixed::of(old::game(), new::game().detailed_stats(), Link::perfect(), 0);
    let hero = game.spawn_hero(Hero::default());
    let counts = |sim: &Sim| {
        let stats = sim.stats();
        let hero = stats.types.iter().find(|it| it.name == "Hero").unwrap();
        let count = |name| hero.fields.iter().find(|it| it.name == name).unwrap().updates;
        [count("shield"), count("health"), count("stats")]
    };
    assert_eq!(counts(&game.sim), [1, 2, 2]);
    let mut written = game.sim.server().get_mut(hero).unwrap();
    written.shield = 1;
    written.stats.strength = 1;
    game.settle();
    assert_eq!(counts(&game.sim), [2, 2, 4]);
}

#[test]
fn a_replay_has_the_servers_build_and_its_schema_can_be_accepted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mixed.replay");
    let mut game = Mixed::start(Link::perfect(), 0);
    let recording = Recording::start(game.sim.server(), &path).unwrap();
    let hero = game.spawn_hero(Hero { shield: 4, held: Item::of(1, 2), ..Hero::default() });
    recording.finish().unwrap();

    let mut playback = Playback::new(new::game(), Replay::open(&path).unwrap()).unwrap();
    playback.seek(Duration::MAX).unwrap();
    let played = playback.world_ref().get(hero).unwrap();
    assert_eq!((played.shield, &played.held), (4, &Item::of(1, 2)));
    assert_eq!(playback.skipped(), []);

    let recorded = netcore::replay::ExportedSchema::open(&path).unwrap();
    let mut sim = Sim::dedicated(new::game().version("1.2").accepts(recorded), 0);
    let client = sim.connect_with(new::game(), Link::perfect());
    sim.settle();
    assert_eq!(sim.disconnect_reason(client), None);
}

#[test]
fn a_search_finds_the_servers_that_accept_the_searcher() {
    let game = new::game().accepts(shipped(&old::game().version("1.0 beta")));
    let mut sim = Sim::dedicated(game.accepts(shipped(&old::game())), 0);
    let host = sim.server_sessions();
    sim.wait(host.create(SessionSettings::new("patched"))).unwrap();

    let finds = |sim: &mut Sim, version: &str| {
        let client = sim.connect_with(old::game().version(version), Link::perfect());
        let sessions: Sessions = sim.sessions(client);
        sim.wait(sessions.find(Search::new())).unwrap().len()
    };
    let found = ["1.1", "1.0", "1.0 beta", "beta", "1", ""].map(|it| finds(&mut sim, it));
    assert_eq!(found, [1, 1, 1, 0, 0, 0]);

    sim.wait(host.update(SessionSettings::new("patched").build_id("private"))).unwrap();
    assert_eq!(finds(&mut sim, "1.0"), 0);
}
