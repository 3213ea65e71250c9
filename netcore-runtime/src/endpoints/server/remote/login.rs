//! The logins of one client's players. The first player's decides over the connection. Guests, who
//! share that player's screen, apply once the first is in.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use super::RemoteClient;
use super::application::PendingLogin;
use crate::endpoints::protocol::{Control, OUT_OF_TURN, ServerEvent, ServerStage, farewell};
use crate::endpoints::server::host::Host;
use crate::endpoints::server::tokens::ApplicantOrigin;
use crate::endpoints::{Applicant, ApplicantId};
use crate::interest::Observer;
use crate::limits::{Limit, PeerIdentity};
use crate::url::Options;
use crate::wire::{DecodeError, MAX_VALUE_BYTES, NetId};
use crate::world::{ConnectionId, DisconnectReason, ReconnectToken};

/// The least time between two changes to a client's guests. Each may cost the game a ticket check.
const GUEST_CHANGE_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Logins {
    origin: ApplicantOrigin,
    first_applicant: ApplicantId,
    /// Whether the client's game has credentials to be asked for.
    has_credentials: bool,
    /// The number of the last request for one.
    last_request: u64,
    options: Options,
    is_logged_in: bool,
    /// The first player's, and after its login those of the others.
    applications: Vec<PendingLogin>,
    /// The guests that the client wants, if that has changed.
    wanted_guests: Option<Vec<(u8, Options)>>,
    /// When that may next be acted on.
    next_guest_change: Duration,
}

fn read_options(text: &str) -> Result<Options, DecodeError> {
    let options =
        text.parse::<Options>().map_err(|_| DecodeError::Invalid("a player's options"))?;
    Ok(options.without_credentials())
}

impl Logins {
    pub(super) fn new(connection: ConnectionId, first_applicant: ApplicantId) -> Self {
        let origin = ApplicantOrigin { connection: Some(connection), ..ApplicantOrigin::default() };
        Self {
            origin,
            first_applicant,
            has_credentials: false,
            last_request: 0,
            options: Options::default(),
            is_logged_in: false,
            applications: Vec::new(),
            wanted_guests: None,
            next_guest_change: Duration::ZERO,
        }
    }

    pub(super) fn set_older_build(&mut self, version: &str) {
        self.origin.older_build = Some(version.into());
    }

    pub(super) fn set_application(
        &mut self,
        options: &str,
        token: Option<[u8; 16]>,
        players: u8,
        has_credentials: bool,
        came_back: bool,
    ) -> Result<(), DecodeError> {
        self.options = read_options(options)?;
        self.origin.token = token.map(ReconnectToken);
        self.origin.players = players.max(1);
        self.origin.came_back = came_back;
        self.has_credentials = has_credentials;
        Ok(())
    }

    pub(super) fn on_credential(
        &mut self,
        request: u64,
        bytes: Option<Vec<u8>>,
        max_bytes: usize,
    ) -> Result<(), DecodeError> {
        if !(1..=self.last_request).contains(&request) {
            return Err(OUT_OF_TURN);
        }
        if let Some(application) = self.applications.iter_mut().find(|it| it.awaits(request)) {
            application.on_credential(bytes, max_bytes);
        }
        Ok(())
    }

    pub(super) fn set_wanted_guests(
        &mut self,
        guests: Vec<(u8, String)>,
        max: u8,
    ) -> Result<(), DecodeError> {
        let mut wanted_guests: Vec<(u8, Options)> = Vec::new();
        for (index, options) in guests {
            if index == 0 || wanted_guests.iter().any(|&(taken, _)| taken == index) {
                return Err(DecodeError::Invalid("a local player's index"));
            }
            // A guest beyond the limit is refused, so its options are not read.
            let options = if index < max { &options[..] } else { "" };
            wanted_guests.push((index, read_options(options)?));
        }
        self.origin.players = (wanted_guests.len() as u8).saturating_add(1);
        self.wanted_guests = Some(wanted_guests);
        Ok(())
    }

    pub(super) fn is_applying(&self) -> bool {
        !self.applications.is_empty() || self.wanted_guests.is_some()
    }
}

impl RemoteClient {
    pub(crate) fn has_players(&self) -> bool {
        self.logins.is_logged_in
    }

    pub(crate) fn set_address(&mut self, address: SocketAddr) {
        self.logins.origin.address = Some(address);
    }

    pub(crate) fn set_identity(&mut self, identity: PeerIdentity) {
        self.logins.origin.identity = Some(identity);
    }

    pub(super) fn identity(&self) -> Option<PeerIdentity> {
        self.logins.origin.identity.clone()
    }

