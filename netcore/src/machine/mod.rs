//! One copy of a game, from map to map and from server to server. It has no clock and no sockets:
//! `GameInstance` and `Sim` each give it theirs.

mod browsing;
mod endpoint;
mod listening;
mod network;
#[cfg_attr(not(feature = "inspector"), path = "unobserved.rs")]
mod observer;

use std::time::Duration;

use netcore_runtime::endpoints::{Client, Server, Setup, Stats};
use netcore_runtime::world::{DisconnectReason, World, WorldInternals};

pub(crate) use self::endpoint::Endpoint;
pub(crate) use self::network::MachineNetwork;
use self::observer::FrameObserver;
use crate::movement::owner_values_pending;
use crate::session;

pub(crate) struct Machine<W: MachineNetwork> {
    setup: Setup,
    endpoint: Endpoint<W>,
    /// Earlier endpoints, which are still saying goodbye.
    retired: Vec<Endpoint<W>>,
    /// Why it lost its server, once that has been acted on, until it next sets out.
    lost: Option<DisconnectReason>,
    /// Where it last listened, which is where a plain `?listen` does again.
    last_address: Option<String>,
    observer: FrameObserver,
}

impl<W: MachineNetwork> Machine<W> {
    pub(crate) fn new(setup: Setup, endpoint: Endpoint<W>) -> Self {
        let mut machine = Self {
            setup,
            endpoint,
            retired: Vec::new(),
            lost: None,
            last_address: None,
            observer: FrameObserver::new(),
        };
        machine.note_address();
        machine
    }

    pub(crate) fn world(&self) -> &World {
        match &self.endpoint {
            Endpoint::Server(server, _) => server.world(),
            Endpoint::Client(client, _) => client.world(),
        }
    }

    pub(crate) fn world_mut(&mut self) -> &mut World {
        match &mut self.endpoint {
            Endpoint::Server(server, _) => server.world_mut(),
            Endpoint::Client(client, _) => client.world_mut(),
        }
    }

    pub(crate) fn server(&self) -> Option<(&Server, Option<&W::Port>)> {
        if let Endpoint::Server(server, port) = &self.endpoint {
            Some((server, port.as_ref()))
        } else {
            None
        }
    }

    pub(crate) fn client(&self) -> Option<&Client> {
        if let Endpoint::Client(client, _) = &self.endpoint { Some(client) } else { None }
    }

    pub(crate) fn endpoint_mut(&mut self) -> &mut Endpoint<W> {
        &mut self.endpoint
    }

    pub(crate) fn receive(&mut self, network: &mut W, now: Duration) {
        self.observer.start();
        self.run_departure_or_report(network, now);
        for endpoint in &mut self.retired {
            endpoint.receive(network, now);
        }
        self.endpoint.receive(network, now);
        self.follow_server(network, now);
        self.observer.end_receive();
    }

    pub(crate) fn update(&mut self, dt: Duration) {
        self.observer.start();
        match &mut self.endpoint {
            Endpoint::Server(server, _) => server.update(dt),
            Endpoint::Client(client, _) => client.update(dt),
        }
        self.observer.end_update();
    }

    pub(crate) fn send(&mut self, network: &mut W, now: Duration) {
        self.observer.start();
        self.endpoint.send(network, now, self.observer.stopwatch());
        self.retired.retain_mut(|endpoint| {
            endpoint.send(network, now, None);
            let is_closing = endpoint.is_closing();
            if !is_closing {
                endpoint.abort(network, now);
            }
            is_closing
        });
        self.follow_sessions();
        self.observer.end_send(&self.endpoint, now);
    }

    pub(crate) fn follow_sessions(&mut self) {
        let is_closed = match &self.endpoint {
            Endpoint::Server(server, _) => server.is_shut_down(),
            Endpoint::Client(client, _) => client.disconnect_reason().is_some(),
        };
        let has_public_address = self.setup.public_address.is_some();
        session::follow(self.world_mut(), is_closed, has_public_address);
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    /// What a server's clients are told when it shuts down.
    pub(crate) fn set_shutdown_message(&mut self, message: String) {
        if let Endpoint::Server(server, _) = &mut self.endpoint {
            server.set_shutdown_message(message);
        }
    }

    /// Leaves the server, or shuts this one down. An order to travel is called off.
    pub(crate) fn disconnect(&mut self, network: &mut W, now: Duration) {
        self.endpoint.disconnect(network, now);
        self.world_mut().take_departure();
        self.follow_sessions();
    }

    /// Lets go of the network at once, without running game code.
    pub(crate) fn abort(&mut self, network: &mut W, now: Duration) {
        for endpoint in self.retired.iter_mut().chain([&mut self.endpoint]) {
            endpoint.abort(network, now);
        }
    }

    pub(crate) fn disconnect_reason(&self) -> Option<&DisconnectReason> {
        self.client().and_then(Client::disconnect_reason).or(self.lost.as_ref())
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.endpoint.is_closing() || !self.retired.is_empty()
    }

    pub(crate) fn stats(&self) -> Stats {
        match &self.endpoint {
            Endpoint::Server(server, _) => server.stats(),
            Endpoint::Client(client, _) => client.stats(),
        }
    }

    pub(crate) fn set_detailed_stats(&mut self, on: bool) {
        self.setup.detailed_stats = on;
        if let Endpoint::Server(server, _) = &mut self.endpoint {
            server.set_detailed_stats(on);
        }
    }

    /// Something that is not yet delivered or done, if there is anything.
    pub(crate) fn pending(&self) -> Option<String> {
        let pending = match &self.endpoint {
            Endpoint::Server(server, _) => server.pending(),
            Endpoint::Client(client, _) => client.pending().map(str::to_owned),
        };
        let pending = pending.or_else(|| owner_values_pending(self.world()).map(str::to_owned));
        pending.or_else(|| self.is_closing().then(|| "it is closing".into()))
    }

    pub(crate) fn has_unreliable_in_flight(&self) -> bool {
        match &self.endpoint {
            Endpoint::Server(server, _) => server.has_unreliable_in_flight(),
            Endpoint::Client(client, _) => client.has_unreliable_in_flight(),
        }
    }
}
