//! Which path gets which answer. `docs/reference/inspector-api.md` lists those that are promised.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::api::{self, LastSearch, RequestContext};
use super::history::SampleHistory;
use super::http::{Hosts, HttpError, Request, Response};
use super::jobs::JobQueue;
use super::survey::Surveyor;
use super::{assets, metrics};

/// What the threads that serve requests share.
pub(super) struct SiteState {
    pub(super) hosts: Hosts,
    pub(super) history: Mutex<SampleHistory>,
    queue: JobQueue,
    surveyor: Surveyor,
    last_search: LastSearch,
}

impl SiteState {
    pub(super) fn new(queue: JobQueue, is_private: bool) -> Self {
        Self {
            hosts: Hosts::new(is_private),
            history: Mutex::default(),
            queue,
            surveyor: Surveyor::default(),
            last_search: LastSearch::default(),
        }
    }

    pub(super) fn respond(&self, request: &Request) -> Response {
        self.route(request).unwrap_or_else(|refusal| {
            tracing::trace!(path = ?request.path, ?refusal, "inspector request refused");
            Response::from(refusal)
        })
    }

    fn route(&self, request: &Request) -> Result<Response, HttpError> {
        if !self.hosts.admits(&request.host) {
            return Err(HttpError::UnknownHost);
        }
        // The page's files come before the next test, as a link from another site may lead to them.
        if let Some(asset) = assets::find(&request.path) {
            return Ok(asset);
        }
        if request.is_foreign {
            return Err(HttpError::Foreign);
        }
        let history = &self.history.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if request.parameter::<String>("run")?.is_some_and(|run| run != history.identity.run) {
            return Err(HttpError::OtherRun);
        }
        let moment = history.identity.replay.as_ref().map(|_| moment(request)).transpose()?;
        let queue = &self.queue.at(moment);
        let context = &RequestContext {
            request,
            history,
            queue,
            surveyor: &self.surveyor,
            last_search: &self.last_search,
        };
        match request.path.as_str() {
            "/metrics" => Ok(metrics::expose(history)),
            "/api/v1/status" => api::status(context),
            "/api/v1/history" => api::time_series(context),
            "/api/v1/costs" => api::costs(context),
            "/api/v1/actors" => api::actors(context),
            "/api/v1/map" => api::map(context),
            "/api/v1/rollbacks" => api::rollbacks(context),
            path => match path.strip_prefix("/api/v1/actors/") {
                Some(id) => api::actor(context, id),
                None => Err(HttpError::NotFound("the inspector has no such page".into())),
            },
        }
    }
}

fn moment(request: &Request) -> Result<Duration, HttpError> {
    Duration::try_from_secs_f64(request.parameter("at")?.unwrap_or(0.0))
        .map_err(|_| HttpError::Malformed("`at` is the seconds since the replay's start".into()))
}
