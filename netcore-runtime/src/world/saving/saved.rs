//! Copies of objects, as plain data. Every id in them is one of the world that they were copied from.

use std::sync::Arc;

use super::{SavedLayout, SavedSetting, WireValue, WireValues};
use crate::schema::Cond;
use crate::wire::{LastingId, NetId};

/// The most that a snapshot's values take in memory, and all of it in a file.
pub const MAX_SNAPSHOT_BYTES: usize = 1 << 30;

/// Some of a world's actors.
#[derive(Debug, Default)]
pub struct SavedWorld {
    /// The map that they were in.
    pub map: String,
    /// Each actor is followed by its subobjects, and a subobject comes after its parent.
    pub objects: Vec<SavedObject>,
    /// The objects' values. A snapshot that was read from a file may lack some here.
    pub values: WireValues,
    /// The levels that the objects belong to, and those that are saved whole.
    pub levels: Vec<SavedLevel>,
    /// The lasting ids of objects that were not saved, and that the saved ones may refer to.
    pub outside: Vec<(NetId, LastingId)>,
}

impl SavedWorld {
    /// Each actor, with its subobjects behind it.
    pub fn actors(&self) -> impl Iterator<Item = &[SavedObject]> {
        self.objects.chunk_by(|_, next| next.position != Position::Actor)
    }
}

/// An actor or a subobject.
#[derive(Debug)]
pub struct SavedObject {
    /// Its id.
    pub id: NetId,
    /// Its type's place in the snapshot's list.
    pub saved_type: u16,
    /// Where it is in its actor.
    pub position: Position,
    /// Where its values start in [`SavedWorld::values`].
    pub values: u32,
    /// For a snapshot that was read from a file, where they start in that.
    pub stored_values: u32,
    /// `None` if they are the default, as most are.
    pub extras: Option<Box<Extras>>,
}

/// A parent is given by its place among the objects of the actor, which is itself 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Position {
    Actor,
    Static { parent: u16 },
    Dynamic { parent: u16 },
}

/// All that is saved of an object besides its fields.
#[derive(Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Extras {
    pub lasting_id: Option<LastingId>,
    pub groups: Vec<SavedGroup>,
    /// The conditions set at run time, by the field's name.
    pub switches: Vec<(String, Cond)>,

    // For an actor.
    pub settings: Vec<SavedSetting>,
    /// A place in [`SavedWorld::levels`].
    pub level: Option<u16>,
    pub owner: Option<NetId>,
    pub instigator: Option<NetId>,
    pub attached_to: Option<NetId>,
    /// Its owner is its controller.
    pub is_possessed: bool,
    pub is_hidden: bool,
    pub is_autonomous: bool,
    pub is_torn_off: bool,

    /// For a subobject, its condition if that is not the one that it starts with.
    pub cond: Option<Cond>,
}

/// The group of an object gets another number when that object is restored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum SavedGroup {
    Numbered(u64),
    Of(NetId),
}

/// A level that a snapshot names.
#[derive(Debug, Clone)]
pub struct SavedLevel {
    /// Its name.
    pub name: String,
    /// If all its actors are saved, how many of each type it was built with. Those of them that the
    /// snapshot lacks had been destroyed.
    pub placed: Option<Vec<(String, u32)>>,
}

/// A snapshot as it comes out of a world. Its types are those of `layout`.
#[derive(Debug)]
pub struct Taken {
    /// The game's types.
    pub layout: Arc<SavedLayout>,
    /// It has a value for each saved field.
    pub saved: SavedWorld,
    /// The actors that were asked for, but are of a transient type.
    pub left_out: Vec<NetId>,
}

impl Taken {
    /// The value of each saved field of an object.
    #[inline]
    pub fn values_of(&self, object: &SavedObject) -> impl Iterator<Item = WireValue<'_>> {
        let fields = self.layout.types[usize::from(object.saved_type)].fields.len();
        self.saved.values.iter_from(object.values).take(fields)
    }
}
