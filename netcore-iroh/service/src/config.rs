//! The service's settings.

use std::num::NonZeroU32;

use crate::CertificateFiles;

/// A service's certificate and its limits. An IPv6 /64 counts as one address.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Without one it speaks plain HTTP, and only on loopback.
    pub certificate: Option<CertificateFiles>,
    /// The directory's limits. Those on connections also bind a player until the relay has taken it.
    pub directory: netcore_directory::Config,
    /// The most connections to the relay. Each takes one of the process's open files. A host has one,
    /// and a guest up to two.
    pub max_relay_clients: usize,
    /// The most of them from one address.
    pub max_relay_clients_per_address: usize,
    /// The most that the relay reads from one of them. A host sends for all its relayed guests.
    pub max_relay_bytes_per_second: NonZeroU32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            certificate: None,
            directory: netcore_directory::Config::default(),
            max_relay_clients: 10_000,
            max_relay_clients_per_address: 64,
            max_relay_bytes_per_second: const { NonZeroU32::new(2_000_000).unwrap() },
        }
    }
}
