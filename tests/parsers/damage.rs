//! Reads bytes as a list of edits to a run of real packets, so that most of each stays sensible.
//!
//! ```text
//! edit:  how many packets to spare first, a kind, a place (2 bytes), a length, that many bytes
//! ```

use fastrand::Rng;

/// About how much of a packet is its header.
const HEADER_BYTES: usize = 3;

struct Edit {
    spared: u8,
    kind: u8,
    place: usize,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Damage {
    /// In reverse order, so that the next one can be popped.
    edits: Vec<Edit>,
    earlier: Vec<Vec<u8>>,
}

impl Damage {
    pub(crate) fn read(mut input: &[u8]) -> Self {
        let mut edits = Vec::new();
        while let Some((&[spared, kind, low, high, len], rest)) = input.split_first_chunk() {
            let bytes = &rest[..rest.len().min(len.into())];
            let place = [low, high];
            let place = u16::from_le_bytes(place).into();
            edits.push(Edit { spared: spared % 32, kind, place, bytes: bytes.to_vec() });
            input = &rest[bytes.len()..];
        }
        edits.reverse();
        Self { edits, earlier: Vec::new() }
    }

    /// Replaces the edits that are left with those of `input`, and spares no packet before them.
    pub(crate) fn aim_at_next_packet(&mut self, input: &[u8]) {
        self.edits = Self::read(input).edits;
        for edit in &mut self.edits {
            edit.spared = 0;
        }
    }

    /// The bytes of a few random edits.
    pub(crate) fn write_random(rng: &mut Rng) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..rng.u8(1..8) {
            let len = rng.u8(1..4);
            bytes.extend([rng.u8(..16), rng.u8(..), rng.u8(..), rng.u8(..), len]);
            bytes.extend((0..len).map(|_| rng.u8(..)));
        }
        bytes
    }

    pub(crate) fn is_done(&self) -> bool {
        self.edits.is_empty()
    }

    pub(crate) fn apply(&mut self, packet: &mut Vec<u8>) {
        self.earlier.push(packet.clone());
        while let Some(edit) = self.edits.pop_if(|edit| edit.spared == 0) {
            edit.apply(packet, &self.earlier);
        }
        if let Some(next) = self.edits.last_mut() {
            next.spared -= 1;
        }
    }
}

impl Edit {
    fn apply(self, packet: &mut Vec<u8>, earlier: &[Vec<u8>]) {
        let Self { kind, place, bytes, .. } = self;
        let bit = place % (packet.len() * 8).max(1);
        let at = bit / 8;
        let header = packet.len().min(HEADER_BYTES);
        let other = &earlier[place % earlier.len()];
        match kind % 16 {
            0 => packet.truncate(at),
            1 => packet.clear(),
            2 => *packet = bytes,
            3 => packet.clone_from(other),
            4 => _ = packet.splice(header.., other.iter().skip(HEADER_BYTES).copied()),
            5 => _ = packet.splice(header.., bytes),
            6 => _ = packet.splice(at..at, bytes),
            7 => packet.extend(bytes),
            8..12 => {
                if let Some(byte) = packet.get_mut(at) {
                    *byte ^= 1 << (bit % 8);
                }
            }
            _ => overwrite_bits(packet, bit, &bytes),
        }
    }
}

fn overwrite_bits(packet: &mut [u8], first: usize, bytes: &[u8]) {
    for (from, to) in (0..bytes.len() * 8).zip(first..packet.len() * 8) {
        let bit = bytes[from / 8] >> (from % 8) & 1;
        packet[to / 8] = packet[to / 8] & !(1 << (to % 8)) | bit << (to % 8);
    }
}
