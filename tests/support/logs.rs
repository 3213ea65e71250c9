//! Captures the warnings and errors that one test logs.

use std::cell::{Cell, RefCell};
use std::io;
use std::sync::Once;

use tracing::Level;
use tracing_subscriber::fmt::writer::MakeWriterExt;

thread_local! {
    static LEVEL: Cell<Level> = const { Cell::new(Level::WARN) };
    static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// What this thread has logged since [`Logs::capture`].
pub struct Logs(());

impl Logs {
    /// Starts capturing, and forgets what this thread has logged so far.
    pub fn capture() -> Self {
        Self::capture_at(Level::WARN)
    }

    /// As [`Logs::capture`], down to `level`. `TRACE` works only if the first call in a process asks
    /// for it.
    pub fn capture_at(level: Level) -> Self {
        // One subscriber for the process: scoped ones race over tracing's cache of call sites.
        static INSTALL: Once = Once::new();
        INSTALL.call_once(|| {
            tracing_subscriber::fmt()
                .with_max_level(level.max(Level::DEBUG))
                .without_time()
                .with_writer((|| ThisThread).with_filter(|event| *event.level() <= LEVEL.get()))
                .init();
        });
        LEVEL.set(level);
        LINES.take();
        Self(())
    }

    /// The lines that hold every one of `words`. Each starts with its level.
    pub fn matching(&self, words: &[&str]) -> Vec<String> {
        let mut lines = LINES.with_borrow(Vec::clone);
        lines.retain(|line| words.iter().all(|word| line.contains(word)));
        lines
    }

    /// Panics unless exactly one line holds every one of `words`.
    #[track_caller]
    pub fn assert_once(&self, words: &[&str]) {
        let count = self.matching(words).len();
        assert_eq!(count, 1, "lines with {words:?} among {:#?}", self.matching(&[]));
    }

    /// Panics unless each of `steps` is in some line, and those lines come in this order. A step is
    /// the words that its line must hold.
    #[track_caller]
    pub fn assert_in_order(&self, steps: &[&[&str]]) {
        let lines = self.matching(&[]);
        let mut rest = lines.iter();
        for words in steps {
            let is_found = rest.any(|line| words.iter().all(|word| line.contains(word)));
            assert!(is_found, "no line with {words:?} in its turn among {lines:#?}");
        }
    }

    /// Panics if anything was logged.
    #[track_caller]
    pub fn assert_silent(&self) {
        assert_eq!(self.matching(&[]), [""; 0]);
    }
}

struct ThisThread;

impl io::Write for ThisThread {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        LINES.with_borrow_mut(|lines| lines.push(String::from_utf8_lossy(line).trim().into()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
