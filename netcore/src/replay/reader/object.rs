//! An actor or a subobject at one moment of a replay.

use std::fmt;

use glam::Vec3;
use netcore_runtime::wire::NetId;

use crate::replay::format::state::{ReplayState, StoredObject};
use crate::replay::schema::ExportedSchema;
use crate::replay::{Ties, Value};

/// An actor or a subobject, read without the game's code. Needs the feature `replay`.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub(super) id: NetId,
    pub(super) entry: &'a StoredObject,
    pub(super) state: &'a ReplayState,
    pub(super) schema: &'a ExportedSchema,
}

impl<'a> Object<'a> {
    /// The id that it had on the server.
    pub fn id(self) -> NetId {
        self.id
    }

    /// The name of its type.
    pub fn type_name(self) -> &'a str {
        &self.schema.types[self.entry.class].name
    }

    /// For a subobject, what it is directly below.
    pub fn parent(self) -> Option<NetId> {
        self.entry.parent
    }

    /// An actor's subobjects at any depth, each after its parent.
    pub fn subobjects(self) -> impl Iterator<Item = Self> {
        let parts = self.state.with_subobjects(self.id, self.entry).skip(1);
        parts.map(move |(id, entry)| Self { id, entry, ..self })
    }

    /// An actor's owner and the like. An id in them may be of an actor that the replay leaves out.
    pub fn ties(self) -> Ties {
        self.entry.ties
    }

    /// Where it is: the first vector in its `location` field.
    pub fn location(self) -> Option<Vec3> {
        self.field(self.schema.types[self.entry.class].location.as_ref()?)?.locate()
    }

    /// The fields that the replay has been shown, by name, in the order of declaration.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let fields = self.schema.types[self.entry.class].fields.iter().zip(&self.entry.fields);
        fields.filter_map(|(it, bytes)| Some((&*it.name, Value::new(&it.of, bytes.as_ref()?))))
    }

    /// One of [`Object::fields`].
    pub fn field(self, name: &str) -> Option<Value<'a>> {
        self.fields().find(|field| field.0 == name).map(|(_, value)| value)
    }
}

/// `Hero#41 {"health": 100}`.
impl fmt::Debug for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{} ", self.type_name(), self.id)?;
        f.debug_map().entries(self.fields()).finish()
    }
}
