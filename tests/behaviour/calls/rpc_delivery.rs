//! How often, in what order and beside which state calls run.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::probe::*;

#[test]
fn reliable_calls_run_once_and_in_order_across_actors_in_both_directions() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actors = ["0", "1", "2"].map(|name| owned(&mut sim, &[client], probe(name)));
        let mut up = Vec::new();
        let mut down = Vec::new();
        for n in 0..300 {
            let which = n as usize * 7 % 3;
            sim.client(client).rpc(actors[which]).ask(n);
            up.push(format!("{which} ask {n}"));
            if n % 2 == 0 {
                sim.server().rpc(actors[which]).tell(n);
                down.push(format!("{which} tell {n}"));
            } else {
                sim.server().rpc(actors[which]).announce(n);
                down.push(format!("{which} announce {n}"));
            }
            if n % 4 == 0 {
                sim.step();
            }
        }
        sim.settle();
        let mut on_server = events(sim.server());
        on_server.retain(|event| event.contains("ask"));
        assert_eq!((on_server, events(sim.client(client))), (up, down));
    });
}

#[test]
fn unreliable_calls_run_at_most_once_and_never_after_a_newer_one() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actor = owned(&mut sim, &[client], probe("a"));
        for n in 0..300 {
            sim.client(client).rpc(actor).hint(n);
            sim.server().rpc(actor).whisper(n);
            if n % 3 == 0 {
                sim.step();
            }
        }
        sim.settle();
        for ran in [numbers(sim.server(), actor), numbers(sim.client(client), actor)] {
            assert!(ran.is_sorted_by(|a, b| a < b), "{ran:?}");
            assert!(if link == Link::perfect() { ran.len() == 300 } else { ran.len() > 120 });
        }
    });
}

#[test]
fn a_reliable_call_sees_state_as_new_as_itself_and_runs_before_the_destruction() {
    let slow = ActorSettings::new().update_hz(0.1);
    let asleep = ActorSettings::new().dormancy(Dormancy::DormantAll).manual_flush();
    for settings in [ActorSettings::new(), slow, asleep] {
        on_both_links(|link, seed| {
            let (mut sim, [client]) = joined(game(), link, seed);
            let actor = sim.server().spawn_with(probe("a"), Spawn::new().settings(settings));
            react(sim.client(client), "a announce 60", |ctx| note(ctx, "last"));
            for n in 1..=60 {
                sim.server().get_mut(actor).unwrap().value = n;
                sim.server().rpc(actor).announce(n);
                if n == 60 {
                    sim.server().destroy(actor);
                }
                sim.step();
                let calls = sim.client(client).get(actor).map_or(&[][..], |copy| &copy.calls);
                assert!(calls.iter().all(|(number, value)| value >= number), "{calls:?}");
            }
            sim.settle();
            let events = events(sim.client(client));
            assert_eq!(events.iter().filter(|event| event.contains("announce")).count(), 60);
            assert_eq!(events[events.len() - 2..], ["last", "a ends Destroyed"]);
        });
    }
}

#[test]
fn a_call_leaves_in_its_own_frame_past_the_update_rate_and_a_spent_budget() {
    let (mut sim, [client]) = joined(game().bandwidth(Some(5000)), Link::perfect(), 0);
    let actor = owned(&mut sim, &[client], probe("a"));
    sim.server().configure(actor, |settings| settings.update_hz(0.1));
    for n in 0..200 {
        sim.server().spawn(Probe { blob: noise(200, n), ..probe("ballast") });
    }
    for n in 0..20 {
        sim.server().get_mut(actor).unwrap().value = n;
        sim.server().rpc(actor).tell(n);
        sim.server().rpc(actor).whisper(n);
        sim.step();
        assert_eq!(numbers(sim.client(client), actor).len() as u32, 2 * (n + 1));
    }
    assert!(sim.client(client).iter::<Probe>().count() < 100);
}

