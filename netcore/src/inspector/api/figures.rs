//! The connections and the frames: now, and over the last two minutes.

use serde_json::{Map, Value, json};

use super::RequestContext;
use crate::inspector::history::{ConnectionSample, GameSample, PHASES};
use crate::inspector::http::{HttpError, Response};

type Figure = fn(&ConnectionSample) -> Option<f64>;

/// How many samples a connection's `recent` rates cover.
const RECENT: usize = 40;

pub(in crate::inspector) fn status(context: &RequestContext<'_>) -> Result<Response, HttpError> {
    let identity = &context.history.identity;
    if let Some(replay) = &identity.replay {
        return Ok(Response::json(&json!({
            "game": identity.game,
            "version": identity.version,
            "run": identity.run,
            "types": identity.types,
            "mode": "replay",
            "replay": replay.timeline,
            "connections": [],
        })));
    }
    let sample = context.latest()?;
    let history = context.history;
    let recent = || history.samples.iter().skip(history.samples.len().saturating_sub(RECENT));
    let connection = |it: &ConnectionSample| {
        let rates = recent().map(|old| Some(old.connection(it.number())?.sent.round() as u64));
        json!({
            "number": it.number(),
            "name": it.name,
            "transport": it.stats.path.map(|path| path.transport()),
            "relayed": it.stats.path.map(|path| path.is_relayed()),
            "sent": it.sent,
            "received": it.received,
            "limit": it.stats.bandwidth,
            "ping": it.stats.ping.as_secs_f64(),
            "loss": it.stats.loss,
            "saturation": it.stats.saturation,
            "relevant_actors": it.stats.actors,
            "dropped_calls": it.stats.calls_dropped,
            "recently_sent": rates.collect::<Vec<_>>(),
        })
    };
    Ok(Response::json(&json!({
        "game": identity.game,
        "version": identity.version,
        "run": identity.run,
        "types": identity.types,
        "mode": sample.mode,
        "map": sample.map,
        "time": sample.time.as_secs_f64(),
        "age": history.written.map(|at| at.elapsed().as_secs_f64()),
        "frame_rate": sample.work.frames as f64 / sample.period.as_secs_f64(),
        "connections": sample.connections.iter().map(connection).collect::<Vec<_>>(),
    })))
}

/// Series of one connection, or over all: the sum of rates, and the mean and worst of the rest.
pub(in crate::inspector) fn time_series(
    context: &RequestContext<'_>,
) -> Result<Response, HttpError> {
    let chosen: Option<u64> = context.request.parameter("connection")?;
    // The first sample has nothing before it to take rates from.
    let samples = || context.history.samples.iter().filter(|sample| !sample.period.is_zero());
    let series = |figure: &dyn Fn(&GameSample) -> Option<f64>| -> Value {
        samples().map(|sample| figure(sample).map(|value| (value * 1e7).round() / 1e7)).collect()
    };
    let over = |figure: Figure, fold: fn(&[f64]) -> f64| {
        series(&|sample| {
            let is_chosen = |it: &&ConnectionSample| chosen.is_none_or(|n| n == it.number());
            let values = sample.connections.iter().filter(is_chosen).map(figure);
            let values: Vec<_> = values.collect::<Option<_>>()?;
            (!values.is_empty()).then(|| fold(&values))
        })
    };
    let sum: fn(&[f64]) -> f64 = |values| values.iter().sum();
    let spread = |figure: Figure| {
        json!({
            "mean": over(figure, |values| values.iter().sum::<f64>() / values.len() as f64),
            "worst": over(figure, |values| values.iter().copied().fold(0.0, f64::max)),
        })
    };
    let phase = |(at, name): (usize, &str)| {
        let mean = |it: &GameSample| Some(it.work.phases[at].as_secs_f64() / it.work.frames as f64);
        (name.to_owned(), series(&mean))
    };
    Ok(Response::json(&json!({
        "time": series(&|sample| Some(sample.time.as_secs_f64())),
        "sent": over(|it| Some(it.sent), sum),
        "received": over(|it| Some(it.received), sum),
        "limit": over(|it| it.stats.bandwidth.map(f64::from), sum),
        "ping": spread(|it| Some(it.stats.ping.as_secs_f64())),
        "loss": spread(|it| Some(it.stats.loss.into())),
        "saturation": spread(|it| Some(it.stats.saturation.into())),
        "phases": PHASES.into_iter().enumerate().map(phase).collect::<Map<_, _>>(),
        "longest_frame": series(&|sample| Some(sample.longest_frame.as_secs_f64())),
    })))
}
