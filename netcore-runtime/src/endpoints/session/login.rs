//! The logins of one client's players. The first decides over the connection; those who share its
//! screen apply once it is in.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use super::{Session, Stage};
use crate::endpoints::admission::Origin;
use crate::endpoints::handshake::Control;
use crate::endpoints::host::Host;
use crate::endpoints::{Applicant, Verdict, farewell};
use crate::interest::Observer;
use crate::limits::Limit;
use crate::url::Options;
use crate::wire::{DecodeError, MAX_VALUE_BYTES};
use crate::world::{ConnectionId, DisconnectReason, ReconnectToken};

/// The least time between two changes to a client's party. Each may cost the game a ticket check.
const PARTY_GAP: Duration = Duration::from_millis(250);

/// An applicant that `pre_login` has seen.
struct Application {
    applicant: Applicant,
    since: Duration,
    verdict: Verdict,
}

impl Application {
    fn open(
        host: &mut Host,
        applicant: Applicant,
        now: Duration,
    ) -> Result<Self, DisconnectReason> {
        host.pass_gates(&applicant)?;
        let verdict = host.setup.framework.pre_login(&mut host.world, &applicant);
        Ok(Self { applicant, since: now, verdict })
    }

    fn poll(&mut self, host: &mut Host, now: Duration) {
        if self.verdict == Verdict::Pending {
            self.verdict = host.setup.framework.poll_pre_login(&mut host.world, &self.applicant);
        }
        if self.verdict == Verdict::Pending
            && now.saturating_sub(self.since) >= host.setup.limits.login_timeout
        {
            self.verdict = Verdict::Refuse(Limit::LoginTimeout.into());
        }
    }

    fn withdraw(self, host: &mut Host) {
        host.setup.framework.abandon(&mut host.world, &self.applicant);
    }
}

#[derive(Default)]
pub(super) struct Logins {
    origin: Origin,
    options: Options,
    is_logged_in: bool,
    /// The first player's, and after its login those of the others.
    applications: Vec<Application>,
    /// The split-screen players that the client wants, if that is news.
    party: Option<Vec<(u8, Options)>>,
    /// When that may next be acted on.
    next_party: Duration,
}

fn read_options(text: &str) -> Result<Options, DecodeError> {
    let options =
        text.parse::<Options>().map_err(|_| DecodeError::Invalid("a player's options"))?;
    Ok(options.without_credentials())
}

impl Logins {
    pub(super) fn new(connection: ConnectionId) -> Self {
        let origin = Origin { connection: Some(connection), ..Origin::default() };
        Self { origin, ..Self::default() }
    }

    pub(super) fn introduce(
        &mut self,
        options: &str,
        token: Option<[u8; 16]>,
        players: u8,
    ) -> Result<(), DecodeError> {
        self.options = read_options(options)?;
        self.origin.token = token.map(ReconnectToken);
        self.origin.players = players.max(1);
        Ok(())
    }

    pub(super) fn hear_party(
        &mut self,
        guests: Vec<(u8, String)>,
        max: u8,
    ) -> Result<(), DecodeError> {
        let mut party: Vec<(u8, Options)> = Vec::new();
        for (index, options) in guests {
            if index == 0 || party.iter().any(|&(taken, _)| taken == index) {
                return Err(DecodeError::Invalid("a local player's index"));
            }
            // One past the limit is refused, whatever it has to say.
            let options = if index < max { &options[..] } else { "" };
            party.push((index, read_options(options)?));
        }
        self.origin.players = (party.len() as u8).saturating_add(1);
        self.party = Some(party);
        Ok(())
    }

    pub(super) fn is_applying(&self) -> bool {
        !self.applications.is_empty() || self.party.is_some()
    }
}

impl Session {
    pub(in crate::endpoints) fn has_players(&self) -> bool {
        self.logins.is_logged_in
    }

    pub(in crate::endpoints) fn set_address(&mut self, address: SocketAddr) {
        self.logins.origin.address = Some(address);
    }

    pub(super) fn address(&self) -> Option<IpAddr> {
        self.logins.origin.address.map(|address| address.ip())
    }

    /// Moves the logins on, while the server has a map for them.
    pub(super) fn attend(
        &mut self,
        host: &mut Host,
        now: Duration,
    ) -> Result<(), DisconnectReason> {
        match self.stage {
            _ if self.ending.is_some() || !host.is_open() => Ok(()),
            Stage::Waiting => self.vet(host, now),
            Stage::Playing(_) if self.logins.is_applying() => self.vet_guests(host, now),
            _ => Ok(()),
        }
    }

    fn vet(&mut self, host: &mut Host, now: Duration) -> Result<(), DisconnectReason> {
        let logins = &mut self.logins;
        if !self.is_replay && !logins.is_logged_in {
            match logins.applications.first_mut() {
                Some(application) => application.poll(host, now),
                None => {
                    let applicant =
                        host.admission.applicant(logins.origin, 0, logins.options.clone());
                    logins.applications.push(Application::open(host, applicant, now)?);
                }
            }
            match &logins.applications[0].verdict {
                Verdict::Accept => {}
                Verdict::Refuse(reason) => return Err(reason.clone()),
                Verdict::Pending => return Ok(()),
            }
        }
        Control::Welcome {
            map: host.world.map_name().unwrap_or_default().to_owned(),
            tick: host.replicator.tick.0,
            rates: self.trust(&host.setup).to_wire(),
            levels: host.levels.iter().map(|&(first, _)| first).collect(),
        }
        .send(&mut self.connection);
        self.stage = Stage::Loading;
        self.started = now;
        Ok(())
    }

