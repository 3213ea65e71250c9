//! The `netcore` command, run as a user runs it, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::process::{Child, Command, Stdio};

use netcore::prelude::*;
use netcore::session::{Directory, Lan, SessionBackend, SessionSettings, Sessions};
use serde_json::Value;

fn command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_netcore"))
}

/// The exit status, standard output and standard error.
fn run(arguments: &[&str]) -> (i32, String, String) {
    let output = command().args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn start_directory() -> (Running, String) {
    let arguments = ["directory", "--bind", "127.0.0.1:0", "--json"];
    let mut child = Running(command().args(arguments).stdout(Stdio::piped()).spawn().unwrap());
    let line = BufReader::new(child.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let started: Value = serde_json::from_str(&line).unwrap();
    (child, started["url"].as_str().unwrap().to_owned())
}

async fn host(game: &str, backend: impl SessionBackend, settings: SessionSettings) -> GameInstance {
    let game = Game::new(game).version("1.0");
    let sessions = Sessions::new(&game, backend);
    let mut server = GameInstance::listen(game, "127.0.0.1:0").unwrap();
    server.set_sessions(&sessions);
    sessions.create(settings).await.unwrap();
    server
}

#[tokio::test]
async fn find_shows_what_the_directory_lists() {
    let (_directory, url) = start_directory();
    let find = |more: &[&str]| run(&[&["find", "--directory", &url], more].concat());
    assert_eq!(find(&["--json"]), (0, "[]\n".to_owned(), String::new()));
    assert!(find(&[]).2.starts_with("No session"));

    let settings = SessionSettings::new("日本\x1b[2J").public_slots(4).property("skill", 9);
    let heroes = host("heroes", Directory::new(&url).unwrap(), settings).await;
    let _other = host("other", Directory::new(&url).unwrap(), SessionSettings::new("b")).await;

    let (status, table, _) = find(&["--game", "heroes"]);
    let lines: Vec<_> = table.lines().collect();
    assert_eq!((status, lines.len()), (0, 2), "{table}");
    assert!(lines[0].starts_with("NAME      GAME    BUILD  MAP  STATE    PLAYERS  FREE  PING"));
    assert!(lines[1].starts_with("日本\u{fffd}[2J  heroes  1.0    -    waiting  1/4      3"));
    assert!(lines[1].ends_with(&heroes.join_url().unwrap()));

    let json = |more: &[&str]| -> Vec<Value> {
        serde_json::from_str(&find(&[more, &["--json"]].concat()).1).unwrap()
    };
    assert_eq!(json(&[]).len(), 2);
    assert_eq!(json(&["--limit", "1"]).len(), 1);
    assert_eq!(json(&["--free", "4"])[0]["listing"]["game"], "other");
    assert_eq!(json(&["--build", "2.0"]).len() + json(&["--where", "skill<9"]).len(), 0);
    let [found] = &json(&["--where", "skill <= 9"])[..] else { panic!("one session has a skill") };
    assert!(found["ping_ms"].is_f64() && found["id"].is_string());
    assert_eq!(found["listing"]["url"], heroes.join_url().unwrap());
}

#[tokio::test]
async fn find_asks_the_lan() {
    let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let server = host("heroes", Lan::at(address).ports(1), SessionSettings::new("near")).await;
    let (status, table, _) = run(&["find", "--lan", &address.to_string(), "--ports", "1"]);
    assert_eq!(status, 0);
    assert!(table.contains("near") && table.contains(&server.join_url().unwrap()), "{table}");
}

#[test]
fn mistakes_name_their_cause() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let silent = format!("http://{address}");
    for (arguments, status, cause) in [
        (&["directory", "--bind", &address][..], 1, "--bind"),
        (&["find", "--directory", &address], 1, "http://"),
        (&["find", "--directory", &silent, "--timeout", "50"], 1, "cannot be reached"),
        (&["find", "--directory", &silent, "--where", "skill"], 2, "mode=flags"),
        (&["find", "--directory", &silent, "--lan", "127.0.0.1"], 2, "cannot be used with"),
        (&["find", "--lan", "here"], 2, "IP address"),
    ] {
        let (got, output, error) = run(arguments);
        assert_eq!((got, output.as_str()), (status, ""), "{arguments:?}");
        assert!(error.contains(cause), "{arguments:?}: {error}");
    }
    assert!(run(&["directory", "--help"]).1.contains("[default: 127.0.0.1:7780]"));
}

#[test]
fn replay_view_serves_a_file_and_refuses_what_is_none() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/replay/fixtures/v1.replay");
    let arguments = ["replay", "view", file, "--bind", "127.0.0.1:0", "--json"];
    let mut child = Running(command().args(arguments).stdout(Stdio::piped()).spawn().unwrap());
    let line = BufReader::new(child.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let started: Value = serde_json::from_str(&line).unwrap();
    let address = started["url"].as_str().unwrap().split('/').nth(2).unwrap();
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(b"GET /api/v1/status HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert!(std::io::read_to_string(stream).unwrap().contains(r#""mode":"replay""#));

    let (status, _, error) = run(&["replay", "view", "Cargo.toml"]);
    assert!(status != 0 && error.starts_with("error: Cargo.toml: "), "{error}");
}
