//! Channels of reliable calls, and the progress of large calls.

use std::time::Duration;

use fastrand::Rng;
use netcore::CallProgress;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::seeds::seeds;

/// Each call that has run here: its channel and its number.
#[derive(Replicate, Default)]
struct Radio {
    #[replicated]
    beat: u32,
    heard: Vec<(&'static str, u32)>,
}

impl Actor for Radio {}

#[rpcs]
impl Radio {
    #[rpc(multicast, reliable)]
    fn ping(&mut self, number: u32) {
        self.heard.push(("", number));
    }

    #[rpc(multicast, reliable, channel = "download")]
    fn download(&mut self, number: u32, _bytes: Vec<u8>) {
        self.heard.push(("download", number));
    }

    #[rpc(multicast, reliable, channel = "music")]
    fn music(&mut self, number: u32, _bytes: Vec<u8>) {
        self.heard.push(("music", number));
    }

    #[rpc(server, reliable, any_client, channel = "download")]
    fn upload(&mut self, ctx: &mut Ctx<Self>, number: u32, _bytes: Vec<u8>) {
        self.heard.push(("upload", number));
        ctx.insert_resource(Uploaded);
    }

    #[rpc(server, reliable, any_client, rate = 1, channel = "chat")]
    fn say(&mut self, number: u32) {
        self.heard.push(("chat", number));
    }

