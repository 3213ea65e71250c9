//! Stopping and starting an actor's replication, and letting go of it for good.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

#[derive(Replicate, Default)]
struct Body {
    #[replicated]
    pose: u32,
    begins: u32,
    /// The pose at each change of role.
    poses: Vec<u32>,
    twitches: u32,
}

impl Actor for Body {
    fn begin_play(&mut self, _: &mut Ctx<Self>) {
        self.begins += 1;
    }

    fn role_changed(&mut self, _: &mut Ctx<Self>, _: NetRole) {
        self.poses.push(self.pose);
    }
}

#[rpcs]
impl Body {
    #[rpc(multicast, reliable)]
    fn twitch(&mut self) {
        self.twitches += 1;
    }
}

fn start(link: Link, seed: u64) -> (Sim, ClientId) {
    let game = Game::new("bodies").actor::<Body>().relevancy_grace(Duration::ZERO);
    let mut sim =
        Sim::dedicated(game.level("crypt", |level| _ = level.place(Body::default())), seed);
    let client = sim.connect(link);
    sim.settle();
    (sim, client)
}

fn set_pose(sim: &mut Sim, body: NetRef<Body>, pose: u32) {
    sim.server().get_mut(body).unwrap().pose = pose;
}

fn pose(sim: &mut Sim, client: ClientId, body: NetRef<Body>) -> Option<u32> {
    sim.settle();
    sim.assert_converged();
    sim.client(client).get(body).map(|body| body.pose)
}

#[test]
fn stopping_freezes_the_copies_which_still_end_with_the_original() {
    on_both_links(|link, seed| {
        let (mut sim, client) = start(link, seed);
        let body = sim.server().spawn_local(Body { pose: 1, ..Body::default() });
        assert_eq!(pose(&mut sim, client, body), None);
        sim.server().set_replicates(body, true);
        assert_eq!(pose(&mut sim, client, body), Some(1));

        sim.server().set_replicates(body, false);
        set_pose(&mut sim, body, 2);
        assert_eq!(sim.server().rpc(body).twitch(), Dispatch::Local);
        let late = sim.connect(link);
        assert_eq!([client, late].map(|it| pose(&mut sim, it, body)), [Some(1), None]);
        sim.server().set_replicates(body, true);
        assert_eq!([client, late].map(|it| pose(&mut sim, it, body)), [Some(2); 2]);
        assert_eq!(sim.client(client).get(body).map(|it| (it.begins, it.twitches)), Some((1, 0)));

        sim.server().set_replicates(body, false);
        sim.settle();
        sim.server().destroy(body);
        assert_eq!(pose(&mut sim, client, body), None);
    });
}

#[test]
fn switching_faster_than_a_round_trip_ends_with_the_current_state() {
    on_both_links(|link, seed| {
        let (mut sim, client) = start(link, seed);
        let body = sim.server().spawn(Body::default());
        for frame in 1..=41 {
            sim.server().set_replicates(body, frame % 2 == 1);
            set_pose(&mut sim, body, frame);
            sim.step();
        }
        assert_eq!(pose(&mut sim, client, body), Some(41));
        assert_eq!(sim.client(client).get(body).unwrap().begins, 1);
    });
}

#[test]
fn a_torn_off_copy_gets_the_last_state_and_becomes_the_client_s_own() {
    let usual = ActorSettings::new();
    let held = usual.dormancy(Dormancy::DormantAll).manual_flush();
    for settings in [usual, usual.update_hz(0.01), held] {
        for is_new in [false, true] {
            on_both_links(|link, seed| {
                let (mut sim, client) = start(link, seed);
                let body =
                    sim.server().spawn_with(Body::default(), Spawn::new().settings(settings));
                if !is_new {
                    sim.settle();
                }
                set_pose(&mut sim, body, 1);
                sim.server().rpc(body).twitch();
                sim.server().tear_off(body);
                sim.step();
                set_pose(&mut sim, body, 2);
                let late = sim.connect(link);
                assert_eq!([client, late].map(|it| pose(&mut sim, it, body)), [Some(1), None]);
                assert_eq!(sim.client(client).role(body), NetRole::Authority);
                let copy = sim.client(client).get(body).unwrap();
                assert_eq!((&copy.poses[..], copy.twitches), (&[1][..], 1));
                assert!(!sim.server().replicates(body));

                sim.server().destroy(body);
                assert_eq!(pose(&mut sim, client, body), Some(1));
                sim.client(client).destroy(body);
                assert_eq!(pose(&mut sim, client, body), None);
            });
        }
    }
}

#[test]
fn tearing_off_sends_held_writes_even_if_the_actor_is_destroyed_at_once() {
    on_both_links(|link, seed| {
        let (mut sim, client) = start(link, seed);
        let held = ActorSettings::new().dormancy(Dormancy::DormantAll).manual_flush();
        let bodies =
            [(); 2].map(|()| sim.server().spawn_with(Body::default(), Spawn::new().settings(held)));
        sim.settle();
        for body in bodies {
            set_pose(&mut sim, body, 1);
            sim.server().tear_off(body);
        }
        sim.server().destroy(bodies[1]);
        assert_eq!(bodies.map(|body| pose(&mut sim, client, body)), [Some(1); 2]);
    });
}

#[test]
fn a_torn_off_copy_outlives_the_reuse_of_its_slot() {
    on_both_links(|link, seed| {
        let (mut sim, client) = start(link, seed);
        let bodies = [1, 2, 3, 4].map(|pose| {
            let body = sim.server().spawn(Body { pose, ..Body::default() });
            sim.settle();
            sim.server().tear_off(body);
            sim.settle();
            sim.server().destroy(body);
            sim.settle();
            body
        });
        assert_eq!(bodies.map(|body| pose(&mut sim, client, body).unwrap()), [1, 2, 3, 4]);
    });
}

#[test]
fn a_torn_off_level_actor_is_gone_for_a_late_joiner() {
    on_both_links(|link, seed| {
        let (mut sim, client) = start(link, seed);
        let body = sim.server().refs::<Body>()[0];
        set_pose(&mut sim, body, 1);
        sim.server().tear_off(body);
        sim.settle();
        let late = sim.connect(link);
        assert_eq!([client, late].map(|it| pose(&mut sim, it, body)), [Some(1), None]);
    });
}

#[test]
fn a_controller_is_not_torn_off_and_a_torn_off_actor_does_not_return() {
    let logs = Logs::capture();
    let (mut sim, client) = start(Link::perfect(), 0);
    let controller = sim.controller(client);
    let body = sim.server().spawn(Body::default());
    sim.server().tear_off(controller);
    sim.server().tear_off(body);
    sim.settle();
    assert_eq!(sim.client(client).role(controller), NetRole::AutonomousProxy);
    logs.assert_once(&["tear_off", "controller"]);

    sim.server().set_replicates(body, true);
    set_pose(&mut sim, body, 1);
    assert_eq!(pose(&mut sim, client, body), Some(0));
    logs.assert_once(&["set_replicates", "torn off"]);
}
