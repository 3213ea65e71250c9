//! A replay file in memory.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};

use netcore::replay::{Replay, ReplayError};

#[derive(Clone, Default)]
pub(crate) struct MemoryFile(Arc<Mutex<Vec<u8>>>);

impl MemoryFile {
    pub(crate) fn open(&self) -> Result<Replay, ReplayError> {
        Replay::from_reader(Cursor::new(self.0.lock().unwrap().clone()))
    }
}

impl Write for MemoryFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
