//! A guest's socket to the relay goes silent, and a standby connection carries the game.

use netcore::prelude::*;
use netcore_iroh::Iroh;
use netcore_iroh_trials::RunningService;
use netcore_test_support::proxy::Proxy;

use crate::party::{Party, game, service};

/// A host, and a relayed guest that reaches the service through the proxy.
fn party_behind_a_proxy() -> (Party, Proxy, RunningService) {
    let (service, iroh) = service();
    let proxy = Proxy::to(service.address);
    let relay = format!("http://{}", proxy.in_front_of(&service.address.to_string()));
    let through_proxy = Iroh::new(&relay).unwrap().relay_only();
    let mut party = Party::host(game(&iroh).limits(Limits::new().connections_per_address(1)));
    // Without the name of a relay, the guest uses its own.
    let url = party.url().split_once('?').unwrap().0.to_owned();
    party.join(game(&through_proxy), url).unwrap();
    party.assert_all_see_a_change();
    (party, proxy, service)
}

#[test]
fn a_relayed_guest_plays_on_through_silent_sockets_as_the_same_player() {
    let (mut party, proxy, _service) = party_behind_a_proxy();
    let controllers = party.host.world().controllers().to_vec();
    // The second time, the standby goes silent too.
    for _ in 0..2 {
        proxy.silence_connections();
        party.assert_all_see_a_change();
    }
    assert_eq!(party.guests[0].disconnect_reason(), None);
    assert_eq!(party.host.world().controllers(), controllers);
}

#[test]
fn a_guest_on_its_standby_is_told_why_it_ends() {
    let (mut party, proxy, _service) = party_behind_a_proxy();
    proxy.silence_connections();
    party.assert_all_see_a_change();
    let controller = *party.host.world().controllers().last().unwrap();
    party.host.world().kick(controller, "out");
    party.until("the end", |party| party.guests[0].disconnect_reason().is_some());
    assert_eq!(party.guests[0].disconnect_reason(), Some(DisconnectReason::Kicked("out".into())));
}
