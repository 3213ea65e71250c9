//! The lobby's list and the match's scoreboard.

use std::cmp::Reverse;
use std::time::Duration;

use netcore::prelude::*;

use super::Who;
use crate::plan::Plan;
use crate::record;
use crate::round::{self, Stage};
use crate::weapon::WeaponKind;

/// Who plays, and how the match stands.
pub struct Standings {
    /// How far the game has come.
    pub stage: Stage,
    /// A sentence on the stage, such as who has won.
    pub headline: String,
    /// Of the stage. The lobby has none until all are ready.
    pub seconds_left: Option<u32>,
    /// The best first.
    pub rows: Vec<Row>,
    /// The latest kills, the oldest first: who, with what, and whom.
    pub feed: Vec<(Who, WeaponKind, Who)>,
}

/// A line of the [`Standings`].
pub struct Row {
    /// Whose it is.
    pub who: Who,
    /// In this match.
    pub kills: i32,
    /// In this match.
    pub deaths: u16,
    /// The round trip to the server.
    pub ping: Duration,
    /// Whether the client says that it is a bot.
    pub is_bot: bool,
    /// Whether the player is ready to leave the lobby.
    pub is_ready: bool,
}

impl Standings {
    /// As this machine's player sees them. `None` until they have joined, and between maps.
    pub fn of(world: &World) -> Option<Self> {
        Self::seen_by(world, super::local_player(world)?)
    }

    /// With any player as the viewer.
    pub fn seen_by(world: &World, viewer: NetRef<PlayerState>) -> Option<Self> {
        let stage = Stage::of(world)?;
        let round = world.get(round::current(world))?;
        let who = |player| Who::new(world, player, viewer);
        let rows = world.player_states().filter_map(|(player, state)| {
            let record = world.get(record::of(world, player))?;
            Some(Row {
                who: who(player),
                kills: state.score,
                deaths: record.deaths,
                ping: state.ping(),
                is_bot: record.is_bot,
                is_ready: record.is_ready,
            })
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(Row::rank);

        let seconds_left = round.seconds_left.map(u32::from);
        let headline = headline(stage, seconds_left, &rows, Plan::of(world));
        let feed = round.feed.iter().map(|kill| (who(kill.killer), kill.weapon, who(kill.victim)));
        Some(Self { stage, headline, seconds_left, rows, feed: feed.collect() })
    }

    /// The viewer's line.
    pub fn me(&self) -> Option<&Row> {
        self.rows.iter().find(|row| row.who.is_me)
    }
}

impl Row {
    fn rank(&self) -> (Reverse<i32>, u16) {
        (Reverse(self.kills), self.deaths)
    }
}

fn headline(stage: Stage, seconds_left: Option<u32>, rows: &[Row], plan: &Plan) -> String {
    let next = plan.next().name;
    match (stage, seconds_left) {
        (Stage::Lobby, Some(seconds)) => format!("Off to {next} in {seconds}"),
        (Stage::Lobby, None) => {
            format!(
                "{} of {} are ready",
                rows.iter().filter(|row| row.is_ready).count(),
                rows.len()
            )
        }
        (Stage::Warmup, Some(seconds @ 1..)) => format!("{} starts in {seconds}", plan.name),
        (Stage::Warmup, _) => "Waiting for the others".into(),
        (Stage::Fight, _) => "The most kills, then the fewest deaths".into(),
        (Stage::Over, seconds) => {
            let verdict = match rows {
                [first, second, ..] if first.rank() == second.rank() => "A draw".into(),
                [first, ..] => format!("{} wins", first.who.name),
                [] => "Nobody wins".into(),
            };
            format!("{verdict}! Next is {next}, in {}", seconds.unwrap_or(0))
        }
    }
}
