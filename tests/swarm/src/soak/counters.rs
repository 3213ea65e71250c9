//! Reads the short counters off the packets of one direction, and counts their wraps.
//!
//! The layouts are those at the top of the files in the runtime's `connection` module.

use std::fmt;

/// Follows a counter of `WIDTH` bits.
#[derive(Debug, Clone, Default)]
pub(super) struct WrapCounter<const WIDTH: u32> {
    newest: Option<u64>,
    advanced: u64,
    pub(super) wraps: u64,
    /// The wraps since the counter last started afresh.
    wraps_in_a_row: u64,
    most_wraps_in_a_row: u64,
}

impl<const WIDTH: u32> WrapCounter<WIDTH> {
    /// Reads the next value, and returns whether the counter has advanced. A value that is sent
    /// again lies behind the newest, and does not count.
    fn read(&mut self, bits: &mut Bits<'_>) -> Option<bool> {
        let value = bits.read(WIDTH)?;
        let newest = *self.newest.get_or_insert(value);
        let step = value.wrapping_sub(newest) % (1 << WIDTH);
        let has_moved = (1..1 << (WIDTH - 1)).contains(&step);
        if has_moved {
            let wraps = u64::from(value < newest);
            self.wraps_in_a_row += wraps;
            self.most_wraps_in_a_row = self.most_wraps_in_a_row.max(self.wraps_in_a_row);
            self.newest = Some(value);
            self.advanced += step;
            self.wraps += wraps;
        }
        Some(has_moved)
    }

    fn restart(&mut self) {
        self.newest = None;
        self.wraps_in_a_row = 0;
    }
}

impl<const WIDTH: u32> fmt::Display for WrapCounter<WIDTH> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { advanced, wraps, most_wraps_in_a_row: longest, .. } = self;
        write!(f, "{WIDTH:>4} {advanced:>12} {wraps:>6} {longest:>9}")
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Counters {
    pub(super) epochs: WrapCounter<4>,
    pub(super) packets: WrapCounter<20>,
    pub(super) ticks: WrapCounter<18>,
    pub(super) reliable: WrapCounter<32>,
    pub(super) bulk: WrapCounter<32>,
    pub(super) unreliable: WrapCounter<32>,
}

impl Counters {
    pub(super) fn rows(&self) -> [(&str, &dyn fmt::Display); 6] {
        [
            ("epochs", &self.epochs),
            ("packet numbers", &self.packets),
            ("ticks", &self.ticks),
            ("reliable stream offsets", &self.reliable),
            ("bulk stream offsets", &self.bulk),
            ("unreliable call numbers", &self.unreliable),
        ]
    }

    /// `None` if the packet has another layout than the one that is known here.
    pub(super) fn read(&mut self, packet: &[u8]) -> Option<()> {
        let bits = &mut Bits { bytes: packet, at: 0 };
        let is_farewell = bits.read(1)? == 1;
        if is_farewell {
            return Some(());
        }
        if self.epochs.read(bits)? {
            self.packets.restart();
            self.ticks.restart();
            let wide = [&mut self.reliable, &mut self.bulk, &mut self.unreliable];
            for counter in wide {
                counter.restart();
            }
        }
        self.packets.read(bits)?;
        bits.skip(1)?;
        while let Some(tag @ 1..) = bits.read(3) {
            self.read_frame(tag, bits)?;
        }
        (bits.at + 8 > packet.len() * 8).then_some(())
    }

    fn read_frame(&mut self, tag: u64, bits: &mut Bits<'_>) -> Option<()> {
        match tag {
            1 | 6 => {
                let timestamp = if tag == 6 { 10 } else { 0 };
                bits.skip(timestamp + 20 + 8)?;
                bits.read_small(1)?;
                while bits.read(1)? == 1 {
                    bits.read_small(0)?;
                    bits.read_small(1)?;
                }
                Some(())
            }
            2 | 3 => {
                // This tag is followed by the number of a stream. The soak has only the bulk one, which is 0.
                if tag == 3 && bits.read(6)? != 0 {
                    return None;
                }
                if tag == 2 { &mut self.reliable } else { &mut self.bulk }.read(bits)?;
                let bytes = bits.read(11)?;
                bits.skip(bytes * 8)
            }
            4 => {
                self.unreliable.read(bits)?;
                while bits.read(1)? == 1 {
                    bits.read_small(0)?;
                    let len = bits.read_small(6)?;
                    bits.skip(len)?;
                }
                Some(())
            }
            5 | 7 => {
                let len = if tag == 5 { bits.read(14)? } else { bits.remaining() };
                // A tick of either width starts with the bits of the short form.
                bits.skip(1)?;
                self.ticks.read(bits)?;
                bits.skip(len.checked_sub(1 + 18)?)
            }
            _ => None,
        }
    }
}

/// Reads bits from a packet. The lowest bit of each byte comes first.
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn remaining(&self) -> u64 {
        (self.bytes.len() * 8 - self.at) as u64
    }

    fn skip(&mut self, count: u64) -> Option<()> {
        self.at = Some(self.at + count as usize).filter(|&end| end <= self.bytes.len() * 8)?;
        Some(())
    }

    fn read(&mut self, width: u32) -> Option<u64> {
        let start = self.at;
        self.skip(width.into())?;
        let bytes = &self.bytes[start / 8..self.at.div_ceil(8)];
        let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        Some((word >> (start % 8)) % (1 << width))
    }

    /// An Exp-Golomb code.
    fn read_small(&mut self, order: u32) -> Option<u64> {
        let mut width = order;
        while self.read(1)? == 0 {
            width = Some(width + 1).filter(|&width| width <= 32)?;
        }
        Some((self.read(width)? | 1 << width) - (1 << order))
    }
}
