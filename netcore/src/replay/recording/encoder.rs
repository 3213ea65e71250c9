//! Turns a server's frames into records, and follows the state that they lead to.

use netcore_runtime::endpoints::{GameOutline, ReplayEvent, ReplayFrame};
use netcore_runtime::schema::RpcKind;

use crate::replay::format::patch::Patch;
use crate::replay::format::record::{RecordCodec, StoredRecord};
use crate::replay::format::state::ReplayState;
use crate::replay::schema::ExportedSchema;
use crate::stored::bytes::Parsed;
use crate::stored::store;

pub(super) struct FrameEncoder {
    game: GameOutline,
    pub(super) schema: ExportedSchema,
    pub(super) state: ReplayState,
    value: Vec<u8>,
}

impl FrameEncoder {
    pub(super) fn new(game: GameOutline) -> Self {
        Self {
            schema: ExportedSchema::of(&game),
            game,
            state: ReplayState::default(),
            value: Vec::new(),
        }
    }

    /// The records of one frame.
    pub(super) fn encode(&mut self, frame: &ReplayFrame) -> Parsed<Vec<u8>> {
        let Self { game, schema, state, value } = self;
        let mut records = RecordCodec::default();
        let mut out = Vec::new();
        if frame.is_snapshot {
            *state = ReplayState::default();
        }
        for (id, event) in &frame.events {
            value.clear();
            let record = match *event {
                ReplayEvent::Actor { class } => StoredRecord::Actor { class },
                ReplayEvent::Subobject { class, parent, is_static } => {
                    StoredRecord::Subobject { class, parent, is_static }
                }
                ReplayEvent::Move { parent } => StoredRecord::Move { parent },
                ReplayEvent::Level { index } => StoredRecord::Level { index },
                ReplayEvent::Ties(ref ties) => StoredRecord::Ties(**ties),
                ReplayEvent::Field { class, index, value: ref wire } => {
                    store(&game.types[class].fields[index].1, &frame.values[wire.clone()], value)?;
                    let old = state.value(*id, index).unwrap_or_default();
                    if old == value {
                        continue;
                    }
                    StoredRecord::Field { index, patch: Patch::between(old, value) }
                }
                ReplayEvent::Call { class, index, ref arguments } => {
                    let rpcs = &game.types[class].rpcs;
                    store(&rpcs[index].1, &frame.values[arguments.clone()], value)?;
                    // A file's schema lists only the multicasts, so the index counts only those.
                    let before = rpcs[..index].iter().filter(|rpc| rpc.2 == RpcKind::Multicast);
                    StoredRecord::Call { index: before.count(), arguments: value }
                }
                ReplayEvent::Removal(why) => StoredRecord::Removal(why),
            };
            state.apply(schema, *id, &record)?;
            records.write(*id, &record, &mut out);
        }
        Ok(out)
    }
}
