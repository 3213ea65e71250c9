//! The subcommands that read replays, snapshots and schemas, run as a user runs them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::Recording;
use netcore::sim::Sim;
use serde_json::{Value, json};

const NASTY: &str = "<script>\u{1b}[2J\u{9b}\u{202e}\n";

#[derive(Replicate, Default)]
struct Hero {
    #[replicated]
    name: String,
    #[replicated]
    health: u16,
}

impl Actor for Hero {}

#[rpcs]
impl Hero {
    #[rpc(multicast)]
    fn shout(&mut self, loudness: u8) {
        _ = loudness;
    }
}

#[derive(Replicate, Default)]
struct Rock {}

impl Actor for Rock {}

fn game() -> Game {
    Game::new("heroes").version("1.0").actor::<Hero>().actor::<Rock>()
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// A frame a second: the spawns, a wound with a shout, nothing, and the end of the hero.
fn record(name: &str, game: Game) -> String {
    let mut sim = Sim::dedicated(game, 1);
    let second = Duration::from_secs(1);
    let recording = Recording::start(sim.server(), scratch(name)).unwrap();
    let hero = sim.server().spawn(Hero { name: NASTY.into(), health: 100 });
    sim.server().spawn(Rock {});
    sim.step_by(second);
    sim.server().get_mut(hero).unwrap().health = 40;
    sim.server().rpc(hero).shout(9);
    sim.step_by(second);
    sim.step_by(second);
    sim.server().destroy(hero);
    sim.step_by(second);
    recording.finish().unwrap();
    scratch(name).display().to_string()
}

fn write(name: &str, content: impl AsRef<[u8]>) -> String {
    std::fs::write(scratch(name), content).unwrap();
    scratch(name).display().to_string()
}

/// The exit status, standard output and standard error.
fn run(arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_netcore")).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn lines(arguments: &[&str]) -> Vec<Value> {
    let (status, out, errors) = run(arguments);
    assert_eq!((status, &*errors), (0, ""));
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn info_says_what_a_replay_holds() {
    let file = record("info.replay", game());
    let (status, out, _) = run(&["replay", "info", &file]);
    assert_eq!(status, 0);
    assert!(out.contains("heroes 1.0") && out.contains("0:00:03.0, 4 frames\n"), "{out}");

    let info = &lines(&["replay", "info", &file, "--json"])[0];
    let facts = ["game", "duration", "frames", "gaps", "complete"].map(|key| info[key].clone());
    assert_eq!(json!(facts), json!(["heroes", 3.0, 4, 0, true]));
    let hero = ["name", "spawns", "changes", "calls"].map(|key| info["types"][0][key].clone());
    assert_eq!(json!(hero), json!(["Hero", 1, 3, 1]));
}

#[test]
fn dump_prints_a_line_for_each_event() {
    let file = record("dump.replay", game());
    let events = |options: &[&str]| {
        let lines = lines(&[&["replay", "dump", &file], options].concat());
        lines.iter().map(|line| line["event"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(events(&[]), "snapshot spawn change change spawn change call remove");
    assert_eq!(events(&["--type", "Rock"]), "snapshot spawn");
    assert_eq!(events(&["--id", "1"]), "snapshot spawn");
    assert_eq!(events(&["--from", "3"]), "remove");
    assert_eq!(
        lines(&["replay", "dump", &file, "--from", "1", "--to", "2.5"]),
        [
            json!({"time": 1.0, "event": "change", "id": "#0", "type": "Hero", "field": "health", "value": 40}),
            json!({"time": 1.0, "event": "call", "id": "#0", "type": "Hero", "rpc": "shout", "arguments": {"loudness": 9}}),
        ]
    );
    let (status, _, errors) = run(&["replay", "dump", &file, "--type", "Herd"]);
    assert!(status == 1 && errors.contains("no type \"Herd\", only Hero"), "{errors}");
}

#[test]
fn text_in_a_file_does_not_command_the_terminal() {
    let file = record("nasty.replay", game().version(NASTY));
    let plain = write("plain.json", game().export_schema().to_json());
    assert_eq!(lines(&["replay", "dump", &file])[2]["value"], NASTY);
    for command in [&["replay", "dump"][..], &["replay", "info"], &["schema", "diff", &plain]] {
        for options in [&[][..], &["--json"]] {
            let (_, out, _) = run(&[command, &[&file], options].concat());
            assert!(out.contains("<script>"), "{out}");
            assert!(!out.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{out:?}");
        }
    }
}

#[test]
fn a_bad_file_is_named_with_the_cause() {
    let good = std::fs::read(record("good.replay", game())).unwrap();
    let mut damaged = good.clone();
    damaged[60] ^= 1;
    for (content, cause) in [
        (&b""[..], "the file is empty"),
        (b"GIF89a, or some such picture", "not a netcore replay"),
        (&damaged, "corrupt at byte 16"),
        (&good[..30], "cut off before its first frame"),
    ] {
        let file = write("bad.replay", content);
        for command in ["info", "dump"] {
            let (status, out, errors) = run(&["replay", command, &file]);
            assert_eq!((status, &*out), (1, ""));
            assert!(errors.contains("bad.replay: ") && errors.contains(cause), "{errors}");
        }
    }
    let cut = write("cut.replay", &good[..good.len() - 5]);
    assert!(run(&["replay", "info", &cut]).1.contains("then cut off"));
    assert!(run(&["replay", "dump", &cut]).2.contains("cut off after 3.0 s"));
}

#[test]
fn the_status_of_a_diff_says_whether_the_two_can_connect() {
    let old = write("old.json", game().export_schema().to_json());
    let new = Game::new("heroes").version("1.0").actor::<Hero>();
    let new = write("new.json", new.export_schema().to_json());
    let same = run(&["schema", "diff", &old, &record("same.replay", game())]);
    assert_eq!((same.0, &*same.1), (0, "The two can connect.\n"));
    let other = run(&["schema", "diff", &old, &new]);
    assert_eq!((other.0, &*other.1), (1, "type `Rock` is gone\n\nThe two cannot connect.\n"));

    let (status, out, _) = run(&["schema", "diff", &new, &old, "--json"]);
    let added = json!([{"subject": "type `Rock`", "old": null, "new": "an actor"}]);
    assert_eq!(status, 1);
    assert_eq!(out.parse::<Value>().unwrap(), json!({"can_connect": false, "differences": added}));

    let (status, _, errors) = run(&["schema", "diff", &old, &write("other.json", "{}")]);
    assert!(status == 2 && errors.contains("other.json: the file is not a netcore schema"));
}

#[test]
fn a_diff_tells_compatible_changes_from_breaking_ones() {
    let old = write("released.json", game().level("cellar", |_| {}).export_schema().to_json());
    let patch = Game::new("heroes").version("1.1").actor::<Hero>();
    let compatible = patch.clone().level("cellar", |_| {}).export_schema().to_json();
    let compatible = write("compatible.json", compatible);
    let breaking = write("breaking.json", patch.export_schema().to_json());

    assert_eq!(run(&["schema", "diff", &old, &compatible]).0, 1);
    let (status, out, _) = run(&["schema", "diff", "--compatible", &old, &compatible]);
    assert!(
        status == 0 && out.contains("type `Rock` is gone") && !out.contains("breaking"),
        "{out}"
    );
    let (status, out, _) = run(&["schema", "diff", "--compatible", &old, &breaking]);
    assert!(status == 1 && out.contains("breaking: level `cellar` is gone: keep it"), "{out}");

    let (status, out, _) = run(&["schema", "diff", "--compatible", "--json", &old, &breaking]);
    let report: Value = out.parse().unwrap();
    assert_eq!((status, &report["compatible"]), (1, &json!(false)));
    assert_eq!(report["breaking"][0]["subject"], "level `cellar`");
}

#[test]
fn snapshot_prints_one_as_json_or_says_what_is_wrong() {
    let mut sim = Sim::dedicated(game(), 1);
    let hero = sim.server().spawn(Hero { name: NASTY.into(), health: 40 });
    sim.server().set_dormancy(hero, Dormancy::DormantAll);
    let bytes = sim.server().snapshot([hero.id()]).unwrap().to_bytes();
    let (status, out, _) = run(&["snapshot", &write("hero.snapshot", &bytes)]);
    assert!(status == 0 && !out.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{out}");
    let printed: Value = serde_json::from_str(&out).unwrap();
    let expected = json!([{
        "id": hero.id().to_string(),
        "type": "Hero",
        "fields": {"name": NASTY, "health": 40},
        "settings": {"dormancy": "DormantAll"},
    }]);
    assert_eq!((&printed["game"], &printed["actors"]), (&json!("heroes"), &expected));

    let (status, out, errors) = run(&["snapshot", &write("cut.snapshot", &bytes[..40])]);
    assert!(status == 1 && out.is_empty(), "{out}");
    assert!(errors.contains("cut.snapshot: the snapshot is corrupt: it is cut short"), "{errors}");
}
