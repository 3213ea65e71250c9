//! Who takes up the places that a [`GameSession`] allows: members, and logins under way.

use std::collections::{BTreeMap, BTreeSet};

use netcore_runtime::endpoints::ApplicantId;
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::World;

use super::admission::Admission;
use super::members;
use super::player_state::PlayerId;
use super::session::GameSession;
use crate::player::PlayerController;

/// Every place for a player, or for a spectator, is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "every place is taken; raise the limit in the `GameSession` or the `SessionSettings`, or wait until someone leaves"
)]
#[non_exhaustive]
pub struct NoRoom;

/// Whether an online session has a slot for a spectator who wants to play. Sessions lie above the
/// framework, and leave this as a resource.
pub(crate) struct SlotCheck(pub(crate) fn(&World, NetRef<PlayerController>) -> bool);

/// Whether a person who is here may become a spectator, or a player.
pub(super) fn check_change(
    world: &World,
    player: NetRef<PlayerController>,
    to_spectator: bool,
) -> Result<(), NoRoom> {
    match world.resource() {
        Some(SlotCheck(has_slot)) if !to_spectator && !has_slot(world, player) => Err(NoRoom),
        _ => check_room(world, to_spectator, 1),
    }
}

/// A login between `pre_login` and `login`.
#[derive(Debug)]
pub(super) struct Application {
    pub(super) admission: Admission,
    pub(super) is_spectator: bool,
    pub(super) claims: Option<PlayerId>,
}

#[derive(Debug, Default)]
pub(super) struct Applications(pub(super) BTreeMap<ApplicantId, Application>);

/// Whether `newcomers` more fit.
pub(super) fn check_room(
    world: &World,
    as_spectator: bool,
    newcomers: usize,
) -> Result<(), NoRoom> {
    let placed = members::all(world).iter().filter(|member| member.has_place(world.elapsed()));
    let placed: BTreeSet<_> = placed.map(|member| member.id).collect();
    let has_place = |id| placed.contains(&id);
    let applications = world.resource::<Applications>().into_iter().flat_map(|all| all.0.values());
    let reserved = applications.filter(|application| {
        application.is_spectator == as_spectator && !application.claims.is_some_and(has_place)
    });
    check_room_among_members(world, as_spectator, newcomers + reserved.count())
}

/// As `check_room`, for those who come before every login under way.
pub(super) fn check_room_among_members(
    world: &World,
    as_spectator: bool,
    newcomers: usize,
) -> Result<(), NoRoom> {
    let session = world.resource::<GameSession>().ok_or(NoRoom)?;
    let limit = if as_spectator { Some(session.max_spectators()) } else { session.max_players() };
    let taken = members::all(world)
        .iter()
        .filter(|member| member.is_spectator == as_spectator && member.has_place(world.elapsed()));
    match limit {
        Some(limit) if taken.count() + newcomers > limit as usize => Err(NoRoom),
        _ => Ok(()),
    }
}
