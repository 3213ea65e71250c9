//! Which actors a client has, rule by rule.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::bad;

const RED: Vec3 = Vec3::new(100_000.0, 0.0, 0.0);
const BLUE: Vec3 = Vec3::new(-100_000.0, 0.0, 0.0);
const FAR: Vec3 = Vec3::new(0.0, 500_000.0, 0.0);

const NOBODY: [bool; 2] = [false, false];
const ONLY_RED: [bool; 2] = [true, false];
const ONLY_BLUE: [bool; 2] = [false, true];
const BOTH: [bool; 2] = [true, true];

#[derive(Replicate, Default)]
struct Prop {
    #[replicated(location)]
    at: Vec3,
    #[replicated]
    paint: u32,
    rings: u32,
}

/// Counts the copies that ended on a client, by their reasons.
#[derive(Default)]
struct Endings(Vec<(EndPlay, u32)>);

impl Actor for Prop {
    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        if let Some(endings) = ctx.world().resource_mut::<Endings>() {
            endings.0.push((reason, self.rings));
        }
    }
}

#[rpcs]
impl Prop {
    #[rpc(multicast, reliable)]
    fn ring(&mut self) {
        self.rings += 1;
    }
}

#[derive(Replicate, Default)]
struct Scoreboard {
    #[replicated]
    goals: u32,
}

impl Actor for Scoreboard {}

#[derive(Replicate, Default)]
struct Token {
    #[replicated(location)]
    at: Vec2,
}

impl Actor for Token {}

/// Seen only by those west of it, however far, and by those whom the rules name if it is not shy.
#[derive(Replicate, Default)]
struct Mirage {
    #[replicated(location)]
    at: Vec3,
    is_shy: bool,
}

impl Actor for Mirage {
    fn is_relevant(&self, viewer: &Viewer<'_>, by_rules: bool) -> bool {
        viewer.location().x < self.at.x || by_rules && !self.is_shy
    }
}

fn game() -> Game {
    let game = Game::new("relevancy").actor::<Prop>().actor::<Scoreboard>().actor::<Token>();
    game.actor::<Mirage>().relevancy_grace(Duration::ZERO)
}

/// Two players, with pawns at `RED` and `BLUE`.
struct Scene {
    sim: Sim,
    clients: [ClientId; 2],
    controllers: [NetId; 2],
    pawns: [NetRef<Prop>; 2],
}

fn on_both_links(game: Game, test: impl Fn(&mut Scene)) {
    for link in [Link::perfect(), bad()] {
        let mut sim = Sim::dedicated(game.clone(), 11);
        let clients = [sim.connect(link), sim.connect(link)];
        sim.settle();
        let controllers = clients.map(|client| sim.controller(client).id());
        let pawns = [RED, BLUE].map(|at| sim.server().spawn(Prop { at, ..Prop::default() }));
        for player in 0..2 {
            sim.server().possess(controllers[player], pawns[player]);
        }
        sim.settle();
        for client in clients {
            sim.client(client).insert_resource(Endings::default());
        }
        test(&mut Scene { sim, clients, controllers, pawns });
    }
}

impl Scene {
    fn server(&mut self) -> &mut World {
        self.sim.server()
    }

    fn prop(&mut self, at: Vec3) -> NetRef<Prop> {
        self.prop_with(at, ActorSettings::new())
    }

    fn prop_with(&mut self, at: Vec3, settings: ActorSettings) -> NetRef<Prop> {
        self.server().spawn_with(Prop { at, ..Prop::default() }, Spawn::new().settings(settings))
    }

    fn put(&mut self, prop: NetRef<Prop>, at: Vec3) {
        self.server().get_mut(prop).unwrap().at = at;
    }

    /// Who has the actor once everything has arrived.
    fn audience(&mut self, actor: impl Into<NetId>) -> [bool; 2] {
        self.sim.settle();
        self.sim.assert_converged();
        self.audience_after(0.0, actor)
    }

    fn audience_after(&mut self, seconds: f32, actor: impl Into<NetId>) -> [bool; 2] {
        let actor = actor.into();
        self.sim.run_for(Duration::from_secs_f32(seconds));
        self.clients.map(|client| self.sim.client(client).contains(actor))
    }

