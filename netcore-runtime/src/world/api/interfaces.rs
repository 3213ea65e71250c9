//! Finding objects by a trait that their types implement.

use crate::schema::TypeIndex;
use crate::wire::{NetId, NetRef};
use crate::world::World;
use crate::world::store::Topic;
use crate::world::types::{Interface, RefTarget};

impl World {
    /// Every object whose type the game lists with the trait: `world.implementors::<dyn Breakable>()`.
    ///
    /// They come by type, in the order of the types' names. As in [`World::refs`], one that is in a
    /// callback is left out. It logs a warning if the game lists no type with the trait.
    pub fn implementors<U: Interface + ?Sized>(&self) -> Vec<NetRef<U>> {
        let store = &self.store;
        let classes = (0..store.catalog().classes.len()).map(|class| TypeIndex(class as u16));
        let mut classes = classes.filter(|&class| store.is_a::<U>(class)).peekable();
        let trait_name = U::NAME;
        if classes.peek().is_none()
            && store.is_new_warning(Topic::Trait { trait_name, class: None })
        {
            tracing::warn!(
                "`implementors` finds no `dyn {trait_name}`, as the game lists no type with that \
                 trait: add `.implements::<Type, dyn {trait_name}>()` to its `Game` for each"
            );
        }
        let objects = classes.flat_map(|class| store.objects_of(class));
        objects.filter(|&slot| !store[slot].busy).map(|slot| store[slot].id.cast()).collect()
    }

    /// A reference to the object, if it is in this world and is a `T`. For a `dyn Trait`, that is
    /// if the game lists its type with the trait.
    pub fn cast<T: RefTarget + ?Sized>(&self, object: impl Into<NetId>) -> Option<NetRef<T>> {
        let object = object.into();
        let class = self.store[self.store.find(object)?].class;
        self.store.is_a::<T>(class).then(|| object.cast())
    }
}
