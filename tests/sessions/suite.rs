//! What every backend must do. Each test runs on the LAN, on a directory, and in memory.

use netcore::prelude::*;
use netcore::session::{
    Compare, FoundSession, Invite, JoinRequest, Listing, Reply, Search, SessionBackend,
    SessionError, SessionId, SessionSettings, SessionState, Sessions,
};

use crate::rig::Rig;
use crate::services::Service;

macro_rules! on_every_backend {
    ($($test:ident,)*) => {
        on_every_backend!(@ lan, crate::services::LanPorts, $($test)*);
        on_every_backend!(@ directory, crate::services::RunningDirectory, $($test)*);
        on_every_backend!(@ memory, netcore::session::InMemory, $($test)*);
    };
    (@ $backend:ident, $service:ty, $($test:ident)*) => {
        mod $backend {
            $(#[test]
            fn $test() {
                super::$test(&mut crate::rig::Rig::<$service>::new());
            })*
        }
    };
}

on_every_backend! {
    a_session_is_found_as_it_was_described,
    searches_filter_and_limit,
    other_games_and_builds_are_hidden,
    players_take_and_free_slots,
    a_full_session_refuses,
    start_and_end_close_and_open_a_session,
    updates_reach_searches,
    a_private_session_needs_an_invite,
    private_slots_are_kept_for_the_invited,
    creating_or_joining_drops_the_held_session,
    calls_need_no_waiting_between_them,
    a_host_that_quits_takes_its_session_along,
    a_dead_hosts_session_vanishes_and_blocks_nothing,
    a_wildcard_is_joined_where_it_was_heard_from,
    a_hosts_text_stays_text,
    the_largest_listing_arrives_whole,
    misplaced_calls_say_why,
}

fn named(name: &str) -> SessionSettings {
    SessionSettings::new(name)
}

fn a_session_is_found_as_it_was_described(rig: &mut Rig<impl Service>) {
    assert_eq!(rig.find(Search::new()), []);
    let server = GameInstance::listen(rig.game.clone(), "127.0.0.1:0").unwrap();
    let host = rig.add(server, rig.browser());
    let settings = named("Ann's").public_slots(4).property("mode", "flags").property("skill", 7);
    let id = rig.wait(host.sessions.create(settings)).unwrap();
    assert_eq!((host.sessions.id(), host.sessions.is_host()), (Some(id.clone()), true));

    let found = rig.only();
    let listing = found.listing();
    assert_eq!(found.id(), &id);
    assert!(found.ping().is_some());
    assert_eq!((listing.name(), listing.game(), listing.build_id()), ("Ann's", "heroes", "1.0"));
    assert_eq!((listing.players(), listing.slots(), listing.free_slots()), (1, 4, 3));
    assert_eq!((listing.state(), listing.is_dedicated()), (SessionState::Waiting, false));
    assert_eq!(listing.properties().collect::<Vec<_>>(), [("mode", "flags"), ("skill", "7")]);

    let guest = rig.browser();
    let url = rig.wait(guest.join(&found)).unwrap();
    assert!(url.key().is_some());
    assert_eq!(Some(url.to_string()), rig.instance(&host).join_url());
    assert_eq!((guest.id(), guest.is_host()), (Some(id), false));
}

fn searches_filter_and_limit(rig: &mut Rig<impl Service>) {
    rig.host(named("a").public_slots(2).property("mode", "flags").property("skill", 9));
    rig.host(named("b").public_slots(8).property("mode", "flags").property("skill", 10));
    rig.host(named("c").public_slots(8).property("skill", "high"));
    rig.host(named("hidden").advertised(false).property("mode", "flags"));

    let by = |key, compare, value| Search::new().filter(key, compare, value);
    assert_eq!(rig.names(Search::new()), ["a", "b", "c"]);
    assert_eq!(rig.names(by("mode", Compare::Equal, "flags")), ["a", "b"]);
    assert_eq!(rig.names(by("mode", Compare::NotEqual, "flags")), ["c"]);
    assert_eq!(rig.names(by("skill", Compare::Less, "10")), ["a"]);
    assert_eq!(rig.names(by("skill", Compare::GreaterOrEqual, "9.5")), ["b"]);
    assert_eq!(rig.names(by("skill", Compare::Greater, "8").free_slots(3)), ["b"]);
    assert_eq!(rig.names(by("skill", Compare::LessOrEqual, "9").dedicated(false)), [""; 0]);
    assert_eq!(rig.names(by("skill", Compare::Equal, "10.0").limit(1)), ["b"]);
    assert_eq!(rig.find(Search::new().limit(0)), []);

    let two = rig.find(Search::new().limit(2));
    assert_eq!(two.len(), 2);
    assert!(two[0].ping() <= two[1].ping());
}

