//! The run without a terminal: bots play over loopback, and their worlds must match the server's.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use arena_game::{FULL_HEALTH, Scene, Stage, game};
use example_terminal::Frames;
use netcore::prelude::*;

use crate::arguments::Arguments;
use crate::bots::Squad;
use crate::tools::Tools;
use crate::{Result, server};

const PLAY_FOR: Duration = Duration::from_secs(5);
/// How long each stage may overrun, so that a busy machine is slow but does not fail.
const PATIENCE: Duration = Duration::from_secs(30);

/// What a check still lacks, if anything.
type Verdict = std::result::Result<(), String>;

pub(crate) fn run(arguments: &Arguments, frames: &mut Frames) -> Result {
    let count = arguments.bots.max(2);
    writeln!(
        stdout(),
        "No terminal, so {count} bots play for about {PLAY_FOR:?} over loopback.\n"
    )?;
    let detailed = game().detailed_stats();
    let mut server = GameInstance::dedicated_at(detailed, server::LOOPBACK, "/Lobby?countdown=1")?;
    let tools = Tools::attach(&mut server, arguments)?;
    let mut squad =
        Squad::connect(&game(), &server::join_url(&server), count, arguments.lag.link())?;

    let mut last_stage = None;
    repeat_until_ok(frames, |dt| {
        server.tick(dt);
        squad.tick(dt);
        squad.check_connected()?;
        let world = server.world_ref();
        if let Some((map, stage)) = world.map_name().zip(Stage::of(world))
            && last_stage.replace(stage) != Some(stage)
        {
            writeln!(stdout(), "{:>4.1} s  {map}: {stage:?}", world.elapsed().as_secs_f32())?;
        }
        Ok(check_played(world, &mut squad))
    })?;

    // Without `update`, the game stands still while the last packets arrive.
    repeat_until_ok(frames, |_| {
        for instance in squad.clients_mut().chain([&mut server]) {
            instance.receive();
            instance.send();
        }
        squad.check_connected()?;
        let verdict = squad.clients_mut().try_for_each(|client| server.check_converged(client));
        Ok(verdict.map_err(|difference| difference.to_string()))
    })?;

    writeln!(stdout(), "\n{}", server.stats())?;
    writeln!(stdout(), "All {count} clients match the server.")?;
    tools.finish()
}

/// Runs frames until one has a good verdict. When patience runs out, it fails with the last.
fn repeat_until_ok(
    frames: &mut Frames,
    mut frame: impl FnMut(Duration) -> Result<Verdict>,
) -> Result {
    let deadline = Instant::now() + PATIENCE;
    for dt in frames {
        let verdict = frame(dt)?;
        if verdict.is_ok() || Instant::now() > deadline {
            return Ok(verdict?);
        }
    }
    Err("stopped before the check was done".into())
}

/// Worlds in which nothing happened would match too easily.
fn check_played(server: &World, squad: &mut Squad) -> Verdict {
    if server.elapsed() < PLAY_FOR {
        return Err(format!(
            "the machine is so busy that only {:.1?} were played",
            server.elapsed()
        ));
    }
    let mut is_anyone_hurt = false;
    for world in squad.clients_mut().map(|bot| bot.world_ref()) {
        let scene = Scene::of(world).filter(|_| Stage::of(world) == Some(Stage::Fight));
        let health = scene.and_then(|scene| Some(scene.me()?.health));
        is_anyone_hurt |= health.ok_or("not every bot got a fighter in the match")? < FULL_HEALTH;
    }
    is_anyone_hurt.then_some(()).ok_or("nothing happened: no bot hit another".into())
}