    fn endings(&mut self, player: usize) -> &[(EndPlay, u32)] {
        &self.sim.client(self.clients[player]).resource::<Endings>().unwrap().0
    }

    fn paint_on_red(&mut self, prop: NetRef<Prop>) -> u32 {
        self.sim.client(self.clients[0]).get(prop).unwrap().paint
    }

    fn explain_to_red(&mut self, actor: impl Into<NetId>) -> String {
        self.sim.step();
        self.sim.explain(actor, self.clients[0]).to_string()
    }
}

#[test]
fn an_always_relevant_actor_ignores_distance_hiding_and_attachment() {
    on_both_links(game(), |scene| {
        let beacon = scene.prop_with(FAR, ActorSettings::new().always_relevant());
        let parent = scene.prop(FAR);
        scene.server().set_hidden(beacon, true);
        scene.server().attach(beacon, parent);
        assert_eq!(scene.audience(beacon), BOTH);
        scene.server().configure(beacon, ActorSettings::relevant_by_rules);
        assert_eq!(scene.audience(beacon), NOBODY);
    });
}

#[test]
fn a_player_has_what_they_own_at_any_depth() {
    on_both_links(game(), |scene| {
        let [red, blue] = scene.controllers;
        let bag = scene.prop(FAR);
        let coin = scene.prop(FAR);
        scene.server().set_owner(coin, bag);
        scene.server().set_owner(bag, red);
        assert_eq!(scene.audience(coin), ONLY_RED);
        scene.server().set_owner(bag, blue);
        assert_eq!(scene.audience(coin), ONLY_BLUE);
        scene.server().destroy(bag);
        assert_eq!(scene.audience(coin), NOBODY);
    });
}

#[test]
fn a_view_target_brings_itself_what_it_owns_and_what_it_instigated() {
    on_both_links(game(), |scene| {
        let red = scene.controllers[0];
        let [red_pawn, blue_pawn] = scene.pawns;
        let [bag, coin, rocket, by_red, by_blue] =
            [FAR, FAR, FAR, RED, BLUE].map(|at| scene.prop(at));
        scene.server().set_hidden(blue_pawn, true);
        scene.server().set_owner(bag, blue_pawn);
        scene.server().set_owner(coin, bag);
        scene.server().set_instigator(rocket, blue_pawn);
        let of_blue = [blue_pawn, bag, coin, rocket, by_blue];
        assert_eq!(of_blue.map(|actor| scene.audience(actor)), [ONLY_BLUE; 5]);

        scene.server().set_view_target(red, blue_pawn);
        assert_eq!(of_blue.map(|actor| scene.audience(actor)), [BOTH; 5]);
        assert_eq!([red_pawn, by_red].map(|actor| scene.audience(actor)), [ONLY_RED, NOBODY]);

        scene.server().clear_view_target(red);
        assert_eq!(of_blue.map(|actor| scene.audience(actor)), [ONLY_BLUE; 5]);
    });
}

#[test]
fn owner_relevancy_comes_before_only_relevant_to_owner() {
    on_both_links(game(), |scene| {
        let settings = ActorSettings::new().use_owner_relevancy().only_relevant_to_owner();
        let owner = scene.prop(RED);
        let gun = scene.prop_with(BLUE, settings);
        assert_eq!(scene.audience(gun), NOBODY);
        scene.server().set_owner(gun, owner);
        assert_eq!(scene.audience(gun), ONLY_RED);
        scene.put(owner, BLUE);
        assert_eq!(scene.audience(gun), ONLY_BLUE);
    });
}

#[test]
fn only_relevant_to_owner_comes_before_attachment_and_distance() {
    on_both_links(game(), |scene| {
        let red = scene.controllers[0];
        let blue_pawn = scene.pawns[1];
        let bug = scene.prop_with(BLUE, ActorSettings::new().only_relevant_to_owner());
        scene.server().attach(bug, blue_pawn);
        assert_eq!(scene.audience(bug), NOBODY);
        scene.server().set_owner(bug, red);
        assert_eq!(scene.audience(bug), ONLY_RED);
    });
}

