//! The random things that game code does between two frames.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::breach::Checked;
use crate::chance::{self, one_of, pick};
use crate::features::Feature;
use crate::game::cast::{self, Chest, Hero, Part};
use crate::game::fields::Value;
use crate::game::maps::STREAMED;
use crate::model::scene::Facts;
use crate::tally::Event;

const MAX_ACTORS: usize = 12;

impl Run {
    /// `birth` is unique to the move.
    pub(crate) fn make_move(&mut self, rng: &mut Rng, birth: u64) -> Checked {
        self.scene.refresh(self.sim.server_ref());
        match (rng.u8(..200), self.any_actor(rng, u64::MAX)) {
            (0, _) => self.order_travel(rng),
            (1, _) => self.start_recording(),
            (2..4, _) if self.has(Feature::Framework) => self.change_roster(rng),
            (4..6, _) if self.has(Feature::Prediction) => self.push_a_runner(rng),
            (60..66, Some(actor)) if self.has(Feature::Subobjects) => self.add_effect(actor, rng),
            (6..20, _) => self.disturb_a_client(rng),
            (20..40, _) if self.has(Feature::Calls) => self.call_from_a_client(rng),
            (40..60, _) if self.scene.actors.len() < MAX_ACTORS => {
                let actor = self.spawn(rng, birth)?;
                self.handle(actor, rng, birth)?;
            }
            (_, Some(actor)) => self.handle(actor, rng, birth)?,
            (_, None) => {}
        }
        Ok(())
    }

    /// A few things that happen to one actor.
    fn handle(&mut self, actor: NetId, rng: &mut Rng, birth: u64) -> Checked {
        self.scene.news.actors.insert(actor);
        for turn in 0..one_of(rng, [1, 1, 1, 2, 3, 5]) {
            let rng = &mut rng.fork();
            self.scene.refresh(self.sim.server_ref());
            let family =
                self.scene.objects.iter().filter(|(_, it)| it.actor == actor && !it.is_dying);
            let Some(object) = pick(rng, family.map(|(&id, it)| (it.birth, id))) else { break };
            let object = one_of(rng, [actor, object, object]);
            match rng.u8(..40) {
                12..17 if self.has(Feature::Calls) => self.call_from_the_server(object, rng),
                17..20 if self.has(Feature::Ownership) => self.hand_over(actor, rng),
                20 => self.destroy(actor),
                21..23 if self.has(Feature::Subobjects) => {
                    self.add_part(object, rng, birth + 4 + turn)?
                }
                23 | 24 if object != actor && !self.scene.objects[&object].is_static => {
                    self.destroy(object)
                }
                23..30 if self.has(Feature::Conditions) => self.switch(object, rng),
                30..34 => self.configure(actor, rng),
                34.. => self.give_order(actor, rng),
                _ => self.write_any(object, rng),
            }
        }
        Ok(())
    }

    fn write_any(&mut self, object: NetId, rng: &mut Rng) {
        let fields = &self.scene.objects[&object].fields;
        let field = &fields[if rng.u8(..3) == 0 { 0 } else { rng.usize(..fields.len()) }];
        let name = field.name;
        let is_collection = matches!(field.value, Value::List(_));
        if !is_collection || self.has(Feature::Collections) {
            self.tally.count(if is_collection { Event::CollectionEdit } else { Event::Write });
            self.write(object, name, rng);
        }
    }

    /// Links lead only to older actors, so that they form no cycle.
    pub(super) fn any_actor(&self, rng: &mut Rng, born_before: u64) -> Option<NetId> {
        let living = self.scene.objects.iter().filter(|(id, it)| it.actor == **id && !it.is_dying);
        pick(rng, living.map(|(&id, it)| (it.birth, id)).filter(|&(birth, _)| birth < born_before))
    }

    pub(super) fn any_controller(&self, rng: &mut Rng) -> Option<NetId> {
        let world = self.sim.server_ref();
        let number = |id| {
            let connection = world.owning_connection(id).map_or(0, ConnectionId::get);
            connection << 8 | u64::from(world.local_index(id).unwrap_or(0))
        };
        pick(rng, world.controllers().into_iter().map(|id| (number(id), id.id())))
    }

    fn spawn(&mut self, rng: &mut Rng, birth: u64) -> Checked<NetId> {
        let settings = chance::settings(rng, self.setup.features, false);
        let is_streamed = rng.u8(..8) == 0 && self.has(Feature::Levels);
        let is_luggage = rng.bool() && self.has(Feature::Framework);
        let is_hero = rng.u8(..3) > 0 || !self.has(Feature::Subobjects);
        let spawn = Spawn::new().settings(settings.build());
        let spawn = if is_streamed { spawn.level(STREAMED) } else { spawn };
        let world = self.sim.server();
        let born = rng.u32(..);
        let ammo = rng.u32(..);
        let actor = if is_hero {
            world.spawn_with(Hero { born, ammo, seed: born, ..Hero::default() }, spawn).id()
        } else {
            world.spawn_with(Chest { born, ammo, ..Chest::default() }, spawn).id()
        };
        let facts = Facts { settings, is_streamed, ..Facts::default() };
        self.scene.add_actor(world, actor, birth, facts)?;
        self.scene.luggage.extend(is_luggage.then_some(actor));
        self.tally.count(Event::Spawn);
        self.tell(format!(
            "spawn {actor} (streamed: {is_streamed}, luggage: {is_luggage}) with {settings:?}"
        ));
        Ok(actor)
    }

    fn add_part(&mut self, parent: NetId, rng: &mut Rng, birth: u64) -> Checked {
        let world = self.sim.server();
        let born = rng.u32(..);
        let part = Part { born, score: born, plan: born, ..Part::default() };
        let part = world.add_subobject(parent, part).id();
        self.scene.add_object(world, part, birth)?;
        self.tally.count(Event::SubobjectAdded);
        self.tell(format!("add {part} to {parent}"));
        Ok(())
    }

    fn destroy(&mut self, object: NetId) {
        self.sim.server().destroy(object);
        self.tally.count(Event::Destroy);
        self.tell(format!("destroy {object}"));
    }

    pub(super) fn write(&mut self, object: NetId, name: &str, rng: &mut Rng) {
        let target = self.any_actor(rng, u64::MAX);
        cast::write(self.sim.server(), object, name, |place| chance::edit(rng, place, target));
        let fields = cast::read(self.sim.server_ref(), object).unwrap();
        if let Some(field) = fields.iter().find(|field| field.name == name) {
            self.tell(format!("`{name}` of {object} = {:?}", field.value));
        }
        self.scene.object(object).fields = fields;
    }
}
