//! Who takes up the places that a [`GameSession`] allows: members, and logins under way.

use std::collections::BTreeSet;

use netcore_runtime::endpoints::Applicant;
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{DisconnectReason, World};

use super::game_session::GameSession;
use super::{comes_to_spectate, pending};
use crate::framework::installed::Installed;
use crate::framework::players::members;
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

    /// Whether the session lets an applicant in, by what is known of them so far.
    fn admit(&self, world: &World, applicant: &Applicant) -> Result<(), DisconnectReason>;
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

/// Whether there is room for an applicant who has reserved no place yet.
pub(super) fn check_room_for(world: &World, applicant: &Applicant) -> Result<(), DisconnectReason> {
    let is_spectator = comes_to_spectate(world, applicant);
    let needed = places_needed(world, applicant);
    if needed == 0 || check_room(world, is_spectator, needed).is_ok() {
        return Ok(());
    }
    let takes_none = world.resource().is_some_and(|it: &GameSession| it.max_spectators() == 0);
    Err(if is_spectator && takes_none {
        DisconnectReason::Refused("this server takes no spectators; join without ?spectate".into())
    } else {
        DisconnectReason::Full
    })
}

/// How many more places the applicant needs. A machine's first player needs those of its guests
/// too.
fn places_needed(world: &World, applicant: &Applicant) -> usize {
    let party = if applicant.local_index == 0 { applicant.local_players.max(1) } else { 1 };
    let mut guest = applicant.clone();
    let lacks_place = |offset: &u8| {
        guest.local_index = applicant.local_index.saturating_add(*offset);
        !members::claimed_by(world, &guest).is_some_and(|member| member.has_place(world.elapsed()))
    };
    (0..party).filter(lacks_place).count()
}

/// Whether `newcomers` more fit.
fn check_room(world: &World, as_spectator: bool, newcomers: usize) -> Result<(), NoRoom> {
    let placed = members::all(world).iter().filter(|member| member.has_place(world.elapsed()));
    let placed: BTreeSet<_> = placed.map(|member| member.id).collect();
    let has_place = |id| placed.contains(&id);
    let reserved = pending::all(world).filter(|(_, application)| {
        application.refusal.is_none()
            && application.is_spectator == as_spectator
            && !application.claims.is_some_and(has_place)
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
