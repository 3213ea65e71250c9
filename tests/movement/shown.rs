//! Calls, spawns and destructions that happen on a client when it draws their moment.

use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links;

use crate::ms;

const SPEED: f32 = 10.0;
const FRAME: Duration = Duration::from_nanos(16_666_667);
/// How far a shell flies in one frame, and a little for rounding.
const ONE_FRAME: f32 = SPEED / 60.0 + 0.03;

/// What happened on a machine, in its order, each with where the shell was drawn then.
#[derive(Default)]
struct Happenings(Vec<(String, f32)>);

#[derive(Replicate, Default)]
struct Shell {
    #[replicated(location, precision = 0.001)]
    at: Interpolated<Vec2>,
    #[replicated(notify = on_target)]
    target: Option<NetRef<Shell>>,
}

impl Actor for Shell {
    fn settings() -> ActorSettings {
        ActorSettings::new().lives_in_shown_time()
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, "begins", self.at.shown().x);
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if ctx.is_server() {
            self.at.x += SPEED * dt.as_secs_f32();
        }
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        note(ctx, &format!("ends {reason:?}"), self.at.shown().x);
    }
}

#[rpcs]
impl Shell {
    fn on_target(&mut self, ctx: &mut Ctx<Self>) {
        let is_there = self.target.is_some_and(|target| ctx.contains(target));
        note(ctx, if is_there { "target there" } else { "target absent" }, 0.0);
    }

    #[rpc(multicast, reliable, when_shown)]
    fn burst(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        note(ctx, &format!("burst {number}"), self.at.shown().x);
    }

    #[rpc(multicast, when_shown)]
    fn spark(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, "spark", self.at.shown().x);
    }

    #[rpc(multicast, reliable)]
    fn whistle(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, "whistle", self.at.shown().x);
    }

    #[rpc(multicast, reliable, when_shown)]
    fn carry(&mut self, ctx: &mut Ctx<Self>, _load: Vec<u8>) {
        note(ctx, "carry", 0.0);
    }
}

#[derive(Replicate, Default)]
struct Fuse {
    #[replicated]
    length: u8,
}

impl Subobject for Fuse {
    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        note(ctx, "fuse ends", 0.0);
    }
}

#[rpcs]
impl Fuse {
    #[rpc(multicast, reliable, when_shown)]
    fn fizz(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, "fizz", 0.0);
    }
}

/// What the server's game code does at the end of its next frame.
struct InNextFrame(fn(&mut World));

fn note(world: &mut World, what: &str, x: f32) {
    let mut happenings = world.remove_resource::<Happenings>().unwrap_or_default();
    happenings.0.push((what.to_owned(), x));
    world.insert_resource(happenings);
}

fn take(world: &mut World) -> Vec<(String, f32)> {
    world.remove_resource::<Happenings>().unwrap_or_default().0
}

fn take_names(world: &mut World) -> Vec<String> {
    take(world).into_iter().map(|(what, _)| what).collect()
}

fn shells() -> Game {
    let game = Game::new("shells").actor::<Shell>().subobject::<Fuse>();
    game.relevancy_grace(Duration::ZERO).system(Phase::PostTick, |world, _| {
        if let Some(InNextFrame(act)) = world.remove_resource() {
            act(world);
        }
    })
}

/// Events wait for long enough that a test can act meanwhile.
fn slow_shells() -> Game {
    shells().extra_interpolation_delay(ms(1500))
}

fn lag() -> Link {
    Link::perfect().latency(ms(50))
}

fn run(sim: &mut Sim, frames: usize) {
    for _ in 0..frames {
        sim.step_by(FRAME);
    }
}

fn joined(game: Game, link: Link, seed: u64) -> (Sim, ClientId) {
    let mut sim = Sim::dedicated(game, seed);
    let client = sim.connect(link);
    sim.settle();
    run(&mut sim, 300);
    (sim, client)
}

fn spawn(sim: &mut Sim, settings: ActorSettings) -> NetRef<Shell> {
    sim.server().spawn_with(Shell::default(), Spawn::new().settings(settings))
}

