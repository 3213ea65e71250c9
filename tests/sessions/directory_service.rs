//! The directory's routes and limits, in plain HTTP.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::services::RunningDirectory;

/// A version 1 listing.
pub(crate) const LISTING: &str = include_str!("listing-v1.json");

pub(crate) fn listing(url: &str) -> Value {
    let mut listing: Value = serde_json::from_str(LISTING).unwrap();
    listing["url"] = url.into();
    listing
}

fn connect(directory: &RunningDirectory) -> TcpStream {
    let stream = TcpStream::connect(directory.address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    stream
}

/// The status is 0 if the connection was closed with no answer.
fn call(directory: &RunningDirectory, line: &str, headers: &str, body: &str) -> (u16, Value) {
    let mut stream = connect(directory);
    let len = body.len();
    let request =
        format!("{line} HTTP/1.1\r\nhost: x\r\n{headers}content-length: {len}\r\n\r\n{body}");
    let mut response = Vec::new();
    _ = stream.write_all(request.as_bytes());
    _ = stream.read_to_end(&mut response);
    let response = String::from_utf8(response).unwrap();
    let Some((head, body)) = response.split_once("\r\n\r\n") else { return (0, Value::Null) };
    (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
}

fn id_of(secret: &str) -> String {
    netcore::session::__protocol::id_of(secret).to_string()
}

/// Lists a session as the host `from` would, behind a proxy on loopback.
fn put(directory: &RunningDirectory, from: &str, secret: &str, url: &str) -> u16 {
    let headers = format!("authorization: Bearer {secret}\r\nx-forwarded-for: {from}\r\n");
    let line = format!("PUT /v1/sessions/{}", id_of(secret));
    call(directory, &line, &headers, &listing(url).to_string()).0
}

fn url_of(directory: &RunningDirectory, secret: &str) -> Value {
    call(directory, &format!("GET /v1/sessions/{}", id_of(secret)), "", "").1["listing"]["url"]
        .take()
}

fn behind_a_proxy(change: impl FnOnce(&mut netcore_directory::Config)) -> RunningDirectory {
    RunningDirectory::with(|config| {
        config.trusted_proxies.push([127, 0, 0, 1].into());
        change(config);
    })
}

#[test]
fn version_1_has_its_documented_shapes() {
    let directory = RunningDirectory::with(|_| {});
    // The first half of the SHA-256 of "abc".
    let id = "ba7816bf8f01cfea414140de5dae2223";
    let path = format!("/v1/sessions/{id}");
    let secret = "authorization: Bearer abc\r\n";
    let lease = call(&directory, &format!("PUT {path}"), secret, LISTING);
    assert_eq!(lease, (200, json!({ "expires_in_ms": 30_000 })));

    let entry = json!({ "id": id, "listing": listing("127.0.0.1:7777") });
    assert_eq!(call(&directory, &format!("GET {path}"), "", ""), (200, entry.clone()));
    let search = r#"{"game": "heroes", "build_id": "1.0", "map": "harbour", "dedicated": true,
        "free_slots": 1, "limit": 5, "filters": [{"key": "skill", "compare": "less", "value": "10"}]}"#;
    for (search, sessions) in [(search, json!([entry])), (r#"{"map": "Dock"}"#, json!([]))] {
        let results = call(&directory, "POST /v1/search", "", search);
        assert_eq!(results, (200, json!({ "sessions": sessions })));
    }
    assert_eq!(call(&directory, "GET /v1/health", "", ""), (200, json!({ "sessions": 1 })));

    assert_eq!(call(&directory, &format!("DELETE {path}"), secret, "").0, 204);
    for (line, status, error) in [
        (format!("GET {path}").as_str(), 404, "not_found"),
        ("GET /v2/health", 404, "unknown_route"),
        ("GET /v1/search", 405, "unknown_route"),
    ] {
        let (got, refusal) = call(&directory, line, "", "");
        assert_eq!((got, refusal["error"].as_str()), (status, Some(error)), "{line}");
    }
}

#[test]
fn only_the_secret_changes_a_listing_even_before_it_exists() {
    let directory = RunningDirectory::with(|_| {});
    let id = id_of("mine");
    let meddle = || {
        for headers in
            ["", "authorization: Bearer other\r\n", &format!("authorization: Bearer {id}\r\n")]
        {
            let body = listing("0.0.0.0:1").to_string();
            assert_eq!(call(&directory, &format!("PUT /v1/sessions/{id}"), headers, &body).0, 403);
            assert_eq!(call(&directory, &format!("DELETE /v1/sessions/{id}"), headers, "").0, 403);
        }
    };
    meddle();
    assert_eq!(put(&directory, "", "mine", "0.0.0.0:7777"), 200);
    meddle();
    assert_eq!(url_of(&directory, "mine"), "127.0.0.1:7777");
    assert!(!call(&directory, "POST /v1/search", "", "{}").1.to_string().contains("mine"));
}

#[test]
fn a_host_is_listed_at_its_own_address() {
    let open = RunningDirectory::with(|_| {});
    for claim in ["192.0.2.9:80", "example.org:80/Map?listen"] {
        assert_eq!(put(&open, "192.0.2.9", "a", claim), 200);
        assert_eq!(url_of(&open, "a"), "127.0.0.1:80");
    }

    let proxied = behind_a_proxy(|config| config.trusted_hosts.push([192, 0, 2, 7].into()));
    for (from, claim, listed) in [
        ("192.0.2.7, 192.0.2.1", "192.0.2.9:80", "192.0.2.1:80"),
        ("2001:db8::1", "[::]:80", "[2001:db8::1]:80"),
        ("192.0.2.7", "example.org:80", "example.org:80"),
        ("192.0.2.7", "0.0.0.0:80", "192.0.2.7:80"),
    ] {
        assert_eq!(put(&proxied, from, "a", claim), 200);
        assert_eq!(url_of(&proxied, "a"), listed);
    }
    assert_eq!(put(&proxied, "192.0.2.1", "a", "127.0.0.1:80"), 400);
    assert_eq!(put(&proxied, "nobody", "a", "0.0.0.0:80"), 400);
}

#[test]
fn listings_are_limited_in_all_and_for_each_address() {
    let directory = behind_a_proxy(|config| {
        config.max_listings = 3;
        config.max_listings_per_address = 2;
    });
    assert_eq!(put(&directory, "2001:db8::1", "a", "[::]:1"), 200);
    assert_eq!(put(&directory, "2001:db8::2", "b", "[::]:2"), 200);
    assert_eq!(put(&directory, "2001:db8::3", "c", "[::]:3"), 429);
    assert_eq!(put(&directory, "192.0.2.1", "d", "0.0.0.0:1"), 200);
    assert_eq!(put(&directory, "192.0.2.2", "e", "0.0.0.0:1"), 429);
    assert_eq!(put(&directory, "2001:db8::1", "a", "[::]:1"), 200);

    assert_eq!(put(&directory, "2001:db8::2", "b restarted", "[::]:2"), 200);
    assert_eq!(url_of(&directory, "b"), Value::Null);
    assert_eq!(call(&directory, "GET /v1/health", "", "").1["sessions"], 3);
}

#[test]
fn an_expired_listing_frees_its_place() {
    let expiry = Duration::from_millis(50);
    let directory = RunningDirectory::with(|config| {
        config.max_listings = 1;
        config.expiry = expiry;
    });
    assert_eq!(put(&directory, "", "a", "0.0.0.0:1"), 200);
    std::thread::sleep(expiry);
    assert_eq!(url_of(&directory, "a"), Value::Null);
    assert_eq!(put(&directory, "", "b", "0.0.0.0:2"), 200);
}

#[test]
fn results_are_limited_and_take_turns() {
    let directory = RunningDirectory::with(|config| config.max_listings_per_address = 200);
    for port in 1..=120 {
        assert_eq!(put(&directory, "", &port.to_string(), &format!("0.0.0.0:{port}")), 200);
    }
    let search = |body| call(&directory, "POST /v1/search", "", body).1["sessions"].take();
    assert_eq!(search("{}").as_array().unwrap().len(), 50);
    assert_eq!(search(r#"{"limit": 1000000}"#).as_array().unwrap().len(), 100);
    let first = search(r#"{"limit": 1}"#);
    assert!((0..20).any(|_| search(r#"{"limit": 1}"#) != first));
}

#[test]
fn bad_bodies_are_refused_with_their_cause() {
    let directory = RunningDirectory::with(|_| {});
    let line = format!("PUT /v1/sessions/{}", id_of("a"));
    let secret = "authorization: Bearer a\r\n";
    let with = |field: &str, value: Value| {
        let mut listing = listing("0.0.0.0:1");
        listing[field] = value;
        listing.to_string()
    };
    for (body, status, cause) in [
        (String::new(), 400, "EOF"),
        ("{}".to_owned(), 400, "missing field"),
        (with("url", "0.0.0.0:0".into()), 400, "no port"),
        (with("url", Value::Null), 400, "no URL"),
        (with("players", (-1).into()), 400, "u32"),
        (with("properties", json!({ "a": "x".repeat(600) })), 400, "512 bytes"),
        (with("name", "x".repeat(9000).into()), 413, "8192 bytes"),
    ] {
        let (got, refusal) = call(&directory, &line, secret, &body);
        assert_eq!(got, status, "{refusal}");
        assert!(refusal["message"].as_str().unwrap().contains(cause), "{refusal}");
    }
    let filters = vec![json!({ "key": "a", "compare": "equal", "value": "" }); 17];
    let search = json!({ "filters": filters }).to_string();
    assert_eq!(call(&directory, "POST /v1/search", "", &search).0, 400);
    let padding = format!("x-padding: {}\r\n", "x".repeat(40_000));
    assert!(matches!(call(&directory, "GET /v1/health", &padding, "").0, 0 | 431));
    assert_eq!(call(&directory, "GET /v1/health", "", ""), (200, json!({ "sessions": 0 })));
}

#[test]
fn slow_clients_are_cut_off_and_cannot_crowd_others_out() {
    let directory = RunningDirectory::with(|config| {
        config.max_connections_per_address = 3;
        config.request_timeout = Duration::from_secs(1);
    });
    let starts = ["", "GET /v1/hea", "POST /v1/search HTTP/1.1\r\ncontent-length: 9\r\n\r\n{"];
    let slow = starts.map(|start| {
        let mut stream = connect(&directory);
        stream.write_all(start.as_bytes()).unwrap();
        stream
    });
    assert_eq!(call(&directory, "GET /v1/health", "", "").0, 0);
    for mut stream in slow {
        assert_eq!(stream.read(&mut [0; 16]).unwrap(), 0);
    }
    assert_eq!(call(&directory, "GET /v1/health", "", "").0, 200);
}

#[test]
fn past_the_limit_connections_wait_their_turn() {
    let directory = RunningDirectory::with(|config| {
        config.max_connections = 1;
        config.request_timeout = Duration::from_millis(300);
    });
    let mut idle = connect(&directory);
    assert_eq!(call(&directory, "GET /v1/health", "", "").0, 200);
    idle.set_nonblocking(true).unwrap();
    assert_eq!(idle.read(&mut [0; 16]).unwrap(), 0);
}

#[test]
fn one_address_cannot_use_up_the_requests() {
    let directory = behind_a_proxy(|config| config.max_requests_per_second = 2);
    let ask =
        |from| call(&directory, "GET /v1/health", &format!("x-forwarded-for: {from}\r\n"), "").0;
    assert!((0..20).any(|_| ask("192.0.2.1") == 429));
    assert_eq!(ask("192.0.2.2"), 200);
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(ask("192.0.2.1"), 200);
}

#[test]
fn a_proxy_in_a_trusted_range_may_write_an_address_with_a_port() {
    let range = "127.0.0.0/8".parse().unwrap();
    let directory = RunningDirectory::with(|config| config.trusted_proxy_ranges.push(range));
    for (from, url) in [
        ("192.0.2.7:51234", "192.0.2.7:7777"),
        ("[2001:db8::7]:51234", "[2001:db8::7]:7777"),
        ("[2001:db8::8]", "[2001:db8::8]:7777"),
        ("192.0.2.9:1, 127.4.5.6:80", "192.0.2.9:7777"),
    ] {
        assert_eq!(put(&directory, from, url, "0.0.0.0:7777"), 200, "{from}");
        assert_eq!(url_of(&directory, url), url);
    }
    assert!("10.0.0.0/33".parse::<netcore_directory::AddressRange>().is_err());
}

#[test]
fn a_join_code_has_its_documented_shapes_and_expires_with_its_listing() {
    let directory = behind_a_proxy(|config| {
        config.expiry = Duration::from_millis(500);
        config.max_wrong_codes_per_minute = 1;
    });
    let put = |secret: &str, invite: &str| {
        let mut body = listing("127.0.0.1:7777");
        body["invite"] = invite.into();
        let line = format!("PUT /v1/sessions/{}", id_of(secret));
        call(&directory, &line, &format!("authorization: Bearer {secret}\r\n"), &body.to_string())
    };
    let invite = format!("{}.{:032x}", id_of("abc"), 7);
    assert_eq!(put("another", &invite).1["error"], "invalid");
    let code = put("abc", &invite).1["code"].as_str().unwrap().to_lowercase();
    let get = |from: &str| {
        let headers = format!("x-forwarded-for: {from}\r\n");
        call(&directory, &format!("GET /v1/codes/{code}"), &headers, "")
    };
    let entry = json!({ "invite": invite, "listing": listing("127.0.0.1:7777") });
    assert_eq!(get("2001:db8::1"), (200, entry));

    std::thread::sleep(Duration::from_millis(500));
    let (status, refusal) = get("2001:db8::1");
    assert_eq!((status, &refusal["error"]), (410, &json!("expired_code")));
    // Tries are counted for a whole /48.
    assert_eq!([get("2001:db8:0:ffff::1").0, get("2001:db8:1::1").0], [429, 410]);
}
