//! The ways to start an instance on any transport.

use std::time::Duration;

use netcore_runtime::endpoints::Setup;
use netcore_runtime::world::{CarriedState, Departure, Destination, NetMode};

use super::GameInstance;
use super::clock::RealClock;
use super::networks::Networks;
use super::sockets::{ClientLink, Sockets};
use crate::game::Game;
use crate::machine::{Endpoint, Machine};
use crate::transport::{Network, StartError, Transport};

fn new_instance_state() -> CarriedState {
    CarriedState::new(Box::new(|| {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .expect("the system gives no random numbers for a reconnect token");
        bytes
    }))
}

impl GameInstance {
    /// A game with a local player, in the default map. It uses no network until it travels.
    ///
    /// # Panics
    /// In a client-only build, where [`open`](Self::open) gives
    /// [`TravelError::ClientOnly`](crate::TravelError::ClientOnly).
    #[track_caller]
    pub fn standalone(game: Game) -> Self {
        let networks = Networks::built_in(&game);
        let setup = game.into_setup();
        let home = setup.home();
        Self::host(setup, NetMode::Standalone, home, networks, Vec::new())
    }

    /// A client of the server at `url`. It returns at once, and joins as it is ticked. An absent
    /// server or a wrong key shows in [`disconnect_reason`](Self::disconnect_reason).
    /// Needs the feature `quic`, except in a web page.
    ///
    /// A URL without `?key=` is encrypted too, but anyone on the path could pose as the server.
    ///
    /// # Errors
    /// If the URL cannot be read. In a web page, also if there is no WebTransport, or the URL is
    /// not that of a server that [allows browsers](Game::allow_browsers).
    #[cfg(any(feature = "quic", all(target_family = "wasm", target_os = "unknown")))]
    pub fn connect(game: Game, url: &str) -> Result<Self, StartError> {
        let networks = Networks::built_in(&game);
        Self::depart(game.into_setup(), networks, Departure::Join(url.parse()?))
    }

    /// Starts wherever a URL leads, as [`browse`](Self::browse) would: `"/Menu"`, `"/Lobby?listen"`
    /// or `"example.org?name=Al"`.
    ///
    /// # Errors
    /// If the URL cannot be read or names no map or mode of the game, or the port is in use.
    pub fn open(game: Game, url: &str) -> Result<Self, StartError> {
        let networks = Networks::built_in(&game);
        let setup = game.into_setup();
        let departure = setup.resolve(url)?;
        Self::depart(setup, networks, departure)
    }

    /// As [`open`](Self::open), with all travel on a network of your own.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_over(
        game: Game,
        network: impl Network + 'static,
        url: &str,
    ) -> Result<Self, StartError> {
        let networks = Networks::with_usual(&game, Some(Box::new(network)));
        let setup = game.into_setup();
        let departure = setup.resolve(url)?;
        Self::depart(setup, networks, departure)
    }

    /// A server without a local player, on a transport of your own.
    ///
    /// # Errors
    /// In a client-only build.
    pub fn dedicated_over(
        game: Game,
        transport: impl Transport + 'static,
    ) -> Result<Self, StartError> {
        Self::host_over(game, NetMode::DedicatedServer, Box::new(transport))
    }

    /// A server with a local player, on a transport of your own.
    ///
    /// # Errors
    /// In a client-only build.
    pub fn listen_over(
        game: Game,
        transport: impl Transport + 'static,
    ) -> Result<Self, StartError> {
        Self::host_over(game, NetMode::ListenServer, Box::new(transport))
    }

    /// A client, on a transport of your own whose one peer is the server. It can follow seamless
    /// travel. To connect again, as hard travel needs, it takes [`open_over`](Self::open_over).
    pub fn connect_over(game: Game, transport: impl Transport + 'static) -> Self {
        let networks = Networks::with_usual(&game, None);
        let setup = game.into_setup();
        let endpoint = Endpoint::join(
            setup.clone(),
            None,
            ClientLink::new(Box::new(transport)),
            new_instance_state(),
        );
        Self::new(Machine::new(setup, endpoint), Sockets::new(networks))
    }

    fn host_over(
        game: Game,
        mode: NetMode,
        transport: Box<dyn Transport>,
    ) -> Result<Self, StartError> {
        let networks = Networks::with_usual(&game, None);
        let setup = game.into_setup();
        let home = setup.try_home()?;
        Ok(Self::host(setup, mode, home, networks, vec![transport]))
    }

    pub(super) fn host(
        setup: Setup,
        mode: NetMode,
        to: Destination,
        networks: Networks,
        transports: Vec<Box<dyn Transport>>,
    ) -> Self {
        let mut sockets = Sockets::new(networks);
        let port = (!transports.is_empty()).then(|| sockets.new_port(transports));
        let endpoint =
            Endpoint::host(setup.clone(), mode, to, &sockets, port, new_instance_state());
        Self::new(Machine::new(setup, endpoint), sockets)
    }

    pub(super) fn depart(
        setup: Setup,
        networks: Networks,
        departure: Departure,
    ) -> Result<Self, StartError> {
        let mut sockets = Sockets::new(networks);
        let machine =
            Machine::open(setup, departure, new_instance_state(), &mut sockets, Duration::ZERO)?;
        Ok(Self::new(machine, sockets))
    }

    fn new(machine: Machine<Sockets>, sockets: Sockets) -> Self {
        Self { machine, sockets, started: RealClock::start() }
    }
}
