//! Both worlds at once, for the time of a copy between them.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use netcore::__private::bevy::find_handle;
use netcore::{NetId, NetRef, Replicate, Tick};
use rustc_hash::FxHashSet;

use super::bindings::Bindings;
use super::column::Row;
use super::copying::Moment;
use super::references::{References, Target};
use crate::entities::NetEntities;
use crate::window::ChangeWindow;

/// netcore's world. In a tick, a write must go through the `Tick` to be rolled back.
pub(crate) enum Access<'a, 't> {
    World(&'a mut netcore::World),
    Tick(&'a mut Tick<'t>),
}

impl Access<'_, '_> {
    #[inline]
    pub(crate) fn get_mut<T: Replicate>(&mut self, object: NetRef<T>) -> Option<T::Mut<'_>> {
        match self {
            Self::World(world) => world.get_mut(object),
            Self::Tick(tick) => tick.get_mut(object),
        }
    }

    #[inline]
    pub(crate) fn moment(&self) -> Moment {
        match self {
            Self::World(_) => Moment::Shown,
            Self::Tick(_) => Moment::Newest,
        }
    }
}

impl Deref for Access<'_, '_> {
    type Target = netcore::World;

    #[inline]
    fn deref(&self) -> &netcore::World {
        match self {
            Self::World(world) => world,
            Self::Tick(tick) => tick,
        }
    }
}

impl DerefMut for Access<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut netcore::World {
        match self {
            Self::World(world) => world,
            Self::Tick(tick) => tick,
        }
    }
}

/// What the columns share, from one pass to the next.
pub(crate) struct Ledger {
    pub(crate) window: ChangeWindow,
    pub(super) bindings: Bindings,
    pub(super) references: References,
    /// The objects that the plugin has written to since the last send.
    pub(super) stored: Vec<NetId>,
    /// What a client's app has written to, and is to be loaded again.
    pub(super) undone: Vec<NetId>,
    /// Children and their new parents, which wait for the end of the pass.
    pub(super) attachments: Vec<(NetId, NetId)>,
    /// The entities whose subobjects have yet to follow them into their groups.
    pub(super) regrouped: Vec<Entity>,
    /// Whether a pawn or a parent has changed in this pass.
    pub(super) has_new_views: bool,
    /// The controllers that see from their pawn's root.
    pub(super) redirected: FxHashSet<NetId>,
    /// Whether a client's writes come from a tick, and so are no mistake.
    pub(super) is_after_ticks: bool,
    warned: FxHashSet<(&'static str, &'static str)>,
}

impl Ledger {
    pub(super) fn new(world: &mut World) -> Self {
        Self {
            window: ChangeWindow::new(world),
            bindings: Bindings::default(),
            references: References::default(),
            stored: Vec::new(),
            undone: Vec::new(),
            attachments: Vec::new(),
            regrouped: Vec::new(),
            has_new_views: false,
            redirected: FxHashSet::default(),
            is_after_ticks: false,
            warned: FxHashSet::default(),
        }
    }

    /// Logs a mistake, once for each type that it is made with.
    pub(crate) fn warn(&mut self, type_name: &'static str, problem: &'static str) {
        if self.warned.insert((type_name, problem)) {
            tracing::warn!("`{type_name}` {problem}");
        }
    }

    pub(super) fn warn_of_write(&mut self, type_name: &'static str) {
        if !self.is_after_ticks {
            let problem = "was changed on a client, and has the server's value again: \
                send a `NetEvent`, or run that system with `run_if(is_server)`";
            self.warn(type_name, problem);
        }
    }
}

/// No observer may run during a pass, as it would not find the instance. So whatever can run one is queued.
pub(crate) struct Pass<'a, 't> {
    pub(crate) world: &'a mut World,
    pub(crate) net: Access<'a, 't>,
    pub(crate) entities: &'a mut NetEntities,
    pub(crate) ledger: &'a mut Ledger,
    pub(crate) queue: &'a mut CommandQueue,
}

impl Pass<'_, '_> {
    pub(crate) fn commands(&mut self) -> Commands<'_, '_> {
        Commands::new(self.queue, self.world)
    }

    /// Runs `write`, whose writes to components do not count as the app's.
    pub(crate) fn as_own(&mut self, write: impl FnOnce(&mut Self)) {
        let before = ChangeWindow::begin_own(self.world);
        write(self);
        self.ledger.window.end_own(self.world, before);
    }

    /// The rows of those objects that are bound.
    pub(super) fn rows(&self, ids: impl Iterator<Item = NetId>) -> Vec<Row> {
        let objects = ids.filter_map(|id| find_handle(&self.net, id));
        objects.filter_map(|it| Some((it, self.ledger.bindings.get(it)?.entity))).collect()
    }

    /// Warns if one of the targets is an entity that clients cannot have.
    pub(crate) fn check_targets(&mut self, type_name: &'static str, targets: &[Target]) {
        let is_unsent = |target: &Target| {
            matches!(*target, Target::Entity(entity)
                if self.entities.id(entity).is_none() && self.world.get_entity(entity).is_ok())
        };
        if targets.iter().any(is_unsent) {
            let problem = "names an entity that does not replicate, so other machines get none: \
                add `Replicated` to that entity";
            self.ledger.warn(type_name, problem);
        }
    }
}

pub(crate) fn queue_insert(queue: &mut CommandQueue, entity: Entity, bundle: impl Bundle) {
    queue.push(move |world: &mut World| {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(bundle);
        }
    });
}

pub(crate) fn queue_remove<B: Bundle>(queue: &mut CommandQueue, entity: Entity) {
    queue.push(move |world: &mut World| {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.remove::<B>();
        }
    });
}
