//! The server's record of its players: those who are here, and those who may come back.
//!
//! It outlives maps. A reconnect token is told to nobody but the client that it was given to.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use netcore_runtime::endpoints::{Applicant, ApplicantId};
use netcore_runtime::limits::{AddressGroup, PeerIdentity};
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{ConnectionId, ReconnectToken, World};

use super::player_state::{PlayerId, PlayerState};
use crate::framework::login::GameSession;
use crate::player::PlayerController;

/// How long a place is kept for a player who is expected back at once.
const PLACE_KEPT: Duration = Duration::from_secs(60);

/// What makes a login the same player's as an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Identity {
    Bot,
    /// A player at the server's own machine.
    Own {
        local_index: u8,
    },
    Remote {
        token: ReconnectToken,
        local_index: u8,
    },
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Presence {
    pub(crate) controller: NetRef<PlayerController>,
    pub(crate) connection: Option<ConnectionId>,
    /// This map's mode has seen the player enter.
    pub(super) has_entered: bool,
    pub(super) restart_at: Option<Duration>,
}

impl Presence {
    pub(crate) fn new(
        controller: NetRef<PlayerController>,
        connection: Option<ConnectionId>,
    ) -> Self {
        Self { controller, connection, has_entered: false, restart_at: None }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum MemberStatus {
    Here(Presence),
    /// A player `is_expected` back at once after a hard travel, or after their own second login.
    Away {
        since: Duration,
        is_expected: bool,
    },
}

#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) id: PlayerId,
    pub(crate) identity: Identity,
    /// Their latest, which lasts a moment longer than their presence.
    pub(crate) controller: NetRef<PlayerController>,
    pub(crate) account: Option<String>,
    /// Whether their latest login named the account as exclusive.
    pub(crate) is_exclusive: bool,
    /// Their latest login, which orders it among those of the account. `None` for a bot.
    pub(crate) applicant: Option<ApplicantId>,
    pub(crate) address: Option<IpAddr>,
    pub(crate) peer: Option<PeerIdentity>,
    /// The `?name=` of their latest login.
    pub(crate) asked_name: Option<String>,
    /// These two outlast a hard travel, which ends the state.
    pub(crate) name: String,
    pub(crate) is_spectator: bool,
    pub(crate) state: Option<NetRef<PlayerState>>,
    pub(crate) status: MemberStatus,
    /// They are away, and the session holds their place for as long as their state lasts.
    pub(crate) is_held: bool,
}

impl Member {
    pub(crate) fn presence(&self) -> Option<Presence> {
        if let MemberStatus::Here(presence) = self.status { Some(presence) } else { None }
    }

    pub(crate) fn token(&self) -> Option<ReconnectToken> {
        if let Identity::Remote { token, .. } = self.identity { Some(token) } else { None }
    }

    /// Whether the player counts against a limit.
    pub(crate) fn has_place(&self, now: Duration) -> bool {
        self.is_held || self.is_here_or_expected(now)
    }

