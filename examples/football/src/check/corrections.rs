//! Measures on a client how far rollbacks move things, and how that is drawn.

use std::collections::{BTreeMap, VecDeque};

use netcore::prelude::*;

use crate::game::rules::KICK_SPEED;
use crate::game::{Ball, Player, Referee, pitch};

/// A correction glides for 200 ms, which is in this many frames.
const GLIDE_FRAMES: usize = 14;
/// A frame that draws more than this share of the corrections that are gliding is a jump.
const JUMP_SHARE: f32 = 0.25;
/// The furthest that anything moves by itself in a frame, with some room for the client's clock to speed up.
const LONGEST_STRIDE: f32 = 1.2 * KICK_SPEED / 60.0;

/// What has happened to the ball or a player on one client.
#[derive(Default)]
pub(super) struct Track {
    /// The distance between the old and the new prediction of the newest tick, for each replay that changed it.
    pub(super) corrections: Vec<f32>,
    /// The longest move on screen in one frame, kick-offs aside.
    pub(super) longest_move: f32,
    pub(super) jumps: u32,
    predicted: Vec2,
    drawn: Option<Vec2>,
    corrected_in_frame: f32,
    gliding: VecDeque<f32>,
}

/// A resource of each machine that is measured.
#[derive(Default)]
pub(super) struct Tracks {
    pub(super) by_actor: BTreeMap<NetId, Track>,
    newest_tick: u64,
    /// Frames since the ticks last waited for a kick-off.
    frames_in_play: u32,
}

impl Tracks {
    /// Adds the measuring to a game. It starts on a machine once that has this resource.
    pub(super) fn measure(game: Game) -> Game {
        game.simulate(|tick| {
            let number = tick.number();
            tick.with_resource(|world, tracks: &mut Self| tracks.note_tick(world, number));
        })
    }

    fn note_tick(&mut self, world: &World, number: u64) {
        if number < self.newest_tick {
            return;
        }
        for (actor, at, _) in bodies(world) {
            let track = self.by_actor.entry(actor).or_default();
            let change = track.predicted.distance(**at);
            if number == self.newest_tick && change > 0.0 {
                track.corrections.push(change);
                track.corrected_in_frame += change;
            }
            track.predicted = **at;
        }
        self.newest_tick = number;
    }

    /// Call it after each frame.
    pub(super) fn note_frame(&mut self, world: &World) {
        let is_waiting = world.iter::<Referee>().any(|(_, referee)| referee.until_kick_off > 0);
        self.frames_in_play = if is_waiting { 0 } else { self.frames_in_play + 1 };
        for (actor, at, kick_off_place) in bodies(world) {
            let track = self.by_actor.entry(actor).or_default();
            // Only a move that ends at the place is excused, so a kick-off that is drawn on its way is not.
            let is_kick_off =
                (1..=2).contains(&self.frames_in_play) && at.shown().distance(kick_off_place) < 0.1;
            if track.note_drawn(*at.shown(), is_kick_off) {
                track.jumps += 1;
            }
        }
    }
}

impl Track {
    /// Returns whether the frame has drawn a jump.
    fn note_drawn(&mut self, drawn: Vec2, is_kick_off: bool) -> bool {
        self.gliding.push_front(std::mem::take(&mut self.corrected_in_frame));
        self.gliding.truncate(GLIDE_FRAMES);
        let Some(before) = self.drawn.replace(drawn).filter(|_| !is_kick_off) else { return false };
        let moved = drawn.distance(before);
        self.longest_move = self.longest_move.max(moved);
        moved > LONGEST_STRIDE + JUMP_SHARE * self.gliding.iter().sum::<f32>()
    }
}

/// The ball and the players, each with its location and its place at a kick-off.
fn bodies(world: &World) -> impl Iterator<Item = (NetId, &Interpolated<Vec2>, Vec2)> {
    let balls = world.iter::<Ball>().map(|(id, ball)| (id.id(), &ball.at, Vec2::ZERO));
    let players = world.iter::<Player>();
    balls.chain(players.map(|(id, it)| (id.id(), &it.at, pitch::kick_off_place(it.number))))
}
