//! What a seek costs, counted in the bytes that it reads.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Playback, Replay};
use netcore::sim::Sim;

use crate::cast::{Hero, types};
use crate::tape::Taping;

struct Metered(Cursor<Vec<u8>>, Arc<AtomicUsize>);

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1.fetch_add(len, Relaxed);
        Ok(len)
    }
}

impl Seek for Metered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_seek_reads_about_as_much_anywhere_in_an_hour() {
    let mut sim = Sim::dedicated(types(), 1);
    let mut rng = fastrand::Rng::with_seed(1);
    let taping = Taping::start(sim.server());
    let heroes: Vec<_> = (0..4).map(|_| sim.server().spawn(Hero::default())).collect();
    for tick in 0..=36_000 {
        for &hero in &heroes {
            let position = Vec3::new(tick as f32, rng.u16(..).into(), rng.u16(..).into());
            sim.server().get_mut(hero).unwrap().position = position;
        }
        sim.step_by(Duration::from_millis(100));
    }
    let file = taping.finish();
    let read = Arc::new(AtomicUsize::new(0));
    let len = file.len();
    let replay = Replay::from_reader(Metered(Cursor::new(file), read.clone())).unwrap();
    let mut playback = Playback::new(types(), replay).unwrap();
    assert_eq!(playback.duration(), Duration::from_secs(3600));

    let mean_in = |minutes: std::ops::Range<u64>| {
        let mut sum = 0;
        for _ in 0..60 {
            playback.seek(Duration::ZERO).unwrap();
            let tick = rng.u64(minutes.start * 600..minutes.end * 600);
            read.store(0, Relaxed);
            playback.seek(Duration::from_millis(tick * 100)).unwrap();
            assert_eq!(playback.world().get(heroes[3]).unwrap().position.x, tick as f32);
            assert!(read.load(Relaxed) < len / 50, "{read:?} of {len} bytes for tick {tick}");
            sum += read.load(Relaxed);
        }
        sum / 60
    };
    let means = [0..10, 25..35, 50..60].map(mean_in);
    let least = means.iter().min().unwrap();
    let most = means.iter().max().unwrap();
    assert!(most * 2 < least * 3, "{means:?}");
}
