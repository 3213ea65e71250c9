//! Join codes, on a directory and in memory.

use netcore::prelude::*;
use netcore::session::{InMemory, JoinCode, Search, SessionError, SessionSettings, Sessions};

use crate::rig::{Machine, Rig};
use crate::services::{LanPorts, RunningDirectory, Service};

fn host(rig: &mut Rig<impl Service>) -> (Machine, JoinCode) {
    let host = rig.host(SessionSettings::new("Friends").private(2));
    let code = rig.wait(host.sessions.create_join_code()).unwrap();
    (host, code)
}

fn try_code(rig: &mut Rig<impl Service>, code: JoinCode) -> Result<netcore::Url, SessionError> {
    let sessions = rig.browser();
    rig.wait(sessions.join_by_code(code))
}

fn other_than(code: JoinCode) -> impl Iterator<Item = JoinCode> {
    (1000..).map(JoinCode::from_bits).filter(move |&other| other != code)
}

fn a_code_opens_a_private_session_while_both_last(mut rig: Rig<impl Service>) {
    let (host, code) = host(&mut rig);
    assert_eq!(rig.find(Search::new()), []);
    let sessions = rig.browser();
    let typed = code.to_string().to_lowercase().replace('-', " ");
    let url = rig.wait(sessions.join_by_code(typed.parse().unwrap())).unwrap();
    assert_eq!(sessions.id(), host.sessions.id());
    assert_eq!(rig.wait(sessions.create_join_code()), Err(SessionError::NotHost));
    let first = rig.travel(sessions, &url);
    assert!(rig.instance(&first).is_connected());
    let wrong = other_than(code).next().unwrap();
    assert_eq!(try_code(&mut rig, wrong), Err(SessionError::WrongCode));

    // A new code ends the old one, and the URL that it gave.
    let newer = rig.wait(host.sessions.create_join_code()).unwrap();
    assert_eq!(try_code(&mut rig, code), Err(SessionError::ExpiredCode));
    let late = rig.travel(rig.browser(), &url);
    assert!(matches!(rig.instance(&late).disconnect_reason(), Some(DisconnectReason::Refused(_))));
    assert!(rig.instance(&first).is_connected());

    let url = try_code(&mut rig, newer).unwrap();
    let second = rig.travel(rig.browser(), &url);
    assert!(rig.instance(&second).is_connected());
    rig.until("a full listing", |rig| try_code(rig, newer) == Err(SessionError::Full));

    let stranger = Sessions::new(&Game::new("another"), rig.service.backend());
    assert_eq!(rig.wait(stranger.join_by_code(newer)), Err(SessionError::WrongCode));
    rig.wait(host.sessions.destroy()).unwrap();
    assert_eq!(try_code(&mut rig, newer), Err(SessionError::ExpiredCode));
}

#[test]
fn a_directorys_code_opens_a_private_session_while_both_last() {
    a_code_opens_a_private_session_while_both_last(Rig::<RunningDirectory>::new());
}

#[test]
fn a_code_in_memory_opens_a_private_session_while_both_last() {
    a_code_opens_a_private_session_while_both_last(Rig::<InMemory>::new());
}

#[test]
fn searches_show_the_slots_that_are_free_after_a_new_code() {
    let mut rig = Rig::<InMemory>::new();
    let host = rig.host(SessionSettings::new("Friends").public_slots(1).private_slots(1));
    let code = rig.wait(host.sessions.create_join_code()).unwrap();
    let url = try_code(&mut rig, code).unwrap();
    let _friend = rig.travel(rig.browser(), &url);
    let free_slots = |rig: &mut Rig<InMemory>| rig.find(Search::new())[0].listing().free_slots();
    assert_eq!(free_slots(&mut rig), 1);

    // The friend's invite ends with the code, so they now take the public slot.
    rig.wait(host.sessions.create_join_code()).unwrap();
    assert_eq!(host.sessions.listing().unwrap().free_slots(), 0);
    rig.until("the new listing", |rig| free_slots(rig) == 0);
}

#[test]
fn a_code_outlasts_a_restart_of_the_directory() {
    let mut rig = Rig::<RunningDirectory>::new();
    let (_host, code) = host(&mut rig);
    rig.service.stop();
    assert!(matches!(try_code(&mut rig, code), Err(SessionError::Unreachable(_))));
    rig.service = RunningDirectory::at(rig.service.address, |config| {
        config.max_wrong_codes_per_minute = u32::MAX;
    });
    rig.until("the code's return", |rig| try_code(rig, code).is_ok());
}

#[test]
fn codes_cannot_be_tried_or_made_in_bulk() {
    let mut rig = Rig::around(RunningDirectory::with(|config| {
        config.max_wrong_codes_per_minute = 3;
        config.max_new_codes_per_minute = 1;
    }));
    let (host, code) = host(&mut rig);
    assert!(matches!(rig.wait(host.sessions.create_join_code()), Err(SessionError::Limit(_))));
    // The old code stays, and to use it is no try.
    rig.wait(host.sessions.start()).unwrap();
    for wrong in other_than(code).take(3) {
        assert!(try_code(&mut rig, code).is_ok());
        assert_eq!(try_code(&mut rig, wrong), Err(SessionError::WrongCode));
    }
    assert!(matches!(try_code(&mut rig, code), Err(SessionError::Limit(_))));
}

#[test]
fn a_full_table_forgets_only_codes_that_have_ended() {
    let mut rig = Rig::around(RunningDirectory::with(|config| config.max_listings = 2));
    let (_steady, kept) = host(&mut rig);
    let (restless, first) = host(&mut rig);
    let later: Vec<_> =
        (0..7).map(|_| rig.wait(restless.sessions.create_join_code()).unwrap()).collect();
    assert!(try_code(&mut rig, kept).is_ok());
    assert_eq!(try_code(&mut rig, first), Err(SessionError::WrongCode));
    assert_eq!(try_code(&mut rig, later[0]), Err(SessionError::ExpiredCode));
}

#[test]
fn a_backend_without_codes_says_so() {
    let mut rig = Rig::<LanPorts>::new();
    let host = rig.host(SessionSettings::new("Friends"));
    assert_eq!(rig.wait(host.sessions.create_join_code()), Err(SessionError::NoJoinCodes));
    assert_eq!(try_code(&mut rig, JoinCode::from_bits(1)), Err(SessionError::NoJoinCodes));
}

#[test]
fn a_code_survives_being_typed_and_misheard() {
    let read = |text: &str| text.parse::<JoinCode>().map(|code| code.to_string());
    assert_eq!(read("\to-il z\u{2013}sgb\n").unwrap(), "011-2568");
    assert_eq!(read("QEJNDPV").unwrap(), "0CK-MTTU");
    for bad in ["", "ABC-DEF", "ABC-DEFGH", "ABC-DEF!", "ABC-DEFé"] {
        assert!(matches!(read(bad), Err(SessionError::Invalid(_))), "{bad}");
    }
    let mut dice = fastrand::Rng::with_seed(1);
    for code in std::iter::repeat_with(|| JoinCode::from_bits(dice.u64(..))).take(1000) {
        assert_eq!(code.to_string().to_lowercase().parse(), Ok(code));
    }
}
