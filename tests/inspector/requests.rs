//! What the inspector refuses, and its limits.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use netcore_tests::village::{Village, get, inspector, send};

#[test]
fn it_answers_only_to_its_own_names() {
    let inspector = inspector().allow_host("game.test");
    let status = |host: &str, path: &str| {
        send(inspector.local_addr(), format!("GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n")).status
    };
    for host in ["localhost", "LocalHost:9", "127.0.0.1:7780", "[::1]", "[::1]:80", "game.test:1"] {
        assert_eq!(status(host, "/"), 200, "{host}");
    }
    let strangers = [
        "other.test",
        "localhost.other.test",
        "127.0.0.1.other.test",
        "localhost:x",
        "192.0.2.1",
        "",
    ];
    for (host, path) in strangers.iter().flat_map(|it| ["/", "/metrics"].map(|path| (it, path))) {
        assert_eq!(status(host, path), 403, "{host}");
    }
}

#[test]
fn a_bad_request_is_told_why() {
    let village = Village::new();
    let request =
        |line: &str, more: &str| format!("{line} HTTP/1.1\r\nHost: localhost\r\n{more}\r\n");
    for (request, status, cause) in [
        (request("POST /api/v1/actors", "Content-Length: 0\r\n"), 405, "read-only"),
        (request("GET /", "Host: localhost\r\n"), 400, "one Host"),
        ("GET / HTTP/1.0\r\n\r\n".into(), 400, "one Host"),
        ("\x16\x03\x01\x02\x00".into(), 400, "not HTTP"),
        (request("GET /", &format!("Cookie: {}\r\n", "x".repeat(20_000))), 431, "too large"),
        (request("GET /", &"A: b\r\n".repeat(100)), 431, "too large"),
        (request("GET /page/../mod.rs", ""), 404, "no such page"),
        (request("GET /api/v1/map", "Sec-Fetch-Site: cross-site\r\n"), 403, "other sites"),
        (request("GET /api/v1/actors?sort=size", ""), 400, "`sort` cannot be \"size\""),
        (request("GET /api/v1/actors?limit=-1", ""), 400, "`limit`"),
        (request("GET /api/v1/map?connection=%ff", ""), 400, "`connection`"),
        (request("GET /api/v1/actors?search=a+b+c+d+e+f+g+h+i", ""), 400, "at most 8 words"),
        (request("GET /api/v1/actors/1.0", ""), 400, "an actor's id"),
        (request("GET /api/v1/actors/1.4294967295", ""), 400, "an actor's id"),
        (request("GET /api/v1/actors/16777215", ""), 400, "an actor's id"),
    ] {
        let answer = send(village.address, &request);
        assert!(
            answer.status == status && answer.body.contains(cause),
            "{request:.60}: {answer:?}"
        );
        assert!(answer.head.contains("text/plain") && answer.head.contains("nosniff"));
    }
}

#[test]
fn the_page_may_load_nothing_from_elsewhere() {
    let inspector = inspector();
    let page = get(inspector.local_addr(), "/");
    assert!(page.head.contains("Content-Security-Policy: default-src 'none'; script-src 'self';"));
    assert!(!page.head.contains("unsafe") && !page.body.contains("//"));

    let head = send(inspector.local_addr(), "HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    assert_eq!((head.head, head.body), (page.head, String::new()));
}

#[test]
fn silent_connections_are_limited_and_dropped_while_the_game_runs_on() {
    let mut village = Village::new();
    let mut silent: Vec<_> =
        (0..32).map(|_| TcpStream::connect(village.address).unwrap()).collect();
    silent[0].write_all(b"GET / HT").unwrap();
    assert_eq!(village.get("/").status, 503);

    for mut stream in silent {
        stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
    assert_eq!(village.json("actors")["total"], 4);
}
