//! Kicking and banning.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use netcore::BanError;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

fn banned() -> Option<DisconnectReason> {
    Some(DisconnectReason::Banned("cheating".into()))
}

fn ip(text: &str) -> IpAddr {
    text.parse().unwrap()
}

/// The address is the simulator's label for a client. Nothing is sent to it.
fn join_from(sim: &mut Sim, address: &str, options: &str, link: Link) -> ClientId {
    let client = sim.connect_with_options(options, link);
    sim.set_address(client, SocketAddr::new(ip(address), 5000));
    sim.settle();
    client
}

#[test]
fn a_kicked_player_may_return_but_starts_anew() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let ann = join(&mut sim, "", link);
        award(&mut sim, ann, 5);
        let player = player(&sim, ann);
        sim.server().kick(player, "idle");
        sim.settle();
        assert_eq!(sim.disconnect_reason(ann), Some(DisconnectReason::Kicked("idle".into())));
        assert_eq!(sim.server().refs::<PlayerState>(), []);
        rejoin(&mut sim, ann);
        assert_eq!(state_of(&sim, ann).score, 0);
    });
}

#[test]
fn a_banned_player_is_known_by_token_and_by_address_until_unbanned() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let [ann, sister] = [(); 2].map(|()| join_from(&mut sim, "192.0.2.1", "", link));
        let id = state_of(&sim, ann).id();
        sim.server().ban(id, "cheating", None).unwrap();
        sim.settle();
        assert_eq!(sim.disconnect_reason(ann), banned());

        sim.set_address(ann, SocketAddr::new(ip("192.0.2.99"), 1));
        rejoin(&mut sim, ann);
        assert_eq!(sim.disconnect_reason(ann), banned());
        let disguised = join_from(&mut sim, "192.0.2.1", "name=Other", link);
        assert_eq!(sim.disconnect_reason(disguised), banned());
        assert!(is_in(&sim, sister));
        leave(&mut sim, sister);
        rejoin(&mut sim, sister);
        assert!(is_in(&sim, sister), "she is known to be someone else");

        assert!(sim.server().unban(id));
        assert!(!sim.server().unban(id));
        rejoin(&mut sim, ann);
        assert!(is_in(&sim, ann));
    });
}

#[test]
fn a_player_with_an_account_is_banned_by_that_and_not_by_address() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let ann = join_from(&mut sim, "192.0.2.1", "as=ann", link);
        let id = state_of(&sim, ann).id();
        leave(&mut sim, ann);
        sim.server().ban(id, "cheating", None).unwrap();
        let elsewhere = join_from(&mut sim, "192.0.2.2", "as=ann", link);
        let neighbour = join_from(&mut sim, "192.0.2.1", "as=bob", link);
        assert_eq!(sim.disconnect_reason(elsewhere), banned());
        assert!(is_in(&sim, neighbour));
    });
}

#[test]
fn an_address_ban_covers_each_spelling_and_a_whole_ipv6_network() {
    let mut sim = Sim::dedicated(game(), 1);
    let link = Link::perfect();
    let present = join_from(&mut sim, "192.0.2.1", "", link);
    sim.server().ban(ip("192.0.2.1"), "cheating", None).unwrap();
    sim.server().ban(ip("2001:db8:0:1::1"), "cheating", None).unwrap();
    let addresses = ["::ffff:192.0.2.1", "2001:db8:0:1::2", "2001:db8:0:2::1", "192.0.2.2"];
    let clients = addresses.map(|address| join_from(&mut sim, address, "", link));
    assert_eq!(sim.disconnect_reason(present), banned());
    assert_eq!(
        clients.map(|client| sim.disconnect_reason(client)),
        [banned(), banned(), None, None]
    );
}

#[test]
fn a_ban_expires() {
    let mut sim = Sim::dedicated(game(), 1);
    let account = BanTarget::Account("ann".into());
    sim.server().ban(account, "cheating", Some(10 * SECOND)).unwrap();
    sim.run_for(8 * SECOND);
    let ann = join(&mut sim, "as=ann", Link::perfect());
    assert_eq!(sim.disconnect_reason(ann), banned());
    sim.run_for(2 * SECOND);
    assert_eq!(sim.server().bans().count(), 0);
    rejoin(&mut sim, ann);
    assert!(is_in(&sim, ann));
}

#[test]
fn a_ban_catches_a_login_that_is_under_way() {
    let mut sim = Sim::dedicated(game(), 1);
    let ann = sim.connect_with_options("wait", Link::perfect());
    step_until(&mut sim, |sim| !skirmish(sim).answers.is_empty());
    skirmish(&mut sim).answers.remove(0).send(Admission::accept().account("ann"));
    sim.step();
    assert_eq!(sim.server().controllers(), []);
    sim.server().ban(BanTarget::Account("ann".into()), "cheating", None).unwrap();
    sim.settle();
    assert_eq!(sim.disconnect_reason(ann), banned());
}

#[test]
fn the_list_is_bounded_and_says_what_it_cannot_do() {
    let mut sim = Sim::listen(game(), 1);
    let own = PlayerId::new(1);
    let stranger = PlayerId::new(9);
    assert_eq!(sim.server().ban(own, "", None), Err(BanError::UnknownPlayer(own)));
    assert_eq!(sim.server().ban(stranger, "", None), Err(BanError::UnknownPlayer(stranger)));

    let mut ban =
        |number: u32| sim.server().ban(IpAddr::from(Ipv4Addr::from(number)), "", Some(SECOND));
    for number in 0..10_000 {
        ban(number).unwrap();
    }
    assert_eq!(ban(10_000), Err(BanError::ListFull));
    assert_eq!(ban(7), Ok(()), "one can still be changed");
    sim.run_for(2 * SECOND);
    assert_eq!(sim.server().ban(ip("192.0.2.1"), "", None), Ok(()));
}

#[test]
fn bans_are_carried_to_another_server_by_account_or_address() {
    let hour = std::time::Duration::from_secs(3600);
    let mut old = Sim::dedicated(game(), 1);
    let ann = join_from(&mut old, "192.0.2.1", "", Link::perfect());
    let id = state_of(&old, ann).id();
    old.server().ban(id, "cheating", Some(hour)).unwrap();
    old.server().ban(BanTarget::Account("bo".into()), "spam", None).unwrap();
    old.settle();

    let mut new = Sim::dedicated(game(), 2);
    let old = old.server();
    for ban in old.bans() {
        let account = ban.account().map(|account| BanTarget::Account(account.into()));
        let target = account.or(ban.address().map(BanTarget::Address)).unwrap();
        let left = ban.until().map(|until| until - old.elapsed());
        new.server().ban(target, ban.message(), left).unwrap();
    }
    let carried: Vec<_> = new.server().bans().cloned().collect();
    assert!((hour / 2..hour).contains(&carried[0].until().unwrap()));
    assert_eq!((carried[1].account(), carried[1].until()), (Some("bo"), None));
    let ann = join_from(&mut new, "192.0.2.1", "", Link::perfect());
    assert_eq!(new.disconnect_reason(ann), banned());
}
