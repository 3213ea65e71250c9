//! The map, and what is on it.

use netcore::prelude::*;

use super::Who;
use crate::effect::Effect;
use crate::fighter::Fighter;
use crate::pickup::{Item, Pickup};
use crate::plan::SIGHT;
use crate::rocket::Rocket;
use crate::round::Stage;
use crate::terrain::Terrain;
use crate::weapon::{self, WeaponKind};

/// What one player sees of the map in this frame.
pub struct Scene {
    /// Walls and doors.
    pub terrain: Terrain,
    /// Where the viewer is. Beyond [`SIGHT`] from there, a client is told nothing.
    pub focus: Vec2,
    /// The living and the dead.
    pub fighters: Vec<Figure>,
    /// Each place for an item, with the item unless it is taken or out of sight.
    pub pickups: Vec<(Vec2, Option<Item>)>,
    /// Those in flight.
    pub rockets: Vec<Vec2>,
    /// Tracers, blasts and numbers.
    pub effects: Vec<Effect>,
    /// The viewer's ammunition, for each weapon that has some. The pistol needs none.
    pub ammo: Vec<(WeaponKind, u8)>,
    /// How often the server has corrected the prediction of the viewer's fighter.
    pub corrections: u64,
}

/// A fighter to draw.
pub struct Figure {
    /// Whose it is.
    pub who: Who,
    /// Predicted for one's own, and interpolated for the others.
    pub position: Vec2,
    /// Which way it points its weapon.
    pub aim: Vec2,
    /// Zero is dead.
    pub health: u8,
    /// What it holds.
    pub weapon: WeaponKind,
    /// It has just started, and cannot be hurt.
    pub is_shielded: bool,
    /// It has just been hurt.
    pub is_flashing: bool,
}

impl Scene {
    /// As this machine's player sees it. `None` until they have joined, and between maps.
    pub fn of(world: &World) -> Option<Self> {
        Self::seen_by(world, super::local_player(world)?)
    }

    /// From any player's place, as far as this machine knows the world there.
    pub fn seen_by(world: &World, viewer: NetRef<PlayerState>) -> Option<Self> {
        Stage::of(world)?;
        let terrain = Terrain::of(world);
        let me = world.iter::<Fighter>().find(|&(id, _)| world.player_state(id) == Some(viewer));
        let focus = me.map_or(terrain.size().as_vec2() / 2.0, |(_, me)| me.body.shown().position);
        let figure = |(id, fighter): (_, &Fighter)| Figure {
            who: Who::new(world, world.player_state(id).unwrap_or_default(), viewer),
            position: fighter.body.shown().position,
            aim: fighter.body.shown().facing,
            health: fighter.health,
            weapon: weapon::held_by(world, id),
            is_shielded: fighter.is_shielded,
            is_flashing: fighter.flash > 0.0,
        };
        // Out of sight, a dormant copy stays but is no longer kept up to date.
        let pickup = |(_, pickup): (_, &Pickup)| {
            let is_there = !pickup.is_taken && pickup.position.distance(focus) <= SIGHT;
            (pickup.position, is_there.then_some(pickup.item))
        };
        let ammo = me.iter().flat_map(|(_, me)| me.inventory.iter());
        Some(Self {
            terrain,
            focus,
            fighters: world.iter::<Fighter>().map(figure).collect(),
            pickups: world.iter::<Pickup>().map(pickup).collect(),
            rockets: world.iter::<Rocket>().map(|(_, rocket)| rocket.position).collect(),
            effects: world.iter::<Effect>().map(|(_, effect)| effect.clone()).collect(),
            ammo: ammo.map(|(&kind, &rounds)| (kind, rounds)).collect(),
            corrections: me.map_or(0, |(id, _)| world.corrections(id)),
        })
    }

    /// The viewer's fighter.
    pub fn me(&self) -> Option<&Figure> {
        self.fighters.iter().find(|figure| figure.who.is_me)
    }

    /// Where the others are who can be hurt.
    pub fn targets(&self) -> impl Iterator<Item = Vec2> {
        let is_target = |it: &&Figure| !it.who.is_me && it.health > 0 && !it.is_shielded;
        self.fighters.iter().filter(is_target).map(|figure| figure.position)
    }

    /// The viewer's ammunition for a weapon.
    pub fn rounds(&self, kind: WeaponKind) -> Option<u8> {
        self.ammo.iter().find(|(held, _)| *held == kind).map(|&(_, rounds)| rounds)
    }
}
