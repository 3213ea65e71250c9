//! A whole evening of play over real sockets, on each real backend.

use netcore::prelude::*;
use netcore::session::{Search, SessionSettings, SessionState};
use netcore::sim::Link;

use crate::rig::{Machine, Rig};
use crate::services::{LanPorts, RunningDirectory, Service};

#[derive(Replicate, Default)]
struct Hero {}

impl Actor for Hero {}

#[rpcs]
impl Hero {
    #[rpc(server, reliable)]
    fn score(&mut self, ctx: &mut Ctx<Self>) {
        let player = ctx.caller().unwrap();
        ctx.add_score(player, 7);
    }
}

/// Has no match of its own.
#[derive(Default)]
struct Lobby {
    joined: u32,
}

impl GameMode for Lobby {
    fn ready_to_start(&self, _: &World) -> bool {
        false
    }

    fn post_login(&mut self, _: &mut World, _: NetRef<PlayerController>) {
        self.joined += 1;
    }
}

struct Duel;

impl GameMode for Duel {
    fn ready_to_start(&self, world: &World) -> bool {
        world.players().len() == 2
    }

    fn spawn_pawn(
        &mut self,
        world: &mut World,
        _: NetRef<PlayerController>,
        _: &PlayerStart,
    ) -> Option<NetId> {
        Some(world.spawn(Hero {}).into())
    }
}

fn game() -> Game {
    Game::new("heroes")
        .actor::<Hero>()
        .map("Menu", Map::new())
        .map("Lobby", Map::new().mode(Lobby::default))
        .map("Harbour", Map::new().mode(|| Duel))
        .game_session(GameSession::new().with_max_players(4))
        .timeout(std::time::Duration::from_secs(2))
}

fn at_the_menu(rig: &mut Rig<impl Service>) -> Machine {
    rig.add(GameInstance::standalone(rig.game.clone()), rig.browser())
}

fn host(rig: &mut Rig<impl Service>, machine: &Machine, name: &str) {
    rig.instance(machine).browse("/Lobby?listen=127.0.0.1:0?name=Ann").unwrap();
    rig.wait(machine.sessions.create(SessionSettings::new(name).join_in_progress(false))).unwrap();
}

fn find_and_join(rig: &mut Rig<impl Service>, machine: &Machine, name: &str) {
    let found = rig.wait(machine.sessions.find(Search::new())).unwrap();
    let [found] = &found[..] else { panic!("one session is listed, not {found:?}") };
    let listing = found.listing();
    assert_eq!((listing.name(), listing.map(), listing.free_slots()), (name, "Lobby", 3));
    let url = rig.wait(machine.sessions.join(found)).unwrap();
    rig.instance(machine).client_travel(url.with_option("name", "Bo").unwrap()).unwrap();
}

/// Waits until a client plays in a map, and searches show that map, state and two players.
#[track_caller]
fn arrive(rig: &mut Rig<impl Service>, client: &Machine, map: &str, state: SessionState) {
    rig.until(map, |rig| {
        let client = rig.instance(client);
        let world = client.world_ref();
        client.is_connected() && world.map_name() == Some(map) && world.player_states().count() == 2
    });
    rig.until("the listing", |rig| {
        let found = rig.only();
        (found.listing().map(), found.listing().state(), found.listing().players())
            == (map, state, 2)
    });
}

/// Bo's id and score, as a machine sees them.
fn bo_on(rig: &mut Rig<impl Service>, machine: &Machine) -> Option<(PlayerId, i32)> {
    let mut states = rig.instance(machine).world_ref().player_states();
    states.find(|(_, state)| state.name() == "Bo").map(|(_, state)| (state.id(), state.score))
}

fn connection_of_bo(rig: &mut Rig<impl Service>, host: &Machine) -> Option<ConnectionId> {
    let world = rig.instance(host).world_ref();
    world.controllers().into_iter().find_map(|player| world.owning_connection(player))
}

fn play(rig: &mut Rig<impl Service>) {
    rig.game = game();
    let ann = at_the_menu(rig);
    let bo = at_the_menu(rig);

    // Host, advertise, find, join, and meet in the lobby.
    host(rig, &ann, "first");
    let session = ann.sessions.id();
    find_and_join(rig, &bo, "first");
    arrive(rig, &bo, "Lobby", SessionState::Waiting);
    assert_eq!(rig.instance(&ann).world().mode::<Lobby>().unwrap().joined, 2);
    let (id, _) = bo_on(rig, &ann).unwrap();
    let first_connection = connection_of_bo(rig, &ann);

    // Seamless travel keeps the connection, and the match starts.
    rig.instance(&ann).server_travel(Travel::to("/Harbour").seamless()).unwrap();
    arrive(rig, &bo, "Harbour", SessionState::InProgress);
    assert_eq!(connection_of_bo(rig, &ann), first_connection);
    rig.until("a pawn", |rig| rig.instance(&bo).world().local_pawn::<Hero>().is_some());
    let world = rig.instance(&bo).world();
    let hero = world.local_pawn::<Hero>().unwrap();
    world.rpc(hero).score();
    rig.until("the score", |rig| bo_on(rig, &bo) == Some((id, 7)));

    // Bo's link dies, which sends him to the menu and frees his slot.
    rig.instance(&bo).set_link(Link::perfect().loss(1.0));
    rig.until("the drop", |rig| rig.instance(&bo).world().map_name() == Some("Menu"));
    assert_eq!(rig.instance(&bo).disconnect_reason(), Some(DisconnectReason::TimedOut));
    assert_eq!(bo.sessions.id(), None);
    rig.until("the free slot", |rig| rig.only().listing().players() == 1);

    // He comes back into the closed match, as the same player with the same score.
    rig.instance(&bo).set_link(Link::perfect());
    rig.instance(&bo).reconnect().unwrap();
    arrive(rig, &bo, "Harbour", SessionState::InProgress);
    assert_eq!([bo_on(rig, &ann), bo_on(rig, &bo)], [Some((id, 7)); 2]);
    let second_connection = connection_of_bo(rig, &ann);
    assert_ne!(second_connection, first_connection);

    // The match ends, and hard travel brings both to a fresh lobby in the same session.
    assert!(rig.instance(&ann).world().end_match());
    arrive(rig, &bo, "Harbour", SessionState::Ended);
    rig.instance(&ann).server_travel("/Lobby").unwrap();
    arrive(rig, &bo, "Lobby", SessionState::Waiting);
    assert_ne!(connection_of_bo(rig, &ann), second_connection);
    assert_eq!((bo_on(rig, &bo).unwrap().1, ann.sessions.id()), (0, session.clone()));

    // Ann destroys the session and quits to the menu.
    rig.wait(ann.sessions.destroy()).unwrap();
    assert_eq!(rig.find(Search::new()), []);
    rig.instance(&ann).browse("/Menu").unwrap();
    rig.until("the menu", |rig| rig.instance(&bo).world().map_name() == Some("Menu"));
    assert_eq!(
        rig.instance(&bo).disconnect_reason(),
        Some(DisconnectReason::ServerShutdown(String::new()))
    );

    // She hosts again.
    host(rig, &ann, "second");
    assert_ne!(ann.sessions.id(), session);
    find_and_join(rig, &bo, "second");
    arrive(rig, &bo, "Lobby", SessionState::Waiting);
    assert_eq!(bo.sessions.id(), ann.sessions.id());
}

#[test]
fn on_the_lan() {
    play(&mut Rig::<LanPorts>::new());
}

#[test]
fn through_a_directory() {
    play(&mut Rig::<RunningDirectory>::new());
}
