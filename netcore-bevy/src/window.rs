//! Finds what the app has written, by Bevy's change detection, and leaves out what the plugin has.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::RemovedComponentEntity;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;

/// The change ticks that the plugin has yet to look at.
pub(crate) struct ChangeWindow {
    since: Tick,
    /// Those in which the plugin wrote.
    own: Vec<Span>,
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

    /// Gives the tick before a span that [`end_own`](Self::end_own) ends.
    pub(crate) fn begin_own(world: &mut World) -> Tick {
        world.increment_change_tick()
    }

    /// What has been written after `before` does not count.
    pub(crate) fn end_own(&mut self, world: &mut World, before: Tick) {
        self.own.push(Span::after(before, world.increment_change_tick()));
    }

    /// Whether a tick lies after the last restart.
    pub(crate) fn is_recent(&self, tick: Tick, world: &World) -> bool {
        self.recent(world).contains(tick)
    }

    fn recent(&self, world: &World) -> Span {
        Span::after(self.since, world.read_change_tick())
    }

    #[inline]
    fn is_own(&self, tick: Tick) -> bool {
        self.own.iter().any(|span| span.contains(tick))
    }
}

/// A run of change ticks, which may wrap.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    len: u32,
}

impl Span {
    fn after(before: Tick, last: Tick) -> Self {
        Self { first: before.get().wrapping_add(1), len: last.get().wrapping_sub(before.get()) }
    }

    #[inline]
    fn contains(self, tick: Tick) -> bool {
        tick.get().wrapping_sub(self.first) < self.len
    }

    /// Visits the places of the ticks that are in the span. Every frame reads the tick of every
    /// component, so it tests many at once, which `Changed` does not.
    #[inline]
    fn for_each_row(self, ticks: &[Tick], mut visit: impl FnMut(usize)) {
        const BATCH: usize = u32::BITS as usize;
        let (batches, rest) = ticks.as_chunks::<BATCH>();
        let mut visit_batch = |number: usize, mut hits: u32| {
            while hits != 0 {
                visit(number * BATCH + hits.trailing_zeros() as usize);
                hits &= hits - 1;
            }
        };
        for (number, batch) in batches.iter().enumerate() {
            visit_batch(number, self.hits(batch));
        }
        visit_batch(batches.len(), self.hits(rest));
    }

    /// A bit for each tick that is in the span.
    #[inline(always)]
    fn hits(self, ticks: &[Tick]) -> u32 {
        let bits = ticks.iter().enumerate().map(|(at, &tick)| u32::from(self.contains(tick)) << at);
        bits.fold(0, |hits, bit| hits | bit)
    }
}

/// Follows one component on the entities that pass `F`.
pub(crate) struct Watch<C: Component, F: ArchetypeFilter + 'static> {
    component: ComponentId,
    /// `Has` lets disabled entities in, as `Allow` would if a table could be read whole with it.
    all: QueryState<(Entity, Ref<'static, C>, Has<Disabled>), F>,
    removed: MessageCursor<RemovedComponentEntity>,
}

impl<C: Component, F: ArchetypeFilter> Watch<C, F> {
    pub(crate) fn new(world: &mut World) -> Self {
        Self {
            component: world.register_component::<C>(),
            all: QueryState::new(world),
            removed: MessageCursor::default(),
        }
    }

    /// The entities whose component the app has inserted or written to.
    pub(crate) fn changed(&mut self, world: &World, window: &ChangeWindow) -> Vec<Entity> {
        let recent = window.recent(world);
        let query = self.all.query(world);
        let Ok(tables) = query.contiguous_iter() else {
            let is_changed = |tick| recent.contains(tick) && !window.is_own(tick);
            let changed = query.iter().filter(|(_, it, _)| is_changed(it.last_changed()));
            return changed.map(|(entity, ..)| entity).collect();
        };
        let mut changed = Vec::new();
        for (entities, components, _) in tables {
            let ticks = components.changed_ticks_slice();
            recent.for_each_row(ticks, |row| {
                if !window.is_own(ticks[row]) {
                    changed.push(entities[row]);
                }
            });
        }
        changed
    }

    /// The entities that have lost the component since the last call, whether they pass `F` or not.
    pub(crate) fn removed(&mut self, world: &World) -> Vec<Entity> {
        let Some(removals) = world.removed_components().get(self.component) else {
            return Vec::new();
        };
        self.removed.read(removals).cloned().map(Entity::from).collect()
    }

    /// The entities on which the component was removed, inserted or written to.
    pub(crate) fn touched(&mut self, world: &World, window: &ChangeWindow) -> Vec<Entity> {
        let mut touched = self.removed(world);
        touched.retain(|&entity| world.get::<C>(entity).is_none());
        touched.append(&mut self.changed(world, window));
        touched
    }
}
