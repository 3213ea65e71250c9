//! Files that version 1 wrote. They must open in every release, so they are never written again.

use std::path::{Path, PathBuf};
use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{ExportedSchema, Playback, Replay};

use crate::cast::{Door, Gem, Hero, drain_log, game as cast};
use crate::tape::{blocks, dump};

#[derive(Replicate, Default)]
struct Comet {
    #[replicated(location)]
    movement: Interpolated<Movement>,
}

impl Actor for Comet {}

fn game() -> Game {
    cast().version("1.0").actor::<Comet>().interpolate(|comet: &mut Comet| &mut comet.movement)
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("replay/fixtures").join(name)
}

#[test]
fn a_version_1_replay_reads_as_it_did() {
    let file = std::fs::read(fixture("v1.replay")).unwrap();
    let expected = std::fs::read_to_string(fixture("v1.jsonl")).unwrap();
    assert_eq!(dump(&file).unwrap(), expected.lines().collect::<Vec<_>>());
    let kinds: Vec<u8> = blocks(&file).iter().map(|block| block.1).collect();
    assert!(b"HMSFCE".iter().all(|kind| kinds.contains(kind)));
}

#[test]
fn a_version_1_replay_plays() {
    let replay = Replay::open(fixture("v1.replay")).unwrap();
    assert_eq!((replay.format_version(), replay.is_complete()), (1, true));
    let mut playback = Playback::new(game(), replay).unwrap();
    playback.tick(Duration::from_secs(1)).unwrap();
    assert!(drain_log(playback.world()).contains(&"shout hello at 60".into()));

    playback.seek(Duration::MAX).unwrap();
    assert_eq!(playback.world().map_name(), Some("Crypt"));
    playback.seek(Duration::from_secs(285)).unwrap();
    let world = playback.world_ref();
    let (id, ann) = world.iter::<Hero>().find(|(_, hero)| hero.name.starts_with("Ann")).unwrap();
    assert_eq!((ann.health, ann.position), (60, Vec3::new(1.25, -2.0, 1e30)));
    assert_eq!((ann.bag[10], ann.bag[20], ann.foreign.0), (7, -19_000, 300));
    assert_eq!(
        ann.sundries,
        (0.1, f64::INFINITY, 'ß', i128::MIN, u128::MAX, Some(true), [-1, 2], ())
    );
    assert_eq!((world.is_hidden(id), world.subobjects::<Gem>(id).count()), (true, 2));
    let comet = world.iter::<Comet>().next().unwrap().1;
    assert_eq!(comet.movement.shown().location, Vec3::new(1.0, 4.5, 0.0));
    assert!(world.iter::<Door>().all(|(_, door)| !["red", ""].contains(&door.paint)));
    assert_eq!(world.server_time(), Duration::from_secs(286));
    assert_eq!(playback.skipped(), []);
}

#[test]
fn a_version_1_schema_opens() {
    let schema = ExportedSchema::open(fixture("v1.schema.json")).unwrap();
    assert_eq!((schema.game(), schema.game_version()), ("cast", "1.0"));
    assert_eq!(schema, ExportedSchema::open(fixture("v1.replay")).unwrap());
    let differences = schema.diff(&game().version("1.1").export_schema());
    assert!(differences.iter().any(|it| it.subject == "the game's version"));
    assert!(schema.to_string().contains("field `Hero::position`: Vec3<f32 by 0.25>\n"));
}
