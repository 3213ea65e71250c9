//! Several transports on one server.

use std::io::{Read, Write};
use std::net::TcpStream;

use netcore::Url;
use netcore::inspector::Inspector;
use netcore::prelude::*;
use netcore::session::{InMemory, Pending, Search, SessionSettings, Sessions};
use netcore::transport::{Network, PeerIdentity, Quic, StartError};

use crate::camp::{Fire, game, id_of, paths, shutdown};
use crate::party::{FRAME, Party};
use crate::relay::Relay;

/// A host on QUIC and on a relay.
struct Mixed {
    party: Party,
    game: Game,
    relay: Relay,
    by_quic: Url,
    by_relay: Url,
}

impl Mixed {
    fn start(game: Game) -> Self {
        let relay = Relay::default();
        let hosting = game.clone().network("relay", relay.as_seen_by("host"));
        let mut host = GameInstance::dedicated(hosting, "127.0.0.1:0").unwrap();
        host.start_listening("netcore+relay://").unwrap();
        let [by_quic, by_relay] = [0, 1].map(|at| host.transports()[at].join_url.clone().unwrap());
        Self { party: Party::around(host), game, relay, by_quic, by_relay }
    }

    fn game_of(&self, name: &str) -> Game {
        self.game.clone().network("relay", self.relay.as_seen_by(name))
    }

    fn join_by_quic(&mut self) -> Result<(), DisconnectReason> {
        self.party.join(self.game.clone(), &self.by_quic)
    }

    fn join_by_relay(&mut self, name: &str) -> Result<(), DisconnectReason> {
        self.party.join(self.game_of(name), &self.by_relay)
    }

    fn wait<T>(&mut self, service: &InMemory, mut pending: Pending<T>) -> T {
        self.party.until("a session's answer", |_| {
            service.advance(FRAME);
            pending.is_finished()
        });
        pending.try_take().unwrap().unwrap()
    }
}

#[test]
fn players_of_two_transports_share_a_match_and_one_transport_can_go() {
    let mut mixed = Mixed::start(game());
    mixed.join_by_quic().unwrap();
    mixed.join_by_relay("ann").unwrap();
    let party = &mut mixed.party;
    let fire = party.host.world().spawn(Fire::default());
    party.assert_all_see_a_change(fire);
    party.until("both to see both", |party| {
        party.guests.iter().all(|guest| guest.world_ref().iter::<PlayerState>().count() == 2)
    });

    let quic = party.host.transports()[0].clone();
    assert_eq!(quic.connections, 1);
    assert!(party.host.remove_transport(quic.id, "moving house"));
    assert!(!party.host.remove_transport(quic.id, "twice"));
    assert_eq!(party.host.join_url(), Some(mixed.by_relay.to_string()));
    party.until("the goodbye", |party| party.guests[0].disconnect_reason().is_some());
    assert_eq!(party.guests[0].disconnect_reason(), shutdown("moving house"));
    assert!(party.guests[1].is_connected());

    let added = party.host.add_transport(Quic::new(&game()).listen("127.0.0.1:0").unwrap());
    let again = party.host.transports()[1].clone();
    assert_eq!(again.id, added.unwrap());
    party.join(game(), again.join_url.unwrap()).unwrap();
    party.assert_all_see_a_change(fire);
    assert_eq!(paths(&party.host), ["relay, relayed", "quic"]);
}

#[test]
fn one_limit_holds_for_all_transports_and_each_identity_has_its_own() {
    let limits = Limits::new().connections(3).connections_per_address(1);
    let mut mixed = Mixed::start(game().limits(limits));
    let over = |limit| Err(DisconnectReason::OverLimit(limit));
    mixed.join_by_relay("ann").unwrap();
    assert_eq!(mixed.join_by_relay("ann"), over(Limit::ConnectionsPerAddress));
    mixed.join_by_relay("bo").unwrap();
    mixed.join_by_quic().unwrap();
    assert_eq!(mixed.join_by_relay("cy"), over(Limit::Connections));
}

#[test]
fn strangers_without_addresses_leave_half_of_the_places_for_joining() {
    let mut mixed = Mixed::start(game().limits(Limits::new().joining(4)));
    let dial = |name: &&str| mixed.relay.as_seen_by(name).connect(&mixed.by_relay).unwrap();
    let _silent: Vec<_> = ["a", "b", "c", "d"].iter().map(dial).collect();
    assert_eq!(mixed.join_by_relay("e"), Err(DisconnectReason::OverLimit(Limit::Joining)));
    mixed.join_by_quic().unwrap();
}

