//! Owner fields beside conditions, dormancy, relevancy, levels, travel, lag compensation and replays.

use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::camp::{Camp, Camper, FRAME, SPEED, game, jittery, ms, slow, spawn_for};

#[derive(Replicate, Default)]
struct Hand {
    #[replicated(authority = Owner)]
    grip: Interpolated<f32>,
    #[replicated(authority = Owner, cond = OwnerOnly)]
    plan: u8,
    #[replicated(authority = Owner, cond = SkipOwner)]
    pose: u8,
}

impl Subobject for Hand {}

fn camp_with_hand(link: netcore::sim::Link, seed: u64) -> (Camp, NetRef<Hand>) {
    let mut camp = Camp::on(Sim::dedicated(game().subobject::<Hand>(), seed), link);
    let hand = camp.sim.server().add_subobject(camp.camper, Hand::default());
    camp.settle();
    (camp, hand)
}

#[test]
fn a_condition_says_which_others_get_a_subobjects_field() {
    on_both_links(|link, seed| {
        let (mut camp, hand) = camp_with_hand(link, seed);
        let read = |world: &World| world.get(hand).map(|it| (*it.grip, it.plan, it.pose)).unwrap();
        {
            let mut hand = camp.sim.client(camp.owner).get_mut(hand).unwrap();
            *hand.grip = 0.5;
            hand.plan = 1;
            hand.pose = 2;
        }
        camp.settle();
        assert_eq!(read(camp.sim.server_ref()), (0.5, 1, 2));
        assert_eq!(read(camp.sim.client_ref(camp.other)), (0.5, 0, 2));

        camp.sim.server().get_mut(hand).unwrap().pose = 3;
        camp.settle();
        assert_eq!(read(camp.sim.client_ref(camp.owner)), (0.5, 1, 3));
    });
}

#[test]
fn an_owner_who_gets_an_object_anew_has_its_latest_values() {
    on_both_links(|link, seed| {
        let (mut camp, hand) = camp_with_hand(link.latency(ms(100)), seed);
        camp.sim.client(camp.owner).get_mut(hand).unwrap().pose = 1;
        camp.settle();
        // This one is under way as the owner loses its right to the subobject.
        camp.sim.client(camp.owner).get_mut(hand).unwrap().pose = 2;
        camp.sim.server().set_subobject_condition(hand, Cond::SkipOwner);
        camp.settle();
        assert!(!camp.sim.client(camp.owner).contains(hand));
        camp.sim.server().set_subobject_condition(hand, Cond::None);
        camp.settle();
        assert_eq!(camp.sim.client(camp.owner).get(hand).unwrap().pose, 1);
    });
}

#[test]
fn an_owners_write_flushes_dormancy_as_any_other_does() {
    on_both_links(|link, seed| {
        let mut camp = Camp::new(link, seed);
        camp.sim.server().set_dormancy(camp.camper, Dormancy::DormantAll);
        camp.settle();
        camp.write(|it| it.emote = 1);
        camp.settle();
        assert_eq!(camp.read(|it| it.emote), [1; 3]);

        camp.sim.server().configure(camp.camper, ActorSettings::manual_flush);
        camp.settle();
        camp.write(|it| it.emote = 2);
        camp.sim.settle();
        assert_eq!(camp.read(|it| it.emote), [2, 2, 1]);
        camp.overwrite(|it| it.emote = 3);
        camp.sim.server().flush_dormancy(camp.camper);
        camp.settle();
        assert_eq!(camp.read(|it| it.emote), [3; 3]);
    });
}

#[test]
fn the_owners_location_decides_relevancy() {
    on_both_links(|link, seed| {
        let mut camp = Camp::on(Sim::dedicated(game().relevancy_grace(ms(0)), seed), link);
        let viewer = spawn_for(&mut camp.sim, camp.other, Camper::default());
        let player = camp.sim.controller(camp.other);
        camp.sim.server().possess(player, viewer);
        for (x, is_seen) in [(1e6, false), (1.0, true)] {
            camp.write(|it| it.at.teleport(Vec2::X * x));
            camp.sim.run_for(ms(2000));
            camp.settle();
            assert_eq!(camp.sim.client(camp.other).contains(camp.camper), is_seen);
        }
    });
}

