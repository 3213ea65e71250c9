//! A game's schema as a file of its own, and as the start of every replay.
//!
//! `file` has the JSON, and `difference` the comparison of two schemas. `compatibility` lets a server
//! accept an earlier one.

mod compatibility;
mod difference;
mod file;

use std::collections::BTreeMap;
use std::fmt;

use netcore_runtime::endpoints::{GameOutline, TypeOutline};
use netcore_runtime::schema::{RpcKind, serde_subject};
use serde::{Deserialize, Serialize};

use crate::game::Game;
use crate::stored::{SafeName, StoredMember, ValueType};

pub use self::difference::Difference;
pub(super) use self::file::{Header, MAX_SCHEMA_BYTES};

/// A game's types, fields and RPCs without its code: to keep with a release, and to compare with
/// another's. Every replay has one. Needs the feature `replay`.
///
/// ```
/// use netcore::prelude::*;
/// use netcore::replay::ExportedSchema;
///
/// let shipped = Game::new("heroes").version("1.0").export_schema().to_json();
/// let next = Game::new("heroes").version("1.1").export_schema();
/// let differences = ExportedSchema::from_json(&shipped)?.diff(&next);
/// assert_eq!(differences[0].to_string(), "the game's version was `1.0`, and is `1.1`");
/// # Ok::<(), netcore::replay::ReplayError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct ExportedSchema {
    game: SafeName,
    game_version: SafeName,
    protocol: u32,
    pub(super) types: Vec<TypeLayout>,
    /// What a client and a server compare: each subject with its signature.
    pub(super) terms: Vec<(SafeName, SafeName)>,
    /// A `BuildOutline` in the form that it has in `protocol`. An early release wrote none.
    wire: Option<serde_json::Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ObjectKind {
    Actor,
    Subobject,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct TypeLayout {
    pub(super) name: SafeName,
    kind: ObjectKind,
    pub(super) fields: Vec<StoredMember>,
    /// The name of the field that says where it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) location: Option<SafeName>,
    /// Each with its arguments as a struct.
    pub(super) multicasts: Vec<StoredMember>,
}

impl TypeLayout {
    fn of(outline: &TypeOutline) -> Self {
        let member =
            |name: &str, wire| StoredMember { name: SafeName::new(name), of: ValueType::of(wire) };
        let multicasts = outline.rpcs.iter().filter(|(.., kind)| *kind == RpcKind::Multicast);
        Self {
            name: SafeName::new(outline.name),
            kind: if outline.is_actor { ObjectKind::Actor } else { ObjectKind::Subobject },
            fields: outline.fields.iter().map(|(name, wire)| member(name, wire)).collect(),
            location: outline.location.map(|index| SafeName::new(&outline.fields[index].0)),
            multicasts: multicasts.map(|(name, wire, _)| member(name, wire)).collect(),
        }
    }

    pub(super) fn is_actor(&self) -> bool {
        self.kind == ObjectKind::Actor
    }
}

impl Game {
    /// The game's schema, to store as a file. None of the game's code runs.
    /// Needs the feature `replay`.
    pub fn export_schema(&self) -> ExportedSchema {
        ExportedSchema::of(&self.clone().into_setup().outline())
    }
}

impl ExportedSchema {
    pub(super) fn of(game: &GameOutline) -> Self {
        let term = |(subject, is): &(String, String)| (SafeName::new(subject), SafeName::new(is));
        Self {
            game: SafeName::new(&game.name),
            game_version: SafeName::new(&game.version),
            protocol: game.protocol,
            types: game.types.iter().map(TypeLayout::of).collect(),
            terms: game.terms.iter().map(term).collect(),
            wire: serde_json::to_value(&game.build).ok(),
        }
    }

    /// The layouts of the serde values in each field or RPC, by its path. A file of an early release has none.
    pub(super) fn serde_layouts(&self) -> BTreeMap<&str, &str> {
        let prefix = serde_subject("");
        let layouts = self.terms.iter().filter_map(|(subject, layout)| {
            let (_, quoted) = subject.strip_prefix(&prefix)?.split_once(' ')?;
            Some((quoted.trim_matches('`'), &**layout))
        });
        layouts.collect()
    }

    #[cfg(feature = "inspector")]
    pub(crate) fn field_names(&self) -> impl Iterator<Item = &str> {
        self.types.iter().flat_map(|layout| &layout.fields).map(|field| &*field.name)
    }

    /// The name given to `Game::new`.
    pub fn game(&self) -> &str {
        &self.game
    }

    /// What `Game::version` was given, or nothing.
    pub fn game_version(&self) -> &str {
        &self.game_version
    }

    /// The names of the actor and subobject types, sorted.
    pub fn type_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.types.iter().map(|layout| &*layout.name)
    }
}

/// A line for each thing that a client and a server must agree on.
impl fmt::Display for ExportedSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.terms.iter().try_for_each(|(subject, is)| writeln!(f, "{subject}: {is}"))
    }
}
