//! The name of a limit that was passed.

/// Declares each limit with its number on the wire, its setter, and what it tells a player.
macro_rules! limits {
    ($($code:literal $name:ident $setter:literal $message:literal)*) => {
        /// Which of the [`Limits`](super::Limits) ended a connection. It prints with the cure.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Limit {
            $(#[doc = concat!("[`Limits::", $setter, "`](super::Limits::", $setter, ").")] $name,)*
        }

        impl Limit {
            /// The number that stands for it in a farewell.
            pub(crate) fn code(self) -> u8 {
                match self {
                    $(Self::$name => $code,)*
                }
            }

            pub(crate) fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for Limit {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    $(Self::$name => concat!($message, ", or raise `Limits::", $setter, "`"),)*
                })
            }
        }
    };
}

limits! {
    0 Connections "connections" "the server has all the connections that it takes. Try again later"
    1 ConnectionsPerAddress "connections_per_address"
        "too many connections come from this address. Close some"
    2 Joining "joining" "too many clients are joining at once. Try again in a moment"
    3 JoiningPerAddress "joining_per_address"
        "too many clients are joining from this address at once. Try again in a moment"
    4 HelloTimeout "hello_timeout" "the client did not say who it is in time. Check the network"
    5 LoginTimeout "login_timeout"
        "the server did not finish checking the login in time. Try again later"
    6 LoadTimeout "load_timeout" "the client did not load the map in time. Make it load faster"
    7 LocalPlayers "local_players" "too many players share one machine. Remove one"
    8 ClientPacketsPerSecond "client_packets_per_second"
        "the client sent too many packets. Use an unchanged client"
    9 ClientBytesPerSecond "client_bytes_per_second"
        "the client sent too many bytes. Use an unchanged client"
    10 ClientCallsPerSecond "client_calls_per_second"
        "the client made too many calls. Use an unchanged client"
    11 ServerPacketsPerSecond "server_packets_per_second"
        "the server sent too many packets. Join another server"
    12 ServerBytesPerSecond "server_bytes_per_second"
        "the server sent too many bytes. Join another server"
    13 ValueBytes "value_bytes" "a value is too long on the wire. Split it up"
    14 ValueMemory "value_memory" "a value takes too much memory. Split it up"
    15 ValueDepth "value_depth" "a value nests too deep. Flatten it"
    16 ReassemblyBytes "reassembly_bytes" "something that came in fragments is too large. Split it up"
    17 ReliableQueueBytes "reliable_queue_bytes"
        "too many reliable messages wait to be read. Send fewer"
    18 ReplicatedObjects "replicated_objects"
        "the server sent too many actors and subobjects. Make fewer of them relevant"
    19 ReplicatedMemory "replicated_memory"
        "what the server sent takes too much memory. Make less of it relevant"
    20 CredentialBytes "credential_bytes" "the player's credential is too long. Send a shorter one"
}

impl Limit {
    /// Whether a client may end its connection for it.
    pub(crate) fn guards_clients(self) -> bool {
        use Limit::*;
        matches!(
            self,
            ServerPacketsPerSecond
                | ServerBytesPerSecond
                | ValueBytes
                | ValueMemory
                | ValueDepth
                | ReassemblyBytes
                | ReliableQueueBytes
                | ReplicatedObjects
                | ReplicatedMemory
                | CredentialBytes
        )
    }
}
