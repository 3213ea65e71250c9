//! Links that follow a capacity trace.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim, Trace};

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

#[derive(Replicate, Default)]
struct Inbox {
    letters: usize,
}

impl Actor for Inbox {}

#[rpcs]
impl Inbox {
    #[rpc(multicast)]
    fn deliver(&mut self, _padding: Vec<u8>) {
        self.letters += 1;
    }

    #[rpc(server, any_client)]
    fn reply(&mut self, _padding: Vec<u8>) {
        self.letters += 1;
    }
}

/// Sends unreliable calls with no budget, so that only the link decides what arrives and when.
struct Post {
    sim: Sim,
    client: ClientId,
    inbox: NetRef<Inbox>,
}

impl Post {
    /// The link is set at 10 s, which is a whole number of repeats of each trace here.
    fn over(link: Link) -> Self {
        let mut sim = Sim::dedicated(Game::new("post").actor::<Inbox>().bandwidth(None), 1);
        let client = sim.connect(Link::perfect());
        let inbox = sim.server().spawn(Inbox::default());
        sim.settle();
        let mut post = Self { sim, client, inbox };
        post.sim.step_by(ms(10_000) - post.sim.now());
        post.sim.set_link(client, link);
        post
    }

    /// Sends one letter in a packet of its own, which takes a millisecond.
    fn send(&mut self, bytes: usize) {
        self.sim.server().rpc(self.inbox).deliver(vec![7; bytes]);
        self.sim.step_by(ms(1));
    }

    /// How many letters the client has, this long after the link was set.
    fn received_by(&mut self, time: Duration) -> usize {
        while self.sim.now() < ms(10_000) + time {
            self.sim.step_by(ms(1));
        }
        self.sim.client(self.client).get(self.inbox).unwrap().letters
    }
}

fn downlink(text: &str) -> Link {
    Link::perfect().trace(Direction::ToClient, Trace::parse(text).unwrap().leak())
}

#[test]
fn a_packet_waits_for_an_opportunity_and_then_for_the_latency() {
    let mut post = Post::over(downlink("200\n1000").latency(ms(30)));
    post.send(100);
    assert_eq!(post.received_by(ms(229)), 0);
    assert_eq!(post.received_by(ms(230)), 1);
}

#[test]
fn small_packets_share_an_opportunity_and_one_that_does_not_fit_ends_in_the_next() {
    let mut post = Post::over(downlink("100\n200\n1000"));
    for _ in 0..7 {
        post.send(400);
    }
    // The fourth begins in the first opportunity, so the second has room for three more.
    assert_eq!(post.received_by(ms(199)), 3);
    assert_eq!(post.received_by(ms(200)), 7);
}

#[test]
fn opportunities_are_not_saved_up_and_the_trace_repeats() {
    let mut post = Post::over(downlink("10\n20\n30\n100"));
    assert_eq!(post.received_by(ms(40)), 0);
    for _ in 0..4 {
        post.send(800);
    }
    let received = [99, 100, 110, 120].map(|time| post.received_by(ms(time)));
    assert_eq!(received, [0, 1, 3, 4]);
}

#[test]
fn a_full_queue_drops_packets() {
    for (queue, expected) in [(ms(2_000), 12), (ms(250), 4)] {
        let mut post = Post::over(downlink("100").queue(queue));
        for _ in 0..12 {
            post.send(800);
        }
        assert_eq!(post.received_by(ms(2_000)), expected, "with a queue of {queue:?}");
    }
}

#[test]
fn a_trace_takes_the_place_of_the_bandwidth_in_its_direction_alone() {
    let mut post = Post::over(downlink("10").bandwidth(2_000));
    post.sim.client(post.client).rpc(post.inbox).reply(vec![7; 800]);
    post.send(800);
    assert_eq!(post.received_by(ms(10)), 1);

    // The server has also run its own multicast.
    for (time, expected) in [(ms(350), 1), (ms(600), 2)] {
        post.received_by(time);
        assert_eq!(post.sim.server().get(post.inbox).unwrap().letters, expected);
    }
}

