//! Another process of this program, which plays a role and answers each line with a line.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};
use std::str::FromStr;
use std::time::{Duration, Instant};

use crate::Result;

/// It is killed when this is dropped, and ends by itself when its input does.
pub(crate) struct Child {
    process: std::process::Child,
    answers: BufReader<ChildStdout>,
}

/// What all roles of one trial share.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    /// The service's address.
    pub(crate) service: &'a str,
    /// The folder of its certificate.
    pub(crate) certificate: &'a Path,
}

impl Child {
    /// In a network namespace, or else in this process's own.
    pub(crate) fn start(stage: Stage<'_>, namespace: Option<&str>, role: &[&str]) -> Result<Self> {
        let program = std::env::current_exe()?;
        let mut command = Command::new(namespace.map_or(&*program, |_| Path::new("ip")));
        if let Some(namespace) = namespace {
            command.args(["netns", "exec", namespace]).arg(&program);
        }
        command.args(["role", stage.service]).arg(stage.certificate).args(role);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or("the child has no output")?);
        Ok(Self { process, answers })
    }

    pub(crate) fn ask(&mut self, question: &str) -> Result<String> {
        writeln!(self.process.stdin.as_mut().ok_or("the child has no input")?, "{question}")?;
        let mut answer = String::new();
        if self.answers.read_line(&mut answer)? == 0 {
            return Err("another process of the trial has ended".into());
        }
        Ok(answer.trim().into())
    }

    pub(crate) fn ask_for<T: FromStr>(&mut self, question: &str) -> Result<T> {
        let answer = self.ask(question)?;
        Ok(answer.parse().map_err(|_| format!("the answer to {question:?} is {answer:?}"))?)
    }

    /// Asks until the answer is a good one, and tells how long that took.
    pub(crate) fn until(
        &mut self,
        question: &str,
        within: Duration,
        is_good: impl Fn(&str) -> bool,
    ) -> Result<Duration> {
        let start = Instant::now();
        loop {
            let answer = self.ask(question)?;
            if start.elapsed() > within {
                return Err(format!("after {within:?}, the {question} is {answer:?}").into());
            }
            if is_good(&answer) {
                return Ok(start.elapsed());
            }
        }
    }

    /// The bytes of memory that it holds.
    pub(crate) fn resident_bytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kibibytes = line.and_then(|line| line.split_whitespace().next());
        Ok(1024.0 * kibibytes.ok_or("the system tells no memory")?.parse::<f64>()?)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // SIGKILL, which leaves it no last word.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
