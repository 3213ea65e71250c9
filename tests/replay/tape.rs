//! A replay file in memory.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};

use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay, ReplayError};

#[derive(Clone, Default)]
pub(crate) struct Tape(Arc<Mutex<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Tape {
    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

pub(crate) struct Taping(Recording, Tape);

impl Taping {
    pub(crate) fn start(world: &mut World) -> Self {
        let tape = Tape::default();
        Self(Recording::start_to(world, tape.clone()).unwrap(), tape)
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        let recorded = self.0.finish().unwrap();
        let bytes = self.1.bytes();
        assert_eq!((recorded.dropped_frames, recorded.bytes), (0, bytes.len() as u64));
        bytes
    }
}

pub(crate) fn open(bytes: &[u8]) -> Result<Replay, ReplayError> {
    Replay::from_reader(Cursor::new(bytes.to_vec()))
}

pub(crate) fn play(game: Game, bytes: &[u8]) -> Playback {
    Playback::new(game, open(bytes).unwrap()).unwrap()
}

/// Every event, as its line of JSON.
pub(crate) fn dump(bytes: &[u8]) -> Result<Vec<String>, ReplayError> {
    let mut replay = open(bytes)?;
    let mut lines = Vec::new();
    while let Some(frame) = replay.next_frame()? {
        lines.extend(frame.events().map(|event| event.to_string()));
    }
    Ok(lines)
}

/// Where each block starts, with its kind, by the documented layout.
pub(crate) fn blocks(bytes: &[u8]) -> Vec<(usize, u8)> {
    let stored = |at: usize| u32::from_le_bytes(bytes[at + 21..][..4].try_into().unwrap()) as usize;
    let next = |&at: &usize| Some(at + 33 + stored(at)).filter(|&next| next < bytes.len());
    std::iter::successors(Some(16), next).map(|at| (at, bytes[at])).collect()
}
