//! Plays the two games of one seed, and shrinks a failure to the fewest moves that still cause it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use crate::breach::{Breach, Guarantee};
use crate::random;
use crate::run::Run;
use crate::staleness::SteadyGame;
use crate::tally::Tally;

/// The number of frames in which moves are made. The calm phase follows.
const FRAMES: u32 = 210;

#[derive(Debug, Clone, Copy)]
struct Move {
    frame: u32,
    seed: u64,
    /// The key of the objects that the move makes. Keys are ten apart, as one move may make
    /// several.
    birth: u64,
}

/// The moves of a seed. Their number varies, so that some games are quiet enough for actors to
/// fall in step, and others are always busy.
fn plan(seed: u64) -> Vec<Move> {
    let mut rng = Rng::with_seed(!seed);
    let count = random::one_of(&mut rng, [100, 300, 600]);
    let mut frames: Vec<u32> = (0..count).map(|_| rng.u32(..FRAMES)).collect();
    frames.sort_unstable();
    let births = (100..).step_by(10);
    frames
        .into_iter()
        .zip(births)
        .map(|(frame, birth)| Move { frame, seed: rng.u64(..), birth })
        .collect()
}

/// A game that broke a guarantee.
#[derive(Debug)]
pub struct Failure {
    /// What was done, a line for each move.
    pub transcript: Vec<String>,
    /// What went wrong then.
    pub breach: Breach,
}

fn breach_of(panic: Box<dyn Any + Send>) -> Breach {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    Guarantee::NoPanic.breach(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic"))
}

fn play_moves(seed: u64, moves: &[Move]) -> Result<Tally, Failure> {
    let rng = &mut Rng::with_seed(seed);
    let mut started = None;
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let run = started.insert(Run::new(rng));
        let mut moves = moves.iter().peekable();
        for frame in 0..FRAMES {
            while let Some(next) = moves.next_if(|next| next.frame == frame) {
                run.make_move(&mut Rng::with_seed(next.seed), next.birth)?;
            }
            run.steer(Some(frame));
            run.step()?;
        }
        run.finish(rng)
    }));
    let (transcript, tally) = started.map(|run| (run.transcript, run.tally)).unwrap_or_default();
    let outcome = outcome.unwrap_or_else(|panic| Err(breach_of(panic)));
    outcome.map(|()| tally).map_err(|breach| Failure { transcript, breach })
}

fn play_steady(seed: u64) -> Result<Tally, Failure> {
    let mut game = SteadyGame::new(seed);
    let mut tally = Tally::default();
    let outcome = catch_unwind(AssertUnwindSafe(|| game.play(&mut tally)));
    let outcome = outcome.unwrap_or_else(|panic| Err(breach_of(panic)));
    outcome.map(|()| tally).map_err(|breach| Failure { transcript: game.transcript(), breach })
}

pub(crate) fn play(seed: u64) -> Result<Tally, Failure> {
    let mut tally = play_moves(seed, &plan(seed))?;
    tally.merge(&play_steady(seed)?);
    Ok(tally)
}

/// Plays a seed. If it fails, leaves out ever smaller stretches of its moves, as long as it still
/// breaks the same guarantee.
pub fn shrink(seed: u64) -> Option<Failure> {
    let mut moves = plan(seed);
    // The steady game has no moves to leave out.
    let Err(mut failure) = play_moves(seed, &moves) else { return play_steady(seed).err() };
    let mut stretch = moves.len();
    while stretch > 0 {
        let mut start = 0;
        let before = moves.len();
        while start < moves.len() {
            let fewer = [&moves[..start], &moves[moves.len().min(start + stretch)..]].concat();
            match play_moves(seed, &fewer) {
                Err(shorter) if shorter.breach.guarantee == failure.breach.guarantee => {
                    moves = fewer;
                    failure = shorter;
                }
                _ => start += stretch,
            }
        }
        if stretch > 1 || moves.len() == before {
            stretch = moves.len().min(stretch / 2);
        }
    }
    Some(failure)
}

#[test]
fn a_seed_plays_the_same_game_each_time() {
    let counts = |seed| play(seed).map(|tally| tally.to_string()).unwrap();
    assert_eq!(counts(1), counts(1));
}
