//! `GameInstance` on real sockets, all on loopback.

use std::net::UdpSocket;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::transport::StartError;

use crate::connections::disconnects::reason_in;
use crate::probe::*;

const FRAME: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) fn with_pawns() -> Game {
    game().change_feed().on_join(|world, controller| {
        let pawn = world.spawn(probe("pawn"));
        world.possess(controller, pawn);
    })
}

/// Ticks every instance until `found` gives something.
#[track_caller]
pub(crate) fn tick_until<const N: usize, T>(
    mut instances: [&mut GameInstance; N],
    mut found: impl FnMut(&mut [&mut GameInstance; N]) -> Option<T>,
) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        for instance in instances.iter_mut() {
            instance.tick(FRAME);
        }
        if let Some(found) = found(&mut instances) {
            return found;
        }
        assert!(Instant::now() < deadline, "it did not happen in {PATIENCE:?}");
        std::thread::sleep(FRAME);
    }
}

#[track_caller]
pub(crate) fn pawn_of(server: &mut GameInstance, client: &mut GameInstance) -> NetRef<Probe> {
    tick_until([server, client], |[_, client]| {
        assert_eq!(client.disconnect_reason(), None);
        client.world().local_pawn()
    })
}

fn dedicated(game: Game) -> GameInstance {
    GameInstance::dedicated(game, "127.0.0.1:0").unwrap()
}

fn pair(game: Game) -> (GameInstance, GameInstance, NetRef<Probe>) {
    let mut server = dedicated(game.clone());
    let mut client = GameInstance::connect(game, &server.join_url().unwrap()).unwrap();
    let pawn = pawn_of(&mut server, &mut client);
    (server, client, pawn)
}

#[test]
fn a_dedicated_and_a_listen_server_each_play_with_a_client() {
    let listen = GameInstance::listen(with_pawns(), "127.0.0.1:0").unwrap();
    let servers = [
        (dedicated(with_pawns()), NetMode::DedicatedServer, 1),
        (listen, NetMode::ListenServer, 2),
    ];
    for (mut server, mode, players) in servers {
        let mut client = GameInstance::connect(with_pawns(), &server.join_url().unwrap()).unwrap();
        let pawn = pawn_of(&mut server, &mut client);
        react(server.world(), "pawn ask 1", |ctx| _ = ctx.rpc().tell(2));
        server.world().get_mut(pawn).unwrap().value = 3;
        client.world().rpc(pawn).ask(1);
        let answer = tick_until([&mut server, &mut client], |[_, client]| {
            client.world().get(pawn)?.calls.first().copied()
        });
        assert_eq!(answer, (2, 3));
        tick_until([&mut server, &mut client], |[s, c]| s.check_converged(c).ok());
        assert_eq!(
            (server.world().net_mode(), server.world().controllers().len()),
            (mode, players)
        );
        assert_eq!((client.world().net_mode(), client.join_url()), (NetMode::Client, None));
    }
}

