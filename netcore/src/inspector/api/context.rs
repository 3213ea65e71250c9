//! One request, with everything that a route needs to answer it.

use std::collections::BTreeMap;
use std::sync::Arc;

use netcore_runtime::endpoints::inspection::connection_id;
use netcore_runtime::world::ConnectionId;

use super::LastSearch;
use crate::inspector::history::{GameSample, SampleHistory};
use crate::inspector::http::{HttpError, Request};
use crate::inspector::jobs::JobQueue;
use crate::inspector::survey::{ActorSurvey, Surveyor};

pub(in crate::inspector) struct RequestContext<'a> {
    pub(in crate::inspector) request: &'a Request,
    pub(in crate::inspector) history: &'a SampleHistory,
    pub(in crate::inspector) queue: &'a JobQueue,
    pub(in crate::inspector) surveyor: &'a Surveyor,
    pub(in crate::inspector) last_search: &'a LastSearch,
}

impl RequestContext<'_> {
    pub(super) fn latest(&self) -> Result<&GameSample, HttpError> {
        self.history.latest().ok_or(HttpError::Stalled)
    }

    /// The client whose view is asked for.
    pub(super) fn viewer(&self) -> Result<Option<ConnectionId>, HttpError> {
        let number = self.request.parameter("connection")?;
        Ok(number.filter(|&number| number != 0).map(connection_id))
    }

    /// Each player's name, as the page shows it, by their number.
    pub(super) fn players(&self) -> Result<BTreeMap<u64, String>, HttpError> {
        if self.history.identity.replay.is_some() {
            return self.queue.ask(|source| source.recorded_players());
        }
        let connections = self.history.latest().into_iter().flat_map(|it| &it.connections);
        let players = connections.map(|connection| {
            let number = connection.number();
            let name = connection.name.clone().filter(|name| !name.is_empty());
            (number, name.unwrap_or_else(|| format!("Player {number}")))
        });
        Ok(players.collect())
    }

    pub(super) fn survey(&self) -> Result<Arc<ActorSurvey>, HttpError> {
        self.surveyor.survey(self.queue, self.viewer()?)
    }

    pub(super) fn type_name(&self, class: usize) -> &str {
        self.history.identity.types.get(class).map_or("?", String::as_str)
    }
}
