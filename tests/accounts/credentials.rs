//! A client is asked for a credential at each login, which only that server gets.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use netcore::prelude::*;
use netcore::session::{Search, SessionSettings};
use netcore::sim::{Direction, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::realm::*;

const TOO_LONG: DisconnectReason = DisconnectReason::OverLimit(Limit::CredentialBytes);

#[test]
fn each_way_to_connect_brings_a_new_ticket_for_that_server() {
    on_both_links(|link, seed| {
        let (mut sim, backend) = realm(seed);
        let other = sim.add_server("other", "/Town");
        let ann = join(&mut sim, "user=ann", link);
        sim.client(ann).reconnect().unwrap();
        sim.settle();
        for travel in [Travel::to("/Cave"), Travel::to("/Town").seamless()] {
            sim.server().server_travel(travel).unwrap();
            sim.settle();
        }
        let player = sim.controller(ann);
        sim.server().send_player(player, Travel::to("other").relative()).unwrap();
        sim.settle();
        assert_eq!(accounts(sim.client(other)), ["ann"]);
        let first = sim.join_url();
        assert_eq!(backend.records().audiences, [&first, &first, &first, "other:7777"]);
    });
}

#[test]
fn joining_a_session_brings_a_ticket() {
    let (mut sim, _) = realm(0);
    let created = sim.server_sessions().create(SessionSettings::new("den"));
    sim.wait(created).unwrap();
    let ann = sim.open("/Town", Link::perfect());
    let sessions = sim.sessions(ann);
    let found = sim.wait(sessions.find(Search::new())).unwrap();
    let url = sim.wait(sessions.join(&found[0])).unwrap();
    sim.client(ann).client_travel(url.with_option("user", "ann").unwrap()).unwrap();
    sim.settle();
    assert_eq!(accounts(sim.server()), ["ann"]);
}

#[test]
fn a_change_of_map_during_a_login_does_not_use_a_ticket_twice() {
    for work in [Work::Issue, Work::Check, Work::Load] {
        for travel in [Travel::to("/Cave"), Travel::to("/Cave").seamless()] {
            on_both_links(|link, seed| {
                let (mut sim, backend) = realm(seed);
                backend.delay(work);
                let ann = sim.connect_with_options("user=ann", link);
                sim.run_until(|_| backend.waiting() == 1);
                sim.server().server_travel(travel.clone()).unwrap();
                sim.run_for(3 * SECOND);
                backend.catch_up();
                sim.settle();
                assert!(is_in(&sim, ann), "{:?}", sim.disconnect_reason(ann));
                assert_eq!(accounts(sim.server()), ["ann"]);
            });
        }
    }
}

#[test]
fn a_late_answer_does_not_reach_the_next_server() {
    let (mut sim, backend) = realm(0);
    let other = sim.add_server("other", "/Town");
    backend.delay(Work::Issue);
    let client = sim.connect_with_options("user=ann", Link::perfect());
    sim.run_until(|_| backend.waiting() == 1);
    sim.client(client).client_travel("other?user=bo").unwrap();
    sim.run_until(|_| backend.waiting() == 2);
    backend.finish(0);
    sim.run_for(SECOND);
    assert_eq!(backend.log(), [""; 0]);
    backend.finish(0);
    sim.settle();
    assert_eq!(accounts(sim.client(other)), ["bo"]);
}

#[test]
fn a_guest_whose_ticket_is_late_joins_the_next_map() {
    let (mut sim, backend) = realm(0);
    let client = join(&mut sim, "user=bo", Link::perfect());
    backend.delay(Work::Issue);
    sim.client(client).add_local_player("user=cy").unwrap();
    sim.run_until(|_| backend.waiting() == 1);
    sim.server().server_travel(Travel::to("/Cave").seamless()).unwrap();
    sim.run_for(SECOND);
    backend.catch_up();
    sim.settle();
    assert_eq!(accounts(sim.server()), ["bo", "cy"]);
}

#[test]
fn a_client_of_another_version_is_never_asked() {
    let (mut sim, _) = realm(0);
    let game = Backend::default().game().version("2").credentials(|_, _| panic!("it was asked"));
    let client = sim.connect_with(game, Link::perfect());
    sim.settle();
    assert!(matches!(sim.disconnect_reason(client), Some(DisconnectReason::Mismatch(_))));
}

#[test]
fn a_client_that_never_answers_holds_no_place_and_is_dropped() {
    let (mut sim, backend) = realm(0);
    sim.server().configure_game_session(|session| session.with_max_players(1));
    backend.delay(Work::Issue);
    let mute = sim.connect_with_options("user=ann", Link::perfect());
    sim.run_until(|_| backend.waiting() == 1);
    let other = join(&mut sim, "", Link::perfect());
    assert!(is_in(&sim, other));
    assert_eq!(sim.disconnect_reason(mute), Some(DisconnectReason::OverLimit(Limit::HelloTimeout)));
}

/// The length of each credential that a server's mode was shown.
#[derive(Default)]
struct Lengths(Vec<usize>);

impl GameMode for Lengths {
    fn pre_login(&mut self, _: &mut World, applicant: &Applicant) -> Admission {
        let bytes = applicant.credential.as_ref().unwrap().as_bytes();
        assert!(bytes.iter().enumerate().all(|(at, &byte)| byte == at as u8));
        self.0.push(bytes.len());
        Admission::accept()
    }
}

/// Marks a client whose game has been asked.
struct Asked;

/// A player's options say what their game answers.
fn scripted() -> Game {
    Game::new("lengths").mode(Lengths::default).credentials(|world, request| {
        world.insert_resource(Asked);
        match request.options().get("bytes").map(|count| count.parse::<usize>().unwrap()) {
            Some(count) => request.send(Vec::from_iter((0..count).map(|at| at as u8))),
            None if request.options().contains("fail") => request.fail("signed out"),
            None => drop(request),
        }
    })
}

fn lengths(sim: &Sim) -> &[usize] {
    &sim.server_ref().mode::<Lengths>().unwrap().0
}

#[test]
fn a_credential_may_be_as_long_as_the_servers_limit() {
    for (limits, most) in
        [(Limits::new(), 16 << 10), (Limits::new().credential_bytes(128 << 10), 128 << 10)]
    {
        on_both_links(|link, seed| {
            let mut sim = Sim::dedicated(scripted().limits(limits.clone()), seed);
            let fits = join(&mut sim, &format!("bytes={most}"), link);
            let too_long = join(&mut sim, &format!("bytes={}", most + 1), link);
            assert!(is_in(&sim, fits));
            assert_eq!(sim.disconnect_reason(too_long), Some(TOO_LONG));
            assert!(sim.bytes_from(too_long) < most as u64);
            assert_eq!(lengths(&sim), [most]);
        });
    }
}

#[test]
fn the_server_refuses_a_long_credential_that_a_client_sends_anyway() {
    // The client gets the first packets of a server that has a higher limit.
    let packets = Rc::new(RefCell::new(VecDeque::new()));
    let mut lenient = Sim::dedicated(scripted(), 0);
    let client = lenient.connect_with_options("bytes=5000", Link::perfect());
    let recorded = packets.clone();
    lenient.intercept(client, move |way, packet| {
        recorded.borrow_mut().extend((way == Direction::ToClient).then(|| packet.clone()));
    });
    lenient.run_until(|sim| sim.client(client).resource::<Asked>().is_some());

    let mut sim = Sim::dedicated(scripted().limits(Limits::new().credential_bytes(4999)), 0);
    let client = sim.connect_with_options("bytes=5000", Link::perfect());
    sim.intercept(client, move |way, packet| {
        if way == Direction::ToClient
            && let Some(other) = packets.borrow_mut().pop_front()
        {
            *packet = other;
        }
    });
    sim.settle();
    assert!(sim.bytes_from(client) > 5000);
    assert_eq!(sim.disconnect_reason(client), Some(TOO_LONG));
    assert_eq!(lengths(&sim), [0; 0]);
}

#[test]
fn a_missing_credential_ends_a_first_players_connection_and_only_a_guests_login() {
    let dropped = "the game dropped the `CredentialRequest` without an answer";
    let cases = [
        ("fail", DisconnectReason::NoCredential("signed out".into())),
        ("", DisconnectReason::NoCredential(dropped.into())),
        ("bytes=9000000", TOO_LONG),
    ];
    for (options, reason) in cases {
        let mut sim = Sim::dedicated(scripted(), 0);
        let alone = join(&mut sim, options, Link::perfect());
        assert_eq!(sim.disconnect_reason(alone), Some(reason.clone()));

        let couch = join(&mut sim, "bytes=1", Link::perfect());
        sim.client(couch).add_local_player(options).unwrap();
        sim.client(couch).add_local_player("bytes=2").unwrap();
        sim.settle();
        assert_eq!(sim.client(couch).travel_error(), Some(&TravelError::PlayerRefused(reason)));
        assert_eq!(sim.client(couch).local_controllers().len(), 2);
        assert_eq!(lengths(&sim), [1, 2]);
    }
}

#[test]
fn a_credential_is_in_no_log_and_no_url() {
    let logs = Logs::capture_at(tracing::Level::TRACE);
    let (mut sim, _) = realm(0);
    let ann = join(&mut sim, "user=ann", Link::perfect());
    join(&mut sim, "user=ann?forged", Link::perfect());
    assert!(!logs.matching(&["kind=Credential"]).is_empty());
    let as_numbers = format!("{:?}", b"hush");
    for secret in ["hush", as_numbers.trim_matches(['[', ']'])] {
        assert_eq!(logs.matching(&[secret]), [""; 0]);
    }
    let player = sim.controller(ann);
    assert_eq!(sim.server().login_options(player).unwrap().to_string(), "?user=ann");
    assert_eq!(sim.client(ann).server_url().unwrap().options().to_string(), "?user=ann");
}
