//! Feeds any bytes to each of netcore's parsers, and panics where a promise is broken.
//!
//! The fuzzers in `tests/fuzz/` run these targets for as long as they are asked to, and
//! `tests/behaviour/parsers.rs` runs each for a moment.
//!
//! Most files hold one [`Target`]. These are shared: `game` is the game that targets play, `play`
//! makes random moves in it, `older` is an earlier build of it, `damage` edits its packets, `mutation` makes inputs without a fuzzer,
//! and `printable` checks text. Private parsers are reached through `netcore::__private::parsers`.

mod agones;
mod damage;
mod discovery;
mod game;
mod headers;
mod keys;
mod mutation;
mod older;
mod packets;
mod play;
mod printable;
mod replays;
mod requests;
mod routes;
mod schemas;
mod snapshots;
mod stream;
mod traces;
mod urls;
mod values;

pub use self::mutation::mutated;
pub use self::older::play_older_client;
pub use self::play::count_owner_values;

/// What the parsers made of an input. A run that sees only one of the two has tested little.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It was accepted as valid.
    Accepted,
    /// It was turned away with an error.
    Refused,
}

impl Outcome {
    fn accepted_if(is_accepted: bool) -> Self {
        if is_accepted { Self::Accepted } else { Self::Refused }
    }
}

/// The parsers of one kind of input.
#[derive(Debug, Clone, Copy)]
pub struct Target {
    /// Feeds them one input.
    pub run: fn(&[u8]) -> Outcome,
    /// Makes inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// A client's packets, from its hello on.
pub const TO_SERVER: Target = Target { run: packets::to_server, seeds: packets::seeds };
/// A server's packets, from its welcome on.
pub const TO_CLIENT: Target = Target { run: packets::to_client, seeds: packets::seeds };
/// One packet of a client in a match that goes on from input to input.
pub const TO_SERVER_STREAM: Target = Target { run: stream::to_server, seeds: stream::seeds };
/// One packet of a server in a match that goes on from input to input.
pub const TO_CLIENT_STREAM: Target = Target { run: stream::to_client, seeds: stream::seeds };
/// The headers of QUIC datagrams, before they are decrypted.
pub const HEADERS: Target = Target { run: headers::run, seeds: headers::seeds };
/// Key and certificate files.
pub const KEYS: Target = Target { run: keys::run, seeds: keys::seeds };
/// What Agones says of a server.
pub const AGONES: Target = Target { run: agones::run, seeds: agones::seeds };
/// Requests to a directory.
pub const ROUTES: Target = Target { run: routes::run, seeds: routes::seeds };
/// Built-in, derived, recursive and serde values.
pub const VALUES: Target = Target { run: values::run, seeds: values::seeds };
/// URLs, options, tokens, invites and the inspector's requests.
pub const URLS: Target = Target { run: urls::run, seeds: urls::seeds };
/// LAN packets, listings, searches, pings, and the framing of WebTransport and WebSocket.
pub const DISCOVERY: Target = Target { run: discovery::run, seeds: discovery::seeds };
/// Replay files.
pub const REPLAYS: Target = Target { run: replays::run, seeds: replays::seeds };
/// Schema files.
pub const SCHEMAS: Target = Target { run: schemas::run, seeds: schemas::seeds };
/// Snapshot files.
pub const SNAPSHOTS: Target = Target { run: snapshots::run, seeds: snapshots::seeds };
/// Capacity traces.
pub const TRACES: Target = Target { run: traces::run, seeds: traces::seeds };
