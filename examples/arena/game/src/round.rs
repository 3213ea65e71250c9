//! The match: its clock, its kill feed, its winner, and where fighters start.

use std::time::Duration;

use netcore::prelude::*;

use super::fighter::{self, Fighter};
use super::map;
use super::player::{self, Player};
use super::weapon::WeaponKind;

pub const ROUND_SECONDS: u8 = 120;
pub const BREAK_SECONDS: u8 = 8;
const FEED_LINES: usize = 4;
const FEED_SECONDS: f32 = 6.0;

#[derive(NetValue, Clone, Copy, Default, PartialEq, Debug)]
pub enum Stage {
    #[default]
    Fighting,
    /// No winner is a draw.
    Over { winner: Option<NetRef<Player>> },
}

#[derive(NetValue, Clone, Default)]
pub struct Kill {
    pub killer: NetRef<Player>,
    pub victim: NetRef<Player>,
    pub weapon: WeaponKind,
    #[net(skip)]
    at: Duration,
}

#[derive(Replicate, Default)]
pub struct Round {
    #[replicated]
    pub stage: Stage,
    /// Whole seconds, so that it is sent once a second.
    #[replicated]
    pub seconds_left: u8,
    /// The latest kills, the oldest first. Only the lines that come and go are sent.
    #[replicated(max_len = FEED_LINES)]
    pub feed: NetVec<Kill>,
    stage_age: f32,
}

impl Actor for Round {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant()
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if !ctx.is_server() {
            return;
        }
        self.stage_age += dt.as_secs_f32();
        if ctx.iter::<Fighter>().next().is_none() {
            (self.stage, self.stage_age) = (Stage::Fighting, 0.0);
        }
        if self.stage_age >= self.stage_seconds() {
            self.next_stage(ctx);
        }
        self.seconds_left = (self.stage_seconds() - self.stage_age).ceil() as u8;
        self.feed.retain(|kill| (ctx.elapsed() - kill.at).as_secs_f32() < FEED_SECONDS);

        for controller in ctx.controllers() {
            let fighter = ctx.pawn_of(controller).and_then(|pawn| ctx.get(pawn.cast::<Fighter>()));
            if fighter.is_none_or(|fighter| !fighter.is_alive() && fighter.respawn_in <= 0.0) {
                start_fighter(ctx, controller);
            }
        }
    }
}

impl Round {
    fn stage_seconds(&self) -> f32 {
        f32::from(if self.stage == Stage::Fighting { ROUND_SECONDS } else { BREAK_SECONDS })
    }

    fn next_stage(&mut self, world: &mut World) {
        self.stage_age = 0.0;
        if self.stage == Stage::Fighting {
            let winner = match player::ranking(world)[..] {
                [(_, a), (_, b), ..] if (a.kills, a.deaths) == (b.kills, b.deaths) => None,
                [(best, _), ..] => Some(best),
                [] => None,
            };
            self.stage = Stage::Over { winner };
            return;
        }
        self.stage = Stage::Fighting;
        for (_, mut player) in world.iter_mut::<Player>() {
            (player.kills, player.deaths) = (0, 0);
        }
        for controller in world.controllers() {
            start_fighter(world, controller);
        }
    }
}

/// `None` on a client that has yet to join.
pub fn current(world: &World) -> Option<&Round> {
    world.iter::<Round>().next().map(|(_, round)| round)
}

pub fn is_on(world: &World) -> bool {
    current(world).is_some_and(|round| round.stage == Stage::Fighting)
}

pub(super) fn score_kill(
    world: &mut World,
    killer: NetRef<Player>,
    victim: NetRef<Player>,
    weapon: WeaponKind,
) {
    if let Some(mut killer) = world.get_mut(killer) {
        killer.kills += 1;
    }
    if let Some(mut victim) = world.get_mut(victim) {
        victim.deaths += 1;
    }
    let at = world.elapsed();
    for (_, mut round) in world.iter_mut::<Round>() {
        if round.feed.len() == FEED_LINES {
            round.feed.remove(0);
        }
        round.feed.push(Kill { killer, victim, weapon, at });
    }
}

/// Gives a player who has entered a new fighter, as far from the others as can be.
fn start_fighter(world: &mut World, controller: NetRef<PlayerController>) {
    let has_entered = |&id: &NetRef<Player>| world.get(id).is_some_and(|p| p.name.is_some());
    let Some(player) = player::of(world, controller).filter(has_entered) else { return };
    let old = world.pawn_of(controller).unwrap_or_default().cast();
    let room = |start: &Vec2| {
        let distances = fighter::rivals(world, old).map(|(_, it)| it.position.distance(*start));
        distances.fold(f32::MAX, f32::min)
    };
    let starts = map::tiles().filter(|&tile| map::symbol(tile) == map::START);
    let start = starts.map(|tile| tile.as_vec2()).max_by(|a, b| room(a).total_cmp(&room(b)));

    world.destroy(old);
    let fighter = world.spawn(Fighter::new(player, start.expect("the map has starts")));
    world.possess(controller, fighter);
}
