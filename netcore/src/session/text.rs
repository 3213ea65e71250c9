//! Text that strangers write and players read.

use netcore_runtime::world::is_command;

/// The longest name of a game, build, session or map, in bytes.
pub(super) const MAX_NAME_BYTES: usize = 64;

/// The text with each command replaced, and cut to fit.
pub(super) fn clean(text: &str, max_bytes: usize) -> String {
    let mut bytes = 0;
    text.chars()
        .map(|char| if is_command(char) { char::REPLACEMENT_CHARACTER } else { char })
        .take_while(|char| {
            bytes += char.len_utf8();
            bytes <= max_bytes
        })
        .collect()
}

pub(super) fn clean_name(text: &str) -> String {
    clean(text, MAX_NAME_BYTES)
}

/// Whether the text fits in a path, a URL's option and a command line as it is.
pub(super) fn is_word(text: &str, max_bytes: usize) -> bool {
    (1..=max_bytes).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
