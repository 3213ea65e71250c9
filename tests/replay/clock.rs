//! The server's clock and interpolation, in a replay.

use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::Playback;
use netcore::sim::Sim;

use crate::tape::{Taping, play};

const SPEED: f32 = 100.0;
const FRAME: Duration = Duration::from_millis(5);

#[derive(Replicate, Default)]
struct Ball {
    #[replicated(location)]
    position: Interpolated<Vec3>,
}

impl Actor for Ball {}

fn game() -> Game {
    Game::new("ball").actor::<Ball>().interpolate(|ball: &mut Ball| &mut ball.position)
}

/// Ten frames a second, from the server's 100th second on. The ball's place tells the time.
fn rolling() -> (Playback, NetRef<Ball>) {
    let mut sim = Sim::dedicated(game(), 1);
    sim.step_by(Duration::from_millis(99_900));
    let taping = Taping::start(sim.server());
    let ball = sim.server().spawn(Ball::default());
    for tick in 0..200 {
        sim.server().get_mut(ball).unwrap().position.x = tick as f32 * SPEED / 10.0;
        sim.step_by(Duration::from_millis(100));
    }
    (play(game(), &taping.finish()), ball)
}

fn shown(playback: &Playback, ball: NetRef<Ball>) -> f32 {
    playback.world_ref().get(ball).unwrap().position.shown().x
}

#[test]
fn the_servers_clock_reads_what_it_read_then() {
    let (mut playback, _) = rolling();
    let check = |playback: &Playback| {
        let expected = Duration::from_secs(100) + playback.time();
        assert!(playback.world_ref().server_time().abs_diff(expected) < Duration::from_micros(1));
    };
    for (seconds, speed) in [(0, 1.0), (15, 0.25), (3, 4.0)] {
        playback.seek(Duration::from_secs(seconds)).unwrap();
        playback.set_speed(speed);
        for _ in 0..50 {
            check(&playback);
            playback.tick(FRAME).unwrap();
        }
    }
}

#[test]
fn motion_is_smooth_between_frames_and_jumps_with_a_seek() {
    let (mut playback, ball) = rolling();
    for (seconds, speed) in [(0, 1.0), (12, 0.5), (4, 2.0)] {
        playback.seek(Duration::from_secs(seconds)).unwrap();
        assert_eq!(shown(&playback, ball), seconds as f32 * SPEED);
        playback.set_speed(speed);
        let stride = SPEED * FRAME.as_secs_f32() * speed as f32;
        while playback.time() < Duration::from_secs(seconds + 4) {
            let before = shown(&playback, ball);
            playback.tick(FRAME).unwrap();
            let moved = shown(&playback, ball) - before;
            assert!(moved >= 0.0, "it moved back by {moved} at {:?}", playback.time());
            if playback.time() > Duration::from_secs(seconds + 2) {
                assert!((moved / stride - 1.0).abs() < 0.05, "{moved} at {:?}", playback.time());
            }
        }
        let lag = playback.time().as_secs_f32() - shown(&playback, ball) / SPEED;
        assert!((0.1..0.3).contains(&lag), "{lag}");
    }
}
