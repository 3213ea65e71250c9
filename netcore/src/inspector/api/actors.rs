//! One page of the actors that a search finds.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::str::FromStr;

use netcore_runtime::endpoints::inspection::ActorSummary;
use serde_json::json;

use super::RequestContext;
use super::row::{dormancy_word, role_word, row};
use super::search::matches::find;
use crate::inspector::http::{HttpError, Response};

const USUAL_ROWS: usize = 50;
const MAX_ROWS: usize = 200;
const MAX_FIELDS_IN_ROW: usize = 12;

struct SortOrder {
    compare: fn(&ActorSummary, &ActorSummary) -> Ordering,
    is_reversed: bool,
}

impl FromStr for SortOrder {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let compare: fn(&ActorSummary, &ActorSummary) -> Ordering = match text
            .trim_start_matches('-')
        {
            "id" => |a, b| a.id.cmp(&b.id),
            "type" => |a, b| a.class.cmp(&b.class),
            "owner" => |a, b| {
                let key = |it: &ActorSummary| (it.owning_connection, it.owner);
                key(a).cmp(&key(b))
            },
            "role" => |a, b| {
                let key = |it: &ActorSummary| (role_word(it.role), role_word(it.remote_role));
                key(a).cmp(&key(b))
            },
            "dormancy" => |a, b| a.dormancy.map(dormancy_word).cmp(&b.dormancy.map(dormancy_word)),
            "visibility" => |a, b| a.visibility.cmp(&b.visibility),
            _ => return Err(()),
        };
        Ok(Self { compare, is_reversed: text.starts_with('-') })
    }
}

pub(in crate::inspector) fn actors(context: &RequestContext<'_>) -> Result<Response, HttpError> {
    let request = context.request;
    let order: Option<SortOrder> = request.parameter("sort")?;
    let offset = request.parameter("offset")?.unwrap_or(0);
    let limit = request.parameter("limit")?.unwrap_or(USUAL_ROWS).min(MAX_ROWS);

    let players = context.players()?;
    let matches = find(context, &players, offset)?;
    let mut found: Vec<&ActorSummary> = matches.actors.iter().collect();
    found.sort_by(|a, b| {
        let asked = match &order {
            Some(order) if order.is_reversed => (order.compare)(b, a),
            Some(order) => (order.compare)(a, b),
            None => Ordering::Equal,
        };
        asked.then(a.id.cmp(&b.id))
    });

    let page: Vec<_> = found.iter().skip(offset).take(limit).map(|&&actor| actor).collect();
    let (page, fields) =
        context.queue.work_through((page, Vec::<Vec<_>>::new()), |(page, fields), source| {
            // Each step reads one actor, so that the game can stop between any two.
            if let Some(next) = page.get(fields.len()) {
                fields.push(source.read(next.id, &|_| true, MAX_FIELDS_IN_ROW));
            }
            fields.len() < page.len()
        })?;
    let rows =
        page.iter().zip(&fields).map(|(actor, fields)| row(context, &players, actor, fields));
    let types = matches.by_class.iter().map(|(&class, &count)| (context.type_name(class), count));
    Ok(Response::json(&json!({
        "total": matches.total,
        "is_partial": matches.is_partial,
        "types": types.collect::<BTreeMap<_, usize>>(),
        "found": found.len(),
        "actors": rows.collect::<Vec<_>>(),
    })))
}