#[test]
fn a_group_actor_follows_both_its_groups_and_the_players() {
    on_both_links(game(), |scene| {
        let [red, blue] = scene.controllers;
        let team = Group::new(1);
        let marker = scene.prop_with(BLUE, ActorSettings::new().only_relevant_to_group());
        scene.server().join_group(red, team);
        assert_eq!(scene.audience(marker), NOBODY);
        scene.server().join_group(marker, team);
        assert_eq!(scene.audience(marker), ONLY_RED);
        scene.server().join_group(blue, team);
        scene.server().leave_group(red, team);
        assert_eq!(scene.audience(marker), ONLY_BLUE);
    });
}

#[test]
fn an_attached_actor_is_as_its_parent_even_when_hidden() {
    on_both_links(game(), |scene| {
        let [cart, rider, hat] = [RED, BLUE, FAR].map(|at| scene.prop(at));
        scene.server().attach(hat, rider);
        scene.server().attach(rider, cart);
        scene.server().set_hidden(hat, true);
        assert_eq!(scene.audience(hat), ONLY_RED);
        scene.server().set_replicates(cart, false);
        scene.put(cart, FAR);
        assert_eq!(scene.audience(hat), NOBODY);
        scene.server().destroy(cart);
        assert_eq!(scene.audience(hat), ONLY_BLUE);
    });
}

#[test]
fn actors_on_a_cycle_of_owner_and_attachment_go_by_their_own_distance() {
    on_both_links(game(), |scene| {
        let horse = scene.prop_with(RED, ActorSettings::new().use_owner_relevancy());
        let rider = scene.prop(BLUE);
        scene.server().set_owner(horse, rider);
        scene.server().attach(rider, horse);
        assert_eq!([horse, rider].map(|actor| scene.audience(actor)), [ONLY_RED, ONLY_BLUE]);
        scene.server().detach(rider);
        assert_eq!(scene.audience(horse), ONLY_BLUE);
    });
}

#[test]
fn a_hidden_actor_is_relevant_only_if_it_collides() {
    on_both_links(game(), |scene| {
        let trap = scene.prop(RED);
        scene.server().set_hidden(trap, true);
        assert_eq!(scene.audience(trap), NOBODY);
        scene.server().configure(trap, |settings| settings.collides(true));
        assert_eq!(scene.audience(trap), ONLY_RED);
    });
}

#[test]
fn an_actor_without_a_location_is_relevant_unless_hidden() {
    on_both_links(game(), |scene| {
        let board = scene.server().spawn(Scoreboard::default());
        assert_eq!(scene.audience(board), BOTH);
        scene.server().set_hidden(board, true);
        assert_eq!(scene.audience(board), NOBODY);
    });
}

#[test]
fn the_cull_distance_is_exact_on_every_axis() {
    on_both_links(game(), |scene| {
        let rock = scene.prop(FAR);
        let pawn = scene.pawns[0];
        for axis in Vec3::AXES {
            scene.put(pawn, RED);
            scene.put(rock, RED + axis * 15_000.0);
            assert_eq!(scene.audience(rock), ONLY_RED);
            scene.put(pawn, RED - axis * 0.1);
            assert_eq!(scene.audience(rock), NOBODY);
        }
        scene.server().configure(rock, |settings| settings.cull_distance(15_001.0));
        assert_eq!(scene.audience(rock), ONLY_RED);
        let token = scene.server().spawn(Token { at: BLUE.truncate() + Vec2::Y * 15_000.0 });
        assert_eq!(scene.audience(token), ONLY_BLUE);
    });
}

#[test]
fn distance_culling_can_be_switched_off() {
    on_both_links(game().distance_culling(false), |scene| {
        let rock = scene.prop(FAR);
        assert_eq!(scene.audience(rock), BOTH);
        scene.server().set_hidden(rock, true);
        assert_eq!(scene.audience(rock), NOBODY);
    });
}

#[test]
fn a_player_without_a_pawn_sees_from_the_origin() {
    on_both_links(game(), |scene| {
        let red = scene.controllers[0];
        let centre = scene.prop(Vec3::ZERO);
        let by_red = scene.prop(RED);
        scene.server().unpossess(red);
        assert_eq!([centre, by_red].map(|actor| scene.audience(actor)), [ONLY_RED, NOBODY]);
    });
}

