//! Numbers, ids and runs of bytes.

use std::cell::Cell;
use std::time::Duration;

use netcore_runtime::wire::{NetId, join_id, split_id};

use crate::replay::error::Malformed;

pub(in crate::replay) type Parsed<T> = Result<T, Malformed>;

const TRUNCATED: Malformed = Malformed("a record or a value ends too early");
const BAD_ID: Malformed = Malformed("an id is out of range");

pub(in crate::replay) fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

pub(in crate::replay) fn unzigzag(code: u64) -> i64 {
    (code >> 1) as i64 ^ -((code & 1) as i64)
}

/// Times are stored in nanoseconds, which last for 584 years.
pub(in crate::replay) fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// An id as it is stored. Slots count from 1, as 0 stands for the id that names nothing.
pub(in crate::replay) fn slot_and_age(id: NetId) -> (u32, u32) {
    split_id(id).map_or((0, 0), |(slot, age)| (slot + 1, age))
}

pub(in crate::replay) fn id_of(slot: u64, age: u64) -> Parsed<NetId> {
    let Some(slot) = slot.checked_sub(1) else { return Ok(NetId::default()) };
    let parts = u32::try_from(slot).ok().zip(u32::try_from(age).ok());
    parts.and_then(|(slot, age)| join_id(slot, age)).ok_or(BAD_ID)
}

/// Appends what [`Input`] reads.
pub(in crate::replay) trait Output {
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
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn run(&mut self, bytes: &[u8]) {
        self.index(bytes.len());
        self.extend_from_slice(bytes);
    }
}

/// Reads untrusted bytes. It advances through `&self`, as that is all that `Serialize` is given.
#[derive(Clone)]
pub(in crate::replay) struct Input<'a>(Cell<&'a [u8]>);

impl<'a> Input<'a> {
    pub(in crate::replay) fn new(bytes: &'a [u8]) -> Self {
        Self(Cell::new(bytes))
    }

    pub(in crate::replay) fn rest(&self) -> &'a [u8] {
        self.0.get()
    }

    pub(in crate::replay) fn array<const N: usize>(&self) -> Parsed<[u8; N]> {
        let (first, rest) = self.rest().split_first_chunk().ok_or(TRUNCATED)?;
        self.0.set(rest);
        Ok(*first)
    }

    pub(in crate::replay) fn byte(&self) -> Parsed<u8> {
        let [first, rest @ ..] = self.rest() else { return Err(TRUNCATED) };
        self.0.set(rest);
        Ok(*first)
    }

    pub(in crate::replay) fn flag(&self) -> Parsed<bool> {
        match self.byte()? {
            byte @ (0 | 1) => Ok(byte == 1),
            _ => Err(Malformed("a flag is neither 0 nor 1")),
        }
    }

    pub(in crate::replay) fn number(&self) -> Parsed<u64> {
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

    pub(in crate::replay) fn index(&self) -> Parsed<usize> {
        self.number()?.try_into().map_err(|_| Malformed("a number is too large"))
    }

    pub(in crate::replay) fn run(&self) -> Parsed<&'a [u8]> {
        let len = self.index()?;
        let (run, rest) = self.rest().split_at_checked(len).ok_or(TRUNCATED)?;
        self.0.set(rest);
        Ok(run)
    }

    pub(in crate::replay) fn text(&self) -> Parsed<&'a str> {
        str::from_utf8(self.run()?).map_err(|_| Malformed("a text is not UTF-8"))
    }

    pub(in crate::replay) fn id(&self) -> Parsed<NetId> {
        id_of(self.number()?, self.number()?)
    }
}
