//! A small game with an inspector, and a way to ask it while it runs.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread;
use std::time::Duration;

use netcore::inspector::Inspector;
use netcore::prelude::*;
use netcore::replay::Recording;
use netcore::sim::{ClientId, Link, Sim};
use serde_json::Value;

pub(crate) const MARKUP: &str = "<script>document.title=1</script><img src=x onerror=alert(1)>";

#[derive(Replicate, Default)]
pub(crate) struct Hero {
    #[replicated(location)]
    pub(crate) at: Vec3,
    #[replicated]
    pub(crate) health: u16,
    #[replicated(cond = OwnerOnly)]
    pub(crate) ammo: u8,
    #[replicated]
    pub(crate) motto: String,
}

impl Actor for Hero {}

#[rpcs]
impl Hero {
    #[rpc(server, reliable)]
    pub(crate) fn boast(&mut self, motto: String) {
        self.motto = motto;
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Sword {
    #[replicated]
    pub(crate) notches: Vec<u32>,
}

impl Subobject for Sword {}

#[derive(Replicate, Default)]
pub(crate) struct Tree {
    #[replicated(location)]
    pub(crate) at: Vec3,
    #[replicated]
    pub(crate) apples: u32,
}

impl Actor for Tree {
    fn settings() -> ActorSettings {
        ActorSettings::new().dormancy(Dormancy::DormantAll)
    }
}

/// The first hero stands at the origin, and each later one 20,000 further along x.
pub(crate) fn game() -> Game {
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
pub(crate) struct Village {
    pub(crate) sim: Sim,
    pub(crate) address: SocketAddr,
    pub(crate) players: [ClientId; 2],
    pub(crate) heroes: [NetRef<Hero>; 2],
}

impl Village {
    pub(crate) fn new() -> Self {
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

    /// Trees in rows of 250, out of everyone's sight. Each has as many apples as there are trees before it.
    pub(crate) fn plant(&mut self, trees: u32) {
        for apples in 0..trees {
            let at = Vec3::new((apples % 250) as f32, (100 + apples / 250) as f32, 0.0) * 400.0;
            self.sim.server().spawn(Tree { at, apples });
        }
    }

    pub(crate) fn get(&mut self, path: &str) -> Answer {
        let address = self.address;
        while_running(|| self.sim.step(), || get(address, path))
    }

    #[track_caller]
    pub(crate) fn json(&mut self, path: &str) -> Value {
        self.get(&format!("/api/v1/{path}")).json()
    }
}

/// A replay of ten seconds. After each, the first hero loses 10 health and is thrown 100 along x. At
/// the end it is destroyed.
pub(crate) fn recorded_duel(name: &str) -> (Vec<u8>, NetRef<Hero>) {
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

pub(crate) fn inspector() -> Inspector {
    Inspector::bind("127.0.0.1:0").unwrap()
}

/// An id as the inspector's URLs have it.
pub(crate) fn id(object: impl Into<NetId>) -> String {
    object.into().to_string().replace('#', "")
}

/// Runs frames until `work` is done.
pub(crate) fn while_running<T: Send>(
    mut frame: impl FnMut(),
    work: impl FnOnce() -> T + Send,
) -> T {
    thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            frame();
            thread::sleep(Duration::from_millis(1));
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: String,
}

impl Answer {
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

pub(crate) fn get(address: SocketAddr, path: &str) -> Answer {
    send(address, format!("GET {path} HTTP/1.1\r\nHost: {address}\r\n\r\n"))
}

pub(crate) fn send(address: SocketAddr, request: impl AsRef<[u8]>) -> Answer {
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