#[test]
fn odd_locations_and_cull_distances_follow_the_same_rule() {
    on_both_links(game(), |scene| {
        let pawn = scene.pawns[0];
        let with = |distance| ActorSettings::new().cull_distance(distance);
        let [speck, giant, sky] =
            [0.0, f32::MAX, f32::INFINITY].map(|it| scene.prop_with(RED, with(it)));
        assert_eq!([speck, giant, sky].map(|it| scene.audience(it)), [ONLY_RED, BOTH, BOTH]);
        for odd in [Vec3::NAN, Vec3::INFINITY, Vec3::MIN] {
            for prop in [speck, giant, sky] {
                scene.put(prop, odd);
            }
            assert_eq!([speck, giant, sky].map(|it| scene.audience(it)), [NOBODY, NOBODY, BOTH]);
            scene.put(pawn, odd);
            assert_eq!(scene.audience(speck), [odd.is_finite(), false]);
            assert_eq!(scene.audience(pawn), ONLY_RED);
            scene.put(pawn, RED);
        }
    });
}

#[test]
fn a_types_own_test_replaces_the_rules_and_passes_to_what_is_attached() {
    on_both_links(game(), |scene| {
        let mirage = scene.server().spawn(Mirage { at: RED, is_shy: false });
        let palm = scene.prop(FAR);
        let blue_pawn = scene.pawns[1];
        scene.server().attach(palm, mirage);
        assert_eq!(scene.audience(mirage), BOTH);
        scene.server().get_mut(mirage).unwrap().is_shy = true;
        assert_eq!([scene.audience(mirage), scene.audience(palm)], [ONLY_BLUE; 2]);
        scene.put(blue_pawn, RED);
        assert_eq!([scene.audience(mirage), scene.audience(palm)], [NOBODY; 2]);
    });
}

#[test]
fn a_controller_never_reaches_another_player() {
    on_both_links(game().relevancy_grace(Duration::from_secs(5)), |scene| {
        let [red, blue] = scene.controllers;
        scene.server().configure(red, ActorSettings::always_relevant);
        scene.server().force_relevant(red);
        scene.server().set_view_target(blue, red);
        assert_eq!(scene.audience_after(2.0, red), ONLY_RED);
    });
}

#[test]
fn an_actor_stays_current_for_the_grace_time_and_comes_back_current() {
    on_both_links(game().relevancy_grace(Duration::from_secs(5)), |scene| {
        let rock = scene.prop(RED);
        assert_eq!(scene.audience(rock), ONLY_RED);
        scene.put(rock, FAR);
        scene.audience_after(3.0, rock);
        scene.server().get_mut(rock).unwrap().paint = 1;
        assert_eq!(scene.audience_after(1.9, rock), ONLY_RED);
        assert_eq!(scene.paint_on_red(rock), 1);
        assert_eq!(scene.audience_after(1.5, rock), NOBODY);
        assert_eq!(scene.endings(0), [(EndPlay::NoLongerRelevant, 0)]);

        scene.server().get_mut(rock).unwrap().paint = 2;
        scene.audience(rock);
        scene.put(rock, RED);
        assert_eq!(scene.audience(rock), ONLY_RED);
        assert_eq!(scene.paint_on_red(rock), 2);
    });
}

#[test]
fn each_return_starts_the_grace_time_afresh() {
    on_both_links(game().relevancy_grace(Duration::from_secs(2)), |scene| {
        let rock = scene.prop(RED);
        for _ in 0..4 {
            scene.put(rock, RED);
            scene.sim.step();
            scene.put(rock, FAR);
            assert_eq!(scene.audience_after(1.8, rock), ONLY_RED);
        }
        assert_eq!(scene.endings(0), []);
        assert_eq!(scene.audience_after(1.5, rock), NOBODY);
    });
}

#[test]
fn a_former_owner_has_the_grace_time_too() {
    on_both_links(game().relevancy_grace(Duration::from_secs(3)), |scene| {
        let [red, blue] = scene.controllers;
        let letter = scene.prop_with(FAR, ActorSettings::new().only_relevant_to_owner());
        scene.server().set_owner(letter, red);
        assert_eq!(scene.audience(letter), ONLY_RED);
        scene.server().set_owner(letter, blue);
        assert_eq!(scene.audience_after(2.5, letter), BOTH);
        assert_eq!(scene.audience_after(2.0, letter), ONLY_BLUE);
    });
}