    #[rpc(server, reliable, any_client)]
    fn buy(&mut self, number: u32) {
        self.heard.push(("buy", number));
    }
}

struct Uploaded;

fn start(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Radio>) {
    let game = Game::new("radio").actor::<Radio>().map("A", Map::new()).map("B", Map::new());
    let mut sim = Sim::dedicated(game, seed);
    let client = sim.connect(link);
    let radio = sim.server().spawn(Radio::default());
    sim.settle();
    (sim, client, radio)
}

fn heard(world: &World, radio: NetRef<Radio>, channel: &str) -> Vec<u32> {
    let all = world.get(radio).unwrap().heard.iter();
    all.filter(|(on, _)| *on == channel).map(|&(_, number)| number).collect()
}

/// How many frames a small call takes to a client, each of `count` times.
fn ping_frames(sim: &mut Sim, client: ClientId, radio: NetRef<Radio>, count: u32) -> Vec<u32> {
    let ping = |_| {
        let before = heard(sim.client(client), radio, "").len();
        sim.server().get_mut(radio).unwrap().beat += 1;
        sim.server().rpc(radio).ping(0);
        let frames = (1..).find(|_| {
            sim.step();
            heard(sim.client(client), radio, "").len() > before
        });
        frames.unwrap()
    };
    (0..count).map(ping).collect()
}

#[test]
fn a_small_call_beside_a_download_is_at_most_a_frame_late() {
    for link in [Link::perfect(), Link::perfect().latency(Duration::from_millis(50))] {
        let (mut sim, client, radio) = start(link, 0);
        let alone = ping_frames(&mut sim, client, radio, 1)[0];
        sim.server().rpc(radio).download(0, vec![7; 1_000_000]);
        let beside = ping_frames(&mut sim, client, radio, 100);
        assert!(beside.iter().all(|&frames| frames <= alone + 1), "{alone}: {beside:?}");
        assert!(heard(sim.client(client), radio, "download").is_empty());
        sim.settle();
        assert_eq!(heard(sim.client(client), radio, "download"), [0]);
    }
}

#[test]
fn a_call_that_waits_for_its_rate_holds_up_only_its_channel() {
    let (mut sim, client, radio) = start(Link::perfect(), 0);
    for number in 0..3 {
        sim.client(client).rpc(radio).say(number);
    }
    sim.client(client).rpc(radio).buy(0);
    sim.run_for(Duration::from_millis(50));
    assert_eq!(heard(sim.server(), radio, "buy"), [0]);
    assert!(heard(sim.server(), radio, "chat").len() < 3);
    sim.settle();
    assert_eq!(heard(sim.server(), radio, "chat"), [0, 1, 2]);
}

#[test]
fn each_channel_keeps_its_order_under_loss() {
    for seed in seeds(4) {
        let (mut sim, client, radio) = start(bad(), seed);
        let mut rng = Rng::with_seed(seed);
        for number in 0..60 {
            let mut bytes = || vec![7; rng.usize(..3000)];
            sim.server().get_mut(radio).unwrap().beat += 1;
            sim.server().rpc(radio).download(number, bytes());
            sim.server().rpc(radio).ping(number);
            sim.server().rpc(radio).music(number, bytes());
            sim.client(client).rpc(radio).upload(number, bytes());
            sim.client(client).rpc(radio).buy(number);
            sim.step();
        }
        sim.settle();
        for channel in ["", "download", "music"] {
            assert!(heard(sim.client(client), radio, channel).into_iter().eq(0..60), "seed {seed}");
        }
        for channel in ["upload", "buy"] {
            assert!(heard(sim.server(), radio, channel).into_iter().eq(0..60), "seed {seed}");
        }
    }
}

#[test]
fn channels_get_equal_shares_whatever_the_size_of_their_calls() {
    let (mut sim, client, radio) = start(Link::perfect(), 0);
    sim.server().rpc(radio).download(0, vec![7; 900_000]);
    for number in 0..9000 {
        sim.server().rpc(radio).music(number, vec![7; 90]);
    }
    sim.run_for(Duration::from_secs(5));
    let world = sim.client(client);
    let download = world.call_progress()[0].done as f64;
    let music = heard(world, radio, "music").len() as f64 * 100.0;
    assert!(download > 150_000.0 && (0.9..1.1).contains(&(music / download)), "{music} {download}");
}

#[test]
fn both_ends_see_the_progress_of_a_large_call() {
    on_both_links(|link, seed| {
        let (mut sim, client, radio) = start(link, seed);
        sim.server().rpc(radio).download(0, vec![7; 150_000]);
        sim.client(client).rpc(radio).upload(0, vec![7; 150_000]);
        let mut on_server: Vec<CallProgress> = Vec::new();
        let mut on_client: Vec<CallProgress> = Vec::new();
        sim.run_until(|sim| {
            on_server.extend(sim.server_ref().call_progress());
            on_client.extend(sim.client_ref(client).call_progress());
            sim.pending().is_none()
        });
        let connection = Some(sim.connection(client));
        for (seen, rpc, is_outgoing, connection) in [
            (&on_server, "download", true, connection),
            (&on_server, "upload", false, connection),
            (&on_client, "download", false, None),
            (&on_client, "upload", true, None),
        ] {
            let seen: Vec<_> = seen.iter().filter(|it| it.rpc == rpc).collect();
            assert!(seen.len() > 10 && seen.is_sorted_by_key(|it| it.done), "{rpc}");
            assert!(seen[0].fraction() < 0.5 && seen[seen.len() - 1].fraction() > 0.5, "{rpc}");
            for it in seen {
                assert_eq!((it.target, it.channel), (radio.id(), Some("download")));
                assert_eq!((it.is_outgoing, it.connection), (is_outgoing, connection));
                assert!((150_000..150_050).contains(&it.total));
            }
        }
        sim.step();
        assert!(sim.server().call_progress().is_empty());
        assert!(sim.client(client).call_progress().is_empty());
    });
}

#[test]
fn a_target_outlives_its_calls_in_every_channel() {
    on_both_links(|link, seed| {
        let (mut sim, client, radio) = start(link, seed);
        sim.server().rpc(radio).download(0, vec![7; 100_000]);
        sim.server().rpc(radio).ping(0);
        sim.server().destroy(radio);
        sim.run_until(|sim| heard(sim.client(client), radio, "download") == [0]);
        sim.settle();
        assert!(!sim.client(client).contains(radio));
    });
}

#[test]
fn travel_and_leaving_wait_for_the_channels_which_open_again_in_the_next_map() {
    on_both_links(|link, seed| {
        let (mut sim, client, radio) = start(link, seed);
        sim.server().rpc(radio).download(0, vec![7; 8000]);
        sim.client(client).rpc(radio).upload(0, vec![7; 8000]);
        sim.server().server_travel("B").unwrap();
        let [mut has_downloaded, mut has_uploaded] = [false; 2];
        sim.run_until(|sim| {
            let has = |world: &World| world.get(radio).is_some_and(|it| !it.heard.is_empty());
            has_downloaded |= has(sim.client_ref(client));
            has_uploaded |= sim.server_ref().resource::<Uploaded>().is_some();
            sim.client_ref(client).map_name() == Some("B")
        });
        assert!(has_downloaded && has_uploaded, "seed {seed}");

        let radio = sim.server().spawn(Radio::default());
        sim.settle();
        sim.client(client).rpc(radio).upload(1, vec![7; 3000]);
        sim.disconnect(client);
        sim.run_for(Duration::from_secs(3));
        assert_eq!(heard(sim.server(), radio, "upload"), [1], "seed {seed}");
    });
}
