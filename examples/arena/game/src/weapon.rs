//! The weapon in a fighter's hands: a subobject, with a field, an RPC and a tick of its own.

use std::time::Duration;

use netcore::prelude::*;

#[derive(NetValue, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum WeaponKind {
    /// Never runs out.
    #[default]
    Pistol,
    Shotgun,
    Minigun,
    Rockets,
}

pub struct Ballistics {
    pub damage: u8,
    pub pellets: u8,
    /// In radians, to either side.
    pub spread: f32,
    pub speed: f32,
    pub range: f32,
    pub blast_radius: Option<f32>,
    pub cooldown: f32,
    pub ammo_per_pickup: u8,
}

impl WeaponKind {
    /// From the weakest to the strongest.
    pub const ALL: [Self; 4] = [Self::Pistol, Self::Shotgun, Self::Minigun, Self::Rockets];

    pub fn ballistics(self) -> Ballistics {
        let pistol = Ballistics {
            damage: 20,
            pellets: 1,
            spread: 0.02,
            speed: 32.0,
            range: 20.0,
            blast_radius: None,
            cooldown: 0.28,
            ammo_per_pickup: 0,
        };
        match self {
            Self::Pistol => pistol,
            Self::Shotgun => Ballistics {
                damage: 14,
                pellets: 6,
                spread: 0.22,
                range: 12.0,
                cooldown: 0.65,
                ammo_per_pickup: 10,
                ..pistol
            },
            Self::Minigun => Ballistics {
                damage: 12,
                spread: 0.1,
                cooldown: 0.08,
                ammo_per_pickup: 70,
                ..pistol
            },
            Self::Rockets => Ballistics {
                damage: 90,
                speed: 22.0,
                blast_radius: Some(3.5),
                cooldown: 0.9,
                ammo_per_pickup: 5,
                ..pistol
            },
        }
    }
}

#[derive(Replicate, Default)]
pub struct Weapon {
    #[replicated]
    pub kind: WeaponKind,
    pub(super) ready_in: f32,
}

impl Subobject for Weapon {
    fn tick(&mut self, _: &mut Ctx<Self>, dt: Duration) {
        self.ready_in = (self.ready_in - dt.as_secs_f32()).max(0.0);
    }
}

#[rpcs]
impl Weapon {
    /// A kind without ammunition is put away again before it can fire.
    #[rpc(server, reliable, rate = 20)]
    pub fn select(&mut self, kind: WeaponKind) {
        self.kind = kind;
    }
}

/// The kind of weapon that a fighter holds.
pub fn held_by(world: &World, fighter: impl Into<NetId>) -> WeaponKind {
    let weapon = world.subobject::<Weapon>(fighter).and_then(|weapon| world.get(weapon));
    weapon.map(|weapon| weapon.kind).unwrap_or_default()
}
