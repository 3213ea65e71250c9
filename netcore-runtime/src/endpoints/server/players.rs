//! How a player enters and leaves a server's game.

use super::host::Host;
use super::tokens::ApplicantOrigin;
use crate::endpoints::Applicant;
use crate::endpoints::protocol::TravelStage;
use crate::url::Options;
use crate::wire::NetId;
use crate::world::{Change, ConnectionId, DisconnectReason, NetMode, TravelError};

/// How many players that hard travel dropped are remembered until they are back.
const MAX_EXPECTED: usize = 8192;

impl Host {
    pub(super) fn check_gate(&self, applicant: &Applicant) -> Result<(), DisconnectReason> {
        self.setup.login_gate.as_ref().map_or(Ok(()), |gate| gate.check(&self.world, applicant))
    }

    pub(super) fn log_in(&mut self, applicant: &Applicant) -> Result<NetId, DisconnectReason> {
        let framework = self.setup.framework.clone();
        if applicant.connection.is_some() {
            self.check_gate(applicant)
                .inspect_err(|_| framework.abandon(&mut self.world, applicant))?;
        }
        let controller = framework.login(&mut self.world, applicant)?;
        tracing::trace!(%controller, local_index = applicant.local_index, "player logged in");
        let given = self.world.instance_mut().take_given_token();
        if let Some(connection) = applicant.connection.filter(|_| applicant.local_index == 0) {
            let given = given.filter(|&(to, _)| to == connection).map(|(_, token)| token);
            let known = given.or(applicant.token.filter(|_| applicant.is_returning));
            let token = known.unwrap_or_else(|| self.world.instance_mut().new_token());
            let expected = &mut self.tokens.expected;
            let at = expected.iter().position(|&(other, _)| Some(other) == applicant.token);
            if let Some((_, guests)) = at.and_then(|at| expected.remove(at)) {
                self.tokens.awaited.insert(connection, guests);
            }
            self.tokens.live.insert(token, connection);
            self.tokens.tokens.insert(connection, token);
        }
        if let Some(guests) = applicant.connection.and_then(|on| self.tokens.awaited.get_mut(&on)) {
            guests.retain(|&index| index != applicant.local_index);
        }
        self.world.instance_mut().report(Change::Joined(controller));
        framework.post_login(&mut self.world, controller);
        self.run_join_hooks(controller);
        Ok(controller)
    }

    fn run_join_hooks(&mut self, controller: NetId) {
        for hook in &self.setup.on_join {
            hook(&mut self.world, controller);
        }
    }

    /// A machine's players by local index. `None` is this machine.
    pub(super) fn controllers_of(&self, connection: Option<ConnectionId>) -> Vec<(u8, NetId)> {
        let logins = self
            .world
            .player_list()
            .logins()
            .iter()
            .filter(|login| login.info.connection == connection);
        let mut controllers: Vec<_> =
            logins.map(|login| (login.info.index, login.controller)).collect();
        controllers.sort_unstable();
        controllers
    }

    /// The local indices of a machine's split-screen players, with those who are awaited.
    fn guests_of(&self, connection: ConnectionId) -> Vec<u8> {
        let logged_in = self.controllers_of(Some(connection)).into_iter().map(|(index, _)| index);
        let awaited = self.tokens.awaited.get(&connection).into_iter().flatten().copied();
        logged_in.filter(|&index| index > 0).chain(awaited).collect()
    }

    /// Has `live` closed, so that `successor` can log in with its token and bring its guests back.
    pub(crate) fn replace(&mut self, live: ConnectionId, successor: ConnectionId) {
        let guests = self.guests_of(live);
        self.tokens.awaited.insert(successor, guests);
        self.tokens.replaced.push(live);
    }

    /// Runs the hooks for a machine's players whom seamless travel carried, now that it has the new
    /// map.
    pub(super) fn finish_seamless_travel(&mut self, connection: Option<ConnectionId>) {
        self.world.player_list_mut().finish_travelling(connection);
        for (_, controller) in self.controllers_of(connection) {
            if self.world.contains(controller) {
                self.setup.framework.player_arrived(&mut self.world, controller);
                self.run_join_hooks(controller);
            }
        }
    }

    /// Logs out the guests of a machine that are not in `wanted_guests`, and returns those of `wanted_guests` who
    /// are not logged in.
    pub(super) fn match_guests(
        &mut self,
        connection: Option<ConnectionId>,
        wanted_guests: &[(u8, Options)],
    ) -> Vec<(u8, Options)> {
        let mut new_guests = wanted_guests.to_vec();
        for (index, controller) in
            self.controllers_of(connection).into_iter().filter(|&(index, _)| index > 0)
        {
            let options = self.world.login_options(controller);
            match new_guests
                .iter()
                .position(|guest| guest.0 == index && options.is_none_or(|it| *it == guest.1))
            {
                Some(at) => drop(new_guests.remove(at)),
                None => self.log_out(controller, &DisconnectReason::Left),
            }
        }
        new_guests
    }

