//! What game code asks about objects that outlast a run of the server.

use crate::wire::{LastingRef, NetId, NetRef};
use crate::world::World;

impl World {
    /// A reference to the object that stays good when it is saved and restored, in this run or
    /// another. It is the default if the object is gone, and on a client.
    ///
    /// The first call for a spawned object gives it an id, which snapshots from then on hold. So save
    /// the object again, as after a write. A level's actors have their ids from the start.
    pub fn lasting_ref<T: ?Sized>(&mut self, object: NetRef<T>) -> LastingRef<T> {
        let Some(slot) = self.store.find(object.id()) else { return LastingRef::default() };
        if !self.is_server() {
            let why = "only the server knows lasting ids; make the reference there";
            self.store.warn_misuse("lasting_ref", slot, why);
            return LastingRef::default();
        }
        let random = || u128::from_le_bytes(self.instance.new_token().0);
        LastingRef::new(self.store.require_lasting_id(slot, random))
    }

    /// The object that a lasting reference names, if it is in this server's world now.
    pub fn find_lasting<T: ?Sized + 'static>(&self, object: LastingRef<T>) -> Option<NetRef<T>> {
        let object = &self.store[self.store.find_lasting(object.id)?];
        self.store.is_a::<T>(object.class).then(|| object.id.cast())
    }

    /// Whether a snapshot has made this object, or put its state into it. A `begin_play` asks this
    /// before it adds what the snapshot has brought already. Only the server knows.
    pub fn is_restored(&self, object: impl Into<NetId>) -> bool {
        self.store.find(object.into()).is_some_and(|slot| self.store.details(slot).is_restored)
    }
}
