//! Reads, seeks and plays replay files.
//!
//! An input's first byte says what the rest is: a file, or a file's blocks without their checksums
//! and compression, which random changes would never get past.
//!
//! ```text
//! plain block:  MARK, its kind, the times of its first and last frame (8 bytes each), its content
//! ```

use std::io::{self, Cursor, Write};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay, ReplayError};
use netcore::sim::{Link, Sim};

use crate::game::game;
use crate::play::{random_client_move, random_server_move};
use crate::printable::assert_printable;
use crate::{Outcome, requests};

const FILE: u8 = b'F';
/// Plain blocks, which are also shown in the inspector.
const INSPECTED: u8 = b'I';
const MARK: &[u8] = b"\xfeBLK";
const SIGNATURE_LEN: usize = 16;
const KIND_AND_TIMES: usize = 17;
const HEAD_LEN: usize = 33;

pub(crate) static SHORT: LazyLock<Vec<u8>> = LazyLock::new(|| record(0, 12, Sim::FRAME));
static SHORT_BLOCKS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| unpack(&SHORT));

#[derive(Clone, Default)]
struct SharedBuffer(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// With an odd seed, the match travels half way.
fn record(seed: u64, frames: u32, dt: Duration) -> Vec<u8> {
    let mut sim = Sim::dedicated(game(), seed);
    let rng = &mut Rng::with_seed(seed);
    let client = sim.connect(Link::perfect());
    let buffer = SharedBuffer::default();
    let recording = Recording::start_to(sim.server(), buffer.clone()).unwrap();
    for frame in 0..frames {
        for _ in 0..4 {
            random_server_move(sim.server(), rng);
        }
        random_client_move(sim.client(client), rng);
        if seed % 2 == 1 && frame == frames / 2 {
            sim.server().server_travel(Travel::to("/Sea").seamless()).unwrap();
        }
        sim.step_by(dt);
    }
    recording.finish().unwrap();
    std::mem::take(&mut buffer.0.lock().unwrap())
}

/// A good file's plain blocks, without their marks.
fn unpack(file: &[u8]) -> Vec<Vec<u8>> {
    let mut rest = &file[SIGNATURE_LEN..];
    let mut blocks = Vec::new();
    while let Some((head, tail)) = rest.split_first_chunk::<HEAD_LEN>() {
        let len = u32::from_le_bytes(head[21..25].try_into().unwrap());
        let (stored, after) = tail.split_at(len as usize);
        rest = after;
        let content = miniz_oxide::inflate::decompress_to_vec(stored).unwrap();
        blocks.push([&head[..KIND_AND_TIMES], &content].concat());
    }
    blocks
}

/// The reverse of [`unpack`]. An empty header stands for the game's own, which keeps inputs short.
fn pack<'a>(blocks: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut file = SHORT[..SIGNATURE_LEN].to_vec();
    for (start, content) in blocks.filter_map(|block| block.split_at_checked(KIND_AND_TIMES)) {
        let is_own_header = start[0] == b'H' && content.is_empty();
        let content = if is_own_header { &SHORT_BLOCKS[0][KIND_AND_TIMES..] } else { content };
        // Deflate's one block that is not compressed.
        let len = content.len() as u16;
        let stored = [&[1][..], &len.to_le_bytes(), &(!len).to_le_bytes(), content].concat();
        let words = [content.len() as u32, stored.len() as u32, crc32fast::hash(&stored)];
        let head = [start, words.map(u32::to_le_bytes).as_flattened()].concat();
        file.extend([&head[..], &crc32fast::hash(&head).to_le_bytes(), &stored].concat());
    }
    file
}

/// A short match of the game, under another schema.
pub(crate) fn with_schema(json: &str) -> Vec<u8> {
    let header = format!(r#"{{"unix_seconds":0,"server_nanos":0,"schema":{json}}}"#);
    let header = [&SHORT_BLOCKS[0][..KIND_AND_TIMES], header.as_bytes()].concat();
    pack([&header].into_iter().chain(&SHORT_BLOCKS[1..]).map(Vec::as_slice))
}

fn split_at_marks(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let marks =
        (0..bytes.len()).filter(|&at| bytes[at] == MARK[0] && bytes[at..].starts_with(MARK));
    let mut start = 0;
    marks
        .chain([bytes.len()])
        .map(move |end| &bytes[std::mem::replace(&mut start, end + MARK.len())..end])
}

pub(crate) fn open(file: Vec<u8>) -> Result<Replay, ReplayError> {
    Replay::from_reader(Cursor::new(file))
}

pub(crate) fn run(input: &[u8]) -> Outcome {
    let Some((&form, bytes)) = input.split_first() else { return Outcome::Refused };
    let file = if form == FILE { bytes.to_vec() } else { pack(split_at_marks(bytes)) };
    if form == INSPECTED {
        _ = open(file.clone()).and_then(requests::browse).map_err(assert_printable);
    }
    read_and_play(file)
}

pub(crate) fn read_and_play(file: Vec<u8>) -> Outcome {
    let Ok(mut replay) = open(file).map_err(assert_printable) else { return Outcome::Refused };
    let results = [read(&mut replay), play(replay)];
    for error in results.iter().filter_map(|result| result.as_ref().err()) {
        assert_printable(error);
    }
    Outcome::accepted_if(results.iter().all(Result::is_ok))
}

fn read(replay: &mut Replay) -> Result<(), ReplayError> {
    for visit in replay.maps() {
        assert_printable(&visit.name);
    }
    while let Some(frame) = replay.next_frame()? {
        for event in frame.events() {
            assert_printable(event);
        }
    }
    replay.seek(replay.duration() / 2)?;
    for actor in replay.actors() {
        actor.location();
        for object in [actor].into_iter().chain(actor.subobjects()) {
            assert_printable(format_args!("{object:?}"));
        }
    }
    Ok(())
}

/// Playback must go on from an error, so each is only kept for the end.
fn play(replay: Replay) -> Result<(), ReplayError> {
    let mut playback = Playback::new(game(), replay)?;
    let duration = playback.duration();
    let results = [
        playback.step().map(drop),
        playback.tick(duration / 3),
        playback.tick(Duration::MAX),
        playback.seek(duration / 4),
        playback.seek(duration),
    ];
    for skipped in playback.skipped() {
        assert_printable(skipped);
    }
    let world = playback.world_ref();
    for actor in world.actors() {
        _ = world.owning_controller(actor);
    }
    results.into_iter().collect()
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = vec![[&[FILE], &SHORT[..]].concat()];
    for seed in 0..8 {
        // Long frames bring checkpoints into a short file.
        let mut blocks = unpack(&record(seed, 16, Sim::FRAME * if seed < 4 { 1 } else { 25 }));
        if seed != 0 {
            blocks[0].truncate(KIND_AND_TIMES);
        }
        seeds.push([vec![if seed == 1 { INSPECTED } else { 0 }], blocks.join(MARK)].concat());
    }
    seeds
}
