//! Whom a server knows by a token: who is here, and who is expected back.

use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;

use rustc_hash::FxHashMap;

use super::{Applicant, ApplicantId};
use crate::url::Options;
use crate::world::{ConnectionId, ReconnectToken};

#[derive(Default)]
pub(super) struct Admission {
    last_applicant: u64,
    /// The connections that have logged in, by their tokens and the other way round.
    pub(super) live: HashMap<ReconnectToken, ConnectionId>,
    pub(super) tokens: FxHashMap<ConnectionId, ReconnectToken>,
    /// Each with the local indices of those who shared its screen.
    pub(super) expected: VecDeque<(ReconnectToken, Vec<u8>)>,
    /// The split-screen players that a returning machine had, and who are not back yet.
    pub(super) awaited: FxHashMap<ConnectionId, Vec<u8>>,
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
        let id = ApplicantId(self.last_applicant);
        let replaces = None;
        let is_returning = false;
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
        let owning_player = self.live.get(&token).copied();
        applicant.replaces =
            owning_player.filter(|&owning_player| Some(owning_player) != applicant.connection);
        applicant.is_returning |=
            owning_player.is_some() || self.expected.iter().any(|(other, _)| *other == token);
    }

    pub(super) fn awaits(&self, connection: ConnectionId, local_index: u8) -> bool {
        self.awaited.get(&connection).is_some_and(|guests| guests.contains(&local_index))
    }

    pub(super) fn token_of(&self, connection: ConnectionId) -> Option<ReconnectToken> {
        self.tokens.get(&connection).copied()
    }
}
