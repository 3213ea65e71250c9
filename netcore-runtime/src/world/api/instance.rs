//! The mode, the clock, resources and the change feed.

use std::time::Duration;

use crate::schema::Schema;
use crate::wire::NetId;
use crate::world::World;
use crate::world::instance::{Change, NetMode};

impl World {
    /// What this machine is.
    #[inline]
    pub fn net_mode(&self) -> NetMode {
        self.instance.mode()
    }

    /// Whether this machine makes the rules: true in every mode but [`NetMode::Client`].
    #[inline]
    pub fn is_server(&self) -> bool {
        self.store.is_server()
    }

    /// The game's types, with their fields and RPCs.
    #[inline]
    pub fn schema(&self) -> &Schema {
        self.store.schema()
    }

    /// The sum of every `dt` that this world has been ticked by. It runs on from map to map.
    pub fn elapsed(&self) -> Duration {
        self.instance.elapsed()
    }

    /// Stores a value, such as a random generator, in place of any other of its type. It belongs
    /// to the instance, and stays through all travel.
    pub fn insert_resource<R: Send + 'static>(&mut self, resource: R) {
        self.instance.resources_mut().insert(resource);
    }

    /// As [`World::insert_resource`], for a value that is dropped when the map ends, such as a
    /// physics world.
    pub fn insert_map_resource<R: Send + 'static>(&mut self, resource: R) {
        self.instance.resources_mut().insert_for_map(resource);
    }

    /// The stored value of a type.
    pub fn resource<R: Send + 'static>(&self) -> Option<&R> {
        self.instance.resources().get()
    }

    /// The stored value of a type, to change.
    pub fn resource_mut<R: Send + 'static>(&mut self) -> Option<&mut R> {
        self.instance.resources_mut().get_mut()
    }

    /// Takes the stored value of a type out of the world.
    pub fn remove_resource<R: Send + 'static>(&mut self) -> Option<R> {
        self.instance.resources_mut().take().map(|resource| *resource)
    }

    /// Lends a resource and the rest of the world at once. `None` if there is no such resource.
    ///
    /// The world lacks it meanwhile. If `work` inserts another of its type, that one stays.
    pub fn with_resource<R: Send + 'static, U>(
        &mut self,
        work: impl FnOnce(&mut World, &mut R) -> U,
    ) -> Option<U> {
        let mut resource = self.instance.resources_mut().take::<R>()?;
        let result = work(self, &mut resource);
        self.instance.resources_mut().put_back(resource);
        Some(result)
    }

    /// Takes what has happened since the last call, in order.
    ///
    /// # Panics
    /// If the game does not say `Game::change_feed`.
    #[track_caller]
    pub fn drain_changes(&mut self) -> Vec<Change> {
        self.instance.drain_changes()
    }

    /// The objects that this machine may have changed since its last send, in no order and some of
    /// them twice. That takes in what interpolation and prediction move, which the feed never
    /// reports, and a server's writes, which it reports only at their update rate.
    pub fn written_objects(&self) -> Vec<NetId> {
        self.store.written_objects(|id, _| id)
    }
}