fn other_games_and_builds_are_hidden(rig: &mut Rig<impl Service>) {
    rig.host(named("same"));
    rig.host(named("beta").build_id("2.0-beta"));
    let ours = std::mem::replace(&mut rig.game, Game::new("villains").version("1.0"));
    rig.host(named("foreign"));
    rig.game = ours;

    assert_eq!(rig.names(Search::new()), ["same"]);
    assert_eq!(rig.names(Search::new().build_id("2.0-beta")), ["beta"]);
    assert_eq!(rig.names(Search::new().any_build()), ["beta", "same"]);
    assert_eq!(rig.names(Search::new().any_game()), ["beta", "foreign", "same"]);
}

fn players_take_and_free_slots(rig: &mut Rig<impl Service>) {
    let host = rig.host(named("game").public_slots(3));
    let guest = rig.guest();
    rig.until("the guest's slot", |rig| rig.only().listing().free_slots() == 2);
    assert_eq!(guest.sessions.id(), host.sessions.id());

    for _ in 0..2 {
        rig.wait(host.sessions.register_player("bot")).unwrap();
        assert_eq!(rig.only().listing().players(), 2);
    }
    rig.wait(host.sessions.unregister_player("bot")).unwrap();
    assert_eq!(rig.only().listing().players(), 1);

    rig.instance(&guest).disconnect();
    rig.until("a free slot", |rig| rig.only().listing().free_slots() == 3);
    assert_eq!(guest.sessions.id(), None);
}

fn a_full_session_refuses(rig: &mut Rig<impl Service>) {
    let host = rig.host(named("game").public_slots(1));
    let stale = rig.only();
    let guest = rig.browser();
    rig.wait(host.sessions.register_player("bot")).unwrap();
    assert_eq!(rig.wait(guest.join(&stale)), Err(SessionError::Full));
    assert_eq!(guest.id(), None);
    assert_eq!(rig.wait(host.sessions.register_player("another")), Err(SessionError::Full));
}

fn start_and_end_close_and_open_a_session(rig: &mut Rig<impl Service>) {
    let host = rig.host(named("game").join_in_progress(false));
    let guest = rig.browser();
    rig.wait(host.sessions.start()).unwrap();
    let found = rig.only();
    assert_eq!(found.listing().state(), SessionState::InProgress);
    assert_eq!(rig.wait(guest.join(&found)), Err(SessionError::InProgress));

    rig.wait(host.sessions.end()).unwrap();
    assert_eq!(rig.only().listing().state(), SessionState::Ended);
    rig.wait(guest.join(&found)).unwrap();
}

fn updates_reach_searches(rig: &mut Rig<impl Service>) {
    let host = rig.host(named("old").property("round", 1));
    let settings = host.sessions.settings().unwrap().name("new").property("round", 2);
    rig.wait(host.sessions.update(settings.clone())).unwrap();
    let found = rig.only();
    assert_eq!(Some(found.id()), host.sessions.id().as_ref());
    assert_eq!((found.listing().name(), found.listing().property("round")), ("new", Some("2")));

    let refused = rig.wait(host.sessions.update(named("bad").property("no spaces", 1)));
    assert!(matches!(refused, Err(SessionError::Invalid(_))));
    assert_eq!(host.sessions.settings(), Some(settings.clone()));

    rig.wait(host.sessions.update(settings.advertised(false))).unwrap();
    assert_eq!(rig.find(Search::new()), []);
}

