//! Copies objects out of a world and into one: the runtime's side of snapshots. `netcore` has their
//! public face and their file format.
//!
//! | Files | Subject |
//! |---|---|
//! | `saved`, `wire_values`, `settings`, `layout` | The copies as plain data, and the types of their values |
//! | `saver`, `scopes`, `spread` | Copying: one actor, a chosen set at once, and a world over frames |
//! | `restore` | The way back |
//! | `error`, `skipped` | What goes wrong, wholly or in part |
//!
//! A value is copied in *exact* wire form, which ignores `range`, `precision` and `max_len`.

mod error;
mod layout;
mod restore;
mod saved;
mod saver;
mod scopes;
mod settings;
mod skipped;
mod spread;
mod wire_values;

pub use self::error::SnapshotError;
pub use self::layout::{SavedField, SavedLayout, SavedType, saved_layout};
pub use self::restore::{FieldFiller, RestoreMode, Restored, SavedValues, restore};
pub use self::saved::{
    Extras, MAX_SNAPSHOT_BYTES, Position, SavedGroup, SavedLevel, SavedObject, SavedWorld, Taken,
};
pub(in crate::world) use self::scopes::all_belongings;
pub use self::scopes::{Lent, save_actors, save_level, save_player, save_world};
pub use self::settings::SavedSetting;
pub use self::skipped::{SkipCause, SkipList, Skipped};
pub use self::spread::Spread;
pub use self::wire_values::{WireValue, WireValues};
