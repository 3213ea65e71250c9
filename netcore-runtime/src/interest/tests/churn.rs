//! Whatever happens to a world, the graph's sets and transitions agree with the verdicts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use glam::Vec3;

use super::{Contrary, Placeless, Rig, Thing};
use crate::interest::{GraphActor, GraphNode, InterestSettings, Placement, Zone};
use crate::wire::{NetId, Slot};
use crate::world::{ActorSettings, ConnectionId, Group, LevelIndex, Spawn, World};

/// Places the members of groups, by where they are.
struct Stripes;

fn stripe(location: Vec3) -> Zone {
    Zone::new((location.x / 40.0).abs() as u64 % 3)
}

impl GraphNode for Stripes {
    fn place(&self, actor: &GraphActor<'_>) -> Option<Placement> {
        let kinds = [Placement::Zone, Placement::ZoneOrNear, Placement::ZoneAndNear];
        Some(kinds[actor.groups().first()?.get() as usize](stripe(actor.location()?)))
    }

    fn view(&self, world: &World, controller: NetId, zones: &mut Vec<Zone>) {
        zones.extend(world.view_target(controller).and_then(|it| world.location(it)).map(stripe));
    }
}

struct Churn {
    rig: Rig,
    rng: Rng,
    actors: Vec<NetId>,
    players: Vec<(ConnectionId, NetId)>,
    /// What the transitions add up to.
    told: BTreeMap<ConnectionId, BTreeSet<Slot>>,
    joins: u64,
}

impl Churn {
    fn offset(&mut self, size: f32) -> Vec3 {
        (Vec3::new(self.rng.f32(), self.rng.f32(), self.rng.f32()) - 0.5) * size
    }

