//! Text from another machine, made safe to show.

/// Whether a character commands a terminal, or reorders or breaks a line.
pub fn is_command(char: char) -> bool {
    char.is_control() || matches!(char, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// At most `max_chars` of `text`, without spaces around it, and without characters that command a
/// terminal or reorder a line.
pub fn clean_text(text: &str, max_chars: usize) -> String {
    let chars = text.chars().filter(|&char| !is_command(char));
    let kept: String = chars.skip_while(|char| char.is_whitespace()).take(max_chars).collect();
    kept.trim_end().to_owned()
}
