//! No reference lets a client call on an object that is not its own.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::logs::Logs;

use crate::probe::*;

#[derive(Replicate, Default)]
struct Lever {
    pullers: Vec<NetRef<PlayerController>>,
}

impl Subobject for Lever {}

#[rpcs]
impl Lever {
    #[rpc(server, reliable, rate = 2)]
    fn pull(&mut self, ctx: &mut Ctx<Self>) {
        self.pullers.extend(ctx.caller());
    }

    #[rpc(server, reliable, any_client)]
    fn touch(&mut self, ctx: &mut Ctx<Self>) {
        self.pullers.extend(ctx.caller());
    }
}

/// The first client owns an actor with a lever.
fn scene() -> (Sim, [ClientId; 2], NetRef<Probe>, NetRef<Lever>) {
    let (mut sim, clients) = joined(game().subobject::<Lever>(), Link::perfect(), 0);
    let actor = owned(&mut sim, &clients, probe("a"));
    let lever = sim.server().add_subobject(actor, Lever::default());
    sim.settle();
    (sim, clients, actor, lever)
}

fn pullers(sim: &Sim, lever: NetRef<Lever>) -> &[NetRef<PlayerController>] {
    &sim.server_ref().get(lever).unwrap().pullers
}

#[test]
fn a_forged_id_reaches_nothing_of_another_player() {
    let logs = Logs::capture();
    for bit in 0..200 {
        let (mut sim, [cheat, other], actor, lever) = scene();
        // With so many, some ids differ from the cheat's own by one bit.
        let theirs = [(); 8].map(|()| {
            let owner = Spawn::new().owner(sim.controller(other));
            let actor = sim.server().spawn_with(probe("b"), owner);
            (actor, sim.server().add_subobject(actor, Lever::default()))
        });
        sim.intercept(cheat, move |direction, packet| {
            if let (Direction::ToServer, Some(byte)) = (direction, packet.get_mut(bit / 8)) {
                *byte ^= 1 << (bit % 8);
            }
        });
        sim.client(cheat).rpc(actor).ask(1);
        sim.client(cheat).rpc(lever).pull();
        sim.run_for(Sim::FRAME * 2);
        for (actor, lever) in theirs {
            assert!(numbers(sim.server(), actor).is_empty() && pullers(&sim, lever).is_empty());
        }
    }
    for rpc in ["Probe::ask", "Lever::pull"] {
        assert_ne!(logs.matching(&[rpc, "does not own"]), NOTHING, "no forgery hit");
    }
}

#[test]
fn a_stale_id_does_not_name_the_next_object_in_its_place() {
    let (mut sim, [client, _], actor, _) = scene();
    sim.set_stalled(client, true);
    sim.client(client).rpc(actor).ask(1);
    sim.server().destroy(actor);
    sim.run_for(Duration::from_secs(1));
    let owner = sim.controller(client);
    let heirs = [(); 2].map(|()| sim.server().spawn_with(probe("b"), Spawn::new().owner(owner)));
    sim.set_stalled(client, false);
    sim.settle();
    assert!(heirs.iter().all(|&heir| numbers(sim.server(), heir).is_empty()));
}

#[test]
fn a_local_id_names_nothing_on_the_server() {
    let (mut sim, [client, _], actor, _) = scene();
    // One of these is in the place that `actor` has on the server.
    for _ in 0..8 {
        let local = sim.client(client).spawn_local(probe("local"));
        assert_eq!(sim.client(client).rpc(local).ask(1), Dispatch::Local);
    }
    sim.settle();
    assert!(numbers(sim.server(), actor).is_empty());
}

#[test]
fn calls_that_wait_for_their_rate_are_dropped_once_the_owner_has_changed() {
    let (mut sim, [old, new], actor, lever) = scene();
    for _ in 0..10 {
        sim.client(old).rpc(lever).pull();
    }
    sim.run_for(Sim::FRAME * 3);
    let old = sim.controller(old);
    let new = sim.controller(new);
    sim.server().set_owner(actor, new);
    sim.settle();
    assert_eq!(pullers(&sim, lever), [old; 2]);
}

#[test]
fn a_subobject_that_a_client_does_not_get_takes_no_call_from_it() {
    for (cond, allowed) in [(Cond::OwnerOnly, 0), (Cond::SkipOwner, 1)] {
        let (mut sim, clients, _, lever) = scene();
        let inner = sim.server().add_subobject(lever, Lever::default());
        sim.settle();
        for (client, target) in clients.into_iter().flat_map(|it| [(it, lever), (it, inner)]) {
            assert_eq!(sim.client(client).rpc(target).touch(), Dispatch::ToServer);
        }
        sim.server().set_subobject_condition(lever, cond);
        sim.settle();
        let allowed = [sim.controller(clients[allowed])];
        assert_eq!([lever, inner].map(|lever| pullers(&sim, lever)), [allowed; 2]);
    }
}

#[test]
fn on_a_split_screen_the_caller_is_the_player_who_owns_the_target() {
    let (mut sim, [client, _], actor, lever) = scene();
    sim.client(client).add_local_player("").unwrap();
    sim.settle();
    let guest = sim.client(client).local_controllers()[1];
    sim.server().set_owner(actor, guest);
    sim.settle();
    sim.client(client).rpc(lever).pull();
    sim.settle();
    assert_eq!(pullers(&sim, lever), [guest]);
}

#[test]
fn a_call_that_is_bent_into_the_wrong_direction_is_a_protocol_error() {
    let reasons = (0..200).filter_map(|bit| {
        let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
        let actor = owned(&mut sim, &[client], probe("a"));
        sim.intercept(client, move |direction, packet| {
            if let Some(byte) = packet.get_mut(bit / 8).filter(|_| direction == Direction::ToServer)
            {
                *byte ^= 1 << (bit % 8);
            }
        });
        sim.client(client).rpc(actor).hint(0);
        sim.run_for(Sim::FRAME * 2);
        assert!(events(sim.server()).iter().all(|e| e.contains("hint") || e.contains("owner")));
        sim.disconnect_reason(client)
    });
    let wrong_way: Vec<_> = reasons.filter(|why| why.to_string().contains("direction")).collect();
    assert!(matches!(wrong_way[..], [DisconnectReason::Protocol(_), ..]));
}

#[test]
fn a_server_call_that_reaches_a_client_is_a_protocol_error() {
    let reasons = (0..200).filter_map(|bit| {
        let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
        let actor = owned(&mut sim, &[client], probe("a"));
        sim.intercept(client, move |direction, packet| {
            if let Some(byte) = packet.get_mut(bit / 8).filter(|_| direction == Direction::ToClient)
            {
                *byte ^= 1 << (bit % 8);
            }
        });
        sim.server().rpc(actor).whisper(0);
        sim.run_for(Sim::FRAME * 2);
        assert!(events(sim.client(client)).iter().all(|event| !event.contains("hint")));
        sim.disconnect_reason(client)
    });
    let wrong_way: Vec<_> = reasons.filter(|why| why.to_string().contains("direction")).collect();
    assert!(matches!(wrong_way[..], [DisconnectReason::Protocol(_), ..]));
}
