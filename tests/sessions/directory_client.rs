//! The directory's client, when the service restarts, hangs, lies, or speaks HTTPS.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use netcore::prelude::*;
use netcore::session::{
    Directory, FoundSession, InMemory, Search, SessionError, SessionSettings, Sessions,
};
use rustls::pki_types::PrivateKeyDer;
use serde_json::json;

use crate::directory_service::listing;
use crate::rig::Rig;
use crate::services::RunningDirectory;

fn find_in(directory: Directory) -> Result<Vec<FoundSession>, SessionError> {
    let sessions = Sessions::new(&Game::new("heroes").version("1.0"), directory);
    Rig::<InMemory>::new().wait(sessions.find(Search::new()))
}

/// Reads one request, and answers it.
fn answer(stream: impl Read + Write, status: &str, body: &str) -> std::io::Result<String> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head)? > 0 {}
    let len = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    stream.read_exact(&mut vec![0; len.unwrap_or(0)])?;
    let response = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    stream.get_mut().write_all(response.as_bytes())?;
    stream.get_mut().flush().map(|()| head)
}

/// A client of a service that gives this one answer.
fn answered_by(status: &'static str, body: String) -> Directory {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || answer(listener.accept()?.0, status, &body));
    Directory::new(&url).unwrap()
}

fn results(urls: impl IntoIterator<Item = String>) -> String {
    let entry =
        |(id, url): (usize, String)| json!({ "id": id.to_string(), "listing": listing(&url) });
    json!({ "sessions": urls.into_iter().enumerate().map(entry).collect::<Vec<_>>() }).to_string()
}

#[test]
fn a_listing_comes_back_after_a_restart_with_its_id_and_its_invites() {
    let mut rig = Rig::<RunningDirectory>::new();
    let host = rig.host(SessionSettings::new("before"));
    let invite = rig.wait(host.sessions.invite("bo")).unwrap();

    rig.service.stop();
    let failed = rig.wait(host.sessions.update(SessionSettings::new("after")));
    assert!(matches!(failed, Err(SessionError::Unreachable(_))), "{failed:?}");
    rig.service = RunningDirectory::at(rig.service.address, |_| {});

    rig.until("the listing", |rig| rig.names(Search::new()) == ["after"]);
    assert_eq!(Some(rig.only().id()), host.sessions.id().as_ref());
    let guest = rig.browser();
    rig.wait(guest.accept(&invite)).unwrap();
}

#[test]
fn heartbeats_keep_a_listing_with_no_tick() {
    let mut rig = Rig::<RunningDirectory>::new();
    rig.host(SessionSettings::new("game"));
    thread::sleep(RunningDirectory::EXPIRY * 2);
    assert_eq!(find_in(rig.service.client()).unwrap().len(), 1);
}

#[test]
fn a_refused_create_leaves_nothing_held() {
    let mut rig = Rig::around(RunningDirectory::with(|config| config.max_listings_per_address = 1));
    let first = rig.host(SessionSettings::new("first"));
    let second = rig.server();
    let refusal = rig.wait(second.sessions.create(SessionSettings::new("second"))).unwrap_err();
    assert!(matches!(&refusal, SessionError::Limit(text) if text.contains("end one")), "{refusal}");
    assert!(!second.sessions.is_host());

    rig.wait(first.sessions.destroy()).unwrap();
    rig.wait(second.sessions.create(SessionSettings::new("second"))).unwrap();
}

#[test]
fn a_silent_directory_times_out_while_the_game_ticks() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let directory = Directory::new(&format!("http://{}", silent.local_addr().unwrap())).unwrap();
    let mut rig = Rig::<InMemory>::new();
    let host = rig.server_on(directory.timeout(Duration::from_millis(700)));
    let created = host.sessions.create(SessionSettings::new("game"));
    let found = host.sessions.find(Search::new());
    let started = host.sessions.start();
    rig.frame();
    assert!(!created.is_finished() && !found.is_finished());
    for error in [rig.wait(created).err(), rig.wait(found).err(), rig.wait(started).err()] {
        assert!(matches!(error, Some(SessionError::Unreachable(_))), "{error:?}");
    }
}

#[test]
fn strange_answers_give_short_clean_errors() {
    let refusal = json!({ "error": "new", "message": format!("\x1b[2J{}", "x".repeat(5000)) });
    for (status, body, cause) in [
        ("200 OK", "<html>".to_owned(), "check the URL"),
        ("404 Not Found", "<html>".to_owned(), "404"),
        ("302 Found\r\nlocation: /elsewhere", String::new(), "302"),
        ("502 Bad Gateway", String::new(), "cannot be reached"),
        ("200 OK", " ".repeat(2 << 20), "limit"),
        ("200 OK", results(["\x1b".to_owned()]), "check the URL"),
        ("418 Teapot", refusal.to_string(), "refused"),
    ] {
        let error = find_in(answered_by(status, body)).unwrap_err().to_string();
        assert!(error.contains(cause), "{status}: {error}");
        assert!(error.len() < 500 && !error.contains(char::is_control), "{error:?}");
    }
}

