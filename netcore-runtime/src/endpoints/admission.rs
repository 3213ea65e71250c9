//! How a player enters and leaves a server's game.

use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;

use rustc_hash::FxHashMap;

use super::host::{Host, Progress};
use super::{Applicant, ApplicantId};
use crate::url::Options;
use crate::wire::NetId;
use crate::world::{Change, ConnectionId, DisconnectReason, NetMode, ReconnectToken, TravelError};

/// How many players that hard travel dropped are remembered until they are back.
const MAX_EXPECTED: usize = 8192;

#[derive(Default)]
pub(super) struct Admission {
    last_applicant: u64,
    /// The connections that have logged in, by their tokens and the other way round.
    live: HashMap<ReconnectToken, ConnectionId>,
    tokens: FxHashMap<ConnectionId, ReconnectToken>,
    /// Each with the local indices of those who shared its screen.
    expected: VecDeque<(ReconnectToken, Vec<u8>)>,
    /// The split-screen players that a returning machine had, and who are not back yet.
    awaited: FxHashMap<ConnectionId, Vec<u8>>,
    /// The connections that must close before another can log in with their token.
    pub(super) replaced: Vec<ConnectionId>,
    /// Whether any client has had a split-screen player.
    pub(super) has_remote_guests: bool,
}

/// The machine that applicants come from.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Origin {
    pub(super) connection: Option<ConnectionId>,
    pub(super) address: Option<SocketAddr>,
    pub(super) token: Option<ReconnectToken>,
    pub(super) players: u8,
}

impl Admission {
    pub(super) fn applicant(
        &mut self,
        origin: Origin,
        local_index: u8,
        options: Options,
    ) -> Applicant {
        self.last_applicant += 1;
        let Origin { connection, address, token, players: local_players } = origin;
        let (id, replaces, is_returning) = (ApplicantId(self.last_applicant), None, false);
        let mut applicant = Applicant {
            id,
            connection,
            address,
            options,
            token,
            replaces,
            is_returning,
            is_spectator: false,
            local_index,
            local_players,
        };
        self.look_up(&mut applicant);
        applicant
    }

    /// Brings what an applicant's token means up to date.
    pub(super) fn look_up(&self, applicant: &mut Applicant) {
        let Some(token) = applicant.token else { return };
        let holder = self.live.get(&token).copied();
        applicant.replaces = holder.filter(|&holder| Some(holder) != applicant.connection);
        applicant.is_returning |=
            holder.is_some() || self.expected.iter().any(|(other, _)| *other == token);
    }

    pub(super) fn awaits(&self, connection: ConnectionId, local_index: u8) -> bool {
        self.awaited.get(&connection).is_some_and(|guests| guests.contains(&local_index))
    }

    pub(super) fn token_of(&self, connection: ConnectionId) -> Option<ReconnectToken> {
        self.tokens.get(&connection).copied()
    }
}

impl Host {
    pub(super) fn pass_gates(&self, applicant: &Applicant) -> Result<(), DisconnectReason> {
        self.setup.gates.iter().try_for_each(|gate| gate(&self.world, applicant))
    }

    pub(super) fn log_in(&mut self, applicant: &Applicant) -> Result<NetId, DisconnectReason> {
        let framework = self.setup.framework.clone();
        if applicant.connection.is_some() {
            self.pass_gates(applicant)
                .inspect_err(|_| framework.abandon(&mut self.world, applicant))?;
        }
        let controller = framework.login(&mut self.world, applicant)?;
        let given = self.world.tokens.given.take();
        if let Some(connection) = applicant.connection.filter(|_| applicant.local_index == 0) {
            let given = given.filter(|&(to, _)| to == connection).map(|(_, token)| token);
            let known = given.or(applicant.token.filter(|_| applicant.is_returning));
            let token = known.unwrap_or_else(|| self.world.new_token());
            let expected = &mut self.admission.expected;
            let at = expected.iter().position(|&(other, _)| Some(other) == applicant.token);
            if let Some((_, guests)) = at.and_then(|at| expected.remove(at)) {
                self.admission.awaited.insert(connection, guests);
            }
            self.admission.live.insert(token, connection);
            self.admission.tokens.insert(connection, token);
        }
        if let Some(guests) =
            applicant.connection.and_then(|on| self.admission.awaited.get_mut(&on))
        {
            guests.retain(|&index| index != applicant.local_index);
        }
        self.world.feed.push(Change::Joined(controller));
        framework.post_login(&mut self.world, controller);
        self.run_join_hooks(controller);
        Ok(controller)
    }

    fn run_join_hooks(&mut self, controller: NetId) {
        self.setup.on_join.iter().for_each(|hook| hook(&mut self.world, controller));
    }

    /// A machine's players by local index. `None` is this machine.
    pub(super) fn seats_of(&self, connection: Option<ConnectionId>) -> Vec<(u8, NetId)> {
        let logins =
            self.world.seats.logins.iter().filter(|login| login.seat.connection == connection);
        let mut seats: Vec<_> = logins.map(|login| (login.seat.index, login.controller)).collect();
        seats.sort_unstable();
        seats
    }

    /// The local indices of a machine's split-screen players, with those who are awaited.
    fn guests_of(&self, connection: ConnectionId) -> Vec<u8> {
        let seated = self.seats_of(Some(connection)).into_iter().map(|(index, _)| index);
        let awaited = self.admission.awaited.get(&connection).into_iter().flatten().copied();
        seated.filter(|&index| index > 0).chain(awaited).collect()
    }