#[test]
fn force_relevant_holds_for_the_grace_time_even_for_a_newcomer() {
    on_both_links(game().relevancy_grace(Duration::from_secs(5)), |scene| {
        let flare = scene.prop(FAR);
        scene.server().force_relevant(flare);
        scene.sim.step();
        let newcomer = scene.sim.connect(Link::perfect());
        assert_eq!(scene.audience_after(4.8, flare), BOTH);
        assert!(scene.sim.client(newcomer).contains(flare));
        assert_eq!(scene.audience_after(1.5, flare), NOBODY);
    });
}

#[test]
fn force_relevant_without_a_grace_time_holds_for_one_send() {
    on_both_links(game(), |scene| {
        let bell = scene.prop(FAR);
        scene.server().force_relevant(bell);
        scene.server().rpc(bell).ring();
        assert_eq!(scene.audience(bell), NOBODY);
        assert_eq!(scene.endings(0), [(EndPlay::NoLongerRelevant, 1)]);
    });
}

#[test]
fn keep_out_of_view_leaves_a_frozen_copy() {
    on_both_links(game(), |scene| {
        let pawn = scene.pawns[0];
        let tower = scene.prop_with(RED, ActorSettings::new().keep_out_of_view());
        assert_eq!(scene.audience(tower), ONLY_RED);
        scene.put(pawn, FAR);
        scene.server().get_mut(tower).unwrap().paint = 7;
        assert_eq!((scene.audience(tower), scene.paint_on_red(tower)), (ONLY_RED, 0));
        scene.put(pawn, RED);
        assert_eq!((scene.audience(tower), scene.paint_on_red(tower)), (ONLY_RED, 7));
        scene.server().configure(tower, ActorSettings::remove_out_of_view);
        scene.put(pawn, FAR);
        assert_eq!(scene.audience(tower), NOBODY);
    });
}

#[test]
fn an_actor_without_its_instigator_goes_by_distance_again() {
    on_both_links(game(), |scene| {
        let pawn = scene.pawns[0];
        let rocket = scene.prop(FAR);
        scene.server().set_instigator(rocket, pawn);
        assert_eq!(scene.audience(rocket), ONLY_RED);
        scene.server().clear_instigator(rocket);
        assert_eq!(scene.audience(rocket), NOBODY);
    });
}

#[test]
fn nothing_of_a_level_reaches_a_client_that_lacks_it() {
    let game = game().relevancy_grace(Duration::from_secs(5)).streamed_level("cave", |_| {});
    on_both_links(game, |scene| {
        let spawn = Spawn::new().level("cave").settings(ActorSettings::new().always_relevant());
        let spawn = spawn.owner(scene.controllers[1]);
        let bat = scene.server().spawn_with(Prop::default(), spawn);
        let flea = scene.prop(BLUE);
        scene.server().attach(flea, bat);
        scene.server().force_relevant(bat);
        assert_eq!([scene.audience_after(2.0, bat), scene.audience(flea)], [NOBODY; 2]);
        scene.sim.client(scene.clients[0]).load_level("cave");
        assert_eq!([scene.audience(bat), scene.audience(flea)], [ONLY_RED; 2]);
    });
}

#[test]
fn the_last_call_of_a_short_lived_actor_reaches_just_those_who_would_see_it() {
    on_both_links(game(), |scene| {
        let parent = scene.prop(RED);
        let spark = scene.prop(BLUE);
        scene.server().attach(spark, parent);
        scene.server().rpc(spark).ring();
        scene.server().destroy(spark);
        scene.server().destroy(parent);
        assert_eq!(scene.audience(spark), NOBODY);
        assert_eq!(scene.endings(0), [(EndPlay::Destroyed, 1)]);
        assert_eq!(scene.endings(1), []);
    });
}

#[test]
fn an_actor_that_flickers_faster_than_a_round_trip_ends_as_one_current_copy() {
    on_both_links(game(), |scene| {
        let moth = scene.prop(FAR);
        for paint in 0..=60 {
            scene.put(moth, [RED, FAR][paint as usize % 2]);
            scene.server().get_mut(moth).unwrap().paint = paint;
            scene.sim.step();
        }
        assert_eq!((scene.audience(moth), scene.paint_on_red(moth)), (ONLY_RED, 60));
        assert_eq!(scene.sim.client(scene.clients[0]).iter::<Prop>().count(), 2);
    });
}

