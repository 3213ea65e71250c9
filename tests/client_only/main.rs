//! `--cfg netcore_client_only`: what it leaves out of a binary, and what such a client can do.

// One source is compiled twice on purpose: here in full, and in `stripped/` with the cfg. A crate
// is built with one set of cfgs, so the two cannot share it as a dependency.
#[allow(dead_code, reason = "only the binaries play")]
#[path = "game.rs"]
mod full;

use std::process::{Command, Stdio};
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore::transport::{PeerId, StartError, Transport, TransportEvent};
use netcore_stripped_game::game as stripped;

const FULL_CLIENT: &str = env!("CARGO_BIN_EXE_full-client");
const STRIPPED_CLIENT: &str = env!("CARGO_BIN_EXE_stripped-client");

fn refusal() -> TravelError {
    TravelError::ClientOnly("Vault::open".into())
}

fn joined() -> (Sim, ClientId, NetRef<stripped::Vault>) {
    let mut sim = Sim::dedicated(full::game(), 1);
    let client = sim.connect_with(stripped::game(), Link::perfect().loss(0.2));
    sim.run_for(Duration::from_secs(3));
    let vault = sim.client(client).single().unwrap();
    (sim, client, vault)
}

#[test]
fn server_code_is_in_the_full_binary_and_not_in_the_stripped_one() {
    let [full, stripped] = [FULL_CLIENT, STRIPPED_CLIENT]
        .map(|path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned());
    for place in ["body", "validator", "helper", "default-body", "override"] {
        let secret = format!("secret-of-the-{place}");
        assert!(full.contains(&secret), "the full binary lacks {secret}");
    }
    assert!(!stripped.contains("secret-of-the-"));
    for text in ["text-of-the-kept-body", "text-of-the-multicast"] {
        assert!(stripped.contains(text), "the stripped binary lacks {text}");
    }
}

#[test]
fn the_stripped_binary_joins_a_full_server_and_its_call_runs() {
    let mut server = GameInstance::dedicated(full::game(), "127.0.0.1:0").unwrap();
    let mut command = Command::new(STRIPPED_CLIENT);
    let mut client =
        command.arg(server.join_url().unwrap()).stdout(Stdio::piped()).spawn().unwrap();
    let frame = Duration::from_millis(5);
    while client.try_wait().unwrap().is_none() {
        server.tick(frame);
        std::thread::sleep(frame);
    }
    let printed = String::from_utf8(client.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(printed.trim(), "sesame: secret-of-the-body, secret-of-the-helper");
}

#[test]
fn the_schema_is_unchanged() {
    let schema = stripped::game().schema().to_string();
    assert_eq!(schema, full::game().schema().to_string());
    assert!(schema.contains("validate, rate = 50"), "{schema}");
}

#[test]
fn the_server_validates_a_stripped_clients_call() {
    let (mut sim, client, vault) = joined();
    sim.client(client).rpc(vault).open("secret-of-the-validator".into());
    sim.run_for(Duration::from_secs(3));
    let reason = DisconnectReason::ValidationFailed("Vault::open".into());
    assert_eq!(sim.disconnect_reason(client), Some(reason));
}

#[test]
fn a_stripped_client_gets_the_reply_of_a_traits_rpc() {
    let (mut sim, client, vault) = joined();
    let mut reply = sim.client(client).rpc_as::<dyn stripped::Locked>(vault).pick("pin".into());
    sim.settle();
    assert_eq!(reply.try_take(), Some(Ok("pin: secret-of-the-default-body".into())));
}

#[derive(Replicate, Default)]
struct Alarm {}

impl Actor for Alarm {}

#[test]
fn a_stripped_client_plays_on_a_server_of_a_later_build() {
    let patched = full::game().actor::<Alarm>().accepts(stripped::game().export_schema());
    let mut sim = Sim::dedicated(patched, 1);
    sim.server().spawn(Alarm {});
    let client = sim.connect_with(stripped::game(), Link::perfect().loss(0.2));
    sim.run_for(Duration::from_secs(3));
    let vault = sim.client(client).single::<stripped::Vault>().unwrap();
    sim.client(client).rpc_as::<dyn stripped::Locked>(vault).force();
    sim.settle();
    assert_eq!(sim.client(client).get(vault).unwrap().loot, "secret-of-the-override");
}

/// A transport that nobody is on.
struct Deserted;

impl Transport for Deserted {
    fn receive(&mut self, _: &mut dyn FnMut(TransportEvent<'_>)) {}

    fn room(&self, _: PeerId) -> usize {
        0
    }

    fn send(&mut self, _: PeerId, _: &[u8]) {}

    fn flush(&mut self) {}

    fn close(&mut self, _: PeerId, _: &[u8]) {}
}

#[test]
fn it_refuses_to_start_as_a_host() {
    for started in [
        GameInstance::open(stripped::game(), "/"),
        GameInstance::open(stripped::game(), "Bank?listen=127.0.0.1:0"),
        GameInstance::dedicated(stripped::game(), "127.0.0.1:0"),
        GameInstance::listen(stripped::game(), "127.0.0.1:0"),
        GameInstance::dedicated_over(stripped::game(), Deserted),
        GameInstance::listen_over(stripped::game(), Deserted),
    ] {
        assert!(matches!(started, Err(StartError::Travel(error)) if error == refusal()));
    }
}

#[test]
#[should_panic = "left out the body of `Vault::open`; to host or to play standalone, build without"]
fn standalone_panics_with_the_cure() {
    GameInstance::standalone(stripped::game());
}

#[test]
fn it_never_comes_to_host_by_travel() {
    let (mut sim, client, _) = joined();
    assert_eq!(sim.client(client).browse("/Bank"), Err(refusal()));
    let controller = sim.controller(client);
    sim.server().send_player(controller, "/Bank").unwrap();
    sim.run_for(Duration::from_secs(3));
    assert_eq!(sim.client(client).travel_error(), Some(&refusal()));

    sim.server().kick(controller, "bye");
    sim.run_for(Duration::from_secs(3));
    assert_eq!(sim.client(client).net_mode(), NetMode::Client);
    let lost = TravelError::Disconnected(DisconnectReason::Kicked("bye".into()));
    assert_eq!(sim.client(client).travel_error(), Some(&lost));

    sim.client(client).reconnect().unwrap();
    sim.run_for(Duration::from_secs(3));
    assert!(sim.client(client).local_controller().is_some());
}

#[test]
fn it_follows_its_server_through_travel() {
    for travel in [Travel::to("/Bank"), Travel::to("/Bank").seamless()] {
        let (mut sim, client, old) = joined();
        sim.server().server_travel(travel).unwrap();
        sim.run_for(Duration::from_secs(10));
        assert_ne!(sim.client(client).single::<stripped::Vault>().unwrap(), old);
    }
}

#[test]
fn a_local_actor_runs_only_the_bodies_that_were_kept() {
    let (mut sim, client, _) = joined();
    let world = sim.client(client);
    let vault = world.spawn_local(stripped::Vault::default());
    assert_eq!(world.rpc(vault).open("sesame".into()), Dispatch::Dropped(DropReason::ClientOnly));
    assert_eq!(world.rpc(vault).knock(), Dispatch::Local);
    assert_eq!(world.get(vault).unwrap().knocks, 1);
}
