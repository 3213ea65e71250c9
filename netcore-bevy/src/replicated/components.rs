//! The column of a [`NetComponent`]: a subobject for each entity that has one.

use std::any::type_name;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use netcore::__private::bevy::{find_handle, get_by_handle};
use netcore::{Cond, NetId};

use super::bindings::Binding;
use super::column::{Column, ColumnIndex, Row};
use super::copying::{Copying, NetComponent};
use super::lending::Lending;
use super::markers::NetGroups;
use super::pass::{Access, Pass, queue_insert, queue_remove};
use super::ties::set_groups;
use crate::components::NetObject;
use crate::window::Watch;

pub(super) struct ComponentColumn<C: NetComponent<Mutability: Lending<C>>> {
    index: ColumnIndex,
    watch: Watch<C, With<NetObject>>,
    query: <C::Mutability as Lending<C>>::Query,
    subobjects: EntityHashMap<NetId>,
    /// The entities whose component a queued command may remove. A write to that one would be lost.
    removing: EntityHashSet,
}

impl<C: NetComponent<Mutability: Lending<C>>> ComponentColumn<C> {
    pub(super) fn boxed(world: &mut World, index: ColumnIndex) -> Box<dyn Column> {
        let query = C::Mutability::query(world);
        Box::new(Self {
            index,
            watch: Watch::new(world),
            query,
            subobjects: EntityHashMap::new(),
            removing: EntityHashSet::new(),
        })
    }

    /// Adds, writes to or destroys the entity's subobject, on the machine that has the original.
    #[inline]
    fn store(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        let known = self.subobjects.get(&entity).copied();
        let Some(component) = pass.world.get::<C>(entity) else {
            // A despawned entity's subobjects go with its actor, and may have a last state to send.
            if let Some(id) = known.filter(|_| pass.entities.id(entity).is_some()) {
                self.subobjects.remove(&entity);
                pass.ledger.bindings.remove(id);
                pass.ledger.references.set(entity, self.index, Vec::new());
                pass.net.destroy(id);
            }
            return;
        };
        let mut copying = Copying::new(pass.entities, pass.net.moment());
        let written = known.filter(|id| {
            let state = pass.net.get_mut(id.cast::<C::State>());
            state.map(|mut state| component.store(&mut state, &mut copying)).is_some()
        });
        let id = match written {
            Some(id) => id,
            None => {
                let Some(parent) = pass.entities.id(entity) else { return };
                let mut state = C::State::default();
                component.store(&mut state, &mut copying);
                let id = pass.net.add_subobject(parent, state).id();
                if C::COND != Cond::None {
                    pass.net.set_subobject_condition(id, C::COND);
                }
                if let Some(NetGroups(groups)) = pass.world.get(entity) {
                    set_groups(&mut pass.net, id, groups);
                }
                self.subobjects.insert(entity, id);
                if let Some(object) = find_handle(&pass.net, id) {
                    pass.ledger.bindings.insert(object, Binding { entity, column: self.index });
                }
                id
            }
        };
        pass.ledger.stored.push(id);
        if C::HAS_ENTITIES {
            let targets = copying.targets;
            pass.check_targets(type_name::<C>(), &targets);
            pass.ledger.references.set(entity, self.index, targets);
        }
    }

    /// Takes the fields that this client decides, and puts the others back.
    fn undo(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        let Some(&id) = self.subobjects.get(&entity).filter(|_| pass.entities.id(entity).is_some())
        else {
            return;
        };
        match pass.world.get::<C>(entity) {
            Some(component) if C::HAS_OWNED_FIELDS && pass.net.is_locally_owned(id) => {
                let mut copying = Copying::new(pass.entities, pass.net.moment());
                if let Some(mut state) = pass.net.get_mut(id.cast::<C::State>()) {
                    component.store_owned(&mut state, &mut copying);
                }
            }
            // A relationship is absent while its target is.
            None if C::relationship_accessor().is_some() => {}
            _ => pass.ledger.warn_of_write(type_name::<C>()),
        }
        pass.ledger.undone.push(id);
    }
}

impl<C: NetComponent<Mutability: Lending<C>>> Column for ComponentColumn<C> {
    fn store_changes(&mut self, pass: &mut Pass<'_, '_>) {
        let is_server = pass.net.is_server();
        self.removing.clear();
        for entity in self.watch.touched(pass.world, &pass.ledger.window) {
            if is_server { self.store(pass, entity) } else { self.undo(pass, entity) }
        }
    }

    fn store_present(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        self.store(pass, entity);
    }

    fn load(&mut self, pass: &mut Pass<'_, '_>, rows: &[Row]) {
        let Pass { world, net, entities, ledger, queue } = pass;
        let moment = net.moment();
        let net: &netcore::World = net;
        let is_server = net.is_server();
        let find =
            |&(object, entity): &Row| Some((entity, get_by_handle::<C::State>(net, object)?));
        let states: Vec<_> = rows.iter().filter_map(find).collect();
        C::Mutability::lend(&mut self.query, world, &states, |entity, state, component| {
            let mut copying = Copying::new(entities, moment);
            copying.is_server = is_server;
            if let Some(component) = component.filter(|_| !self.removing.contains(&entity)) {
                component.load(state, &mut copying);
            } else {
                let component = C::make(state, &mut copying);
                if copying.is_incomplete && C::relationship_accessor().is_some() {
                    queue_remove::<C>(queue, entity);
                } else {
                    queue_insert(queue, entity, component);
                }
            }
            if C::HAS_ENTITIES {
                ledger.references.set(entity, self.index, copying.targets);
            }
        });
    }

    fn subobject(&self, entity: Entity) -> Option<NetId> {
        self.subobjects.get(&entity).copied()
    }

    fn bind(&mut self, _: &Pass<'_, '_>, (object, entity): Row) {
        self.subobjects.insert(entity, object.id());
    }

    fn unbind(&mut self, pass: &mut Pass<'_, '_>, id: NetId, entity: Entity) {
        if self.subobject(entity) != Some(id) {
            return;
        }
        self.subobjects.remove(&entity);
        if pass.entities.id(entity).is_some() {
            pass.ledger.references.set(entity, self.index, Vec::new());
            queue_remove::<C>(pass.queue, entity);
            self.removing.insert(entity);
        }
    }

    fn is_written_in_update(&self, is_server: bool) -> bool {
        C::IS_PREDICTED || if is_server { C::HAS_OWNED_FIELDS } else { C::IS_INTERPOLATED }
    }

    fn simulated(&self, pass: &Pass<'_, '_>, predicted: &mut Vec<Entity>) -> Vec<Row> {
        let Access::Tick(tick) = &pass.net else { return Vec::new() };
        // The load after the update would lose a tick's write to a component that its owner writes too.
        if !(C::IS_PREDICTED || C::HAS_OWNED_FIELDS && tick.is_server()) {
            return Vec::new();
        }
        let ids = tick.refs::<C::State>().into_iter().map(|state| state.id());
        let rows = pass.rows(ids);
        if C::IS_PREDICTED {
            predicted.extend(rows.iter().map(|&(_, entity)| entity));
        }
        rows
    }

    fn store_simulated(&mut self, pass: &mut Pass<'_, '_>, rows: &[Row], loaded: Tick) {
        for &(_, entity) in rows {
            let component = pass.world.get_entity(entity).ok().and_then(|it| it.get_ref::<C>());
            if component.is_some_and(|component| component.last_changed() != loaded) {
                self.store(pass, entity);
            }
        }
    }
}
