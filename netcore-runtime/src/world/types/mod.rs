//! What a game's types implement and are handed, and the tables that are made of them.
//!
//! - `actor`: the traits `Actor` and `Subobject`, and `event`, the moments at which they are called.
//! - `ctx` and `viewer`: what their methods are given.
//! - `settings`, `spawn` and `static_subobjects`: how an actor starts out.
//! - `interface`: references by a trait that several types implement.
//! - `class`: a registered type with its Rust type erased, and the catalog of them all.

mod actor;
mod class;
mod ctx;
mod event;
mod interface;
mod settings;
mod spawn;
mod static_subobjects;
mod viewer;

pub use self::actor::{Actor, Replicate, Subobject};
pub(crate) use self::class::{Catalog, Class};
pub use self::ctx::{Ctx, TraitCtx};
pub use self::event::EndPlay;
pub(crate) use self::event::Event;
pub(super) use self::event::Hook;
pub(super) use self::interface::Upcast;
pub use self::interface::{ImplementedBy, Interface, RefTarget, TraitMut};
pub(crate) use self::settings::Reach;
pub use self::settings::{ActorSettings, Dormancy, PredictedBy};
pub use self::spawn::Spawn;
pub(super) use self::static_subobjects::Declared;
pub use self::static_subobjects::{StaticSubobject, StaticSubobjects};
pub use self::viewer::Viewer;
