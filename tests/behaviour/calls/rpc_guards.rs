//! What stands between a call and its body: validation, rates, rights and sizes.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::probe::*;

#[derive(Replicate, Default)]
struct Shop {
    customers: Vec<NetRef<PlayerController>>,
    orders: Vec<(u32, Duration)>,
}

impl Actor for Shop {}

#[rpcs]
impl Shop {
    #[rpc(server, reliable, any_client)]
    fn enter(&mut self, ctx: &mut Ctx<Self>, #[net(max_len = 8)] _greeting: String) {
        self.customers.extend(ctx.caller());
    }

    #[rpc(server, reliable, any_client, rate = 5)]
    fn order(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        self.orders.push((number, ctx.elapsed()));
    }

    #[rpc(server, any_client, rate = 5)]
    fn ring(&mut self, ctx: &mut Ctx<Self>) {
        self.customers.extend(ctx.caller());
    }
}

fn shop(game: Game, link: Link, seed: u64) -> (Sim, [ClientId; 2], NetRef<Shop>) {
    let (mut sim, clients) = joined(game.actor::<Shop>(), link, seed);
    let shop = sim.server().spawn(Shop::default());
    sim.settle();
    (sim, clients, shop)
}

#[test]
fn a_failed_validation_kicks_and_no_later_call_runs() {
    on_both_links(|link, seed| {
        let (mut sim, clients @ [cheat, other]) = joined(game(), link, seed);
        let actor = owned(&mut sim, &clients, probe("a"));
        for number in [1, 0, 2] {
            sim.client(cheat).rpc(actor).checked(number);
        }
        sim.client(cheat).rpc(actor).hint(3);
        sim.settle();
        assert_eq!(
            numbers(sim.server(), actor).into_iter().filter(|&n| n < 3).collect::<Vec<_>>(),
            [1]
        );
        assert!(link != Link::perfect() || numbers(sim.server(), actor) == [1]);
        let reason = DisconnectReason::ValidationFailed("Probe::checked".into());
        assert_eq!([cheat, other].map(|id| sim.disconnect_reason(id)), [Some(reason), None]);
    });
}

#[test]
fn a_servers_own_invalid_call_is_dropped() {
    let logs = Logs::capture();
    let mut instance = GameInstance::standalone(game());
    let world = instance.world();
    let actor = world.spawn(probe("a"));
    assert_eq!(world.rpc(actor).checked(0), Dispatch::Dropped(DropReason::ValidationFailed));
    assert_eq!(world.rpc(actor).checked(1), Dispatch::Local);
    assert_eq!(numbers(world, actor), [1]);
    logs.assert_once(&["Probe::checked", "validate"]);
}

#[test]
fn any_client_opens_a_call_to_those_who_have_the_actor() {
    on_both_links(|link, seed| {
        let (mut sim, clients, shop) = shop(game(), link, seed);
        for client in clients {
            assert_eq!(sim.client(client).rpc(shop).enter("hi".into()), Dispatch::ToServer);
            sim.settle();
        }
        let controllers = clients.map(|client| sim.controller(client));
        assert_eq!(sim.server().get(shop).unwrap().customers, controllers);
    });
}

#[test]
fn an_any_client_call_that_arrives_after_the_actor_has_left_its_client_is_dropped() {
    let game = game().relevancy_grace(Duration::ZERO);
    let (mut sim, [client, _], shop) = shop(game, Link::perfect(), 0);
    // Bare acks are shorter than this, and get through.
    sim.intercept(client, |direction, packet| {
        if direction == Direction::ToServer && packet.len() > 20 {
            packet.clear();
        }
    });
    assert_eq!(sim.client(client).rpc(shop).enter("too late".into()), Dispatch::ToServer);
    sim.server().configure(shop, ActorSettings::only_relevant_to_owner);
    sim.run_for(Duration::from_secs(2));
    sim.intercept(client, |_, _| {});
    sim.settle();
    assert_eq!(sim.server().get(shop).unwrap().customers, []);
    assert_eq!(sim.disconnect_reason(client), None);
}

#[test]
fn reliable_calls_over_the_rate_wait() {
    on_both_links(|link, seed| {
        let (mut sim, [client, _], shop) = shop(game(), link, seed);
        for number in 0..23 {
            sim.client(client).rpc(shop).order(number);
        }
        sim.settle();
        let orders = &sim.server().get(shop).unwrap().orders;
        assert!(orders.iter().map(|order| order.0).eq(0..23));
        assert!(orders.windows(6).all(|six| six[5].1 - six[0].1 > Duration::from_millis(990)));
        assert!(orders[22].1 - orders[0].1 < Duration::from_millis(4200));
    });
}

#[test]
fn unreliable_calls_over_the_rate_are_dropped_for_each_connection_by_itself() {
    let logs = Logs::capture();
    let (mut sim, clients, shop) = shop(game(), Link::perfect(), 0);
    for _ in 0..60 {
        for &client in clients.iter() {
            sim.client(client).rpc(shop).ring();
        }
        sim.step();
    }
    sim.settle();
    for client in clients {
        let customers = &sim.server_ref().get(shop).unwrap().customers;
        assert_eq!(customers.iter().filter(|&&who| who == sim.controller(client)).count(), 10);
    }
    logs.assert_once(&["Shop::ring", "rate"]);
}

#[test]
fn only_a_queue_that_overflows_behind_a_rate_kicks() {
    on_both_links(|link, seed| {
        let (mut sim, [client, _], shop) =
            shop(game().limits(Limits::new().reliable_queue_bytes(2000)), link, seed);
        let steps = step_until(&mut sim, |sim| {
            sim.client(client).rpc(shop).order(0);
            sim.disconnect_reason(client).is_some()
        });
        assert!(steps > 100);
        let reason = DisconnectReason::ReliableOverflow("Shop::order".into());
        assert_eq!(sim.disconnect_reason(client), Some(reason));
    });
}

#[test]
fn an_oversized_call_is_refused_by_its_sender_and_kicks_nobody() {
    let logs = Logs::capture();
    let (mut sim, [client, _], shop) = shop(game(), Link::perfect(), 0);
    let actor = owned(&mut sim, &[client], probe("a"));
    let huge = vec![0; (4 << 20) + 1];
    for dispatch in [
        sim.client(client).rpc(shop).enter("far too long".into()),
        sim.client(client).rpc(actor).upload(huge.clone()),
        sim.server().rpc(actor).download(huge),
    ] {
        assert!(matches!(dispatch, Dispatch::Dropped(DropReason::Unsendable(_))), "{dispatch}");
    }
    sim.client(client).rpc(shop).enter("short".into());
    sim.settle();
    assert_eq!(sim.server().get(shop).unwrap().customers.len(), 1);
    for rpc in ["Shop::enter", "Probe::upload", "Probe::download"] {
        logs.assert_once(&[rpc, "cannot be sent"]);
    }
}

#[test]
fn the_reliable_limit_counts_only_what_waits() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) =
            joined(game().limits(Limits::new().reliable_queue_bytes(20_000)), link, seed);
        let actor = owned(&mut sim, &[client], probe("a"));
        for _ in 0..300 {
            sim.client(client).rpc(actor).upload(vec![1; 200]);
            sim.server().rpc(actor).download(vec![2; 200]);
            sim.step();
        }
        sim.settle();
        assert_eq!(sim.server().get(actor).unwrap().payloads.len(), 300);
        assert_eq!(sim.client(client).get(actor).unwrap().payloads.len(), 300);
    });
}
