//! The address of a game: `host:port/Map?option?key=value`.
//!
//! A `Url` is always valid and in one canonical form. It prints as ASCII with no control
//! characters, and what it prints parses back to an equal value.

mod as_text;
mod error;
mod key;
mod options;
mod scheme;
mod secrets;

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub(crate) use as_text::serde_as_text;
pub use error::UrlError;
pub use key::ServerKey;
pub use options::Options;
pub(crate) use options::{KEY, TOKEN, VIA};
pub use scheme::{WEBSOCKET, is_network_name, split_scheme};
pub(crate) use secrets::hide_secrets;

/// The port of a URL that names none.
pub const DEFAULT_PORT: u16 = 7777;
/// In bytes, both as typed and as printed.
const MAX_LEN: usize = 2048;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ESCAPED_IN_MAP: &AsciiSet = &ESCAPED.remove(b'/');

/// Where a server is, and what to tell it: `host:port/Map?option?name=value`.
///
/// Only the host is required. The port defaults to 7777, an IPv6 address goes in brackets, and
/// `netcore://` may come first. Options are separated by `?` or `&`; their names ignore case, and
/// of two with one name the later wins. The map and the values may be percent-escaped. A URL is at
/// most 2,048 bytes long. `Debug` hides [secret options](Options), and `Display` does not.
///
/// `netcore+NAME://` in front says that the server is reached over the game's
/// [network of that name](Self::network). The host is then whatever that network calls a server, in
/// up to 253 ASCII letters, digits, `_`, `-` and `.`.
///
/// ```
/// # mod netcore { pub use netcore_runtime::url::*; }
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
    network: Option<String>,
    host: String,
    port: u16,
    map: Option<String>,
    pub(crate) options: Options,
}

impl Url {
    /// The `NAME` of `netcore+NAME://`, in lower case. `None` for the usual network.
    pub fn network(&self) -> Option<&str> {
        self.network.as_deref()
    }

    /// The option `netcore.via`, in which a network of the game's own says what else it needs to
    /// reach the host, such as a relay. It stays with the host in listings and in travel.
    pub fn via(&self) -> Option<&str> {
        self.option(VIA)
    }

    /// The host's name in lower case, or its IP address without brackets.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The port, which is never 0.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The map's name, unescaped.
    pub fn map(&self) -> Option<&str> {
        self.map.as_deref()
    }

    /// An option's value, unescaped. An option without a value, such as `?listen`, gives `""`.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name)
    }

    /// All of its options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The `key` option: which key the server must prove that it holds.
    pub fn key(&self) -> Option<ServerKey> {
        ServerKey::parse(self.option(KEY)?)
    }

    /// Adds an option, or replaces its value. The value can be any text: it is escaped when
    /// printed, so it cannot add options of its own.
    ///
    /// # Errors
    /// If the name is invalid, a `key` is malformed, or the URL grows too long.
    pub fn with_option(mut self, name: &str, value: &str) -> Result<Self, UrlError> {
        check_len(name.len() + value.len())?;
        self.options.set(name, value)?;
        check_len(self.to_string().len())?;
        Ok(self)
    }

    /// `host:port`, with the brackets that an IPv6 address needs.
    pub fn authority(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }

    /// The network, the host and the port, which together tell one server from another. After
    /// `netcore+NAME://`, the default port is left out.
    pub fn origin(&self) -> String {
        let authority = self.authority();
        let Some(network) = &self.network else { return authority };
        let short = authority.strip_suffix(&format!(":{DEFAULT_PORT}")).unwrap_or(&authority);
        format!("netcore+{network}://{short}")
    }

    /// The URL of the server alone: its [`origin`](Self::origin), [`key`](Self::key) and
    /// [`via`](Self::via), with no map and no other option.
    #[must_use]
    pub fn bare(&self) -> Self {
        Self { map: None, options: self.options.for_transport(), ..self.clone() }
    }
}

serde_as_text!(Url);

impl FromStr for Url {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let (place, options) = split(text)?;
        let (network, place) = split_scheme(place)?;
        let (authority, map) = place.split_once('/').unwrap_or((place, ""));
        let (host, port) = parse_authority(authority.trim(), network.as_deref())?;
        let map = parse_map(map)?;
        let url = Url { network, host, port, map, options: Options::read(options)? };
        check_len(url.to_string().len())?;
        Ok(url)
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin())?;
        if let Some(map) = &self.map {
            write!(f, "/{}", utf8_percent_encode(map, ESCAPED_IN_MAP))?;
        }
        self.options.fmt(f)
    }
}

/// What comes before the options, and the options.
pub(crate) fn split(text: &str) -> Result<(&str, &str), UrlError> {
    let text = text.trim();
    check_len(text.len())?;
    Ok(text.split_once(['?', '&']).unwrap_or((text, "")))
}

pub(crate) fn parse_map(text: &str) -> Result<Option<String>, UrlError> {
    let map = unescape(text.trim().trim_end_matches('/').trim_end())?;
    if map.contains(char::is_control) {
        return Err(UrlError::Map(hide_secrets(&map)));
    }
    // An escaped slash prints as a plain one.
    let map = map.trim_end_matches('/');
    Ok((!map.is_empty()).then(|| map.to_owned()))
}

fn check_len(len: usize) -> Result<(), UrlError> {
    if len > MAX_LEN { Err(UrlError::TooLong(len)) } else { Ok(()) }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

fn parse_authority(authority: &str, network: Option<&str>) -> Result<(String, u16), UrlError> {
    if let Some(bracketed) = authority.strip_prefix('[') {
        let bad_host = || UrlError::Host(hide_secrets(authority));
        let (address, rest) = bracketed.split_once(']').ok_or_else(bad_host)?;
        let address: Ipv6Addr = address.parse().map_err(|_| bad_host())?;
        let port = match rest {
            "" => DEFAULT_PORT,
            _ => parse_port(rest.strip_prefix(':').ok_or_else(bad_host)?)?,
        };
        return Ok((address.to_string(), port));
    }
    if authority.contains("::") || authority.matches(':').count() >= 6 {
        return Err(UrlError::BareIpv6(hide_secrets(authority)));
    }
    let parse_host = if network.is_none_or(|it| it == WEBSOCKET) { parse_host } else { parse_id };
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
    if valid { Ok(host.to_ascii_lowercase()) } else { Err(UrlError::Host(hide_secrets(host))) }
}

/// The host on a network of the game's own, which may be a key or an account's number.
fn parse_id(id: &str) -> Result<String, UrlError> {
    match id.len() {
        0 => Err(UrlError::NoHost),
        ..=253 if id.bytes().all(is_name_byte) => Ok(id.to_ascii_lowercase()),
        _ => Err(UrlError::Host(hide_secrets(id))),
    }
}

fn parse_port(port: &str) -> Result<u16, UrlError> {
    match port.parse() {
        Ok(number @ 1..) if !port.starts_with('+') => Ok(number),
        _ => Err(UrlError::Port(hide_secrets(port))),
    }
}

fn unescape(text: &str) -> Result<String, UrlError> {
    let complete = text.split('%').skip(1).all(|after| {
        after.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    });
    match percent_decode_str(text).decode_utf8() {
        Ok(plain) if complete => Ok(plain.into_owned()),
        _ => Err(UrlError::Escape(hide_secrets(text))),
    }
}
