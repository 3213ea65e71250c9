//! What a player can do. People and bots both play through this, and nothing else.

use netcore::prelude::*;

use crate::fighter::Fighter;
use crate::movement::Input;
use crate::weapon::{Weapon, WeaponKind};
use crate::{door, record};

/// Runs, aims and fires, and opens the door ahead. Call it every frame, before `update`.
pub fn steer(world: &mut World, input: Input) {
    let Some(me) = world.local_pawn::<Fighter>() else { return };
    world.set_input(me, Input { aim: input.aim.normalize_or_zero(), ..input });
    if let Some(place) = world.location(me).filter(|_| input.heading != Vec2::ZERO) {
        door::knock(world, place.truncate(), input.heading);
    }
}

/// Changes to a weapon, if there is ammunition for it.
pub fn select(world: &mut World, kind: WeaponKind) {
    if let Some(weapon) = world.local_pawn::<Fighter>().and_then(|me| world.subobject::<Weapon>(me))
    {
        world.rpc(weapon).select(kind);
    }
}

/// Tells the lobby whether this player is ready for the match.
pub fn set_ready(world: &mut World, is_ready: bool) {
    if let Some(record) = world.local_controller().map(|me| record::of(world, me)) {
        world.rpc(record).set_ready(is_ready);
    }
}
