//! The table of join codes. A code is kept for a while after its session, so that a player can be
//! told that it has expired.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use netcore::session::__protocol::code_of;
use netcore::session::{JoinCode, SessionId};

use crate::refusal::Refused;

/// How long after its last heartbeat a code counts as expired, and not as wrong.
const REMEMBERED: Duration = Duration::from_secs(60 * 60);
/// The table holds this many codes for each listing that the directory may have.
const CODES_PER_LISTING: usize = 4;

pub(crate) struct IssuedCode {
    pub(crate) session: SessionId,
    pub(crate) invite: String,
    renewed: Instant,
}

pub(crate) struct Codes {
    issued: HashMap<JoinCode, IssuedCode>,
    capacity: usize,
}

impl Codes {
    pub(crate) fn new(max_listings: usize) -> Self {
        Self { issued: HashMap::new(), capacity: max_listings.saturating_mul(CODES_PER_LISTING) }
    }

    pub(crate) fn get(&self, code: JoinCode, now: Instant) -> Option<&IssuedCode> {
        self.issued.get(&code).filter(|issued| now.duration_since(issued.renewed) < REMEMBERED)
    }

    /// The code that a host's invite has, or would get.
    pub(crate) fn choose(
        &self,
        secret: &str,
        invite: &str,
        now: Instant,
    ) -> Result<JoinCode, Refused> {
        let mut candidates = (0..=u8::MAX).map(|attempt| code_of(secret, invite, attempt));
        candidates
            .find(|&code| self.get(code, now).is_none_or(|issued| issued.invite == invite))
            .ok_or_else(|| Refused::limit("no join code is free; try again later"))
    }

    /// Adds a code, or renews it. A full table forgets the oldest code that is not in use.
    pub(crate) fn keep(
        &mut self,
        code: JoinCode,
        session: SessionId,
        invite: String,
        now: Instant,
        is_in_use: impl Fn(JoinCode, &SessionId) -> bool,
    ) {
        self.issued.insert(code, IssuedCode { session, invite, renewed: now });
        if self.issued.len() > self.capacity {
            let ended =
                self.issued.iter().filter(|&(&code, issued)| !is_in_use(code, &issued.session));
            let oldest = ended.min_by_key(|(_, issued)| issued.renewed).map(|(&code, _)| code);
            if let Some(oldest) = oldest {
                self.issued.remove(&oldest);
            }
        }
    }
}
