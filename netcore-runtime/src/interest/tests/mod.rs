//! The graph on a bare world, for more cases and longer chains than a simulated network can take.

mod chains;
mod churn;

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;

use super::{Interest, InterestSettings};
use crate::schema::{Field, FieldCapture, FieldReader, FieldWriter, Member, Members, Shape};
use crate::wire::{Format, NetId, Slot};
use crate::world::{
    Actor, Catalog, Class, ConnectionId, Level, LoginInfo, NetMode, Replicate, RpcEntry, Touch,
    Tracked, Viewer, World, WorldInternals,
};

struct Handle<'w, T>(Tracked<'w, T>);

impl<T> Deref for Handle<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get()
    }
}

impl<T> DerefMut for Handle<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.mark_all()
    }
}

/// What the derive would write, as this crate cannot use it.
macro_rules! actor_type {
    ($name:ident, $member:expr) => {
        #[derive(Default)]
        struct $name {
            at: Vec3,
        }

        impl Members for $name {
            fn member(&self, _: usize) -> &dyn Any {
                &self.at
            }

            fn member_mut(&mut self, _: usize) -> &mut dyn Any {
                &mut self.at
            }

            fn __capture(&self, _: &mut FieldCapture<'_>, _: usize) -> usize {
                unreachable!("these tests send nothing")
            }

            fn __read(&mut self, _: &mut FieldReader<'_, '_>, _: usize) -> usize {
                unreachable!("these tests send nothing")
            }
        }

        impl Shape for $name {
            const NAME: &'static str = stringify!($name);
            const MEMBERS: &'static [Member] = &[$member];

            fn __write(_: &mut FieldWriter<'_>, _: usize) -> usize {
                unreachable!("these tests send nothing")
            }
        }

        impl Replicate for $name {
            type Mut<'w> = Handle<'w, Self>;
            const RPCS: &'static [RpcEntry] = &[];

            fn handle(tracked: Tracked<'_, Self>) -> Handle<'_, Self> {
                Handle(tracked)
            }
        }
    };
}

const AT: Member = Member::field("at", &<Vec3 as Field>::CODEC, Format::PLAIN);

actor_type!(Thing, AT.location::<Vec3>());
actor_type!(Contrary, AT.location::<Vec3>());
actor_type!(Placeless, AT);

impl Actor for Thing {}
impl Actor for Placeless {}

impl Actor for Contrary {
    fn is_relevant(&self, viewer: &Viewer<'_>, by_rules: bool) -> bool {
        by_rules != (viewer.location().x > self.at.x)
    }
}

struct Rig {
    world: World,
    interest: Interest,
    now: Duration,
    touched: Vec<(Slot, Touch)>,
    marked: Vec<(Slot, u64)>,
}

impl Rig {
    fn new(settings: &InterestSettings) -> Self {
        let classes = [
            Class::of_actor::<Thing>(),
            Class::of_actor::<Contrary>(),
            Class::of_actor::<Placeless>(),
        ];
        let cave = Level { name: "cave".into(), streamed: true, build: Arc::new(|_| {}) };
        let catalog = Arc::new(Catalog::new(&classes, &[cave]));
        let world = World::new(catalog, NetMode::DedicatedServer, false);
        let interest = Interest::new(settings, &world);
        Self { world, interest, now: Duration::ZERO, touched: Vec::new(), marked: Vec::new() }
    }

    /// Adds a player, and the connection if it is new. Returns the controller.
    fn join(&mut self, connection: ConnectionId) -> NetId {
        self.interest.add_connection(connection, None);
        let login = LoginInfo {
            older_build: None,
            connection: Some(connection),
            index: 0,
            address: None,
            options: Default::default(),
        };
        self.world.spawn_controller(Placeless::default(), login).id()
    }

    fn update(&mut self) {
        self.now += Duration::from_millis(100);
        self.touched.clear();
        self.marked.clear();
        self.world.store_mut().drain_touches(&mut self.touched);
        self.world.store_mut().drain_marks(&mut self.marked);
        self.interest.update(&self.world, self.now, &self.touched, &self.marked);
    }

    fn free_dead(&mut self) {
        let mut dead = Vec::new();
        self.world.store_mut().drain_dead(&mut dead);
        for slot in dead {
            self.interest.forget([slot].into_iter());
            self.world.store_mut().free_dead(slot);
            self.world.store_mut().release_slot(slot);
        }
    }
}
