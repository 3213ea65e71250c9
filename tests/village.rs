//! A small game with an inspector, and an HTTP client that queries it while it runs. The test
//! targets `inspector` and `chromium` share it.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread;
use std::time::Duration;

use netcore::inspector::Inspector;
use netcore::prelude::*;
use netcore::replay::Recording;
use netcore::sim::{ClientId, Link, Sim};
use serde_json::Value;

/// Text that runs a script if a page shows it without escaping.
pub const MARKUP: &str = "<script>document.title=1</script><img src=x onerror=alert(1)>";

/// A player's pawn.
#[derive(Replicate, Default)]
pub struct Hero {
    /// Its location.
    #[replicated(location)]
    pub at: Vec3,
    /// A field that every client gets.
    #[replicated]
    pub health: u16,
    /// A field that only the owner gets.
    #[replicated(cond = OwnerOnly)]
    pub ammo: u8,
    /// Text that a player chooses.
    #[replicated]
    pub motto: String,
}

impl Actor for Hero {}

#[rpcs]
impl Hero {
    /// Sets the motto.
    #[rpc(server, reliable)]
    pub fn boast(&mut self, motto: String) {
        self.motto = motto;
    }
}

/// A subobject.
#[derive(Replicate, Default)]
pub struct Sword {
    /// A field that holds a list.
    #[replicated]
    pub notches: Vec<u32>,
}

impl Subobject for Sword {}

/// A dormant actor.
#[derive(Replicate, Default)]
pub struct Tree {
    /// Its location.
    #[replicated(location)]
    pub at: Vec3,
    /// A number that tells the trees apart.
    #[replicated]
    pub apples: u32,
}

impl Actor for Tree {
    fn settings() -> ActorSettings {
        ActorSettings::new().dormancy(Dormancy::DormantAll)
    }
}

/// The first hero stands at the origin, and each later one 20,000 further along x.
pub fn game() -> Game {
    Game::new("village")
        .actor::<Hero>()
        .actor::<Tree>()
        .subobject::<Sword>()
        .map("Green", Map::new())
        .map("Mill", Map::new())
        .default_map("Green")
        .relevancy_grace(Duration::ZERO)
        .on_join(|world, player| {
            let at = Vec3::X * 20_000.0 * world.iter::<Hero>().count() as f32;
            let hero = world.spawn(Hero { at, health: 100, ammo: 30, motto: String::new() });
            world.possess(player, hero);
        })
}

/// Ada is connection 1. Connection 2 has markup for a name, and a slow link that loses packets.
pub struct Village {
    /// The server and its two clients.
    pub sim: Sim,
    /// Where the inspector listens.
    pub address: SocketAddr,
    /// The clients, in the order of their connections.
    pub players: [ClientId; 2],
    /// The pawn of each client.
    pub heroes: [NetRef<Hero>; 2],
}

impl Village {
    /// Starts the server, joins both players, and runs for a second.
    #[allow(clippy::new_without_default, reason = "it binds a socket and plays a game")]
    pub fn new() -> Self {
        let mut sim = Sim::dedicated(game(), 1);
        let inspector = inspector();
        let address = inspector.local_addr();
        sim.set_inspector(inspector);
        let slow = Link::perfect().latency(Duration::from_millis(100)).loss(0.2);
        let markup: String = MARKUP.bytes().map(|byte| format!("%{byte:02X}")).collect();
        let players = [("Ada", Link::perfect()), (markup.as_str(), slow)].map(|(name, link)| {
            let player = sim.connect_with_options(&format!("name={name}"), link);
            sim.settle();
            player
        });
        let heroes = players.map(|player| sim.client(player).local_pawn::<Hero>().unwrap());
        sim.run_for(Duration::from_secs(1));
        Self { sim, address, players, heroes }
    }

    /// Spawns trees in rows of 250, out of everyone's sight. Each has as many apples as there are
    /// trees before it.
    pub fn plant(&mut self, trees: u32) {
        for apples in 0..trees {
            let at = Vec3::new((apples % 250) as f32, (100 + apples / 250) as f32, 0.0) * 400.0;
            self.sim.server().spawn(Tree { at, apples });
        }
    }

    /// Sends a GET request to the inspector, and runs frames until it is answered.
    pub fn get(&mut self, path: &str) -> Answer {
        let address = self.address;
        while_running(|| self.sim.step(), || get(address, path))
    }

    /// Gets a route of the JSON API, and expects it to succeed.
    #[track_caller]
    pub fn json(&mut self, path: &str) -> Value {
        self.get(&format!("/api/v1/{path}")).json()
    }
}

/// A replay of ten seconds. After each, the first hero loses 10 health and is thrown 100 along x.
/// At the end it is destroyed.
pub fn recorded_duel(name: &str) -> (Vec<u8>, NetRef<Hero>) {
    let path = std::env::temp_dir().join(format!("inspector-{name}-{}.replay", std::process::id()));
    let Village { mut sim, heroes: [hero, _], .. } = Village::new();
    let recording = Recording::start(sim.server(), &path).unwrap();
    for _ in 0..10 {
        sim.run_for(Duration::from_secs(1));
        sim.server().get_mut(hero).unwrap().health -= 10;
        sim.server().get_mut(hero).unwrap().at.x += 100.0;
    }
    sim.server().destroy(hero);
    sim.step();
    recording.finish().unwrap();
    let file = std::fs::read(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    (file, hero)
}

/// An inspector on a free loopback port.
pub fn inspector() -> Inspector {
    Inspector::bind("127.0.0.1:0").unwrap()
}

/// An id as the inspector's URLs have it.
pub fn id(object: impl Into<NetId>) -> String {
    object.into().to_string().replace('#', "")
}

/// Runs frames until `work` is done.
pub fn while_running<T: Send>(mut frame: impl FnMut(), work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            frame();
            thread::sleep(Duration::from_millis(1));
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// An HTTP response.
#[derive(Debug)]
pub struct Answer {
    /// The status code.
    pub status: u16,
    /// The status line and the headers.
    pub head: String,
    /// What follows the headers.
    pub body: String,
}

impl Answer {
    /// Parses the body. Panics unless the status is 200.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

/// Sends a GET request, and waits for the response.
pub fn get(address: SocketAddr, path: &str) -> Answer {
    send(address, format!("GET {path} HTTP/1.1\r\nHost: {address}\r\n\r\n"))
}

/// Sends `request` byte for byte, and waits for the response.
pub fn send(address: SocketAddr, request: impl AsRef<[u8]>) -> Answer {
    let mut stream = TcpStream::connect(address).unwrap();
    let mut bytes = Vec::new();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    // A refusal may end in a reset.
    _ = stream.write_all(request.as_ref());
    _ = stream.read_to_end(&mut bytes);
    let text = String::from_utf8(bytes).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").expect("no answer");
    Answer { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
}
