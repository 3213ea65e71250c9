//! What each type, field and RPC has cost: in all, and over the last seconds.

use netcore_runtime::endpoints::TypeStats;
use serde::Serialize;

use super::Inquiry;
use crate::inspector::chronicle::growth;
use crate::inspector::http::{Refusal, Response};

#[derive(Serialize)]
pub(in crate::inspector) struct Cost<'a> {
    pub(in crate::inspector) kind: &'static str,
    pub(in crate::inspector) r#type: &'a str,
    pub(in crate::inspector) name: Option<&'a str>,
    /// Updates or calls.
    pub(in crate::inspector) count: u64,
    pub(in crate::inspector) bytes: u64,
    pub(in crate::inspector) count_rate: f64,
    pub(in crate::inspector) rate: f64,
}

pub(in crate::inspector) fn costs(inquiry: &Inquiry<'_>) -> Result<Response, Refusal> {
    if let Some(replay) = &inquiry.chronicle.identity.replay {
        return Ok(Response::json(&serde_json::json!({ "costs": replay.costs })));
    }
    let known = &inquiry.chronicle.costs;
    let (now, types) = known.back().ok_or(Refusal::Stalled)?.as_ref();
    let mut costs = list(types);
    // A client, which counts nothing, can become a server.
    if let Some((then, types)) = known.iter().map(|it| &**it).find(|it| !it.1.is_empty())
        && then < now
    {
        let period = (*now - *then).as_secs_f64();
        for (cost, old) in costs.iter_mut().zip(list(types)) {
            cost.count_rate = growth(old.count, cost.count) as f64 / period;
            cost.rate = growth(old.bytes, cost.bytes) as f64 / period;
        }
    }
    Ok(Response::json(&serde_json::json!({ "costs": costs })))
}

fn list(types: &[TypeStats]) -> Vec<Cost<'_>> {
    let mut costs = Vec::new();
    for of in types {
        let mut add = |kind, name, count, bytes| {
            let count_rate = 0.0;
            let rate = 0.0;
            costs.push(Cost { kind, r#type: of.name, name, count, bytes, count_rate, rate });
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
