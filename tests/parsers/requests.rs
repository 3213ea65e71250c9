//! Sends requests to an inspector of our own, on loopback. Each gets an answer.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{LazyLock, Mutex};

use netcore::inspector::{Inspector, ReplayInspector};
use netcore::replay::{Replay, ReplayError};

use crate::Outcome;
use crate::replays::{SHORT, open};

static INSPECTOR: LazyLock<Mutex<ReplayInspector>> =
    LazyLock::new(|| Mutex::new(inspect(open(SHORT.clone()).unwrap()).unwrap()));

const TARGETS: [&str; 7] = [
    "/",
    "/metrics",
    "/api/v1/history?connection=1",
    "/api/v1/costs?at=0.1",
    "/api/v1/map?at=0.2",
    "/api/v1/actors?at=1&search=type:ship+%233.2+heat%3E1+name~a&sort=-type&offset=1&limit=5",
    "/api/v1/actors/1?at=1",
];

fn inspect(replay: Replay) -> Result<ReplayInspector, ReplayError> {
    Inspector::bind("127.0.0.1:0").unwrap().show_replay(replay, drop)
}

fn request_for(target: &str) -> Vec<u8> {
    format!("GET {target} HTTP/1.1\r\nHost: [::1]:80\r\nSec-Fetch-Site: none").into_bytes()
}

/// The head is always ended, as the inspector would wait for the rest.
fn ask(inspector: &ReplayInspector, head: &[u8]) -> Outcome {
    let mut stream = TcpStream::connect(inspector.local_addr()).unwrap();
    let mut answer = Vec::new();
    stream.write_all(&[head, b"\r\n\r\n"].concat()).unwrap();
    stream.read_to_end(&mut answer).unwrap();
    assert!(answer.starts_with(b"HTTP/1.1 "), "no answer to {:?}", String::from_utf8_lossy(head));
    Outcome::accepted_if(answer.starts_with(b"HTTP/1.1 200"))
}

pub(crate) fn run(head: &[u8]) -> Outcome {
    ask(&INSPECTOR.lock().unwrap(), head)
}

/// Asks for every page about another replay.
pub(crate) fn browse(replay: Replay) -> Result<(), ReplayError> {
    let inspector = inspect(replay)?;
    for target in TARGETS {
        ask(&inspector, &request_for(target));
    }
    Ok(())
}

pub(crate) fn seeds() -> impl Iterator<Item = Vec<u8>> {
    TARGETS.into_iter().map(request_for)
}
