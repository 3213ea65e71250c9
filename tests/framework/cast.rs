//! A small game whose mode and actors write down what happens to them.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

pub(crate) type Player = NetRef<PlayerController>;

pub(crate) const SECOND: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Log(Vec<String>);

pub(crate) fn note(world: &mut World, line: impl Into<String>) {
    let mut log = world.remove_resource::<Log>().unwrap_or_default();
    log.0.push(line.into());
    world.insert_resource(log);
}

/// What was noted on a machine since the last call.
pub(crate) fn notes(world: &mut World) -> Vec<String> {
    world.remove_resource::<Log>().unwrap_or_default().0
}

#[derive(Replicate, Default)]
pub(crate) struct Hero {
    #[replicated(location)]
    pub(crate) at: Vec3,
}

impl Actor for Hero {}

#[derive(Replicate, Default)]
pub(crate) struct Purse {
    #[replicated]
    pub(crate) coins: u32,
    #[replicated(cond = OwnerOnly)]
    pub(crate) secret: u32,
}

impl Subobject for Purse {}

pub(crate) struct Profile(pub(crate) u8);

/// `?wait` leaves the answer to the test, `?as=` is an account, and `?rude` is refused.
#[derive(Default)]
pub(crate) struct Skirmish {
    pub(crate) answers: Vec<Answer>,
    pub(crate) is_held: bool,
    pub(crate) is_lenient: bool,
    pub(crate) is_private: bool,
}

impl GameMode for Skirmish {
    fn pre_login(&mut self, world: &mut World, applicant: &Applicant) -> Admission {
        note(world, format!("pre_login {}", applicant.name().unwrap_or_default()));
        if applicant.options.contains("wait") {
            let (admission, answer) = Admission::later();
            self.answers.push(answer);
            return admission;
        }
        match applicant.options.get("as") {
            _ if applicant.options.contains("rude") => Admission::refuse("mind your manners"),
            Some(account) => Admission::accept().account(account),
            None => Admission::accept(),
        }
    }

    fn login(&mut self, world: &mut World, player: Player, login: &mut Login) {
        let again = if login.is_returning() { " again" } else { "" };
        note(world, format!("login {}{again}", name(world, player)));
        let asked = login.options().get("team").and_then(|team| team.parse().ok());
        if let Some(team) = login.take().map(|Profile(team)| team).or(asked) {
            let state = world.player_state(player).unwrap();
            world.get_mut(state).unwrap().team = Some(team);
        }
    }

    fn post_login(&mut self, world: &mut World, player: Player) {
        note(world, format!("post_login {}", name(world, player)));
    }

    fn logout(&mut self, world: &mut World, player: Player, reason: &DisconnectReason) {
        note(world, format!("logout {} {reason:?}", name(world, player)));
    }

    fn ready_to_start(&self, world: &World) -> bool {
        !self.is_held && world.headcount().players > 0
    }

    fn spawn_pawn(&mut self, world: &mut World, _: Player, start: &PlayerStart) -> Option<NetId> {
        Some(world.spawn(Hero { at: start.location }).id())
    }

    fn can_watch(&self, _: &World, _: Player, _: Player) -> bool {
        !self.is_private
    }

    fn allows(&self, _: &World, _: Player, _: &PlayerRequest) -> bool {
        self.is_lenient
    }
}

/// Every default, and heroes.
pub(crate) struct Plain;

impl GameMode for Plain {
    fn spawn_pawn(&mut self, world: &mut World, _: Player, start: &PlayerStart) -> Option<NetId> {
        Some(world.spawn(Hero { at: start.location }).id())
    }
}

pub(crate) fn game() -> Game {
    Game::new("skirmish").actor::<Hero>().mode(Skirmish::default).extend::<PlayerState, Purse>()
}

pub(crate) fn with_places(players: u32, spectators: u32) -> Game {
    game()
        .game_session(GameSession::new().with_max_players(players).with_max_spectators(spectators))
}

pub(crate) fn skirmish(sim: &mut Sim) -> &mut Skirmish {
    sim.server().mode_mut().unwrap()
}

/// Connects, and waits until the client is in or out.
pub(crate) fn join(sim: &mut Sim, options: &str, link: Link) -> ClientId {
    let client = sim.connect_with_options(options, link);
    sim.settle();
    client
}

pub(crate) fn leave(sim: &mut Sim, client: ClientId) {
    sim.disconnect(client);
    sim.settle();
}

pub(crate) fn rejoin(sim: &mut Sim, client: ClientId) {
    sim.client(client).reconnect().unwrap();
    sim.settle();
}

#[track_caller]
pub(crate) fn step_until(sim: &mut Sim, mut is_done: impl FnMut(&mut Sim) -> bool) {
    let deadline = sim.now() + 30 * SECOND;
    while !is_done(sim) {
        assert!(sim.now() < deadline, "it did not happen in 30 s");
        sim.step();
    }
}

#[track_caller]
pub(crate) fn state(world: &World, object: impl Into<NetId>) -> &PlayerState {
    world.get(world.player_state(object).expect("it is a player's")).unwrap()
}

pub(crate) fn name(world: &World, player: Player) -> String {
    let state = world.player_state(player).and_then(|state| world.get(state));
    state.map_or("?", PlayerState::name).to_owned()
}

pub(crate) fn names(world: &World) -> Vec<&str> {
    world.player_states().map(|(_, state)| state.name()).collect()
}

/// The controller that a client has now.
#[track_caller]
pub(crate) fn player(sim: &Sim, client: ClientId) -> Player {
    let player = sim.client_ref(client).local_controller();
    player.unwrap_or_else(|| panic!("it is not in: {:?}", sim.disconnect_reason(client)))
}

/// The server's state of a client's player.
#[track_caller]
pub(crate) fn state_of(sim: &Sim, client: ClientId) -> &PlayerState {
    state(sim.server_ref(), player(sim, client))
}

pub(crate) fn is_in(sim: &Sim, client: ClientId) -> bool {
    sim.disconnect_reason(client).is_none() && sim.client_ref(client).local_controller().is_some()
}

pub(crate) fn award(sim: &mut Sim, client: ClientId, points: i32) {
    let player = player(sim, client);
    sim.server().add_score(player, points);
}
