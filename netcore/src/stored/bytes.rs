//! Numbers, ids and runs of bytes.

use std::cell::Cell;

use netcore_runtime::wire::{NetId, join_id, split_id};

use super::Malformed;

pub(crate) type Parsed<T> = Result<T, Malformed>;

const TRUNCATED: Malformed = Malformed("a record or a value ends too early");
const BAD_ID: Malformed = Malformed("an id is out of range");

#[inline]
pub(crate) fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

#[inline]
pub(crate) fn unzigzag(code: u64) -> i64 {
    (code >> 1) as i64 ^ -((code & 1) as i64)
}

/// An id as it is stored. Slots count from 1, as 0 stands for the id that names nothing.
#[inline]
pub(crate) fn slot_and_age(id: NetId) -> (u32, u32) {
    split_id(id).map_or((0, 0), |(slot, age)| (slot + 1, age))
}

#[inline]
pub(crate) fn id_of(slot: u64, age: u64) -> Parsed<NetId> {
    let Some(slot) = slot.checked_sub(1) else { return Ok(NetId::default()) };
    let parts = u32::try_from(slot).ok().zip(u32::try_from(age).ok());
    parts.and_then(|(slot, age)| join_id(slot, age)).ok_or(BAD_ID)
}

/// Appends what [`Input`] reads.
pub(crate) trait Output {
    /// Appends a number in LEB128: seven bits to a byte, the lowest first.
    fn number(&mut self, number: u64);

    /// Appends bytes after their length.
    fn run(&mut self, bytes: &[u8]);

    fn index(&mut self, index: usize) {
        self.number(index as u64);
    }

    fn id(&mut self, id: NetId) {
        let (slot, age) = slot_and_age(id);
        self.number(slot.into());
        self.number(age.into());
    }
}

impl Output for Vec<u8> {
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    #[inline]
    fn run(&mut self, bytes: &[u8]) {
        self.index(bytes.len());
        self.extend_from_slice(bytes);
    }
}

/// Reads untrusted bytes. It advances through `&self`, as that is all that `Serialize` is given.
#[derive(Clone)]
pub(crate) struct Input<'a>(Cell<&'a [u8]>);

impl<'a> Input<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(Cell::new(bytes))
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.0.get()
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&self) -> Parsed<[u8; N]> {
        let (first, rest) = self.rest().split_first_chunk().ok_or(TRUNCATED)?;
        self.0.set(rest);
        Ok(*first)
    }

    #[inline]
    pub(crate) fn byte(&self) -> Parsed<u8> {
        let [first, rest @ ..] = self.rest() else { return Err(TRUNCATED) };
        self.0.set(rest);
        Ok(*first)
    }

    #[inline]
    pub(crate) fn flag(&self) -> Parsed<bool> {
        match self.byte()? {
            byte @ (0 | 1) => Ok(byte == 1),
            _ => Err(Malformed("a flag is neither 0 nor 1")),
        }
    }

    #[inline]
    pub(crate) fn number(&self) -> Parsed<u64> {
        let mut number = 0;
        let mut shift = 0;
        while shift < 64 {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
            shift += 7;
        }
        Err(Malformed("a number is too long"))
    }

    #[inline]
    pub(crate) fn index(&self) -> Parsed<usize> {
        self.number()?.try_into().map_err(|_| Malformed("a number is too large"))
    }

    #[inline]
    pub(crate) fn run(&self) -> Parsed<&'a [u8]> {
        let len = self.index()?;
        let (run, rest) = self.rest().split_at_checked(len).ok_or(TRUNCATED)?;
        self.0.set(rest);
        Ok(run)
    }

    #[inline]
    pub(crate) fn text(&self) -> Parsed<&'a str> {
        str::from_utf8(self.run()?).map_err(|_| Malformed("a text is not UTF-8"))
    }

    #[inline]
    pub(crate) fn id(&self) -> Parsed<NetId> {
        id_of(self.number()?, self.number()?)
    }
}
