//! A snapshot as JSON, for people and tools. `docs/reference/command.md` describes it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use netcore_runtime::world::saving::{Extras, Position, SavedGroup, SavedObject};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Snapshot;
use super::format::{Stored, VERSION};
use crate::stored::{StoredValue, write_json};

impl Snapshot {
    /// Writes the snapshot as one JSON object, with a line for each actor. Every character that could
    /// command a terminal is escaped. It writes in small pieces, so buffer `out`.
    ///
    /// # Errors
    /// If `out` fails, or if the snapshot is over a limit of the stored format.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        self.with_stored(|stored| write_document(stored, &mut out)).map_err(io::Error::other)?
    }
}

fn write_document(stored: &Stored, out: &mut impl Write) -> io::Result<()> {
    let saved = &stored.saved;
    let levels = saved.levels.iter().map(|level| {
        let placed = level.placed.as_ref().map(|it| BTreeMap::from_iter(it.iter().cloned()));
        json!({ "name": level.name, "placed": placed })
    });
    let outside =
        saved.outside.iter().map(|(id, lasting)| (id.to_string(), lasting.to_bits().to_string()));
    let keys = [
        ("version", json!(VERSION)),
        ("game", json!(stored.header.game)),
        ("game_version", json!(stored.header.game_version)),
        ("map", json!(saved.map)),
        ("levels", levels.collect()),
        ("outside", outside.collect()),
    ];
    write!(out, "{{\"format\":\"netcore snapshot\"")?;
    for (key, value) in keys {
        write!(out, ",\"{key}\":")?;
        write_json(&value, &mut *out)?;
    }
    write!(out, ",\"actors\":[")?;
    for (place, members) in saved.actors().enumerate() {
        writeln!(out, "{}", if place == 0 { "" } else { "," })?;
        write_json(&ObjectJson { stored, members, object: &members[0] }, &mut *out)?;
    }
    writeln!(out, "\n]}}")
}

#[derive(Clone, Copy)]
struct ObjectJson<'a> {
    stored: &'a Stored,
    /// The actor and its subobjects.
    members: &'a [SavedObject],
    object: &'a SavedObject,
}

struct FieldsJson<'a>(ObjectJson<'a>);

impl Serialize for ObjectJson<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { stored, members, object } = *self;
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("id", &object.id.to_string())?;
        map.serialize_entry("type", &stored.header.types[usize::from(object.saved_type)].name)?;
        if let Position::Static { parent } | Position::Dynamic { parent } = object.position {
            map.serialize_entry("parent", &members[usize::from(parent)].id.to_string())?;
            map.serialize_entry("static", &matches!(object.position, Position::Static { .. }))?;
        }
        map.serialize_entry("fields", &FieldsJson(*self))?;
        for (key, value) in object.extras.iter().flat_map(|extras| entries_of(extras, stored)) {
            map.serialize_entry(key, &value)?;
        }
        if object.position == Position::Actor && members.len() > 1 {
            let parts: Vec<_> =
                members[1..].iter().map(|object| Self { object, ..*self }).collect();
            map.serialize_entry("subobjects", &parts)?;
        }
        map.end()
    }
}

impl Serialize for FieldsJson<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let ObjectJson { stored, object, .. } = self.0;
        let fields = stored.header.types[usize::from(object.saved_type)].fields.iter();
        out.collect_map(fields.zip(stored.values_of(object)).map(|(field, bytes)| {
            (&field.member.name, StoredValue { of: &field.member.of, bytes })
        }))
    }
}

/// Leaves out what is empty or false.
fn entries_of(extras: &Extras, stored: &Stored) -> impl Iterator<Item = (&'static str, Value)> {
    let settings = extras.settings.iter().map(|setting| match setting.describe() {
        Some((name, value)) => (name.to_owned(), value),
        None => (setting.code.to_string(), setting.number.to_string()),
    });
    let groups = extras.groups.iter().map(|group| match group {
        SavedGroup::Numbered(number) => json!(number),
        SavedGroup::Of(object) => json!(object.to_string()),
    });
    let switches = extras.switches.iter().map(|(field, cond)| (field, format!("{cond:?}")));
    let level = extras.level.map(|level| &stored.saved.levels[usize::from(level)].name);
    let entries = [
        ("lasting_id", json!(extras.lasting_id.map(|id| id.to_bits().to_string()))),
        ("level", json!(level)),
        ("owner", json!(extras.owner.map(|id| id.to_string()))),
        ("possessed", json!(extras.is_possessed)),
        ("instigator", json!(extras.instigator.map(|id| id.to_string()))),
        ("attached_to", json!(extras.attached_to.map(|id| id.to_string()))),
        ("hidden", json!(extras.is_hidden)),
        ("autonomous", json!(extras.is_autonomous)),
        ("torn_off", json!(extras.is_torn_off)),
        ("settings", settings.collect()),
        ("groups", groups.collect()),
        ("condition", json!(extras.cond.map(|cond| format!("{cond:?}")))),
        ("field_conditions", switches.collect()),
    ];
    entries.into_iter().filter(|(_, value)| match value {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => true,
    })
}
