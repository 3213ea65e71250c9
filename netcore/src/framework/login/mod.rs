//! Login and logout: bans, room, the mode's verdict, and recognising a player who returns.

mod accounts;
mod admission;
mod bans;
mod exclusive;
mod game_session;
mod moderation;
mod pending;
pub(super) mod places;

use netcore_runtime::endpoints::Applicant;
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{DisconnectReason, World, WorldInternals};

pub use self::accounts::{AccountHold, Accounts};
pub use self::admission::{Admission, Answer, Login};
use self::bans::BanMarks;
pub(crate) use self::bans::Bans;
pub use self::bans::{Ban, BanError, BanTarget};
pub use self::game_session::GameSession;
pub use self::moderation::Moderation;
pub(crate) use self::pending::{PendingAdmissions, is_checked_after_proof};
pub(super) use self::pending::{poll, pre_login, withdraw};
pub use self::places::NoRoom;
pub(crate) use self::places::OnlineSlots;
use super::mode::running_mode;
use super::players::{
    Identity, Member, MemberStatus, Members, Presence, RequestChannel, clean_name, default_name,
    members, roster,
};
use crate::player::PlayerController;

/// Whether the applicant comes to watch. One who returns is what they were.
pub(crate) fn comes_to_spectate(world: &World, applicant: &Applicant) -> bool {
    let asks = || {
        applicant
            .options
            .get("spectate")
            .is_some_and(|on| on != "0" && !on.eq_ignore_ascii_case("false"))
    };
    let earlier =
        exclusive::owner(world, applicant).or_else(|| members::claimed_by(world, applicant));
    earlier.map_or_else(asks, |member| member.is_spectator)
}

/// The player whose token the applicant has, unless the mode has found that the accounts differ.
/// Or else the one whose exclusive account the applicant has proved.
fn proven<'w>(world: &'w World, applicant: &Applicant) -> Option<&'w Member> {
    let application = pending::get(world, applicant);
    let by_token = members::claimed_by(world, applicant).filter(|member| {
        application.is_none_or(|application| application.admission.account == member.account)
    });
    by_token.or_else(|| exclusive::owner(world, applicant))
}

/// Whether the applicant is a player who is here, or who may come back.
pub(crate) fn remembers(world: &World, applicant: &Applicant) -> bool {
    proven(world, applicant).is_some()
}

/// Whether the applicant is a player who still has their place.
pub(crate) fn keeps_place_for(world: &World, applicant: &Applicant) -> bool {
    proven(world, applicant).is_some_and(|member| member.has_place(world.elapsed()))
}

fn check_bans(
    world: &World,
    applicant: &Applicant,
    account: Option<&str>,
) -> Result<(), DisconnectReason> {
    let marks = BanMarks {
        token: applicant.token,
        account: account.map(str::to_owned),
        address: applicant.address.map(|address| address.ip()),
        peer: applicant.identity.clone(),
    };
    let joins_a_member = applicant.connection.and_then(|on| members::token_of(world, on)).is_some();
    let is_known = joins_a_member || members::claimed_by(world, applicant).is_some();
    match world.bans().find(|ban| ban.covers(&marks, is_known)) {
        Some(ban) => Err(DisconnectReason::Banned(ban.message().into())),
        None => Ok(()),
    }
}

/// The player who has left that this is: by token, unless the accounts differ, or by account.
fn recognise<'w>(
    world: &'w World,
    applicant: &Applicant,
    account: Option<&str>,
) -> Option<&'w Member> {
    let fits =
        |member: &&Member| member.presence().is_none() && member.account.as_deref() == account;
    let by_account = || members::all(world).iter().find(fits).filter(|_| account.is_some());
    members::claimed_by(world, applicant).filter(fits).or_else(by_account)
}

/// Gives a connection's first player its token: the one that it was recognised by, or a new one.
fn identify(world: &mut World, applicant: &Applicant, earlier: Option<&Member>) -> Identity {
    let local_index = applicant.local_index;
    let Some(connection) = applicant.connection else { return Identity::Own { local_index } };
    let token = members::token_of(world, connection).unwrap_or_else(|| {
        let proven =
            earlier.and_then(Member::token).filter(|&token| applicant.token == Some(token));
        let token = proven.unwrap_or_else(|| world.new_token());
        world.give_token(connection, token);
        token
    });
    Identity::Remote { token, local_index }
}

