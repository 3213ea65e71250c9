//! The calls that a player's machine makes. People and bots both play through it, and nothing else.

use std::time::Duration;

use netcore::prelude::*;

use super::movement::Input;
use super::name::Name;
use super::weapon::{Weapon, WeaponKind};
use super::{door, fighter, map, player};

/// An input that has not changed is sent again after this, in case it was lost.
const REPEAT_AFTER: Duration = Duration::from_millis(80);

pub struct Pilot {
    /// Until it has been sent.
    name: Option<Name>,
    sent: Input,
    sent_at: Duration,
}

impl Pilot {
    pub fn new(name: Name) -> Self {
        Self { name: Some(name), sent: Input::default(), sent_at: Duration::ZERO }
    }

    /// Enters the fight once connected, steers, and opens the door ahead. Call it every frame.
    pub fn steer(&mut self, world: &mut World, input: Input) {
        if let Some(player) = player::local(world)
            && let Some(name) = self.name.take()
        {
            world.rpc(player).enter(name);
        }
        let Some((id, fighter)) = fighter::local(world) else { return };
        if input == self.sent && world.elapsed() < self.sent_at + REPEAT_AFTER {
            return;
        }
        (self.sent, self.sent_at) = (input, world.elapsed());

        let ahead = [1.0, 2.0].map(|steps| map::tile_at(fighter.position + input.heading * steps));
        if let Some(door) = ahead.into_iter().find_map(|tile| door::shut_at(world, tile)) {
            world.rpc(door).open();
        }
        world.rpc(id).steer(input);
    }

    pub fn select(&self, world: &mut World, kind: WeaponKind) {
        let able = fighter::local(world).filter(|(_, fighter)| fighter.can_fire(kind));
        if let Some(weapon) = able.and_then(|(id, _)| world.subobject::<Weapon>(id)) {
            world.rpc(weapon).select(kind);
        }
    }
}
