//! RPCs that return a value.

use std::pin::pin;
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::seeds::seeds;

#[derive(Replicate, Default)]
struct Wallet {
    #[replicated]
    spent: u32,
}

impl Actor for Wallet {
    fn settings() -> ActorSettings {
        ActorSettings::new().update_hz(1.0)
    }
}

#[derive(Replicate, Default)]
struct Shop {
    #[replicated]
    stock: u8,
}

impl Actor for Shop {}

#[rpcs]
impl Shop {
    #[rpc(server, reliable, any_client, validate)]
    fn buy(&mut self, ctx: &mut Ctx<Self>, count: u8) -> Result<u8, String> {
        self.stock = self.stock.checked_sub(count).ok_or("sold out")?;
        for (_, mut wallet) in ctx.iter_mut::<Wallet>() {
            wallet.spent += u32::from(count);
        }
        Ok(self.stock)
    }

    fn buy_validate(&self, count: &u8) -> bool {
        *count > 0
    }

    #[rpc(server, reliable, any_client, channel = "orders")]
    fn order(&mut self, ctx: &mut Ctx<Self>) -> NetRef<Wallet> {
        ctx.spawn(Wallet { spent: 5 })
    }

    #[rpc(server, reliable)]
    fn audit(&mut self) -> u8 {
        self.stock
    }

    #[rpc(server, reliable, any_client)]
    fn catalogue(&mut self, bytes: u32) -> Vec<u8> {
        vec![7; bytes as usize]
    }

    #[rpc(client, reliable)]
    fn ask_price(&mut self, divisor: u8) -> f32 {
        1.0 / f32::from(divisor)
    }
}

fn game() -> Game {
    Game::new("shops").actor::<Shop>().actor::<Wallet>().map("A", Map::new()).map("B", Map::new())
}

fn start(game: Game, link: Link, seed: u64) -> (Sim, ClientId, NetRef<Shop>) {
    let mut sim = Sim::dedicated(game, seed);
    let client = sim.connect(link);
    let shop = sim.server().spawn(Shop { stock: 200 });
    sim.settle();
    (sim, client, shop)
}

fn start_owned(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Shop>) {
    let (mut sim, client, shop) = start(game(), link, seed);
    let owner = sim.controller(client);
    sim.server().set_owner(shop, owner);
    sim.settle();
    (sim, client, shop)
}

#[test]
fn a_response_gives_its_value_once() {
    on_both_links(|link, seed| {
        let (mut sim, client, shop) = start(game(), link, seed);
        let mut first = sim.client(client).rpc(shop).buy(150);
        let mut second = sim.client(client).rpc(shop).buy(150);
        assert_eq!((first.dispatch(), first.try_take()), (Dispatch::ToServer, None));
        assert!(first.is_pending());
        sim.settle();
        assert_eq!(first.try_take(), Some(Ok(Ok(50))));
        assert_eq!(first.try_take(), None);
        assert_eq!(second.try_take(), Some(Ok(Err("sold out".into()))));
    });
}

#[test]
fn a_reply_comes_after_all_state_that_its_body_wrote() {
    for seed in seeds(6) {
        let (mut sim, client, shop) = start(game(), bad(), seed);
        // So many that their updates and the reply are in different packets.
        let wallets: Vec<_> = (0..400).map(|_| sim.server().spawn(Wallet::default())).collect();
        sim.settle();
        let (sender, seen) = mpsc::channel();
        for round in 1..=20 {
            let (sender, wallets) = (sender.clone(), wallets.clone());
            sim.client(client).rpc(shop).buy(1).on_reply(move |world, stock| {
                assert!(world.get(shop).unwrap().stock <= stock.unwrap().unwrap());
                assert!(wallets.iter().all(|&it| world.get(it).unwrap().spent >= round));
                sender.send(round).unwrap();
            });
            sim.run_for(Duration::from_millis(100));
        }
        sim.settle();
        assert!(seen.try_iter().eq(1..=20), "seed {seed}");
    }
}