#[test]
fn explain_names_the_rule_that_decided() {
    on_both_links(game().relevancy_grace(Duration::from_secs(5)), |scene| {
        let cart = scene.prop(RED + Vec3::Y * 18_200.0);
        let rider = scene.prop(RED);
        let beacon = scene.prop_with(FAR, ActorSettings::new().always_relevant());
        scene.server().attach(rider, cart);
        let mut check = |actor: NetRef<Prop>, sentence: &str| {
            let explanation = scene.explain_to_red(actor);
            assert!(explanation.contains(sentence), "{explanation}");
        };
        let too_far = "18,200 away, cull distance 15,000";
        check(cart, &format!("not relevant: {too_far}"));
        check(rider, &format!("attached to (Prop{}: {too_far})", cart.id()));
        check(beacon, "relevant: always relevant");

        scene.server().configure(beacon, ActorSettings::only_relevant_to_owner);
        let explanation = scene.explain_to_red(beacon);
        assert!(explanation.contains("relevant for 5.0 s more: "), "{explanation}");
    });
}

#[test]
fn the_grace_time_is_five_seconds_unless_set() {
    let mut sim = Sim::dedicated(Game::new("grace").actor::<Prop>(), 0);
    let client = sim.connect(Link::perfect());
    let rock = sim.server().spawn(Prop::default());
    sim.settle();
    sim.server().get_mut(rock).unwrap().at = FAR;
    sim.run_for(Duration::from_millis(4_900));
    assert!(sim.client(client).contains(rock));
    sim.run_for(Duration::from_millis(1_100));
    assert!(!sim.client(client).contains(rock));
}

#[test]
fn a_player_whose_pawn_has_no_location_sees_from_the_origin() {
    on_both_links(game(), |scene| {
        let red = scene.controllers[0];
        let centre = scene.prop(Vec3::ZERO);
        let by_red = scene.prop(RED);
        let pawn = scene.server().spawn(Scoreboard::default());
        scene.server().possess(red, pawn);
        assert_eq!([centre, by_red].map(|actor| scene.audience(actor)), [ONLY_RED, NOBODY]);
    });
}

#[test]
fn keeping_a_copy_out_of_view_is_switched_for_a_living_actor() {
    on_both_links(game(), |scene| {
        let tower = scene.prop(RED);
        assert_eq!(scene.audience(tower), ONLY_RED);
        scene.server().configure(tower, ActorSettings::keep_out_of_view);
        scene.put(tower, FAR);
        assert_eq!(scene.audience(tower), ONLY_RED);
        scene.server().configure(tower, ActorSettings::remove_out_of_view);
        assert_eq!(scene.audience(tower), NOBODY);
    });
}

#[test]
fn an_actor_that_is_destroyed_as_it_comes_into_view_or_leaves_it_is_no_ghost() {
    // The actor or the player moves, and the end comes with that send or up to two after it.
    let cases = [(FAR, RED), (RED, FAR)].into_iter().flat_map(|way| {
        [false, true]
            .into_iter()
            .flat_map(move |pawn_moves| (0..3).map(move |n| (way, pawn_moves, n)))
    });
    for grace in [0, 1] {
        on_both_links(game().relevancy_grace(Duration::from_secs(grace)), |scene| {
            let pawn = scene.pawns[0];
            for ((from, to), pawn_moves, sends) in cases.clone() {
                let moth = scene.prop(RED);
                let mover = if pawn_moves { pawn } else { moth };
                scene.put(pawn, RED);
                scene.put(mover, from);
                assert_eq!(scene.audience(moth), [from == RED, false]);
                let endings = scene.endings(0).len();

                scene.put(mover, to);
                for _ in 0..sends {
                    scene.sim.step();
                }
                scene.server().destroy(moth);
                assert_eq!(scene.audience(moth), NOBODY);
                assert_eq!(scene.audience_after(1.5, moth), NOBODY);
                let ended = scene.endings(0).len() - endings;
                match (from == RED, sends) {
                    (true, _) => assert_eq!(ended, 1),
                    (false, 0) => assert_eq!(ended, 0),
                    (false, _) => assert!(ended <= 1),
                }
            }
        });
    }
}
