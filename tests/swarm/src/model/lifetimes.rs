//! Follows the arena's actors on one machine, from `begin_play` to `end_play`.

use std::collections::{BTreeMap, BTreeSet};

use netcore::prelude::*;

use crate::breach::{Checked, Compared, ensure, uphold};
use crate::game::arena::{self, Dart, Fighter};
use crate::game::arena_log::{Entry, Serial};
use crate::tally::{Event, Tally};

#[derive(Default)]
pub(crate) struct Lifetimes {
    /// The objects in play, each with the id that it began with.
    in_play: BTreeMap<Serial, NetId>,
    ended: BTreeSet<Serial>,
}

impl Lifetimes {
    pub(crate) fn check_entry(&mut self, entry: Entry, tally: &mut Tally) -> Checked {
        match entry {
            Entry::Began { serial, id } => {
                let is_new = self.in_play.insert(serial, id).is_none();
                uphold!(Lifecycle, is_new && !self.ended.contains(&serial), "{id} began twice");
            }
            Entry::Ended { serial, id, reason } => {
                let first_id = serial.and_then(|serial| self.in_play.remove(&serial));
                uphold!(Lifecycle, first_id.is_some(), "{id} ended while it was not in play");
                self.ended.extend(serial);
                let was_confirmed = first_id != Some(id);
                let is_refused = reason == EndPlay::Refused;
                uphold!(Lifecycle, !(was_confirmed && is_refused), "{id} came, and was refused");
                tally.add(Event::SpawnConfirmed, was_confirmed);
                tally.add(Event::SpawnRefused, is_refused);
            }
            Entry::EffectRan { .. } | Entry::EffectCancelled(_) => {}
        }
        Ok(())
    }

    /// Call it after `check_entry` has seen the same frame.
    pub(crate) fn check_world(&self, world: &World) -> Checked {
        for body in arena::bodies(world) {
            let id = body.id;
            let first_id = body.serial.and_then(|serial| self.in_play.get(&serial).copied());
            uphold!(Lifecycle, first_id.is_some(), "{id} is there, but not in play");
            let is_good = first_id.is_some_and(|first_id| {
                arena::serial_of(world, first_id) == body.serial && world.is_same(first_id, id)
            });
            uphold!(References, is_good, "{first_id:?} no longer leads to {id}");
        }
        let mut shots = BTreeMap::new();
        // A torn-off fighter fires on its client and on the server, and each has its own darts.
        for (id, dart) in world.iter::<Dart>().filter(|&(id, _)| !world.has_authority(id)) {
            let twin = shots.insert(dart.shot, id);
            uphold!(Lifecycle, twin.is_none(), "{id:?} and {twin:?} are both {:?}", dart.shot);
        }
        for (id, fighter) in world.iter::<Fighter>() {
            let is_own = world.get(fighter.mine).is_none_or(|dart| dart.shot.fighter == id.id());
            uphold!(References, is_own, "the mine of {id:?} is another's, {:?}", fighter.mine);
        }
        Ok(())
    }

    /// Whether no object is still hidden by a destruction that the server has yet to judge.
    pub(crate) fn are_settled(&self, world: &World) -> Compared {
        for (&serial, &id) in &self.in_play {
            ensure!(arena::serial_of(world, id) == Some(serial), "{id} is gone, but has not ended");
        }
        Ok(())
    }
}
