//! The actors of the shared tick: fighters that players drive, pucks that they kick, and darts that they
//! fire.
//!
//! Only a teleport changes an actor's height, and always by whole floors. So whatever is drawn between two
//! floors is drawn between the ends of a jump.

use netcore::prelude::*;

use super::arena_log::{ArenaLog, Serial, Spark};
use super::arena_rules::simulate;

pub(crate) const FLOOR_HEIGHT: f32 = 0.1;

#[derive(NetValue, Clone, Copy, Default)]
pub(crate) struct Controls {
    #[net(precision = 0.01)]
    pub(crate) heading: Vec2,
    pub(crate) fire: bool,
    pub(crate) blink: bool,
}

#[derive(Replicate, Default)]
pub(crate) struct Fighter {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec3>,
    /// In ticks, as is `recharging`.
    #[replicated(predicted, cond = OwnerOnly)]
    pub(crate) reloading: u8,
    #[replicated(predicted)]
    pub(crate) recharging: u8,
    #[replicated(predicted)]
    pub(crate) shots: u8,
    /// The dart that it has left lying.
    #[replicated(predicted)]
    pub(crate) mine: NetRef<Dart>,
    /// Ticks write to it, though it is not predicted.
    #[replicated]
    pub(crate) wounds: u8,
    pub(crate) serial: Option<Serial>,
}

impl Driven for Fighter {
    type Input = Controls;
}

#[derive(Replicate, Default)]
pub(crate) struct Puck {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec3>,
    #[replicated(predicted, precision = 0.01)]
    pub(crate) velocity: Vec2,
    #[replicated(predicted, cond = Dynamic)]
    pub(crate) goals: u8,
    pub(crate) serial: Option<Serial>,
}

/// Names a dart in the same way on every machine.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) struct Shot {
    pub(crate) fighter: NetId,
    pub(crate) tick: u32,
}

#[derive(Replicate, Default)]
pub(crate) struct Dart {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec3>,
    #[replicated(predicted, precision = 0.01)]
    pub(crate) heading: Vec2,
    #[replicated(predicted)]
    pub(crate) shot: Shot,
    /// The ticks that it has yet to fly.
    #[replicated(predicted)]
    pub(crate) flight: u8,
    /// It stays when its flight is over, until its fighter lays the next.
    #[replicated(predicted)]
    pub(crate) is_mine: bool,
    pub(crate) serial: Option<Serial>,
}

/// A subobject of each of those. Its hand shows the time of the last tick in which its actor moved, so
/// what is drawn of it tells which moment is drawn.
#[derive(Replicate, Default)]
pub(crate) struct Stopwatch {
    /// In seconds, along `x`. It has a velocity, so that clients extrapolate it.
    #[replicated(predicted, precision = 0.001)]
    pub(crate) hand: Interpolated<Movement>,
    #[replicated(predicted, cond = SkipOwner)]
    pub(crate) ticks: u16,
    /// The same, but not predicted. It tells how much a client has missed between two updates.
    #[replicated]
    pub(crate) server_ticks: u16,
}

impl Subobject for Stopwatch {}

macro_rules! arena_actors {
    ($($type:ident: $predicted_by:ident),+) => {$(
        impl Actor for $type {
            fn settings() -> ActorSettings {
                ActorSettings::new().always_relevant().predicted_by(PredictedBy::$predicted_by)
            }

            fn subobjects(subobjects: &mut StaticSubobjects) {
                subobjects.add(Stopwatch::default());
            }

            fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
                let id = ctx.this().id();
                ArenaLog::of(ctx).note_begin(&mut self.serial, id);
            }

            fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
                let id = ctx.this().id();
                ArenaLog::of(ctx).note_end(self.serial, id, reason);
            }
        }
    )+};
}

arena_actors!(Fighter: Owner, Puck: Everyone, Dart: Owner);

/// What fighters, pucks and darts have in common.
#[derive(Clone, Copy)]
pub(crate) struct Body<'w> {
    pub(crate) id: NetId,
    pub(crate) serial: Option<Serial>,
    pub(crate) at: &'w Interpolated<Vec3>,
    /// The most that it moves in a second.
    pub(crate) speed: f32,
    /// That of its first stopwatch.
    pub(crate) server_ticks: u16,
}

impl Fighter {
    pub(crate) const SPEED: f32 = 6.0;
}

impl Puck {
    pub(crate) const SPEED: f32 = 8.0;
}

impl Dart {
    pub(crate) const SPEED: f32 = 10.0;
}

/// All that game code can find.
pub(crate) fn bodies(world: &World) -> impl Iterator<Item = Body<'_>> {
    macro_rules! bodies_of {
        ($type:ident) => {
            world.iter::<$type>().map(|(id, it)| Body {
                id: id.id(),
                serial: it.serial,
                at: &it.at,
                speed: $type::SPEED,
                server_ticks: server_ticks(world, id.id()),
            })
        };
    }
    bodies_of!(Fighter).chain(bodies_of!(Puck)).chain(bodies_of!(Dart))
}

fn server_ticks(world: &World, actor: NetId) -> u16 {
    let stopwatch = world.subobject::<Stopwatch>(actor).and_then(|id| world.get(id));
    stopwatch.map_or(0, |stopwatch| stopwatch.server_ticks)
}

/// The serial of the actor that an id leads to.
pub(crate) fn serial_of(world: &World, id: NetId) -> Option<Serial> {
    let fighter = world.get(id.cast::<Fighter>()).map(|it| it.serial);
    let puck = || world.get(id.cast::<Puck>()).map(|it| it.serial);
    let dart = || world.get(id.cast::<Dart>()).map(|it| it.serial);
    fighter.or_else(puck).or_else(dart)?
}

/// Changes the place of a fighter, a puck or a dart.
pub(crate) fn displace(world: &mut World, id: NetId, change: impl Fn(&mut Interpolated<Vec3>)) {
    if let Some(mut fighter) = world.get_mut(id.cast::<Fighter>()) {
        change(&mut fighter.at);
    }
    if let Some(mut puck) = world.get_mut(id.cast::<Puck>()) {
        change(&mut puck.at);
    }
    if let Some(mut dart) = world.get_mut(id.cast::<Dart>()) {
        change(&mut dart.at);
    }
}

/// Moves an actor aside outside of a tick, by as much as a fighter walks in ten.
pub(crate) fn push(world: &mut World, id: NetId) {
    displace(world, id, |at| at.x += Fighter::SPEED / 6.0);
    if let Some(mut stopwatch) = world.subobject::<Stopwatch>(id).and_then(|it| world.get_mut(it)) {
        stopwatch.server_ticks += 10;
    }
}

/// Gives each player a fighter in each map. Like a runner, it is autonomous and not possessed.
pub(crate) fn add_arena(game: Game) -> Game {
    game.driven::<Fighter>()
        .actor::<Puck>()
        .actor::<Dart>()
        .subobject::<Stopwatch>()
        .effect::<Spark>()
        .simulate(simulate)
        .on_join(|world, controller| {
            let fighter = world.spawn_with(Fighter::default(), Spawn::new().owner(controller));
            world.set_autonomous(fighter, true);
        })
        .on_leave(|world, controller, _| {
            let mut fighters = world.refs::<Fighter>();
            fighters.retain(|&fighter| world.owner(fighter) == Some(controller.id()));
            for fighter in fighters {
                world.destroy(fighter);
            }
        })
}

/// Every other actor, for seamless travel to take along.
pub(crate) fn list_luggage(world: &mut World, actors: &mut Vec<NetId>) {
    if world.is_server() {
        actors.extend(bodies(world).map(|body| body.id).step_by(2));
    }
}
