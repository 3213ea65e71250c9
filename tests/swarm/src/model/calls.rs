//! The calls on their way in one direction of one connection.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use netcore::prelude::*;

use crate::breach::{Checked, Compared, Guarantee, uphold};
use crate::game::callback_log::Ran;
use crate::game::side_calls::is_side_call;
use crate::game::types::Rpc;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Call {
    /// Later calls have higher numbers.
    pub(crate) number: u32,
    pub(crate) rpc: Rpc,
    pub(crate) target: NetId,
    pub(crate) actor: NetId,
    pub(crate) group: Option<Group>,
    /// For a `client` call, the connection that owned the target when it was made.
    pub(crate) holder: Option<ConnectionId>,
    /// The visit to a map in which the call was made. A call that is made between maps has none,
    /// and runs in the next map.
    pub(crate) map: Option<NetId>,
}

#[derive(Debug)]
pub(crate) struct Expected {
    pub(crate) call: Call,
    /// Whether the rules allow the call to be lost.
    pub(crate) is_excused: bool,
    /// The index of the actor's view at the send that carried the call.
    pub(crate) view: usize,
}

#[derive(Debug, Default)]
pub(crate) struct CallsInFlight {
    pub(crate) reliable: VecDeque<Expected>,
    unreliable: BTreeMap<u32, Expected>,
    /// The newest unreliable call that has run, for each target and RPC.
    newest: BTreeMap<(NetId, Rpc), u32>,
    /// The number of every call that has ever been expected.
    due: BTreeSet<u32>,
}

impl CallsInFlight {
    pub(crate) fn expect(&mut self, expected: Expected) {
        self.due.insert(expected.call.number);
        if expected.call.rpc.is_reliable() {
            self.reliable.push_back(expected);
        } else {
            self.unreliable.insert(expected.call.number, expected);
        }
    }

    pub(crate) fn knows(&self, number: u32) -> bool {
        self.due.contains(&number)
    }

    /// Checks off a call that has run.
    pub(crate) fn arrive(&mut self, ran: &Ran) -> Checked<Expected> {
        let &Ran { target, rpc, number, map, .. } = ran;
        uphold!(Secrecy, self.knows(number), "call {number} ran where it should not");
        let is_awaited = self.unreliable.contains_key(&number)
            || self.reliable.iter().any(|expected| expected.call.number == number);
        uphold!(CallOrder, is_awaited, "call {number} ran twice, or late");
        let expected = if let Some(expected) = self.unreliable.remove(&number) {
            let newest = self.newest.insert((target, rpc), number);
            uphold!(CallOrder, newest < Some(number), "call {number} ran after {newest:?}");
            expected
        } else {
            let is_in_channel = |it: &Expected| {
                is_side_call(it.call.rpc, it.call.number) == is_side_call(rpc, number)
            };
            loop {
                let first = self.reliable.iter().position(is_in_channel);
                let first = first.and_then(|at| self.reliable.remove(at));
                let first = first
                    .ok_or_else(|| Guarantee::CallOrder.breach("a call changed its channel"))?;
                let Expected { call, is_excused, .. } = first;
                if call.number == number {
                    break first;
                }
                uphold!(CallOrder, is_excused, "call {number} ran, but not the earlier {call:?}");
            }
        };
        let call = expected.call;
        uphold!(
            CallOrder,
            (call.target, call.rpc) == (target, rpc),
            "{call:?} ran as {rpc:?} on {target}"
        );
        uphold!(
            Travel,
            call.map.is_none() || call.map == map,
            "{call:?} ran in the map of {map:?}"
        );
        Ok(expected)
    }

    pub(crate) fn excuse_all(&mut self) {
        for expected in &mut self.reliable {
            expected.is_excused = true;
        }
    }

    /// Whether the reliable calls with lower numbers than this have run.
    pub(crate) fn is_done_before(&self, number: u32) -> Compared {
        match self.reliable.iter().find(|it| !it.is_excused && it.call.number < number) {
            Some(expected) => Err(format!("{:?} has not run", expected.call)),
            None => Ok(()),
        }
    }
}
