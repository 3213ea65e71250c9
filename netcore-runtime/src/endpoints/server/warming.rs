//! Loads each connection into the processor's cache just before a pass gets to it.
//!
//! A frame goes over the connections several times. Hundreds of them do not stay in the cache from one
//! pass to the next, and to wait for each cache line in turn would take longer than the work.

use std::collections::BTreeMap;

use crate::endpoints::session::Session;
use crate::replication::Peer;
use crate::wire::{MANY_CONNECTIONS, prefetch_whole};
use crate::world::ConnectionId;

const STEPS: usize = 4;

/// All the sessions, in order.
#[inline]
pub(super) fn warmed(
    sessions: &mut BTreeMap<ConnectionId, Session>,
) -> impl Iterator<Item = (&ConnectionId, &mut Session)> {
    let are_many = sessions.len() >= MANY_CONNECTIONS;
    let mut rest = sessions.iter_mut();
    let mut coming: [_; STEPS] = std::array::from_fn(|_| rest.next());
    let mut turn = 0;
    std::iter::from_fn(move || {
        let next = std::mem::replace(&mut coming[turn % STEPS], rest.next());
        turn += 1;
        let session = |ahead: usize| coming[(turn + ahead) % STEPS].as_ref().map(|(_, it)| &**it);
        // Each step follows the pointers that the step before has loaded.
        if are_many {
            session(3).into_iter().for_each(prefetch_whole);
            session(2).into_iter().for_each(Session::prefetch_parts);
            session(1).and_then(Session::peer).into_iter().for_each(Peer::prefetch_called_index);
            session(0).and_then(Session::peer).into_iter().for_each(Peer::prefetch_called_actor);
        }
        next
    })
}

/// Asks for what the datagrams of the next connections will need. They often come in order.
#[inline]
pub(super) fn warm_after(sessions: &BTreeMap<ConnectionId, Session>, connection: ConnectionId) {
    if sessions.len() >= MANY_CONNECTIONS {
        let mut coming = sessions.range(connection..).skip(1).map(|(_, session)| session);
        coming.next().into_iter().for_each(Session::prefetch_parts);
        coming.next().into_iter().for_each(prefetch_whole);
    }
}
