//! Who takes up the places that a [`GameSession`] allows: members, and logins under way.

use std::collections::{BTreeMap, BTreeSet};

use netcore_runtime::endpoints::ApplicantId;
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::World;

use super::admission::Admission;
use super::game_session::GameSession;
use crate::framework::installed::Installed;
use crate::framework::players::{PlayerId, members};
use crate::player::PlayerController;

/// Every place for a player, or for a spectator, is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "every place is taken; raise the limit in the `GameSession` or the `SessionSettings`, or wait until someone leaves"
)]
#[non_exhaustive]
pub struct NoRoom;

/// A limit on players beside the [`GameSession`]'s: the slots of an online session.
///
/// Online sessions lie above the framework, so it cannot name them. `session::SessionGate`
/// implements this, and `assembly.rs` hands it to the framework.
pub(crate) trait OnlineSlots: Sync {
    /// Whether there is a slot for a spectator who wants to play.
    fn has_slot_for(&self, world: &World, spectator: NetRef<PlayerController>) -> bool;
}

/// Whether a person who is here may become a spectator, or a player.
pub(crate) fn check_change(
    world: &World,
    player: NetRef<PlayerController>,
    to_spectator: bool,
) -> Result<(), NoRoom> {
    let lacks_slot = |installed: &Installed| !installed.online_slots.has_slot_for(world, player);
    if !to_spectator && world.resource().is_some_and(lacks_slot) {
        return Err(NoRoom);
    }
    check_room(world, to_spectator, 1)
}

/// A login between `pre_login` and `login`.
#[derive(Debug)]
pub(crate) struct PendingAdmission {
    pub(super) admission: Admission,
    pub(crate) is_spectator: bool,
    pub(super) claims: Option<PlayerId>,
}

#[derive(Debug, Default)]
pub(crate) struct PendingAdmissions(pub(super) BTreeMap<ApplicantId, PendingAdmission>);

/// Whether `newcomers` more fit.
pub(super) fn check_room(
    world: &World,
    as_spectator: bool,
    newcomers: usize,
) -> Result<(), NoRoom> {
    let placed = members::all(world).iter().filter(|member| member.has_place(world.elapsed()));
    let placed: BTreeSet<_> = placed.map(|member| member.id).collect();
    let has_place = |id| placed.contains(&id);
    let applications =
        world.resource::<PendingAdmissions>().into_iter().flat_map(|all| all.0.values());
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
