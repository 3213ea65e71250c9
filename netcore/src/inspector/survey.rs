//! Gathers every actor, a few in each frame. Searching and sorting are left to the request's thread.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use netcore_runtime::endpoints::inspection::ActorSummary;
use netcore_runtime::world::ConnectionId;

use super::http::HttpError;
use super::jobs::JobQueue;

/// A larger world is cut off here.
const MAX_ACTORS: usize = 250_000;
/// The places visited between two looks at the clock.
const STRIDE: usize = 256;

pub(super) struct ActorSurvey {
    pub(super) actors: Vec<ActorSummary>,
    viewer: Option<ConnectionId>,
    next: usize,
    places: usize,
}

impl ActorSurvey {
    pub(super) fn is_partial(&self) -> bool {
        self.next < self.places
    }
}

/// Runs one survey at a time, and keeps the last.
#[derive(Default)]
pub(super) struct Surveyor(Mutex<Option<SurveyOutcome>>);

struct SurveyOutcome {
    moment: Option<Duration>,
    started: Instant,
    ended: Instant,
    survey: Result<Arc<ActorSurvey>, HttpError>,
}

impl Surveyor {
    /// Requests that waited together share one survey, or one refusal.
    pub(super) fn survey(
        &self,
        queue: &JobQueue,
        viewer: Option<ConnectionId>,
    ) -> Result<Arc<ActorSurvey>, HttpError> {
        let asked = Instant::now();
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let actors = match last.take() {
            Some(outcome) if outcome.moment == queue.moment && outcome.answers(asked, viewer) => {
                return last.insert(outcome).survey.clone();
            }
            // The last survey's buffer is reused, as writing to it again causes no page faults.
            Some(SurveyOutcome { survey: Ok(survey), .. }) => {
                Arc::try_unwrap(survey).map_or_else(|shared| shared.actors.clone(), |it| it.actors)
            }
            _ => Vec::new(),
        };
        let started = Instant::now();
        let survey = gather(queue, viewer, actors).map(Arc::new);
        last.insert(SurveyOutcome { moment: queue.moment, started, ended: Instant::now(), survey })
            .survey
            .clone()
    }
}

impl SurveyOutcome {
    /// Whether a request that came at `asked` can take this outcome. A survey must have started
    /// after the request, so that it is not stale.
    fn answers(&self, asked: Instant, viewer: Option<ConnectionId>) -> bool {
        match &self.survey {
            Ok(survey) => self.started > asked && survey.viewer == viewer,
            Err(_) => self.ended > asked,
        }
    }
}

fn gather(
    queue: &JobQueue,
    viewer: Option<ConnectionId>,
    mut actors: Vec<ActorSummary>,
) -> Result<ActorSurvey, HttpError> {
    actors.clear();
    // All the room is reserved here, as growing would copy the list on the game's thread. Pages that
    // stay untouched take no memory.
    actors.reserve_exact(MAX_ACTORS + STRIDE);
    queue.work_through(ActorSurvey { actors, viewer, next: 0, places: 0 }, |survey, source| {
        let places = survey.next..survey.next + STRIDE;
        survey.next = places.end;
        survey.places = source.survey(places, survey.viewer, &mut survey.actors);
        survey.is_partial() && survey.actors.len() < MAX_ACTORS
    })
}
