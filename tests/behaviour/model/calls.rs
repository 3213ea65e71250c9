//! The calls on their way in one direction of one connection.

use std::collections::{BTreeMap, VecDeque};

use netcore::prelude::*;

use super::cast::Rpc;
use super::{Checked, ensure};

#[derive(Debug, Clone, Copy)]
pub(super) struct Call {
    /// Later calls have higher numbers.
    pub(super) number: u32,
    pub(super) rpc: Rpc,
    pub(super) target: NetId,
    pub(super) actor: NetId,
    pub(super) group: Option<Group>,
    /// For a `client` call, the controller that held the target when it was made.
    pub(super) holder: Option<NetId>,
}

#[derive(Debug)]
pub(super) struct Expected {
    pub(super) call: Call,
    /// The rules allow that it does not run.
    pub(super) is_excused: bool,
    /// The index of the actor's view at the send in which it left.
    pub(super) view: usize,
}

#[derive(Debug, Default)]
pub(super) struct Underway {
    pub(super) reliable: VecDeque<Expected>,
    unreliable: BTreeMap<u32, Expected>,
    newest: BTreeMap<(NetId, Rpc), u32>,
}

impl Underway {
    pub(super) fn expect(&mut self, expected: Expected) {
        if expected.call.rpc.is_reliable() {
            self.reliable.push_back(expected);
        } else {
            self.unreliable.insert(expected.call.number, expected);
        }
    }

    pub(super) fn has(&self, number: u32) -> bool {
        self.unreliable.contains_key(&number)
            || self.reliable.iter().any(|expected| expected.call.number == number)
    }

    /// Checks off a call that has run.
    pub(super) fn arrive(&mut self, target: NetId, rpc: Rpc, number: u32) -> Checked<Expected> {
        ensure!(self.has(number), "call {number} ran twice, late, or where it should not");
        let expected = if let Some(expected) = self.unreliable.remove(&number) {
            let newest = self.newest.insert((target, rpc), number);
            ensure!(newest < Some(number), "call {number} ran after {newest:?}");
            expected
        } else {
            while self.reliable[0].call.number != number {
                let Expected { call, is_excused, .. } = self.reliable.pop_front().unwrap();
                ensure!(is_excused, "call {number} ran, but not the earlier {call:?}");
            }
            self.reliable.pop_front().unwrap()
        };
        let call = expected.call;
        ensure!((call.target, call.rpc) == (target, rpc), "{call:?} ran as {rpc:?} on {target}");
        Ok(expected)
    }

    pub(super) fn is_done(&self) -> Checked {
        match self.reliable.iter().find(|expected| !expected.is_excused) {
            Some(expected) => Err(format!("{:?} has not run", expected.call)),
            None => Ok(()),
        }
    }
}
