//! Calls a field's notify, in whichever of its forms the game wrote it.

use std::marker::PhantomData;

use crate::schema::BoxedValue;
use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::types::{Ctx, Replicate};

/// A notify that is due, on its way to the struct that declares the field.
pub struct Notice<'a> {
    id: NetId,
    world: &'a mut World,
    /// The members still to descend through.
    path: &'a [usize],
    old: BoxedValue,
}

impl<'a> Notice<'a> {
    pub(in crate::world) fn new(
        id: NetId,
        world: &'a mut World,
        path: &'a [usize],
        old: BoxedValue,
    ) -> Self {
        Self { id, world, path, old }
    }

    /// Passes the notice on to a flattened struct.
    pub fn descend<T: Replicate>(self, object: &mut T) {
        if let Some((&member, path)) = self.path.split_first() {
            object.notify_member(member, Self { path, ..self });
        }
    }

    /// Calls `notify`. `Old` is the field's [`Field::Old`](crate::schema::Field::Old), or for a
    /// `serde` field its own type.
    pub fn deliver<T, Old: 'static, Form>(
        self,
        object: &mut T,
        _: PhantomData<Old>,
        notify: impl NotifyFn<T, Old, Form>,
    ) {
        let old = *self.old.downcast().expect("an old value is of its field's type");
        notify.call(object, &mut Ctx::new(self.world, self.id, None), old);
    }
}

/// A method of `T` that can be the notify of a field. `Form` tells the signatures apart.
#[diagnostic::on_unimplemented(
    message = "this method cannot be the notify of the field",
    label = "wrong signature for a notify",
    note = "a notify takes `&mut self`, then optionally `ctx: &mut Ctx<Self>`, then optionally `{Old}` or `&{Old}`, and returns nothing"
)]
pub trait NotifyFn<T, Old, Form> {
    /// Calls the method with the arguments that it takes.
    fn call(self, object: &mut T, ctx: &mut Ctx<'_, T>, old: Old);
}

macro_rules! forms {
    ($($form:literal: ($($param:ty),*) => |$ctx:tt, $old:tt| ($($arg:expr),*);)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, Old, F: FnOnce(&mut T, $($param),*)> NotifyFn<T, Old, [(); $form]> for F {
            fn call(self, object: &mut T, $ctx: &mut Ctx<'_, T>, $old: Old) {
                self(object, $($arg),*);
            }
        }
    )+};
}

forms! {
    0: () => |_, _| ();
    1: (Old) => |_, old| (old);
    2: (&Old) => |_, old| (&old);
    3: (&mut Ctx<'_, T>) => |ctx, _| (ctx);
    4: (&mut Ctx<'_, T>, Old) => |ctx, old| (ctx, old);
    5: (&mut Ctx<'_, T>, &Old) => |ctx, old| (ctx, &old);
}

impl World {
    /// Runs the notify of a field. No callback may be running.
    pub(crate) fn notify(&mut self, slot: Slot, field: usize, old: BoxedValue) {
        let catalog = self.store.catalog().clone();
        let class = self.store[slot].class;
        tracing::trace!(object = %self.store.label(slot), field = catalog.schema[class].fields[field].name, "notify runs");
        (catalog[class].notify)(self, slot, &catalog.schema[class].fields[field].path, old);
        self.run_waiting();
    }

    /// Runs the notifies of the `notify_server` fields that changed since they last ran.
    pub(crate) fn run_server_notifies(&mut self) {
        if !self.store.has_server_notifies() {
            return;
        }
        let mut written = std::mem::take(&mut self.ticking.queue);
        self.store.list_server_notifies(&mut written);
        for id in written.drain(..) {
            let fields = self.type_of(id).map_or(0, |info| info.fields.len());
            for field in 0..fields {
                // A notify may destroy its object.
                let Some(slot) = self.store.find(id) else { break };
                if let Some(old) = self.store.take_server_change(slot, field) {
                    self.notify(slot, field, old);
                }
            }
        }
        self.ticking.queue = written;
    }
}
