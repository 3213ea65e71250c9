//! The server's world as plain data. An object that dies stays as it was until the next send.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netcore::prelude::*;

use super::settings::Settings;
use crate::breach::{Checked, uphold};
use crate::game::fields::Fields;
use crate::game::types;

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
pub(crate) struct ObjectModel {
    /// The number of the move that made it, which stays the same while a failure is shrunk.
    pub(crate) birth: u64,
    pub(crate) actor: NetId,
    pub(crate) parent: Option<NetId>,
    pub(crate) is_static: bool,
    pub(crate) is_dying: bool,
    /// Whether it was destroyed while its actor lived on.
    pub(crate) is_removed: bool,
    pub(crate) fields: Fields,
    pub(crate) cond: Cond,
    pub(crate) is_custom_on: bool,
    pub(crate) dynamic_cond: Cond,
    pub(crate) groups: BTreeSet<Group>,
}

/// What the rules need to know of an actor, besides its fields.
#[derive(Debug, Default)]
pub(crate) struct ActorModel {
    pub(crate) settings: Settings,
    pub(crate) links: Links,
    /// The controller at the top of its chain of owners.
    pub(crate) owning_controller: Option<NetId>,
    pub(crate) location: Option<Vec3>,
    pub(crate) is_autonomous: bool,
    pub(crate) is_placed: bool,
    pub(crate) is_streamed: bool,
    pub(crate) forced_at: Option<Duration>,
    pub(crate) flushed_at: Option<Duration>,
}

#[derive(Debug, Default)]
pub(crate) struct Player {
    /// `None` for a player on the server's own machine.
    pub(crate) connection: Option<ConnectionId>,
    pub(crate) has_left: bool,
    pub(crate) groups: BTreeSet<Group>,
    pub(crate) view_target: Option<NetId>,
}

#[derive(Debug, Default)]
pub(crate) struct ServerModel {
    pub(crate) objects: BTreeMap<NetId, ObjectModel>,
    pub(crate) actors: BTreeMap<NetId, ActorModel>,
    /// The players by controller, including those who have left.
    pub(crate) players: BTreeMap<NetId, Player>,
    /// The send that tore off each actor.
    pub(crate) tear_offs: BTreeMap<NetId, Duration>,
    /// The present visit to a map.
    pub(crate) map: Option<NetId>,
    pub(crate) has_travelled: bool,
    /// A pair of a visit and an actor, for every actor that each visit has had.
    pub(crate) visits: BTreeSet<(NetId, NetId)>,
    /// The actors that seamless travel is asked to carry.
    pub(crate) carried: BTreeSet<NetId>,
    /// Every subobject that has moved, or was below one that did.
    pub(crate) moved: BTreeSet<NetId>,
    /// Every actor that has been in the streamed level.
    pub(crate) streamed: BTreeSet<NetId>,
    /// The server does not have the streamed level at present.
    pub(crate) is_unloaded: bool,
    /// It has unloaded that level in this map, so a client may have built an earlier load.
    pub(crate) has_unloaded: bool,
    pub(crate) changes: ChangesSinceSend,
    /// Every object that there has been.
    named: BTreeSet<NetId>,
}

/// What has happened since the last send.
#[derive(Debug, Default)]
pub(crate) struct ChangesSinceSend {
    /// The actors that may look different to a client.
    pub(crate) actors: BTreeSet<NetId>,
    /// A player has joined or left a group, which may change the look of any actor.
    pub(crate) have_groups_changed: bool,
    /// The subobjects that have moved, with those below them.
    pub(crate) moved: BTreeSet<NetId>,
    pub(crate) was_level_unloaded: bool,
    /// A player has come or gone.
    pub(crate) have_players_changed: bool,
    /// The model was refreshed at the send itself, because a kick changes the world right after it.
    pub(crate) is_read_at_send: bool,
}

impl ChangesSinceSend {
    pub(crate) fn concerns(&self, actor: NetId) -> bool {
        self.have_groups_changed || self.have_players_changed || self.actors.contains(&actor)
    }
}