/// Flies a shell that bursts on its way and at its end. The server's own record says where.
fn fly(sim: &mut Sim) {
    fn shell(world: &World) -> NetRef<Shell> {
        world.refs::<Shell>()[0]
    }
    let steps = [
        InNextFrame(|world| _ = world.spawn(Shell::default())),
        InNextFrame(|world| _ = world.rpc(shell(world)).burst(1)),
        InNextFrame(|world| _ = world.rpc(shell(world)).spark()),
        InNextFrame(|world| {
            world.rpc(shell(world)).burst(2);
            world.destroy(shell(world));
        }),
    ];
    for step in steps {
        sim.server().insert_resource(step);
        run(sim, 30);
    }
    run(sim, 60);
}

/// How far each of a client's happenings is drawn from where it happened on the server.
fn errors(on_server: &[(String, f32)], on_client: &[(String, f32)]) -> Vec<f32> {
    let error = |(what, x): &(String, f32)| {
        x - on_server.iter().find(|(there, _)| there == what).unwrap().1
    };
    on_client.iter().map(error).collect()
}

#[track_caller]
fn assert_within_a_frame(on_server: &[(String, f32)], on_client: &[(String, f32)]) {
    let errors = errors(on_server, on_client);
    assert_eq!(errors.len(), 5, "{on_client:?}");
    assert!(errors.iter().all(|error| error.abs() <= ONE_FRAME), "{errors:?} of {on_client:?}");
}

#[test]
fn a_spawn_a_call_and_a_destruction_happen_where_the_actor_is_drawn() {
    for one_way in [0, 50, 150] {
        let (mut sim, client) = joined(shells(), Link::perfect().latency(ms(one_way)), 1);
        fly(&mut sim);
        assert_within_a_frame(&take(sim.server()), &take(sim.client(client)));
    }
}

#[test]
fn a_call_between_frames_belongs_to_the_state_that_it_saw() {
    let (mut sim, client) = joined(shells(), lag(), 1);
    let shell = spawn(&mut sim, ActorSettings::new());
    run(&mut sim, 60);
    sim.server().rpc(shell).burst(1);
    run(&mut sim, 60);
    let error = errors(&take(sim.server()), &take(sim.client(client)))[1];
    assert!(error.abs() <= ONE_FRAME, "{error}");
}

#[test]
fn an_actor_with_a_low_update_rate_has_its_calls_as_late_as_it_is_drawn() {
    let (mut sim, client) = joined(shells(), lag(), 1);
    let shell = spawn(&mut sim, ActorSettings::new().update_hz(5.0));
    run(&mut sim, 125);
    sim.server().rpc(shell).burst(1);
    run(&mut sim, 60);
    let error = errors(&take(sim.server()), &take(sim.client(client)))[1];
    assert!(error.abs() <= ONE_FRAME, "{error}");
}

#[test]
fn under_loss_none_is_early_and_most_are_within_a_frame() {
    let (mut sim, client) = joined(shells(), lag().jitter(ms(10)).loss(0.05), 1);
    let mut all = Vec::new();
    for _ in 0..40 {
        fly(&mut sim);
        all.extend(errors(&take(sim.server()), &take(sim.client(client))));
    }
    let on_time = all.iter().filter(|error| error.abs() <= ONE_FRAME).count();
    println!("{on_time} of {} within a frame", all.len());
    assert!(all.iter().all(|&error| error >= -ONE_FRAME), "{all:?}");
    assert!(on_time * 10 >= all.len() * 9, "{all:?}");
}

#[test]
fn without_the_options_they_happen_on_arrival() {
    let (mut sim, client) = joined(slow_shells(), lag(), 1);
    let shell = spawn(&mut sim, Shell::settings().lives_in_arrival_time());
    sim.server().rpc(shell).whistle();
    run(&mut sim, 20);
    sim.server().destroy(shell);
    run(&mut sim, 20);
    assert_eq!(take_names(sim.client(client)), ["begins", "whistle", "ends Destroyed"]);
}

#[test]
fn a_game_that_draws_nothing_late_waits_for_nothing() {
    let (mut sim, client) = joined(Game::new("flares").actor::<Flare>(), lag(), 1);
    let flare = sim.server().spawn(Flare::default());
    sim.server().rpc(flare).flash();
    run(&mut sim, 5);
    assert_eq!(sim.client(client).get(flare).unwrap().flashes, 1);
}

