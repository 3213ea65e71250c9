//! Fits datagrams to a browser's limit, which may be as low as 1,024 bytes.
//!
//! ```text
//! whole:  0, the datagram
//! half:   1 or 2 for which half, the datagram's number in 4 bytes, that half
//! ```
//!
//! The two halves are sent back to back, so the receiver keeps at most one half waiting. If either
//! is lost, so is the datagram.

use crate::transport::MAX_DATAGRAM_LEN;

const WHOLE: u8 = 0;
const FIRST: u8 = 1;
const SECOND: u8 = 2;

#[derive(Default)]
pub(crate) struct Splitter {
    next: u32,
}

impl Splitter {
    /// The datagram as one piece if that fits `limit`, or else as two. Each starts with `prefix`.
    pub(crate) fn split(
        &mut self,
        prefix: &[u8],
        datagram: &[u8],
        limit: usize,
    ) -> impl Iterator<Item = Vec<u8>> + use<> {
        let pieces = if prefix.len() + 1 + datagram.len() <= limit {
            [Some([prefix, &[WHOLE], datagram].concat()), None]
        } else {
            let number = self.next.to_le_bytes();
            self.next = self.next.wrapping_add(1);
            let (first, second) = datagram.split_at(datagram.len() / 2);
            [(FIRST, first), (SECOND, second)]
                .map(|(which, half)| Some([prefix, &[which], &number, half].concat()))
        };
        pieces.into_iter().flatten()
    }
}

#[derive(Default)]
pub(crate) struct Joiner {
    /// Which half of which datagram is in `bytes`.
    waiting: Option<(u8, [u8; 4])>,
    bytes: Vec<u8>,
}

impl Joiner {
    /// The datagram that this piece is or completes. What is malformed or too long is dropped.
    pub(crate) fn join<'a>(&'a mut self, piece: &'a [u8]) -> Option<&'a [u8]> {
        let (&which, rest) = piece.split_first().filter(|(_, it)| it.len() <= MAX_DATAGRAM_LEN)?;
        let other = match which {
            WHOLE => return Some(rest),
            FIRST => SECOND,
            SECOND => FIRST,
            _ => return None,
        };
        let (&number, half) = rest.split_first_chunk()?;
        if self.waiting.take() != Some((other, number)) {
            self.waiting = Some((which, number));
            half.clone_into(&mut self.bytes);
            return None;
        }
        let at = if which == FIRST { 0 } else { self.bytes.len() };
        self.bytes.splice(at..at, half.iter().copied());
        Some(self.bytes.as_slice()).filter(|datagram| datagram.len() <= MAX_DATAGRAM_LEN)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn what_comes_through_loss_and_disorder_was_sent() {
        let mut rng = Rng::with_seed(1);
        let mut splitter = Splitter::default();
        let mut joiner = Joiner::default();
        let mut sent = Vec::new();
        let mut pieces = Vec::new();
        for _ in 0..1000 {
            let datagram: Vec<_> =
                (0..rng.usize(1000..=MAX_DATAGRAM_LEN)).map(|_| rng.u8(..)).collect();
            pieces.extend(splitter.split(&[], &datagram, 1024));
            sent.push(datagram);
        }
        assert!(pieces.iter().all(|piece| piece.len() <= 1024));
        let mut join = |pieces: &[Vec<u8>]| -> Vec<_> {
            pieces.iter().filter_map(|piece| joiner.join(piece).map(<[u8]>::to_vec)).collect()
        };
        assert_eq!(join(&pieces), sent);
        pieces.reverse();
        assert!(join(&pieces).iter().eq(sent.iter().rev()));

        pieces.retain(|_| rng.f32() > 0.2);
        for run in pieces.chunks_mut(3) {
            rng.shuffle(run);
        }
        let arrived = join(&pieces);
        assert!(arrived.len() > 300 && arrived.iter().all(|datagram| sent.contains(datagram)));
    }

    #[test]
    fn malformed_and_long_pieces_are_dropped() {
        let mut joiner = Joiner::default();
        let first = vec![FIRST; 1000];
        let second = [&[SECOND], &[FIRST; 999][..]].concat();
        for piece in [&[][..], &[3, 0, 0, 0, 0], &[FIRST, 0], &[WHOLE; 1152], &first, &second] {
            assert_eq!(joiner.join(piece), None);
        }
    }
}
