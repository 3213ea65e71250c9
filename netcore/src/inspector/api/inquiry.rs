//! One request, with all that may answer it.

use std::sync::Arc;

use netcore_runtime::endpoints::inspection::connection_id;

use crate::ConnectionId;
use crate::inspector::chronicle::{Chronicle, Sample};
use crate::inspector::desk::Queue;
use crate::inspector::http::{Refusal, Request};
use crate::inspector::survey::{Survey, Surveyor};

pub(in crate::inspector) struct Inquiry<'a> {
    pub(in crate::inspector) request: &'a Request,
    pub(in crate::inspector) chronicle: &'a Chronicle,
    pub(in crate::inspector) queue: &'a Queue,
    pub(in crate::inspector) surveyor: &'a Surveyor,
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

    pub(super) fn survey(&self) -> Result<Arc<Survey>, Refusal> {
        self.surveyor.survey(self.queue, self.viewer()?)
    }

    pub(super) fn type_name(&self, class: usize) -> &str {
        self.chronicle.identity.types.get(class).map_or("?", String::as_str)
    }
}
