//! What each type, field and RPC has cost: in all, and over the last seconds.

use netcore_runtime::endpoints::TypeStats;
use serde::Serialize;

use super::RequestContext;
use crate::inspector::history::growth;
use crate::inspector::http::{HttpError, Response};

#[derive(Serialize)]
pub(in crate::inspector) struct CostRow<'a> {
    pub(in crate::inspector) kind: &'static str,
    pub(in crate::inspector) r#type: &'a str,
    pub(in crate::inspector) name: Option<&'a str>,
    /// Updates or calls.
    pub(in crate::inspector) count: u64,
    pub(in crate::inspector) bytes: u64,
    pub(in crate::inspector) count_rate: f64,
    pub(in crate::inspector) rate: f64,
}

pub(in crate::inspector) fn costs(context: &RequestContext<'_>) -> Result<Response, HttpError> {
    if let Some(replay) = &context.history.identity.replay {
        return Ok(Response::json(&serde_json::json!({ "costs": replay.costs })));
    }
    let known = &context.history.costs;
    let latest = known.back().ok_or(HttpError::Stalled)?;
    let mut costs = list(&latest.types);
    // Empty samples are passed over. They are from before a client, which counts no costs, became
    // a server.
    if let Some(oldest) = known.iter().find(|sample| !sample.types.is_empty())
        && oldest.time < latest.time
    {
        let period = (latest.time - oldest.time).as_secs_f64();
        for (cost, old) in costs.iter_mut().zip(list(&oldest.types)) {
            cost.count_rate = growth(old.count, cost.count) as f64 / period;
            cost.rate = growth(old.bytes, cost.bytes) as f64 / period;
        }
    }
    Ok(Response::json(&serde_json::json!({ "costs": costs })))
}

fn list(types: &[TypeStats]) -> Vec<CostRow<'_>> {
    let mut costs = Vec::new();
    for of in types {
        let mut add = |kind, name, count, bytes| {
            costs.push(CostRow {
                kind,
                r#type: of.name,
                name,
                count,
                bytes,
                count_rate: 0.0,
                rate: 0.0,
            });
        };
        add("type", None, of.updates, of.bytes);
        for field in &of.fields {
            add("field", Some(field.name.as_str()), field.updates, field.bytes);
        }
        for rpc in &of.rpcs {
            let calls = rpc.calls_sent + rpc.calls_received;
            add("rpc", Some(rpc.name), calls, rpc.bytes_sent + rpc.bytes_received);
        }
    }
    costs
}
