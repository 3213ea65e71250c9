//! Text in a file that is safe to show.

use std::fmt;
use std::ops::Deref;

use netcore_runtime::world::is_command;
use serde::{Deserialize, Serialize};

/// Text in which every character that commands a terminal is spelled out, as `\u{1b}`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub(crate) struct SafeName(String);

impl SafeName {
    pub(crate) fn new(text: &str) -> Self {
        let mut safe = String::with_capacity(text.len());
        for char in text.chars() {
            if is_command(char) { safe.extend(char.escape_unicode()) } else { safe.push(char) }
        }
        Self(safe)
    }
}

impl From<String> for SafeName {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl Deref for SafeName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SafeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