#[test]
fn an_actor_that_the_body_spawned_is_there_when_the_reply_names_it() {
    on_both_links(|link, seed| {
        let (mut sim, client, shop) = start(game(), link, seed);
        let (sender, seen) = mpsc::channel();
        for _ in 0..20 {
            let sender = sender.clone();
            sim.client(client).rpc(shop).order().on_reply(move |world, wallet| {
                sender.send(world.get(wallet.unwrap()).map(|it| it.spent)).unwrap();
            });
            sim.step();
        }
        sim.settle();
        assert_eq!(Vec::from_iter(seen.try_iter()), [Some(5); 20]);
    });
}

#[test]
fn writes_from_before_a_request_are_still_sent() {
    let (mut sim, client, shop) = start(game(), Link::perfect(), 0);
    let other = sim.server().spawn(Shop::default());
    for stock in 1..10 {
        sim.client(client).rpc(shop).catalogue(1);
        sim.server().get_mut(other).unwrap().stock = stock;
        sim.step();
    }
    sim.settle();
    sim.assert_converged();
}

#[test]
fn a_response_can_be_awaited_on_another_thread() {
    let (mut sim, client, shop) = start(game(), Link::perfect(), 0);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).build().unwrap();
    let mut response = sim.client(client).rpc(shop).buy(3);
    let polled = pin!(&mut response).poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(polled, Poll::Pending);
    let task = runtime.spawn(response);
    sim.settle();
    assert_eq!(runtime.block_on(task).unwrap(), Ok(Ok(197)));
}

#[test]
fn a_server_can_ask_a_client() {
    on_both_links(|link, seed| {
        let (mut sim, _, shop) = start_owned(link, seed);
        let mut price = sim.server().rpc(shop).ask_price(4);
        let mut infinite = sim.server().rpc(shop).ask_price(0);
        sim.settle();
        assert_eq!(price.try_take(), Some(Ok(0.25)));
        assert_eq!(infinite.try_take(), Some(Err(CallError::UnsendableReply)));
    });
}

#[test]
fn a_call_that_runs_here_has_its_value_at_once() {
    let mut instance = GameInstance::standalone(game());
    let shop = instance.world().spawn(Shop { stock: 3 });
    assert_eq!(instance.world().rpc(shop).buy(1).try_take(), Some(Ok(Ok(2))));
    let refused = CallError::Dropped(DropReason::ValidationFailed);
    assert_eq!(instance.world().rpc(shop).buy(0).try_take(), Some(Err(refused)));

    let (sender, seen) = mpsc::channel();
    instance.world().rpc(shop).buy(1).on_reply(move |_, stock| sender.send(stock).unwrap());
    instance.tick(Duration::from_millis(16));
    assert_eq!(seen.try_recv(), Ok(Ok(Ok(1))));
}

#[test]
fn a_call_that_does_not_run_says_why() {
    let (mut sim, client, shop) = start_owned(Link::perfect(), 0);
    let not_owner = Some(Err(CallError::Dropped(DropReason::NotOwner)));
    let mut crossed = sim.client(client).rpc(shop).audit();
    sim.server().clear_owner(shop);
    sim.settle();
    assert_eq!(crossed.try_take(), not_owner);
    assert_eq!(sim.client(client).rpc(shop).audit().try_take(), not_owner);

    let mut crossed = sim.client(client).rpc(shop).buy(1);
    sim.server().destroy(shop);
    sim.settle();
    assert_eq!(crossed.try_take(), Some(Err(CallError::TargetGone)));
    assert_eq!(sim.client(client).rpc(shop).buy(1).try_take(), Some(Err(CallError::TargetGone)));
}

#[test]
fn a_value_that_is_too_large_ends_the_response_and_not_the_connection() {
    let (mut sim, client, shop) = start(game(), Link::perfect(), 0);
    let mut large = sim.client(client).rpc(shop).catalogue(20_000);
    let mut too_large = sim.client(client).rpc(shop).catalogue(5_000_000);
    sim.settle();
    assert_eq!(large.try_take(), Some(Ok(vec![7; 20_000])));
    assert_eq!(too_large.try_take(), Some(Err(CallError::UnsendableReply)));
}

#[test]
fn both_ends_learn_that_the_connection_has_ended() {
    let (mut sim, client, shop) = start_owned(Link::perfect(), 0);
    sim.set_link(client, Link::perfect().loss(1.0));
    let (sender, seen) = mpsc::channel();
    sim.client(client).rpc(shop).buy(1).on_reply(move |_, stock| sender.send(stock).unwrap());
    let mut price = sim.server().rpc(shop).ask_price(1);
    sim.run_for(Duration::from_secs(25));
    assert_eq!(seen.try_recv(), Ok(Err(CallError::Disconnected)));
    assert_eq!(price.try_take(), Some(Err(CallError::Disconnected)));
}

