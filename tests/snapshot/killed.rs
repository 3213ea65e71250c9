//! A server process that is killed while it saves, or whose disk is full.
//!
//! The server is this test program, run again with `NETCORE_TEST_SAVE` naming its file. It saves a ring
//! of chests over and over, each time in a new *generation* that every value follows from.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::snapshot::{Snapshot, SnapshotFiles, SpreadSnapshot};

const CHESTS: usize = 500;
const SERVER: [&str; 4] = ["--exact", "killed::server", "--ignored", "--nocapture"];

#[derive(Replicate, Default)]
struct Chest {
    #[replicated]
    number: usize,
    #[replicated]
    generation: usize,
    #[replicated(cond = Never)]
    contents: NetVec<u8>,
    #[replicated]
    next: NetRef<Chest>,
    #[replicated]
    far: LastingRef<Chest>,
}

impl Actor for Chest {}

/// The chest of the next build.
#[derive(Replicate, Default)]
#[replicated(name = "Chest")]
struct LockedChest {
    #[replicated]
    is_locked: bool,
    #[replicated]
    number: usize,
    #[replicated]
    generation: usize,
    #[replicated(cond = Never)]
    contents: NetVec<u8>,
    #[replicated]
    next: NetRef<LockedChest>,
    #[replicated]
    far: LastingRef<LockedChest>,
}

impl Actor for LockedChest {}

fn contents(number: usize, generation: usize) -> NetVec<u8> {
    vec![(number + generation) as u8; 40].into()
}

#[test]
#[ignore = "it is the process that the other tests start"]
fn server() {
    let Some(path) = std::env::var_os("NETCORE_TEST_SAVE") else { return };
    let mut instance = GameInstance::standalone(Game::new("chests").actor::<Chest>());
    let files = SnapshotFiles::start().unwrap();
    let mut spread = SpreadSnapshot::new();
    let chests = [(); CHESTS].map(|()| instance.world().spawn(Chest::default()));
    // It ends by itself if the test that started it is gone.
    for generation in 1..500 {
        let world = instance.world();
        for (number, &chest) in chests.iter().enumerate() {
            let next = chests[(number + generation) % CHESTS];
            let far = world.lasting_ref(chests[(number + 2 * generation) % CHESTS]);
            let contents = contents(number, generation);
            *world.get_mut(chest).unwrap() = Chest { number, generation, contents, next, far };
        }
        let snapshot = loop {
            instance.tick(Duration::from_millis(16));
            if let Some(snapshot) = spread.step(instance.world(), Duration::from_millis(1)).unwrap()
            {
                break snapshot;
            }
        };
        match files.save(&path, snapshot).wait() {
            Ok(()) => println!("saved {generation}"),
            Err(error) => return println!("failed: {error}"),
        }
    }
}

/// Starts the next build on the file, checks every chest, and returns their generation.
fn generation_in(path: &Path) -> usize {
    let mut instance = GameInstance::standalone(Game::new("chests").actor::<LockedChest>());
    let world = instance.world();
    assert_eq!(world.restore(&Snapshot::read_file(path).unwrap()).unwrap().skipped(), []);
    let mut chests: Vec<_> = world.iter::<LockedChest>().collect();
    chests.sort_by_key(|(_, chest)| chest.number);
    assert_eq!(chests.len(), CHESTS);
    let generation = chests[0].1.generation;
    for (number, (_, chest)) in chests.iter().enumerate() {
        assert_eq!((chest.number, chest.generation, chest.is_locked), (number, generation, false));
        assert_eq!(chest.contents, contents(number, generation));
        assert_eq!(chest.next, chests[(number + generation) % CHESTS].0);
        assert_eq!(
            world.find_lasting(chest.far),
            Some(chests[(number + 2 * generation) % CHESTS].0)
        );
    }
    generation
}

fn start(mut command: Command, path: &Path) -> (Child, impl Iterator<Item = String> + use<>) {
    command.args(SERVER).env("NETCORE_TEST_SAVE", path).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let lines = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
    (server, lines)
}

fn this_program() -> PathBuf {
    std::env::current_exe().unwrap()
}

#[test]
fn a_later_build_finds_each_chest_as_at_the_last_finished_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.save");
    let partial = folder.path().join("world.save.part");
    let mut killed_in_a_write = 0;
    // The kill races with the write, and every outcome is checked. Two kills must win the race.
    for _ in 0..200 {
        let (mut server, lines) = start(Command::new(this_program()), &path);
        let mut saved =
            lines.filter_map(|line| line.rsplit_once("saved ")?.1.parse::<usize>().ok());
        let first = saved.next();
        let deadline = Instant::now() + Duration::from_secs(1);
        while !partial.exists() && Instant::now() < deadline {
            std::hint::spin_loop();
        }
        server.kill().unwrap();
        server.wait().unwrap();
        let finished = saved.last().or(first).unwrap();
        if partial.exists() {
            assert_eq!(generation_in(&path), finished);
            killed_in_a_write += 1;
        } else {
            // It may have renamed the file, and not yet have said so.
            assert!((finished..=finished + 1).contains(&generation_in(&path)));
        }
        if killed_in_a_write == 2 {
            return;
        }
    }
    panic!("the server was not killed twice in the middle of a write");
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_up_keeps_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.save");
    std::fs::write(&path, crate::fixtures::V1).unwrap();
    // Under this limit on the size of files, a write fails part of the way, as on a full disk.
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 8; exec "$0" "$@""#]).arg(this_program());
    let (mut server, lines) = start(limited, &path);
    let output: String = lines.collect();
    server.wait().unwrap();
    assert!(output.contains("failed: the snapshot's file cannot be read or written"), "{output}");
    assert_eq!(std::fs::read(&path).unwrap(), crate::fixtures::V1);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
