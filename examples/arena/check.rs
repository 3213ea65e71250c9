//! The run without a terminal: bots play over loopback, and their worlds must match the server's.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use netcore::Stats;
use netcore::prelude::*;

use crate::Result;
use crate::bots::Squad;
use crate::frames::Frames;
use arena_game::fighter::Fighter;

const PLAY_FOR: Duration = Duration::from_secs(5);
/// How long each stage may overrun, so that a busy machine is slow but does not fail.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) fn run(game: Game, count: u8, mut frames: Frames) -> Result {
    writeln!(
        stdout(),
        "No terminal, so {count} bots play for about {PLAY_FOR:?} over loopback.\n"
    )?;
    let mut server = GameInstance::dedicated(game.detailed_stats(), "127.0.0.1:0")?;
    let mut squad = Squad::connect(&server.join_url().expect("a server has a join URL"), count)?;

    repeat_until_ok(&mut frames, |dt| {
        server.tick(dt);
        squad.tick(dt);
        check_played(&server, &squad)
    })?;

    // Without `update`, the game stands still while the last packets arrive.
    repeat_until_ok(&mut frames, |_| {
        for instance in squad.clients_mut().chain([&mut server]) {
            instance.receive();
            instance.send();
        }
        squad.check_connected()?;
        Ok(squad.clients_mut().try_for_each(|client| server.check_converged(client))?)
    })?;

    writeln!(stdout(), "{}", server.stats())?;
    writeln!(stdout(), "All {count} clients match the server.")?;
    Ok(())
}

/// Runs frames until one succeeds. When patience runs out, it fails as the last one did.
fn repeat_until_ok(frames: &mut Frames, mut frame: impl FnMut(Duration) -> Result) -> Result {
    let deadline = Instant::now() + PATIENCE;
    for dt in frames {
        let result = frame(dt);
        if result.is_ok() || Instant::now() > deadline {
            return result;
        }
    }
    Err("stopped before the check was done".into())
}

/// Worlds in which nothing happened would match too easily.
fn check_played(server: &GameInstance, squad: &Squad) -> Result {
    squad.check_connected()?;
    let world = server.world_ref();
    if world.elapsed() < PLAY_FOR {
        Err(format!("the machine is so busy that only {:.1?} were played", world.elapsed()).into())
    } else if world.iter::<Fighter>().count() < squad.len() {
        Err("not every bot got a fighter".into())
    } else if hits_shown(&server.stats()) == 0 {
        Err("nothing happened: no bot hit another".into())
    } else {
        Ok(())
    }
}

fn hits_shown(stats: &Stats) -> u64 {
    let rpcs = stats.of_type("Fighter").into_iter().flat_map(|fighter| &fighter.rpcs);
    rpcs.filter(|rpc| rpc.name == "show_hit").map(|rpc| rpc.calls_sent).sum()
}
