//! The honest players' process. It fails as soon as one is dropped.
//!
//! A line of input is a number of players to add. The answer is how long it took until all were in
//! the match.

use std::time::Instant;

use crate::child::Lines;
use crate::player::Player;
use crate::squad::{Squad, game};
use crate::{Result, frames};

#[derive(clap::Args)]
pub(crate) struct Honest {
    /// The server's, on loopback.
    port: u16,
}

impl Honest {
    pub(crate) fn run(self) -> Result {
        let parent = Lines::of(std::io::stdin());
        let mut squad = Squad::default();
        let mut asked = None;
        frames::endless().try_for_each(|dt| {
            if let Some(count) = parent.poll()? {
                squad.add(
                    &game(),
                    &format!("127.0.0.1:{}", self.port),
                    count.parse()?,
                    Player::hunter,
                )?;
                asked = Some(Instant::now());
            }
            squad.play(dt);
            squad.check_nobody_dropped()?;
            if let Some(asked) = asked.take_if(|_| squad.all_in_match().is_ok()) {
                println!("{:.1?}", asked.elapsed());
            }
            Ok(())
        })
    }
}
