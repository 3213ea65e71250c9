//! The columns of the components that tie a server's entity to others, or hold its settings.

use std::any::type_name;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use netcore::{ActorSettings, Group, NetId, Players, PredictedBy};

use super::actors::root_of;
use super::column::{Column, ColumnIndex};
use super::game::Listing;
use super::markers::{
    InputType, NetGroups, NetSettings, OwnedBy, PawnOf, Predicted, PriorityByDistance, Replicated,
    TranslationDecimals,
};
use super::pass::Pass;
use super::references::Target;
use crate::components::{LocallyOwned, NetObject};
use crate::window::Watch;

/// Tells netcore of a component's new value, or of its removal.
type Apply<C> = fn(&mut Pass<'_, '_>, Tie, Option<C>);

#[derive(Clone, Copy)]
struct Tie {
    id: NetId,
    entity: Entity,
    column: ColumnIndex,
}

struct TieColumn<C: Component, Marker: Component> {
    index: ColumnIndex,
    watch: Watch<C, With<Marker>>,
    apply: Apply<C>,
}

pub(super) fn add_columns(world: &mut World, columns: &mut Vec<Box<dyn Column>>) {
    add::<OwnedBy, NetObject>(world, columns, own);
    add::<PawnOf, NetObject>(world, columns, possess);
    add::<NetGroups, NetObject>(world, columns, regroup);
    add::<ChildOf, Replicated>(world, columns, attach);
    add::<NetSettings, Replicated>(world, columns, |pass, tie, _| configure(pass, tie.entity));
    add::<Predicted, Replicated>(world, columns, predict);
    add::<InputType, Replicated>(world, columns, predict);
    add::<PriorityByDistance, Replicated>(world, columns, prioritise);
    add::<TranslationDecimals, Replicated>(world, columns, round);
}

fn add<C: Component + Clone, Marker: Component>(
    world: &mut World,
    columns: &mut Vec<Box<dyn Column>>,
    apply: Apply<C>,
) {
    let index = columns.len();
    columns.push(Box::new(TieColumn::<C, Marker> { index, watch: Watch::new(world), apply }));
}

impl<C: Component + Clone, Marker: Component> TieColumn<C, Marker> {
    fn store(&self, pass: &mut Pass<'_, '_>, entity: Entity) {
        if let Some(id) = pass.entities.id(entity)
            && pass.world.get::<Marker>(entity).is_some()
        {
            let component = pass.world.get::<C>(entity).cloned();
            (self.apply)(pass, Tie { id, entity, column: self.index }, component);
        }
    }
}

impl<C: Component + Clone, Marker: Component> Column for TieColumn<C, Marker> {
    fn store_changes(&mut self, pass: &mut Pass<'_, '_>) {
        if pass.net.is_server() {
            for entity in self.watch.touched(pass.world, &pass.ledger.window) {
                self.store(pass, entity);
            }
        }
    }

    fn store_present(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        if let Some(id) = pass.entities.id(entity)
            && let Some(component) = pass.world.get::<C>(entity).cloned()
            && (pass.entities.replicated(entity).is_some()
                || pass.world.get::<Marker>(entity).is_some())
        {
            (self.apply)(pass, Tie { id, entity, column: self.index }, Some(component));
        }
    }
}

/// The object of the entity that a `C` names. The tie is stored again if that entity gets one later.
fn resolve<C>(pass: &mut Pass<'_, '_>, tie: Tie, other: Option<Entity>) -> Option<NetId> {
    let targets = Vec::from_iter(other.map(Target::Entity));
    pass.check_targets(type_name::<C>(), &targets);
    pass.ledger.references.set(tie.entity, tie.column, targets);
    pass.entities.id(other?)
}

/// Marks a host's new entity at once, so that `Added` finds it as complete as a client's copy.
pub(crate) fn mark_locally_owned(
    insert: On<Insert, (PawnOf, OwnedBy)>,
    new: Query<AnyOf<(&PawnOf, &OwnedBy)>, (With<Replicated>, Without<NetObject>)>,
    local: Query<(), With<LocallyOwned>>,
    mut commands: Commands,
) {
    if let Ok((pawn_of, owned_by)) = new.get(insert.entity)
        && let Some(owner) = pawn_of.map(|it| it.0).or(owned_by.map(|it| it.0))
        && local.contains(owner)
    {
        commands.entity(insert.entity).try_insert(LocallyOwned);
    }
}

fn own(pass: &mut Pass<'_, '_>, tie: Tie, owner: Option<OwnedBy>) {
    let owner = resolve::<OwnedBy>(pass, tie, owner.map(|owner| owner.0));
    let is_pawn =
        pass.net.controller_of(tie.id).is_some() && pass.world.get::<PawnOf>(tie.entity).is_some();
    match owner {
        _ if is_pawn => {}
        Some(owner) => pass.net.set_owner(tie.id, owner),
        None => pass.net.clear_owner(tie.id),
    }
}