fn a_private_session_needs_an_invite(rig: &mut Rig<impl Service>) {
    let host = rig.host(named("friends").private(2));
    assert_eq!(rig.find(Search::new()), []);
    let stranger = rig.browser();
    let known =
        FoundSession::new(host.sessions.id().unwrap(), host.sessions.listing().unwrap(), None);
    assert_eq!(rig.wait(stranger.join(&known)), Err(SessionError::InviteRequired));

    let by_chat = format!(" {}\n", rig.wait(host.sessions.invite("bo")).unwrap());
    let invite = by_chat.parse::<Invite>().unwrap();
    let friend = rig.browser();
    let url = rig.wait(friend.accept(&invite)).unwrap();
    let friend = rig.travel(friend, &url);
    assert!(rig.instance(&friend).is_connected());

    let turned_away = rig.travel(stranger, known.listing().url().unwrap());
    let reason = rig.instance(&turned_away).disconnect_reason().unwrap();
    assert!(reason.to_string().contains("invite"), "{reason}");
}

fn private_slots_are_kept_for_the_invited(rig: &mut Rig<impl Service>) {
    let host = rig.host(named("game").public_slots(1).private_slots(1));
    rig.guest();
    rig.until("the public slot", |rig| rig.only().listing().free_slots() == 0);
    let found = rig.only();
    let late = rig.browser();
    assert_eq!(found.listing().free_private_slots(), 1);
    assert_eq!(rig.wait(late.join(&found)), Err(SessionError::InviteRequired));

    let invite = rig.wait(host.sessions.invite("bo")).unwrap();
    let url = rig.wait(late.accept(&invite)).unwrap();
    rig.travel(late, &url);
    rig.until("the private slot", |rig| rig.only().listing().free_private_slots() == 0);
    let third = rig.browser();
    assert_eq!(rig.wait(third.accept(&invite)), Err(SessionError::Full));
}

fn creating_or_joining_drops_the_held_session(rig: &mut Rig<impl Service>) {
    rig.host(named("other"));
    let other = rig.only();
    let host = rig.host(named("first"));
    let first = host.sessions.id();
    let second = rig.wait(host.sessions.create(named("second"))).unwrap();
    assert_ne!(Some(second), first);
    assert_eq!(rig.names(Search::new()), ["other", "second"]);

    rig.wait(host.sessions.join(&other)).unwrap();
    assert_eq!((host.sessions.id().as_ref(), host.sessions.is_host()), (Some(other.id()), false));
    rig.until("one session", |rig| rig.names(Search::new()) == ["other"]);
}

fn calls_need_no_waiting_between_them(rig: &mut Rig<impl Service>) {
    let host = rig.server();
    let mut overtaken = Vec::new();
    for round in 0..20 {
        overtaken.push(host.sessions.create(named("early").property("round", round)));
        _ = host.sessions.destroy();
    }
    let created = host.sessions.create(named("last"));
    let registered = host.sessions.register_player("bot");
    let started = host.sessions.start();
    assert_eq!((rig.wait(registered), rig.wait(started)), (Ok(()), Ok(())));
    assert_eq!(rig.wait(created).ok(), host.sessions.id());
    for early in overtaken {
        assert!(matches!(rig.wait(early), Ok(_) | Err(SessionError::Superseded)));
    }

    assert_eq!(rig.names(Search::new()), ["last"]);
    let found = rig.only();
    assert_eq!((found.listing().players(), found.listing().state()), (1, SessionState::InProgress));

    rig.wait(host.sessions.destroy()).unwrap();
    assert_eq!(rig.find(Search::new()), []);
    assert_eq!(rig.wait(host.sessions.join(&found)), Err(SessionError::NotFound));
}

fn a_host_that_quits_takes_its_session_along(rig: &mut Rig<impl Service>) {
    let host = rig.host(named("game"));
    let guest = rig.guest();
    rig.quit(&host);
    assert_eq!(host.sessions.id(), None);
    rig.until("the guest to leave", |_| guest.sessions.id().is_none());
    assert_eq!(
        rig.instance(&guest).disconnect_reason(),
        Some(DisconnectReason::ServerShutdown(String::new()))
    );
    assert_eq!(rig.find(Search::new()), []);
}

/// A backend whose process dies before it can withdraw anything.
struct Doomed<B>(B);

impl<B: SessionBackend> SessionBackend for Doomed<B> {
    fn create(&mut self, listing: &Listing, reply: Reply<SessionId>) {
        self.0.create(listing, reply);
    }

    fn update(&mut self, listing: &Listing, reply: Reply<()>) {
        self.0.update(listing, reply);
    }

    fn destroy(&mut self, _: Reply<()>) {}

