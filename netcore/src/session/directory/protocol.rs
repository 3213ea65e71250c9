//! Version 1 of the directory's bodies, which the service shares. `docs/reference/directory.md` has the routes.

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use crate::session::{Listing, SessionId};

/// The most that a request's body may have. JSON can take six bytes for one of a search's.
pub const MAX_REQUEST_BYTES: usize = 8 << 10;

/// A session's id is a hash of its host's secret. So a directory needs no memory to know whose
/// listing it is, and nobody can take an id over after a restart.
pub fn id_of(secret: &str) -> SessionId {
    let hash = digest(&SHA256, secret.as_bytes());
    let first_half = hash.as_ref().iter().take(16);
    SessionId::from_bits(first_half.fold(0, |bits, &byte| bits << 8 | u128::from(byte)))
}

/// The answer to a heartbeat.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lease {
    /// How long the listing stays without another.
    pub expires_in_ms: u64,
}

/// One listed session.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Its id.
    pub id: SessionId,
    /// Its listing, at the address that the directory saw.
    pub listing: Listing,
}

/// The answer to a search.
#[derive(Debug, Serialize, Deserialize)]
pub struct Results {
    /// In no order.
    pub sessions: Vec<Entry>,
}

/// The body of every refusal.
#[derive(Debug, Serialize, Deserialize)]
pub struct Refusal {
    /// One word, for programs.
    pub error: String,
    /// The cause and the cure, for people.
    pub message: String,
}