/// It has no interpolated field.
#[derive(Replicate, Default)]
struct Flare {
    flashes: u8,
}

impl Actor for Flare {
    fn settings() -> ActorSettings {
        ActorSettings::new().lives_in_shown_time()
    }
}

#[rpcs]
impl Flare {
    #[rpc(multicast, reliable, when_shown)]
    fn flash(&mut self) {
        self.flashes += 1;
    }
}

#[test]
fn an_actor_is_not_found_before_it_begins() {
    let (mut sim, client) = joined(slow_shells(), lag(), 1);
    let player = sim.controller(client);
    let shell = sim.server().spawn_with(Shell::default(), Spawn::new().owner(player));
    let watcher = spawn(&mut sim, ActorSettings::new());
    sim.server().get_mut(watcher).unwrap().target = Some(shell);
    sim.server().rpc(shell).whistle();
    run(&mut sim, 20);
    let fuse = sim.server().add_subobject(shell, Fuse { length: 3 });
    run(&mut sim, 20);
    sim.server().get_mut(fuse).unwrap().length = 2;
    run(&mut sim, 20);

    let world = sim.client(client);
    assert_eq!(take_names(world), ["target absent", "begins"]);
    assert!(!world.contains(shell) && !world.contains(fuse));
    assert_eq!(world.refs::<Shell>(), [watcher]);
    assert_eq!(world.owned_by(player), []);

    run(&mut sim, 60);
    let world = sim.client(client);
    assert_eq!(take_names(world), ["begins", "target there", "whistle"]);
    assert_eq!(world.get(fuse).unwrap().length, 2);
}

#[test]
fn other_calls_do_not_wait_behind_one_that_is_to_be_shown() {
    let (mut sim, client) = joined(slow_shells(), lag(), 1);
    let shell = spawn(&mut sim, ActorSettings::new());
    sim.server().rpc(shell).burst(1);
    sim.server().rpc(shell).whistle();
    run(&mut sim, 120);
    assert_eq!(take_names(sim.client(client)), ["begins", "whistle", "burst 1"]);
}

#[test]
fn a_call_on_a_players_own_pawn_runs_on_arrival() {
    let (mut sim, client) = joined(slow_shells(), lag(), 1);
    let player = sim.controller(client);
    let shell = spawn(&mut sim, Shell::settings());
    sim.server().possess(player, shell);
    sim.server().rpc(shell).burst(1);
    sim.server().destroy(shell);
    run(&mut sim, 20);
    assert_eq!(take_names(sim.client(client))[..2], ["begins", "burst 1"]);
}

/// However a target leaves, its reliable calls have run by then, once each and in order.
#[test]
fn calls_run_before_their_target_ends() {
    type Leave = fn(&mut Sim, ClientId, NetRef<Shell>);
    let ways: [(Leave, &[&str]); 6] = [
        (|sim, _, shell| sim.server().destroy(shell), &["ends Destroyed"]),
        (|sim, _, shell| sim.server().set_hidden(shell, true), &["ends NoLongerRelevant"]),
        (|sim, _, shell| sim.server().tear_off(shell), &[]),
        (
            |sim, client, _| {
                let player = sim.controller(client);
                sim.server().kick(player, "go");
            },
            &["ends Disconnected"],
        ),
        (|sim, _, _| sim.server().server_travel("Next").unwrap(), &["ends Travel"]),
        (
            |sim, _, _| sim.server().server_travel(Travel::to("Next").seamless()).unwrap(),
            &["ends Travel"],
        ),
    ];
    links::on_both_links(|link, seed| {
        for settings in [Shell::settings(), ActorSettings::new()] {
            for (leave, end) in ways {
                let game = slow_shells().map("First", Map::new()).map("Next", Map::new());
                let (mut sim, client) = joined(game, link, seed);
                let shell = spawn(&mut sim, settings);
                for number in 0..3 {
                    sim.server().rpc(shell).burst(number);
                    run(&mut sim, 1);
                }
                leave(&mut sim, client, shell);
                sim.run_for(ms(10_000));
                let expected = [&["begins", "burst 0", "burst 1", "burst 2"], end].concat();
                assert_eq!(take_names(sim.client(client)), expected);
            }
        }
    });
}

