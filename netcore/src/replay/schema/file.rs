//! A schema as JSON.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{ExportedSchema, SafeName, TypeLayout};
use crate::replay::ReplayError;

const FORMAT: &str = "netcore schema";
const VERSION: u32 = 1;
pub(in crate::replay) const MAX_SCHEMA_BYTES: usize = 16 << 20;

/// The keys that every version of the file has. They are read first, to tell the version.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Document {
    format: String,
    version: u32,
    game: SafeName,
    game_version: SafeName,
    protocol: u32,
    types: Vec<TypeLayout>,
    terms: Vec<(SafeName, SafeName)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wire: Option<serde_json::Value>,
}

impl Document {
    fn of(schema: &ExportedSchema) -> Self {
        let ExportedSchema { game, game_version, protocol, types, terms, wire } = schema.clone();
        Self {
            format: FORMAT.into(),
            version: VERSION,
            game,
            game_version,
            protocol,
            types,
            terms,
            wire,
        }
    }

    fn into_schema(self) -> ExportedSchema {
        let Self { game, game_version, protocol, types, terms, wire, .. } = self;
        ExportedSchema { game, game_version, protocol, types, terms, wire }
    }
}

/// An error's message, made short and safe to print, as serde's messages quote the file.
fn describe(error: &serde_json::Error) -> String {
    SafeName::new(&error.to_string().chars().take(300).collect::<String>()).to_string()
}

impl ExportedSchema {
    /// The text of a schema file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&Document::of(self)).expect("a schema is plain data") + "\n"
    }

    /// Reads what [`ExportedSchema::to_json`] wrote, in this or an earlier release.
    ///
    /// # Errors
    /// If the text is empty, no schema, of a newer version, corrupt, or over 16 MiB.
    pub fn from_json(json: &str) -> Result<Self, ReplayError> {
        Self::from_bytes(json.as_bytes())
    }

    pub(in crate::replay) fn from_bytes(json: &[u8]) -> Result<Self, ReplayError> {
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(json);
        let json = text.as_bytes();
        let corrupt = |error| ReplayError::CorruptSchema(describe(&error));
        let is_labelled = || json.windows(FORMAT.len()).take(256).any(|it| it == FORMAT.as_bytes());
        if json.trim_ascii().is_empty() {
            return Err(ReplayError::Empty);
        } else if json.len() > MAX_SCHEMA_BYTES && is_labelled() {
            return Err(ReplayError::CorruptSchema("it is over 16 MiB".into()));
        } else if is_garbled && is_labelled() {
            return Err(ReplayError::CorruptSchema("it is not UTF-8; save it as that".into()));
        }
        match serde_json::from_slice::<Label>(json) {
            Ok(Label { format, version }) if format == FORMAT && version > VERSION => {
                Err(ReplayError::Newer { found: version, supported: VERSION })
            }
            Ok(Label { format, .. }) if format == FORMAT => {
                serde_json::from_slice(json).map(Document::into_schema).map_err(corrupt)
            }
            Err(error) if is_labelled() => Err(corrupt(error)),
            _ => Err(ReplayError::Foreign("schema")),
        }
    }
}

/// The first block of a replay.
pub(in crate::replay) struct Header {
    /// Since 1970.
    pub(in crate::replay) recorded_at: Duration,
    /// The server's clock at the first frame.
    pub(in crate::replay) server_time: Duration,
    pub(in crate::replay) schema: ExportedSchema,
}

#[derive(Serialize, Deserialize)]
struct HeaderDocument {
    unix_seconds: u64,
    server_nanos: u64,
    schema: Document,
}

impl Header {
    pub(in crate::replay) fn to_json(&self) -> Vec<u8> {
        let document = HeaderDocument {
            unix_seconds: self.recorded_at.as_secs(),
            server_nanos: self.server_time.as_nanos().try_into().unwrap_or(u64::MAX),
            schema: Document::of(&self.schema),
        };
        serde_json::to_vec(&document).expect("a header is plain data")
    }

    pub(in crate::replay) fn from_json(json: &[u8]) -> Result<Self, String> {
        if json.len() > MAX_SCHEMA_BYTES {
            return Err("the header is over 16 MiB".into());
        }
        let document: HeaderDocument = serde_json::from_slice(json).map_err(|it| describe(&it))?;
        Ok(Self {
            recorded_at: Duration::from_secs(document.unix_seconds),
            server_time: Duration::from_nanos(document.server_nanos),
            schema: document.schema.into_schema(),
        })
    }
}
