//! What a session lets past the game server's login, and how it follows travel, with no game mode.

use std::time::Duration;

use netcore::prelude::*;
use netcore::session::{InMemory, Search, SessionError, SessionSettings, Sessions};
use netcore::sim::{ClientId, Link, Sim};
use netcore::{Loading, Map, Travel, Url};

pub(crate) fn lossy() -> Link {
    Link::perfect().latency(Duration::from_millis(60)).loss(0.2)
}

fn game() -> Game {
    Game::new("heroes").map("Menu", Map::new()).map("Lobby", Map::new()).map("Harbour", Map::new())
}

pub(crate) fn hosting(game: Game, seed: u64, settings: SessionSettings) -> (Sim, Sessions) {
    let mut sim = Sim::dedicated(game, seed);
    let host = sim.server_sessions();
    sim.wait(host.create(settings)).unwrap();
    (sim, host)
}

/// A machine that has found the first session from its menu, and is on its way there.
pub(crate) fn join(sim: &mut Sim) -> ClientId {
    let player = sim.open("/", lossy());
    let sessions = sim.sessions(player);
    let found = sim.wait(sessions.find(Search::new())).unwrap();
    let url = sim.wait(sessions.join(&found[0])).unwrap();
    sim.client(player).client_travel(url).unwrap();
    player
}

fn invited_url(sim: &mut Sim, host: &Sessions) -> (netcore::session::Invite, Url) {
    let invite = sim.wait(host.invite("bo")).unwrap();
    let menu = sim.open("/", lossy());
    let sessions = sim.sessions(menu);
    let url = sim.wait(sessions.accept(&invite)).unwrap();
    (invite, url)
}

/// Why a client that goes straight to this URL is turned away, if it is.
pub(crate) fn refusal(sim: &mut Sim, url: impl ToString) -> Option<String> {
    let client = sim.open(&url.to_string(), lossy());
    sim.settle();
    sim.disconnect_reason(client).map(|reason| reason.to_string())
}

pub(crate) fn players(host: &Sessions) -> u32 {
    host.listing().unwrap().players()
}

#[test]
fn only_a_live_invite_opens_a_private_server() {
    let (mut sim, host) = hosting(game(), 1, SessionSettings::new("friends").private(8));
    let (invite, url) = invited_url(&mut sim, &host);
    let (_, other) = invited_url(&mut sim, &host);
    let plain = sim.join_url();
    let forged = format!("?invite={}", "0".repeat(32));
    let token = format!("?token={}", "0".repeat(32));
    for options in ["", "?invite", "?invite=x", "?spectate", &forged, &token] {
        let reason = refusal(&mut sim, format!("{plain}{options}")).expect(options);
        assert!(reason.contains("invite"), "{options}: {reason}");
    }
    assert_eq!(refusal(&mut sim, &url), None);

    sim.wait(host.revoke(&invite)).unwrap();
    assert!(refusal(&mut sim, &url).is_some());
    assert_eq!((refusal(&mut sim, &other), players(&host)), (None, 2));

    sim.wait(host.update(host.settings().unwrap().invites(false))).unwrap();
    assert!(refusal(&mut sim, &other).unwrap().contains("no invites"));

    sim.wait(host.create(SessionSettings::new("next").private(8))).unwrap();
    assert!(refusal(&mut sim, &other).is_some());
    sim.wait(host.destroy()).unwrap();
    assert_eq!(refusal(&mut sim, plain), None);
}

#[test]
fn clients_that_load_at_once_cannot_share_the_last_slot() {
    for seed in 0..10 {
        let slow = Map::new().load(|world| {
            let is_due = world.is_server() || world.elapsed() > Duration::from_secs(2);
            if is_due { Loading::Done } else { Loading::Pending }
        });
        let game = Game::new("heroes").map("Slow", slow);
        let (mut sim, host) = hosting(game, seed, SessionSettings::new("duel").public_slots(2));
        let clients = [(); 5].map(|()| sim.connect(lossy()));
        sim.settle();
        let reasons: Vec<_> =
            clients.iter().filter_map(|&one| sim.disconnect_reason(one)).collect();
        assert_eq!((reasons, players(&host)), (vec![DisconnectReason::Full; 3], 2));
    }
}

#[test]
fn an_invite_covers_a_shared_screen_and_each_player_takes_a_slot() {
    let (mut sim, host) = hosting(game(), 2, SessionSettings::new("couch").private(2));
    let (_, url) = invited_url(&mut sim, &host);
    let couch = sim.open(&url.to_string(), lossy());
    for options in ["name=Bo", "name=Cy"] {
        sim.client(couch).add_local_player(options).unwrap();
    }
    sim.settle();
    assert_eq!((sim.client(couch).controllers().len(), players(&host)), (2, 2));
    assert!(sim.client(couch).travel_error().unwrap().to_string().contains("full"));
}

#[test]
fn a_closed_session_keeps_its_players_through_all_travel() {
    for seed in 0..5 {
        let settings = SessionSettings::new("game").public_slots(2).join_in_progress(false);
        let (mut sim, host) = hosting(game(), seed, settings);
        let id = host.id();
        let members = [join(&mut sim), join(&mut sim)];
        sim.settle();
        sim.wait(host.start()).unwrap();

        for (travel, map) in
            [(Travel::to("/Harbour").seamless(), "Harbour"), ("/Lobby".into(), "Lobby")]
        {
            sim.server().server_travel(travel).unwrap();
            sim.settle();
            assert_eq!((host.id(), players(&host)), (id.clone(), 2));
            assert_eq!(members.map(|member| sim.sessions(member).id()), [id.clone(), id.clone()]);
            assert_eq!(sim.wait(host.find(Search::new().map(map))).unwrap().len(), 1);
        }
        let url = sim.join_url();
        assert!(refusal(&mut sim, &url).unwrap().contains("started"));

        let token = sim.client(members[0]).reconnect_token().unwrap();
        assert_eq!((refusal(&mut sim, format!("{url}?token={token}")), players(&host)), (None, 2));
        assert_eq!(sim.disconnect_reason(members[0]), Some(DisconnectReason::Replaced));
    }
}

