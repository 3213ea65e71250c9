//! One actor with all of its values, and why it does or does not reach one client.

use netcore_runtime::endpoints::FieldExplanation;
use netcore_runtime::endpoints::inspection::parse_id;
use serde_json::json;

use super::RequestContext;
use super::row::{id_text, row};
use crate::inspector::http::{HttpError, Response};

const MAX_FIELDS: usize = 256;

pub(in crate::inspector) fn actor(
    context: &RequestContext<'_>,
    id: &str,
) -> Result<Response, HttpError> {
    let malformed = || HttpError::Malformed("an actor's id reads `41` or `41.2`".into());
    let id = parse_id(id).ok_or_else(malformed)?;
    let viewer = context.viewer()?;
    let found = context.queue.ask(move |source| {
        let actor = source.summarise(id)?;
        let explanation = viewer.and_then(|viewer| source.explain(actor.id, viewer));
        let owner = actor.owner.and_then(|owner| source.stand_in_for(owner));
        Some((actor, source.read(actor.id, &|_| true, MAX_FIELDS), explanation, owner))
    })?;
    let (actor, fields, explanation, owner) =
        found.ok_or_else(|| HttpError::NotFound(format!("{id} is not in this world")))?;

    let field = |it: &FieldExplanation| json!({ "name": it.name, "is_sent": it.is_sent, "reason": it.reason });
    let mut answer = row(context, &context.players()?, &actor, &fields);
    answer["owner_link"] = json!(owner.map(id_text));
    answer["explanation"] = json!(explanation.map(|it| json!({
        "is_relevant": it.is_relevant,
        "summary": it.summary,
        "fields": it.fields.iter().take(MAX_FIELDS).map(field).collect::<Vec<_>>(),
    })));
    Ok(Response::json(&answer))
}