    /// Lets in a client that has loaded. False if the connection that it replaces must close first.
    pub(super) fn admit(
        &mut self,
        host: &mut Host,
        now: Duration,
    ) -> Result<bool, DisconnectReason> {
        if let Some(Application { applicant, .. }) = self.logins.applications.first_mut() {
            let replaced = applicant.replaces;
            host.admission.look_up(applicant);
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
        self.passage.held.release(&mut host.world);
        if let Some(application) = self.logins.applications.pop() {
            host.log_in(&application.applicant)?;
            self.logins.is_logged_in = true;
            if let Some(held_back) = host.join_log.admit(now) {
                tracing::info!("{} joined{held_back}", self.id);
            }
        } else {
            host.greet_travellers(Some(self.id));
        }
        let observer = Observer {
            connection: self.id,
            replay: self.is_replay,
            controllers: Default::default(),
        };
        let peer = host.replicator.add_peer(observer, &self.connection, self.guard.reliable_limit);
        self.stage = Stage::Playing(peer);
        self.guard.finish_joining(host);
        host.has_carried_copies |= !self.passage.carried.is_empty();
        self.tell_seats(host);
        Ok(true)
    }

    fn vet_guests(&mut self, host: &mut Host, now: Duration) -> Result<(), DisconnectReason> {
        if self.connection.reliable.outgoing.unacked()
            > host.setup.limits.reliable_queue_bytes + 2 * MAX_VALUE_BYTES
        {
            return Err(Limit::ReliableQueueBytes.into());
        }
        self.logins.applications.iter_mut().for_each(|application| application.poll(host, now));
        let is_due = now >= self.logins.next_party;
        let party = self.logins.party.take_if(|_| is_due);
        party.as_ref().inspect(|party| self.follow_party(host, party, now));

        let is_decided = |application: &mut Application| application.verdict != Verdict::Pending;
        let decided: Vec<_> = self.logins.applications.extract_if(.., is_decided).collect();
        let is_news = party.is_some() || !decided.is_empty();
        for application in decided {
            let index = application.applicant.local_index;
            let outcome = match application.verdict.clone() {
                Verdict::Refuse(reason) => {
                    application.withdraw(host);
                    Err(reason)
                }
                _ => host.log_in(&application.applicant),
            };
            outcome.err().inspect(|reason| self.unseat(index, reason));
        }
        if is_news {
            host.admission.has_remote_guests = true;
            self.tell_seats(host);
        }
        Ok(())
    }

    fn follow_party(&mut self, host: &mut Host, party: &[(u8, Options)], now: Duration) {
        self.logins.next_party = now + PARTY_GAP;
        let mut unseated = host.match_party(Some(self.id), party);
        for application in std::mem::take(&mut self.logins.applications) {
            let Applicant { local_index, options, .. } = &application.applicant;
            match unseated.iter().position(|guest| (&guest.0, &guest.1) == (local_index, options)) {
                Some(at) => {
                    unseated.remove(at);
                    self.logins.applications.push(application);
                }
                None => application.withdraw(host),
            }
        }
        let max = host.setup.limits.local_players;
        let origin = Origin { token: host.admission.token_of(self.id), ..self.logins.origin };
        for (index, options) in unseated {
            let opened = if index < max {
                let mut applicant = host.admission.applicant(origin, index, options);
                applicant.is_returning = host.admission.awaits(self.id, index);
                Application::open(host, applicant, now)
            } else {
                Err(Limit::LocalPlayers.into())
            };
            match opened {
                Ok(application) => self.logins.applications.push(application),
                Err(reason) => self.unseat(index, &reason),
            }
        }
    }

    fn unseat(&mut self, index: u8, reason: &DisconnectReason) {
        Control::Unseated { index, reason: farewell::write(reason) }.send(&mut self.connection);
    }

    pub(in crate::endpoints) fn see_off_destroyed_guests(&mut self, host: &mut Host) {
        let guests =
            self.peer().and_then(|peer| peer.observer.controllers.get(1..)).unwrap_or_default();
        if guests.iter().any(|&guest| !host.world.contains(guest)) {
            for (index, reason) in host.see_off_destroyed_guests(Some(self.id)) {
                self.unseat(index, &reason);
            }
            self.tell_seats(host);
        }
    }

    /// Tells replication and the client which controllers are the connection's.
    fn tell_seats(&mut self, host: &Host) {
        let (Stage::Playing(peer), Some(token)) =
            (&mut self.stage, host.admission.token_of(self.id))
        else {
            return;
        };
        let seats = host.seats_of(Some(self.id));
        peer.observer.controllers = seats.iter().map(|&(_, controller)| controller).collect();
        Control::Seats { token: token.0, seats }.send(&mut self.connection);
    }

    /// Those who have not logged in will not, at least in this map.
    pub(in crate::endpoints) fn withdraw_applications(&mut self, host: &mut Host) {
        self.logins.party = None;
        self.logins.applications.drain(..).for_each(|application| application.withdraw(host));
    }
}