#[test]
fn dropping_the_instance_ends_its_responses() {
    let (mut sim, client, shop) = start(game(), Link::perfect(), 0);
    let mut response = sim.client(client).rpc(shop).buy(1);
    drop(sim);
    assert_eq!(response.try_take(), Some(Err(CallError::Disconnected)));
}

#[test]
fn every_request_around_a_change_of_map_ends() {
    on_both_links(|link, seed| {
        let (mut sim, client, shop) = start_owned(link, seed);
        let mut stocks = Vec::new();
        let mut prices = Vec::new();
        for frame in 0..120 {
            if frame == 10 {
                sim.server().server_travel("B").unwrap();
            }
            stocks.push(sim.client(client).rpc(shop).audit());
            prices.push(sim.server().rpc(shop).ask_price(1));
            sim.step();
        }
        sim.settle();
        assert_eq!(sim.client(client).map_name(), Some("B"));
        let ends = stocks.iter_mut().map(|it| it.try_take().unwrap().err());
        let ends: Vec<_> =
            ends.chain(prices.iter_mut().map(|it| it.try_take().unwrap().err())).collect();
        assert!(ends.contains(&None) && ends.contains(&Some(CallError::MapEnded)), "{ends:?}");
    });
}

#[test]
fn a_request_times_out_and_its_late_reply_does_no_harm() {
    let slow = Link::perfect().latency(Duration::from_millis(400));
    let (mut sim, client, shop) = start(game().reply_timeout(Duration::from_millis(300)), slow, 0);
    let mut response = sim.client(client).rpc(shop).buy(1);
    sim.run_for(Duration::from_millis(350));
    assert_eq!(response.try_take(), Some(Err(CallError::TimedOut)));
    sim.settle();
    assert_eq!(sim.client(client).get(shop).unwrap().stock, 199);
}

#[test]
fn open_requests_have_a_limit() {
    let (mut sim, client, shop) = start_owned(Link::perfect(), 0);
    let mut open: Vec<_> = (0..1024).map(|_| sim.client(client).rpc(shop).audit()).collect();
    let refused = CallError::Dropped(DropReason::TooManyRequests);
    assert_eq!(sim.client(client).rpc(shop).audit().try_take(), Some(Err(refused)));
    sim.settle();
    assert!(open.iter_mut().all(|response| response.try_take() == Some(Ok(200))));
    assert!(sim.client(client).rpc(shop).audit().is_pending());
}

/// Two builds with one schema. Only the second lets a NaN out.
macro_rules! bidders {
    ($($build:ident $(#[$option:meta])?),+) => {$(
        mod $build {
            use netcore::prelude::*;

            #[derive(NetValue, Debug, PartialEq)]
            pub(super) struct Bid($(#[$option])? f32);

            #[derive(Replicate, Default)]
            pub(super) struct Bidder {}

            impl Actor for Bidder {}

            #[rpcs]
            impl Bidder {
                #[rpc(client, reliable)]
                pub(super) fn bid(&mut self) -> Bid {
                    Bid(f32::NAN)
                }
            }
        }
    )+};
}

bidders!(honest, cheating #[net(non_finite)]);

#[test]
fn a_malformed_reply_closes_only_that_connection() {
    let mut sim = Sim::dedicated(Game::new("bids").actor::<honest::Bidder>(), 0);
    let cheat = sim.connect_with(Game::new("bids").actor::<cheating::Bidder>(), Link::perfect());
    let other = sim.connect(Link::perfect());
    sim.settle();
    let owner = sim.controller(cheat);
    let bidder = sim.server().spawn_with(honest::Bidder {}, Spawn::new().owner(owner));
    let mut bid = sim.server().rpc(bidder).bid();
    sim.run_for(Duration::from_secs(1));
    assert_eq!(bid.try_take(), Some(Err(CallError::Disconnected)));
    assert!(matches!(sim.disconnect_reason(cheat), Some(DisconnectReason::Protocol(_))));
    assert_eq!(sim.disconnect_reason(other), None);
}
