//! The reconnect tokens that a server knows: of the players who are here, and of those who are
//! expected back.

use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;

use rustc_hash::FxHashMap;

use crate::endpoints::{Applicant, ApplicantId};
use crate::limits::PeerIdentity;
use crate::url::Options;
use crate::world::{ConnectionId, ReconnectToken};

#[derive(Default)]
pub(crate) struct KnownTokens {
    last_applicant: u64,
    /// The connections that have logged in, by their tokens and the other way round.
    pub(super) live: HashMap<ReconnectToken, ConnectionId>,
    pub(super) tokens: FxHashMap<ConnectionId, ReconnectToken>,
    /// The tokens of the players that a hard travel dropped, each with the local indices of its
    /// guests.
    pub(super) expected: VecDeque<(ReconnectToken, Vec<u8>)>,
    /// The split-screen players that a returning machine had, and who are not back yet.
    pub(super) awaited: FxHashMap<ConnectionId, Vec<u8>>,
    /// The connections that must close before another can log in with their token.
    pub(super) replaced: Vec<ConnectionId>,
    /// Whether any client has had a split-screen player.
    pub(super) has_remote_guests: bool,
}

/// The machine that applicants come from.
#[derive(Debug, Clone, Default)]
pub(crate) struct ApplicantOrigin {
    pub(crate) connection: Option<ConnectionId>,
    pub(crate) address: Option<SocketAddr>,
    pub(crate) identity: Option<PeerIdentity>,
    pub(crate) token: Option<ReconnectToken>,
    pub(crate) players: u8,
    pub(crate) came_back: bool,
    pub(crate) older_build: Option<String>,
}

impl KnownTokens {
    pub(crate) fn new_applicant_id(&mut self) -> ApplicantId {
        self.last_applicant += 1;
        ApplicantId(self.last_applicant)
    }

    pub(crate) fn applicant(
        &self,
        id: ApplicantId,
        origin: &ApplicantOrigin,
        local_index: u8,
        options: Options,
    ) -> Applicant {
        let ApplicantOrigin { connection, address, token, players: local_players, .. } = *origin;

        let mut applicant = Applicant {
            id,
            connection,
            address,
            identity: origin.identity.clone(),
            options,
            credential: None,
            token,
            replaces: None,
            is_returning: false,
            came_back: origin.came_back,
            is_spectator: false,
            local_index,
            local_players,
            older_build: origin.older_build.clone(),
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