#[test]
fn a_standalone_game_has_no_address_and_ends_play_when_it_stops() {
    let mut instance = GameInstance::standalone(with_pawns());
    instance.tick(FRAME);
    assert_eq!((instance.join_url(), instance.local_addr()), (None, None));
    instance.disconnect();
    assert_eq!(events(instance.world()).last().unwrap(), "pawn ends Disconnected");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn every_mode_runs_in_a_spawned_task() {
    let listen = GameInstance::listen(with_pawns(), "127.0.0.1:0").unwrap();
    for mut server in [dedicated(with_pawns()), listen] {
        let mut client = GameInstance::connect(with_pawns(), &server.join_url().unwrap()).unwrap();
        let serving = tokio::spawn(async move {
            let until_asked = |world: &mut World, _| {
                if events(world).contains(&"pawn ask 1".into()) {
                    ControlFlow::Break("asked")
                } else {
                    ControlFlow::Continue(())
                }
            };
            server.run(FRAME, until_asked).await
        });
        let playing = tokio::spawn(async move {
            let keep_asking = |world: &mut World, _| {
                if let Some(pawn) = world.local_pawn::<Probe>() {
                    world.rpc(pawn).ask(1);
                }
                ControlFlow::<()>::Continue(())
            };
            client.run(FRAME, keep_asking).await
        });
        let both = async { (serving.await.unwrap(), playing.await.unwrap()) };
        let results = tokio::time::timeout(PATIENCE, both).await.unwrap();
        assert_eq!(results, (Ok("asked"), Err(DisconnectReason::ServerShutdown(String::new()))));
    }

    let mut standalone = GameInstance::standalone(with_pawns());
    let first_frame = |world: &mut World, dt| ControlFlow::Break(world.elapsed() == dt);
    let playing = tokio::spawn(async move { standalone.run(FRAME, first_frame).await });
    assert_eq!(playing.await.unwrap(), Ok(true));
}

#[tokio::test]
async fn a_plain_loop_works_inside_a_runtime_that_it_blocks() {
    let (mut server, client, _) = pair(with_pawns());
    client.close();
    assert_eq!(tick_until([&mut server], |[it]| reason_in(it.world())), DisconnectReason::Left);
}

#[test]
fn instances_outlive_the_threads_that_made_them() {
    let (mut server, mut client, pawn) = std::thread::spawn(|| pair(with_pawns())).join().unwrap();
    server.world().rpc(pawn).tell(1);
    let moved = std::thread::spawn(move || {
        tick_until([&mut server, &mut client], |[_, it]| numbers(it.world(), pawn).pop())
    });
    assert_eq!(moved.join().unwrap(), 1);
}

#[test]
fn a_megabyte_crosses_in_each_direction() {
    let (mut server, mut client, pawn) = pair(with_pawns().bandwidth(None));
    let down = noise(1 << 20, 1);
    let up = noise(1 << 20, 2);
    server.world().get_mut(pawn).unwrap().set_blob(down.clone());
    client.world().rpc(pawn).upload(up.clone());
    tick_until([&mut server, &mut client], |[server, client]| {
        let has_up = server.world().get(pawn)?.payloads.first() == Some(&up);
        (has_up && client.world().get(pawn)?.blob == down).then_some(())
    });
}

#[test]
fn both_sides_learn_of_a_kick_a_leave_and_a_shutdown() {
    type Cause = fn(&mut GameInstance, &mut GameInstance, NetRef<Probe>);
    let cases: [(Cause, _); 5] = [
        (
            |server, _, _| server.shut_down("back at noon"),
            DisconnectReason::ServerShutdown("back at noon".into()),
        ),
        (
            |server, _, pawn| server.world().kick(pawn, "afk"),
            DisconnectReason::Kicked("afk".into()),
        ),
        (|_, client, _| client.disconnect(), DisconnectReason::Left),
        (|server, _, _| server.disconnect(), DisconnectReason::ServerShutdown(String::new())),
        (
            |_, client, pawn| _ = client.world().rpc(pawn).checked(0),
            DisconnectReason::ValidationFailed("Probe::checked".into()),
        ),
    ];
    for (cause, reason) in cases {
        let (mut server, mut client, pawn) = pair(with_pawns());
        cause(&mut server, &mut client, pawn);
        assert_eq!(tick_until([&mut server, &mut client], |[it, _]| reason_in(it.world())), reason);
        assert_eq!(
            tick_until([&mut server, &mut client], |[_, it]| it.disconnect_reason()),
            reason
        );
    }
}

#[test]
fn closing_or_dropping_an_instance_tells_the_other_side() {
    for end in [GameInstance::close, drop] {
        let (mut server, client, _) = pair(with_pawns());
        end(client);
        assert_eq!(tick_until([&mut server], |[it]| reason_in(it.world())), DisconnectReason::Left);

        let (server, mut client, _) = pair(with_pawns());
        end(server);
        let reason = tick_until([&mut client], |[it]| it.disconnect_reason());
        assert_eq!(reason, DisconnectReason::ServerShutdown(String::new()));
    }
}

#[test]
fn closing_delivers_the_last_reliable_call() {
    let (mut server, mut client, pawn) = pair(with_pawns());
    client.world().rpc(pawn).ask(1);
    client.close();
    tick_until([&mut server], |[it]| reason_in(it.world()));
    assert!(events(server.world()).contains(&"pawn ask 1".into()));
}

#[test]
fn a_client_that_stops_ticking_times_out() {
    let (mut server, mut client, _) = pair(with_pawns().timeout(Duration::from_secs(2)));
    assert_eq!(tick_until([&mut server], |[it]| reason_in(it.world())), DisconnectReason::TimedOut);
    assert_eq!(
        tick_until([&mut client], |[it]| it.disconnect_reason()),
        DisconnectReason::TimedOut
    );
}

#[test]
fn a_timeout_may_be_endless() {
    let (mut server, mut client, _) = pair(with_pawns().timeout(Duration::MAX));
    tick_until([&mut server, &mut client], |[server, client]| server.check_converged(client).ok());
}

#[test]
fn a_bad_url_and_a_port_in_use_fail_at_once_with_the_cause() {
    for (url, cause) in [("", "no host"), ("127.0.0.1:99999", "99999"), ("127.0.0.1?key=zz", "key")]
    {
        let error = GameInstance::connect(game(), url).unwrap_err();
        assert!(
            matches!(error, StartError::Url(_)) && error.to_string().contains(cause),
            "{error}"
        );
    }
    let holder = UdpSocket::bind("127.0.0.1:0").unwrap();
    let taken = holder.local_addr().unwrap();
    let error = GameInstance::dedicated(game(), taken).unwrap_err();
    assert!(matches!(error, StartError::PortInUse(address) if address == taken), "{error}");
}

#[test]
fn a_wrong_key_is_refused_and_no_key_is_let_in() {
    let mut server = dedicated(with_pawns());
    let other = dedicated(with_pawns());
    let address = server.local_addr().unwrap();
    let others_url = other.join_url().unwrap();
    let (_, others_key) = others_url.split_once("?key=").unwrap();
    let url = format!("{address}?key={others_key}");
    let mut client = GameInstance::connect(with_pawns(), &url).unwrap();
    let reason = tick_until([&mut server, &mut client], |[_, it]| it.disconnect_reason());
    assert_eq!((reason, server.world().drain_changes()), (DisconnectReason::WrongKey, vec![]));

    let mut client = GameInstance::connect(with_pawns(), &address.to_string()).unwrap();
    let pawn = pawn_of(&mut server, &mut client);
    assert!(server.world().contains(pawn));
}

#[test]
fn an_absent_server_is_named() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let game = game().timeout(Duration::from_millis(300));
    let mut client = GameInstance::connect(game, &address).unwrap();
    assert_eq!(client.disconnect_reason(), None);
    let reason = tick_until([&mut client], |[it]| it.disconnect_reason());
    assert!(
        matches!(&reason, DisconnectReason::Unreachable(text) if text.contains(&address)),
        "{reason}"
    );
}

