//! How a player enters and leaves a server's game.

use super::Applicant;
use super::admission::Origin;
use super::host::{Host, Progress};
use crate::url::Options;
use crate::wire::NetId;
use crate::world::{Change, ConnectionId, DisconnectReason, NetMode, TravelError};

/// How many players that hard travel dropped are remembered until they are back.
const MAX_EXPECTED: usize = 8192;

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
        let given = self.world.instance_mut().take_given_token();
        if let Some(connection) = applicant.connection.filter(|_| applicant.local_index == 0) {
            let given = given.filter(|&(to, _)| to == connection).map(|(_, token)| token);
            let known = given.or(applicant.token.filter(|_| applicant.is_returning));
            let token = known.unwrap_or_else(|| self.world.instance_mut().new_token());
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
        self.world.instance_mut().report(Change::Joined(controller));
        framework.post_login(&mut self.world, controller);
        self.run_join_hooks(controller);
        Ok(controller)
    }

    fn run_join_hooks(&mut self, controller: NetId) {
        self.setup.on_join.iter().for_each(|hook| hook(&mut self.world, controller));
    }

    /// A machine's players by local index. `None` is this machine.
    pub(super) fn seats_of(&self, connection: Option<ConnectionId>) -> Vec<(u8, NetId)> {
        let logins = self
            .world
            .player_list()
            .logins()
            .iter()
            .filter(|login| login.info.connection == connection);
        let mut seats: Vec<_> = logins.map(|login| (login.info.index, login.controller)).collect();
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
        self.world.player_list_mut().finish_travelling(connection);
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
        self.world.remove_destroyed_local_logins();
        self.greet_travellers(None);
        if self.seats_of(None).first().is_none_or(|&(index, _)| index > 0) {
            self.seat_own(0, self.world.options().clone());
        }
        self.world.player_list_mut().set_split_screen_changed(true);
        self.seat_own_party();
    }

    /// Follows `add_local_player` and `remove_local_player`.
    pub(super) fn seat_own_party(&mut self) {
        if self.is_open() && !self.world.player_list().split_screen().is_empty() {
            let objects = self.world.store();
            let logins = self.world.player_list().logins();
            let mut own = logins.iter().filter(|login| login.info.connection.is_none());
            if own.any(|login| login.info.index > 0 && objects.find(login.controller).is_none()) {
                for (index, _) in self.see_off_destroyed_guests(None) {
                    self.world.player_list_mut().remove_from_split_screen(index);
                }
            }
        }
        let is_changed = self.world.player_list().is_split_screen_changed();
        self.world.player_list_mut().set_split_screen_changed(false);
        // Between maps the next one's start sees to it.
        if is_changed && self.is_open() {
            for (index, options) in
                self.match_party(None, &self.world.player_list().split_screen().to_vec())
            {
                self.seat_own(index, options);
            }
        }
        self.map_state.note_local_players(&self.setup, &mut self.world);
    }

    fn seat_own(&mut self, index: u8, options: Options) {
        let origin = Origin {
            players: self.world.player_list().split_screen().len() as u8 + 1,
            ..Origin::default()
        };
        let applicant = self.admission.applicant(origin, index, options);
        if let Err(reason) = self.log_in(&applicant) {
            self.world.player_list_mut().remove_from_split_screen(index);
            self.world.instance_mut().fail_travel(TravelError::PlayerRefused(reason));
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
        world.instance_mut().report(Change::Left(controller, reason.clone()));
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
        world.player_list_mut().remove_login(controller);
    }
}