    fn location(&mut self) -> Vec3 {
        let odd = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e20, 0.0];
        match odd.get(self.rng.usize(..60)) {
            Some(&odd) => Vec3::new(odd, 0.0, 0.0),
            None => self.offset(200.0),
        }
    }

    fn settings(&mut self) -> ActorSettings {
        let distances =
            [0.0, 1e-30, 20.0, 60.0, 64.0, 64.0, 90.0, 128.0, 1e20, f32::MAX, f32::INFINITY];
        let settings = ActorSettings::new().cull_distance(self.rng.choice(distances).unwrap());
        match self.rng.u8(..16) {
            0 => settings.always_relevant(),
            1 => settings.only_relevant_to_owner(),
            2 => settings.only_relevant_to_group(),
            3 => settings.replicates(false),
            4 => settings.collides(true),
            5..9 => settings.use_owner_relevancy(),
            _ => settings,
        }
    }

    fn spawn(&mut self) {
        let at = self.location();
        let mut spawn = Spawn::new().settings(self.settings());
        if self.rng.u8(..8) == 0 {
            spawn = spawn.level("cave");
        }
        self.actors.push(match self.rng.u8(..12) {
            0 => self.rig.world.spawn_with(Contrary { at }, spawn).id(),
            1 => self.rig.world.spawn_with(Placeless { at }, spawn).id(),
            _ => self.rig.world.spawn_with(Thing { at }, spawn).id(),
        });
    }

    fn join(&mut self, connection: Option<ConnectionId>) {
        self.joins += 1;
        let connection = connection.unwrap_or(ConnectionId(self.joins));
        let controller = self.rig.join(connection);
        self.told.entry(connection).or_default();
        self.players.push((connection, controller));
        self.actors.push(controller);
    }

    fn meddle(&mut self) {
        let [a, b] = [(); 2].map(|()| *self.rng.choice(&self.actors).unwrap());
        let (connection, controller) = *self.rng.choice(&self.players).unwrap();
        let settings = self.settings();
        let at = self.location();
        let group = Group::new(self.rng.u64(..3));
        let world = &mut self.rig.world;
        match self.rng.u8(..50) {
            0..6 => self.spawn(),
            6..11 => world.destroy(a),
            11..16 => world.set_owner(a, b),
            16 => world.clear_owner(a),
            17..21 => world.attach(a, b),
            21 => world.detach(a),
            22..24 => world.attach(world.owner(a).unwrap_or(b), a),
            24..26 => world.set_instigator(a, world.view_target(controller).unwrap_or(b)),
            26 => world.set_hidden(a, self.rng.bool()),
            27..31 => world.configure(a, |_| settings),
            31..33 => world.join_group(a, group),
            33 => world.leave_group(a, group),
            34 => world.join_group(controller, group),
            35 => world.leave_group(controller, group),
            36 => world.possess(controller, a),
            37..39 => world.set_view_target(controller, a),
            39 => world.clear_view_target(controller),
            40 => world.force_relevant(a),
            41 => world.set_owner(a, world.view_target(controller).unwrap_or(b)),
            42 => self.rig.interest.set_level(connection, LevelIndex(0), self.rng.u8(..3) > 0),
            43 => self.join(Some(connection).filter(|it| it.get() % 2 == 0)),
            44 if self.rng.bool() => {
                self.rig.interest.remove_connection(connection);
                self.told.remove(&connection);
                world.remove_player(controller);
            }
            _ => {
                if let Some(mut thing) = world.get_mut(a.cast::<Thing>()) {
                    thing.at = at;
                }
            }
        }
    }

    /// Steps of about the grid's slack, so that edges are crossed both within it and beyond it.
    fn wander(&mut self) {
        for actor in self.rig.world.refs::<Thing>() {
            let step = self.offset(3.0);
            if self.rng.bool() {
                self.rig.world.get_mut(actor).unwrap().at += step;
            }
        }
    }

    fn check(&mut self, seed: u64) {
        self.rig.update();
        let Rig { world, interest, now, .. } = &self.rig;
        for (&connection, told) in &mut self.told {
            for &slot in interest.transitions(connection) {
                let _ = told.remove(&slot) || told.insert(slot);
            }
            let relevant = interest.relevant(connection);
            assert!(told.iter().copied().eq(relevant.iter()), "seed {seed}: wrong transitions");
            let mut count = 0;
            for actor in world.store().living_actors().chain(world.store().dead().iter().copied()) {
                let verdict = interest.verdict(world, *now, connection, actor);
                let is_in = relevant.contains(actor);
                assert_eq!(
                    is_in,
                    verdict.is_relevant(),
                    "seed {seed}, {actor:?} at {now:?}: {verdict}"
                );
                let score = interest.scorer(world, connection).score(actor, now.as_secs_f32()).0;
                assert!(score.is_finite() && score > 0.0, "seed {seed}: a score of {score}");
                count += usize::from(is_in);
            }
            assert_eq!(
                relevant.iter().count(),
                count,
                "seed {seed}: a forgotten actor is relevant"
            );
            told.retain(|slot| !world.store().dead().contains(slot));
        }
        self.rig.free_dead();
        self.actors.retain(|&actor| self.rig.world.contains(actor));
    }
}

fn run(seed: u64, actors: usize, players: usize, meddles: usize) {
    let grace = Duration::from_millis(seed % 2 * 350);
    let mut settings = InterestSettings { grace, ..Default::default() };
    if seed.is_multiple_of(3) {
        settings.nodes.push(Arc::new(Stripes));
    }
    let rig = Rig::new(&settings);
    let rng = Rng::with_seed(seed);
    let mut churn = Churn {
        rig,
        rng,
        actors: Vec::new(),
        players: Vec::new(),
        told: BTreeMap::new(),
        joins: 0,
    };
    for _ in 0..players {
        churn.join(None);
        let at = churn.offset(200.0);
        let pawn = churn.rig.world.spawn(Thing { at });
        churn.rig.world.possess(churn.players.last().unwrap().1, pawn);
    }
    for _ in 0..100 {
        while churn.actors.len() < actors {
            churn.spawn();
        }
        for _ in 0..churn.rng.usize(..=meddles) {
            churn.meddle();
        }
        churn.wander();
        churn.check(seed);
    }
}

#[test]
fn small_tangled_worlds() {
    for seed in 0..120 {
        run(seed, 20, 3, 8);
    }
}

#[test]
fn crowds_on_the_move() {
    for seed in 0..6 {
        run(seed, 1_000, 4, 1);
    }
}

#[test]
fn more_viewers_than_bits_in_a_word() {
    for seed in 0..2 {
        run(seed, 150, 70, 2);
    }
}
