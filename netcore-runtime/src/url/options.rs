//! The `?name=value` part of a URL.

use std::fmt;
use std::str::FromStr;

use hex::FromHex;
use percent_encoding::utf8_percent_encode;

use super::secrets::{HIDDEN, hide_secrets, is_secret};
use super::{ESCAPED, ServerKey, UrlError, check_len, is_name_byte, unescape};

/// The server's key, which a client insists on.
pub(crate) const KEY: &str = "key";
/// A reconnect token to present.
pub(crate) const TOKEN: &str = "token";
/// What a network of the game's own needs to reach the host.
pub(crate) const VIA: &str = "netcore.via";

/// The options of a URL, such as `?team=red?spectate`. Names ignore case, and all together take
/// at most 2,048 bytes.
///
/// `Debug` and errors hide the value of each option whose name has `token`, `invite`, `password` or
/// `secret` in it. `Display` gives all.
///
/// ```
/// # use netcore_runtime::url::{Options, UrlError};
/// let options: Options = "Team=red&spectate".parse()?;
/// assert_eq!((options.get("team"), options.contains("SPECTATE")), (Some("red"), true));
/// assert_eq!(options.with("name", "A?b")?.to_string(), "?team=red?spectate?name=A%3Fb");
/// # Ok::<(), UrlError>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Options(Vec<(String, String)>);

impl Options {
    /// An option's value, unescaped. An option without a value, such as `?listen`, gives `""`.
    /// A value from another machine can be any text, terminal escapes included.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Whether the option is there, with or without a value.
    pub fn contains(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Every option's name, in lower case, and value, in the order of first mention.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Adds an option, or replaces its value. The value can be any text: it is escaped when
    /// printed, so it cannot add options of its own.
    ///
    /// # Errors
    /// If the name is invalid, a `key` or `token` is malformed, or the options grow too long.
    pub fn with(mut self, name: &str, value: &str) -> Result<Self, UrlError> {
        check_len(name.len() + value.len())?;
        self.set(name, value)?;
        self.checked()
    }

    /// Takes an option out, and returns its value.
    pub fn remove(&mut self, name: &str) -> Option<String> {
        let at = self.0.iter().position(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(self.0.remove(at).1)
    }

    /// These options as hooks may see them.
    pub(crate) fn without_credentials(mut self) -> Self {
        self.0.retain(|(name, _)| name != KEY && name != TOKEN && name != VIA);
        self
    }

    /// Those of these options that say how to reach a server.
    pub(crate) fn for_transport(&self) -> Self {
        Self(self.0.iter().filter(|(name, _)| name == KEY || name == VIA).cloned().collect())
    }

    /// Reads options whose printed length is for the caller to check.
    pub(super) fn read(text: &str) -> Result<Self, UrlError> {
        let mut options = Self::default();
        for option in text.split(['?', '&']).filter(|option| !option.trim().is_empty()) {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = unescape(value.trim()).map_err(|error| {
                let is_secret = is_secret(&name.to_ascii_lowercase());
                if is_secret { UrlError::Escape(hide_secrets(option)) } else { error }
            })?;
            options.set(name.trim(), &value)?;
        }
        Ok(options)
    }

    fn checked(self) -> Result<Self, UrlError> {
        check_len(self.to_string().len()).map(|()| self)
    }

    pub(super) fn set(&mut self, name: &str, value: &str) -> Result<(), UrlError> {
        if name.is_empty() || !name.bytes().all(is_name_byte) {
            return Err(UrlError::OptionName(hide_secrets(name)));
        }
        let name = name.to_ascii_lowercase();
        let mut value = value.to_owned();
        match name.as_str() {
            KEY if ServerKey::parse(&value).is_none() => {
                return Err(UrlError::Key(hide_secrets(&value)));
            }
            TOKEN if <[u8; 16]>::from_hex(&value).is_err() => return Err(UrlError::Token),
            KEY | TOKEN => value.make_ascii_lowercase(),
            _ => {}
        }
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = value,
            None => self.0.push((name, value)),
        }
        Ok(())
    }
}

/// Options are separated by `?` or `&`, and one of those may come first.
impl FromStr for Options {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        check_len(text.len())?;
        Self::read(text)?.checked()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |(name, value)| (name, if is_secret(name) { HIDDEN } else { value });
        f.debug_tuple("Options").field(&self.iter().map(shown).collect::<Vec<_>>()).finish()
    }
}

/// Each option behind a `?`, so that the text can be appended to a URL.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in self.iter() {
            write!(f, "?{name}")?;
            if !value.is_empty() {
                write!(f, "={}", utf8_percent_encode(value, ESCAPED))?;
            }
        }
        Ok(())
    }
}