#[test]
fn many_listings_at_one_address_draw_few_probes() {
    let hosts: Vec<_> = (0..10).map(|_| UdpSocket::bind("127.0.0.1:0").unwrap()).collect();
    let body =
        results(hosts.iter().cycle().take(300).map(|host| host.local_addr().unwrap().to_string()));
    let probes = || {
        let count = |host: &UdpSocket| {
            host.set_nonblocking(true).unwrap();
            std::iter::from_fn(|| host.recv(&mut [0; 2048]).ok()).count()
        };
        hosts.iter().map(count).sum::<usize>()
    };
    for (wait, expected) in [(Duration::from_millis(50), 8), (Duration::ZERO, 0)] {
        let found = find_in(answered_by("200 OK", body.clone()).ping_timeout(wait)).unwrap();
        assert_eq!((found.len(), probes()), (50, expected));
        assert!(found.iter().all(|found| found.ping().is_none()));
    }
}

#[test]
fn the_ping_is_the_hosts_and_not_the_directorys() {
    let server = GameInstance::dedicated(Game::new("heroes"), "127.0.0.1:0").unwrap();
    let near = server.local_addr().unwrap();
    let delay = Duration::from_millis(150);
    let relay = UdpSocket::bind("127.0.0.1:0").unwrap();
    let far = relay.local_addr().unwrap();
    thread::spawn(move || {
        let mut packet = [0; 2048];
        let (len, searcher) = relay.recv_from(&mut packet)?;
        thread::sleep(delay);
        relay.send_to(&packet[..len], near)?;
        let len = relay.recv(&mut packet)?;
        relay.send_to(&packet[..len], searcher)
    });
    let directory = answered_by("200 OK", results([far.to_string(), near.to_string()]));
    let found = find_in(directory.ping_timeout(Duration::from_secs(10))).unwrap();
    assert_eq!([found[0].id().as_str(), found[1].id().as_str()], ["1", "0"]);
    assert!(found[1].ping().unwrap() >= delay);
    assert_eq!(server.world_ref().controllers(), []);
}

#[test]
#[allow(deprecated, reason = "ring is the provider that netcore builds")]
fn https_works_with_a_trusted_certificate_only() {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::ring::default_provider().into(),
    )
    .with_safe_default_protocol_versions()
    .and_then(|config| {
        config.with_no_client_auth().with_single_cert(vec![identity.cert.der().clone()], key)
    });
    let config = Arc::new(config.unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/games/", listener.local_addr().unwrap());
    let service = thread::spawn(move || {
        [(); 2].map(|()| {
            let connection = rustls::ServerConnection::new(config.clone()).unwrap();
            let stream = rustls::StreamOwned::new(connection, listener.accept().unwrap().0);
            answer(stream, "200 OK", &results([])).ok()
        })
    });

    let error = find_in(Directory::new(&url).unwrap()).unwrap_err();
    assert!(error.to_string().contains("certificate"), "{error}");
    let trusting = Directory::new(&url).unwrap().root_certificates(identity.cert.pem().as_bytes());
    assert_eq!(find_in(trusting.unwrap()), Ok(Vec::new()));
    let [refused, served] = service.join().unwrap();
    assert_eq!(refused, None);
    assert!(served.unwrap().starts_with("POST /games/v1/search "));
}

#[test]
fn a_bad_url_or_certificate_is_refused_at_once() {
    for url in
        ["", "127.0.0.1:7780", "ftp://127.0.0.1", "http://", "http://a b", "http://127.0.0.1?x"]
    {
        assert!(matches!(Directory::new(url), Err(SessionError::Invalid(_))), "{url}");
    }
    let directory = Directory::new(" https://[::1]:7780/ ").unwrap();
    assert!(matches!(directory.root_certificates(b"text"), Err(SessionError::Invalid(_))));
}

#[test]
fn a_server_on_every_address_is_listed_with_its_public_one() {
    let trusting =
        RunningDirectory::with(|config| config.trusted_hosts.push([127, 0, 0, 1].into()));
    let mut rig = Rig::around(trusting);
    let game = rig.game.clone().public_address("127.0.0.2:7000");
    let server = GameInstance::dedicated(game, "0.0.0.0:0").unwrap();
    let host = rig.add(server, rig.browser());
    rig.wait(host.sessions.create(SessionSettings::new("public"))).unwrap();
    let found = rig.only();
    let url = rig.wait(rig.browser().join(&found)).unwrap().to_string();
    assert!(url.starts_with("127.0.0.2:7000"), "{url}");
}
