//! One actor with all of its values, and why it does or does not reach one client.

use netcore_runtime::endpoints::FieldExplanation;
use netcore_runtime::endpoints::inspection::parse_id;
use serde_json::json;

use super::Inquiry;
use super::row::{id_text, row};
use crate::inspector::http::{Refusal, Response};

const MAX_FIELDS: usize = 256;

pub(in crate::inspector) fn actor(inquiry: &Inquiry<'_>, id: &str) -> Result<Response, Refusal> {
    let malformed = || Refusal::Malformed("an actor's id reads `41` or `41.2`".into());
    let id = parse_id(id).ok_or_else(malformed)?;
    let viewer = inquiry.viewer()?;
    let found = inquiry.queue.ask(move |subject| {
        let actor = subject.sight(id)?;
        let explanation = viewer.and_then(|viewer| subject.explain(actor.id, viewer));
        let owner = actor.owner.and_then(|owner| subject.stand_in_for(owner));
        Some((actor, subject.read(actor.id, &|_| true, MAX_FIELDS), explanation, owner))
    })?;
    let (actor, fields, explanation, owner) =
        found.ok_or_else(|| Refusal::NotFound(format!("{id} is not in this world")))?;

    let field = |it: &FieldExplanation| json!({ "name": it.name, "is_sent": it.is_sent, "reason": it.reason });
    let mut answer = row(inquiry, &inquiry.players()?, &actor, &fields);
    answer["owner_link"] = json!(owner.map(id_text));
    answer["explanation"] = json!(explanation.map(|it| json!({
        "is_relevant": it.is_relevant,
        "summary": it.summary,
        "fields": it.fields.iter().take(MAX_FIELDS).map(field).collect::<Vec<_>>(),
    })));
    Ok(Response::json(&answer))
}
