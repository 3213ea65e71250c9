//! Travel over real sockets, on loopback.

use std::time::Instant;

use netcore::prelude::*;
use netcore::sim::Link;
use netcore::transport::StartError;

use crate::voyage::*;

#[track_caller]
fn tick_until<const N: usize>(
    mut instances: [&mut GameInstance; N],
    done: impl Fn(&[&mut GameInstance; N]) -> bool,
) {
    let deadline = Instant::now() + ms(20_000);
    while !done(&instances) {
        assert!(
            Instant::now() < deadline,
            "it never happened: {:?}",
            instances.each_ref().map(|it| it.disconnect_reason())
        );
        for instance in instances.iter_mut() {
            instance.tick(ms(2));
        }
        std::thread::sleep(ms(2));
    }
}

#[track_caller]
fn meet(host: &mut GameInstance, guest: &mut GameInstance, map: &str) {
    tick_until([host, guest], |[host, guest]| {
        let world = guest.world_ref();
        guest.is_connected()
            && world.map_name() == Some(map)
            && world.local_pawn::<Sailor>().is_some()
            && host.check_converged(guest).is_ok()
    });
    assert_in(guest.world(), map);
}

#[test]
fn host_join_travel_both_ways_close_and_host_again_on_the_same_port() {
    let mut host = GameInstance::standalone(game());
    let mut guest = GameInstance::standalone(game());
    host.browse("/Reef?listen=127.0.0.1:0").unwrap();
    let address = host.local_addr().unwrap();
    guest.client_travel(format!("{}?name=Al", host.join_url().unwrap())).unwrap();
    meet(&mut host, &mut guest, "Reef");
    let controller = guest.world().local_controller().unwrap();
    assert!(host.world().address_of(controller).unwrap().ip().is_loopback());
    assert_eq!(host.world().login_options(controller).unwrap().to_string(), "?name=Al");

    host.server_travel(Travel::to("/Île").seamless()).unwrap();
    meet(&mut host, &mut guest, "Île");
    assert_eq!(maps_seen(guest.world()), ["Reef", "Île"]);

    let token = guest.world().reconnect_token();
    host.server_travel("/Cove").unwrap();
    meet(&mut host, &mut guest, "Cove");
    assert_eq!(maps_seen(guest.world()), ["Cove"]);
    assert!(token.is_some() && guest.world().reconnect_token() == token);

    // Hosting again at once, while the old server is still saying goodbye.
    host.browse("/Port").unwrap();
    host.browse("/Reef?listen").unwrap();
    assert_eq!(host.local_addr(), Some(address));
    tick_until([&mut host, &mut guest], |[_, guest]| {
        guest.world_ref().options().contains("closed")
    });
    assert_eq!(guest.disconnect_reason(), Some(DisconnectReason::ServerShutdown(String::new())));
    guest.client_travel(host.join_url().unwrap()).unwrap();
    meet(&mut host, &mut guest, "Reef");

    host.disconnect();
    host.browse(format!("/Cove?listen={address}")).unwrap();
    guest.client_travel(format!(" localhost:{} ", address.port())).unwrap();
    meet(&mut host, &mut guest, "Cove");
}

#[test]
fn a_port_in_use_is_an_error_that_changes_nothing() {
    let server = GameInstance::dedicated_at(game(), "127.0.0.1:0", "/Reef").unwrap();
    assert_in(server.world_ref(), "Reef");
    let url = format!("/Cove?listen={}", server.local_addr().unwrap());
    assert!(matches!(GameInstance::open(game(), &url), Err(StartError::PortInUse(_))));
    assert!(matches!(GameInstance::open(game(), "/Atlantis"), Err(StartError::Travel(_))));

    let mut instance = GameInstance::standalone(game());
    let error = instance.browse(&url).unwrap_err();
    assert!(
        matches!(&error, TravelError::CannotListen(text) if text.contains("in use")),
        "{error}"
    );
    assert_in(instance.world(), "Port");
}

#[test]
fn a_link_slows_a_real_connection_through_travel() {
    let mut host = GameInstance::open(game(), "/Port?listen=127.0.0.1:0").unwrap();
    let mut guest = GameInstance::open(game(), &host.join_url().unwrap()).unwrap();
    guest.set_link(Link::perfect().latency(ms(50)).jitter(ms(10)).loss(0.2));
    meet(&mut host, &mut guest, "Port");
    host.server_travel("/Reef").unwrap();
    meet(&mut host, &mut guest, "Reef");
    tick_until([&mut host, &mut guest], |[host, _]| host.stats().connections[0].loss > 0.0);
    assert!(host.stats().connections[0].ping >= ms(95), "{:?}", host.stats().connections[0]);
}