fn possess(pass: &mut Pass<'_, '_>, tie: Tie, player: Option<PawnOf>) {
    pass.ledger.has_new_views = true;
    if let Some(player) = resolve::<PawnOf>(pass, tie, player.map(|player| player.0)) {
        return pass.net.possess(player, tie.id);
    }
    if let Some(old) = pass.net.controller_of(tie.id) {
        pass.net.unpossess(old);
    }
    // To be let go is to lose the owner.
    let owner = pass.world.get::<OwnedBy>(tie.entity);
    if let Some(owner) = owner.and_then(|owner| pass.entities.id(owner.0)) {
        pass.net.set_owner(tie.id, owner);
    }
}

fn regroup(pass: &mut Pass<'_, '_>, tie: Tie, groups: Option<NetGroups>) {
    set_groups(&mut pass.net, tie.id, &groups.unwrap_or_default().0);
    pass.ledger.regrouped.push(tie.entity);
}

pub(super) fn set_groups(net: &mut netcore::World, object: NetId, groups: &[Group]) {
    for old in net.groups(object).to_vec() {
        if !groups.contains(&old) {
            net.leave_group(object, old);
        }
    }
    for &group in groups {
        net.join_group(object, group);
    }
}

fn attach(pass: &mut Pass<'_, '_>, tie: Tie, child_of: Option<ChildOf>) {
    let parent = resolve::<ChildOf>(pass, tie, child_of.map(|child_of| child_of.parent()));
    let parent = parent.and_then(|parent| pass.net.actor_of(parent));
    if parent == pass.net.attached_to(tie.id) {
        return;
    }
    pass.net.detach(tie.id);
    // It is attached once all are detached, as old and new parents together could make a cycle.
    pass.ledger.attachments.extend(parent.map(|parent| (tie.id, parent)));
    pass.ledger.has_new_views = true;
    if let Some((id, kind)) = pass.entities.replicated(tie.entity) {
        (kind.edit)(&mut pass.net, id, &mut |pose, _| pose.space = pose.space.wrapping_add(1));
    }
}

/// Has a player whose pawn is a child see from the pawn's root, which has a place in the world.
pub(super) fn redirect_views(pass: &mut Pass<'_, '_>) {
    let redirected = std::mem::take(&mut pass.ledger.redirected);
    for controller in pass.net.controllers().into_iter().map(|controller| controller.id()) {
        let is_entity = |&pawn: &NetId| pass.entities.get(pawn).is_some_and(|it| it.kind.is_some());
        let pawn = pass.net.pawn_of(controller).filter(is_entity);
        match pawn.and_then(|pawn| pass.net.attached_to(pawn)) {
            Some(parent) => {
                let root = root_of(&pass.net, parent);
                pass.net.set_view_target(controller, root);
                pass.ledger.redirected.insert(controller);
            }
            None if redirected.contains(&controller) => pass.net.clear_view_target(controller),
            None => {}
        }
    }
}

fn predict<C>(pass: &mut Pass<'_, '_>, tie: Tie, component: Option<C>) {
    let is_plain = pass.entities.replicated(tie.entity).is_some_and(|(_, kind)| !kind.is_predicted);
    if is_plain
        && component.is_some()
        && Listing::of(&pass.net).is_some_and(Listing::has_simulation)
    {
        let problem = "and `NetInput` have no effect on an entity that replicates already: \
            insert them together with `Replicated`";
        pass.ledger.warn("Predicted", problem);
    }
    // An input comes with a restored entity too, which must keep its settings.
    if pass.world.get::<Predicted>(tie.entity).is_some() || component.is_none() {
        configure(pass, tie.entity);
    }
}

fn prioritise(pass: &mut Pass<'_, '_>, tie: Tie, new: Option<PriorityByDistance>) {
    if let Some((id, kind)) = pass.entities.replicated(tie.entity) {
        (kind.edit)(&mut pass.net, id, &mut |_, priority| *priority = new);
    }
}

fn round(pass: &mut Pass<'_, '_>, tie: Tie, decimals: Option<TranslationDecimals>) {
    if let Some((id, kind)) = pass.entities.replicated(tie.entity) {
        let decimals = decimals_or_default(decimals.as_ref(), kind.is_predicted);
        (kind.edit)(&mut pass.net, id, &mut |pose, _| **pose = pose.with_decimals(decimals));
    }
}

pub(super) fn decimals_or_default(given: Option<&TranslationDecimals>, is_predicted: bool) -> i8 {
    given.map_or(if is_predicted { 3 } else { 2 }, |decimals| decimals.0)
}

pub(super) fn configure(pass: &mut Pass<'_, '_>, entity: Entity) {
    if let Some((id, kind)) = pass.entities.replicated(entity)
        && let Ok(entity) = pass.world.get_entity(entity)
    {
        let settings = settings_of(entity, kind.is_predicted);
        if pass.net.settings(id) != Some(settings) {
            pass.net.configure(id, |_| settings);
        }
    }
}

pub(super) fn settings_of(entity: EntityRef<'_>, is_predicted: bool) -> ActorSettings {
    let mut settings = entity.get::<NetSettings>().copied().unwrap_or_default().0;
    // Its actor has a location all the same.
    if !entity.contains::<Transform>() {
        settings = settings.cull_distance(f32::INFINITY);
    }
    match entity.get::<Predicted>() {
        _ if !is_predicted => settings.predicted_by(PredictedBy::Nobody),
        Some(&Predicted(clients)) => settings.predicted_by(clients),
        None => settings,
    }
}
