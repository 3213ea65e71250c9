//! Actors that a tick spawns and destroys.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::seeds::seeds;

use crate::pitch::{
    self, Bolt, Controls, Diary, FIRE, Hero, add_ball, assert_never_rolled_back, fire, joined,
};
use crate::{clean_link, join, ms, usual_link};

#[test]
fn a_bolt_appears_in_the_frame_of_the_shot_and_stays_the_same_object() {
    for seed in seeds(12) {
        let (mut sim, client, hero) = joined(usual_link(), seed);
        fire(&mut sim, client, hero);
        let bolt = sim.client(client).single::<Bolt>().unwrap();
        assert!(sim.client(client).is_locally_owned(bolt));
        assert_eq!(sim.client(client).owner(bolt), sim.client(client).owner(hero));
        for _ in 0..20 {
            let before = sim.client(client).get(bolt).unwrap().at.shown().y;
            sim.step();
            let moved = sim.client(client).get(bolt).unwrap().at.shown().y - before;
            assert!((0.6..0.72).contains(&moved), "seed {seed}: {moved}");
            assert_eq!(sim.client(client).iter::<Bolt>().count(), 1);
        }
        let on_server = sim.server().single::<Bolt>().unwrap();
        assert!(sim.client(client).is_same(bolt, on_server));

        sim.settle();
        sim.assert_converged();
        let diary = Diary::of(sim.client(client));
        assert_eq!((diary.began.len(), &diary.ended[..]), (1, &[EndPlay::Destroyed][..]));
        assert_eq!(diary.fizzles, 1, "a call reaches a bolt whose end the client has predicted");
        assert_never_rolled_back(sim.client(client));
    }
}

#[test]
fn a_stream_of_bolts_begins_and_ends_once_each_through_constant_rollbacks() {
    for seed in seeds(6) {
        let (mut sim, client, hero) = joined(usual_link().jitter(ms(20)), seed);
        let ball = add_ball(&mut sim, Vec2::X * 10.0);
        sim.client(client).set_input(hero, FIRE);
        for frame in 0..150 {
            sim.server().get_mut(ball).unwrap().at.y = frame as f32 / 50.0;
            sim.step();
        }
        sim.client(client).set_input(hero, Controls::default());
        sim.settle();
        sim.assert_converged();
        assert!(sim.client(client).rollbacks() > 100);
        let fired = Diary::of(sim.server()).began.len();
        let diary = Diary::of(sim.client(client));
        assert_eq!(diary.began.len(), fired, "seed {seed}");
        assert_eq!(diary.ended, vec![EndPlay::Destroyed; fired]);
    }
}

#[test]
fn a_bolt_that_the_server_refuses_ends_with_that_reason() {
    for seed in seeds(8) {
        let (mut sim, client, hero) = joined(usual_link(), seed);
        sim.server().get_mut(hero).unwrap().is_stunned = true;
        fire(&mut sim, client, hero);
        let bolt = sim.client(client).single::<Bolt>().unwrap();
        sim.run_for(ms(700));
        assert!(!sim.client(client).contains(bolt));
        // The press lasts two ticks. If the server's state of the first comes alone, the second fires too.
        let Diary { began, ended, .. } = Diary::of(sim.client(client));
        assert!(began.len() <= 2 && *ended == vec![EndPlay::Refused; began.len()], "seed {seed}");
        assert_eq!(sim.client(client).get(hero).unwrap().ammo, 200);
        sim.assert_converged();
    }
}

#[test]
fn a_reference_from_before_the_confirmation_can_be_sent_and_called_afterwards() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    fire(&mut sim, client, hero);
    let bolt = sim.client(client).single::<Bolt>().unwrap();
    assert_eq!(sim.client(client).rpc(bolt).detonate(), Dispatch::Dropped(DropReason::Unconfirmed));
    sim.run_for(ms(400));

    let on_server = sim.server().single::<Bolt>().unwrap();
    sim.client(client).rpc(hero).aim_at(bolt);
    assert_eq!(sim.client(client).rpc(bolt).detonate(), Dispatch::ToServer);
    sim.run_for(ms(150));
    assert_eq!(sim.server().get(hero).unwrap().aimed_at, on_server);
    assert!(!sim.server().contains(on_server));
}

#[test]
fn the_feed_knows_a_predicted_spawn_by_one_id() {
    let mut sim = Sim::dedicated(pitch::game().change_feed(), 1);
    let (client, hero) = join::<Hero>(&mut sim, clean_link());
    fire(&mut sim, client, hero);
    let bolt = sim.client(client).single::<Bolt>().unwrap().id();
    sim.run_for(ms(400));
    let confirmed = sim.client(client).single::<Bolt>().unwrap().id();
    sim.settle();
    let changes = sim.client(client).drain_changes();
    assert!(changes.contains(&Change::Spawned(bolt)) && changes.contains(&Change::Changed(bolt)));
    assert!(changes.contains(&Change::Removed(bolt, EndPlay::Destroyed)));
    assert!(!changes.contains(&Change::Changed(confirmed)));
}

#[test]
fn a_watcher_gets_the_servers_bolt_alone() {
    let (mut sim, client, hero) = joined(usual_link(), 1);
    let (watcher, _) = join::<Hero>(&mut sim, usual_link());
    sim.server().configure(hero, |settings| settings.predicted_by(PredictedBy::Everyone));
    sim.client(client).set_input(hero, FIRE);
    sim.run_for(ms(2000));
    sim.client(client).set_input(hero, Controls::default());
    sim.settle();
    sim.assert_converged();
    let on_server = Diary::of(sim.server()).began.clone();
    let mut on_watcher = Diary::of(sim.client(watcher)).began.clone();
    on_watcher.sort_by_key(|id| on_server.iter().position(|other| other == id));
    assert_eq!(on_watcher, on_server);
}

