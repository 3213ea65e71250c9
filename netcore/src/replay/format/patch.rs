//! A field's new bytes, as an edit of its old ones.

use crate::stored::Malformed;
use crate::stored::bytes::{Input, Output, Parsed};

/// Up to this length a value is patched as a whole, which keeps its patches alike from frame to frame.
const SHORT: usize = 48;

/// Keeps both ends, and replaces what lies between. If that keeps its length, `middle` is added to it
/// byte by byte: steady change then gives the same bytes again and again, which compress well.
#[derive(Debug, Clone, Copy)]
pub(in crate::replay) struct Patch<'a> {
    head: usize,
    tail: usize,
    middle: &'a [u8],
}

fn common_len<'a>(a: impl Iterator<Item = &'a u8>, b: impl Iterator<Item = &'a u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

impl<'a> Patch<'a> {
    /// The patch that gives a field its first value.
    pub(in crate::replay) fn whole(middle: &'a [u8]) -> Self {
        Self { head: 0, tail: 0, middle }
    }

    /// The patch from `old` to `new`. It overwrites `new`, which becomes the patch's buffer.
    pub(in crate::replay) fn between(old: &[u8], new: &'a mut [u8]) -> Self {
        let mut head = 0;
        let mut tail = 0;
        let len = new.len();
        if len > SHORT {
            head = common_len(old.iter(), new.iter());
            tail = common_len(old[head..].iter().rev(), new[head..].iter().rev());
        }
        let middle = &mut new[head..len - tail];
        if old.len() == len {
            for (new, old) in middle.iter_mut().zip(&old[head..]) {
                *new = new.wrapping_sub(*old);
            }
        }
        Self { head, tail, middle }
    }

    pub(super) fn apply(&self, value: &mut Vec<u8>) -> Parsed<()> {
        let end = value.len().checked_sub(self.tail).filter(|&end| end >= self.head);
        let replaced = self.head..end.ok_or(Malformed("a patch keeps more than there is"))?;
        if replaced.len() == self.middle.len() {
            for (byte, change) in value[replaced].iter_mut().zip(self.middle) {
                *byte = byte.wrapping_add(*change);
            }
        } else {
            value.splice(replaced, self.middle.iter().copied());
        }
        Ok(())
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        out.index(self.head);
        out.index(self.tail);
        out.run(self.middle);
    }

    pub(super) fn read(input: &Input<'a>) -> Parsed<Self> {
        Ok(Self { head: input.index()?, tail: input.index()?, middle: input.run()? })
    }
}
