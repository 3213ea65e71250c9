//! Turns a server's takes into records, and follows the state that they lead to.

use netcore_runtime::endpoints::{GameOutline, ReplayEvent, ReplayFrame};
use netcore_runtime::schema::RpcKind;

use crate::replay::format::bytes::Parsed;
use crate::replay::format::patch::Patch;
use crate::replay::format::record::{Record, Records};
use crate::replay::format::state::State;
use crate::replay::schema::ExportedSchema;
use crate::replay::value::store;

pub(super) struct Transcript {
    game: GameOutline,
    pub(super) schema: ExportedSchema,
    pub(super) state: State,
    value: Vec<u8>,
}

impl Transcript {
    pub(super) fn new(game: GameOutline) -> Self {
        Self { schema: ExportedSchema::of(&game), game, state: State::default(), value: Vec::new() }
    }

    /// The records of one frame.
    pub(super) fn transcribe(&mut self, take: &ReplayFrame) -> Parsed<Vec<u8>> {
        let Self { game, schema, state, value } = self;
        let mut records = Records::default();
        let mut out = Vec::new();
        if take.is_snapshot {
            *state = State::default();
        }
        for (id, news) in &take.news {
            value.clear();
            let record = match *news {
                ReplayEvent::Actor { class } => Record::Actor { class },
                ReplayEvent::Subobject { class, parent, is_static } => {
                    Record::Subobject { class, parent, is_static }
                }
                ReplayEvent::Ties(ref ties) => Record::Ties(**ties),
                ReplayEvent::Field { class, index, value: ref wire } => {
                    store(&game.types[class].fields[index].1, &take.values[wire.clone()], value)?;
                    let old = state.value(*id, index).unwrap_or_default();
                    if old == value {
                        continue;
                    }
                    Record::Field { index, patch: Patch::between(old, value) }
                }
                ReplayEvent::Call { class, index, ref arguments } => {
                    let rpcs = &game.types[class].rpcs;
                    store(&rpcs[index].1, &take.values[arguments.clone()], value)?;
                    let before = rpcs[..index].iter().filter(|rpc| rpc.2 == RpcKind::Multicast);
                    Record::Call { index: before.count(), arguments: value }
                }
                ReplayEvent::Removal(why) => Record::Removal(why),
            };
            state.apply(schema, *id, &record)?;
            records.write(*id, &record, &mut out);
        }
        Ok(out)
    }
}
