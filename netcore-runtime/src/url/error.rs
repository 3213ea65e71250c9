//! Why a URL cannot be read.

use super::{DEFAULT_PORT, MAX_LEN};

/// Why a text is no [`Url`](super::Url). The variants hold the offending part; messages show it escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UrlError {
    /// The text is empty, or starts with a port, map or option.
    #[error("the URL has no host; start it with the server's address, as in 127.0.0.1:7777")]
    NoHost,
    /// The text, or its escaped form, has this many bytes.
    #[error("the URL takes {0} bytes, and the limit is {MAX_LEN}; shorten its options")]
    TooLong(usize),
    /// The scheme is neither `netcore` nor `netcore+NAME`.
    #[error("the scheme {0:?} is not a game server's; leave it out, or write netcore://")]
    Scheme(String),
    /// The host is neither a name nor an IP address.
    #[error(
        "{0:?} is no host name or IP address; write one such as example.org, 192.0.2.1 or [::1], \
         and an international name in its xn-- form"
    )]
    Host(String),
    /// An IPv6 address lacks its brackets.
    #[error("{0:?} looks like an IPv6 address; put the address in brackets, as in [::1]:7777")]
    BareIpv6(String),
    /// The port is not a number from 1 to 65535.
    #[error("{0:?} is no port; write a number from 1 to 65535, or leave it out for {DEFAULT_PORT}")]
    Port(String),
    /// The map's name has a control character.
    #[error("the map name {0:?} has a control character; remove it")]
    Map(String),
    /// An option's name is empty or has a forbidden character.
    #[error("{0:?} is no option name; use ASCII letters, digits, '_', '-' and '.'")]
    OptionName(String),
    /// A percent escape is incomplete, or the escapes are not UTF-8.
    #[error(
        "{0:?} has a broken escape; follow each % with two hex digits of UTF-8, \
         and write %25 for a percent sign"
    )]
    Escape(String),
    /// The `key` option is not 64 or 128 hex digits.
    #[error("the key {0:?} is not 64 or 128 hex digits; copy the server's whole join URL again")]
    Key(String),
    /// The `token` option is not 32 hex digits.
    #[error("the reconnect token is not 32 hex digits; give it as it was printed, or leave it out")]
    Token,
}
