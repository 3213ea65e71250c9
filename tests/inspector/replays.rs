//! The inspector on a file.

use std::io::Cursor;

use netcore::replay::Replay;
use netcore_tests::village::{get, id, inspector, recorded_duel};

#[test]
fn a_replay_is_shown_at_any_moment_in_any_order() {
    let (file, hero) = recorded_duel("moments");
    let replay = Replay::from_reader(Cursor::new(file)).unwrap();
    let mut progress = Vec::new();
    let duration = replay.duration();
    let shown = inspector().show_replay(replay, |time| progress.push(time)).unwrap();
    assert!(progress.is_sorted() && progress.last() == Some(&duration));
    let ask = |path: &str| get(shown.local_addr(), &format!("/api/v1/{path}"));

    let status = ask("status").json();
    assert_eq!([&status["game"], &status["mode"]], ["village", "replay"]);
    assert_eq!(status["replay"]["duration"], duration.as_secs_f64());
    for (at, health, x) in [(7.5, "30", 700.0), (0.5, "100", 0.0), (3.5, "70", 300.0)] {
        let actor = ask(&format!("actors/{}?at={at}", id(hero))).json();
        assert_eq!(actor["fields"][1]["value"], health);
        assert_eq!(ask(&format!("map?at={at}")).json()["actors"][0][2], x);
        assert_eq!(
            ask(&format!("actors?search=health={health}+%23{}&at={at}", id(hero))).json()["found"],
            1
        );
    }
    assert_eq!(ask(&format!("actors/{}?at=1e9", id(hero))).status, 404);
    for at in ["-1", "NaN", "inf", "soon"] {
        assert_eq!(ask(&format!("map?at={at}")).status, 400, "{at}");
    }

    let costs = ask("costs").json();
    let health = costs["costs"].as_array().unwrap().iter().find(|it| it["name"] == "health");
    // Two first values and nine blows, and perhaps a checkpoint.
    assert!(matches!(health.unwrap()["count"].as_u64(), Some(11..=15)), "{health:?}");
}

#[test]
fn a_file_that_is_cut_short_is_shown_as_such() {
    let (mut file, _) = recorded_duel("cut");
    file.truncate(file.len() * 9 / 10);
    let shown =
        inspector().show_replay(Replay::from_reader(Cursor::new(file)).unwrap(), drop).unwrap();
    assert_eq!(get(shown.local_addr(), "/api/v1/status").json()["replay"]["is_complete"], false);
    assert_eq!(get(shown.local_addr(), "/api/v1/actors?search=hero").json()["found"], 2);
}
