//! From the app to netcore: new entities, and what has changed on the others.

use bevy_ecs::prelude::*;
use netcore::{NetId, Spawn};

use super::Columns;
use super::actors::{ActorKind, PlainActor, PredictedActor};
use super::bindings::Binding;
use super::game::Listing;
use super::markers::{InputType, NetGroups, Predicted, Replicated, TranslationDecimals};
use super::pass::{Pass, queue_insert, queue_remove};
use super::pose::Pose;
use super::references::Target;
use super::ties::{decimals_or_default, redirect_views, set_groups, settings_of};
use super::transforms::TRANSFORMS;
use crate::components::{LocallyOwned, NetHidden, NetObject};

impl Columns {
    /// Stores all that the app has changed. On a client it undoes it.
    pub(crate) fn store_changes(&mut self, pass: &mut Pass<'_, '_>) {
        self.drop_unmarked(pass);
        self.admit(pass);
        for column in &mut self.columns {
            column.store_changes(pass);
        }
        self.settle_ties(pass);
        pass.ledger.window.restart(pass.world);
        for id in std::mem::take(&mut pass.ledger.undone) {
            self.note_stale(pass, id);
        }
    }

    /// As `store_changes`, for writes that the ticks have made.
    pub(crate) fn store_changes_of_ticks(&mut self, pass: &mut Pass<'_, '_>) {
        pass.ledger.is_after_ticks = true;
        self.store_changes(pass);
        pass.ledger.is_after_ticks = false;
    }

    /// Stores the target of a call, whose state must be as new as the call.
    pub(crate) fn store_for_call(&mut self, pass: &mut Pass<'_, '_>, target: Option<Entity>) {
        self.admit(pass);
        if let Some(target) = target.filter(|_| pass.net.is_server()) {
            self.store_whole(pass, target);
        }
        self.settle_ties(pass);
    }

    fn store_whole(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        for column in &mut self.columns {
            column.store_present(pass, entity);
        }
    }

    fn drop_unmarked(&mut self, pass: &mut Pass<'_, '_>) {
        for entity in self.marker.removed(pass.world) {
            let Some((id, _)) = pass.entities.replicated(entity) else { continue };
            if pass.world.get::<Replicated>(entity).is_some() {
                continue;
            }
            if pass.net.is_server() {
                pass.entities.remove(id);
                self.forget_subobjects(pass, entity);
                pass.net.destroy(id);
                queue_remove::<(NetObject, LocallyOwned, NetHidden)>(pass.queue, entity);
            } else {
                pass.ledger.warn_of_write("Replicated");
                queue_insert(pass.queue, entity, Replicated);
            }
        }
    }

    /// Gives an actor to each entity that is marked and has none.
    fn admit(&mut self, pass: &mut Pass<'_, '_>) {
        let newcomers = self.newcomers.iter(pass.world);
        let newcomers: Vec<_> = newcomers.filter(|&it| pass.entities.id(it).is_none()).collect();
        if newcomers.is_empty() || !self.can_admit(pass) {
            return;
        }
        // All get their ids first, as they may name each other.
        for &entity in &newcomers {
            let id = spawn_actor(pass, entity);
            self.bind_to(pass, id, Binding { entity, column: TRANSFORMS });
            queue_insert(pass.queue, entity, NetObject(id));
        }
        for &entity in &newcomers {
            self.store_whole(pass, entity);
        }
        for entity in newcomers {
            let holders: Vec<_> = pass.ledger.references.holders(Target::Entity(entity)).collect();
            for (column, holder) in holders {
                self.columns[column].store_present(pass, holder);
            }
        }
    }

    fn can_admit(&self, pass: &mut Pass<'_, '_>) -> bool {
        if self.columns.is_empty() {
            let problem = "has no effect in this game: add `.components()` to the `Game`";
            pass.ledger.warn("Replicated", problem);
        } else if !pass.net.is_server() {
            let problem = "was spawned on a client, where the entity stays local: \
                spawn it in a system with `run_if(is_server)`";
            pass.ledger.warn("Replicated", problem);
        }
        // There is no listing while the first map loads.
        pass.net.is_server() && Listing::of(&pass.net).is_some()
    }

    /// Does what the ties have put off until all of them are stored.
    fn settle_ties(&mut self, pass: &mut Pass<'_, '_>) {
        for (child, parent) in std::mem::take(&mut pass.ledger.attachments) {
            pass.net.attach(child, parent);
        }
        for entity in std::mem::take(&mut pass.ledger.regrouped) {
            let groups = pass.world.get::<NetGroups>(entity).cloned().unwrap_or_default();
            for id in self.columns.iter().filter_map(|column| column.subobject(entity)) {
                set_groups(&mut pass.net, id, &groups.0);
            }
        }
        if std::mem::take(&mut pass.ledger.has_new_views) {
            redirect_views(pass);
        }
    }
}

fn spawn_actor(pass: &mut Pass<'_, '_>, entity: Entity) -> NetId {
    let kind = choose_kind(pass, entity);
    let source = pass.world.entity(entity);
    let decimals = decimals_or_default(source.get::<TranslationDecimals>(), kind.is_predicted);
    let pose = Pose::absent(decimals).with_transform(source.get());
    let spawn = Spawn::new().settings(settings_of(source, kind.is_predicted));
    let id = (kind.spawn)(&mut pass.net, pose, spawn);
    let entry = pass.entities.insert(id, entity, kind.rust_type, Some(kind));
    entry.is_locally_owned = source.contains::<LocallyOwned>();
    id
}

fn choose_kind(pass: &mut Pass<'_, '_>, entity: Entity) -> &'static ActorKind {
    let Some(listing) = Listing::of(&pass.net) else { return PlainActor::KIND };
    let input = pass.world.get::<InputType>(entity);
    if let Some(input) = input {
        if let Some(kind) = listing.inputs.iter().find(|kind| kind.input_type == input.id) {
            return kind.actor;
        }
        let problem = "is a `NetInput` that is never sent: list it with `Game::input`";
        pass.ledger.warn(input.name, problem);
    }
    if input.is_none() && pass.world.get::<Predicted>(entity).is_none() {
        PlainActor::KIND
    } else if listing.has_simulation() {
        PredictedActor::<()>::KIND
    } else {
        pass.ledger
            .warn("Predicted", "has no effect in this game: add `.rollback()` to the `Game`");
        PlainActor::KIND
    }
}