#[test]
fn another_trace_takes_over_behind_what_is_queued() {
    let mut post = Post::over(downlink("1"));
    post.send(100);
    post.sim.set_link(post.client, downlink("500"));
    post.send(100);
    post.sim.set_link(post.client, downlink("1"));
    post.send(100);
    assert_eq!(post.received_by(ms(499)), 1);
    assert_eq!(post.received_by(ms(500)), 3);
}

#[derive(Replicate, Default)]
struct Sign {
    #[replicated]
    text: String,
}

impl Actor for Sign {}

#[test]
fn a_client_joins_and_converges_through_outages_and_loss() {
    let bursts: String = (0..40).map(|n| format!("{}\n", n * 10)).collect();
    let trace = Trace::parse(bursts + "1500").unwrap().leak();
    let link = Link::perfect().latency(ms(30)).jitter(ms(20)).loss(0.1).queue(ms(300));
    let link = link.trace(Direction::ToClient, trace).trace(Direction::ToServer, trace);
    for seed in 0..4 {
        let mut sim = Sim::dedicated(Game::new("signs").actor::<Sign>(), seed);
        let client = sim.connect(link);
        for number in 0..100 {
            sim.server().spawn(Sign { text: format!("{number:0500}") });
        }
        sim.settle();
        assert_eq!(sim.client(client).iter::<Sign>().count(), 100);
        sim.assert_converged();
    }
}

#[test]
fn capacity_counts_both_opportunities_where_two_repeats_meet() {
    let trace = Trace::parse("0\n40\n100").unwrap();
    assert_eq!(trace.capacity(ms(0)..ms(100)), 3_000);
    assert_eq!(trace.capacity(ms(100)..ms(101)), 3_000);
    assert_eq!(trace.capacity(Duration::from_micros(100_001)..ms(140)), 0);
    assert_eq!(trace.capacity(ms(300)..ms(100)), 0);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = Trace::parse("0\n7\n7\n120\n").unwrap();
    let windows = "\u{feff}0\r\n7\r\n7\r\n120\r\n";
    let files: [Vec<u8>; 5] = [
        "0\n7\n7\n120".into(),
        "\n0\n\n 7\t\n7 \n120\n\n  \n".into(),
        windows.into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("link.down");
    for bytes in files {
        std::fs::write(&path, &bytes).unwrap();
        assert_eq!(Trace::open(&path).unwrap(), clean, "{bytes:?}");
    }
}

#[test]
fn a_malformed_trace_is_an_error_with_its_line() {
    let cases = [
        ("", 1, "it is empty"),
        ("\n \n", 1, "it is empty"),
        ("1\n\n2.5\n", 3, "\"2.5\" is not a time"),
        ("1\r\n-2\r\n", 2, "\"-2\" is not a time"),
        ("4294967296", 1, "from 0 to 4294967295"),
        ("5\n9\n8\n", 3, "8 ms is earlier than the 9 ms"),
        ("0\n0\n\n", 2, "it ends at 0 ms"),
    ];
    for (text, line, cause) in cases {
        let error = Trace::parse(text).unwrap_err();
        let message = error.to_string();
        assert_eq!(error.line(), Some(line), "{message}");
        assert!(message.starts_with(&format!("line {line} of the trace: ")), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_missing_and_an_oversized_file_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("link.down");
    let error = Trace::open(&path).unwrap_err();
    assert_eq!(error.line(), None);
    assert!(error.to_string().contains("link.down: it cannot be read"), "{error}");

    std::fs::write(&path, "1\n2\n").unwrap();
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_len(Trace::MAX_BYTES as u64 + 1).unwrap();
    let error = Trace::open(&path).unwrap_err();
    assert_eq!(error.line(), Some(3));
    assert!(error.to_string().contains("link.down: it goes past the limit of 64 MiB"), "{error}");
}