#[test]
fn unreliable_multicasts_are_capped_for_each_actor_and_send() {
    for (game, cap) in [(game(), 2), (game().multicast_cap(4), 4)] {
        let logs = Logs::capture();
        let (mut sim, [client]) = joined(game, Link::perfect(), 0);
        let actors = ["a", "b"].map(|name| placed(&mut sim, &[], probe(name)));
        for _ in 0..2 {
            for (n, actor) in (0..6).flat_map(|n| actors.map(|actor| (n, actor))) {
                let expected = if n < cap { Dispatch::Multicast } else { Dispatch::Local };
                assert_eq!(sim.server().rpc(actor).flash(n), expected);
            }
            sim.step();
        }
        for actor in actors {
            assert_eq!(numbers(sim.client(client), actor), Vec::from_iter((0..cap).chain(0..cap)));
            assert_eq!(numbers(sim.server(), actor).len(), 12);
        }
        logs.assert_once(&["Probe::flash", "multicast_cap"]);
    }
}

#[test]
fn a_call_whose_target_is_gone_on_arrival_is_dropped_with_a_warning() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let (mut sim, [client]) = joined(game(), link, seed);
        let [gone, kept] = ["gone", "kept"].map(|name| owned(&mut sim, &[client], probe(name)));
        for (n, actor) in (1..).zip([gone, gone, kept]) {
            assert_eq!(sim.client(client).rpc(actor).ask(n), Dispatch::ToServer);
        }
        sim.server().destroy(gone);
        sim.settle();
        assert_eq!(events(sim.server()), ["gone ends Destroyed", "kept ask 3"]);
        logs.assert_once(&["Probe::ask", "was not there"]);

        let dispatch = sim.client(client).rpc(gone).hint(4);
        assert!(dispatch.is_dropped() && dispatch == Dispatch::Dropped(DropReason::NoTarget));
        logs.assert_once(&["Probe::hint", "not on this machine"]);
    });
}

#[test]
fn a_client_call_goes_to_whoever_owned_the_actor_when_it_was_made() {
    on_both_links(|link, seed| {
        let game = game().relevancy_grace(Duration::ZERO);
        let (mut sim, clients @ [red, blue]) = joined(game, link, seed);
        let private = Spawn::new().settings(ActorSettings::new().only_relevant_to_owner());
        let actor = sim.server().spawn_with(probe("a"), private);
        for (n, controller) in (1..).zip(clients.map(|client| sim.controller(client))) {
            sim.server().set_owner(actor, controller);
            sim.server().rpc(actor).tell(n);
        }
        sim.settle();
        assert_eq!(events(sim.client(red)), ["a begins", "a tell 1", "a ends NoLongerRelevant"]);
        assert_eq!(events(sim.client(blue)), ["a begins", "a tell 2"]);
    });
}

#[test]
fn a_client_warns_once_of_unreliable_calls_that_its_budget_has_no_room_for() {
    let logs = Logs::capture();
    let (mut sim, [client]) = joined(game().bandwidth(Some(2000)), Link::perfect(), 0);
    let actor = owned(&mut sim, &[client], probe("a"));
    for _ in 0..30 {
        sim.client(client).rpc(actor).toss_up(vec![0; 500]);
        sim.step();
    }
    assert!((1..15).contains(&sim.server().get(actor).unwrap().payloads.len()));
    logs.assert_once(&["Probe::toss_up", "no room"]);
}

#[derive(Replicate, Default)]
struct Drum {
    beats: [u32; 2],
}

impl Actor for Drum {}

#[rpcs]
impl Drum {
    #[rpc(multicast)]
    fn left(&mut self) {
        self.beats[0] += 1;
    }

    #[rpc(multicast)]
    fn right(&mut self) {
        self.beats[1] += 1;
    }
}

#[test]
fn each_unreliable_multicast_has_a_cap_of_its_own() {
    let (mut sim, [client]) = joined(Game::new("drums").actor::<Drum>(), Link::perfect(), 0);
    let drum = sim.server().spawn(Drum::default());
    sim.settle();
    for _ in 0..5 {
        sim.server().rpc(drum).left();
        sim.server().rpc(drum).right();
    }
    sim.settle();
    assert_eq!(sim.client(client).get(drum).unwrap().beats, [2, 2]);
}