#[test]
fn every_way_off_a_server_leaves_its_session() {
    let ways: [fn(&mut Sim, ClientId); 6] = [
        |sim, player| sim.disconnect(player),
        |sim, player| sim.client(player).browse("/Menu").unwrap(),
        |sim, player| sim.client(player).client_travel("other").unwrap(),
        |sim, player| sim.set_link(player, Link::perfect().loss(1.0)),
        |sim, _| sim.shut_down(""),
        |sim, player| {
            let controller = sim.controller(player);
            sim.server().kick(controller, "out");
        },
    ];
    for (index, leave) in ways.into_iter().enumerate() {
        let (mut sim, host) = hosting(game(), 3, SessionSettings::new("game"));
        sim.add_server("other", "/Lobby");
        let player = join(&mut sim);
        sim.settle();
        assert_eq!((sim.sessions(player).id(), players(&host)), (host.id(), 1));
        leave(&mut sim, player);
        sim.run_for(Duration::from_secs(25));
        assert_eq!(sim.sessions(player).id(), None, "way {index}");
        assert_eq!(host.listing().map_or(0, |listing| listing.players()), 0, "way {index}");
    }
}

#[test]
fn game_code_hosts_from_its_menu_and_stops_by_going_back() {
    let mut sim = Sim::dedicated(game(), 4);
    let host = sim.open("/Menu", lossy());
    sim.sessions(host);
    let world = sim.client(host);
    world.browse("/Lobby?listen").unwrap();
    let created = world.resource::<Sessions>().unwrap().create(SessionSettings::new("mine"));
    let id = sim.wait(created).unwrap();

    let guest = join(&mut sim);
    sim.settle();
    assert_eq!(sim.client(guest).map_name(), Some("Lobby"));
    let sessions = sim.client(host).resource::<Sessions>().unwrap().clone();
    assert_eq!((sessions.id(), players(&sessions)), (Some(id), 2));

    sim.client(host).browse("/Menu").unwrap();
    sim.settle();
    assert_eq!((sessions.id(), sim.sessions(guest).id()), (None, None));
    assert_eq!(sim.wait(sessions.find(Search::new())), Ok(Vec::new()));
}

#[test]
fn a_stalled_host_and_an_outage_pass_on_virtual_time() {
    let mut sim = Sim::dedicated(game(), 5);
    let server = sim.add_server("eu", "/Lobby");
    let browser = sim.server_sessions();
    let host = sim.sessions(server);
    sim.wait(host.create(SessionSettings::new("eu"))).unwrap();
    let count = |sim: &mut Sim| sim.wait(browser.find(Search::new())).map(|found| found.len());

    sim.set_stalled(server, true);
    assert_eq!(count(&mut sim), Ok(1));
    sim.run_for(InMemory::EXPIRY);
    assert_eq!(count(&mut sim), Ok(0));

    sim.set_stalled(server, false);
    sim.session_service().set_down(true);
    assert!(matches!(count(&mut sim), Err(SessionError::Unreachable(_))));
    sim.session_service().set_down(false);
    sim.step();
    assert_eq!(count(&mut sim), Ok(1));
}

#[test]
fn invites_come_from_the_seed() {
    let invite = |seed| {
        let (mut sim, host) = hosting(game(), seed, SessionSettings::new("game"));
        sim.wait(host.invite("bo")).unwrap()
    };
    assert_eq!(invite(1), invite(1));
    assert_ne!(invite(1), invite(2));
}

/// A machine with one guest comes back to a full session, once by each way, and brings another.
pub(crate) fn return_with_a_new_guest(game: Game) {
    let (mut sim, host) = hosting(game, 1, SessionSettings::new("game").public_slots(2));
    let sofa = join(&mut sim);
    sim.client(sofa).add_local_player("name=Bo").unwrap();
    sim.settle();
    sim.server().server_travel("/Harbour").unwrap();
    sim.settle();
    let token = sim.client(sofa).reconnect_token().unwrap();
    sim.client(sofa).add_local_player("name=Cy").unwrap();
    sim.settle();
    assert_eq!((sim.client(sofa).local_controllers().len(), players(&host)), (2, 2));

    sim.wait(host.update(SessionSettings::new("game").public_slots(1))).unwrap();
    let url = format!("{}?token={token}", sim.join_url());
    let second = sim.open(&url, lossy());
    for guest in ["name=Bo", "name=Cy"] {
        sim.client(second).add_local_player(guest).unwrap();
    }
    sim.settle();
    assert_eq!((sim.client(second).local_controllers().len(), players(&host)), (2, 2));
}

#[test]
fn a_returning_machine_has_slots_for_its_old_guests_and_not_for_new_ones() {
    return_with_a_new_guest(game());
}

#[test]
fn a_search_finds_a_map_in_any_letter_case_of_any_script() {
    let game = Game::new("heroes").map("Ödland", Map::new());
    let (mut sim, host) = hosting(game, 1, SessionSettings::new("game"));
    assert_eq!(sim.wait(host.find(Search::new().map("öDLAND"))).unwrap().len(), 1);
}
