//! Gathers every actor, a few in each frame. Searching and sorting are left to the request's thread.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use netcore_runtime::endpoints::inspection::Sighting;
use netcore_runtime::world::ConnectionId;

use super::desk::Queue;
use super::http::Refusal;

/// A larger world is cut off here.
const MAX_ACTORS: usize = 250_000;
/// The places visited between two looks at the clock.
const STRIDE: usize = 256;

pub(super) struct Survey {
    pub(super) actors: Vec<Sighting>,
    viewer: Option<ConnectionId>,
    next: usize,
    places: usize,
}

impl Survey {
    pub(super) fn is_partial(&self) -> bool {
        self.next < self.places
    }
}

/// Takes one survey at a time.
#[derive(Default)]
pub(super) struct Surveyor(Mutex<Option<Outcome>>);

struct Outcome {
    moment: Option<Duration>,
    started: Instant,
    ended: Instant,
    survey: Result<Arc<Survey>, Refusal>,
}

impl Surveyor {
    /// Requests that waited together share one survey, or one refusal.
    pub(super) fn survey(
        &self,
        queue: &Queue,
        viewer: Option<ConnectionId>,
    ) -> Result<Arc<Survey>, Refusal> {
        let asked = Instant::now();
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let actors = match last.take() {
            Some(outcome) if outcome.moment == queue.moment && outcome.answers(asked, viewer) => {
                return last.insert(outcome).survey.clone();
            }
            // Memory that has been written to before costs the game no page faults.
            Some(Outcome { survey: Ok(survey), .. }) => {
                Arc::try_unwrap(survey).map_or_else(|shared| shared.actors.clone(), |it| it.actors)
            }
            _ => Vec::new(),
        };
        let started = Instant::now();
        let survey = gather(queue, viewer, actors).map(Arc::new);
        last.insert(Outcome { moment: queue.moment, started, ended: Instant::now(), survey })
            .survey
            .clone()
    }
}

impl Outcome {
    fn answers(&self, asked: Instant, viewer: Option<ConnectionId>) -> bool {
        match &self.survey {
            Ok(survey) => self.started > asked && survey.viewer == viewer,
            Err(_) => self.ended > asked,
        }
    }
}

fn gather(
    queue: &Queue,
    viewer: Option<ConnectionId>,
    mut actors: Vec<Sighting>,
) -> Result<Survey, Refusal> {
    actors.clear();
    // Growing would copy it on the game's thread. Pages that stay untouched take no memory.
    actors.reserve_exact(MAX_ACTORS + STRIDE);
    queue.work_through(Survey { actors, viewer, next: 0, places: 0 }, |survey, subject| {
        let places = survey.next..survey.next + STRIDE;
        survey.next = places.end;
        survey.places = subject.survey(places, survey.viewer, &mut survey.actors);
        survey.is_partial() && survey.actors.len() < MAX_ACTORS
    })
}
