//! Friends find a host, and play.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use netcore::inspector::Inspector;
use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::session::{Search, SessionError, SessionSettings};
use netcore_iroh::Iroh;
use netcore_iroh_trials::camp::{self, Camper, paths};
use netcore_iroh_trials::{Certificate, RunningService};
use netcore_service::Config;

use crate::party::{DIRECT, Party, RELAYED, game, service, sessions};

fn status(inspector: SocketAddr) -> String {
    let mut stream = TcpStream::connect(inspector).unwrap();
    write!(stream, "GET /api/v1/status HTTP/1.1\r\nHost: {inspector}\r\nConnection: close\r\n\r\n")
        .unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer.replace(' ', "")
}

#[test]
fn direct_relayed_and_quic_players_share_a_match_and_are_told_why_it_ends() {
    let certificate = Certificate::new("127.0.0.1");
    let service = RunningService::start(Certificate::config_in(certificate.folder()));
    let pem = Certificate::pem_in(certificate.folder());
    let iroh = Iroh::new(&service.url).unwrap().root_certificates(&pem).unwrap();
    let mut party = Party::host(game(&iroh));
    party.host.start_listening("127.0.0.1:0").unwrap();
    let inspector = Inspector::bind("127.0.0.1:0").unwrap();
    let address = inspector.local_addr();
    party.host.set_inspector(inspector);

    party.join(game(&iroh), party.url()).unwrap();
    party.join(game(&iroh.clone().relay_only()), party.url()).unwrap();
    party.join(game(&iroh), party.host.transports()[1].join_url.clone().unwrap()).unwrap();
    party.until("the paths", |party| {
        let seen_by_guests: Vec<_> = party.guests.iter().flat_map(paths).collect();
        paths(&party.host) == [DIRECT, RELAYED, "quic"] && seen_by_guests == paths(&party.host)
    });
    party.until("the inspector", |_| {
        let status = status(address);
        status.matches(r#""transport":"iroh""#).count() == 2
            && status.matches(r#""relayed":true"#).count() == 1
    });
    party.assert_all_see_a_change();

    party.host.stop_listening("Good night");
    let reason = Some(DisconnectReason::ServerShutdown("Good night".into()));
    party.until("the end", |party| party.guests.iter().all(|it| it.disconnect_reason() == reason));
}

#[test]
fn codes_searches_and_invites_lead_to_the_host() {
    let (service, iroh) = service();
    let mut party = Party::host(game(&iroh));
    let hosting = sessions(&service);
    party.host.set_sessions(&hosting);
    party
        .wait(hosting.create(SessionSettings::new("Ann's").public_slots(1).private_slots(3)))
        .unwrap();

    let guest = sessions(&service);
    let found = party.wait(guest.find(Search::new())).unwrap();
    let by_search = party.wait(guest.join(&found[0])).unwrap();
    assert_eq!(by_search.to_string(), party.url());
    let code = party.wait(hosting.create_join_code()).unwrap();
    let by_code = party.wait(guest.join_by_code(code)).unwrap();
    let invite = party.wait(hosting.invite("Bo")).unwrap();
    let by_invite = party.wait(guest.accept(&invite)).unwrap();
    for url in [by_search, by_code, by_invite] {
        party.join(game(&iroh), url).unwrap();
    }
    party.assert_all_see_a_change();

    // An invite names the host's key, so no listing can lead it to another host.
    let other = Party::host(game(&iroh));
    let elsewhere = SessionSettings::new("Ann's").url(other.url().parse().unwrap());
    party.wait(hosting.update(elsewhere)).unwrap();
    assert_eq!(party.wait(guest.accept(&invite)), Err(SessionError::WrongKey));
}

#[test]
fn guests_follow_a_hard_travel_and_go_on_to_another_host() {
    let (_service, iroh) = service();
    let with_maps = |iroh| game(iroh).map("Lake", Map::new()).map("Hill", Map::new());
    let mut party = Party::host(with_maps(&iroh));
    party.join(with_maps(&iroh), party.url()).unwrap();
    let lasting = iroh.clone().secret_key([7; 32]);
    party.join(with_maps(&lasting), party.url()).unwrap();
    party.host.server_travel("/Hill").unwrap();
    party.until("the hill", |party| {
        let is_there = |it: &GameInstance| it.world_ref().map_name() == Some("Hill");
        party.guests.iter().all(|guest| guest.is_connected() && is_there(guest))
    });
    party.assert_all_see_a_change();

    let dedicated = GameInstance::dedicated(with_maps(&iroh), Iroh::ADDRESS).unwrap();
    let mut next = Party { host: dedicated, guests: Vec::new() };
    let mut guest = party.guests.pop().unwrap();
    guest.client_travel(next.url().as_str()).unwrap();
    next.guests.push(guest);
    next.until("the guest", |next| next.host.world().controllers().len() == 1);
    next.assert_all_see_a_change();
}

#[test]
fn a_field_that_its_owner_decides_crosses_the_relay_into_a_replay() {
    let (_service, iroh) = service();
    let mut party = Party::host(game(&iroh.clone().relay_only()));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("camp.replay");
    let recording = Recording::start(party.host.world(), &file).unwrap();
    for _ in 0..2 {
        party.join(game(&iroh), party.url()).unwrap();
    }
    party.until("a camper", |party| party.guests[0].world().local_pawn::<Camper>().is_some());
    let camper = party.guests[0].world().local_pawn::<Camper>().unwrap();
    let is_at =
        |world: &World, x: f32| world.get(camper).is_some_and(|it| (it.at.x - x).abs() < 0.01);
    for x in [3.0, 8.0] {
        party.guests[0].world().get_mut(camper).unwrap().at.x = x;
        party.until("the other guest to see it", |party| is_at(party.guests[1].world(), x));
    }
    assert_eq!(paths(&party.host), [RELAYED, RELAYED]);
    recording.finish().unwrap();

    let mut playback = Playback::new(camp::game(), Replay::open(&file).unwrap()).unwrap();
    for x in [3.0, 8.0] {
        let is_played = (0..10_000).any(|_| {
            playback.tick(Duration::from_millis(4)).unwrap();
            is_at(playback.world(), x)
        });
        assert!(is_played, "the replay lacks the camper at {x}");
    }
}

#[test]
fn a_host_moves_to_a_relay_that_answers_and_its_guests_know_it() {
    let (live, _) = service();
    // It holds the port, and hangs up on everyone.
    let mut closed = Config::default();
    closed.directory.max_connections_per_address = 0;
    let dead = RunningService::start(closed);
    let iroh = Iroh::new(&dead.url).unwrap().relay(&live.url).unwrap();
    let mut party = Party::host(game(&iroh));
    let via = |party: &Party| party.host.world_ref().join_url().unwrap().via().unwrap().to_owned();
    party.until("the live relay", |party| via(party) == live.url);
    party.join(game(&iroh), party.url()).unwrap();
}

#[test]
fn a_direct_guest_outlasts_the_relay_and_a_relayed_one_times_out() {
    let (service, iroh) = service();
    let hasty = |iroh| game(iroh).timeout(Duration::from_secs(4));
    let relay_only = iroh.clone().relay_only();
    let mut party = Party::host(hasty(&iroh));
    party.join(hasty(&iroh), party.url()).unwrap();
    party.join(hasty(&relay_only), party.url()).unwrap();
    party.until("a direct path", |party| paths(&party.host) == [DIRECT, RELAYED]);
    drop(service);
    party.until("the end", |party| party.guests[1].disconnect_reason().is_some());
    assert_eq!(party.guests.pop().unwrap().disconnect_reason(), Some(DisconnectReason::TimedOut));
    party.assert_all_see_a_change();
}
