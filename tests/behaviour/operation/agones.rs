//! Against a mock of the sidecar, which takes only what Agones's REST reference documents.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};

use netcore::agones::{Agones, AgonesError};
use netcore::prelude::*;
use serde_json::{Value, json};

use crate::connections::sockets::tick_until;

struct Sidecar {
    listener: TcpListener,
    status: Value,
    /// Gives this in place of every answer.
    fault: Option<(u16, &'static str)>,
    /// The paths of the calls that it has agreed to.
    calls: Vec<String>,
    annotation: Value,
    /// What Agones itself has noted on the server.
    annotations: Value,
}

impl Sidecar {
    fn start() -> (Self, Agones) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let agones = Agones::on_port(listener.local_addr().unwrap().port()).unwrap();
        let ports = json!([{"name": "voice", "port": 7001}, {"name": "default", "port": 7002}]);
        let status = json!({"state": "Scheduled", "address": "2001:db8::7", "ports": ports});
        let sidecar = Self {
            listener,
            status,
            fault: None,
            calls: Vec::new(),
            annotation: Value::Null,
            annotations: json!({}),
        };
        (sidecar, agones)
    }

    fn answer(&mut self) {
        let Ok((stream, _)) = self.listener.accept() else { return };
        stream.set_nonblocking(false).unwrap();
        let mut reader = BufReader::new(&stream);
        let lines = reader.by_ref().lines().map(|line| line.unwrap().to_lowercase());
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
        let mut body = vec![0; header("content-length: ").map_or(0, |len| len.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        assert!(body.is_empty() || header("content-type: ") == Some("application/json"));

        let request: Vec<_> = head[0].split(' ').collect();
        let answer = match (request[0], request[1], &body[..]) {
            ("post", "/ready" | "/health" | "/shutdown", b"{}") => json!({}),
            ("get", "/gameserver", b"") => {
                json!({"object_meta": {"annotations": self.annotations}, "status": self.status})
            }
            ("put", "/metadata/annotation", body) => {
                self.annotation = serde_json::from_slice(body).unwrap();
                json!({})
            }
            other => panic!("{other:?} is not in the reference"),
        };
        let answer = answer.to_string();
        let (code, body) = self.fault.unwrap_or((200, &answer));
        if self.fault.is_none() {
            self.calls.push(request[1].to_owned());
        }
        let head =
            format!("HTTP/1.1 {code} -\r\nconnection: close\r\ncontent-length: {}", body.len());
        _ = (&stream).write_all(format!("{head}\r\n\r\n{body}").as_bytes());
    }

    fn count(&self, path: &str) -> usize {
        self.calls.iter().filter(|call| *call == path).count()
    }

    #[track_caller]
    fn serve_until(&mut self, mut done: impl FnMut(&Self) -> bool) {
        tick_until([], |_| {
            self.answer();
            done(self).then_some(())
        });
    }
}

fn server() -> GameInstance {
    GameInstance::dedicated(Game::new("fleet"), "127.0.0.1:0").unwrap()
}

#[test]
fn a_server_is_offered_with_its_public_url_and_allocated_and_shut_down() {
    let (mut sidecar, agones) = Sidecar::start();
    let mut server = server();
    agones.ready(server.world());
    sidecar.serve_until(|_| agones.join_url().is_some());
    let url =
        format!("[2001:db8::7]:7002?key={}", server.world().join_url().unwrap().key().unwrap());
    assert_eq!(agones.join_url().unwrap().to_string(), url);
    assert_eq!(sidecar.annotation, json!({"key": "join-url", "value": url}));
    assert_eq!(sidecar.calls, ["/gameserver", "/metadata/annotation", "/ready"]);

    assert!(!agones.is_allocated());
    sidecar.status["state"] = "Allocated".into();
    sidecar.serve_until(|_| agones.is_allocated());
    agones.ready(server.world());
    sidecar.serve_until(|it| it.count("/ready") == 2 && it.calls.last().unwrap() != "/ready");
    assert!(!agones.is_allocated(), "the last match was taken for the next");

    let shutdown = std::thread::spawn(|| agones.shutdown());
    sidecar.serve_until(|_| shutdown.is_finished());
    assert_eq!(shutdown.join().unwrap(), Ok(()));
    assert_eq!((sidecar.count("/shutdown"), sidecar.count("/metadata/annotation")), (1, 1));
}

#[test]
fn health_stops_while_the_game_loop_hangs() {
    let (mut sidecar, agones) = Sidecar::start();
    for pings in 1..=2 {
        agones.health();
        sidecar.serve_until(|it| it.count("/health") == pings);
        let until = Instant::now() + Duration::from_millis(700);
        sidecar.serve_until(|_| Instant::now() > until);
        assert_eq!(sidecar.calls.len(), pings);
    }
}

#[test]
fn a_sidecar_that_fails_is_reported_and_tried_again() {
    let (mut sidecar, agones) = Sidecar::start();
    let mut server = server();
    agones.ready(server.world());
    for (fault, words) in [((503, "{}"), "503"), ((200, "<html>"), "expected value")] {
        sidecar.fault = Some(fault);
        sidecar.serve_until(|_| match agones.error() {
            Some(AgonesError::Call { path: "/gameserver", cause }) => cause.contains(words),
            _ => false,
        });
    }
    sidecar.fault = None;
    sidecar.status = json!({});
    sidecar.serve_until(|_| agones.error().is_none());
    assert_eq!((sidecar.count("/ready"), agones.join_url()), (1, None));
}

#[test]
fn an_allocation_between_two_polls_is_not_missed() {
    let (mut sidecar, agones) = Sidecar::start();
    let mut server = server();
    sidecar.status["state"] = "Allocated".into();
    for (round, time) in ["2026-03-01T10:00:00Z", "2026-03-01T10:20:00Z"].into_iter().enumerate() {
        agones.ready(server.world());
        sidecar.serve_until(|it| it.count("/ready") > round);
        assert!(!agones.is_allocated());
        sidecar.annotations["agones.dev/last-allocated"] = time.into();
        sidecar.serve_until(|_| agones.is_allocated());
    }
}
