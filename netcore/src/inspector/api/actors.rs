//! One page of the actors that a search finds.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::str::FromStr;

use netcore_runtime::endpoints::inspection::Sighting;
use serde_json::json;

use super::Inquiry;
use super::row::{dormancy_word, role_word, row};
use super::search::Search;
use crate::inspector::http::{Refusal, Response};

const USUAL_ROWS: usize = 50;
const MAX_ROWS: usize = 200;
const MAX_FIELDS_IN_ROW: usize = 12;
/// How many of an actor's subobjects a test of a value looks at.
const MAX_FIELDS_TESTED: usize = 16;

struct Order {
    compare: fn(&Sighting, &Sighting) -> Ordering,
    is_reversed: bool,
}

impl FromStr for Order {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let compare: fn(&Sighting, &Sighting) -> Ordering = match text.trim_start_matches('-') {
            "id" => |a, b| a.id.cmp(&b.id),
            "type" => |a, b| a.class.cmp(&b.class),
            "owner" => |a, b| {
                let key = |it: &Sighting| (it.owning_connection, it.owner);
                key(a).cmp(&key(b))
            },
            "role" => |a, b| {
                let key = |it: &Sighting| (role_word(it.role), role_word(it.remote_role));
                key(a).cmp(&key(b))
            },
            "dormancy" => |a, b| a.dormancy.map(dormancy_word).cmp(&b.dormancy.map(dormancy_word)),
            "visibility" => |a, b| a.visibility.cmp(&b.visibility),
            _ => return Err(()),
        };
        Ok(Self { compare, is_reversed: text.starts_with('-') })
    }
}

pub(in crate::inspector) fn actors(inquiry: &Inquiry<'_>) -> Result<Response, Refusal> {
    let request = inquiry.request;
    let search =
        Search::parse(inquiry, &request.parameter::<String>("search")?.unwrap_or_default())?;
    let order: Option<Order> = request.parameter("sort")?;
    let offset = request.parameter("offset")?.unwrap_or(0);
    let limit = request.parameter("limit")?.unwrap_or(USUAL_ROWS).min(MAX_ROWS);

    let survey = inquiry.survey()?;
    let (total, is_partial) = (survey.actors.len(), survey.is_partial());
    let mut by_class = BTreeMap::new();
    survey.actors.iter().for_each(|actor| *by_class.entry(actor.class).or_insert(0) += 1);
    let mut found: Vec<_> = survey.actors.iter().filter(|it| search.admits(it)).copied().collect();
    drop(survey);
    if !search.tests.is_empty() {
        found = test_values(inquiry, search, found)?;
    }
    found.sort_by(|a, b| {
        let asked = order.as_ref().map_or(Ordering::Equal, |order| match order.is_reversed {
            true => (order.compare)(b, a),
            false => (order.compare)(a, b),
        });
        asked.then(a.id.cmp(&b.id))
    });

    let page: Vec<_> = found.iter().skip(offset).take(limit).copied().collect();
    let (page, fields) =
        inquiry.queue.work_through((page, Vec::<Vec<_>>::new()), |(page, fields), subject| {
            let next = page.get(fields.len());
            fields.extend(next.map(|it| subject.read(it.id, &|_| true, MAX_FIELDS_IN_ROW)));
            fields.len() < page.len()
        })?;
    let rows = page.iter().zip(&fields).map(|(actor, fields)| row(inquiry, actor, fields));
    let types = by_class.into_iter().map(|(class, count)| (inquiry.type_name(class), count));
    Ok(Response::json(&json!({
        "total": total,
        "is_partial": is_partial,
        "types": types.collect::<BTreeMap<_, usize>>(),
        "found": found.len(),
        "actors": rows.collect::<Vec<_>>(),
    })))
}

fn test_values(
    inquiry: &Inquiry<'_>,
    search: Search,
    candidates: Vec<Sighting>,
) -> Result<Vec<Sighting>, Refusal> {
    let passed = Vec::with_capacity(candidates.len());
    let state = (search.tests, candidates, passed);
    let (.., passed) =
        inquiry.queue.work_through(state, |(tests, candidates, passed), subject| {
            passed.extend(candidates.pop().filter(|actor| {
                tests.iter().all(|test| {
                    let fields =
                        subject.read(actor.id, &|name| test.is_about(name), MAX_FIELDS_TESTED);
                    fields.iter().any(|field| test.passes(field))
                })
            }));
            !candidates.is_empty()
        })?;
    Ok(passed)
}
