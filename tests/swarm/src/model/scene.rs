//! The server's world as plain data. An object that dies stays as it was until the next send.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netcore::prelude::*;

use super::settings::Settings;
use crate::breach::{Checked, uphold};
use crate::game::cast;
use crate::game::fields::Fields;

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Links {
    pub(crate) owner: Option<NetId>,
    pub(crate) instigator: Option<NetId>,
    pub(crate) parent: Option<NetId>,
    pub(crate) controller: Option<NetId>,
    pub(crate) is_hidden: bool,
}

impl Links {
    pub(crate) fn read(world: &World, actor: NetId) -> Self {
        Self {
            owner: world.owner(actor),
            instigator: world.instigator(actor),
            parent: world.attached_to(actor),
            controller: world.controller_of(actor),
            is_hidden: world.is_hidden(actor),
        }
    }
}

/// The fields and switches of an actor or a subobject.
#[derive(Debug)]
pub(crate) struct Object {
    /// The number of the move that made it, which stays the same while a failure is shrunk.
    pub(crate) birth: u64,
    pub(crate) actor: NetId,
    pub(crate) parent: Option<NetId>,
    pub(crate) is_static: bool,
    pub(crate) is_dying: bool,
    /// It died while its actor lived on.
    pub(crate) is_removed: bool,
    pub(crate) fields: Fields,
    pub(crate) cond: Cond,
    pub(crate) is_custom_on: bool,
    pub(crate) dynamic_cond: Cond,
    pub(crate) groups: BTreeSet<Group>,
}

#[derive(Debug, Default)]
pub(crate) struct Facts {
    pub(crate) settings: Settings,
    pub(crate) links: Links,
    /// The controller at the top of its chain of owners.
    pub(crate) holder: Option<NetId>,
    pub(crate) location: Option<Vec3>,
    pub(crate) is_autonomous: bool,
    pub(crate) is_placed: bool,
    pub(crate) is_streamed: bool,
    pub(crate) forced_at: Option<Duration>,
    pub(crate) flushed_at: Option<Duration>,
}

#[derive(Debug, Default)]
pub(crate) struct Player {
    /// `None` for the server's own.
    pub(crate) connection: Option<ConnectionId>,
    pub(crate) has_left: bool,
    pub(crate) groups: BTreeSet<Group>,
    pub(crate) view_target: Option<NetId>,
}

#[derive(Debug, Default)]
pub(crate) struct Scene {
    pub(crate) objects: BTreeMap<NetId, Object>,
    pub(crate) actors: BTreeMap<NetId, Facts>,
    /// By controller. Those who have left stay.
    pub(crate) players: BTreeMap<NetId, Player>,
    /// The send that tore off each actor.
    pub(crate) tear_offs: BTreeMap<NetId, Duration>,
    /// The present visit to a map.
    pub(crate) map: Option<NetId>,
    pub(crate) has_travelled: bool,
    /// Each visit with each actor that it has had.
    pub(crate) visits: BTreeSet<(NetId, NetId)>,
    /// The actors that seamless travel is asked to carry.
    pub(crate) luggage: BTreeSet<NetId>,
    pub(crate) news: News,
    /// Every object that there has been.
    named: BTreeSet<NetId>,
}

/// What has happened since the last send.
#[derive(Debug, Default)]
pub(crate) struct News {
    /// The actors that may look different to a client.
    pub(crate) actors: BTreeSet<NetId>,
    /// A player has joined or left a group, which may change the look of any actor.
    pub(crate) has_regrouped: bool,
    /// A player has come or gone.
    pub(crate) has_turnover: bool,
    /// The scene was read at the send, as a kick changes the world right after.
    pub(crate) is_read_at_send: bool,
}

impl News {
    pub(crate) fn concerns(&self, actor: NetId) -> bool {
        self.has_regrouped || self.has_turnover || self.actors.contains(&actor)
    }
}