impl ServerModel {
    pub(crate) fn add_actor(
        &mut self,
        world: &World,
        actor: NetId,
        birth: u64,
        actor_model: ActorModel,
    ) -> Checked {
        self.streamed.extend(actor_model.is_streamed.then_some(actor));
        self.actors.insert(actor, actor_model);
        if let Some(map) = self.map {
            self.visits.insert((map, actor));
        }
        self.add_object(world, actor, birth)?;
        for (index, part) in world.subobjects::<types::Part>(actor).enumerate() {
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
    ) -> Checked<&mut ObjectModel> {
        uphold!(References, self.named.insert(id), "{id} names a second object");
        let actor = world.actor_of(id).unwrap();
        self.changes.actors.insert(actor);
        Ok(self.objects.entry(id).or_insert(ObjectModel {
            birth,
            actor,
            parent: world.parent(id),
            is_static: false,
            is_dying: false,
            is_removed: false,
            fields: types::read(world, id).unwrap(),
            cond: Cond::None,
            is_custom_on: true,
            dynamic_cond: Cond::None,
            groups: BTreeSet::new(),
        }))
    }

    /// Gives a restored object the birth and the switches of the one that was saved.
    pub(crate) fn pass_on(&mut self, saved: NetId, restored: NetId) {
        let ObjectModel { birth, is_static, cond, is_custom_on, dynamic_cond, .. } =
            self.objects[&saved];
        let groups = self.objects[&saved].groups.clone();
        let object = self.object(restored);
        object.birth = birth;
        object.is_static = is_static;
        object.cond = cond;
        object.is_custom_on = is_custom_on;
        object.dynamic_cond = dynamic_cond;
        object.groups = groups;
    }

    /// Gives a subobject another parent, and returns it with all that are below it.
    pub(crate) fn move_object(&mut self, id: NetId, parent: NetId) -> Vec<NetId> {
        let is_below = |member: &NetId| self.lineage(*member).any(|(above, _)| above == id);
        let members: Vec<NetId> = self.objects.keys().copied().filter(is_below).collect();
        let actor = self.object(parent).actor;
        self.object(id).parent = Some(parent);
        for &member in &members {
            self.object(member).actor = actor;
        }
        self.moved.extend(&members);
        self.changes.moved.extend(&members);
        members
    }

    pub(crate) fn object(&mut self, id: NetId) -> &mut ObjectModel {
        let object = self.objects.get_mut(&id).unwrap();
        self.changes.actors.insert(object.actor);
        object
    }

    pub(crate) fn actor_model(&mut self, actor: NetId) -> &mut ActorModel {
        self.actors.get_mut(&actor).unwrap()
    }

    /// Reads the links of the living actors, and notes which players and objects have come or gone.
    pub(crate) fn refresh(&mut self, world: &World) {
        self.refresh_players(world);
        for (&id, object) in &mut self.objects {
            if !object.is_dying && !world.contains(id) {
                object.is_dying = true;
                object.is_removed = world.contains(object.actor);
                self.changes.actors.insert(object.actor);
            }
        }
        for (&actor, actor_model) in self.actors.iter_mut().filter(|(id, _)| world.contains(**id)) {
            let top = std::iter::successors(Some(actor), |&below| world.owner(below)).last();
            let links = Links::read(world, actor);
            let owner = top.filter(|it| self.players.contains_key(it));
            if links != actor_model.links || owner != actor_model.owning_controller {
                self.changes.actors.insert(actor);
            }
            actor_model.links = links;
            actor_model.owning_controller = owner;
            actor_model.location = world.location(actor);
        }
    }

    fn refresh_players(&mut self, world: &World) {
        for controller in world.controllers() {
            let player = self.players.entry(controller.id()).or_insert_with(|| {
                self.changes.have_players_changed = true;
                Player { connection: world.owning_connection(controller), ..Player::default() }
            });
            // The framework chooses whom a spectator watches.
            if world.is_spectator(controller) {
                player.view_target = world.view_target(controller);
            }
        }
        for (&id, player) in self.players.iter_mut().filter(|(_, player)| !player.has_left) {
            player.has_left = !world.contains(id);
            self.changes.have_players_changed |= player.has_left;
        }
    }

    /// Drops the destroyed objects, and starts the list of changes afresh.
    pub(crate) fn end_send(&mut self) {
        let dying = self.objects.values().filter(|object| object.is_dying);
        self.changes = ChangesSinceSend {
            actors: dying.map(|object| object.actor).collect(),
            ..ChangesSinceSend::default()
        };
        if !self.changes.actors.is_empty() {
            self.objects.retain(|_, object| !object.is_dying);
            self.actors.retain(|actor, _| self.objects.contains_key(actor));
        }
    }

    /// The connection of the player who owns an actor.
    pub(crate) fn connection_of(&self, actor_model: &ActorModel) -> Option<ConnectionId> {
        let owner = &self.players[&actor_model.owning_controller?];
        owner.connection.filter(|_| !owner.has_left)
    }

    /// The object, and those above it up to its actor.
    pub(crate) fn lineage(&self, id: NetId) -> impl Iterator<Item = (NetId, &ObjectModel)> {
        std::iter::successors(Some(id), |id| self.objects[id].parent)
            .map(|id| (id, &self.objects[&id]))
    }

    pub(crate) fn is_alive(&self, id: NetId) -> bool {
        self.objects.get(&id).is_some_and(|object| !object.is_dying)
    }
}
