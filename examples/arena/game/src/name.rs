//! A player's name: the one piece of free text that crosses the network.

use std::fmt;
use std::str::FromStr;

use netcore::prelude::*;

const MAX_CHARS: usize = 12;

/// It prints only the characters that a name may have, whoever sent it.
#[derive(NetValue, Clone, Default, PartialEq, Debug)]
pub struct Name(#[net(max_len = 4 * MAX_CHARS)] pub(super) String);

fn is_allowed(c: char) -> bool {
    c.is_alphanumeric() || " -_.".contains(c)
}

impl Name {
    pub fn is_valid(&self) -> bool {
        let Self(text) = self;
        !text.trim().is_empty() && text.chars().count() <= MAX_CHARS && text.chars().all(is_allowed)
    }

    /// `Ada 2`, for a second Ada.
    pub fn numbered(&self, number: usize) -> Self {
        let stem: String = self.0.chars().take(MAX_CHARS - 3).collect();
        Self(format!("{stem} {number}"))
    }
}

impl FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Some(Self(text.trim().into())).filter(Self::is_valid).ok_or_else(|| {
            format!("a name has 1 to {MAX_CHARS} letters, digits, spaces, `-`, `_` or `.`")
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.replace(|c| !is_allowed(c), "?"))
    }
}
