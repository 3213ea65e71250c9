//! The length, memory and depth of values, and what is put together from fragments.

use netcore::EncodeError;
use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::bad;
use netcore_test_support::logs::Logs;

use super::{SECOND, deceived, over};
use crate::probe::*;

#[derive(NetValue, Default, Clone, serde::Serialize, serde::Deserialize)]
struct Chain(Option<Box<Chain>>);

fn chain(boxes: usize) -> Chain {
    (0..boxes).fold(Chain(None), |rest, _| Chain(Some(Box::new(rest))))
}

#[derive(NetValue, Default, Clone)]
enum Load {
    #[default]
    Nothing,
    Flags(Vec<u8>),
    Gaps(Vec<Option<[u8; 255]>>),
    Deep(Chain),
    Serde(#[net(serde)] Chain),
}

/// Each level takes much of the stack.
#[derive(NetValue)]
struct Tower(Option<[u8; 8192]>, Option<Box<Tower>>);

#[derive(Replicate, Default)]
struct Cart {
    #[replicated]
    load: Load,
    #[replicated]
    loads: NetVec<Load>,
    #[replicated]
    sacks: NetMap<u8, Load>,
}

impl Actor for Cart {}

#[rpcs]
impl Cart {
    #[rpc(server, reliable, any_client)]
    fn fill(&mut self, _load: Load) {}

    #[rpc(multicast, reliable)]
    fn spill(&mut self, _load: Load) {}

