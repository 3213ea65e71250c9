//! Text that strangers write and players read.

/// The longest name of a game, build, session or map, in bytes.
pub(super) const MAX_NAME_BYTES: usize = 64;

/// Whether a character commands a terminal, or breaks or reorders a line.
pub(super) fn is_command(char: char) -> bool {
    char.is_control() || matches!(char, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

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
