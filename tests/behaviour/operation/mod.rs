//! Running a server for long: keys, signals, addresses, floods and Agones. All on loopback.

mod addresses;
mod agones;
// Elsewhere, loopback has one IPv4 address.
#[cfg(target_os = "linux")]
mod floods;
mod keys;
#[cfg(target_os = "linux")]
mod relay;
#[cfg(unix)]
mod signals;
