//! The `netcore+NAME://` that picks one of a game's networks.

use super::{UrlError, hide_secrets};

/// The name of the built-in network over TCP.
pub const WEBSOCKET: &str = "wss";

/// Whether a network may have this name: 1 to 16 lower-case ASCII letters, digits and `-`.
pub fn is_network_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=16).contains(&name.len()) && name.bytes().all(is_allowed)
}

/// The network that a URL or an address to listen on names, if any, and what follows its scheme.
///
/// # Errors
/// If it has a scheme that is not netcore's.
pub fn split_scheme(text: &str) -> Result<(Option<String>, &str), UrlError> {
    let Some((scheme, rest)) = text.split_once("://").filter(|(it, _)| !it.contains('/')) else {
        return Ok((None, text));
    };
    let lower = scheme.to_ascii_lowercase();
    match lower.strip_prefix("netcore+") {
        None if lower == "netcore" => Ok((None, rest)),
        Some(name) if is_network_name(name) => Ok((Some(name.to_owned()), rest)),
        _ => Err(UrlError::Scheme(hide_secrets(scheme))),
    }
}
