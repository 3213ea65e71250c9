//! The random things that game code does between two frames.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::breach::Checked;
use crate::features::Feature;
use crate::game::fields::Value;
use crate::game::maps::STREAMED;
use crate::game::types::{self, Chest, Hero, Part};
use crate::model::server::ActorModel;
use crate::random::{self, one_of, pick};
use crate::tally::Event;

const MAX_ACTORS: usize = 12;

impl Run {
    /// Makes one random move. `birth` is unique to the move, and keys the objects that it makes.
    pub(crate) fn make_move(&mut self, rng: &mut Rng, birth: u64) -> Checked {
        self.server_model.refresh(self.sim.server_ref());
        match (rng.u8(..200), self.any_actor(rng, u64::MAX)) {
            (0, _) => self.order_travel(rng),
            (1, _) => self.start_recording(),
            (2..4, _) if self.has(Feature::Framework) => self.change_roster(rng),
            (4..6, _) if self.has(Feature::Prediction) => self.push_a_runner(rng),
            (60..66, Some(actor)) if self.has(Feature::Subobjects) => self.add_effect(actor, rng),
            (66..90, _) if self.has(Feature::Rollback) => self.disturb_the_arena(rng),
            (170..180, _) if self.has(Feature::OwnerFields) => self.disturb_a_kite(rng),
            (188..194, _) if self.has(Feature::Snapshots) => self.save_and_restore(rng)?,
            (194..200, _) => self.repaint_the_sign(),
            (90..93, _) if self.has(Feature::Levels) && self.has(Feature::Unloading) => {
                self.load_or_unload_on_the_server(rng)
            }
            (93..110, _) if self.has(Feature::Subobjects) && self.has(Feature::Moves) => {
                self.move_a_subobject(rng, birth)?
            }
            (6..20, _) => self.disturb_a_client(rng),
            (20..40, _) if self.has(Feature::Calls) => self.call_from_a_client(rng),
            (40..60, _) if self.server_model.actors.len() < MAX_ACTORS => {
                let actor = self.spawn(rng, birth)?;
                self.act_on(actor, rng, birth)?;
            }
            (_, Some(actor)) => self.act_on(actor, rng, birth)?,
            (_, None) => {}
        }
        Ok(())
    }

    /// Does a few random things to one actor and its subobjects.
    pub(super) fn act_on(&mut self, actor: NetId, rng: &mut Rng, birth: u64) -> Checked {
        self.server_model.changes.actors.insert(actor);
        for turn in 0..one_of(rng, [1, 1, 1, 2, 3, 5]) {
            let rng = &mut rng.fork();
            self.server_model.refresh(self.sim.server_ref());
            let objects = self
                .server_model
                .objects
                .iter()
                .filter(|(_, it)| it.actor == actor && !it.is_dying);
            let Some(object) = pick(rng, objects.map(|(&id, it)| (it.birth, id))) else { break };
            let object = one_of(rng, [actor, object, object]);
            match rng.u8(..40) {
                12..17 if self.has(Feature::Calls) => self.call_from_the_server(object, rng),
                17..20 if self.has(Feature::Ownership) => self.change_ownership(actor, rng),
                20 => self.destroy(actor),
                21..23 if self.has(Feature::Subobjects) => {
                    self.add_part(object, rng, birth + 4 + turn)?
                }
                23 | 24 if object != actor && !self.server_model.objects[&object].is_static => {
                    self.destroy(object)
                }
                23..30 if self.has(Feature::Conditions) => self.switch_condition(object, rng),
                30..34 => self.configure(actor, rng),
                34.. => self.give_order(actor, rng),
                _ => self.write_any(object, rng),
            }
        }
        Ok(())
    }

    fn write_any(&mut self, object: NetId, rng: &mut Rng) {
        let fields = &self.server_model.objects[&object].fields;
        let field = &fields[if rng.u8(..3) == 0 { 0 } else { rng.usize(..fields.len()) }];
        let name = field.name;
        let is_collection = matches!(field.value, Value::List(_));
        if !is_collection || self.has(Feature::Collections) {
            self.tally.count(if is_collection { Event::CollectionEdit } else { Event::Write });
            self.write(object, name, rng);
        }
    }

    /// Picks a living actor that is older than `born_before`. Callers link an actor only to older
    /// ones, so that the links form no cycle.
    pub(super) fn any_actor(&self, rng: &mut Rng, born_before: u64) -> Option<NetId> {
        let living =
            self.server_model.objects.iter().filter(|(id, it)| it.actor == **id && !it.is_dying);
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
        let settings = random::settings(rng, self.setup.features, false);
        let is_streamed = rng.u8(..8) == 0 && self.has(Feature::Levels);
        let is_carried = rng.bool() && self.has(Feature::Framework);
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
        let actor_model = ActorModel { settings, is_streamed, ..ActorModel::default() };
        self.server_model.add_actor(world, actor, birth, actor_model)?;
        if is_carried {
            self.server_model.carried.insert(actor);
        }
        self.tally.count(Event::Spawn);
        self.log(format!(
            "spawn {actor} (streamed: {is_streamed}, luggage: {is_carried}) with {settings:?}"
        ));
        Ok(actor)
    }

    pub(super) fn add_part(&mut self, parent: NetId, rng: &mut Rng, birth: u64) -> Checked {
        let world = self.sim.server();
        let born = rng.u32(..);
        let part = Part { born, score: born, plan: born, ..Part::default() };
        let part = world.add_subobject(parent, part).id();
        self.server_model.add_object(world, part, birth)?;
        self.tally.count(Event::SubobjectAdded);
        self.log(format!("add {part} to {parent}"));
        Ok(())
    }

    fn destroy(&mut self, object: NetId) {
        self.sim.server().destroy(object);
        self.tally.count(Event::Destroy);
        self.log(format!("destroy {object}"));
    }

    pub(super) fn write(&mut self, object: NetId, name: &str, rng: &mut Rng) {
        let target = self.any_actor(rng, u64::MAX);
        types::write(self.sim.server(), object, name, |place| random::edit(rng, place, target));
        let fields = types::read(self.sim.server_ref(), object).unwrap();
        if let Some(field) = fields.iter().find(|field| field.name == name) {
            self.log(format!("`{name}` of {object} = {:?}", field.value));
        }
        self.server_model.object(object).fields = fields;
    }
}