    #[rpc(server, reliable, any_client)]
    fn stack(&mut self, _tower: Tower) {}
}

fn carts() -> Game {
    Game::new("carts").actor::<Cart>().bandwidth(None)
}

fn strict() -> Limits {
    Limits::new().value_bytes(4096).value_memory(20_000).value_depth(10)
}

fn offences() -> [(Load, Limit); 4] {
    [
        (Load::Flags(vec![1; 5000]), Limit::ValueBytes),
        (Load::Gaps(vec![None; 100]), Limit::ValueMemory),
        (Load::Deep(chain(11)), Limit::ValueDepth),
        (Load::Serde(chain(11)), Limit::ValueDepth),
    ]
}

const WAYS_TO_SEND: [fn(&mut World, NetRef<Cart>, Load); 4] = [
    |world, cart, load| world.get_mut(cart).unwrap().load = load,
    |world, cart, load| world.get_mut(cart).unwrap().loads.push(load),
    |world, cart, load| _ = world.get_mut(cart).unwrap().sacks.insert(0, load),
    |world, cart, load| _ = world.rpc(cart).spill(load),
];

fn spawn_cart(sim: &mut Sim) -> NetRef<Cart> {
    let cart = sim.server().spawn(Cart::default());
    sim.settle();
    cart
}

fn honest(limits: Limits, link: Link) -> (Sim, ClientId, NetRef<Cart>) {
    let (mut sim, [client]) = joined(carts().limits(limits), link, 1);
    let cart = spawn_cart(&mut sim);
    (sim, client, cart)
}

#[test]
fn a_sender_refuses_what_the_receiver_would() {
    for (load, _) in offences() {
        let logs = Logs::capture();
        let (mut sim, client, cart) = honest(strict(), bad());
        let dispatch = sim.client(client).rpc(cart).fill(load.clone());
        assert!(matches!(dispatch, Dispatch::Dropped(DropReason::Unsendable(_))));
        for send in WAYS_TO_SEND.iter() {
            send(sim.server(), cart, load.clone());
        }
        sim.run_for(SECOND);
        assert_eq!(logs.matching(&["withheld", "Limits::value_"]).len(), 3);
        assert_eq!(sim.disconnect_reason(client), None);
    }
}

#[test]
fn values_within_lowered_limits_arrive() {
    let (mut sim, client, cart) = honest(strict(), bad());
    for load in [Load::Flags(vec![1; 4092]), Load::Gaps(vec![None; 78]), Load::Deep(chain(10))] {
        assert_eq!(sim.client(client).rpc(cart).fill(load.clone()), Dispatch::ToServer);
        sim.server().get_mut(cart).unwrap().load = load;
        sim.settle();
        sim.assert_converged();
    }
    assert_eq!(sim.disconnect_reason(client), None);
}

#[test]
fn a_peer_that_sends_it_anyway_is_refused_by_the_limits_name() {
    for (load, limit) in offences() {
        let (mut sim, client) = deceived(carts(), strict(), Limits::new(), Direction::ToServer);
        let cart = spawn_cart(&mut sim);
        sim.client(client).rpc(cart).fill(load.clone());
        sim.settle();
        assert_eq!(sim.disconnect_reason(client), over(limit));

        for send in WAYS_TO_SEND {
            let (mut sim, client) = deceived(carts(), Limits::new(), strict(), Direction::ToServer);
            let cart = spawn_cart(&mut sim);
            send(sim.server(), cart, load.clone());
            sim.settle();
            assert_eq!(sim.disconnect_reason(client), over(limit));
        }
    }
}

#[test]
fn ends_with_different_limits_on_values_are_told_so() {
    let mut sim = Sim::dedicated(carts().limits(Limits::new().value_depth(10)), 0);
    let client = sim.connect_with(carts(), Link::perfect());
    sim.settle();
    let text = "`Limits::value_depth` is `10` on the server, but `128` on the client";
    assert_eq!(sim.disconnect_reason(client), Some(DisconnectReason::Mismatch(text.into())));
}

#[test]
fn fragments_of_too_large_a_thing_are_refused_at_the_first_and_never_sent_by_an_honest_end() {
    let small = Limits::new().reassembly_bytes(64 << 10);
    let half = Load::Flags(vec![1; 40_000]);
    let large_cart =
        || Cart { load: half.clone(), loads: [half.clone()].into(), ..Cart::default() };

    let logs = Logs::capture();
    let (mut sim, client, cart) = honest(small.clone(), bad());
    sim.server().spawn(large_cart());
    assert!(sim.client(client).rpc(cart).fill(Load::Flags(vec![1; 70_000])).is_dropped());
    sim.server().get_mut(cart).unwrap().load = half.clone();
    sim.run_for(5 * SECOND);
    assert!(matches!(sim.client(client).get(cart).unwrap().load, Load::Flags(_)));
    logs.assert_once(&["withheld", "reassembly_bytes"]);

    let (mut sim, client) = deceived(carts(), Limits::new(), small.clone(), Direction::ToServer);
    sim.set_link(client, Link::perfect().send_buffer(2));
    sim.server().spawn(large_cart());
    sim.run_for(Sim::FRAME * 3);
    assert_eq!(sim.disconnect_reason(client), over(Limit::ReassemblyBytes));

    let (mut sim, client) = deceived(carts(), small, Limits::new(), Direction::ToServer);
    let cart = spawn_cart(&mut sim);
    sim.set_link(client, Link::perfect().send_buffer(2));
    sim.client(client).rpc(cart).fill(Load::Flags(vec![1; 70_000]));
    sim.run_for(Sim::FRAME * 3);
    assert_eq!(sim.disconnect_reason(client), over(Limit::ReassemblyBytes));
}

#[test]
fn no_nesting_overflows_a_stack_of_1_mib() {
    let run = || {
        let (mut sim, client, cart) = honest(Limits::new(), Link::perfect());
        for load in [Load::Deep(chain(128)), Load::Serde(chain(63))] {
            assert_eq!(sim.client(client).rpc(cart).fill(load), Dispatch::ToServer);
        }
        sim.settle();
        assert_eq!(sim.disconnect_reason(client), None);

        // 128 levels of it would take over 1 MiB to read, even in a release build.
        let tower = (0..127).fold(None, |rest, _| Some(Box::new(Tower(None, rest))));
        let dispatch = sim.client(client).rpc(cart).stack(Tower(None, tower));
        sim.settle();
        assert!(
            dispatch == Dispatch::Dropped(DropReason::Unsendable(EncodeError::TooDeep))
                || sim.disconnect_reason(client) == over(Limit::ValueDepth)
        );
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}
