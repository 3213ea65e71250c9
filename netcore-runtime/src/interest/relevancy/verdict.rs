//! Whether an actor is relevant, and why, straight from the world and without the graph.

use std::fmt;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::connection::{ConnectionInterest, UpdateContext};
use super::facts::{LeaderLink, RelevancyFacts, linked};
use super::rules::{RelevancyReason, RelevancyTest, Viewpoint};
use crate::wire::{NetId, Slot};
use crate::world::{Player, World};

/// Prints as a sentence: `not relevant: 18,200 away, cull distance 15,000`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct RelevancyVerdict {
    reason: RelevancyReason,
    /// The actor at which a chain of leaders was decided.
    decider: Option<Decider>,
    /// How much longer the actor is relevant in spite of the reason.
    extension: Option<(Duration, ExtendedBy)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Decider {
    type_name: &'static str,
    id: NetId,
    reason: RelevancyReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ExtendedBy {
    Grace,
    Forced,
}

impl RelevancyVerdict {
    pub(crate) fn is_relevant(&self) -> bool {
        self.reason.is_relevant() || self.extension.is_some()
    }

    pub(super) fn reach(
        context: &UpdateContext<'_>,
        interest: &ConnectionInterest,
        actor: Slot,
    ) -> Self {
        let chain = chain_of_leaders(context, actor);
        if let Some(reason) = interest.exclusion(&chain[0].1, context.world.store()[actor].class) {
            return Self { reason, decider: None, extension: None };
        }
        let players = context
            .world
            .player_list()
            .present(context.world.store())
            .filter(|it| it.connection == Some(interest.connection));
        let verdicts = players.map(|&player| Self::for_player(context, interest, &chain, player));
        let best = verdicts.reduce(|best, next| if best.is_relevant() { best } else { next });
        let verdict = best.unwrap_or_else(|| {
            Self::for_player(context, interest, &chain, Player::absent(interest.connection))
        });
        let left = |end: Option<Duration>, why| Some((end?.saturating_sub(context.now), why));
        let extension = left(interest.grace_timers.deadline(actor), ExtendedBy::Grace)
            .max(left(context.forced.deadline(actor), ExtendedBy::Forced));
        Self { extension: extension.filter(|_| !verdict.is_relevant()), ..verdict }
    }

    fn for_player(
        context: &UpdateContext<'_>,
        interest: &ConnectionInterest,
        chain: &[(Slot, RelevancyFacts)],
        player: Player,
    ) -> Self {
        let world = context.world;
        let mut viewpoint = Viewpoint::new(player);
        viewpoint.look(world, context.settings, &mut Vec::new());
        let mut known = FxHashMap::default();
        let verdict =
            chain.iter().rev().fold(None, |leader: Option<(Slot, Self)>, (actor, facts)| {
                let test = RelevancyTest {
                    world,
                    viewpoint: &viewpoint,
                    levels: &interest.levels,
                    actor: *actor,
                    facts,
                    location: world.store().location_at(*actor).unwrap_or_default(),
                    is_owned_by_target: is_or_is_under(
                        world,
                        facts.owner,
                        viewpoint.target,
                        &mut known,
                    ),
                    leader_is_relevant: leader.map(|(_, verdict)| verdict.is_relevant()),
                };
                let reason = test.evaluate(true);
                let followed = leader.filter(|_| matches!(reason, RelevancyReason::Follows(..)));
                let decider = followed.map(|(slot, verdict)| {
                    let type_name = world.store().type_at(slot).name;
                    let id = world.store()[slot].id;
                    verdict.decider.unwrap_or(Decider { type_name, id, reason: verdict.reason })
                });
                Some((*actor, Self { reason, decider, extension: None }))
            });
        verdict.expect("a chain starts with its actor").1
    }
}

/// The actor, its leader and so on, up to one that has none or is on a cycle.
fn chain_of_leaders(context: &UpdateContext<'_>, actor: Slot) -> Vec<(Slot, RelevancyFacts)> {
    let mut chain = vec![(actor, RelevancyFacts::of(context.world, context.settings, actor))];
    let mut places = FxHashMap::default();
    while let Some((last, facts)) = chain.last()
        && let Some(leader) = facts.leader_slot()
    {
        places.insert(*last, chain.len());
        if let Some(&len) = places.get(&leader) {
            chain.truncate(len);
            break;
        }
        chain.push((leader, RelevancyFacts::of(context.world, context.settings, leader)));
    }
    chain
}

/// Whether the chain of owners from `first` has `target`. `known` saves walking a stretch twice.
fn is_or_is_under(
    world: &World,
    first: Option<Slot>,
    target: Option<NetId>,
    known: &mut FxHashMap<Slot, bool>,
) -> bool {
    let Some(target) = target.map(NetId::slot) else { return false };
    let owner_of = |&actor: &Slot| linked(world, world.store().details(actor).links.owner);
    let chain = || std::iter::successors(first, owner_of);
    let answer = |actor| if actor == target { Some(true) } else { known.get(&actor).copied() };
    let answer = chain().find_map(answer).unwrap_or(false);
    for actor in chain().take_while(|&actor| actor != target) {
        if known.insert(actor, answer).is_some() {
            break;
        }
    }
    answer
}

impl fmt::Display for RelevancyVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.extension {
            Some((left, why)) => {
                write!(f, "relevant for {:.1} s more: ", left.as_secs_f64())?;
                f.write_str(match why {
                    ExtendedBy::Grace => "in its grace time, then ",
                    ExtendedBy::Forced => "by `force_relevant`, then ",
                })?;
            }
            None if self.is_relevant() => f.write_str("relevant: ")?,
            None => f.write_str("not relevant: ")?,
        }
        write!(f, "{}", self.reason)?;
        self.decider.map_or(Ok(()), |Decider { type_name, id, reason }| {
            write!(f, " ({type_name}{id}: {reason})")
        })
    }
}

