//! Random orders that change who gets an actor, what of it, and when.

use std::collections::BTreeSet;

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::features::Feature;
use crate::game::types::{Chest, Hero, Part};
use crate::random;
use crate::tally::Event;

impl Run {
    pub(super) fn change_ownership(&mut self, actor: NetId, rng: &mut Rng) {
        let older = self.any_actor(rng, self.server_model.objects[&actor].birth);
        let controller = self.any_controller(rng);
        let world = self.sim.server();
        let what = match (rng.u8(..10), controller, older) {
            (0 | 1, Some(owner), _) | (2 | 3, _, Some(owner)) => {
                world.set_owner(actor, owner);
                format!("goes to {owner}")
            }
            (4 | 5, Some(controller), _) => {
                world.possess(controller, actor);
                format!("is possessed by {controller}")
            }
            (8 | 9, _, Some(ai)) => {
                world.possess(ai, actor);
                self.tally.count(Event::AiPossession);
                format!("is possessed by the AI {ai}")
            }
            (6, ..) => {
                let actor_model = self.server_model.actor_model(actor);
                actor_model.is_autonomous ^= true;
                world.set_autonomous(actor, actor_model.is_autonomous);
                format!("is autonomous: {}", actor_model.is_autonomous)
            }
            _ => {
                world.clear_owner(actor);
                "loses its owner".into()
            }
        };
        self.tally.count(Event::Handover);
        self.log(format!("{actor} {what}"));
    }

    pub(super) fn switch_condition(&mut self, id: NetId, rng: &mut Rng) {
        let cond = random::cond(rng);
        let group = random::group(rng);
        let controller = self.any_controller(rng);
        let world = self.sim.server();
        let object = self.server_model.objects.get_mut(&id).unwrap();
        let (custom, dynamic) = match world.type_of(id).unwrap().name() {
            "Hero" => (Hero::GLOW_FIELD, Hero::HAND_FIELD),
            "Chest" => (Chest::GLOW_FIELD, Chest::HAND_FIELD),
            _ => (Part::GLOW_FIELD, Part::HAND_FIELD),
        };
        let mut regroup = |id, groups: &mut BTreeSet<Group>| {
            if groups.remove(&group) {
                world.leave_group(id, group);
            } else {
                groups.insert(group);
                world.join_group(id, group);
            }
            format!("{id} is in {groups:?}")
        };
        let what = match (rng.u8(..7), controller) {
            (0, _) => regroup(id, &mut object.groups),
            (1, Some(player)) => {
                self.server_model.changes.have_groups_changed = true;
                regroup(player, &mut self.server_model.players.get_mut(&player).unwrap().groups)
            }
            (2, _) => {
                object.is_custom_on ^= true;
                world.set_field_active(id, custom, object.is_custom_on);
                format!("`glow` of {id} is on: {}", object.is_custom_on)
            }
            (3..6, _) if object.parent.is_some() => {
                object.cond = cond;
                world.set_subobject_condition(id, cond);
                format!("{id} is under {cond:?}")
            }
            _ => {
                object.dynamic_cond = cond;
                world.set_field_condition(id, dynamic, cond);
                format!("`hand` of {id} is under {cond:?}")
            }
        };
        self.tally.count(Event::ConditionSwitched);
        self.log(what);
    }

    pub(super) fn configure(&mut self, actor: NetId, rng: &mut Rng) {
        let settings = &mut self.server_model.actor_model(actor).settings;
        random::alter(rng, self.setup.features, settings);
        let settings = *settings;
        self.sim.server().configure(actor, |_| settings.build());
        self.log(format!("{actor} has {settings:?}"));
    }

    pub(super) fn give_order(&mut self, actor: NetId, rng: &mut Rng) {
        let older = self.any_actor(rng, self.server_model.objects[&actor].birth);
        let controller = self.any_controller(rng);
        let now = self.next_send();
        let way = rng.u8(..20);
        let feature = match way {
            0 => Feature::Freezing,
            3..7 => Feature::Dormancy,
            _ => Feature::Relevancy,
        };
        if !self.has(feature) {
            return;
        }
        let world = self.sim.server();
        let actor_model = self.server_model.actors.get_mut(&actor).unwrap();
        let what = match (way, older, controller) {
            (0, ..) => {
                self.tally.count(Event::TearOff);
                world.tear_off(actor);
                self.server_model.tear_offs.entry(actor).or_insert(now);
                "is torn off".into()
            }
            (1 | 2, ..) => {
                world.force_relevant(actor);
                actor_model.forced_at = Some(now);
                "is forced to be relevant".into()
            }
            (3..7, ..) => {
                if rng.bool() {
                    world.flush_dormancy(actor)
                } else {
                    world.force_update(actor)
                }
                actor_model.flushed_at = Some(now);
                "is flushed".into()
            }
            (7 | 8, Some(parent), _) => {
                world.attach(actor, parent);
                format!("is attached to {parent}")
            }
            (9, ..) => {
                world.detach(actor);
                "is detached".into()
            }
            (10, Some(instigator), _) => {
                world.set_instigator(actor, instigator);
                format!("is instigated by {instigator}")
            }
            (11..14, _, Some(player)) => {
                world.set_view_target(player, actor);
                self.server_model.players.get_mut(&player).unwrap().view_target = Some(actor);
                format!("is viewed by {player}")
            }
            (14, _, Some(player)) => {
                world.clear_view_target(player);
                self.server_model.players.get_mut(&player).unwrap().view_target = None;
                format!("is not viewed by {player}, nor is any other")
            }
            _ => {
                world.set_hidden(actor, !actor_model.links.is_hidden);
                format!("is hidden: {}", !actor_model.links.is_hidden)
            }
        };
        self.log(format!("{actor} {what}"));
    }
}
