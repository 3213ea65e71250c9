//! What each machine shows once, however often the tick that caused it runs.

use std::time::Duration;

use netcore::Effect;
use netcore::prelude::*;

use super::pitch::Team;

/// What the effects leave for the screen. Each time is that of `World::elapsed`.
#[derive(Default)]
pub(crate) struct Highlights {
    pub(crate) last_kick: Option<(Duration, Vec2)>,
    pub(crate) last_call: Option<(Duration, Call)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Call {
    Goal(Team),
    /// This client showed a goal that the server did not have.
    NoGoal,
}

#[derive(NetValue)]
pub(super) struct Kick {
    pub(super) at: Vec2,
}

impl Effect for Kick {
    fn run(&self, world: &mut World, _player: NetId) {
        let now = world.elapsed();
        world.resource_mut::<Highlights>().unwrap().last_kick = Some((now, self.at));
    }
}

#[derive(NetValue)]
pub(super) struct Goal {
    pub(super) team: Team,
}

impl Effect for Goal {
    fn run(&self, world: &mut World, _referee: NetId) {
        announce(world, Call::Goal(self.team));
    }

    fn cancel(&self, world: &mut World, _referee: NetId) {
        announce(world, Call::NoGoal);
    }
}

fn announce(world: &mut World, call: Call) {
    let now = world.elapsed();
    world.resource_mut::<Highlights>().unwrap().last_call = Some((now, call));
}
