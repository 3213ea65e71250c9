//! What a simulation tells of a client's connection, and does to its link.

use netcore_runtime::endpoints::Server;
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{ConnectionId, DisconnectReason};

use super::net::SimConnection;
use super::{ClientId, Direction, Link, Sim};
use crate::player::{PlayerController, Players};

impl Sim {
    /// The controller of a client's first player. Hard travel gives it a new one.
    ///
    /// # Panics
    /// If the client has not joined yet.
    #[track_caller]
    pub fn controller(&self, client: ClientId) -> NetRef<PlayerController> {
        let on_server = self.pipe(client).and_then(|pipe| pipe.controller);
        let world = self.client_ref(client);
        let own = world.local_controller().filter(|_| world.is_server()).map(NetRef::id);
        match (own.or(on_server), self.disconnect_reason(client)) {
            (Some(controller), _) => controller.cast(),
            (None, Some(reason)) => {
                panic!("{client:?} has no controller, as it never joined: {reason}")
            }
            (None, None) => {
                panic!("{client:?} has no controller yet: call `settle` after `connect`")
            }
        }
    }

    /// The server's number for a client's present or last connection.
    ///
    /// # Panics
    /// If no server has taken it yet.
    #[track_caller]
    pub fn connection(&self, client: ClientId) -> ConnectionId {
        match self.pipe(client).and_then(|pipe| pipe.accepted) {
            Some((_, connection)) => connection,
            None => panic!("{client:?} has reached no server yet: call `settle` first"),
        }
    }

    /// Why a client is no longer connected, from whichever side closed.
    pub fn disconnect_reason(&self, client: ClientId) -> Option<DisconnectReason> {
        let machine = &self.machines[client.machine()].0;
        let on_server = self.pipe(client).and_then(|pipe| pipe.server_reason.as_ref());
        let on_server = on_server.filter(|&reason| {
            machine.client().is_some() && *reason != DisconnectReason::Travelling
        });
        // A side that heard nothing more has only timed out.
        let reasons = [machine.disconnect_reason(), on_server].into_iter().flatten();
        reasons.min_by_key(|&reason| *reason == DisconnectReason::TimedOut).cloned()
    }

    /// A machine's present or last connection to a server.
    pub(super) fn pipe(&self, client: ClientId) -> Option<&SimConnection> {
        self.net.last_pipe(client.machine())
    }

    /// The server that a client's connection leads to, if that still runs.
    pub(super) fn server_of(&self, client: ClientId) -> Option<(&Server, ConnectionId)> {
        let (port, connection) = self.pipe(client)?.accepted?;
        let (server, listens_on) = self.machines[self.net.machine_of(port)].0.server()?;
        (listens_on == Some(&port)).then_some((server, connection))
    }

    /// Changes a client's link. Packets that are on their way keep their fate.
    pub fn set_link(&mut self, client: ClientId, link: Link) {
        self.net.sites[client.machine()].wire.link = link;
    }

    /// Shows each packet of a client to `intercept` as it is sent, in place of any earlier one. It
    /// may edit the packet. One that it empties is dropped.
    pub fn intercept(
        &mut self,
        client: ClientId,
        intercept: impl FnMut(Direction, &mut Vec<u8>) + 'static,
    ) {
        self.net.sites[client.machine()].interceptor = Some(Box::new(intercept));
    }

    /// The bytes that the server has sent to a client so far, lost or not.
    pub fn bytes_to(&self, client: ClientId) -> u64 {
        self.net.sites[client.machine()].wire.bytes(Direction::ToClient)
    }

    /// The bytes that a client has sent so far, lost or not.
    pub fn bytes_from(&self, client: ClientId) -> u64 {
        self.net.sites[client.machine()].wire.bytes(Direction::ToServer)
    }
}
