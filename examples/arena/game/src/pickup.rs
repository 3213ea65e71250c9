//! Health and weapons on the floor: dormant level actors, sent only when taken or back.

use std::time::Duration;

use netcore::prelude::*;

use crate::fighter::{FULL_HEALTH, Fighter};
use crate::plan::SIGHT;
use crate::weapon::{Weapon, WeaponKind};

const REACH: f32 = 1.5;
const RETURNS_AFTER: f32 = 8.0;
const HEALS: u8 = 50;

/// What lies on the floor.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub enum Item {
    /// Heals half.
    #[default]
    Health,
    /// A weapon, with its ammunition.
    Weapon(WeaponKind),
}

impl Item {
    pub(crate) fn from_symbol(symbol: u8) -> Option<Self> {
        match symbol {
            b'h' => Some(Self::Health),
            b's' => Some(Self::Weapon(WeaponKind::Shotgun)),
            b'm' => Some(Self::Weapon(WeaponKind::Minigun)),
            b'r' => Some(Self::Weapon(WeaponKind::Rockets)),
            _ => None,
        }
    }

    fn is_of_use_to(self, fighter: &Fighter) -> bool {
        match self {
            Self::Health => fighter.health < FULL_HEALTH,
            Self::Weapon(kind) => {
                fighter.inventory.get(&kind).is_none_or(|&n| n < kind.ballistics().ammo_per_pickup)
            }
        }
    }

    fn give(self, world: &mut World, id: NetRef<Fighter>) {
        let Some(weapon) = world.subobject::<Weapon>(id) else { return };
        let Some((mut fighter, mut weapon)) = world.get_pair_mut(id, weapon) else { return };
        match self {
            Self::Health => fighter.health = (fighter.health + HEALS).min(FULL_HEALTH),
            Self::Weapon(kind) => {
                fighter.inventory.insert(kind, kind.ballistics().ammo_per_pickup);
                weapon.kind = kind;
            }
        }
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Pickup {
    #[replicated(location)]
    pub(crate) position: Vec2,
    #[replicated]
    pub(crate) is_taken: bool,
    /// Not replicated: every machine has it from the level.
    pub(crate) item: Item,
    returns_in: f32,
}

impl Pickup {
    pub(crate) fn at(position: Vec2, item: Item) -> Self {
        Self { position, item, ..Self::default() }
    }

    fn is_wanted_by(&self, fighter: &Fighter) -> bool {
        fighter.is_alive()
            && fighter.body.position.distance(self.position) <= REACH
            && self.item.is_of_use_to(fighter)
    }
}

impl Actor for Pickup {
    fn settings() -> ActorSettings {
        ActorSettings::new().dormancy(Dormancy::Initial).cull_distance(SIGHT)
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if !ctx.is_server() {
            return;
        }
        if self.is_taken {
            self.returns_in -= dt.as_secs_f32();
            self.is_taken = self.returns_in > 0.0;
            return;
        }
        let taker = ctx.iter::<Fighter>().find(|(_, fighter)| self.is_wanted_by(fighter));
        if let Some((taker, _)) = taker {
            self.item.give(ctx, taker);
            self.is_taken = true;
            self.returns_in = RETURNS_AFTER;
        }
    }
}
