//! Allows an exclusive account one login. Of those that have proved it, the one that began last stays.

use netcore_runtime::endpoints::{Applicant, ApplicantId};
use netcore_runtime::world::{DisconnectReason, World, WorldInternals};

use super::pending::{self, PendingAdmission};
use crate::framework::players::{Member, members};

/// Whether a stranger could turn out to be a player whom this server knows by an exclusive account.
pub(super) fn is_in_use(world: &World) -> bool {
    members::all(world).iter().any(|member| member.is_exclusive)
        || pending::all(world).any(|(_, login)| login.proven_account().is_some())
}

/// The player, here or kept, who has the exclusive account that the applicant has proved.
pub(super) fn owner<'w>(world: &'w World, applicant: &Applicant) -> Option<&'w Member> {
    let account = pending::get(world, applicant)?.admission.exclusive()?;
    let members = members::all(world).iter();
    let owners = members.filter(|member| member.account.as_deref() == Some(account));
    owners.max_by_key(|member| member.has_place(world.elapsed()))
}

/// The other logins under way that have proved the account.
pub(super) fn rivals<'w>(
    world: &'w World,
    applicant: &Applicant,
    account: &str,
) -> impl Iterator<Item = (ApplicantId, &'w PendingAdmission)> {
    pending::all(world)
        .filter(move |(id, login)| *id != applicant.id && login.proven_account() == Some(account))
}

/// Refuses a login that may not take the account from whoever has it.
pub(super) fn check_precedence(
    world: &World,
    applicant: &Applicant,
    account: &str,
) -> Result<(), DisconnectReason> {
    let has_account = |member: &Member| member.account.as_deref() == Some(account);
    for (member, here) in members::present(world).filter(|(member, _)| has_account(member)) {
        // Replacing a machine's first player would close the guest's own connection.
        if here.connection == applicant.connection {
            let message = "another player on this screen is logged in with that account";
            return Err(DisconnectReason::Refused(message.into()));
        }
        // The check of an attempt that the player gave up can end after that of the next one.
        if member.applicant > Some(applicant.id) {
            return Err(DisconnectReason::Replaced);
        }
    }
    if rivals(world, applicant, account).any(|(rival, _)| rival > applicant.id) {
        return Err(DisconnectReason::Replaced);
    }
    Ok(())
}

/// Has the account's other logins ended at the next send. True once none is left.
pub(super) fn end_others(world: &mut World, applicant: &Applicant, account: &str) -> bool {
    let players: Vec<_> = members::present(world)
        .filter(|(member, _)| member.account.as_deref() == Some(account))
        .map(|(_, here)| here.controller)
        .collect();
    let rivals: Vec<_> =
        rivals(world, applicant, account).map(|(_, login)| login.own_connection).collect();
    for &player in &players {
        world.disconnect_player(player.id(), DisconnectReason::Replaced);
    }
    // A guest's login is polled until it is in, so it ends itself by `check_precedence`.
    for &connection in rivals.iter().flatten() {
        world.disconnect(connection, DisconnectReason::Replaced);
    }
    players.is_empty() && rivals.is_empty()
}
