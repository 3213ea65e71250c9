//! Discovery's packets, with sockets of the test's own at the other end.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use netcore::prelude::*;
use netcore::session::{Lan, Search, SessionError, SessionSettings, SessionState, Sessions};

use crate::rig::Rig;
use crate::services::{LanPorts, Service};

const QUERY: &[u8] = b"NCLD\x01?12345678\x00";
/// A version 1 answer, after its nonce.
const ANSWER_BODY: &[u8] = b"\x02id\x06heroes\x031.0\x04Ann\x1b\x04Dock\
    \x01\x1b0.0.0.0:7000/Map?listen?a=b\x01\x01\x00\x01\x01\x02\x04\x01\x03\x00\x01\x04mode\x03ctf";

fn socket_at(address: impl Into<SocketAddr>) -> UdpSocket {
    let socket = UdpSocket::bind(address.into()).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    socket
}

fn padded(packet: &[u8], len: usize) -> Vec<u8> {
    packet.iter().copied().chain(std::iter::repeat(0)).take(len).collect()
}

/// What the host says to `packet`. A good query follows it, whose answer marks the end.
fn answer_to(rig: &Rig<LanPorts>, packet: &[u8]) -> Option<Vec<u8>> {
    let socket = socket_at(([127, 0, 0, 1], 0));
    socket.send_to(packet, rig.service.first).unwrap();
    socket.send_to(&padded(b"NCLD\x01?the mark", 1200), rig.service.first).unwrap();
    let mut buffer = [0; 2048];
    let len = socket.recv(&mut buffer).unwrap();
    (&buffer[6..14] != b"the mark").then(|| buffer[..len].to_vec())
}

#[test]
fn no_answer_is_longer_than_its_query() {
    let mut rig = Rig::<LanPorts>::new();
    rig.host(SessionSettings::new("game").property("motd", "x".repeat(400)));
    let answer = answer_to(&rig, &padded(QUERY, 1200)).unwrap();
    assert!(answer.starts_with(b"NCLD\x01!12345678"));
    for len in (0..1400).step_by(7).chain([answer.len() - 1, answer.len()]) {
        let expected = (len >= answer.len()).then(|| answer.clone());
        assert_eq!(answer_to(&rig, &padded(QUERY, len)), expected, "a query of {len} bytes");
    }
}

#[test]
fn a_host_ignores_other_versions_answers_and_noise() {
    let mut rig = Rig::<LanPorts>::new();
    rig.host(SessionSettings::new("game"));
    assert_eq!(answer_to(&rig, &padded(b"NCLD\x02?12345678", 1200)), None);
    let answer = answer_to(&rig, &padded(QUERY, 1200)).unwrap();
    assert_eq!(answer_to(&rig, &padded(&answer, 1200)), None);

    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..500 {
        let mut packet = padded(QUERY, rng.usize(20..1300));
        for _ in 0..3 {
            packet[rng.usize(..20)] = rng.u8(..);
        }
        assert!(answer_to(&rig, &packet).is_none_or(|answer| answer.len() <= packet.len()));
    }
}

/// Searches a range whose first port answers the first query with these bodies.
fn search_among(bodies: &[Vec<u8>], nonce: Option<&[u8]>) -> Vec<netcore::session::FoundSession> {
    let mut rig = Rig::<LanPorts>::new();
    let host = socket_at(rig.service.first);
    let browser = rig.browser();
    let found = browser.find(Search::new());
    let mut query = [0; 2048];
    let (len, from) = host.recv_from(&mut query).unwrap();
    assert_eq!((len, &query[..6]), (1200, &QUERY[..6]));
    for body in bodies {
        host.send_to(&[b"NCLD\x01!", nonce.unwrap_or(&query[6..14]), body].concat(), from).unwrap();
    }
    rig.wait(found).unwrap()
}

#[test]
fn a_version_1_answer_is_read_and_made_safe() {
    let found = search_among(&[ANSWER_BODY.to_vec(), ANSWER_BODY.to_vec()], None);
    let [found] = &found[..] else { panic!("{found:?}") };
    let listing = found.listing();
    assert_eq!((found.id().as_str(), listing.name(), listing.map()), ("id", "Ann\u{fffd}", "Dock"));
    assert_eq!(listing.url().unwrap().to_string(), "127.0.0.1:7000");
    assert_eq!((listing.players(), listing.slots(), listing.free_slots()), (2, 5, 3));
    assert_eq!(listing.public_slots() + listing.private_slots(), 5);
    assert_eq!(
        (listing.state(), listing.property("mode")),
        (SessionState::InProgress, Some("ctf"))
    );
}

