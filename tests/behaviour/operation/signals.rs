//! A server in a process of its own, which is asked to stop.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use netcore::StopSignal;
use netcore::prelude::*;
use netcore::replay::{Recording, Replay};

use crate::connections::sockets::{tick_until, with_pawns};

const NAME: &str = "operation::signals::a_signal_ends_a_server_in_good_order";
/// Set in the server's process: where it records.
const REPLAY: &str = "NETCORE_TEST_REPLAY";
const FRAME: Duration = Duration::from_millis(5);

fn serve(replay: &str) {
    let stop = StopSignal::install().unwrap();
    let deadline = Instant::now() + FRAME * 6000;
    let mut server = GameInstance::dedicated(with_pawns(), "127.0.0.1:0").unwrap();
    let _recording = Recording::start(server.world(), replay).unwrap();
    eprintln!("{}", server.join_url().unwrap());
    // The deadline ends this process if the test has failed without it.
    let is_over = || stop.is_raised() || Instant::now() > deadline;
    if replay.ends_with("TERM") {
        while !is_over() {
            server.tick(FRAME);
            std::thread::sleep(FRAME);
        }
    } else {
        let running = server.run(FRAME, |_, _| {
            if is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        tokio::runtime::Runtime::new().unwrap().block_on(running).unwrap();
    }
    assert!(stop.is_raised());
    server.shut_down("back\x1b soon");
    server.close();
}

#[test]
fn a_signal_ends_a_server_in_good_order() {
    if let Ok(replay) = std::env::var(REPLAY) {
        return serve(&replay);
    }
    let folder = tempfile::tempdir().unwrap();
    for signal in ["TERM", "INT"] {
        let replay = folder.path().join(signal);
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([NAME, "--exact", "--nocapture"]).env(REPLAY, &replay);
        let mut server = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(server.stderr.take().unwrap()).lines();
        let url = lines.next().unwrap().unwrap();
        let mut client = GameInstance::connect(with_pawns(), &url).unwrap();
        tick_until([&mut client], |[it]| it.is_connected().then_some(()));

        let kill = format!("kill -{signal} {}", server.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let reason = tick_until([&mut client], |[it]| it.disconnect_reason());
        assert_eq!(reason.to_string(), "the server shut down: back\u{fffd} soon");
        assert!(server.wait().unwrap().success());
        assert!(Replay::open(&replay).unwrap().is_complete());
    }
}
