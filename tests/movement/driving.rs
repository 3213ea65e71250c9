//! Who drives a pawn, and what happens when that changes.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links;
use netcore_test_support::seeds::seeds;

use crate::runner::{Order, Runner, SPEED, at, game, head, join, joined, shown};
use crate::{ms, slow_links};

#[derive(Replicate, Default)]
struct Brain {}

impl Actor for Brain {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: std::time::Duration) {
        ctx.set_input(ctx.pawn_of(ctx.this()).unwrap_or_default().cast::<Runner>(), head(Vec2::X));
    }
}

#[test]
fn a_host_an_ai_and_a_client_run_equally_far() {
    let mut sim = Sim::listen(game().actor::<Brain>(), 1);
    let (client, guest) = join::<Runner>(&mut sim, slow_links()[0]);
    let host = sim.server().local_pawn::<Runner>().unwrap();
    let brain = sim.server().spawn(Brain {});
    let bot = sim.server().spawn(Runner::default());
    sim.run_for(ms(1000));

    sim.server().possess(brain, bot);
    assert!(sim.server().set_input(host, head(Vec2::X)));
    assert!(sim.client(client).set_input(guest, head(Vec2::X)));
    assert!(!sim.server().set_input(guest, head(Vec2::Y)));
    assert!(!sim.client(client).set_input(host, head(Vec2::Y)));
    sim.run_for(ms(2000));
    let goal = Vec2::X * 2.0 * SPEED;
    assert_eq!([at(sim.server(), host), at(sim.server(), bot)], [goal; 2]);
    assert_eq!(at(sim.client(client), guest), goal);
    assert!(shown(sim.server(), host).distance(goal) < 0.11);
    assert!((1.0..3.0).contains(&(goal.x - shown(sim.client(client), bot).x)));

    sim.server().unpossess(brain);
    sim.run_for(ms(1000));
    assert_eq!(shown(sim.client(client), bot), goal);
}

#[test]
fn each_player_of_a_split_screen_predicts_their_own_pawn() {
    links::on_both_links(|link, seed| {
        let (mut sim, client, first) = joined(link, seed);
        sim.client(client).add_local_player("name=Bo").unwrap();
        sim.run_for(ms(3000));
        let guest = sim.client(client).controllers()[1];
        let second = sim.client(client).pawn_of(guest).unwrap().cast::<Runner>();
        assert!(sim.client(client).set_input(first, head(Vec2::X)));
        assert!(sim.client(client).set_input(second, head(Vec2::Y)));
        sim.run_for(ms(2000));
        assert!(at(sim.server(), first).x > 9.0 && at(sim.server(), second).y > 9.0);
        assert_eq!(sim.client(client).corrections(second), 0);

        sim.client(client).remove_local_player(guest);
        sim.run_for(ms(2000));
        assert!(at(sim.server(), first).x > 21.0 && !sim.server().contains(second));
        assert_eq!(sim.client(client).corrections(first), 0);
        assert!(sim.client(client).server_time().abs_diff(sim.server().server_time()) < ms(50));
    });
}

#[test]
fn one_client_predicts_several_pawns() {
    links::on_both_links(|link, seed| {
        let (mut sim, client, first) = joined(link, seed);
        let second = sim.server().spawn_with(Runner::default(), Spawn::new().owner(first));
        sim.server().set_autonomous(second, true);
        sim.settle();
        sim.client(client).set_input(first, head(Vec2::X));
        sim.client(client).set_input(second, head(Vec2::Y));
        sim.run_for(ms(2000));
        assert!(at(sim.server(), first).x > 9.0 && at(sim.server(), second).y > 9.0);
        assert_eq!([first, second].map(|pawn| sim.client(client).corrections(pawn)), [0, 0]);
    });
}

