//! A predicted actor for each player, whose inputs are numbered.

use netcore::prelude::*;

use super::callback_log::{Callback, log_callback};

#[derive(Replicate, Default)]
pub(crate) struct Runner {
    #[replicated(location, precision = 0.001)]
    pub(crate) at: Interpolated<Vec3>,
    /// On the server it is always `at.z`, which only a teleport changes.
    #[replicated]
    pub(crate) floor: i8,
}

/// A runner's input.
#[derive(NetValue, Clone, Default)]
pub(crate) struct Stick {
    /// Zero in the default input, which also stands in for those that are lost.
    pub(crate) number: u32,
    pub(crate) heading: Vec2,
}

impl Actor for Runner {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant()
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        let entry = Callback::RunnerBegan(ctx.this().id());
        log_callback(ctx, entry);
    }
}

impl Predict for Runner {
    type Input = Stick;
    type State = Vec3;

    fn state(&mut self) -> &mut Interpolated<Vec3> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec3, stick: &Stick, step: Step) {
        *at += stick.heading.clamp_length_max(1.0).extend(0.0) * 6.0 * step.dt;
    }

    fn stepped(world: &mut World, runner: NetRef<Self>, stepped: Stepped<Self>) {
        log_callback(world, Callback::Stepped { runner: runner.id(), input: stepped.input.number });
    }
}

/// Gives each player a runner in each map, for as long as they stay. It is autonomous and not
/// possessed, which leaves the player's pawn and view free for other actors.
pub(crate) fn add_runners(game: Game) -> Game {
    game.predict::<Runner>()
        .on_join(|world, controller| {
            let runner = world.spawn_with(Runner::default(), Spawn::new().owner(controller));
            world.set_autonomous(runner, true);
        })
        .on_leave(|world, controller, _| {
            let mut runners = world.refs::<Runner>();
            runners.retain(|&runner| world.owner(runner) == Some(controller.id()));
            for runner in runners {
                world.destroy(runner);
            }
        })
}

/// Teleports a runner to a floor. Returns `false` if it is gone.
pub(crate) fn teleport(server: &mut World, runner: NetRef<Runner>, floor: i8) -> bool {
    let Some(mut runner) = server.get_mut(runner) else { return false };
    runner.at.teleport(Vec3::splat(floor.into()));
    runner.floor = floor;
    true
}

/// The runners that a client predicts.
pub(crate) fn predicted(world: &World) -> Vec<NetRef<Runner>> {
    let mut runners = world.refs::<Runner>();
    runners.retain(|&runner| world.role(runner) == NetRole::AutonomousProxy);
    runners
}

/// Gives a client's runners the input of this number, which turns them slowly. Zero stops them.
pub(crate) fn steer(world: &mut World, number: u32) {
    let heading = if number == 0 { Vec2::ZERO } else { Vec2::from_angle(number as f32 / 8.0) };
    for runner in predicted(world) {
        world.set_input(runner, Stick { number, heading });
    }
}
