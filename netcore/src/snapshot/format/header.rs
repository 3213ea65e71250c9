//! The JSON at the start of a snapshot: the game, and the types and levels that the objects name.

use std::collections::BTreeSet;

use netcore_runtime::world::saving::{SavedLevel, SavedType, SnapshotError, Taken};
use serde::{Deserialize, Serialize};

use crate::stored::{SafeName, Steps, StoredMember, ValueType};

const MAX_HEADER_BYTES: usize = 16 << 20;
/// Objects name types and levels in 16 bits.
const MAX_LISTED: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
pub(in crate::snapshot) struct Header {
    pub(in crate::snapshot) game: SafeName,
    pub(in crate::snapshot) game_version: SafeName,
    pub(super) map: SafeName,
    /// Only those that an object has, so that a small snapshot of a large game is small.
    pub(in crate::snapshot) types: Vec<TypeHeader>,
    /// Every subobject type that the game would save.
    pub(in crate::snapshot) subobject_types: BTreeSet<String>,
    levels: Vec<LevelHeader>,
}

#[derive(Serialize, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Actor,
    Subobject,
}

#[derive(Serialize, Deserialize)]
pub(in crate::snapshot) struct TypeHeader {
    pub(in crate::snapshot) name: SafeName,
    kind: Kind,
    pub(in crate::snapshot) fields: Vec<FieldHeader>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::snapshot) struct FieldHeader {
    #[serde(flatten)]
    pub(in crate::snapshot) member: StoredMember,
    pub(in crate::snapshot) sent_as: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(in crate::snapshot) serde_layouts: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    integer_bits: Option<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
struct LevelHeader {
    name: SafeName,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    placed: Option<Vec<(String, u32)>>,
}

impl FieldHeader {
    /// The way to the exact wire form that the field had in the saved game, if the file tells it.
    pub(super) fn steps(&self) -> Option<Steps> {
        Steps::of_stored([&self.member.of], &mut self.integer_bits.as_deref()?)
    }
}

impl TypeHeader {
    fn of(of: &SavedType) -> Self {
        let fields = of.fields.iter().map(|field| FieldHeader {
            member: StoredMember {
                name: SafeName::new(&field.name),
                of: ValueType::of(&field.exact),
            },
            sent_as: field.sent_as.clone(),
            serde_layouts: field.exact.serde_layouts(),
            integer_bits: Steps::of([&field.exact]).map(|steps| {
                let mut bits = Vec::new();
                steps.list_integer_bits(&mut bits);
                bits
            }),
        });
        let kind = if of.is_actor { Kind::Actor } else { Kind::Subobject };
        Self { name: SafeName::new(of.name), kind, fields: fields.collect() }
    }

    pub(in crate::snapshot) fn is_actor(&self) -> bool {
        self.kind == Kind::Actor
    }
}

impl Header {
    /// `used` are the places in the layout of the types to list.
    pub(super) fn of(taken: &Taken, used: &[usize]) -> Self {
        let Taken { layout, saved, .. } = taken;
        let subobjects = layout.types.iter().filter(|of| !of.is_actor && !of.is_transient);
        let levels = saved.levels.iter().map(|level| LevelHeader {
            name: SafeName::new(&level.name),
            placed: level.placed.clone(),
        });
        Self {
            game: SafeName::new(&layout.game),
            game_version: SafeName::new(&layout.game_version),
            map: SafeName::new(&saved.map),
            types: used.iter().map(|&class| TypeHeader::of(&layout.types[class])).collect(),
            subobject_types: subobjects.map(|of| of.name.to_owned()).collect(),
            levels: levels.collect(),
        }
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a header is plain data")
    }

    pub(super) fn from_json(json: &[u8]) -> Result<Self, SnapshotError> {
        let corrupt = |cause: &str| SnapshotError::Corrupt(format!("its header {cause}"));
        if json.len() > MAX_HEADER_BYTES {
            return Err(corrupt("is over 16 MiB"));
        }
        // Serde's messages quote the file, so they are made short and safe to print.
        let header: Self = serde_json::from_slice(json).map_err(|error| {
            let message: String = error.to_string().chars().take(300).collect();
            corrupt(&format!("cannot be read: {}", SafeName::new(&message)))
        })?;
        if header.types.len().max(header.levels.len()) > MAX_LISTED {
            return Err(corrupt("lists over 65,536 types or levels"));
        }
        // Each repeat would have a restore match the same thing again, and hold the result.
        let has_repeats = has_repeats(header.types.iter().map(|of| &of.name))
            || has_repeats(header.levels.iter().map(|level| &level.name))
            || header
                .types
                .iter()
                .any(|of| has_repeats(of.fields.iter().map(|it| &it.member.name)));
        if has_repeats {
            return Err(corrupt("lists a type, a field or a level twice"));
        }
        Ok(header)
    }

    pub(super) fn levels(&self) -> Vec<SavedLevel> {
        let levels = self.levels.iter();
        levels
            .map(|it| SavedLevel { name: it.name.to_string(), placed: it.placed.clone() })
            .collect()
    }
}

fn has_repeats<'a>(mut names: impl Iterator<Item = &'a SafeName>) -> bool {
    let mut seen = BTreeSet::new();
    names.any(|name| !seen.insert(name))
}
