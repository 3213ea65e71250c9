//! Sorts a frame's calls by recipient, so that no connection looks through those of the others.

use crate::world::{ConnectionId, OutgoingCall, Recipients};

/// Places in the outbox's list of calls.
#[derive(Debug, Default)]
pub(crate) struct CallIndex {
    multicasts: Vec<usize>,
    /// In ascending order.
    to_clients: Vec<(ConnectionId, usize)>,
}

impl CallIndex {
    pub(crate) fn fill(&mut self, calls: &[OutgoingCall]) {
        self.multicasts.clear();
        self.to_clients.clear();
        for (place, call) in calls.iter().enumerate() {
            match call.recipients {
                Recipients::Everyone(_) => self.multicasts.push(place),
                Recipients::Client(connection) => self.to_clients.push((connection, place)),
                Recipients::Server => {}
            }
        }
        self.to_clients.sort_unstable();
    }

    /// The calls that may be for `connection`, in the order in which they were made.
    pub(super) fn places_for(&self, connection: ConnectionId) -> impl Iterator<Item = usize> {
        let first = self.to_clients.partition_point(|&(to, _)| to < connection);
        let own = self.to_clients[first..].iter().take_while(move |&&(to, _)| to == connection);
        let mut own = own.map(|&(_, place)| place).peekable();
        let mut multicasts = self.multicasts.iter().copied().peekable();
        std::iter::from_fn(move || {
            let next_multicast = multicasts.peek().copied().unwrap_or(usize::MAX);
            own.next_if(|&place| place < next_multicast).or_else(|| multicasts.next())
        })
    }
}