#[test]
fn a_pawn_that_changes_hands_obeys_only_its_new_owner() {
    links::on_both_links(|link, seed| {
        let (mut sim, old, pawn) = joined(link, seed);
        let (new, _) = join::<Runner>(&mut sim, link);
        sim.client(old).set_input(pawn, head(Vec2::X));
        sim.run_for(ms(1000));
        let controller = sim.controller(new);
        let x = at(sim.server(), pawn).x;
        sim.server().possess(controller, pawn);
        for _ in 0..60 {
            sim.client(new).set_input(pawn, head(Vec2::Y));
            sim.step();
        }
        sim.client(new).set_input(pawn, Order::default());
        sim.run_for(ms(2000));
        let end = at(sim.server(), pawn);
        assert!((end.x - x).abs() < 0.001 && end.y > 6.0, "{end}");
        for client in [old, new] {
            assert!(shown(sim.client(client), pawn).distance(end) < 0.001);
        }

        // The old input is not taken up again.
        let controller = sim.controller(old);
        sim.server().possess(controller, pawn);
        sim.run_for(ms(2000));
        assert_eq!(at(sim.server(), pawn), end);
    });
}

#[test]
fn possession_that_flickers_never_runs_an_input_twice() {
    for seed in seeds(10) {
        let (mut sim, client, pawn) = joined(links::bad(), seed);
        let controller = sim.controller(client);
        let mut rng = fastrand::Rng::with_seed(seed);
        for mark in 1..400 {
            match rng.u8(..40) {
                0 => sim.server().unpossess(controller),
                1..10 => sim.server().possess(controller, pawn),
                _ => {}
            }
            sim.client(client).set_input(pawn, Order { mark, ..head(Vec2::X) });
            sim.step();
        }
        sim.server().possess(controller, pawn);
        sim.client(client).set_input(pawn, Order::default());
        sim.run_for(ms(3000));
        assert!(at(sim.client(client), pawn).distance(at(sim.server(), pawn)) < 0.001);

        let mut log = sim.server().get(pawn).unwrap().log.clone();
        log.retain(|&mark| mark > 0);
        assert!(log.len() > 200 && log.is_sorted());
        assert!(log.chunk_by(u32::eq).all(|steps| steps.len() <= 2));
    }
}

#[test]
fn a_torn_off_pawn_goes_on_by_itself() {
    let (mut sim, client, pawn) = joined(Link::perfect(), 1);
    sim.server().tear_off(pawn);
    sim.run_for(ms(500));
    assert!(sim.client(client).set_input(pawn, head(Vec2::X)));
    sim.run_for(ms(1000));
    assert_eq!(at(sim.client(client), pawn).x, SPEED);
    assert_eq!(at(sim.server(), pawn).x, 0.0);
}

#[test]
#[should_panic(expected = "add `.predict::<Runner>()`")]
fn an_input_that_nothing_would_run_names_the_cure() {
    let mut instance = GameInstance::standalone(Game::new("unlisted").actor::<Runner>());
    let pawn = instance.world().spawn(Runner::default());
    instance.world().set_input(pawn, Order::default());
}

#[test]
fn a_new_driver_sees_a_moving_pawn_glide_on_unless_it_was_teleported() {
    for is_teleported in [false, true] {
        let (mut sim, old, pawn) = joined(Link::perfect(), 1);
        let (new, _) = join::<Runner>(&mut sim, Link::perfect().latency(ms(50)));
        sim.client(old).set_input(pawn, head(Vec2::X));
        sim.run_for(ms(3000));
        let controller = sim.controller(new);
        sim.server().possess(controller, pawn);
        if is_teleported {
            sim.server().get_mut(pawn).unwrap().at.teleport(Vec2::X * 100.0);
        }
        let strides = (0..30).map(|_| {
            let before = shown(sim.client(new), pawn);
            sim.step();
            shown(sim.client(new), pawn).distance(before)
        });
        let longest = strides.fold(0.0, f32::max);
        let walk = SPEED * Sim::FRAME.as_secs_f32();
        assert!(if is_teleported { longest > 80.0 } else { longest < 1.5 * walk }, "{longest}");
        assert_eq!(shown(sim.client(new), pawn), at(sim.server(), pawn));
    }
}