#[test]
fn a_ban_keeps_out_one_identity_and_not_its_relay() {
    let mut mixed = Mixed::start(game());
    mixed.join_by_relay("ann").unwrap();
    let world = mixed.party.host.world();
    let ann = id_of(world, world.controllers()[0]);
    world.ban(ann, "out", None).unwrap();
    world.ban(PeerIdentity::new("relay:cy"), "never", None).unwrap();
    assert_eq!(world.bans().next().unwrap().identity().unwrap().as_str(), "relay:ann");

    assert_eq!(mixed.join_by_relay("ann"), Err(DisconnectReason::Banned("out".into())));
    assert_eq!(mixed.join_by_relay("cy"), Err(DisconnectReason::Banned("never".into())));
    mixed.join_by_relay("bo").unwrap();
    assert!(mixed.party.host.world().unban(ann));
    mixed.join_by_relay("ann").unwrap();
}

fn first_connection(inspector: std::net::SocketAddr) -> serde_json::Value {
    let mut stream = TcpStream::connect(inspector).unwrap();
    write!(stream, "GET /api/v1/status HTTP/1.1\r\nHost: {inspector}\r\nConnection: close\r\n\r\n")
        .unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    let body = answer.split_once("\r\n\r\n").unwrap().1;
    // Until its first sample, the inspector answers in plain text.
    let status: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    status["connections"][0].clone()
}

#[test]
fn the_statistics_and_the_inspector_follow_a_path_that_changes() {
    let mut mixed = Mixed::start(game());
    let inspector = Inspector::bind("127.0.0.1:0").unwrap();
    let address = inspector.local_addr();
    mixed.party.host.set_inspector(inspector);
    mixed.join_by_relay("ann").unwrap();
    for (is_direct, path) in [(true, "relay"), (false, "relay, relayed")] {
        mixed.relay.set_direct(is_direct);
        mixed.party.until(path, |party| {
            let shown = first_connection(address);
            let is_shown = shown["transport"] == "relay" && shown["relayed"] == !is_direct;
            is_shown && paths(&party.host) == [path] && paths(&party.guests[0]) == [path]
        });
    }
    assert!(mixed.party.host.stats().to_string().contains("relay, relayed"));
}

#[test]
fn travel_and_reconnecting_keep_to_a_network_of_the_games_own() {
    let mut mixed = Mixed::start(game().map("Lake", Map::new()).map("Hill", Map::new()));
    mixed.join_by_relay("ann").unwrap();
    let party = &mut mixed.party;
    let only_player = |party: &Party| {
        let world = party.host.world_ref();
        id_of(world, world.controllers()[0])
    };
    let ann = only_player(party);
    let is_on_the_hill = |party: &mut Party| {
        party.guests[0].is_connected() && party.guests[0].world_ref().map_name() == Some("Hill")
    };
    party.host.server_travel("/Hill").unwrap();
    party.until("hard travel", is_on_the_hill);
    party.guests[0].reconnect().unwrap();
    party.until("reconnecting", is_on_the_hill);
    party.guests[0].client_travel("?team=red").unwrap();
    party.until("new options", is_on_the_hill);

    assert_eq!(only_player(party), ann);
    assert_eq!(paths(&party.host), ["relay, relayed"]);
    let world = party.host.world_ref();
    assert_eq!(world.login_options(world.controllers()[0]).unwrap().to_string(), "?team=red");
}

#[test]
fn a_session_leads_to_a_host_on_a_network_of_the_games_own() {
    let mut mixed = Mixed::start(game());
    let quic = mixed.party.host.transports()[0].id;
    mixed.party.host.remove_transport(quic, "");
    let service = InMemory::default();
    let hosting = Sessions::new(&mixed.game, service.backend());
    mixed.party.host.set_sessions(&hosting);
    mixed.wait(&service, hosting.create(SessionSettings::new("camp")));

    let sessions = Sessions::new(&mixed.game, service.backend());
    let found = mixed.wait(&service, sessions.find(Search::new()));
    // A directory puts the address that it hears from in a listing, which is no use here.
    let located = found[0].listing().clone().at([192, 0, 2, 1].into());
    assert_eq!(located.url(), Some(&mixed.by_relay));
    let url = mixed.wait(&service, sessions.join(&found[0]));
    mixed.party.join(mixed.game_of("ann"), url).unwrap();
}

#[test]
fn a_network_that_the_game_lacks_is_named() {
    let is_named = |error| matches!(error, StartError::UnknownNetwork(name) if name == "steam");
    assert!(is_named(GameInstance::connect(game(), "netcore+steam://7656").unwrap_err()));
    let mut host = GameInstance::standalone(game());
    assert!(is_named(host.start_listening("netcore+steam://").unwrap_err()));
    assert_eq!(host.world().net_mode(), NetMode::Standalone);
}
