//! Statistics, set against the bytes on the simulated wire and the link's settings.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore::{ConnectionStats, TypeStats};
use netcore_test_support::links::on_both_links;

#[derive(Replicate, Default)]
struct Radio {
    #[replicated]
    song: String,
    #[replicated]
    station: u8,
}

impl Actor for Radio {}

#[rpcs]
impl Radio {
    #[rpc(multicast)]
    fn jingle(&mut self, _text: String) {}

    #[rpc(server, reliable, any_client)]
    fn request(&mut self, _text: String) {}
}

fn game() -> Game {
    Game::new("stats").actor::<Radio>()
}

fn start(game: Game, link: Link, seed: u64, radios: usize) -> (Sim, ClientId) {
    let mut sim = Sim::dedicated(game, seed);
    let client = sim.connect(link);
    for _ in 0..radios {
        sim.server().spawn(Radio::default());
    }
    sim.settle();
    (sim, client)
}

/// Gives each radio a new song of 100 bytes in each frame.
fn play(sim: &mut Sim, frames: u32) {
    for _ in 0..frames {
        let song = format!("{:0100}", sim.now().as_millis());
        for (_, mut it) in sim.server().iter_mut::<Radio>() {
            it.song.clone_from(&song);
        }
        sim.step();
    }
}

fn of(sim: &Sim, client: ClientId) -> ConnectionStats {
    sim.stats().connection(sim.connection(client)).unwrap().clone()
}

fn radio_stats(sim: &Sim) -> TypeStats {
    sim.stats().of_type("Radio").unwrap().clone()
}

#[test]
fn bytes_and_packets_are_those_on_the_wire() {
    on_both_links(|link, seed| {
        let (mut sim, client) = start(game(), link, seed, 20);
        let (sender, packets) = std::sync::mpsc::channel();
        sim.intercept(client, move |direction, _| _ = sender.send(direction));
        let before = of(&sim, client);
        play(&mut sim, 60);
        let stats = of(&sim, client);
        let sent = packets.try_iter().filter(|&it| it == netcore::sim::Direction::ToClient).count();
        assert_eq!(stats.bytes_sent, sim.bytes_to(client));
        assert_eq!(stats.packets_sent - before.packets_sent, sent as u64);
        let received = stats.bytes_received as f64 / sim.bytes_from(client) as f64;
        assert!((0.7..=1.0).contains(&received), "{received}");
        assert!(sim.stats().types.is_empty(), "nobody asked for the details");
    });
}

#[test]
fn loss_and_ping_are_the_link_s() {
    for (latency, loss) in [(0, 0.0), (50, 0.05), (150, 0.2)] {
        let latency = Duration::from_millis(latency);
        let (mut sim, client) = start(game(), Link::perfect().latency(latency).loss(loss), 1, 20);
        play(&mut sim, 600);
        let stats = of(&sim, client);
        let lost = stats.packets_lost as f64 / stats.packets_sent as f64;
        assert!((lost - loss).abs() <= loss * 0.3, "{lost} for {loss}");
        assert!((f64::from(stats.loss) - loss).abs() <= loss * 0.7, "{stats:?}");
        assert!((2 * latency..=2 * (latency + Sim::FRAME)).contains(&stats.ping), "{stats:?}");
    }
}

#[test]
fn saturation_shows_when_actors_wait() {
    for (radios, is_saturated) in [(2, false), (30, true)] {
        let (mut sim, client) = start(game().bandwidth(Some(10_000)), Link::perfect(), 0, radios);
        let before = of(&sim, client);
        play(&mut sim, 150);
        let stats = of(&sim, client);
        let considered = stats.actors_considered - before.actors_considered;
        let sent = stats.actors_sent - before.actors_sent;
        assert_eq!((considered, stats.bandwidth), (150 * radios as u64, Some(10_000)));
        if is_saturated {
            assert!(stats.saturation > 0.95 && (400..=520).contains(&sent), "{stats:?}");
        } else {
            assert!(stats.saturation < 0.01 && sent == considered, "{stats:?}");
        }
    }
}

#[test]
fn actors_are_counted_as_the_client_has_them() {
    on_both_links(|link, seed| {
        let (mut sim, client) = start(game(), link, seed, 5);
        let radios = sim.server().refs::<Radio>();
        sim.server().set_dormancy(radios[0], Dormancy::DormantAll);
        sim.server().set_dormancy(radios[1], Dormancy::DormantAll);
        sim.server().destroy(radios[2]);
        sim.server().spawn_local(Radio::default());
        sim.settle();
        let stats = of(&sim, client);
        assert_eq!((stats.actors, stats.actors_dormant), (sim.client(client).actors().count(), 2));
    });
}

#[test]
fn the_costs_of_types_fields_and_calls_add_up() {
    let (mut sim, first) = start(game().detailed_stats(), Link::perfect(), 0, 10);
    let second = sim.connect(Link::perfect());
    sim.settle();
    let radio = sim.server().refs::<Radio>()[0];
    let on_the_wire = |sim: &Sim| sim.bytes_to(first) + sim.bytes_to(second);
    let before = on_the_wire(&sim);
    for _ in 0..50 {
        sim.server().rpc(radio).jingle("j".repeat(200));
        sim.client(second).rpc(radio).request("r".repeat(40));
        play(&mut sim, 1);
    }
    sim.settle();

    let stats = radio_stats(&sim);
    let field = |name| stats.fields.iter().find(|it| it.name == name).unwrap();
    let rpc = |name| stats.rpcs.iter().find(|it| it.name == name).unwrap();
    assert_eq!(
        [stats.updates, field("song").updates, field("station").updates],
        [1_020, 1_020, 20]
    );
    assert!((100_000..103_000).contains(&field("song").bytes), "{stats:?}");
    assert_eq!((rpc("jingle").calls_sent, rpc("request").calls_received), (100, 50));
    assert!((2_000..2_200).contains(&rpc("request").bytes_received));
    let share =
        (stats.bytes + rpc("jingle").bytes_sent) as f64 / (on_the_wire(&sim) - before) as f64;
    assert!((0.93..1.0).contains(&share), "{share}");

    let table = sim.stats().to_string();
    assert!(["player 2", "Radio", ".song", "jingle()"].iter().all(|it| table.contains(it)));
    let mut rows = table.lines().skip_while(|line| !line.starts_with("type")).skip(1);
    assert!(rows.clone().next().unwrap().starts_with("Radio"), "{table}");
    assert!(rows.all(|row| row.split_whitespace().nth(1) != Some("0")), "{table}");
}

#[test]
fn only_what_leaves_is_counted_on_a_full_connection() {
    let game = game().detailed_stats().bandwidth(Some(10_000));
    let (mut sim, client) = start(game, Link::perfect(), 0, 30);
    let radio = sim.server().refs::<Radio>()[0];
    play(&mut sim, 150);
    let share = radio_stats(&sim).bytes as f64 / sim.bytes_to(client) as f64;
    assert!((0.85..1.0).contains(&share), "{share}");

    for _ in 0..60 {
        sim.server().rpc(radio).jingle("j".repeat(900));
        sim.step();
    }
    assert!((30..45).contains(&of(&sim, client).calls_dropped));
}