    fn find(&mut self, search: &Search, reply: Reply<Vec<FoundSession>>) {
        self.0.find(search, reply);
    }

    fn join(&mut self, request: &JoinRequest, reply: Reply<Listing>) {
        self.0.join(request, reply);
    }

    fn tick(&mut self) {
        self.0.tick();
    }
}

fn a_dead_hosts_session_vanishes_and_blocks_nothing(rig: &mut Rig<impl Service>) {
    let host = rig.server_on(Doomed(rig.service.backend()));
    rig.wait(host.sessions.create(named("dead"))).unwrap();
    let dead = rig.only();
    let guest = rig.browser();
    rig.wait(guest.join(&dead)).unwrap();
    rig.quit(&host);
    drop(host);

    rig.host(named("alive").property("alive", true));
    let alive = rig.find(Search::new().filter("alive", Compare::Equal, true).limit(1)).remove(0);
    rig.wait(guest.join(&alive)).unwrap();

    rig.until("the expiry", |rig| rig.names(Search::new().limit(2)) == ["alive"]);
    assert_eq!(rig.wait(guest.join(&dead)), Err(SessionError::NotFound));
}

fn a_wildcard_is_joined_where_it_was_heard_from(rig: &mut Rig<impl Service>) {
    let host = rig.server();
    let port = rig.instance(&host).local_addr().unwrap().port();
    let wildcard = format!("0.0.0.0:{port}").parse().unwrap();
    rig.wait(host.sessions.create(named("game").url(wildcard))).unwrap();
    let found = rig.only();
    let guest = rig.browser();
    let url = rig.wait(guest.join(&found)).unwrap();
    assert_eq!(Some(url.to_string()), rig.instance(&host).join_url());
}

fn a_hosts_text_stays_text(rig: &mut Rig<impl Service>) {
    let name = format!("\x1b[2J\u{202e}Zoë\n{}", "é".repeat(100));
    rig.host(named(&name).property("motd", "a\x07b?listen"));
    let found = rig.only();
    let expected = format!("\u{fffd}[2J\u{fffd}Zoë\u{fffd}{}", "é".repeat(24));
    assert_eq!(found.listing().name(), expected);
    assert_eq!(found.listing().property("motd"), Some("a\u{fffd}b?listen"));
}

fn the_largest_listing_arrives_whole(rig: &mut Rig<impl Service>) {
    let long = "\"".repeat(64);
    rig.game = Game::new(&long).version(&long);
    let url = format!("{0}.{0}.:65535", "h".repeat(63)).parse().unwrap();
    let mut settings = named(&long).url(url).public_slots(u32::MAX).private_slots(u32::MAX);
    for key in 10..26 {
        settings = settings.property(&key.to_string(), &long[..30]);
    }
    let host = rig.host(settings.clone());
    assert_eq!(rig.only().listing().properties().count(), 16);

    for more in [settings.clone().property("10", &long[..31]), settings.property("x", "")] {
        assert!(matches!(rig.wait(host.sessions.update(more)), Err(SessionError::Invalid(_))));
    }
}

fn misplaced_calls_say_why(rig: &mut Rig<impl Service>) {
    let loose = rig.browser();
    assert_eq!(rig.wait(loose.create(named("x"))), Err(SessionError::NotServer));
    assert_eq!(rig.wait(loose.start()), Err(SessionError::NoSession));
    assert_eq!(rig.wait(loose.destroy()), Ok(()));
    let greedy = (0..17).fold(Search::new(), |search, n| search.filter("k", Compare::Equal, n));
    assert!(matches!(rig.wait(loose.find(greedy)), Err(SessionError::Invalid(_))));

    let sessions = Sessions::new(&rig.game, rig.service.backend());
    let alone = rig.add(GameInstance::standalone(rig.game.clone()), sessions);
    assert_eq!(rig.wait(alone.sessions.create(named("x"))), Err(SessionError::NotServer));

    let host = rig.host(named("game").invites(false));
    assert_eq!(rig.wait(host.sessions.invite("bo")), Err(SessionError::InvitesOff));
    let found = rig.only();
    rig.wait(loose.join(&found)).unwrap();
    assert_eq!(rig.wait(loose.end()), Err(SessionError::NotHost));
    assert_eq!(rig.wait(loose.invite("bo")), Err(SessionError::NotHost));
}
