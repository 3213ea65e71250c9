//! The address of a game: `host:port/Map?option?key=value`.
//!
//! A `Url` is always valid and in one canonical form. It prints as ASCII with no control
//! characters, and what it prints parses back to an equal value.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const DEFAULT_PORT: u16 = 7777;
/// In bytes, both as typed and as printed.
const MAX_LEN: usize = 2048;
const KEY_OPTION: &str = "key";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ESCAPED_IN_MAP: &AsciiSet = &ESCAPED.remove(b'/');

/// Where a server is, and what to tell it: `host:port/Map?option?name=value`.
///
/// Only the host is required. The port defaults to 7777, an IPv6 address goes in brackets, and
/// `netcore://` may come first. Options are separated by `?` or `&`; their names ignore case, and
/// of two with one name the later wins. The map and the values may be percent-escaped. A URL is at
/// most 2,048 bytes long.
///
/// ```
/// use netcore::Url;
///
/// let url: Url = "example.org/Harbour?Team=red&spectate".parse()?;
/// assert_eq!((url.host(), url.port(), url.map()), ("example.org", 7777, Some("Harbour")));
/// assert_eq!(url.option("team"), Some("red"));
///
/// let url = url.with_option("name", "Why? Me")?;
/// assert_eq!(url.to_string(), "example.org:7777/Harbour?team=red?spectate?name=Why%3F%20Me");
/// # Ok::<(), netcore::UrlError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Url {
    host: String,
    port: u16,
    map: Option<String>,
    options: Vec<(String, String)>,
}

/// Why a text is no [`Url`]. The variants hold the offending part; messages show it escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UrlError {
    /// The text is empty, or starts with a port, map or option.
    #[error("the URL has no host; start it with the server's address, as in 127.0.0.1:7777")]
    NoHost,
    /// The text, or its escaped form, has this many bytes.
    #[error("the URL takes {0} bytes, and the limit is {MAX_LEN}; shorten its options")]
    TooLong(usize),
    /// The scheme is not `netcore`.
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
    /// The `key` option is not 64 hex digits.
    #[error("the key {0:?} is not 64 hex digits; copy the server's whole join URL again")]
    Key(String),
}

impl Url {
    /// The host's name in lower case, or its IP address without brackets.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The UDP port, which is never 0.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The map's name, unescaped.
    pub fn map(&self) -> Option<&str> {
        self.map.as_deref()
    }

    /// An option's value, unescaped. An option without a value, such as `?listen`, gives `""`.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Every option's name, in lower case, and value, in the order of first mention.
    pub fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        self.options.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The `key` option: the SHA-256 of the public key that the server must prove it holds.
    pub fn key(&self) -> Option<[u8; 32]> {
        parse_key(self.option(KEY_OPTION)?)
    }

    /// Adds an option, or replaces its value. The value can be any text: it is escaped when
    /// printed, so it cannot add options of its own.
    ///
    /// # Errors
    /// If the name is invalid, a `key` is malformed, or the URL grows too long.
    pub fn with_option(mut self, name: &str, value: &str) -> Result<Self, UrlError> {
        check_len(name.len() + value.len())?;
        self.set_option(name, value)?;
        check_len(self.to_string().len())?;
        Ok(self)
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<(), UrlError> {
        if name.is_empty() || !name.bytes().all(is_name_byte) {
            return Err(UrlError::OptionName(name.into()));
        }
        let name = name.to_ascii_lowercase();
        let mut value = value.to_owned();
        if name == KEY_OPTION {
            if parse_key(&value).is_none() {
                return Err(UrlError::Key(value));
            }
            value.make_ascii_lowercase();
        }
        match self.options.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = value,
            None => self.options.push((name, value)),
        }
        Ok(())
    }

