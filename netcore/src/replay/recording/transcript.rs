//! Turns a server's takes into records, and follows the state that they lead to.

use netcore_runtime::endpoints::{GameOutline, News, Take};

use crate::RpcKind;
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
    pub(super) fn transcribe(&mut self, take: &Take) -> Parsed<Vec<u8>> {
        let Self { game, schema, state, value } = self;
        let (mut records, mut out) = (Records::default(), Vec::new());
        if take.is_snapshot {
            *state = State::default();
        }
        for (id, news) in &take.news {
            value.clear();
            let record = match *news {
                News::Actor { class } => Record::Actor { class },
                News::Subobject { class, parent, is_static } => {
                    Record::Subobject { class, parent, is_static }
                }
                News::Ties(ref ties) => Record::Ties(**ties),
                News::Field { class, index, value: ref wire } => {
                    store(&game.types[class].fields[index].1, &take.values[wire.clone()], value)?;
                    let old = state.value(*id, index).unwrap_or_default();
                    if old == value {
                        continue;
                    }
                    Record::Field { index, patch: Patch::between(old, value) }
                }
                News::Call { class, index, ref arguments } => {
                    let rpcs = &game.types[class].rpcs;
                    store(&rpcs[index].1, &take.values[arguments.clone()], value)?;
                    let before = rpcs[..index].iter().filter(|rpc| rpc.2 == RpcKind::Multicast);
                    Record::Call { index: before.count(), arguments: value }
                }
                News::Removal(why) => Record::Removal(why),
            };
            state.apply(schema, *id, &record)?;
            records.write(*id, &record, &mut out);
        }
        Ok(out)
    }
}