pub(super) fn login(
    world: &mut World,
    applicant: &Applicant,
) -> Result<NetRef<PlayerController>, DisconnectReason> {
    members::forget_overdue(world);
    let (admission, asked_to_spectate) = match withdraw(world, applicant) {
        Some(application) => (application.admission, application.is_spectator),
        None => (Admission::accept(), comes_to_spectate(world, applicant)),
    };
    let Admission { name, account, is_exclusive, values, .. } = admission;
    let earlier = recognise(world, applicant, account.as_deref());
    let is_spectator = earlier.map_or(asked_to_spectate, |member| member.is_spectator);
    // Bans and limits may have changed while the client was loading.
    if applicant.connection.is_some() {
        check_bans(world, applicant, account.as_deref())?;
        if !earlier.is_some_and(|member| member.has_place(world.elapsed())) {
            places::check_room_among_members(world, is_spectator, 1)
                .map_err(|_| DisconnectReason::Full)?;
        }
    }

    let earlier = earlier.map(|member| member.id).and_then(|id| members::remove(world, id));
    let identity = identify(world, applicant, earlier.as_ref());
    // Another account's player had this place on a split screen.
    let displaced = members::all(world)
        .iter()
        .find(|member| member.identity == identity && member.presence().is_none());
    if let Some(id) = displaced.map(|member| member.id) {
        members::forget(world, id);
    }

    let asked_name = applicant.options.get("name").and_then(clean_name);
    let (id, kept_name, state) = match earlier {
        Some(earlier) => {
            // A rename stands against the URL that the player has been using, but not against a new one.
            let wants_another = asked_name.is_some() && asked_name != earlier.asked_name;
            (earlier.id, Some(earlier.name).filter(|_| !wants_another), earlier.state)
        }
        None => (world.resource_mut().map(Members::new_id).unwrap_or_default(), None, None),
    };
    let state = state.filter(|&state| world.contains(state));
    let name = name.as_deref().and_then(clean_name).or(kept_name).or_else(|| asked_name.clone());

    let player = world.spawn_controller(PlayerController::default(), applicant.login_info());
    world.add_subobject(player, RequestChannel::default());
    let member = Member {
        id,
        identity,
        controller: player,
        account,
        is_exclusive,
        applicant: Some(applicant.id),
        address: applicant.address.map(|address| address.ip()),
        peer: applicant.identity.clone(),
        asked_name,
        name: name.unwrap_or_else(|| default_name(id)),
        is_spectator,
        state,
        status: MemberStatus::Here(Presence::new(player, applicant.connection)),
        is_held: false,
    };
    roster::add_member(world, member, player);
    let options = applicant.options.clone();
    let address = applicant.address;
    let peer = applicant.identity.clone();
    let mut login = Login { options, address, peer, is_returning: state.is_some(), values };
    running_mode::run(world, |mode, world| mode.login(world, player, &mut login));
    Ok(player)
}

pub(super) fn logout(
    world: &mut World,
    player: NetRef<PlayerController>,
    reason: &DisconnectReason,
    is_hard_travel: bool,
) {
    use DisconnectReason::{Banned, Kicked, Replaced, Travelling, ValidationFailed};
    let Some((id, identity)) =
        members::of(world, player).map(|member| (member.id, member.identity))
    else {
        return;
    };
    let may_return = match identity {
        _ if matches!(reason, Kicked(_) | Banned(_) | ValidationFailed(_)) => false,
        // The login that replaces this one takes the state over.
        _ if *reason == Replaced => true,
        // The next guest on that screen may be someone else. If the whole machine leaves, its first
        // player has gone by now.
        Identity::Remote { token, local_index: 1.. } => {
            let first = Identity::Remote { token, local_index: 0 };
            !members::present(world).any(|(member, _)| member.identity == first)
        }
        Identity::Remote { .. } => true,
        Identity::Own { .. } | Identity::Bot => is_hard_travel,
    };
    let is_expected = *reason == Replaced || (*reason == Travelling && is_hard_travel);
    roster::leave(world, player, reason, is_expected);
    if !may_return {
        members::forget(world, id);
    }
    members::forget_overdue(world);
}
