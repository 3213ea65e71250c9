//! The promise that strangers' text stays text.

use std::fmt::Display;

use netcore_runtime::world::is_command;

#[track_caller]
pub(crate) fn assert_printable(shown: impl Display) {
    let text = shown.to_string();
    assert!(!text.contains(is_command), "{text:?} could command a terminal");
}
