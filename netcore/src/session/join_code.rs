//! The few characters that a host reads out to friends.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::SessionError;
use super::text::clean_name;

/// Each symbol of a code, and then the letters that look or sound like it.
const SYMBOLS: [&str; 22] = [
    "0OQ", "1IL", "2Z", "3", "4", "5S", "6G", "7", "8B", "9", "A", "CE", "F", "H", "KJ", "MN", "R",
    "TDP", "UV", "W", "X", "Y",
];
const LENGTH: usize = 7;
/// How many symbols are printed before the dash.
const FIRST_GROUP: usize = 3;

/// Seven characters that let a friend into a session, such as `K7M-4XRT`.
///
/// [`Sessions::create_join_code`](super::Sessions::create_join_code) makes one, and `parse` reads
/// what a player has typed. That ignores case, spaces and dashes. Letters that look or sound alike
/// count as one, so a code survives being read aloud. `Debug` leaves the code out.
///
/// ```
/// use netcore::session::JoinCode;
///
/// let code: JoinCode = " k7n 4xrd ".parse()?;
/// assert_eq!(code.to_string(), "K7M-4XRT");
/// # Ok::<(), netcore::session::SessionError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct JoinCode([char; LENGTH]);

impl JoinCode {
    /// For a backend: the code that stands for a number, which must be one that nobody can guess.
    /// There are about 2.5 billion codes, so different numbers may give the same.
    pub fn from_bits(mut bits: u64) -> Self {
        let base = SYMBOLS.len() as u64;
        Self([(); LENGTH].map(|()| {
            let alike = SYMBOLS[(bits % base) as usize];
            bits /= base;
            first_of(alike)
        }))
    }
}

fn first_of(alike: &str) -> char {
    alike.as_bytes()[0].into()
}

fn symbol_for(typed: char) -> Option<char> {
    SYMBOLS.into_iter().find(|alike| alike.contains(typed.to_ascii_uppercase())).map(first_of)
}

/// Chats and word processors turn a hyphen into one of Unicode's dashes.
fn is_separator(typed: char) -> bool {
    typed.is_whitespace() || matches!(typed, '-' | '\u{2010}'..='\u{2015}')
}

impl FromStr for JoinCode {
    type Err = SessionError;

    fn from_str(text: &str) -> Result<Self, SessionError> {
        let typed = text.chars().filter(|&typed| !is_separator(typed));
        let symbols: Option<Vec<char>> = typed.take(LENGTH + 1).map(symbol_for).collect();
        symbols.and_then(|symbols| symbols.try_into().ok()).map(Self).ok_or_else(|| {
            SessionError::Invalid(format!(
                "{:?} is no join code, which has {LENGTH} letters and digits; type all of it again",
                clean_name(text)
            ))
        })
    }
}

impl TryFrom<String> for JoinCode {
    type Error = SessionError;

    fn try_from(text: String) -> Result<Self, SessionError> {
        text.parse()
    }
}

impl From<JoinCode> for String {
    fn from(code: JoinCode) -> Self {
        let (first, rest) = code.0.split_at(FIRST_GROUP);
        first.iter().chain(&['-']).chain(rest).collect()
    }
}

impl fmt::Display for JoinCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from(*self))
    }
}

impl fmt::Debug for JoinCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinCode").finish_non_exhaustive()
    }
}
