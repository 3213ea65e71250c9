//! A running game starts and stops listening.

use std::net::UdpSocket;
use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::session::{Search, SessionSettings};
use netcore::sim::{Link, Sim};
use netcore::transport::StartError;
use netcore_test_support::links::on_both_links;

use crate::camp::{Fire, Hiker, game, id_of, shutdown};
use crate::party::Party;

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn a_game_opens_and_closes_again_and_again_with_its_world_and_its_recording() {
    on_both_links(|link, seed| {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("camp.replay");
        let mut sim = Sim::standalone(game(), seed);
        let recording = Recording::start(sim.server(), &file).unwrap();
        let fire = sim.server().spawn(Fire::default());
        let own = sim.server().local_pawn::<Hiker>().unwrap();
        let mut friend = None;
        let mut friends_id = None;
        for evening in 1..=3 {
            sim.server().get_mut(fire).unwrap().logs = evening;
            sim.server().set_input(own, Vec2::X);
            sim.run_for(SECOND);
            sim.server().set_input(own, Vec2::ZERO);

            sim.start_listening("0.0.0.0:7777").unwrap();
            assert_eq!(sim.server().net_mode(), NetMode::ListenServer);
            if let Some(friend) = friend {
                sim.client(friend).reconnect().unwrap();
            }
            let friend = *friend.get_or_insert_with(|| sim.connect(link));
            sim.settle();
            sim.assert_converged();
            assert_eq!(sim.client(friend).get(fire).unwrap().logs, evening);
            let controller = sim.controller(friend);
            let id = id_of(sim.server(), controller);
            assert_eq!(*friends_id.get_or_insert(id), id);

            // The friend's own steps show before the server can have answered.
            let hiker = sim.client(friend).local_pawn::<Hiker>().unwrap();
            sim.client(friend).set_input(hiker, Vec2::Y);
            sim.step();
            assert!(sim.client(friend).get(hiker).unwrap().at.shown().y > 0.0);
            sim.run_for(SECOND);
            assert!(sim.server().get(hiker).unwrap().at.y > 0.5);

            sim.stop_listening("Good night");
            assert_eq!(sim.server().net_mode(), NetMode::Standalone);
            assert_eq!(sim.server().join_url(), None);
            assert_eq!(sim.server().refs::<Hiker>(), [own]);
            sim.settle();
            assert_eq!(sim.disconnect_reason(friend), shutdown("Good night"));
        }
        assert!(sim.server().get(own).unwrap().at.x > 2.5);

        recording.finish().unwrap();
        let mut playback = Playback::new(game(), Replay::open(&file).unwrap()).unwrap();
        playback.seek(Duration::MAX).unwrap();
        assert_eq!(playback.world().get(fire).unwrap().logs, 3);
        assert_eq!(playback.world().refs::<Hiker>(), [own]);
    });
}

#[test]
fn calls_before_the_stop_arrive_and_nobody_joins_after_it() {
    on_both_links(|link, seed| {
        let songs = game().on_frame(|world| {
            let heard = world.iter::<Fire>().next().map(|(_, fire)| fire.songs_heard);
            if let Some(heard) = heard {
                world.insert_resource(heard);
            }
        });
        let mut sim = Sim::listen(songs, seed);
        let fire = sim.server().spawn(Fire::default());
        let friend = sim.connect(link);
        sim.settle();
        let halfway = sim.connect(link);
        sim.server().rpc(fire).sing();
        sim.stop_listening("Good night");
        let late = sim.connect(link);
        sim.run_for(6 * SECOND);
        assert_eq!(sim.client(friend).resource::<u32>(), Some(&1));
        assert_eq!(sim.disconnect_reason(halfway), shutdown("Good night"));
        assert!(matches!(sim.disconnect_reason(late), Some(DisconnectReason::Unreachable(_))));
    });
}

#[test]
fn a_session_is_listed_while_its_host_listens() {
    let mut sim = Sim::dedicated(game(), 1);
    let host = sim.open("/", Link::perfect());
    let friend = sim.open("/", Link::perfect());
    let hosting = sim.sessions(host);
    let sessions = sim.sessions(friend);
    for port in [7000, 7001] {
        sim.start_listening_on(host, port).unwrap();
        sim.wait(hosting.create(SessionSettings::new("camp"))).unwrap();
        let found = sim.wait(sessions.find(Search::new())).unwrap();
        let url = sim.wait(sessions.join(&found[0])).unwrap();
        assert_eq!(url.port(), port);
        sim.client(friend).client_travel(url).unwrap();
        sim.settle();
        assert_eq!(sim.client(host).controllers().len(), 2);

        sim.stop_listening_on(host, "Good night");
        sim.settle();
        assert!(sim.wait(sessions.find(Search::new())).unwrap().is_empty());
    }
}

#[test]
fn a_game_that_has_stopped_listening_travels_and_listens_by_travel() {
    let mut sim = Sim::listen(game().map("Lake", Map::new()).map("Hill", Map::new()), 1);
    for travel in [Travel::to("/Hill?listen"), Travel::to("/Hill?listen").seamless()] {
        sim.stop_listening("");
        sim.server().server_travel("/Lake").unwrap();
        sim.settle();
        assert_eq!(sim.server().net_mode(), NetMode::Standalone);

        sim.server().server_travel(travel).unwrap();
        sim.settle();
        let friend = sim.connect(Link::perfect());
        sim.settle();
        assert_eq!(sim.client(friend).map_name(), Some("Hill"));
        assert_eq!(sim.server().net_mode(), NetMode::ListenServer);
    }
}

#[test]
fn a_real_port_is_taken_and_given_back() {
    let mut party = Party::around(GameInstance::standalone(game()));
    let fire = party.host.world().spawn(Fire::default());
    party.host.start_listening("127.0.0.1:0").unwrap();
    let address = party.host.local_addr().unwrap();
    for evening in 0..3 {
        party.join(game(), party.host.join_url().unwrap()).unwrap();
        party.assert_all_see_a_change(fire);
        party.host.stop_listening("Good night");
        assert_eq!((party.host.join_url(), party.host.local_addr()), (None, None));
        // Once, it listens again while the goodbye is still on its way.
        if evening != 1 {
            party.until("the port", |_| UdpSocket::bind(address).is_ok());
        }
        party.host.start_listening(address).unwrap();
        party.until("the goodbye", |party| party.guests[evening].disconnect_reason().is_some());
        assert_eq!(party.guests[evening].disconnect_reason(), shutdown("Good night"));
    }
    party.host.stop_listening("");
    UdpSocket::bind(address).unwrap();
}

#[test]
fn a_failure_to_listen_changes_nothing() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut host = GameInstance::standalone(game());
    let error = host.start_listening(taken.local_addr().unwrap()).unwrap_err();
    assert!(matches!(error, StartError::PortInUse(_)));
    assert_eq!(host.world().net_mode(), NetMode::Standalone);

    let mut server = GameInstance::dedicated(game(), "127.0.0.1:0").unwrap();
    let mut client = GameInstance::connect(game(), &server.join_url().unwrap()).unwrap();
    let error = client.start_listening("127.0.0.1:0").unwrap_err();
    assert!(matches!(error, StartError::Travel(TravelError::NotServer)));

    server.stop_listening("");
    assert_eq!(server.world().net_mode(), NetMode::DedicatedServer);
    server.shut_down("");
    let error = server.start_listening("127.0.0.1:0").unwrap_err();
    assert!(matches!(error, StartError::Travel(TravelError::ShutDown)));
}
