//! One request, with all that may answer it.

use std::collections::BTreeMap;
use std::sync::Arc;

use netcore_runtime::endpoints::inspection::connection_id;
use netcore_runtime::world::ConnectionId;

use super::LastSearch;
use crate::inspector::chronicle::{Chronicle, Sample};
use crate::inspector::desk::Queue;
use crate::inspector::http::{Refusal, Request};
use crate::inspector::survey::{Survey, Surveyor};

pub(in crate::inspector) struct Inquiry<'a> {
    pub(in crate::inspector) request: &'a Request,
    pub(in crate::inspector) chronicle: &'a Chronicle,
    pub(in crate::inspector) queue: &'a Queue,
    pub(in crate::inspector) surveyor: &'a Surveyor,
    pub(in crate::inspector) last_search: &'a LastSearch,
}

impl Inquiry<'_> {
    pub(super) fn latest(&self) -> Result<&Sample, Refusal> {
        self.chronicle.latest().ok_or(Refusal::Stalled)
    }

    /// The client whose view is asked for.
    pub(super) fn viewer(&self) -> Result<Option<ConnectionId>, Refusal> {
        let number = self.request.parameter("connection")?;
        Ok(number.filter(|&number| number != 0).map(connection_id))
    }

    /// Each player's name, as the page shows it, by their number.
    pub(super) fn players(&self) -> Result<BTreeMap<u64, String>, Refusal> {
        if self.chronicle.identity.replay.is_some() {
            return self.queue.ask(|subject| subject.recorded_players());
        }
        let connections = self.chronicle.latest().into_iter().flat_map(|it| &it.connections);
        let players = connections.map(|connection| {
            let number = connection.number();
            let name = connection.name.clone().filter(|name| !name.is_empty());
            (number, name.unwrap_or_else(|| format!("Player {number}")))
        });
        Ok(players.collect())
    }

    pub(super) fn survey(&self) -> Result<Arc<Survey>, Refusal> {
        self.surveyor.survey(self.queue, self.viewer()?)
    }

    pub(super) fn type_name(&self, class: usize) -> &str {
        self.chronicle.identity.types.get(class).map_or("?", String::as_str)
    }
}
