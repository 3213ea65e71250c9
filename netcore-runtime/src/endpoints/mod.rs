//! [`Server`] and [`Client`]: datagrams and time in, datagrams and events out.
//!
//! A frame is `handle_datagram` for each datagram, then `receive`, `update` and `send`. Time is
//! whatever the driver says it is, counted from any start.
//!
//! | Folder | Job |
//! |---|---|
//! | `game` | What a game hands to either end: its setup, its maps and its framework. |
//! | `protocol` | What the two ends say to each other, and the state machines of login and travel. |
//! | `server`, `client` | The two ends. |
pub use crate::replication::RecordedMember;

mod client;
mod game;
pub mod inspection;
mod path;
mod protocol;
mod replay_client;
mod server;
mod stats;

pub use self::client::Client;
pub use self::game::{AcceptedSchema, PredictionRules};
pub use self::game::{
    Applicant, ApplicantId, Framework, GameOutline, Loading, LoginGate, LoginVerdict, MapSetup,
    Phase, RenderClock, Setup, TypeOutline,
};
pub use self::game::{Credential, CredentialProvider, CredentialRequest};
pub use self::path::NetworkPath;
pub use self::protocol::{PROTOCOL, dismissal, refusal};
pub use self::replay_client::ReplayClient;
pub use self::server::{ReplaySink, Server, SinkState, attach_sink};
pub use self::stats::{ConnectionStats, FieldStats, RpcStats, Stats, TypeStats};
pub use crate::connection::MAX_PACKET_BYTES;
pub use crate::replication::{
    BuildOutline, Divergence, Explanation, FieldExplanation, Incompatibility, LevelOutline,
    MapOutline, Outlet, ReplayEvent, ReplayFrame,
};
