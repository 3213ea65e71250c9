//! Subobjects that a client adds to its copies. The model knows nothing of them, as they must
//! change nothing that it follows.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::game::types::{Effect, Part};
use crate::tally::Event;

impl Run {
    pub(super) fn add_effect(&mut self, actor: NetId, rng: &mut Rng) {
        let client = self.machines[self.any_machine(rng)].client;
        let other = self.any_actor(rng, u64::MAX).unwrap_or(actor);
        let world = self.sim.client(client);
        if !world.contains(actor) || world.has_authority(actor) {
            return;
        }
        let part = world.subobject::<Part>(actor).filter(|_| rng.bool());
        let parent = part.map_or(actor, NetRef::id);
        let effect = world.add_subobject(parent, Effect {});
        match rng.u8(..8) {
            0 => world.set_owner(effect, other),
            1 => world.clear_owner(effect),
            2 => world.possess(other, effect),
            3 => world.attach(effect, other),
            4 => world.set_instigator(effect, other),
            5 => world.set_hidden(effect, !world.is_hidden(actor)),
            6 => world.set_autonomous(effect, true),
            _ => world.destroy(effect),
        }
        self.tally.count(Event::OwnSubobject);
        self.log(format!("{client:?} adds {effect:?} to its copy of {parent}"));
    }
}