    fn is_here_or_expected(&self, now: Duration) -> bool {
        match self.status {
            MemberStatus::Here(_) => self.identity != Identity::Bot,
            MemberStatus::Away { since, is_expected } => {
                is_expected && now.saturating_sub(since) < PLACE_KEPT
            }
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Members {
    /// In the order of their latest logins.
    list: Vec<Member>,
    /// Where in the list each controller's member is.
    places: HashMap<NetRef<PlayerController>, usize>,
    last_id: u64,
}

impl Members {
    pub(crate) fn new_id(&mut self) -> PlayerId {
        self.last_id += 1;
        PlayerId(self.last_id)
    }

    pub(crate) fn rearrange<R>(&mut self, change: impl FnOnce(&mut Vec<Member>) -> R) -> R {
        let result = change(&mut self.list);
        self.places.clear();
        self.places
            .extend(self.list.iter().enumerate().map(|(at, member)| (member.controller, at)));
        result
    }
}

pub(crate) fn all(world: &World) -> &[Member] {
    world.resource::<Members>().map_or(&[], |members| &members.list)
}

/// The member whose controller this is or last was.
pub(crate) fn last_of(world: &World, player: NetRef<PlayerController>) -> Option<&Member> {
    let members = world.resource::<Members>()?;
    members.list.get(*members.places.get(&player)?)
}

/// Those who are here.
pub(crate) fn present(world: &World) -> impl Iterator<Item = (&Member, Presence)> {
    all(world).iter().filter_map(|member| Some((member, member.presence()?)))
}

pub(crate) fn of(world: &World, player: NetRef<PlayerController>) -> Option<&Member> {
    last_of(world, player).filter(|member| member.presence().is_some())
}

pub(super) fn of_mut(world: &mut World, player: NetRef<PlayerController>) -> Option<&mut Member> {
    let members = world.resource_mut::<Members>()?;
    members.list.get_mut(*members.places.get(&player)?).filter(|member| member.presence().is_some())
}

pub(super) fn presence_mut(
    world: &mut World,
    player: NetRef<PlayerController>,
) -> Option<&mut Presence> {
    match &mut of_mut(world, player)?.status {
        MemberStatus::Here(presence) => Some(presence),
        MemberStatus::Away { .. } => None,
    }
}

/// The token of a connection on which someone has logged in.
pub(crate) fn token_of(world: &World, connection: ConnectionId) -> Option<ReconnectToken> {
    present(world).find(|(_, presence)| presence.connection == Some(connection))?.0.token()
}

/// The member whom an applicant has the token of.
pub(crate) fn claimed_by<'w>(world: &'w World, applicant: &Applicant) -> Option<&'w Member> {
    let local_index = applicant.local_index;
    let identity = match applicant.connection {
        None => Identity::Own { local_index },
        Some(connection) => {
            let token = token_of(world, connection).or(applicant.token)?;
            Identity::Remote { token, local_index }
        }
    };
    all(world).iter().find(|member| member.identity == identity)
}

/// Takes a member off the record, and leaves their state alone.
pub(crate) fn remove(world: &mut World, id: PlayerId) -> Option<Member> {
    world
        .resource_mut::<Members>()?
        .rearrange(|list| Some(list.remove(list.iter().position(|member| member.id == id)?)))
}

pub(crate) fn forget(world: &mut World, id: PlayerId) {
    if let Some(state) = remove(world, id).and_then(|member| member.state) {
        world.destroy(state);
    }
}

/// How many places are held for players who have left.
pub(crate) fn held_places(world: &World) -> usize {
    all(world).iter().filter(|member| member.is_held).count()
}

/// Frees the places that the session no longer holds, and those whose states are gone.
pub(crate) fn release_places(world: &mut World) {
    let holds = world.resource().is_some_and(GameSession::holds_places);
    while let Some(at) = all(world).iter().position(|member| {
        member.is_held && !(holds && member.state.is_some_and(|state| world.contains(state)))
    }) && let Some(members) = world.resource_mut::<Members>()
    {
        members.list[at].is_held = false;
        if let Some(state) = members.list[at].state {
            world.configure(state, |settings| settings.only_relevant_to_owner());
        }
    }
}

/// Forgets those who have been away too long. Of too many, it forgets the oldest from the address
/// that has the most, so that nobody pushes the others out by joining again and again. Held places
/// go last.
pub(crate) fn forget_overdue(world: &mut World) {
    let Some(session) = world.resource::<GameSession>().cloned() else { return };
    release_places(world);
    let now = world.elapsed();
    let away = all(world).iter().filter(|member| !member.is_here_or_expected(now));
    let mut away: Vec<_> = away
        .filter_map(|member| match member.status {
            MemberStatus::Away { since, .. } => {
                let peer = member.peer.clone().filter(|_| member.address.is_none());
                let group = (member.address.map(AddressGroup::of), peer);
                Some((!member.is_held, now.saturating_sub(since), member.id, group))
            }
            MemberStatus::Here(_) => None,
        })
        .collect();
    away.sort_unstable();
    let mut counts = HashMap::<_, usize>::new();
    let ranked = away.into_iter().map(|(is_free, time_away, id, group)| {
        let nth_from_there = *counts.entry(group).and_modify(|nth| *nth += 1).or_default();
        (time_away >= session.reconnect_time(), is_free, nth_from_there, time_away, id)
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable();
    for (rank, (is_overdue, .., id)) in ranked.into_iter().enumerate() {
        if is_overdue || rank >= session.max_inactive() {
            forget(world, id);
        }
    }
}
