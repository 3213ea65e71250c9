//! The server refuses and overwrites values.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

use crate::camp::{Camp, FRAME, Racer, SPEED, game, jittery, ms, slow, spawn_for};

#[test]
fn a_refused_value_reaches_nobody_and_the_owner_is_set_back() {
    on_both_links(|link, seed| {
        let mut camp = Camp::new(link, seed);
        camp.write(|it| it.emote = 5);
        camp.settle();
        camp.write(|it| (it.emote, it.note) = (222, "kept".into()));
        camp.settle();
        assert_eq!(camp.read(|it| (it.emote, it.note == "kept")), [(5, true); 3]);
        let [own, _, other] = camp.read(|it| it.emotes.clone());
        assert_eq!((own, other), (vec![(222, 5)], vec![(0, 5)]));

        camp.write(|it| it.emote = 6);
        camp.settle();
        assert_eq!(camp.read(|it| it.emote), [6; 3]);
    });
}

#[test]
fn the_servers_write_wins_over_values_under_way() {
    on_both_links(|link, seed| {
        let mut camp = Camp::new(link.latency(ms(100)), seed);
        camp.write(|it| it.velocity = Vec2::X * SPEED);
        for floor in 1..6_u8 {
            camp.sim.run_for(ms(700));
            camp.overwrite(|it| {
                it.at.teleport(Vec2::Y * f32::from(floor) * 10.0);
                it.health = floor;
            });
            for _ in 0..45 {
                camp.sim.step();
                // On the owner too, the write arrives together with the server's others.
                for (at, shown, health) in camp.read(|it| (*it.at, *it.at.shown(), it.health)) {
                    assert_eq!(at.y, f32::from(health) * 10.0);
                    assert_eq!(shown.y % 10.0, 0.0);
                }
            }
        }
        camp.write(|it| it.velocity = Vec2::ZERO);
        camp.settle();
        let [_, at, _] = camp.read(|it| *it.at);
        assert!(at.x > 1.0 && at.y == 50.0, "{at}");
    });
}

#[test]
fn the_owner_glides_to_a_plain_write() {
    let mut camp = Camp::new(slow(), 1);
    camp.watch(30);
    camp.overwrite(|it| it.at.y = 1.0);
    let [own, ..] = camp.watch(40);
    assert!(own.iter().all(|moved| (0.0..0.1).contains(&moved.y)), "{own:?}");
    assert_eq!(camp.read(|it| it.at.shown().y), [1.0; 3]);
}

#[test]
fn overruling_drops_a_value_under_way_without_a_change() {
    for (overrules, expected) in [(false, 1), (true, 0)] {
        let mut camp = Camp::new(slow(), 2);
        camp.write(|it| it.emote = 1);
        camp.sim.step();
        camp.overwrite(|it| it.emote = 0);
        if overrules {
            camp.sim.server().overrule_owner(camp.camper);
        }
        camp.settle();
        assert_eq!(camp.read(|it| it.emote), [expected; 3]);
    }
}

#[derive(Replicate, Default)]
struct Dial {
    #[replicated(authority = Owner, notify = on_level, notify_server)]
    level: u8,
    highest: u8,
}

impl Actor for Dial {}

impl Dial {
    fn on_level(&mut self, ctx: &mut Ctx<Self>) {
        self.highest = self.highest.max(self.level);
        if ctx.is_server() {
            self.level = self.level.min(10);
        }
    }
}

#[test]
fn a_server_notify_overwrites_a_value_before_anyone_gets_it() {
    on_both_links(|link, seed| {
        let Camp { mut sim, owner, other, .. } =
            Camp::on(Sim::dedicated(game().actor::<Dial>(), seed), link);
        let dial = spawn_for(&mut sim, owner, Dial::default());
        sim.settle();
        sim.client(owner).get_mut(dial).unwrap().level = 99;
        sim.settle();
        sim.assert_converged();
        assert_eq!(sim.server().get(dial).unwrap().highest, 99);
        assert_eq!(sim.client(other).get(dial).unwrap().highest, 10);
        assert_eq!(sim.client(owner).get(dial).unwrap().level, 10);
    });
}

/// How far the server lets a racer get in ten seconds, of which it walks in every other one.
fn race(speed: f32, seed: u64, outage: Duration) -> f32 {
    let Camp { mut sim, owner, .. } = Camp::new(jittery(), seed);
    let racer = spawn_for(&mut sim, owner, Racer::default());
    sim.settle();
    for frame in 0..600 {
        let is_out = frame > 130 && FRAME * (frame - 130) < outage;
        sim.set_link(owner, if is_out { jittery().loss(1.0) } else { jittery() });
        if frame % 120 < 60 {
            sim.client(owner).get_mut(racer).unwrap().at.x += speed * FRAME.as_secs_f32();
        }
        sim.step_by(FRAME);
    }
    sim.settle();
    sim.assert_converged();
    sim.server().get(racer).unwrap().at.x
}

#[test]
fn a_tight_limit_on_speed_passes_an_honest_owner_and_stops_a_fast_one() {
    for (seed, outage) in [(1, 0), (2, 0), (3, 100), (4, 500)] {
        let honest = race(SPEED, seed, ms(outage));
        assert!((honest - 5.0 * SPEED).abs() < 0.01, "{honest} with seed {seed}");
    }
    assert!(race(1.5 * SPEED, 1, Duration::ZERO) < SPEED);
}

#[test]
fn time_at_rest_before_the_servers_write_does_not_pay_for_a_way_back() {
    let mut sim = Sim::dedicated(game(), 1);
    let owner = sim.connect(slow());
    sim.settle();
    let racer = spawn_for(&mut sim, owner, Racer::default());
    sim.run_for(Duration::from_secs(10));
    let jail = Vec2::X * 40.0;
    sim.server().get_mut(racer).unwrap().at.teleport(jail);
    for _ in 0..30 {
        sim.step();
        *sim.client(owner).get_mut(racer).unwrap().at = Vec2::ZERO;
        assert!(sim.server().get(racer).unwrap().at.distance(jail) < 2.0 * SPEED);
    }
}
