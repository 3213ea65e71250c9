//! A client's recent rollbacks, as they were at the latest sample.

use serde_json::json;

use super::RequestContext;
use super::row::id_text;
use crate::inspector::http::{HttpError, Response};
use crate::movement::Rollback;

pub(in crate::inspector) fn rollbacks(context: &RequestContext<'_>) -> Result<Response, HttpError> {
    let log = &context.history.rollbacks;
    let row = |rollback: &Rollback| {
        json!({
            "tick": rollback.tick,
            "time": rollback.time.as_secs_f64(),
            "object": id_text(rollback.object),
            "type": rollback.type_name,
            "field": rollback.field,
            "predicted": rollback.predicted,
            "server": rollback.server,
            "replayed_ticks": rollback.replayed_ticks,
            "snapped": rollback.is_snap,
        })
    };
    let recent: Vec<_> = log.recent.iter().rev().map(row).collect();
    Ok(Response::json(&json!({ "count": log.count, "recent": recent })))
}
