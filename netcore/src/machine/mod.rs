//! One copy of a game, from map to map and from server to server. It has no clock and no sockets:
//! `GameInstance` and `Sim` each give it theirs.

mod browsing;
mod side;
#[cfg_attr(not(feature = "inspector"), path = "unwatched.rs")]
mod watch;
mod wiring;

use std::time::Duration;

use netcore_runtime::endpoints::{Client, Server, Setup, Stats};
use netcore_runtime::world::{DisconnectReason, World, WorldInternals};

pub(crate) use self::side::Side;
use self::watch::Watch;
pub(crate) use self::wiring::Wiring;
use crate::session;

pub(crate) struct Machine<W: Wiring> {
    setup: Setup,
    side: Side<W>,
    /// Earlier endpoints, which are still saying goodbye.
    retired: Vec<Side<W>>,
    /// Why it lost its server, once that has been acted on, until it next sets out.
    lost: Option<DisconnectReason>,
    /// Where it last listened, which is where a plain `?listen` does again.
    last_address: Option<String>,
    watch: Watch,
}

impl<W: Wiring> Machine<W> {
    pub(crate) fn new(setup: Setup, side: Side<W>) -> Self {
        let mut machine = Self {
            setup,
            side,
            retired: Vec::new(),
            lost: None,
            last_address: None,
            watch: Watch::new(),
        };
        machine.note_address();
        machine
    }

    fn note_address(&mut self) {
        let address = self.world().local_addr().map(|address| address.to_string());
        self.last_address = address.or(self.last_address.take());
    }

    pub(crate) fn world(&self) -> &World {
        match &self.side {
            Side::Server(server, _) => server.world(),
            Side::Client(client, _) => client.world(),
        }
    }

    pub(crate) fn world_mut(&mut self) -> &mut World {
        match &mut self.side {
            Side::Server(server, _) => server.world_mut(),
            Side::Client(client, _) => client.world_mut(),
        }
    }

    pub(crate) fn server(&self) -> Option<(&Server, Option<&W::Port>)> {
        if let Side::Server(server, port) = &self.side {
            Some((server, port.as_ref()))
        } else {
            None
        }
    }

    pub(crate) fn client(&self) -> Option<&Client> {
        if let Side::Client(client, _) = &self.side { Some(client) } else { None }
    }

    pub(crate) fn side_mut(&mut self) -> &mut Side<W> {
        &mut self.side
    }

    pub(crate) fn receive(&mut self, wiring: &mut W, now: Duration) {
        self.watch.start();
        self.obey_or_report(wiring, now);
        self.retired.iter_mut().for_each(|side| side.receive(wiring, now));
        self.side.receive(wiring, now);
        self.follow_server(wiring, now);
        self.watch.end_receive();
    }

    pub(crate) fn update(&mut self, dt: Duration) {
        self.watch.start();
        match &mut self.side {
            Side::Server(server, _) => server.update(dt),
            Side::Client(client, _) => client.update(dt),
        }
        self.watch.end_update();
    }

    pub(crate) fn send(&mut self, wiring: &mut W, now: Duration) {
        self.watch.start();
        self.side.send(wiring, now, self.watch.stopwatch());
        self.retired.retain_mut(|side| {
            side.send(wiring, now, None);
            let is_closing = side.is_closing();
            if !is_closing {
                side.hang_up(wiring, now);
            }
            is_closing
        });
        self.follow_sessions();
        self.watch.end_send(&self.side, now);
    }

    pub(crate) fn follow_sessions(&mut self) {
        let is_closed = match &self.side {
            Side::Server(server, _) => server.is_shut_down(),
            Side::Client(client, _) => client.disconnect_reason().is_some(),
        };
        let has_public_address = self.setup.public_address.is_some();
        session::follow(self.world_mut(), is_closed, has_public_address);
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    /// What a server's clients are told when it shuts down.
    pub(crate) fn set_shutdown_message(&mut self, message: String) {
        if let Side::Server(server, _) = &mut self.side {
            server.set_shutdown_message(message);
        }
    }

    /// Leaves the server, or shuts this one down. An order to travel is called off.
    pub(crate) fn disconnect(&mut self, wiring: &mut W, now: Duration) {
        self.side.disconnect(wiring, now);
        self.world_mut().take_departure();
        self.follow_sessions();
    }

    /// Lets go of the network at once, without running game code.
    pub(crate) fn hang_up(&mut self, wiring: &mut W, now: Duration) {
        self.retired.iter_mut().chain([&mut self.side]).for_each(|side| side.hang_up(wiring, now));
    }

    pub(crate) fn disconnect_reason(&self) -> Option<&DisconnectReason> {
        self.client().and_then(Client::disconnect_reason).or(self.lost.as_ref())
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.side.is_closing() || !self.retired.is_empty()
    }

    pub(crate) fn stats(&self) -> Stats {
        match &self.side {
            Side::Server(server, _) => server.stats(),
            Side::Client(client, _) => client.stats(),
        }
    }

    pub(crate) fn set_detailed_stats(&mut self, on: bool) {
        self.setup.detailed_stats = on;
        if let Side::Server(server, _) = &mut self.side {
            server.set_detailed_stats(on);
        }
    }

    /// Something that is not yet delivered or done, if there is anything.
    pub(crate) fn pending(&self) -> Option<String> {
        let pending = match &self.side {
            Side::Server(server, _) => server.pending(),
            Side::Client(client, _) => client.pending().map(str::to_owned),
        };
        pending.or_else(|| self.is_closing().then(|| "it is closing".into()))
    }

    pub(crate) fn has_unreliable_in_flight(&self) -> bool {
        match &self.side {
            Side::Server(server, _) => server.has_unreliable_in_flight(),
            Side::Client(client, _) => client.has_unreliable_in_flight(),
        }
    }
}
