//! Every actor that has a location, and where the chosen player looks from.

use netcore_runtime::endpoints::inspection::Visibility;
use netcore_runtime::world::NetRole;
use serde::Serialize;

use super::RequestContext;
use super::row::id_text;
use crate::inspector::http::{HttpError, Response};

#[derive(Serialize)]
struct MapJson<'a> {
    types: &'a [String],
    /// Each actor's id, type index, x, y, z and visibility. A tuple becomes a JSON array, which is
    /// much shorter than an object.
    actors: Vec<(String, usize, f32, f32, f32, Option<u8>)>,
    total: usize,
    is_partial: bool,
    /// One for each of the connection's players.
    eyes: Vec<ViewPointJson>,
    /// The most common cull distance among the actors that replicate.
    cull_distance: Option<f32>,
}

#[derive(Serialize)]
struct ViewPointJson {
    target: Option<String>,
    location: [f32; 3],
}

pub(in crate::inspector) fn map(context: &RequestContext<'_>) -> Result<Response, HttpError> {
    let viewer = context.viewer()?;
    let survey = context.survey()?;
    let eyes = context.queue.ask(move |source| source.view_points(viewer))?;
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
    Ok(Response::json(&MapJson {
        types: &context.history.identity.types,
        actors: actors.collect(),
        total: survey.actors.len(),
        is_partial: survey.is_partial(),
        eyes: eyes
            .map(|it| ViewPointJson {
                target: it.target.map(id_text),
                location: it.location.into(),
            })
            .collect(),
        cull_distance: distances.chunk_by(PartialEq::eq).max_by_key(|it| it.len()).map(|it| it[0]),
    }))
}
