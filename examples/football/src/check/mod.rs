//! The run without a terminal: bots play on `Sim`, and what their clients predict and draw is checked.

mod corrections;
#[cfg(test)]
mod tests;
mod trials;

use std::io::{Write, stdout};
use std::time::Duration;

use netcore::sim::Sim;

use self::trials::{Conditions, Fight};
use crate::Result;
use crate::game::game;

const MINUTE: Duration = Duration::from_secs(60);

pub(crate) fn run() -> Result {
    let out = &mut stdout();
    writeln!(out, "No terminal, so bots play on a simulated network that loses 5% of packets.\n")?;
    let at = |round_trip| Conditions { round_trip: Duration::from_millis(round_trip), seed: 1 };

    trials::touch(at(150))?;
    writeln!(out, "At 150 ms, the ball moves in the frame of a touch.")?;

    trials::dribble(at(150), MINUTE, |_| {})?;
    trials::dribble(at(150), MINUTE, Sim::replay_every_tick)?;
    writeln!(out, "Dribbling alone for a minute: no rollback, also with every tick replayed.")?;

    for round_trip in [100, 150] {
        let fight = Fight::play(game(0), at(round_trip), MINUTE)?;
        writeln!(out, "\nFour players fight for the ball for a minute, at {round_trip} ms.")?;
        write!(out, "{fight}")?;
        fight.check()?;
        if fight.goals == 0 {
            return Err("four players scored no goal".into());
        }
    }
    writeln!(out, "\nAt rest, all clients match the server.")?;
    Ok(())
}