impl Scene {
    pub(crate) fn add_actor(
        &mut self,
        world: &World,
        actor: NetId,
        birth: u64,
        facts: Facts,
    ) -> Checked {
        self.actors.insert(actor, facts);
        self.visits.extend(self.map.map(|map| (map, actor)));
        self.add_object(world, actor, birth)?;
        for (index, part) in world.subobjects::<cast::Part>(actor).enumerate() {
            let object = self.add_object(world, part.id(), birth + 1 + index as u64)?;
            object.is_static = true;
            object.cond = if object.parent == Some(actor) { Cond::None } else { Cond::OwnerOnly };
        }
        Ok(())
    }

    pub(crate) fn add_object(
        &mut self,
        world: &World,
        id: NetId,
        birth: u64,
    ) -> Checked<&mut Object> {
        uphold!(References, self.named.insert(id), "{id} names a second object");
        let actor = world.actor_of(id).unwrap();
        self.news.actors.insert(actor);
        Ok(self.objects.entry(id).or_insert(Object {
            birth,
            actor,
            parent: world.parent(id),
            is_static: false,
            is_dying: false,
            is_removed: false,
            fields: cast::read(world, id).unwrap(),
            cond: Cond::None,
            is_custom_on: true,
            dynamic_cond: Cond::None,
            groups: BTreeSet::new(),
        }))
    }

    pub(crate) fn object(&mut self, id: NetId) -> &mut Object {
        let object = self.objects.get_mut(&id).unwrap();
        self.news.actors.insert(object.actor);
        object
    }

    pub(crate) fn facts(&mut self, actor: NetId) -> &mut Facts {
        self.actors.get_mut(&actor).unwrap()
    }

    /// Reads the links of the living, and notes who has come and gone.
    pub(crate) fn refresh(&mut self, world: &World) {
        self.refresh_players(world);
        for (&id, object) in &mut self.objects {
            if !object.is_dying && !world.contains(id) {
                object.is_dying = true;
                object.is_removed = world.contains(object.actor);
                self.news.actors.insert(object.actor);
            }
        }
        for (&actor, facts) in self.actors.iter_mut().filter(|(id, _)| world.contains(**id)) {
            let top = std::iter::successors(Some(actor), |&below| world.owner(below)).last();
            let ties = (Links::read(world, actor), top.filter(|it| self.players.contains_key(it)));
            if ties != (facts.links, facts.holder) {
                self.news.actors.insert(actor);
            }
            ((facts.links, facts.holder), facts.location) = (ties, world.location(actor));
        }
    }

    fn refresh_players(&mut self, world: &World) {
        for controller in world.controllers() {
            let player = self.players.entry(controller.id()).or_insert_with(|| {
                self.news.has_turnover = true;
                Player { connection: world.owning_connection(controller), ..Player::default() }
            });
            // The framework chooses whom a spectator watches.
            if world.is_spectator(controller) {
                player.view_target = world.view_target(controller);
            }
        }
        for (&id, player) in self.players.iter_mut().filter(|(_, player)| !player.has_left) {
            player.has_left = !world.contains(id);
            self.news.has_turnover |= player.has_left;
        }
    }

    /// Forgets the dead, and all other news.
    pub(crate) fn end_send(&mut self) {
        let dying = self.objects.values().filter(|object| object.is_dying);
        self.news = News { actors: dying.map(|object| object.actor).collect(), ..News::default() };
        if !self.news.actors.is_empty() {
            self.objects.retain(|_, object| !object.is_dying);
            self.actors.retain(|actor, _| self.objects.contains_key(actor));
        }
    }

    /// The connection of the player who owns an actor.
    pub(crate) fn connection_of(&self, facts: &Facts) -> Option<ConnectionId> {
        let holder = &self.players[&facts.holder?];
        holder.connection.filter(|_| !holder.has_left)
    }

    /// The object, and those above it up to its actor.
    pub(crate) fn lineage(&self, id: NetId) -> impl Iterator<Item = (NetId, &Object)> {
        std::iter::successors(Some(id), |id| self.objects[id].parent)
            .map(|id| (id, &self.objects[&id]))
    }

    pub(crate) fn is_alive(&self, id: NetId) -> bool {
        self.objects.get(&id).is_some_and(|object| !object.is_dying)
    }
}
