//! Adds servers and clients to a simulation.

use std::net::SocketAddr;
use std::time::Duration;

use fastrand::Rng;
use netcore_runtime::endpoints::Setup;
use netcore_runtime::url::Url;
use netcore_runtime::world::{CarriedState, Departure, NetMode};

use super::clock::MachineClock;
use super::net::{SimHost, SimNetwork};
use super::wire::Wire;
use super::{ClientId, FIRST, Link, Sim};
use crate::game::Game;
use crate::machine::{Endpoint, Machine, MachineNetwork};
use crate::transport::StartError;

const PORT: &str = "0.0.0.0:7777";

#[track_caller]
fn expect<T>(result: Result<T, impl Into<StartError>>, url: &str) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("the simulation cannot open {url:?}: {}", error.into()),
    }
}

impl Sim {
    /// A server without a local player, in the default map.
    pub fn dedicated(game: Game, seed: u64) -> Self {
        Self::new(game, NetMode::DedicatedServer, seed)
    }

    /// A server with a local player, in the default map.
    pub fn listen(game: Game, seed: u64) -> Self {
        Self::new(game, NetMode::ListenServer, seed)
    }

    /// A game with a local player, in the default map. Nobody can join it until
    /// [`start_listening`](Self::start_listening).
    pub fn standalone(game: Game, seed: u64) -> Self {
        Self::new(game, NetMode::Standalone, seed)
    }

    fn new(game: Game, mode: NetMode, seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        let now = Duration::ZERO;
        let net = SimNetwork::default();
        let mut sim = Self {
            setup: game.into_setup(),
            seed,
            rng,
            now,
            machines: Vec::new(),
            net,
            session_service: Default::default(),
            schedule: Vec::new(),
            replays_every_tick: false,
        };
        sim.start_server(mode, "/", Rng::with_seed(!seed));
        sim
    }

    /// Adds another dedicated server, which URLs reach by the name `host`. It starts in the map of
    /// `url`, such as `"/Harbour?game=ctf"`. [`client`](Self::client) gives its world.
    ///
    /// # Panics
    /// If `host` is no host name, or `url` names no map or mode of the game.
    #[track_caller]
    pub fn add_server(&mut self, host: &str, url: &str) -> ClientId {
        let name = expect(host.parse::<Url>(), host).host().to_owned();
        let rng = self.rng.fork();
        self.start_server(NetMode::DedicatedServer, url, rng);
        self.net.sites[self.net.acting].name = Some(name);
        ClientId(self.net.acting - 1)
    }

    #[track_caller]
    fn start_server(&mut self, mode: NetMode, url: &str, rng: Rng) {
        let setup = self.setup.clone();
        let to = expect(setup.resolve_map(url), url);
        let carried_state = self.add_site(Link::perfect(), rng);
        let port = (mode != NetMode::Standalone).then(|| expect(self.net.listen(PORT), url));
        let endpoint = Endpoint::host(setup.clone(), mode, to, &self.net, port, carried_state);
        self.machines.push((Machine::new(setup, endpoint), MachineClock::new(self.now)));
    }

    fn add_site(&mut self, link: Link, rng: Rng) -> CarriedState {
        let machine = self.machines.len();
        self.net.sites.push(SimHost::new(machine, Wire::new(link, rng)));
        self.net.acting = machine;
        let mut secrets = Rng::with_seed(self.seed.rotate_left(32) ^ machine as u64);
        CarriedState::new(Box::new(move || secrets.u128(..).to_le_bytes()))
    }

    /// The URL that the first server is joined by. Another's is its world's `join_url`.
    pub fn join_url(&self) -> String {
        let usual = || {
            SocketAddr::new(self.net.sites[FIRST].address.ip(), netcore_runtime::url::DEFAULT_PORT)
        };
        self.server_ref().local_addr().unwrap_or_else(usual).to_string()
    }

    /// Adds a client. It joins over the next steps.
    pub fn connect(&mut self, link: Link) -> ClientId {
        self.connect_with_options("", link)
    }

    /// Adds a client whose URL has these options, such as `"name=Al?team=red"`.
    ///
    /// # Panics
    /// If the options cannot be read.
    #[track_caller]
    pub fn connect_with_options(&mut self, options: &str, link: Link) -> ClientId {
        self.open(&format!("{}?{options}", self.join_url()), link)
    }

    /// Adds a client that runs another game, or another version of this one.
    pub fn connect_with(&mut self, game: Game, link: Link) -> ClientId {
        self.add_machine(game.into_setup(), &self.join_url(), link, false)
    }

    /// Adds a client that meets the conditions of a replay. It has no player, and unlike a recording
    /// it sees from the origin.
    pub fn connect_replay(&mut self, link: Link) -> ClientId {
        self.add_machine(self.setup.clone(), &self.join_url(), link, true)
    }

    /// Adds a machine that starts wherever a URL leads, as [`GameInstance::open`](crate::GameInstance::open)
    /// does: in a map of its own, listening or not, or on its way to any of the servers. Each
    /// connection that it ever makes has this link.
    ///
    /// # Panics
    /// If the URL cannot be read, or names no map or mode of the game.
    #[track_caller]
    pub fn open(&mut self, url: &str, link: Link) -> ClientId {
        self.add_machine(self.setup.clone(), url, link, false)
    }

    #[track_caller]
    fn add_machine(&mut self, setup: Setup, url: &str, link: Link, is_replay: bool) -> ClientId {
        let rng = self.rng.fork();
        let departure = expect(setup.resolve(url), url);
        let carried_state = self.add_site(link, rng);
        let is_joining = matches!(departure, Departure::Join(_));
        self.net.sites[self.net.acting].is_replay = is_replay;
        let mut machine =
            expect(Machine::open(setup, departure, carried_state, &mut self.net, self.now), url);
        // The connection has its number at once.
        for (other, _) in self.machines.iter_mut().filter(|_| is_joining) {
            if let Endpoint::Server(server, Some(port)) = other.endpoint_mut() {
                self.net.answer(*port, server, self.now);
            }
        }
        if let Endpoint::Client(client, line) = machine.endpoint_mut() {
            self.net.feed_client(line, client, self.now);
        }
        self.machines.push((machine, MachineClock::new(self.now)));
        ClientId(self.net.acting - 1)
    }

    /// Changes the address that servers see a client come from: at first 10.0.0.2 for the first, and
    /// so on. It counts for the logins that have not begun, so call it right after `connect`.
    pub fn set_address(&mut self, client: ClientId, address: SocketAddr) {
        self.net.sites[client.machine()].address = address;
        if let Some((port, connection)) = self.pipe(client).and_then(|pipe| pipe.accepted)
            && let Endpoint::Server(server, Some(open)) =
                self.machines[self.net.machine_of(port)].0.endpoint_mut()
            && *open == port
        {
            server.set_address(connection, address);
        }
    }
}
