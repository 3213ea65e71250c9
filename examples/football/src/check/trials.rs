//! Scripted games on `Sim`. Each fails with a sentence that says what went wrong.

use std::fmt;
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

use super::corrections::Tracks;
use crate::Result;
use crate::game::pitch::{BALL_RADIUS, PLAYER_RADIUS};
use crate::game::{Ball, Controls, Player, Referee, bot, game};

pub(super) const FRAME: Duration = Duration::from_nanos(16_666_667);
const LOSS: f64 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct Conditions {
    pub(super) round_trip: Duration,
    pub(super) seed: u64,
}

/// A client, and the player that it controls.
pub(super) type Seat = (ClientId, NetRef<Player>);

/// Starts a server, and has `N` clients join and stand for two seconds.
pub(super) fn start<const N: usize>(game: Game, conditions: Conditions) -> (Sim, [Seat; N]) {
    let mut sim = Sim::dedicated(game, conditions.seed);
    let link = Link::perfect().latency(conditions.round_trip / 2).loss(LOSS);
    let clients = [(); N].map(|()| sim.connect(link));
    while clients.iter().any(|&client| sim.client(client).local_pawn::<Player>().is_none()) {
        assert!(sim.now() < Duration::from_secs(30), "a client has not got a player");
        sim.step_by(FRAME);
    }
    for _ in 0..120 {
        sim.step_by(FRAME);
    }
    let seats = clients.map(|client| (client, sim.client(client).local_pawn().unwrap()));
    (sim, seats)
}

pub(super) fn ball(world: &World) -> &Ball {
    world.iter::<Ball>().next().expect("a match has a ball").1
}

pub(super) fn goals(world: &World) -> u32 {
    world.iter::<Referee>().flat_map(|(_, referee)| referee.goals).sum()
}

fn frames(length: Duration) -> std::ops::Range<u128> {
    0..length.as_nanos().div_ceil(FRAME.as_nanos())
}

/// Runs at the ball. It must have moved on screen in the first frame that shows the two touching.
pub(super) fn touch(conditions: Conditions) -> Result {
    let (mut sim, [(client, me)]) = start(game(0), conditions);
    sim.client(client).set_input(me, Controls { run: Vec2::X, kick: false });
    for _ in frames(Duration::from_secs(2)) {
        sim.step_by(FRAME);
        let world = sim.client_ref(client);
        let has_moved = *ball(world).at.shown() != Vec2::ZERO;
        let gap = world.get(me).unwrap().at.shown().length() - PLAYER_RADIUS - BALL_RADIUS;
        if has_moved && *ball(sim.server_ref()).at == Vec2::ZERO {
            return Ok(());
        }
        if gap < 0.0 {
            return Err("the ball did not move in the frame of the touch".into());
        }
    }
    Err("the player never reached the ball".into())
}

/// One player dribbles, shoots and scores. Nothing can surprise their client, so it must never roll back.
pub(super) fn dribble(conditions: Conditions, length: Duration, prepare: fn(&mut Sim)) -> Result {
    let (mut sim, [seat @ (client, _)]) = start(game(0), conditions);
    prepare(&mut sim);
    for _ in frames(length) {
        attack(&mut sim, &[seat]);
    }
    let world = sim.client_ref(client);
    if let Some(last) = world.recent_rollbacks().last() {
        return Err(format!("{} rollbacks while alone; the last: {last}", world.rollbacks()).into());
    }
    if goals(world) == 0 {
        return Err("a player alone scored no goal".into());
    }
    come_to_rest(&mut sim, &[seat])
}

/// Runs a frame in which everyone goes for the ball, as their own client has it.
pub(super) fn attack(sim: &mut Sim, seats: &[Seat]) {
    for &(client, player) in seats {
        let controls = bot::attack(sim.client_ref(client), player);
        sim.client(client).set_input(player, controls);
    }
    sim.step_by(FRAME);
}

/// Everyone stops. Then each client must have the server's values, and draw the ball where it is.
fn come_to_rest(sim: &mut Sim, seats: &[Seat]) -> Result {
    for &(client, player) in seats {
        sim.client(client).set_input(player, Controls::default());
    }
    // Time for the ball to roll into a goal, and for the kick-off after that.
    for _ in frames(Duration::from_secs(6)) {
        sim.step_by(FRAME);
    }
    for &(client, _) in seats {
        sim.check_converged(client)?;
        if *ball(sim.client_ref(client)).at.shown() != *ball(sim.server_ref()).at {
            return Err("at rest, a client draws the ball elsewhere than it is".into());
        }
    }
    Ok(())
}

/// What four clients saw while all of them went for the ball.
#[derive(Default)]
pub(super) struct Fight {
    pub(super) goals: u32,
    rollbacks_a_second: f32,
    /// The corrections of the ball, of a client's own player, and of the other players.
    corrections: [Vec<f32>; 3],
    longest_move: f32,
    jumps: u32,
}

impl Fight {
    pub(super) fn play(game: Game, conditions: Conditions, length: Duration) -> Result<Self> {
        let (mut sim, seats) = start::<4>(Tracks::measure(game), conditions);
        for (client, _) in seats {
            sim.client(client).insert_resource(Tracks::default());
        }
        for _ in frames(length) {
            attack(&mut sim, &seats);
            for (client, _) in seats {
                let world = sim.client(client);
                world.with_resource(|world, tracks: &mut Tracks| tracks.note_frame(world));
            }
        }
        let mut fight = Self { goals: goals(sim.server_ref()), ..Self::default() };
        for (client, player) in seats {
            let world = sim.client(client);
            let rate = world.rollbacks() as f32 / length.as_secs_f32();
            fight.rollbacks_a_second += rate / seats.len() as f32;
            fight.add_tracks(world, player);
        }
        for sizes in &mut fight.corrections {
            sizes.sort_by(f32::total_cmp);
        }
        come_to_rest(&mut sim, &seats)?;
        Ok(fight)
    }

    fn add_tracks(&mut self, world: &mut World, me: NetRef<Player>) {
        let ball = world.single::<Ball>().expect("a match has a ball");
        for (actor, track) in world.remove_resource::<Tracks>().unwrap().by_actor {
            let kind = [ball.id(), me.id()].iter().position(|&it| it == actor).unwrap_or(2);
            self.corrections[kind].extend(track.corrections);
            self.longest_move = self.longest_move.max(track.longest_move);
            self.jumps += track.jumps;
        }
    }

    pub(super) fn check(&self) -> Result {
        let [of_ball, ..] = &self.corrections;
        if self.jumps > 0 {
            Err(format!("{} moves were drawn as a jump", self.jumps).into())
        } else if of_ball.last().is_none_or(|&most| most < 1.0) {
            Err("no correction was large enough to show as a jump".into())
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Fight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { goals, rollbacks_a_second, longest_move, jumps, .. } = self;
        writeln!(f, "{goals} goals. A client rolls back {rollbacks_a_second:.0} times a second.")?;
        writeln!(f, "  corrections of  number  median    95th    most")?;
        for (name, sizes) in ["the ball", "oneself", "the others"].iter().zip(&self.corrections) {
            write!(f, "  {name:<14} {:>7}", sizes.len())?;
            for percent in [50, 95, 100] {
                let size = sizes.get(sizes.len().saturating_sub(1) * percent / 100);
                write!(f, " {:>5.2} m", size.unwrap_or(&0.0))?;
            }
            writeln!(f)?;
        }
        writeln!(f, "The longest move on screen in a frame is {longest_move:.2} m.")?;
        writeln!(f, "Drawn as a jump: {jumps}.")
    }
}
