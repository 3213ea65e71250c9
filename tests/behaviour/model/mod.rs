//! Random games on bad networks, checked after every frame against a plain model of the rules.
//!
//! `NETCORE_SEEDS=0..5000` plays other seeds. A failure prints its seed. Played alone, that seed
//! prints the few moves that it takes to bring the failure about.

mod calls;
mod calm;
mod cast;
mod chance;
mod moves;
mod regressions;
mod rules;
mod run;
mod scene;
mod views;
mod witness;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use self::run::Run;

const FRAMES: u32 = 200;

type Checked<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($holds:expr, $($why:tt)+) => {
        match $holds {
            true => {}
            false => return Err(format!($($why)+)),
        }
    };
}
use ensure;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Scope {
    /// Spawns, writes, owners, calls and destroys.
    Core,
    Everything,
}

#[derive(Debug, Clone, Copy)]
struct Move {
    frame: u32,
    seed: u64,
    birth: u64,
}

/// Some games are quiet enough for actors to fall in step, and some never let up.
fn plan(seed: u64) -> Vec<Move> {
    let mut rng = Rng::with_seed(!seed);
    let count = chance::one_of(&mut rng, [100, 300, 600]);
    let mut frames: Vec<u32> = (0..count).map(|_| rng.u32(..FRAMES)).collect();
    frames.sort_unstable();
    let births = (100..).step_by(10);
    frames
        .into_iter()
        .zip(births)
        .map(|(frame, birth)| Move { frame, seed: rng.u64(..), birth })
        .collect()
}

struct Failure {
    story: Vec<String>,
    why: String,
}

impl Failure {
    /// The start of the complaint, without its numbers.
    fn kind(&self) -> String {
        self.why.chars().filter(|it| it.is_alphabetic()).take(30).collect()
    }
}

fn play(scope: Scope, seed: u64, moves: &[Move]) -> Result<(), Failure> {
    let rng = &mut Rng::with_seed(seed);
    let mut run = Run::new(scope, rng);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        for _ in 0..rng.u8(1..4) {
            run.connect(chance::link(rng), false);
        }
        let mut moves = moves.iter().peekable();
        for frame in 0..FRAMES {
            while let Some(next) = moves.next_if(|next| next.frame == frame) {
                run.make_move(&mut Rng::with_seed(next.seed), next.birth);
            }
            run.step()?;
        }
        run.finish(rng)
    }));
    let outcome = outcome.unwrap_or_else(|_| Err("a panic".into()));
    outcome.map_err(|why| Failure { story: run.story, why })
}

/// Leaves out ever smaller stretches of moves, as long as the run still fails in the same way.
fn shrink(scope: Scope, seed: u64, mut moves: Vec<Move>, mut failure: Failure) -> Failure {
    let mut stretch = moves.len();
    while stretch > 0 {
        let (mut start, before) = (0, moves.len());
        while start < moves.len() {
            let fewer = [&moves[..start], &moves[moves.len().min(start + stretch)..]].concat();
            match play(scope, seed, &fewer) {
                Err(shorter) if shorter.kind() == failure.kind() => {
                    (moves, failure) = (fewer, shorter)
                }
                _ => start += stretch,
            }
        }
        if stretch > 1 || moves.len() == before {
            stretch /= 2;
        }
    }
    failure
}

fn check(scope: Scope, usual_seeds: Range<u64>) {
    let seeds = std::env::var("NETCORE_SEEDS").map_or(usual_seeds, |range| {
        let ends = range.split_once("..").and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        ends.map(|(start, end)| start..end).expect("NETCORE_SEEDS is a range, such as 0..5000")
    });
    let mut failures = String::new();
    for seed in seeds.clone() {
        let Err(failure) = play(scope, seed, &plan(seed)) else { continue };
        if seeds.end - seeds.start == 1 {
            let Failure { story, why } = shrink(scope, seed, plan(seed), failure);
            panic!("seed {seed}:\n{}\n{why}", story.join("\n"));
        }
        failures += &format!("NETCORE_SEEDS={seed}..{}: {:.200}\n", seed + 1, failure.why);
    }
    assert!(failures.is_empty(), "these fail, and each says more when played alone:\n{failures}");
}

#[test]
fn spawns_writes_owners_and_calls_follow_the_model() {
    check(Scope::Core, 0..8);
}

#[test]
fn all_features_together_follow_the_model() {
    check(Scope::Everything, 0..24);
}
