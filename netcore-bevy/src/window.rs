//! Finds what the app has written, by Bevy's change detection, and leaves out what the plugin has.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::RemovedComponentEntity;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;

/// The change ticks that the plugin has yet to look at.
pub(crate) struct ChangeWindow {
    since: Tick,
    /// The spans in which the plugin wrote: the first tick of each, and how many follow it.
    own: Vec<(Tick, u32)>,
}

impl ChangeWindow {
    pub(crate) fn new(world: &mut World) -> Self {
        Self { since: world.increment_change_tick(), own: Vec::new() }
    }

    /// Forgets all changes so far.
    pub(crate) fn restart(&mut self, world: &mut World) {
        self.since = world.increment_change_tick();
        self.own.clear();
    }

    /// Gives the first tick of a span that [`end_own`](Self::end_own) ends.
    pub(crate) fn begin_own(world: &mut World) -> Tick {
        world.increment_change_tick();
        world.change_tick()
    }

    /// What has been written since `first` does not count.
    pub(crate) fn end_own(&mut self, world: &mut World, first: Tick) {
        self.own.push((first, distance(first, world.increment_change_tick())));
    }

    #[inline]
    fn is_own(&self, tick: Tick) -> bool {
        self.own.iter().any(|&(first, length)| distance(first, tick) <= length)
    }
}

#[inline]
fn distance(from: Tick, to: Tick) -> u32 {
    to.get().wrapping_sub(from.get())
}

/// Follows one component on the entities that pass `F`.
pub(crate) struct Watch<C: Component, F: QueryFilter + 'static> {
    component: ComponentId,
    changed: QueryState<(Entity, Ref<'static, C>), (Changed<C>, F, Allow<Disabled>)>,
    removed: MessageCursor<RemovedComponentEntity>,
}

impl<C: Component, F: QueryFilter> Watch<C, F> {
    pub(crate) fn new(world: &mut World) -> Self {
        Self {
            component: world.register_component::<C>(),
            changed: QueryState::new(world),
            removed: MessageCursor::default(),
        }
    }

    /// Visits the components that the app has inserted or written to.
    pub(crate) fn for_each_changed(
        &mut self,
        world: &mut World,
        window: &ChangeWindow,
        mut visit: impl FnMut(Entity, Ref<C>),
    ) {
        world.last_change_tick_scope(window.since, |world| {
            self.changed.iter(world).for_each(|(entity, component)| {
                if !window.is_own(component.last_changed()) {
                    visit(entity, component);
                }
            });
        });
    }

    /// The entities that have lost the component since the last call, whether they pass `F` or not.
    pub(crate) fn removed(&mut self, world: &World) -> Vec<Entity> {
        let Some(removals) = world.removed_components().get(self.component) else {
            return Vec::new();
        };
        self.removed.read(removals).cloned().map(Entity::from).collect()
    }

    /// The entities on which the component was removed, inserted or written to.
    pub(crate) fn touched(&mut self, world: &mut World, window: &ChangeWindow) -> Vec<Entity> {
        let mut touched = self.removed(world);
        touched.retain(|&entity| world.get::<C>(entity).is_none());
        self.for_each_changed(world, window, |entity, _| touched.push(entity));
        touched
    }
}
