//! Version 1 of the directory's bodies, which the service shares. `docs/reference/directory.md` has the routes.

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use crate::session::{JoinCode, Listing, SessionId};

/// The most that a request's body may have. JSON can take six bytes for one of a search's.
pub const MAX_REQUEST_BYTES: usize = 8 << 10;

/// A session's id is a hash of its host's secret. So a directory needs no memory to know whose
/// listing it is, and nobody can take an id over after a restart.
pub fn id_of(secret: &str) -> SessionId {
    let hash = digest(&SHA256, secret.as_bytes());
    let first_half = hash.as_ref().iter().take(16);
    SessionId::from_bits(first_half.fold(0, |bits, &byte| bits << 8 | u128::from(byte)))
}

/// The join code for an invite. It is a hash of the host's secret, so a directory that has restarted
/// gives the same code again, and no host can ask for a code of its choice. `attempt` counts from 0,
/// and goes up while the code is taken.
pub fn code_of(secret: &str, invite: &str, attempt: u8) -> JoinCode {
    let hash = digest(&SHA256, format!("join code\n{secret}\n{invite}\n{attempt}").as_bytes());
    let start = hash.as_ref().iter().take(8);
    JoinCode::from_bits(start.fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}

/// What a heartbeat's body has beside the fields of its listing.
#[derive(Debug, Serialize, Deserialize)]
pub struct CodeRequest {
    /// The invite to keep under a join code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invite: Option<String>,
}

/// The answer to a join code.
#[derive(Debug, Serialize, Deserialize)]
pub struct CodeEntry {
    /// The invite that the host has put under the code.
    pub invite: String,
    /// Its session's listing.
    pub listing: Listing,
}

/// The answer to a heartbeat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lease {
    /// How long the listing stays without another.
    pub expires_in_ms: u64,
    /// The session's join code, if the heartbeat had an invite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<JoinCode>,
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
