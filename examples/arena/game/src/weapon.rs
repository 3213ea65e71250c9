//! The weapon in a fighter's hands: a subobject, with a field and an RPC of its own.

use netcore::prelude::*;

use crate::fighter::Fighter;

/// What a fighter can shoot with.
#[derive(NetValue, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum WeaponKind {
    /// Never runs out.
    #[default]
    Pistol,
    /// Strong from close by.
    Shotgun,
    /// Fast, and not exact.
    Minigun,
    /// They take time to arrive, and hurt all who are near.
    Rockets,
}

pub(crate) struct Ballistics {
    pub(crate) damage: u8,
    pub(crate) bullets: u8,
    /// In radians, to either side.
    pub(crate) spread: f32,
    pub(crate) range: f32,
    /// In steps of the prediction, of which a second has 60.
    pub(crate) reload_steps: u8,
    pub(crate) ammo_per_pickup: u8,
}

impl WeaponKind {
    /// From the weakest to the strongest.
    pub const ALL: [Self; 4] = [Self::Pistol, Self::Shotgun, Self::Minigun, Self::Rockets];

    pub(crate) fn ballistics(self) -> Ballistics {
        let (damage, bullets, spread, range, reload_steps, ammo_per_pickup) = match self {
            Self::Pistol => (17, 1, 0.09, 18.0, 18, 0),
            Self::Shotgun => (13, 6, 0.24, 11.0, 40, 10),
            Self::Minigun => (9, 1, 0.14, 18.0, 5, 70),
            Self::Rockets => (110, 0, 0.0, 0.0, 54, 5),
        };
        Ballistics { damage, bullets, spread, range, reload_steps, ammo_per_pickup }
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Weapon {
    #[replicated]
    pub(crate) kind: WeaponKind,
}

impl Subobject for Weapon {}

#[rpcs]
impl Weapon {
    /// Ammunition is checked here and not in a validator, which would kick: it can run out while
    /// the call is on its way.
    #[rpc(server, reliable, rate = 20)]
    pub(crate) fn select(&mut self, ctx: &mut Ctx<Self>, kind: WeaponKind) {
        let holder = ctx.actor_of(ctx.this()).and_then(|actor| ctx.get(actor.cast::<Fighter>()));
        if holder.is_some_and(|fighter| fighter.can_fire(kind)) {
            self.kind = kind;
        }
    }
}

/// The kind of weapon that a fighter holds.
pub(crate) fn held_by(world: &World, fighter: impl Into<NetId>) -> WeaponKind {
    let weapon = world.subobject::<Weapon>(fighter).and_then(|weapon| world.get(weapon));
    weapon.map(|weapon| weapon.kind).unwrap_or_default()
}