    /// Has `live` closed, so that `successor` can log in with its token and bring its guests back.
    pub(super) fn replace(&mut self, live: ConnectionId, successor: ConnectionId) {
        let guests = self.guests_of(live);
        self.admission.awaited.insert(successor, guests);
        self.admission.replaced.push(live);
    }

    /// The players that seamless travel carried from a machine have the new map.
    pub(super) fn greet_travellers(&mut self, connection: Option<ConnectionId>) {
        for login in self.world.seats.logins.iter_mut() {
            login.is_travelling &= login.seat.connection != connection;
        }
        for (_, controller) in self.seats_of(connection) {
            if self.world.contains(controller) {
                self.setup.framework.player_arrived(&mut self.world, controller);
                self.run_join_hooks(controller);
            }
        }
    }

    /// Logs out the split-screen players of a machine that its `party` no longer has, and returns
    /// those of the party who have no seat.
    pub(super) fn match_party(
        &mut self,
        connection: Option<ConnectionId>,
        party: &[(u8, Options)],
    ) -> Vec<(u8, Options)> {
        let mut unseated = party.to_vec();
        for (index, controller) in
            self.seats_of(connection).into_iter().filter(|&(index, _)| index > 0)
        {
            let options = self.world.login_options(controller);
            match unseated
                .iter()
                .position(|guest| guest.0 == index && options.is_none_or(|it| *it == guest.1))
            {
                Some(at) => drop(unseated.remove(at)),
                None => self.see_off(controller, &DisconnectReason::Left),
            }
        }
        unseated
    }

    /// Logs out the split-screen players of a machine whose controllers game code has destroyed.
    pub(super) fn see_off_destroyed_guests(
        &mut self,
        connection: Option<ConnectionId>,
    ) -> Vec<(u8, DisconnectReason)> {
        let mut gone = Vec::new();
        for (index, controller) in self.seats_of(connection) {
            if index > 0 && !self.world.contains(controller) {
                let reason =
                    DisconnectReason::Kicked("the player's controller was destroyed".into());
                self.see_off(controller, &reason);
                gone.push((index, reason));
            }
        }
        gone
    }

    /// At the start of a map.
    pub(super) fn seat_own_players(&mut self) {
        if self.world.net_mode() == NetMode::DedicatedServer {
            return;
        }
        let (objects, logins) = (&self.world.objects, &mut self.world.seats.logins);
        logins.retain(|login| {
            login.seat.connection.is_some() || objects.find(login.controller).is_some()
        });
        self.greet_travellers(None);
        if self.seats_of(None).first().is_none_or(|&(index, _)| index > 0) {
            self.seat_own(0, self.world.options().clone());
        }
        self.world.seats.is_party_changed = true;
        self.seat_own_party();
    }

    /// Follows `add_local_player` and `remove_local_player`.
    pub(super) fn seat_own_party(&mut self) {
        if self.is_open() && !self.world.seats.party.is_empty() {
            let (objects, logins) = (&self.world.objects, &self.world.seats.logins);
            let mut own = logins.iter().filter(|login| login.seat.connection.is_none());
            if own.any(|login| login.seat.index > 0 && objects.find(login.controller).is_none()) {
                for (index, _) in self.see_off_destroyed_guests(None) {
                    self.world.drop_from_party(index);
                }
            }
        }
        // Between maps the next one's start sees to it.
        if std::mem::take(&mut self.world.seats.is_party_changed) && self.is_open() {
            for (index, options) in self.match_party(None, &self.world.seats.party.clone()) {
                self.seat_own(index, options);
            }
        }
        self.scene.note_local_players(&self.setup, &mut self.world);
    }

    fn seat_own(&mut self, index: u8, options: Options) {
        let origin =
            Origin { players: self.world.seats.party.len() as u8 + 1, ..Origin::default() };
        let applicant = self.admission.applicant(origin, index, options);
        if let Err(reason) = self.log_in(&applicant) {
            self.world.drop_from_party(index);
            self.world.fail_travel(TravelError::PlayerRefused(reason));
        }
    }

    /// Logs out a connection's players, the first first.
    pub(super) fn see_off_connection(
        &mut self,
        connection: ConnectionId,
        reason: &DisconnectReason,
    ) {
        let guests = self.guests_of(connection);
        self.admission.awaited.remove(&connection);
        if let Some(token) = self.admission.tokens.remove(&connection) {
            self.admission.live.remove(&token);
            if matches!((reason, &self.progress), (DisconnectReason::Travelling, Progress::Ending))
            {
                self.admission.expected.truncate(MAX_EXPECTED - 1);
                self.admission.expected.push_front((token, guests));
            }
        }
        for (_, controller) in self.seats_of(Some(connection)) {
            self.see_off(controller, reason);
        }
    }

    /// The pawn goes with the controller, unless a hook has unpossessed it.
    fn see_off(&mut self, controller: NetId, reason: &DisconnectReason) {
        let world = &mut self.world;
        world.remove_player(controller);
        world.feed.push(Change::Left(controller, reason.clone()));
        self.setup.on_leave.iter().for_each(|hook| hook(world, controller, reason));
        self.setup.framework.logout(world, controller, reason);
        // What the others at its machine saw by its groups is to be hidden again.
        for group in world.groups(controller).to_vec() {
            world.leave_group(controller, group);
        }
        // At the end of a map they end with all else, and are told that it is for travel.
        if !matches!(self.progress, Progress::Ending) {
            if let Some(pawn) = world.pawn_of(controller) {
                world.destroy(pawn);
            }
            world.destroy(controller);
        }
        world.seats.logins.retain(|login| login.controller != controller);
    }
}