#[test]
fn a_levels_actor_can_be_lent_to_a_player() {
    on_both_links(|link, seed| {
        let game = game().level("site", |level| _ = level.place(Camper::default()));
        let mut camp = Camp::on(Sim::dedicated(game, seed), link.latency(ms(100)));
        camp.camper = camp.sim.server().refs::<Camper>()[0];
        let owner = camp.sim.controller(camp.owner);
        camp.sim.server().set_owner(camp.camper, owner);
        camp.settle();
        camp.write(|it| it.emote = 1);
        camp.settle();
        // The server's `note` is still as the level built it.
        camp.write(|it| it.note = "late".into());
        camp.sim.server().clear_owner(camp.camper);
        camp.settle();
        assert_eq!(camp.read(|it| (it.emote, it.note.len())), [(1, 0); 3]);
    });
}

struct Rules;

impl GameMode for Rules {
    fn carry(&mut self, world: &mut World, actors: &mut Vec<NetId>) {
        actors.extend(world.refs::<Camper>().into_iter().map(NetRef::id));
    }
}

#[test]
fn an_owner_writes_on_through_seamless_travel_and_afresh_after_hard_travel() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let game = game().mode(|| Rules).map("A", Map::new()).map("B", Map::new());
        let mut camp = Camp::on(Sim::dedicated(game, seed), link);
        camp.sim.server().server_travel(Travel::to("/B").seamless()).unwrap();
        let mut written = 0;
        while camp.sim.client(camp.owner).map_name() != Some("B") {
            written += 1;
            camp.write(|it| (it.at.x, it.note) = (written as f32, written.to_string()));
            camp.sim.step();
        }
        camp.settle();
        assert_eq!(
            camp.read(|it| (it.at.x, it.note.parse().unwrap())),
            [(written as f32, written); 3]
        );

        camp.sim.server().server_travel("/A").unwrap();
        camp.sim.settle();
        camp.camper = spawn_for(&mut camp.sim, camp.owner, Camper::default());
        camp.settle();
        camp.write(|it| it.at.x = -1.0);
        camp.settle();
        assert_eq!(camp.read(|it| it.at.x), [-1.0; 3]);
        assert_eq!(logs.matching(&["Netcore"]), [""; 0]);
    });
}

#[test]
fn a_rewind_finds_what_another_player_saw() {
    let mut camp = Camp::on(Sim::dedicated(game().lag_compensation(ms(1000)), 1), jittery());
    camp.write(|it| it.velocity = Vec2::X * SPEED);
    camp.watch(120);
    for _ in 0..20 {
        let [.., seen] = camp.read(|it| *it.at.shown());
        let view = camp.sim.client(camp.other).view_time();
        camp.watch(4);
        let server = camp.sim.server_ref();
        let at = &server.get(camp.camper).unwrap().at;
        assert!(server.rewind(at, view).distance(seen) < 0.02 && at.distance(seen) > 0.5);
    }
}

#[test]
fn a_replay_shows_the_walk() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("walk.replay");
    let mut camp = Camp::new(slow(), 1);
    let recording = Recording::start(camp.sim.server(), &path).unwrap();
    camp.write(|it| (it.velocity, it.emote) = (Vec2::X * SPEED, 4));
    camp.watch(120);
    recording.finish().unwrap();

    let mut playback = Playback::new(game(), Replay::open(&path).unwrap()).unwrap();
    let mut drawn = Vec::new();
    for _ in 0..100 {
        playback.tick(FRAME).unwrap();
        drawn.push(playback.world().get(camp.camper).unwrap().at.shown().x);
    }
    let step = SPEED * FRAME.as_secs_f32();
    let is_even = drawn[30..].windows(2).all(|it| ((it[1] - it[0]) / step - 1.0).abs() < 0.25);
    assert!(is_even, "{drawn:?}");
    assert_eq!(playback.world().get(camp.camper).unwrap().emote, 4);
}

#[test]
fn explain_says_that_the_owner_decides() {
    let camp = Camp::new(slow(), 1);
    let says_so = |client| camp.sim.explain(camp.camper, client).to_string().contains("is decided");
    assert_eq!([camp.owner, camp.other].map(says_so), [true, false]);
}

#[test]
fn the_owners_feed_reports_its_own_writes_and_the_servers() {
    let mut camp = Camp::on(Sim::dedicated(game().change_feed(), 1), slow());
    let was_reported = |camp: &mut Camp| {
        camp.settle();
        camp.sim.client(camp.owner).drain_changes().contains(&Change::Changed(camp.camper.id()))
    };
    was_reported(&mut camp);
    assert!(!was_reported(&mut camp));
    camp.write(|it| it.emote = 1);
    assert!(was_reported(&mut camp));
    camp.overwrite(|it| it.emote = 2);
    assert!(was_reported(&mut camp));
}
