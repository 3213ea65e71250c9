//! What the game adds to the `GameState`, a clock and a kill feed, and what a hit leads to.

use std::time::Duration;

use netcore::prelude::*;

use crate::fighter::Fighter;
use crate::weapon::WeaponKind;
use crate::{plan, record};

const RESPAWN_AFTER: Duration = Duration::from_millis(2500);
const FEED_LINES: usize = 4;
const FEED_LASTS: Duration = Duration::from_secs(6);

/// How far the game has come.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    /// Players gather and get ready. Kills do not count.
    Lobby,
    /// The match is about to start. Shots do no harm.
    Warmup,
    /// The match.
    Fight,
    /// The match is decided, and the next map follows. Shots do no harm.
    Over,
}

impl Stage {
    /// `None` between maps, and on a client that has yet to join.
    pub fn of(world: &World) -> Option<Self> {
        Some(match world.match_state()? {
            _ if world.map_name()? == plan::LOBBY.name => Self::Lobby,
            MatchState::EnteringMap | MatchState::WaitingToStart => Self::Warmup,
            MatchState::InProgress => Self::Fight,
            _ => Self::Over,
        })
    }
}

#[derive(NetValue, Clone, Default)]
pub(crate) struct Kill {
    pub(crate) killer: NetRef<PlayerState>,
    pub(crate) victim: NetRef<PlayerState>,
    pub(crate) weapon: WeaponKind,
    #[net(skip)]
    at: Duration,
}

#[derive(Replicate, Default)]
pub(crate) struct Round {
    /// Whole seconds, so that it is sent once a second.
    #[replicated]
    pub(crate) seconds_left: Option<u16>,
    /// The latest kills, the oldest first. Only the lines that come and go are sent.
    #[replicated(max_len = FEED_LINES)]
    pub(crate) feed: NetVec<Kill>,
}

impl Subobject for Round {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        if ctx.is_server() {
            self.feed.retain(|kill| ctx.elapsed() < kill.at + FEED_LASTS);
        }
    }
}

pub(crate) fn current(world: &World) -> NetRef<Round> {
    world.game_state().and_then(|state| world.subobject(state)).unwrap_or_default()
}

pub(crate) fn show_clock(world: &mut World, left: Option<Duration>) {
    if let Some(mut round) = world.get_mut(current(world)) {
        round.seconds_left = left.map(|left| left.as_secs_f32().ceil() as u16);
    }
}

pub(crate) fn hurt(
    world: &mut World,
    victim: NetRef<Fighter>,
    damage: u8,
    shooter: NetRef<PlayerState>,
    weapon: WeaponKind,
) {
    let Some(stage @ (Stage::Lobby | Stage::Fight)) = Stage::of(world) else { return };
    let Some(mut fighter) = world.get_mut(victim).filter(|it| !it.is_shielded) else { return };
    fighter.health = fighter.health.saturating_sub(damage);
    let is_alive = fighter.is_alive();
    world.rpc(victim).show_hit(damage);
    let Some(player) = world.owning_controller(victim).filter(|_| !is_alive) else { return };

    world.restart_player_after(player, RESPAWN_AFTER);
    let victim = world.player_state(player).unwrap_or_default();
    let kill = Kill { killer: shooter, victim, weapon, at: world.elapsed() };
    if let Some(mut round) = world.get_mut(current(world)) {
        if round.feed.len() == FEED_LINES {
            round.feed.remove(0);
        }
        round.feed.push(kill);
    }
    if stage == Stage::Fight {
        world.add_score(shooter, 1);
        if let Some(mut record) = world.get_mut(record::of(world, victim)) {
            record.deaths = record.deaths.saturating_add(1);
        }
        record::hurry(world, shooter);
        record::hurry(world, victim);
    }
}
