//! Loads each connection into the processor's cache just before a pass gets to it.
//!
//! A frame goes over the connections several times. Hundreds of them do not stay in the cache from one
//! pass to the next, and to wait for each cache line in turn would take longer than the work.

use std::collections::BTreeMap;

use super::remote::RemoteClient;
use crate::wire::{MANY_CONNECTIONS, prefetch_whole};
use crate::world::ConnectionId;

const STEPS: usize = 4;

/// All the clients, in order.
#[inline]
pub(super) fn prefetched(
    remotes: &mut BTreeMap<ConnectionId, RemoteClient>,
) -> impl Iterator<Item = (&ConnectionId, &mut RemoteClient)> {
    let are_many = remotes.len() >= MANY_CONNECTIONS;
    let mut rest = remotes.iter_mut();
    let mut coming: [_; STEPS] = std::array::from_fn(|_| rest.next());
    let mut turn = 0;
    std::iter::from_fn(move || {
        let next = std::mem::replace(&mut coming[turn % STEPS], rest.next());
        turn += 1;
        let ahead_by = |ahead: usize| coming[(turn + ahead) % STEPS].as_ref().map(|(_, it)| &**it);
        // Each step follows the pointers that the step before has loaded.
        if are_many {
            if let Some(remote) = ahead_by(3) {
                prefetch_whole(remote);
            }
            if let Some(remote) = ahead_by(2) {
                remote.prefetch_parts();
            }
            if let Some(peer) = ahead_by(1).and_then(RemoteClient::peer) {
                peer.prefetch_called_index();
            }
            if let Some(peer) = ahead_by(0).and_then(RemoteClient::peer) {
                peer.prefetch_called_actor();
            }
        }
        next
    })
}

/// Prefetches what the datagrams of the next connections will need. They often come in order.
#[inline]
pub(super) fn prefetch_after(
    remotes: &BTreeMap<ConnectionId, RemoteClient>,
    connection: ConnectionId,
) {
    if remotes.len() >= MANY_CONNECTIONS {
        let mut coming = remotes.range(connection..).skip(1).map(|(_, remote)| remote);
        if let Some(next) = coming.next() {
            next.prefetch_parts();
        }
        if let Some(after_next) = coming.next() {
            prefetch_whole(after_next);
        }
    }
}