    pub(super) fn address(&self) -> Option<IpAddr> {
        self.logins.origin.address.map(|address| address.ip())
    }

    /// Moves the logins on, while the server has a map for them.
    pub(super) fn advance_logins(
        &mut self,
        host: &mut Host,
        now: Duration,
    ) -> Result<(), DisconnectReason> {
        match self.stage {
            _ if self.ending.is_some() || !host.is_open() => Ok(()),
            ServerStage::Waiting => self.check_first_player(host, now),
            ServerStage::Playing(_) if self.logins.is_applying() => self.check_guests(host, now),
            _ => Ok(()),
        }
    }

    /// Starts a login. Each gets a credential of its own, even the same player's after a change of
    /// map, as the last one may have been good for one use only.
    fn open_application(&mut self, host: &mut Host, applicant: Applicant, now: Duration) {
        let request = self.logins.has_credentials.then(|| self.logins.last_request + 1);
        if let Some(request) = request {
            self.logins.last_request = request;
            let index = applicant.local_index;
            let max_bytes = host.setup.limits.credential_bytes as u32;
            Control::WantCredential { request, index, max_bytes }.send(&mut self.connection);
        }
        let mut application = PendingLogin::new(applicant, request, now);
        application.poll(host, now);
        self.logins.applications.push(application);
    }

    /// Asks `pre_login` about the first player, and welcomes the client once it agrees.
    fn check_first_player(
        &mut self,
        host: &mut Host,
        now: Duration,
    ) -> Result<(), DisconnectReason> {
        self.check_map(host.world.map_name().unwrap_or_default())?;
        let logins = &mut self.logins;
        if !self.is_replay && !logins.is_logged_in {
            match logins.applications.first_mut() {
                Some(application) => application.poll(host, now),
                None => {
                    let options = logins.options.clone();
                    let id = logins.first_applicant;
                    let applicant = host.tokens.applicant(id, &logins.origin, 0, options);
                    self.open_application(host, applicant, now);
                }
            }
            let Some(outcome) = self.logins.applications[0].outcome() else { return Ok(()) };
            outcome?;
        }
        Control::Welcome {
            map: host.world.map_name().unwrap_or_default().to_owned(),
            tick: host.replicator.tick.0,
            rates: self.raise_limits(&host.setup).to_wire(),
            levels: self.list_levels(&host.world),
            removed_fields: self.build.iter().flat_map(|it| it.removed_fields.clone()).collect(),
        }
        .send(&mut self.connection);
        self.stage.advance(ServerEvent::Welcomed);
        self.started = now;
        Ok(())
    }

    /// Lets in a client that has loaded. False if the connection that it replaces must close first.
    pub(super) fn admit(
        &mut self,
        host: &mut Host,
        now: Duration,
    ) -> Result<bool, DisconnectReason> {
        if let Some(PendingLogin { applicant, .. }) = self.logins.applications.first_mut() {
            let replaced = applicant.replaces;
            host.tokens.look_up(applicant);
            if let Some(live) = applicant.replaces {
                // The last packets of an attempt that the player gave up can trail the next one.
                if live > self.id {
                    return Err(DisconnectReason::Replaced);
                }
                host.replace(live, self.id);
                return Ok(false);
            }
            applicant.replaces = replaced;
        }
        self.connection.restart_ack_timeout();
        self.travel.held.release(&mut host.world);
        if let Some(application) = self.logins.applications.pop() {
            host.log_in(&application.applicant)?;
            self.logins.is_logged_in = true;
            if let Some(held_back) = host.join_log.admit(now) {
                tracing::info!("{} joined{held_back}", self.id);
            }
        } else {
            host.finish_seamless_travel(Some(self.id));
        }
        let observer = Observer {
            connection: self.id,
            replay: self.is_replay,
            controllers: Default::default(),
        };
        let build = self.build.clone();
        let peer =
            host.replicator.add_peer(observer, build, &self.connection, self.limits.reliable_limit);
        self.stage.advance(ServerEvent::Admitted(peer));
        self.limits.finish_joining(host);
        host.has_carried_copies |= !self.travel.carried.is_empty();
        self.send_controllers(host);
        Ok(true)
    }