#[test]
fn a_removed_subobject_stays_for_its_calls() {
    links::on_both_links(|link, seed| {
        let (mut sim, client) = joined(slow_shells(), link, seed);
        let shell = spawn(&mut sim, ActorSettings::new());
        let fuse = sim.server().add_subobject(shell, Fuse::default());
        sim.server().rpc(fuse).fizz();
        sim.server().destroy(fuse);
        sim.run_for(ms(10_000));
        assert_eq!(take_names(sim.client(client)), ["begins", "fizz", "fuse ends"]);
    });
}

/// Slots are used again while the last copy in them is still drawn, and records come late and twice.
#[test]
fn short_lives_on_a_bad_link_each_begin_and_end_once() {
    for seed in 0..6 {
        let link = lag().jitter(ms(80)).loss(0.25).duplicate(0.1);
        let delay = ms(200 * (seed % 3));
        let (mut sim, client) = joined(shells().extra_interpolation_delay(delay), link, seed);
        let rng = &mut fastrand::Rng::with_seed(seed);
        for number in 0..150 {
            let shell = spawn(&mut sim, Shell::settings());
            run(&mut sim, rng.usize(1..6));
            sim.server().rpc(shell).burst(number);
            sim.server().destroy(shell);
        }
        sim.settle();
        sim.assert_converged();
        assert_eq!(sim.disconnect_reason(client), None);
        let mut on_client = take_names(sim.client(client));
        let mut on_server = take_names(sim.server());
        on_client.sort();
        on_server.sort();
        assert_eq!(on_client, on_server, "seed {seed}");
    }
}

#[test]
fn past_the_limit_on_what_waits_the_earliest_run_early() {
    let game = shells().extra_interpolation_delay(ms(3_600_000)).bandwidth(None);
    let (mut sim, client) = joined(game, Link::perfect(), 1);
    let shell = spawn(&mut sim, ActorSettings::new());
    for _ in 0..20 {
        sim.server().rpc(shell).carry(vec![7; 1_000_000]);
        run(&mut sim, 30);
    }
    // Sixteen of them fit in 16 MiB.
    assert_eq!(take_names(sim.client(client)), ["begins", "carry", "carry", "carry", "carry"]);
}

#[test]
fn shown_time_is_where_fields_are_drawn() {
    let (mut sim, client) = joined(shells(), lag(), 1);
    let start = sim.server().elapsed();
    let shell = spawn(&mut sim, Shell::settings());
    run(&mut sim, 120);
    assert_eq!(sim.server().shown_time(), sim.server().server_time());
    let world = sim.client(client);
    let flown = SPEED * (world.shown_time() - start).as_secs_f32();
    assert!((world.get(shell).unwrap().at.shown().x - flown).abs() < ONE_FRAME);
    assert!(world.shown_time() + ms(50) < world.server_time());
}

#[test]
fn an_unreliable_call_beside_the_destruction_still_runs() {
    let (mut sim, client) = joined(shells(), lag(), 1);
    let shell = spawn(&mut sim, Shell::settings());
    run(&mut sim, 30);
    sim.server().rpc(shell).spark();
    sim.server().destroy(shell);
    run(&mut sim, 30);
    assert_eq!(take_names(sim.client(client)), ["begins", "spark", "ends Destroyed"]);
}

#[test]
fn a_call_that_waited_for_the_spawn_does_not_wait_for_more() {
    let (mut sim, client) = joined(slow_shells(), lag(), 1);
    let shell = spawn(&mut sim, Shell::settings());
    run(&mut sim, 30);
    sim.server().rpc(shell).burst(1);
    sim.server().rpc(shell).whistle();
    sim.server().destroy(shell);
    run(&mut sim, 150);
    assert_eq!(take_names(sim.client(client)), ["begins", "whistle", "burst 1", "ends Destroyed"]);
}

