//! The game, without a screen: its actors, and who plays which of them.
//!
//! `rules` is the tick that every machine runs, `physics` is its use of rapier, and `effects` is what a
//! tick shows once.

pub(crate) mod bot;
pub(crate) mod effects;
mod physics;
pub(crate) mod pitch;
pub(crate) mod rules;

use netcore::prelude::*;

use self::effects::{Goal, Highlights, Kick};
use self::physics::Physics;
use self::pitch::Team;

/// Whoever joins after this many only watches.
pub(crate) const MAX_PLAYERS: u8 = 8;

#[derive(NetValue, Clone, Copy, Default)]
pub(crate) struct Controls {
    pub(crate) run: Vec2,
    pub(crate) kick: bool,
}

#[derive(Replicate, Default)]
pub(crate) struct Player {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
    #[replicated(predicted, precision = 0.01)]
    pub(crate) velocity: Vec2,
    /// Ticks until they can kick again.
    #[replicated(predicted)]
    recovery: u8,
    /// It gives their team and their place at a kick-off. A tick may read it, as it never changes.
    #[replicated]
    pub(crate) number: u8,
    #[replicated]
    is_bot: bool,
}

impl Player {
    pub(crate) fn team(&self) -> Team {
        Team::of(self.number)
    }
}

impl Actor for Player {
    fn settings() -> ActorSettings {
        // Players push the ball and each other, so a client needs all of them in its ticks.
        ActorSettings::new().predicted_by(PredictedBy::Everyone)
    }
}

impl Driven for Player {
    type Input = Controls;
}

#[derive(Replicate, Default)]
pub(crate) struct Ball {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
    #[replicated(predicted, precision = 0.01)]
    pub(crate) velocity: Vec2,
}

impl Actor for Ball {
    fn settings() -> ActorSettings {
        ActorSettings::new().predicted_by(PredictedBy::Everyone)
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Referee {
    /// By team. It is not predicted, so the score never shows a goal that is then taken back.
    #[replicated]
    pub(crate) goals: [u32; 2],
    /// Ticks until the kick-off that follows a goal. It is zero while the ball is in play.
    #[replicated(predicted)]
    pub(crate) until_kick_off: u8,
}

impl Actor for Referee {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant().predicted_by(PredictedBy::Everyone)
    }
}

/// A match that starts with this many bots. Each person who joins takes the place of one.
pub(crate) fn game(bots: u8) -> Game {
    without_physics_hooks(bots).rollback_state(Physics::save, Physics::load)
}

/// It stands apart so that a test can show what goes wrong without them.
pub(crate) fn without_physics_hooks(bots: u8) -> Game {
    Game::new("football")
        .driven::<Player>()
        .actor::<Ball>()
        .actor::<Referee>()
        .effect::<Kick>()
        .effect::<Goal>()
        .simulate(rules::run)
        .simulate(rules::kick)
        .simulate(physics::step)
        .simulate(rules::referee)
        .system(Phase::PreTick, |world, _| bot::play_all(world))
        .on_start(move |world| start(world, bots))
        .on_join(take_player)
        .on_leave(|world, controller, _| leave_player_to_bot(world, controller))
}

fn start(world: &mut World, bots: u8) {
    physics::start(world);
    world.insert_map_resource(Highlights::default());
    if world.is_server() {
        world.spawn(Ball::default());
        world.spawn(Referee::default());
        for _ in 0..bots {
            add_bot(world);
        }
    }
}

fn add_bot(world: &mut World) -> Option<NetRef<Player>> {
    let number = world.iter::<Player>().count() as u8;
    let at = pitch::kick_off_place(number).into();
    (number < MAX_PLAYERS)
        .then(|| world.spawn(Player { at, number, is_bot: true, ..Player::default() }))
}

fn take_player(world: &mut World, controller: NetRef<PlayerController>) {
    let bots = world.iter::<Player>().filter(|(_, player)| player.is_bot);
    let first_bot = bots.min_by_key(|(_, player)| player.number).map(|(id, _)| id);
    if let Some(player) = first_bot.or_else(|| add_bot(world)) {
        world.get_mut(player).unwrap().is_bot = false;
        world.possess(controller, player);
    }
}

fn leave_player_to_bot(world: &mut World, controller: NetRef<PlayerController>) {
    if let Some(player) = world.pawn::<Player>(controller) {
        world.unpossess(controller);
        world.get_mut(player).unwrap().is_bot = true;
    }
}
