//! Every actor that has a location, and where the chosen player looks from.

use netcore_runtime::endpoints::inspection::Visibility;
use netcore_runtime::world::NetRole;
use serde::Serialize;

use super::Inquiry;
use super::row::id_text;
use crate::inspector::http::{Refusal, Response};

#[derive(Serialize)]
struct Map<'a> {
    types: &'a [String],
    /// The id, the type's index, x, y, z, and what the player has of it. Lists keep a large world small.
    actors: Vec<(String, usize, f32, f32, f32, Option<u8>)>,
    total: usize,
    is_partial: bool,
    /// One for each of the connection's players.
    eyes: Vec<Eye>,
    /// The most common one among the actors that replicate.
    cull_distance: Option<f32>,
}

#[derive(Serialize)]
struct Eye {
    target: Option<String>,
    location: [f32; 3],
}

pub(in crate::inspector) fn map(inquiry: &Inquiry<'_>) -> Result<Response, Refusal> {
    let viewer = inquiry.viewer()?;
    let survey = inquiry.survey()?;
    let eyes = inquiry.queue.ask(move |subject| subject.eyes(viewer))?;
    let located = || {
        let located = survey.actors.iter().filter_map(|actor| Some((actor, actor.location?)));
        located.filter(|(_, at)| at.is_finite())
    };
    let actors = located().map(|(actor, at)| {
        let visibility = actor.visibility.map(|visibility| match visibility {
            Visibility::Absent => 0,
            Visibility::Kept => 1,
            Visibility::Relevant => 2,
        });
        (id_text(actor.id), actor.class, at.x, at.y, at.z, visibility)
    });
    let replicated = located().filter(|(actor, _)| actor.remote_role != NetRole::None);
    let mut distances: Vec<_> = replicated.filter_map(|(actor, _)| actor.cull_distance).collect();
    distances.sort_unstable_by(f32::total_cmp);
    let eyes = eyes.into_iter();
    Ok(Response::json(&Map {
        types: &inquiry.chronicle.identity.types,
        actors: actors.collect(),
        total: survey.actors.len(),
        is_partial: survey.is_partial(),
        eyes: eyes
            .map(|it| Eye { target: it.target.map(id_text), location: it.location.into() })
            .collect(),
        cull_distance: distances.chunk_by(PartialEq::eq).max_by_key(|it| it.len()).map(|it| it[0]),
    }))
}
