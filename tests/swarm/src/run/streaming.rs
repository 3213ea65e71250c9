//! Unloads the streamed level at either end, and moves subobjects.

use fastrand::Rng;
use netcore::MoveSubobjectError;
use netcore::prelude::*;

use super::Run;
use crate::breach::{Checked, uphold};
use crate::features::Feature;
use crate::game::maps::STREAMED;
use crate::model::server::ObjectModel;
use crate::random::pick;
use crate::tally::Event;

impl Run {
    pub(super) fn unload_on_a_client(&mut self, index: usize) {
        let machine = &self.machines[index];
        let client = machine.client;
        let Some(model) = machine.connection.and_then(|it| self.client_models.get_mut(&it)) else {
            return;
        };
        model.ask_to_unload(&self.server_model);
        self.sim.client(client).unload_level(STREAMED);
        self.log(format!("{client:?} unloads the streamed level"));
    }

    pub(super) fn load_or_unload_on_the_server(&mut self, rng: &mut Rng) {
        if self.server_model.map.is_none() {
            return;
        }
        if rng.u8(..3) == 0 && !self.server_model.is_unloaded {
            self.unlink_streamed_actors();
            self.sim.server().unload_level(STREAMED);
            self.server_model.is_unloaded = true;
            self.server_model.has_unloaded = true;
            self.server_model.changes.was_level_unloaded = true;
            self.tally.count(Event::LevelUnloaded);
            self.log("the server unloads the streamed level".into());
        }
        if self.server_model.is_unloaded && rng.u8(..3) > 0 {
            self.sim.server().load_level(STREAMED);
            self.log("the server asks for the streamed level".into());
        }
    }

    /// The level's actors end one by one, and each end changes the links of those that are left. The
    /// model reads the world only between moves, so those links go first.
    fn unlink_streamed_actors(&mut self) {
        let world = self.sim.server();
        let actors = &self.server_model.actors;
        let is_streamed = |id: NetId| actors.get(&id).is_some_and(|it| it.is_streamed);
        for &actor in actors.keys().filter(|&&actor| is_streamed(actor)) {
            if std::iter::successors(world.owner(actor), |&it| world.owner(it)).any(is_streamed) {
                world.clear_owner(actor);
            }
            if let Some(controller) = world.controller_of(actor).filter(|&it| is_streamed(it)) {
                world.unpossess(controller);
            }
            if world.attached_to(actor).is_some_and(is_streamed) {
                world.detach(actor);
            }
        }
        self.server_model.refresh(world);
    }

    pub(super) fn note_level_loaded_again(&mut self) -> Checked {
        let is_missing = self.server_model.map.is_some() && self.server_model.is_unloaded;
        if !is_missing || !self.sim.server_ref().is_level_loaded(STREAMED) {
            return Ok(());
        }
        self.server_model.is_unloaded = false;
        self.tally.count(Event::LevelLoadedAgain);
        self.add_level_actors()
    }

    fn any_object(&self, rng: &mut Rng, is_wanted: fn(&ObjectModel) -> bool) -> Option<NetId> {
        let objects = self.server_model.objects.iter();
        let wanted = objects.filter(|(_, it)| !it.is_dying && is_wanted(it));
        pick(rng, wanted.map(|(&id, it)| (it.birth, id)))
    }

    /// Moves a subobject, often right after a call on it, and often goes on with one of its actors.
    pub(super) fn move_a_subobject(&mut self, rng: &mut Rng, birth: u64) -> Checked {
        let Some(parent) = self.any_object(rng, |_| true) else { return Ok(()) };
        let Some(part) = self.any_object(rng, |it| it.parent.is_some() && !it.is_static) else {
            return self.add_part(parent, rng, birth);
        };
        if rng.u8(..4) == 0 && self.has(Feature::Calls) {
            self.call_from_the_server(part, rng);
        }
        let above: Vec<NetId> = self.server_model.lineage(parent).map(|(id, _)| id).collect();
        let expected = if above.contains(&part) { Err(MoveSubobjectError::Cycle) } else { Ok(()) };
        let outcome = self.sim.server().move_subobject(part, parent);
        uphold!(Lifecycle, outcome == expected, "moving {part} to {parent} gave {outcome:?}");
        if outcome.is_err() || self.server_model.objects[&part].parent == Some(parent) {
            return Ok(());
        }

        let from = self.server_model.objects[&part].actor;
        let to = self.server_model.objects[&parent].actor;
        let members = self.server_model.move_object(part, parent);
        for call in self.calls.iter_mut().filter(|call| members.contains(&call.target)) {
            call.actor = to;
        }
        let recording = self.recorder.as_mut().map(|recorder| &mut recorder.model);
        for model in self.client_models.values_mut().chain(recording) {
            model.note_move(&members, &above, from, to);
        }
        self.tally.count(Event::SubobjectMoved);
        self.log(format!("move {part} from {from} to {parent} of {to}"));
        match rng.u8(..4) {
            0 => self.act_on(from, rng, birth),
            1 => self.act_on(to, rng, birth),
            _ => Ok(()),
        }
    }
}