#[test]
fn a_destruction_that_the_server_does_not_make_is_undone_without_a_callback() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    let target = sim.server().spawn(Hero { at: (Vec2::Y * 2.0).into(), ..Hero::default() });
    sim.run_for(ms(1000));
    fire(&mut sim, client, hero);
    let bolt = sim.client(client).single::<Bolt>().unwrap();
    sim.step();
    sim.step();
    assert!(!sim.client(client).contains(bolt));
    assert_eq!(sim.client(client).get(target).unwrap().wounds, 0, "that field is not predicted");

    sim.server().get_mut(target).unwrap().at.teleport(Vec2::X * 9.0);
    sim.run_for(ms(400));
    assert!(sim.client(client).get(bolt).unwrap().at.y > 8.0);
    assert_eq!(Diary::of(sim.client(client)).ended, []);
    sim.settle();
    sim.assert_converged();
    let diary = Diary::of(sim.client(client));
    assert_eq!((diary.began.len(), diary.ended.len()), (1, 1));
}

#[test]
fn a_bolt_that_hits_within_one_frame_of_the_server_is_not_refused() {
    for seed in seeds(6) {
        let (mut sim, client, hero) = joined(usual_link(), seed);
        let target = sim.server().spawn(Hero { at: (Vec2::Y * 0.5).into(), ..Hero::default() });
        sim.run_for(ms(1000));
        fire(&mut sim, client, hero);
        sim.settle();
        assert_eq!(Diary::of(sim.client(client)).ended, [EndPlay::Destroyed]);
        assert_eq!(sim.client(client).get(target).unwrap().wounds, 1);
    }
}

#[test]
fn bolts_that_are_unconfirmed_or_hidden_end_with_the_connection() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    sim.client(client).set_input(hero, FIRE);
    sim.run_for(ms(1500));
    sim.disconnect(client);
    sim.run_for(ms(500));
    let diary = Diary::of(sim.client(client));
    assert_eq!(diary.began.len(), diary.ended.len());
}

/// Splits in two in its tenth tick, until it is too small.
#[derive(Replicate, Default)]
struct Rock {
    #[replicated(predicted)]
    size: u8,
    #[replicated(predicted)]
    age: u8,
}

impl Actor for Rock {
    fn settings() -> ActorSettings {
        ActorSettings::new().predicted_by(PredictedBy::Everyone)
    }

    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Spin::default());
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        let id = ctx.this().id();
        Diary::of(ctx).began.push(id);
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        Diary::of(ctx).ended.push(reason);
    }
}

#[derive(Replicate, Default)]
struct Spin {
    #[replicated(predicted)]
    turns: u32,
}

impl Subobject for Spin {}

fn split_rocks(tick: &mut Tick<'_>) {
    // The order of the list goes into each result.
    for (place, spin) in (1..).zip(tick.refs::<Spin>()) {
        tick.get_mut(spin).unwrap().turns += place;
    }
    for rock in tick.refs::<Rock>() {
        tick.get_mut(rock).unwrap().age += 1;
        let &Rock { size, age } = tick.get(rock).unwrap();
        if age == if size == 4 { 60 } else { 10 } {
            for _ in 0..2 * usize::from(size > 0) {
                tick.spawn(rock, Rock { size: size - 1, age: 0 });
            }
            tick.destroy(rock);
        }
    }
}

#[test]
fn spawns_of_predicted_spawns_match_and_keep_one_order_with_their_subobjects() {
    for seed in seeds(6) {
        let game = Game::new("rocks").actor::<Rock>().subobject::<Spin>().simulate(split_rocks);
        let mut sim = Sim::dedicated(game, seed);
        sim.replay_every_tick();
        let client = sim.connect(usual_link());
        sim.run_for(ms(2000));
        sim.server().spawn(Rock { size: 4, age: 0 });
        sim.run_for(ms(4000));
        assert_eq!(Diary::of(sim.client(client)).ended, [EndPlay::Destroyed; 31], "seed {seed}");
        assert_eq!(Diary::of(sim.client(client)).began.len(), 31);
        assert_never_rolled_back(sim.client(client));
    }
}

#[test]
fn a_bolt_that_a_rollback_moves_by_a_tick_stays_the_same_object() {
    let (mut sim, client, hero) = joined(clean_link(), 1);

    sim.server().get_mut(hero).unwrap().reloading = 15;
    sim.client(client).set_input(hero, FIRE);
    sim.run_for(ms(100));
    sim.client(client).set_input(hero, Controls::default());
    sim.settle();
    sim.assert_converged();
    assert!(sim.client(client).rollbacks() > 0);
    assert_eq!(Diary::of(sim.server()).began.len(), 1);
    assert_eq!(Diary::of(sim.client(client)).ended, [EndPlay::Destroyed]);
}

#[test]
fn replaying_every_tick_accepts_a_predicted_reference_to_a_spawn() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    // The watcher simulates the hero too, but not its bolts.
    let (watcher, _) = join::<Hero>(&mut sim, clean_link());
    sim.server().configure(hero, |settings| settings.predicted_by(PredictedBy::Everyone));
    sim.replay_every_tick();
    sim.run_for(ms(1000));

    sim.client(client).set_input(hero, FIRE);
    sim.run_for(ms(1000));
    sim.client(client).set_input(hero, Controls::default());
    sim.settle();
    assert!(Diary::of(sim.client(client)).began.len() > 5);
    assert!(Diary::of(sim.client(watcher)).replayed_ticks > 0);
    assert_never_rolled_back(sim.client(client));
}