    /// Logs out the split-screen players of a machine whose controllers game code has destroyed.
    pub(super) fn log_out_destroyed_guests(
        &mut self,
        connection: Option<ConnectionId>,
    ) -> Vec<(u8, DisconnectReason)> {
        let mut gone = Vec::new();
        for (index, controller) in self.controllers_of(connection) {
            if index > 0 && !self.world.contains(controller) {
                let reason =
                    DisconnectReason::Kicked("the player's controller was destroyed".into());
                self.log_out(controller, &reason);
                gone.push((index, reason));
            }
        }
        gone
    }

    /// Logs in this machine's own players, at the start of a map.
    pub(super) fn log_in_local_players(&mut self) {
        if self.world.net_mode() == NetMode::DedicatedServer {
            return;
        }
        self.world.remove_destroyed_local_logins();
        self.finish_seamless_travel(None);
        if self.controllers_of(None).first().is_none_or(|&(index, _)| index > 0) {
            self.log_in_local(0, self.world.options().clone());
        }
        self.world.player_list_mut().set_split_screen_changed(true);
        self.update_local_guests();
    }

    /// Follows `add_local_player` and `remove_local_player`.
    pub(super) fn update_local_guests(&mut self) {
        if self.is_open() && !self.world.player_list().split_screen().is_empty() {
            let objects = self.world.store();
            let logins = self.world.player_list().logins();
            let mut own = logins.iter().filter(|login| login.info.connection.is_none());
            if own.any(|login| login.info.index > 0 && objects.find(login.controller).is_none()) {
                for (index, _) in self.log_out_destroyed_guests(None) {
                    self.world.player_list_mut().remove_from_split_screen(index);
                }
            }
        }
        let is_changed = self.world.player_list().is_split_screen_changed();
        self.world.player_list_mut().set_split_screen_changed(false);
        // Between maps, the start of the next one logs them in.
        if is_changed && self.is_open() {
            let wanted = self.world.player_list().split_screen().to_vec();
            for (index, options) in self.match_guests(None, &wanted) {
                self.log_in_local(index, options);
            }
        }
        self.map_state.note_local_players(&self.setup, &mut self.world);
    }

    fn log_in_local(&mut self, index: u8, options: Options) {
        let origin = ApplicantOrigin {
            players: self.world.player_list().split_screen().len() as u8 + 1,
            ..ApplicantOrigin::default()
        };
        let id = self.tokens.new_applicant_id();
        let applicant = self.tokens.applicant(id, &origin, index, options);
        if let Err(reason) = self.log_in(&applicant) {
            self.world.player_list_mut().remove_from_split_screen(index);
            self.world.instance_mut().fail_travel(TravelError::PlayerRefused(reason));
        }
    }

    /// Logs out a connection's players, in the order of their local indices.
    pub(super) fn log_out_connection(
        &mut self,
        connection: ConnectionId,
        reason: &DisconnectReason,
    ) {
        let guests = self.guests_of(connection);
        self.tokens.awaited.remove(&connection);
        if let Some(token) = self.tokens.tokens.remove(&connection) {
            self.tokens.live.remove(&token);
            if matches!(
                (reason, &self.travel_stage),
                (DisconnectReason::Travelling, TravelStage::Ending)
            ) {
                self.tokens.expected.truncate(MAX_EXPECTED - 1);
                self.tokens.expected.push_front((token, guests));
            }
        }
        for (_, controller) in self.controllers_of(Some(connection)) {
            self.log_out(controller, reason);
        }
    }

    /// Logs out a player. The pawn is destroyed with the controller, unless a hook has unpossessed
    /// it.
    pub(super) fn log_out(&mut self, controller: NetId, reason: &DisconnectReason) {
        let world = &mut self.world;
        tracing::trace!(%controller, %reason, "player logs out");
        world.remove_player(controller);
        world.instance_mut().report(Change::Left(controller, reason.clone()));
        for hook in &self.setup.on_leave {
            hook(world, controller, reason);
        }
        self.setup.framework.logout(world, controller, reason);
        // Others at the same machine may have seen actors by this player's groups, which must be
        // hidden again.
        for group in world.groups(controller).to_vec() {
            world.leave_group(controller, group);
        }
        // At the end of a map the controller and the pawn end with all other actors, with travel as
        // the reason.
        if !matches!(self.travel_stage, TravelStage::Ending) {
            if let Some(pawn) = world.pawn_of(controller) {
                world.destroy(pawn);
            }
            world.destroy(controller);
        }
        world.player_list_mut().remove_login(controller);
    }
}