    /// `host:port`, with the brackets that an IPv6 address needs.
    pub(crate) fn authority(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

impl FromStr for Url {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let text = text.trim();
        check_len(text.len())?;
        let (place, options) = text.split_once(['?', '&']).unwrap_or((text, ""));
        let place = strip_scheme(place)?;
        let (authority, map) = place.split_once('/').unwrap_or((place, ""));
        let (host, port) = parse_authority(authority.trim())?;
        let map = unescape(map.trim())?;
        if map.contains(char::is_control) {
            return Err(UrlError::Map(map));
        }

        let map = (!map.is_empty()).then_some(map);
        let mut url = Url { host, port, map, options: Vec::new() };
        for option in options.split(['?', '&']).filter(|option| !option.trim().is_empty()) {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            url.set_option(name.trim(), &unescape(value.trim())?)?;
        }
        check_len(url.to_string().len())?;
        Ok(url)
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.authority())?;
        if let Some(map) = &self.map {
            write!(f, "/{}", utf8_percent_encode(map, ESCAPED_IN_MAP))?;
        }
        for (name, value) in self.options() {
            write!(f, "?{name}")?;
            if !value.is_empty() {
                write!(f, "={}", utf8_percent_encode(value, ESCAPED))?;
            }
        }
        Ok(())
    }
}

fn check_len(len: usize) -> Result<(), UrlError> {
    if len > MAX_LEN { Err(UrlError::TooLong(len)) } else { Ok(()) }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

fn strip_scheme(place: &str) -> Result<&str, UrlError> {
    match place.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("netcore") => Ok(rest),
        Some((scheme, _)) if !scheme.contains('/') => Err(UrlError::Scheme(scheme.into())),
        _ => Ok(place),
    }
}

fn parse_authority(authority: &str) -> Result<(String, u16), UrlError> {
    if let Some(bracketed) = authority.strip_prefix('[') {
        let bad_host = || UrlError::Host(authority.into());
        let (address, rest) = bracketed.split_once(']').ok_or_else(bad_host)?;
        let address: Ipv6Addr = address.parse().map_err(|_| bad_host())?;
        let port = match rest {
            "" => DEFAULT_PORT,
            _ => parse_port(rest.strip_prefix(':').ok_or_else(bad_host)?)?,
        };
        return Ok((address.to_string(), port));
    }
    if authority.contains("::") || authority.matches(':').count() >= 6 {
        return Err(UrlError::BareIpv6(authority.into()));
    }
    match authority.split_once(':') {
        Some((host, port)) => Ok((parse_host(host.trim())?, parse_port(port.trim())?)),
        None => Ok((parse_host(authority)?, DEFAULT_PORT)),
    }
}

fn parse_host(host: &str) -> Result<String, UrlError> {
    if host.is_empty() {
        return Err(UrlError::NoHost);
    }
    let name = host.strip_suffix('.').unwrap_or(host);
    // A resolver would read a mistyped address, such as `10.1.1`, as some other address.
    let valid = if name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        host.parse::<Ipv4Addr>().is_ok()
    } else {
        name.len() <= 253
            && name.bytes().all(is_name_byte)
            && name.split('.').all(|label| (1..=63).contains(&label.len()))
    };
    if valid { Ok(host.to_ascii_lowercase()) } else { Err(UrlError::Host(host.into())) }
}

fn parse_port(port: &str) -> Result<u16, UrlError> {
    match port.parse() {
        Ok(number @ 1..) if !port.starts_with('+') => Ok(number),
        _ => Err(UrlError::Port(port.into())),
    }
}

fn parse_key(hex: &str) -> Option<[u8; 32]> {
    let mut key = [0; 32];
    if hex.len() != 2 * key.len() {
        return None;
    }
    for (index, digit) in hex.chars().enumerate() {
        key[index / 2] = key[index / 2] << 4 | digit.to_digit(16)? as u8;
    }
    Some(key)
}

fn unescape(text: &str) -> Result<String, UrlError> {
    let complete = text.split('%').skip(1).all(|after| {
        after.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    });
    match percent_decode_str(text).decode_utf8() {
        Ok(plain) if complete => Ok(plain.into_owned()),
        _ => Err(UrlError::Escape(text.into())),
    }
}
