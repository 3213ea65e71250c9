//! Starting and stopping, and a disk that is slow or full.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::replay::{RecordError, Recording, Replay};
use netcore::sim::{Link, Sim};

use crate::cast::{Hero, picture, types};
use crate::tape::{Tape, Taping, open, play};

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !is_done() {
        assert!(Instant::now() < deadline, "it did not happen");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn run(sim: &mut Sim, hero: NetRef<Hero>, ticks: usize) {
    for _ in 0..ticks {
        sim.server().get_mut(hero).unwrap().health += 1;
        sim.step();
    }
}

#[test]
fn recordings_overlap_and_cost_clients_nothing() {
    let bytes = [false, true].map(|records| {
        let mut sim = Sim::dedicated(types(), 1);
        let client = sim.connect(Link::perfect().loss(0.1));
        let hero = sim.server().spawn(Hero::default());
        run(&mut sim, hero, 10);
        let first = records.then(|| Taping::start(sim.server()));
        run(&mut sim, hero, 10);
        let second = records.then(|| Taping::start(sim.server()));
        run(&mut sim, hero, 10);
        let first = first.map(Taping::finish);
        run(&mut sim, hero, 10);
        for (file, healths) in
            first.zip([11, 30].into()).into_iter().chain(second.map(|it| (it.finish(), [21, 40])))
        {
            let mut playback = play(types(), &file);
            let at_start = playback.world().get(hero).unwrap().health;
            playback.seek(Duration::MAX).unwrap();
            assert_eq!([at_start, playback.world().get(hero).unwrap().health], healths);
        }
        sim.bytes_to(client)
    });
    assert_eq!(bytes[0], bytes[1]);
}

/// It takes nothing while the test holds the lock.
struct Stalling(Arc<Mutex<()>>, Tape);

impl Write for Stalling {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        drop(self.0.lock());
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_stalled_disk_leaves_a_gap_and_never_holds_up_a_tick() {
    let mut sim = Sim::dedicated(types(), 1);
    let stall = Arc::new(Mutex::new(()));
    let tape = Tape::default();
    let stalled = stall.lock().unwrap();
    let recording =
        Recording::start_to(sim.server(), Stalling(stall.clone(), tape.clone())).unwrap();
    recording.set_queue_limit(20_000);
    let hero = sim.server().spawn(Hero::default());
    let mortal = sim.server().spawn(Hero::default());
    run(&mut sim, hero, 2000);
    sim.server().destroy(mortal);
    sim.server().spawn(Hero::default());
    run(&mut sim, hero, 10);
    drop(stalled);
    recording.set_queue_limit(usize::MAX);
    run(&mut sim, hero, 10);

    let recorded = recording.finish().unwrap();
    assert_eq!(recorded.frames + recorded.dropped_frames, 2020);
    assert!((20..200).contains(&recorded.frames), "{recorded:?}");
    let mut playback = play(types(), &tape.bytes());
    playback.tick(Duration::from_secs(20)).unwrap();
    assert!(playback.world().contains(mortal));
    playback.tick(Duration::MAX).unwrap();
    assert_eq!(picture(playback.world()), picture(sim.server()));
}

struct Filling(usize, Tape);

impl Write for Filling {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match (self.0 - self.1.bytes().len()).min(bytes.len()) {
            0 => Err(io::ErrorKind::StorageFull.into()),
            room => self.1.write(&bytes[..room]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_stops_the_recording_and_not_the_game() {
    let mut sim = Sim::dedicated(types(), 1);
    let tape = Tape::default();
    let recording = Recording::start_to(sim.server(), Filling(2500, tape.clone())).unwrap();
    let _ = sim.connect(Link::perfect());
    let hero = sim.server().spawn(Hero::default());
    run(&mut sim, hero, 3000);
    wait_until(|| !recording.is_running());
    run(&mut sim, hero, 10);
    sim.settle();
    sim.assert_converged();

    assert!(
        matches!(recording.error(), Some(RecordError::Io(it)) if it.kind() == io::ErrorKind::StorageFull)
    );
    assert!(recording.finish().is_err());
    let replay = open(&tape.bytes()).unwrap();
    assert!(!replay.is_complete() && replay.duration() > Duration::from_secs(2));
}

#[test]
fn frames_reach_the_file_while_the_server_hangs() {
    let mut sim = Sim::dedicated(types(), 1);
    let tape = Tape::default();
    let _recording = Recording::start_to(sim.server(), tape.clone()).unwrap();
    let hero = sim.server().spawn(Hero::default());
    run(&mut sim, hero, 4);
    wait_until(|| open(&tape.bytes()).is_ok_and(|it| it.duration() == 3 * Sim::FRAME));
}

#[test]
fn the_file_is_completed_however_the_recording_ends() {
    let endings: [fn(&mut Sim, Recording) -> Option<Recording>; 3] = [
        |_, recording| {
            recording.stop();
            None
        },
        |_, _| None,
        |sim, recording| {
            sim.shut_down("");
            assert!(!recording.is_running());
            Some(recording)
        },
    ];
    for end in endings {
        let mut sim = Sim::dedicated(types(), 1);
        let tape = Tape::default();
        let recording = Recording::start_to(sim.server(), tape.clone()).unwrap();
        let hero = sim.server().spawn(Hero::default());
        run(&mut sim, hero, 4);
        let _kept = end(&mut sim, recording);
        sim.step();
        wait_until(|| open(&tape.bytes()).is_ok_and(|replay| replay.is_complete()));
        let mut playback = play(types(), &tape.bytes());
        playback.seek(Duration::MAX).unwrap();
        assert_eq!(playback.world().get(hero).unwrap().health, 4);
    }
}

#[test]
fn a_recording_that_cannot_be_says_why() {
    let mut sim = Sim::dedicated(types(), 1);
    let client = sim.connect(Link::perfect());
    let on_client = Recording::start_to(sim.client(client), io::sink());
    assert!(matches!(on_client, Err(RecordError::NotServer)));
    let nowhere = concat!(env!("CARGO_TARGET_TMPDIR"), "/no such folder/match.replay");
    assert!(matches!(Recording::start(sim.server(), nowhere), Err(RecordError::Io(_))));
    let at_once = Recording::start_to(sim.server(), io::sink()).unwrap().finish();
    assert!(matches!(at_once, Err(RecordError::NoFrames)));
}

#[test]
fn an_instance_records_to_a_file() {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/instance.replay");
    let mut instance = GameInstance::standalone(types());
    let recording = Recording::start(instance.world(), path).unwrap();
    let hero = instance.world().spawn(Hero { health: 3, ..Hero::default() });
    for _ in 0..3 {
        instance.tick(Duration::from_millis(50));
    }
    instance.close();
    assert_eq!(recording.finish().unwrap().duration, Duration::from_millis(100));

    let mut replay = Replay::open(path).unwrap();
    replay.seek(Duration::MAX).unwrap();
    assert_eq!(replay.object(hero).unwrap().field("health").unwrap().to_string(), "3");
}
