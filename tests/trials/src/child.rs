//! Another process of this program, which hears and says lines.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use crate::Result;

/// It is killed when this is dropped, and ends by itself when its input does.
pub(crate) struct Child {
    process: std::process::Child,
    pub(crate) said: Lines,
}

impl Child {
    pub(crate) fn start(arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut process =
            command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let said = Lines::of(process.stdout.take().ok_or("the child has no output")?);
        Ok(Self { process, said })
    }

    pub(crate) fn tell(&mut self, line: &str) -> Result {
        Ok(writeln!(self.process.stdin.as_mut().ok_or("the child has no input")?, "{line}")?)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // SIGKILL, which leaves it no last word.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Lets a loop read lines without blocking.
pub(crate) struct Lines(Receiver<String>);

impl Lines {
    pub(crate) fn of(source: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let mut lines = BufReader::new(source).lines().map_while(Result::ok);
        std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Self(receiver)
    }

    pub(crate) fn poll(&self) -> Result<Option<String>> {
        match self.0.try_recv() {
            Err(TryRecvError::Disconnected) => Err("another process of the trial has ended".into()),
            line => Ok(line.ok()),
        }
    }

    pub(crate) fn wait(&self) -> Result<String> {
        Ok(self.0.recv().map_err(|_| "another process of the trial has ended")?)
    }
}