#[test]
fn an_actor_begins_at_once_when_it_becomes_the_players_pawn() {
    let (mut sim, client) = joined(slow_shells(), lag(), 1);
    let player = sim.controller(client);
    let shell = spawn(&mut sim, Shell::settings());
    run(&mut sim, 20);
    assert!(!sim.client(client).contains(shell));
    sim.server().possess(player, shell);
    run(&mut sim, 10);
    assert_eq!(sim.client(client).local_pawn(), Some(shell));
}

#[test]
fn calls_that_have_arrived_run_before_a_time_out() {
    let (mut sim, client) = joined(shells().extra_interpolation_delay(ms(3_600_000)), lag(), 1);
    let shell = spawn(&mut sim, Shell::settings());
    sim.server().rpc(shell).burst(1);
    run(&mut sim, 20);
    sim.set_link(client, lag().loss(1.0));
    sim.run_for(ms(120_000));
    assert_eq!(take_names(sim.client(client)), ["begins", "burst 1", "ends Disconnected"]);
}

/// Hides a fuse and shows it again, while a call on its shell waits to be shown.
fn blink(sim: &mut Sim) {
    let shell = spawn(sim, ActorSettings::new());
    let fuse = sim.server().add_subobject(shell, Fuse::default());
    run(sim, 120);
    sim.server().rpc(shell).burst(1);
    run(sim, 1);
    sim.server().set_subobject_condition(fuse, Cond::Never);
    run(sim, 20);
    sim.server().set_subobject_condition(fuse, Cond::None);
    run(sim, 20);
    sim.server().rpc(fuse).fizz();
    run(sim, 1);
    sim.server().destroy(fuse);
    run(sim, 180);
}

#[test]
fn a_subobject_that_comes_back_is_not_ended_by_its_earlier_removal() {
    let expected = ["begins", "burst 1", "fizz", "fuse ends"];
    let (mut sim, client) = joined(slow_shells(), lag(), 1);
    blink(&mut sim);
    assert_eq!(take_names(sim.client(client)), expected);

    let (_, mut playback) = recorded(slow_shells, blink);
    play_to_the_end(&mut playback);
    assert_eq!(take_names(playback.world()), expected);
}

#[test]
fn the_last_events_of_a_replay_happen_at_its_end() {
    let (_, mut playback) = recorded(shells, |sim| {
        let shell = spawn(sim, Shell::settings());
        sim.server().rpc(shell).burst(1);
        run(sim, 1);
    });
    play_to_the_end(&mut playback);
    assert_eq!(take_names(playback.world()), ["begins", "burst 1"]);
}

fn play_to_the_end(playback: &mut Playback) {
    while !playback.is_at_end() {
        playback.tick(FRAME).unwrap();
    }
}

/// What happened on a server that ran `play`, and the replay of that.
fn recorded(game: fn() -> Game, play: fn(&mut Sim)) -> (Vec<(String, f32)>, Playback) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flight.replay");
    let mut sim = Sim::dedicated(game(), 1);
    let recording = Recording::start(sim.server(), &path).unwrap();
    run(&mut sim, 30);
    play(&mut sim);
    recording.finish().unwrap();
    let replay = Replay::from_reader(std::io::Cursor::new(std::fs::read(path).unwrap())).unwrap();
    (take(sim.server()), Playback::new(game(), replay).unwrap())
}

#[test]
fn a_replay_shows_them_where_the_actor_is_drawn() {
    let (on_server, mut playback) = recorded(shells, fly);
    play_to_the_end(&mut playback);
    assert_within_a_frame(&on_server, &take(playback.world()));
}

#[test]
fn a_seek_drops_the_calls_that_wait_and_leaves_no_actor_behind() {
    let (_, mut playback) = recorded(shells, fly);
    for frames in 25..120 {
        playback.seek(Duration::ZERO).unwrap();
        for _ in 0..frames {
            playback.tick(FRAME).unwrap();
        }
        take(playback.world());
        playback.seek(Duration::ZERO).unwrap();
        playback.tick(FRAME).unwrap();
        let names = take_names(playback.world());
        assert!(names.iter().all(|name| name == "begins" || name.starts_with("ends")), "{names:?}");
        assert_eq!(playback.world().refs::<Shell>(), []);
    }
}
