//! Shots. A bullet is sent once, and each machine flies its own copy. Only the server's does harm.

use std::time::Duration;

use netcore::prelude::*;

use super::effect::{self, Look};
use super::fighter::{self, Fighter};
use super::player::Player;
use super::weapon::{Weapon, WeaponKind};
use super::{door, map, round};

const HIT_RADIUS: f32 = 0.8;
/// Short enough not to skip a wall or a fighter.
const LONGEST_STEP: f32 = 0.3;

#[derive(Replicate, Default)]
pub struct Bullet {
    #[replicated(location, cond = InitialOnly, range = 0.0..=map::EXTENT, precision = 0.05)]
    pub position: Vec2,
    #[replicated(cond = InitialOnly, range = -1.0..=1.0, precision = 0.005)]
    pub direction: Vec2,
    #[replicated(cond = InitialOnly)]
    pub kind: WeaponKind,
    #[replicated(cond = InitialOnly)]
    pub shooter: NetRef<Player>,
    flown: f32,
}

impl Actor for Bullet {
    fn settings() -> ActorSettings {
        ActorSettings::new().cull_distance(map::SIGHT)
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        let ballistics = self.kind.ballistics();
        let distance = ballistics.speed * dt.as_secs_f32();
        let steps = (distance / LONGEST_STEP).ceil();
        for _ in 0..steps as u32 {
            let next = self.position + self.direction * distance / steps;
            let victim = self.targets(ctx, HIT_RADIUS).next().map(|(victim, _)| victim);
            let is_spent =
                self.flown >= ballistics.range || door::is_solid(ctx, map::tile_at(next));
            if victim.is_some() || is_spent {
                // A client's copy waits here for the server's word.
                if ctx.is_server() {
                    self.land(ctx, victim);
                }
                return;
            }
            self.position = next;
            self.flown += distance / steps;
        }
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        if reason == EndPlay::Destroyed {
            let blast = self.kind.ballistics().blast_radius.map(|radius| Look::Blast { radius });
            effect::show(ctx, self.position, blast.unwrap_or(Look::Spark));
        }
    }
}

impl Bullet {
    /// The fighters within `radius` and not behind cover, with their distances.
    fn targets(&self, world: &World, radius: f32) -> impl Iterator<Item = (NetRef<Fighter>, f32)> {
        fighter::rivals(world, NetRef::default()).filter_map(move |(id, fighter)| {
            let distance = fighter.position.distance(self.position);
            let is_hit = fighter.player != self.shooter
                && distance <= radius
                && door::is_clear(world, self.position, fighter.position);
            is_hit.then_some((id, distance))
        })
    }

    fn land(&self, ctx: &mut Ctx<Self>, victim: Option<NetRef<Fighter>>) {
        let ballistics = self.kind.ballistics();
        if let Some(radius) = ballistics.blast_radius {
            for (victim, distance) in self.targets(ctx, radius).collect::<Vec<_>>() {
                let share = 1.0 - 0.7 * distance / radius;
                self.hurt(ctx, victim, (f32::from(ballistics.damage) * share) as u8);
            }
        } else if let Some(victim) = victim {
            self.hurt(ctx, victim, ballistics.damage);
        }
        ctx.destroy(ctx.this());
    }

    fn hurt(&self, world: &mut World, victim: NetRef<Fighter>, damage: u8) {
        if !round::is_on(world) {
            return;
        }
        let Some(mut fighter) = world.get_mut(victim).filter(|it| !it.is_shielded) else { return };
        fighter.hurt(damage);
        let (player, is_dead) = (fighter.player, !fighter.is_alive());
        world.rpc(victim).show_hit(damage);
        if is_dead {
            round::score_kill(world, self.shooter, player, self.kind);
        }
    }
}

/// A system: fires each weapon that is ready and whose trigger is held.
pub(super) fn fire_weapons(world: &mut World, _: Duration) {
    if world.is_server() && round::is_on(world) {
        world.with_resource(|world, rng| {
            for fighter in world.refs::<Fighter>() {
                fire_weapon(world, rng, fighter);
            }
        });
    }
}

fn fire_weapon(world: &mut World, rng: &mut fastrand::Rng, id: NetRef<Fighter>) {
    let Some(weapon) = world.subobject::<Weapon>(id) else { return };
    let Some((mut fighter, mut weapon)) = world.get_pair_mut(id, weapon) else { return };
    if !fighter.can_fire(weapon.kind) {
        weapon.kind = fighter.best_weapon();
    }
    if !fighter.is_alive() || !fighter.input.firing || weapon.ready_in > 0.0 {
        return;
    }
    let (kind, ballistics) = (weapon.kind, weapon.kind.ballistics());
    weapon.ready_in = ballistics.cooldown;
    fighter.spend_ammo(kind);

    let (position, aim, shooter) = (fighter.position, fighter.input.aim, fighter.player);
    for _ in 0..ballistics.pellets {
        let direction = Vec2::from_angle((rng.f32() * 2.0 - 1.0) * ballistics.spread).rotate(aim);
        let bullet = Bullet { position, direction, kind, shooter, flown: 0.0 };
        world.spawn_with(bullet, Spawn::new().instigator(id));
    }
}