impl fmt::Display for RelevancyReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::NotReplicated => "it does not replicate",
            Self::LevelMissing => "the client has not loaded its level",
            Self::TypeMissing => "its type is not in the client's build",
            Self::Controller(true) => "this player's controller",
            Self::Controller(false) => "another player's controller",
            Self::ByType(true) => "its type's `is_relevant` says yes",
            Self::ByType(false) => "its type's `is_relevant` says no",
            Self::Always => "always relevant",
            Self::Owned => "owned by this player",
            Self::ViewTarget => "the view target",
            Self::OwnedByViewTarget => "owned by the view target",
            Self::Instigated => "instigated by the view target",
            Self::Follows(_, LeaderLink::Owner) => "as its owner",
            Self::Follows(_, LeaderLink::Attachment) => "as the actor that it is attached to",
            Self::OnlyOwner => "only relevant to its owner",
            Self::Group(true) => "shares a group with this player",
            Self::Group(false) => "only relevant to its owner and its groups",
            Self::Hidden => "hidden, and without collision",
            Self::Unlocated => "it has no location",
            Self::Unlimited => "not culled by distance",
            Self::Zone(in_view, zone) => {
                let sees = if in_view { "sees" } else { "does not see" };
                return write!(f, "in zone {}, which this player {sees}", zone.get());
            }
            Self::Distance { squared, .. } if !squared.is_finite() => {
                "its location or the viewer's is not finite"
            }
            Self::Distance { squared, cull_distance, .. } => {
                let away = Length(squared.sqrt());
                let cull = Length(cull_distance.into());
                return write!(f, "{away} away, cull distance {cull}");
            }
        })
    }
}

/// `18,200`, `2.5` or `3.0e38`.
struct Length(f64);

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 1e12 {
            return write!(f, "{:.1e}", self.0);
        }
        if self.0 < 999.0 {
            return write!(f, "{}", (self.0 * 100.0).round() / 100.0);
        }
        let digits = format!("{:.0}", self.0);
        digits.chars().enumerate().try_for_each(|(at, digit)| {
            let comma = if at > 0 && (digits.len() - at) % 3 == 0 { "," } else { "" };
            write!(f, "{comma}{digit}")
        })
    }
}