#[test]
fn a_client_of_another_version_is_told_so() {
    let mut server = dedicated(game().version("1"));
    let mut client =
        GameInstance::connect(game().version("2"), &server.join_url().unwrap()).unwrap();
    let reason = tick_until([&mut server, &mut client], |[_, it]| it.disconnect_reason());
    assert!(
        matches!(&reason, DisconnectReason::Mismatch(text) if text.contains("version")),
        "{reason}"
    );
}

#[test]
fn a_level_may_take_longer_to_build_than_the_timeout() {
    let with_build_time = |time| {
        with_pawns()
            .timeout(Duration::from_secs(4))
            .level("slow", move |_| std::thread::sleep(time))
    };
    let mut server = dedicated(with_build_time(Duration::ZERO));
    let slow = with_build_time(Duration::from_millis(5500));
    let mut client = GameInstance::connect(slow, &server.join_url().unwrap()).unwrap();
    assert!(!client.is_connected() && !server.is_connected());
    let serving =
        std::thread::spawn(move || tick_until([&mut server], |[it]| reason_in(it.world())));

    tick_until([&mut client], |[it]| {
        assert_eq!(it.disconnect_reason(), None);
        it.is_connected().then_some(())
    });
    client.disconnect();
    assert!(!client.is_connected());
    client.close();
    assert_eq!(serving.join().unwrap(), DisconnectReason::Left);
}

#[test]
fn no_field_and_no_argument_crosses_the_socket_in_the_clear() {
    const SECRET: &[u8] = b"the same sixteen";
    let mut server = dedicated(with_pawns());
    let server_address = server.local_addr().unwrap();
    let relay = UdpSocket::bind("127.0.0.1:0").unwrap();
    relay.set_nonblocking(true).unwrap();
    let url = server.join_url().unwrap();
    let url = url.replace(&server_address.to_string(), &relay.local_addr().unwrap().to_string());
    let mut client = GameInstance::connect(with_pawns(), &url).unwrap();

    let mut seen = Vec::new();
    let mut client_address = None;
    let mut has_sent = false;
    tick_until([&mut server, &mut client], |[server, client]| {
        let mut datagram = [0; 2048];
        while let Ok((len, from)) = relay.recv_from(&mut datagram) {
            let to = if from == server_address { client_address? } else { server_address };
            client_address = client_address.or(Some(from));
            seen.extend_from_slice(&datagram[..len]);
            relay.send_to(&datagram[..len], to).unwrap();
        }
        let pawn = client.world().local_pawn::<Probe>()?;
        if !std::mem::replace(&mut has_sent, true) {
            server.world().get_mut(pawn).unwrap().set_blob(SECRET.repeat(8));
            client.world().rpc(pawn).upload(SECRET.repeat(8));
        }
        let has_field = !client.world().get(pawn)?.blob.is_empty();
        server.world().get(pawn)?.payloads.first().filter(|_| has_field).map(|_| ())
    });
    // Values are packed by the bit, so look at every offset.
    for shift in 0..8 {
        let byte = |pair: &[u8]| (u16::from_le_bytes([pair[0], pair[1]]) >> shift) as u8;
        let shifted: Vec<u8> = seen.windows(2).map(byte).collect();
        assert!(!shifted.windows(SECRET.len()).any(|bytes| bytes == SECRET));
    }
}
