//! Shots. A bullet hits at once, and the server judges it by what its shooter saw.

use std::collections::BTreeMap;

use fastrand::Rng;
use netcore::prelude::*;

use crate::effect::{self, Look};
use crate::fighter::{self, Fighter};
use crate::plan::EXTENT;
use crate::rocket::Rocket;
use crate::round;
use crate::terrain::Terrain;
use crate::weapon::{self, Weapon, WeaponKind};

pub(crate) const HIT_RADIUS: f32 = 0.7;

/// Where the bullets of one shot ended.
#[derive(NetValue, Clone, Default)]
pub(crate) struct Volley(#[net(max_len = 8, range = 0.0..=EXTENT, precision = 0.25)] Vec<Vec2>);

impl Volley {
    pub(crate) fn show(&self, world: &mut World, from: Vec2) {
        for &to in &self.0 {
            effect::show(world, from, Look::Tracer { to });
        }
    }
}

/// Runs on the shooter's machine, which only draws the shot, and on the server.
pub(crate) fn fire(world: &mut World, shooter: NetRef<Fighter>, step: &Stepped<Fighter>) {
    let kind = weapon::held_by(world, shooter);
    let ballistics = kind.ballistics();
    let from = step.after.position;
    let aim = step.input.aim.normalize_or(step.after.facing.normalize_or(Vec2::X));

    let terrain = Terrain::of(world);
    let rivals: Vec<_> = fighter::living(world)
        .filter(|&(id, _)| id != shooter)
        .map(|(id, rival)| (id, world.rewind(&rival.body, step.view).position))
        .collect();
    let mut rng = Rng::with_seed(step.after.shots.into());
    let mut volley = Volley::default();
    let mut damage = BTreeMap::new();
    for _ in 0..ballistics.bullets {
        let way = Vec2::from_angle((rng.f32() * 2.0 - 1.0) * ballistics.spread).rotate(aim);
        let reach = terrain.reach(from, way, ballistics.range);
        let hit = rivals
            .iter()
            .filter(|(_, at)| way.perp_dot(at - from).abs() <= HIT_RADIUS)
            .map(|(id, at)| (*id, way.dot(at - from)))
            .filter(|(_, distance)| (0.0..=reach).contains(distance))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        volley.0.push(from + way * hit.map_or(reach, |(_, distance)| distance));
        if let Some((victim, _)) = hit {
            *damage.entry(victim).or_default() += ballistics.damage;
        }
    }

    if world.is_locally_controlled(shooter) {
        volley.show(world, from);
    }
    if !world.is_server() {
        return;
    }
    let player = world.player_state(shooter).unwrap_or_default();
    if kind == WeaponKind::Rockets {
        world.spawn_with(Rocket::new(from, aim, player), Spawn::new().instigator(shooter));
    } else {
        world.rpc(shooter).show_shot(volley);
    }
    for (victim, damage) in damage {
        round::hurt(world, victim, damage, player, kind);
    }
    let weapon = world.subobject::<Weapon>(shooter).unwrap_or_default();
    if let Some((mut fighter, mut weapon)) = world.get_pair_mut(shooter, weapon) {
        fighter.spend_ammo(&mut weapon);
    }
}