    /// Moves the logins of the guests on, and tells the client of any change.
    fn check_guests(&mut self, host: &mut Host, now: Duration) -> Result<(), DisconnectReason> {
        if self.connection.reliable.outgoing.unacked()
            > host.setup.limits.reliable_queue_bytes + 2 * MAX_VALUE_BYTES
        {
            return Err(Limit::ReliableQueueBytes.into());
        }
        for application in &mut self.logins.applications {
            application.poll(host, now);
        }
        let is_due = now >= self.logins.next_guest_change;
        let wanted_guests = self.logins.wanted_guests.take_if(|_| is_due);
        if let Some(wanted_guests) = &wanted_guests {
            self.apply_wanted_guests(host, wanted_guests, now);
        }

        let is_decided = |application: &mut PendingLogin| application.outcome().is_some();
        let decided: Vec<_> = self.logins.applications.extract_if(.., is_decided).collect();
        let has_changed = wanted_guests.is_some() || !decided.is_empty();
        for application in decided {
            let index = application.applicant.local_index;
            let outcome = match application.outcome() {
                Some(Err(reason)) => {
                    application.withdraw(host);
                    Err(reason)
                }
                _ => host.log_in(&application.applicant),
            };
            if let Err(reason) = outcome {
                self.refuse_guest(index, &reason);
            }
        }
        if has_changed {
            host.tokens.has_remote_guests = true;
            self.send_controllers(host);
        }
        Ok(())
    }

    /// Logs out the guests that the client no longer wants, and opens a login for each new one.
    fn apply_wanted_guests(
        &mut self,
        host: &mut Host,
        wanted_guests: &[(u8, Options)],
        now: Duration,
    ) {
        self.logins.next_guest_change = now + GUEST_CHANGE_INTERVAL;
        let mut new_guests = host.match_guests(Some(self.id), wanted_guests);
        for application in std::mem::take(&mut self.logins.applications) {
            let Applicant { local_index, options, .. } = &application.applicant;
            match new_guests.iter().position(|guest| (&guest.0, &guest.1) == (local_index, options))
            {
                Some(at) => {
                    new_guests.remove(at);
                    self.logins.applications.push(application);
                }
                None => application.withdraw(host),
            }
        }
        let max = host.setup.limits.local_players;
        let origin =
            ApplicantOrigin { token: host.tokens.token_of(self.id), ..self.logins.origin.clone() };
        for (index, options) in new_guests {
            if index >= max {
                self.refuse_guest(index, &Limit::LocalPlayers.into());
                continue;
            }
            let id = host.tokens.new_applicant_id();
            let mut applicant = host.tokens.applicant(id, &origin, index, options);
            applicant.is_returning = host.tokens.awaits(self.id, index);
            self.open_application(host, applicant, now);
        }
    }

    fn refuse_guest(&mut self, index: u8, reason: &DisconnectReason) {
        Control::GuestRemoved { index, reason: farewell::write(reason) }.send(&mut self.connection);
    }

    /// Logs out one guest, and leaves the others at that machine playing.
    pub(crate) fn kick_guest(
        &mut self,
        host: &mut Host,
        controller: NetId,
        reason: &DisconnectReason,
    ) {
        let controllers = host.controllers_of(Some(self.id));
        let Some(&(index, _)) = controllers.iter().find(|&&(_, it)| it == controller) else {
            return;
        };
        debug_assert!(index > 0, "the first player goes only with the connection");
        // A list from before the kick would log the guest in again.
        if let Some(wanted_guests) = &mut self.logins.wanted_guests {
            wanted_guests.retain(|&(wanted, _)| wanted != index);
        }
        host.log_out(controller, reason);
        self.refuse_guest(index, reason);
        self.send_controllers(host);
    }

    pub(crate) fn log_out_destroyed_guests(&mut self, host: &mut Host) {
        let guests =
            self.peer().and_then(|peer| peer.observer.controllers.get(1..)).unwrap_or_default();
        if guests.iter().any(|&guest| !host.world.contains(guest)) {
            for (index, reason) in host.log_out_destroyed_guests(Some(self.id)) {
                self.refuse_guest(index, &reason);
            }
            self.send_controllers(host);
        }
    }

    /// Tells replication and the client which controllers are the connection's.
    fn send_controllers(&mut self, host: &Host) {
        let (ServerStage::Playing(peer), Some(token)) =
            (&mut self.stage, host.tokens.token_of(self.id))
        else {
            return;
        };
        let controllers = host.controllers_of(Some(self.id));
        peer.observer.controllers = controllers.iter().map(|&(_, controller)| controller).collect();
        Control::Controllers { token: token.0, controllers }.send(&mut self.connection);
    }

    /// Drops the applicants who have not logged in yet, as the map or the connection ends.
    pub(crate) fn withdraw_applications(&mut self, host: &mut Host) {
        self.logins.wanted_guests = None;
        for application in self.logins.applications.drain(..) {
            application.withdraw(host);
        }
    }
}
