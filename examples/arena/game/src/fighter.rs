//! The pawn. Its player predicts it, and everyone else sees it interpolated.

use std::time::Duration;

use netcore::prelude::*;

use crate::effect::{self, Look};
use crate::movement::{Body, Input};
use crate::plan::SIGHT;
use crate::shot::{self, Volley};
use crate::terrain::Terrain;
use crate::weapon::{self, Weapon, WeaponKind};

/// The health that a fighter starts with.
pub const FULL_HEALTH: u8 = 100;
const SHIELDED_FOR: f32 = 2.0;

#[derive(Replicate, Default)]
pub(crate) struct Fighter {
    #[replicated(location)]
    pub(crate) body: Interpolated<Body>,
    // `notify_server` lets the player of a listen server see what the clients see.
    #[replicated(range = 0..=FULL_HEALTH, notify = on_rep_health, notify_server)]
    pub(crate) health: u8,
    #[replicated]
    pub(crate) is_shielded: bool,
    /// Ammunition for each weapon that has some. No other player is told, but a replay is.
    #[replicated(cond = ReplayOrOwner)]
    pub(crate) inventory: NetMap<WeaponKind, u8>,

    /// The server's own.
    shield_left: f32,
    /// While above zero, the fighter is drawn as just hurt.
    pub(crate) flash: f32,
}

impl Fighter {
    pub(crate) fn new(position: Vec2) -> Self {
        Self {
            body: Body { position, facing: Vec2::X, ..Body::default() }.into(),
            health: FULL_HEALTH,
            is_shielded: true,
            shield_left: SHIELDED_FOR,
            ..Self::default()
        }
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub(crate) fn can_fire(&self, kind: WeaponKind) -> bool {
        kind == WeaponKind::Pistol || self.inventory.contains_key(&kind)
    }

    pub(crate) fn spend_ammo(&mut self, weapon: &mut Weapon) {
        // No shooting from behind the shield.
        self.shield_left = 0.0;
        match self.inventory.get_mut(&weapon.kind) {
            Some(ammo) if *ammo > 1 => *ammo -= 1,
            Some(_) => {
                self.inventory.remove(&weapon.kind);
                weapon.kind = self.inventory.keys().max().copied().unwrap_or_default();
            }
            None => {}
        }
    }

    fn on_rep_health(&mut self, ctx: &mut Ctx<Self>, old: u8) {
        if self.health < old {
            self.flash = 0.15;
            if !self.is_alive() {
                effect::show(ctx, self.body.shown().position, Look::Blast { radius: 2.0 });
            }
        }
    }
}

impl Actor for Fighter {
    fn settings() -> ActorSettings {
        ActorSettings::new().cull_distance(SIGHT)
    }

    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Weapon::default());
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        self.flash -= dt.as_secs_f32();
        if ctx.is_server() {
            self.shield_left -= dt.as_secs_f32();
            self.is_shielded = self.shield_left > 0.0;
        }
    }
}

impl Predict for Fighter {
    type Input = Input;
    type State = Body;

    fn state(&mut self) -> &mut Interpolated<Body> {
        &mut self.body
    }

    fn step(&self, body: &mut Body, input: &Input, step: Step) {
        if !self.is_alive() {
            return;
        }
        body.walk(input.heading, step.dt, &Terrain::of(step.world));
        body.facing = input.aim.normalize_or(body.facing);
        body.reload = body.reload.saturating_sub(1);
        if input.firing && body.reload == 0 {
            body.reload = weapon::held_by(step.world, step.pawn).ballistics().reload_steps;
            body.shots = body.shots.wrapping_add(1);
        }
    }

    fn merge(earlier: &Input, later: &mut Input) {
        later.firing |= earlier.firing;
    }

    fn stepped(world: &mut World, pawn: NetRef<Self>, stepped: Stepped<Self>) {
        if stepped.after.shots != stepped.before.shots {
            shot::fire(world, pawn, &stepped);
        }
    }
}

/// These are only for show, so they may be lost.
#[rpcs]
impl Fighter {
    #[rpc(multicast)]
    pub(crate) fn show_shot(&mut self, ctx: &mut Ctx<Self>, volley: Volley) {
        // The shooter drew it at the pull of the trigger.
        if !ctx.is_locally_controlled(ctx.this()) {
            volley.show(ctx, self.body.shown().position);
        }
    }

    #[rpc(multicast)]
    pub(crate) fn show_hit(&mut self, ctx: &mut Ctx<Self>, damage: u8) {
        effect::show(ctx, self.body.shown().position, Look::Damage(damage));
    }
}

/// The living fighters on this machine.
pub(crate) fn living(world: &World) -> impl Iterator<Item = (NetRef<Fighter>, &Fighter)> {
    world.iter::<Fighter>().filter(|(_, fighter)| fighter.is_alive())
}
