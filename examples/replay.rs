//! Records a race, reads the file without the game, and watches the finish again in slow motion.

use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::sim::Sim;

const FINISH: f32 = 100.0;

#[derive(Replicate, Default)]
struct Runner {
    #[replicated]
    name: String,
    #[replicated(location, precision = 0.01)]
    at: Vec2,
    speed: f32,
}

impl Actor for Runner {
    fn tick(&mut self, ctx: &mut Ctx<'_, Self>, dt: Duration) {
        if ctx.is_server() && self.at.x < FINISH {
            self.at.x += self.speed * dt.as_secs_f32();
            if self.at.x >= FINISH {
                ctx.rpc().finish();
            }
        }
    }
}

#[rpcs]
impl Runner {
    #[rpc(multicast, reliable)]
    fn finish(&mut self, ctx: &mut Ctx<'_, Self>) {
        if !ctx.is_server() {
            println!("{} finishes after {:.2?}", self.name, ctx.server_time());
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let game = Game::new("race").actor::<Runner>();
    let path = std::env::temp_dir().join("race.replay");

    let mut sim = Sim::dedicated(game.clone(), 1);
    let recording = Recording::start(sim.server(), &path)?;
    for (name, speed) in [("Ann", 10.3), ("Bo", 10.1)] {
        sim.server().spawn(Runner { name: name.into(), at: Vec2::ZERO, speed });
    }
    sim.run_for(Duration::from_secs(10));
    let recorded = recording.finish()?;
    println!("{}: {} frames in {} bytes", path.display(), recorded.frames, recorded.bytes);

    let mut replay = Replay::open(&path)?;
    replay.seek(Duration::from_secs(5))?;
    for actor in replay.actors() {
        println!("halfway: {actor:?}");
    }

    let mut playback = Playback::new(game, replay)?;
    playback.seek(Duration::from_secs(9))?;
    playback.set_speed(0.25);
    while !playback.is_at_end() {
        playback.tick(Sim::FRAME)?;
    }
    Ok(())
}