#[test]
fn a_searcher_ignores_unasked_and_broken_answers() {
    assert_eq!(search_among(&[ANSWER_BODY.to_vec()], Some(b"87654321")), []);
    let cut: Vec<_> = (0..ANSWER_BODY.len()).map(|len| ANSWER_BODY[..len].to_vec()).collect();
    assert_eq!(search_among(&cut, None), []);

    let mut rng = fastrand::Rng::with_seed(6);
    let mutate = |_| {
        let mut body = ANSWER_BODY.to_vec();
        body[1] = rng.alphanumeric() as u8;
        body[rng.usize(3..ANSWER_BODY.len())] = rng.u8(..);
        body
    };
    for found in search_among(&(0..100).map(mutate).collect::<Vec<_>>(), None) {
        let listing = found.listing();
        let text = [listing.name(), listing.map(), listing.property("mode").unwrap_or("")];
        assert!(!text.concat().contains(char::is_control), "{listing:?}");
    }
}

#[test]
fn a_machine_has_as_many_hosts_as_ports() {
    let mut rig = Rig::<LanPorts>::new();
    let hosts: Vec<_> = (0..LanPorts::COUNT).map(|_| rig.host(SessionSettings::new("a"))).collect();
    assert_eq!(rig.find(Search::new()).len(), hosts.len());

    let late = rig.server();
    let refusal = rig.wait(late.sessions.create(SessionSettings::new("b"))).unwrap_err();
    assert!(matches!(&refusal, SessionError::Limit(text) if text.contains("Lan::ports")));
    assert!(!late.sessions.is_host());

    rig.wait(hosts[1].sessions.destroy()).unwrap();
    rig.until("a port", |rig| rig.wait(late.sessions.create(SessionSettings::new("b"))).is_ok());
    assert_eq!(rig.names(Search::new()), ["a", "a", "a", "b"]);
}

#[test]
fn searches_under_way_are_limited_and_block_nobody() {
    let mut rig = Rig::<LanPorts>::new();
    let browser = Sessions::new(&rig.game, rig.service.lan().timeout(Duration::from_secs(2)));
    let searches: Vec<_> = (0..16).map(|_| browser.find(Search::new())).collect();
    assert!(matches!(browser.find(Search::new()).try_take(), Some(Err(SessionError::Limit(_)))));
    for search in searches {
        assert_eq!(rig.wait(search), Ok(Vec::new()));
    }
    assert!(!browser.find(Search::new()).is_finished());
}

#[tokio::test]
async fn results_can_be_awaited_with_no_tick() {
    let ports = LanPorts::start();
    let game = Game::new("heroes");
    let mut server = GameInstance::dedicated(game.clone(), "127.0.0.1:0").unwrap();
    let host = Sessions::new(&game, ports.lan());
    let guest = Sessions::new(&game, ports.lan());
    server.set_sessions(&host);
    let id = host.create(SessionSettings::new("game")).await.unwrap();
    let found = tokio::spawn(guest.find(Search::new())).await.unwrap().unwrap();
    assert_eq!(found[0].id(), &id);
    assert_eq!(Some(guest.join(&found[0]).await.unwrap().to_string()), server.join_url());

    let nowhere = Sessions::new(&game, Lan::at("127.0.0.1:0".parse().unwrap()));
    assert!(matches!(nowhere.find(Search::new()).await, Err(SessionError::Invalid(_))));
}

#[test]
fn whoever_answers_a_join_in_the_host_s_place_does_not_get_the_invite() {
    let mut rig = Rig::<LanPorts>::new();
    let host = rig.host(SessionSettings::new("game").private(2));
    let invite = rig.wait(host.sessions.invite("bo")).unwrap().to_string().parse().unwrap();
    let id = host.sessions.id().unwrap();
    let by_id = [&QUERY[..14], &[1, id.as_str().len() as u8], id.as_str().as_bytes()].concat();
    let real = answer_to(&rig, &padded(&by_id, 1200)).unwrap();
    let key = real.windows(5).position(|it| it == b"?key=").unwrap() + 5;
    let mut other_key = real.clone();
    let mut no_key = real.clone();
    other_key[key..key + 64].fill(b'0');
    no_key[key - 2] = b'x';

    let impostor = socket_at(([127, 0, 0, 1], 0));
    let lan = Lan::at(impostor.local_addr().unwrap()).ports(1).timeout(Duration::from_secs(30));
    let friend = Sessions::new(&rig.game, lan);
    let wrong = Some(SessionError::WrongKey);
    for (mut answer, error) in [(other_key, wrong.clone()), (no_key, wrong), (real, None)] {
        let joining = friend.accept(&invite);
        let mut query = [0; 1200];
        let (_, from) = impostor.recv_from(&mut query).unwrap();
        answer[6..14].copy_from_slice(&query[6..14]);
        impostor.send_to(&answer, from).unwrap();
        assert_eq!(rig.wait(joining).err(), error);
    }
}
