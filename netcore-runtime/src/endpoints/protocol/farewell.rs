//! A disconnect reason as bytes: one for its kind, then its text.

use crate::connection::{farewell_in, farewell_packet};
use crate::limits::Limit;
use crate::world::{DisconnectReason, is_command};

/// A farewell must fit a transport's own close packet.
const MAX_TEXT_BYTES: usize = 900;

/// Text as it may be shown: bounded, and without characters that command a terminal or reorder a line.
fn clean(text: &str) -> String {
    let mut bytes = 0;
    let chars =
        text.chars().map(|char| if is_command(char) { char::REPLACEMENT_CHARACTER } else { char });
    chars
        .take_while(|char| {
            bytes += char.len_utf8();
            bytes <= MAX_TEXT_BYTES
        })
        .collect()
}

/// The last packet of a connection that ends for this reason.
pub(crate) fn write(reason: &DisconnectReason) -> Vec<u8> {
    let (kind, text): (u8, &str) = match reason {
        DisconnectReason::Left => (0, ""),
        DisconnectReason::ServerShutdown(text) => (1, text),
        DisconnectReason::Kicked(text) => (2, text),
        DisconnectReason::TimedOut => (3, ""),
        DisconnectReason::Mismatch(text) => (4, text),
        DisconnectReason::ValidationFailed(text) => (5, text),
        DisconnectReason::ReliableOverflow(text) => (6, text),
        DisconnectReason::Protocol(text) => (7, text),
        DisconnectReason::Unreachable(text) | DisconnectReason::Transport(text) => (8, text),
        DisconnectReason::WrongKey => (8, "wrong key"),
        DisconnectReason::Refused(text) => (9, text),
        DisconnectReason::Full => (10, ""),
        DisconnectReason::Banned(text) => (11, text),
        DisconnectReason::Replaced => (12, ""),
        DisconnectReason::Travelling => (13, ""),
        DisconnectReason::LoadFailed(text) => (14, text),
        DisconnectReason::NoCredential(text) => (16, text),
        DisconnectReason::OverLimit(limit) => return farewell_packet(&[15, limit.code()]),
    };
    farewell_packet(&[&[kind], clean(text).as_bytes()].concat())
}

/// The farewell with which a transport turns a peer away.
pub fn refusal(limit: Limit) -> Vec<u8> {
    write(&DisconnectReason::OverLimit(limit))
}

/// The farewell to a peer of a transport that has stopped listening.
pub fn dismissal(message: &str) -> Vec<u8> {
    write(&DisconnectReason::ServerShutdown(message.into()))
}

/// The reason in a farewell's content.
pub(crate) fn read(farewell: &[u8]) -> DisconnectReason {
    let text = clean(&String::from_utf8_lossy(farewell.get(1..).unwrap_or_default()));
    if let [15, code] = *farewell
        && let Some(limit) = Limit::from_code(code)
    {
        return DisconnectReason::OverLimit(limit);
    }
    match farewell.first() {
        Some(0) => DisconnectReason::Left,
        Some(1) => DisconnectReason::ServerShutdown(text),
        Some(2) => DisconnectReason::Kicked(text),
        Some(3) => DisconnectReason::TimedOut,
        Some(4) => DisconnectReason::Mismatch(text),
        Some(5) => DisconnectReason::ValidationFailed(text),
        Some(6) => DisconnectReason::ReliableOverflow(text),
        Some(7) => DisconnectReason::Protocol(text),
        Some(8) => DisconnectReason::Transport(text),
        Some(9) => DisconnectReason::Refused(text),
        Some(10) => DisconnectReason::Full,
        Some(11) => DisconnectReason::Banned(text),
        Some(12) => DisconnectReason::Replaced,
        Some(13) => DisconnectReason::Travelling,
        Some(14) => DisconnectReason::LoadFailed(text),
        Some(16) => DisconnectReason::NoCredential(text),
        _ => DisconnectReason::Protocol(
            "the other side closed for a reason that is unknown here".into(),
        ),
    }
}

/// The reason in what a transport's own close carried: a farewell packet, or nothing.
pub(crate) fn read_close(bytes: &[u8]) -> DisconnectReason {
    let unexplained =
        || DisconnectReason::Transport("the other side closed without a reason".into());
    farewell_in(bytes).map_or_else(unexplained, read)
}

/// The reason as the other side will have it, so that both hold the same, and it is safe to log.
pub(super) fn as_told(reason: DisconnectReason) -> DisconnectReason {
    match reason {
        DisconnectReason::Unreachable(_) | DisconnectReason::WrongKey => reason,
        _ => read_close(&write(&reason)),
    }
}
