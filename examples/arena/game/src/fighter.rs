//! The pawn. Its player sends inputs, and the server alone moves it.

use std::time::Duration;

use netcore::prelude::*;

use super::effect::{self, Look};
use super::movement::{self, Input};
use super::player::Player;
use super::weapon::{Weapon, WeaponKind};
use super::{door, map};

pub const FULL_HEALTH: u8 = 100;
const RESPAWN_AFTER: f32 = 2.5;
const SHIELDED_FOR: f32 = 2.0;
/// A fighter whose player has gone quiet stands still after this.
const INPUT_LASTS: f32 = 1.0;

#[derive(Replicate, Default)]
pub struct Fighter {
    #[replicated(cond = InitialOnly)]
    pub player: NetRef<Player>,
    #[replicated(location, range = 0.0..=map::EXTENT, precision = 0.125)]
    pub position: Vec2,
    #[replicated(range = -1.0..=1.0, precision = 0.25)]
    pub aim: Vec2,
    // `notify_server` lets the player of a listen server see what the clients see.
    #[replicated(range = 0..=FULL_HEALTH, notify = on_rep_health, notify_server)]
    pub health: u8,
    #[replicated]
    pub is_shielded: bool,
    /// Ammunition for each weapon that has some. Nobody else is told.
    #[replicated(cond = OwnerOnly)]
    pub inventory: NetMap<WeaponKind, u8>,

    // The server's own.
    pub(super) input: Input,
    input_age: f32,
    shield_left: f32,
    pub(super) respawn_in: f32,

    /// While above zero, the fighter is drawn as just hurt.
    pub flash: f32,
}

impl Fighter {
    pub(super) fn new(player: NetRef<Player>, position: Vec2) -> Self {
        Self {
            player,
            position,
            aim: Vec2::X,
            health: FULL_HEALTH,
            is_shielded: true,
            shield_left: SHIELDED_FOR,
            ..Self::default()
        }
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub fn can_fire(&self, kind: WeaponKind) -> bool {
        kind == WeaponKind::Pistol || self.inventory.contains_key(&kind)
    }

    pub fn best_weapon(&self) -> WeaponKind {
        self.inventory.keys().max().copied().unwrap_or_default()
    }

    pub(super) fn spend_ammo(&mut self, kind: WeaponKind) {
        // No shooting from behind the shield.
        self.shield_left = 0.0;
        match self.inventory.get_mut(&kind) {
            Some(ammo) if *ammo > 1 => *ammo -= 1,
            _ => _ = self.inventory.remove(&kind),
        }
    }

    pub(super) fn hurt(&mut self, damage: u8) {
        self.health = self.health.saturating_sub(damage);
        self.respawn_in = RESPAWN_AFTER;
    }

    fn on_rep_health(&mut self, ctx: &mut Ctx<Self>, old: u8) {
        if self.health < old {
            self.flash = 0.15;
            if !self.is_alive() {
                effect::show(ctx, self.position, Look::Blast { radius: 2.0 });
            }
        }
    }
}

impl Actor for Fighter {
    fn settings() -> ActorSettings {
        ActorSettings::new().cull_distance(map::SIGHT)
    }

    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Weapon::default());
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        let dt = dt.as_secs_f32();
        self.flash -= dt;
        if !ctx.is_server() {
            return;
        }
        if !self.is_alive() {
            self.respawn_in -= dt;
            return;
        }
        self.shield_left -= dt;
        self.is_shielded = self.shield_left > 0.0;
        self.input_age += dt;
        if self.input_age > INPUT_LASTS {
            self.input = Input { aim: self.input.aim, ..Input::default() };
        }
        let is_solid = |tile| door::is_solid(ctx, tile);
        self.position = movement::walk(self.position, self.input.heading, dt, is_solid);
        self.aim = self.input.aim;
    }
}

#[rpcs]
impl Fighter {
    /// Unreliable, as each call replaces the last. Calling it more often gains no speed.
    #[rpc(server, validate, rate = 120)]
    pub fn steer(&mut self, input: Input) {
        self.input = input;
        self.input_age = 0.0;
    }

    fn steer_validate(&self, input: &Input) -> bool {
        input.is_valid()
    }

    /// Only for show, so it may be lost. The health itself is a field.
    #[rpc(multicast)]
    pub fn show_hit(&mut self, ctx: &mut Ctx<Self>, damage: u8) {
        effect::show(ctx, self.position, Look::Damage(damage));
    }
}

/// The fighter of the player at this machine.
pub fn local(world: &World) -> Option<(NetRef<Fighter>, &Fighter)> {
    let id = world.local_pawn()?;
    Some((id, world.get(id)?))
}

/// The living fighters on this machine, but for one.
pub fn rivals(
    world: &World,
    of: NetRef<Fighter>,
) -> impl Iterator<Item = (NetRef<Fighter>, &Fighter)> {
    world.iter::<Fighter>().filter(move |&(id, fighter)| id != of && fighter.is_alive())
}
