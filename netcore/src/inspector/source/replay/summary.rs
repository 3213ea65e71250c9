//! What one pass through a replay tells: its costs, and how busy each stretch of it is.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use crate::inspector::api::CostRow;
use crate::inspector::history::{GameIdentity, ReplaySummary, SampleHistory, new_run};
use crate::replay::{EventKind, Frame, Replay, ReplayError};

/// The most bars on the timeline.
const MAX_STRETCHES: usize = 300;
const SHORTEST_STRETCH: Duration = Duration::from_millis(200);
const MAX_MAPS: usize = 1_000;

#[derive(Default)]
struct CostTally {
    count: u64,
    bytes: u64,
}

#[derive(Default)]
struct TypeTally {
    updates: CostTally,
    fields: BTreeMap<String, CostTally>,
    rpcs: BTreeMap<String, CostTally>,
}

pub(super) fn history(
    replay: &mut Replay,
    mut progress: impl FnMut(Duration),
) -> Result<SampleHistory, ReplayError> {
    let duration = replay.duration();
    let stretches = (duration.div_duration_f64(SHORTEST_STRETCH) as usize).clamp(1, MAX_STRETCHES);
    let mut activity = vec![0; stretches];
    let mut frames = 0_u64;
    let mut types = BTreeMap::new();
    replay.rewind();
    while let Some(frame) = replay.next_frame()? {
        let stretch = (frame.time().div_duration_f64(duration) * stretches as f64) as usize;
        activity[stretch.min(stretches - 1)] += frame.bytes() as u64;
        frames += 1;
        tally(&frame, &mut types);
        progress(frame.time());
    }

    let maps = replay.maps().iter().take(MAX_MAPS);
    let maps = maps.map(|map| json!({ "time": map.time.as_secs_f64(), "name": map.name }));
    let timeline = json!({
        "duration": duration.as_secs_f64(),
        "frames": frames,
        "is_complete": replay.is_complete(),
        "maps": maps.collect::<Vec<_>>(),
        "activity": activity,
    });
    let schema = replay.schema();
    let costs = json!(costs(&types, duration));
    let identity = GameIdentity {
        run: new_run(),
        fields: schema.field_names().map(str::to_owned).collect(),
        game: schema.game().into(),
        version: schema.game_version().into(),
        types: schema.type_names().map(str::to_owned).collect(),
        replay: Some(ReplaySummary { timeline, costs }),
    };
    Ok(SampleHistory { identity: Arc::new(identity), ..SampleHistory::default() })
}

fn tally(frame: &Frame<'_>, types: &mut BTreeMap<String, TypeTally>) {
    let mut updated = None;
    for event in frame.events() {
        let of_type = named(types, event.type_name);
        let bytes = event.bytes as u64;
        let member = match event.kind {
            EventKind::Called { rpc, .. } => Some(named(&mut of_type.rpcs, rpc)),
            EventKind::Changed { field, .. } => Some(named(&mut of_type.fields, field)),
            _ => None,
        };
        if let Some(member) = member {
            member.count += 1;
            member.bytes += bytes;
        }
        if !matches!(event.kind, EventKind::Called { .. }) {
            // An object's consecutive events count as one update.
            of_type.updates.count += u64::from(updated.replace(event.object) != Some(event.object));
            of_type.updates.bytes += bytes;
        }
    }
}

/// As `entry`, but it copies the name only the first time.
fn named<'m, T: Default>(map: &'m mut BTreeMap<String, T>, name: &str) -> &'m mut T {
    if !map.contains_key(name) {
        map.insert(name.to_owned(), T::default());
    }
    map.get_mut(name).expect("it has just been added")
}

fn costs(types: &BTreeMap<String, TypeTally>, duration: Duration) -> Vec<CostRow<'_>> {
    let rate =
        |total: u64| if duration.is_zero() { 0.0 } else { total as f64 / duration.as_secs_f64() };
    let mut costs = Vec::new();
    for (r#type, of) in types {
        let fields = of.fields.iter().map(|(name, it)| ("field", Some(name.as_str()), it));
        let rpcs = of.rpcs.iter().map(|(name, it)| ("rpc", Some(name.as_str()), it));
        let all = [("type", None, &of.updates)].into_iter().chain(fields).chain(rpcs);
        costs.extend(all.map(|(kind, name, &CostTally { count, bytes })| CostRow {
            kind,
            r#type,
            name,
            count,
            bytes,
            count_rate: rate(count),
            rate: rate(bytes),
        }));
    }
    costs
}
