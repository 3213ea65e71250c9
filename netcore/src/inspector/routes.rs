//! Which path gets which answer. `docs/reference/inspector-api.md` lists those that are promised.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::api::{self, Inquiry, LastSearch};
use super::chronicle::Chronicle;
use super::desk::Queue;
use super::http::{Hosts, Refusal, Request, Response};
use super::survey::Surveyor;
use super::{assets, metrics};

/// What the threads that serve requests share.
pub(super) struct Site {
    pub(super) hosts: Hosts,
    pub(super) chronicle: Mutex<Chronicle>,
    queue: Queue,
    surveyor: Surveyor,
    last_search: LastSearch,
}

impl Site {
    pub(super) fn new(queue: Queue, is_private: bool) -> Self {
        let (chronicle, surveyor) = Default::default();
        Self {
            hosts: Hosts::new(is_private),
            chronicle,
            queue,
            surveyor,
            last_search: LastSearch::default(),
        }
    }

    pub(super) fn respond(&self, request: &Request) -> Response {
        self.route(request).unwrap_or_else(Response::from)
    }

    fn route(&self, request: &Request) -> Result<Response, Refusal> {
        if !self.hosts.admits(&request.host) {
            return Err(Refusal::UnknownHost);
        }
        // A link from another site may lead to the page.
        if let Some(asset) = assets::find(&request.path) {
            return Ok(asset);
        }
        if request.is_foreign {
            return Err(Refusal::Foreign);
        }
        let chronicle = &self.chronicle.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if request.parameter::<String>("run")?.is_some_and(|run| run != chronicle.identity.run) {
            return Err(Refusal::OtherRun);
        }
        let moment = chronicle.identity.replay.as_ref().map(|_| moment(request)).transpose()?;
        let queue = &self.queue.at(moment);
        let inquiry = &Inquiry {
            request,
            chronicle,
            queue,
            surveyor: &self.surveyor,
            last_search: &self.last_search,
        };
        match request.path.as_str() {
            "/metrics" => Ok(metrics::expose(chronicle)),
            "/api/v1/status" => api::status(inquiry),
            "/api/v1/history" => api::history(inquiry),
            "/api/v1/costs" => api::costs(inquiry),
            "/api/v1/actors" => api::actors(inquiry),
            "/api/v1/map" => api::map(inquiry),
            path => match path.strip_prefix("/api/v1/actors/") {
                Some(id) => api::actor(inquiry, id),
                None => Err(Refusal::NotFound("the inspector has no such page".into())),
            },
        }
    }
}

fn moment(request: &Request) -> Result<Duration, Refusal> {
    Duration::try_from_secs_f64(request.parameter("at")?.unwrap_or(0.0))
        .map_err(|_| Refusal::Malformed("`at` is the seconds since the replay's start".into()))
}
