//! Finds the actors that match a search, and keeps those of a search by value for its further pages.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use netcore_runtime::endpoints::inspection::ActorSummary;
use netcore_runtime::world::ConnectionId;

use super::ActorSearch;
use crate::inspector::api::RequestContext;
use crate::inspector::http::HttpError;
use crate::inspector::jobs::JobQueue;

/// How many of an actor's subobjects a test of a value looks at.
const MAX_FIELDS_TESTED: usize = 16;
/// The actors that are tested between two looks at the clock.
const STRIDE: usize = 16;
const KEPT_FOR: Duration = Duration::from_secs(30);

pub(in crate::inspector::api) struct Matches {
    pub(in crate::inspector::api) actors: Vec<ActorSummary>,
    /// This field and the next two are about the whole world, not the matches.
    pub(in crate::inspector::api) total: usize,
    pub(in crate::inspector::api) is_partial: bool,
    pub(in crate::inspector::api) by_class: BTreeMap<usize, usize>,
}

#[derive(PartialEq)]
struct SearchKey {
    text: String,
    viewer: Option<ConnectionId>,
    moment: Option<Duration>,
}

struct CachedSearch {
    key: SearchKey,
    found_at: Instant,
    /// The offset of the page that was last asked for.
    offset: usize,
    matches: Arc<Matches>,
}

/// The last search by value.
#[derive(Default)]
pub(in crate::inspector) struct LastSearch(Mutex<Option<CachedSearch>>);

impl LastSearch {
    /// The kept matches, if the user has only turned to another page of them. The first page, and
    /// a page that is asked for again, are searched afresh.
    fn turn_page(&self, key: &SearchKey, offset: usize) -> Option<Arc<Matches>> {
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = cached.as_mut().filter(|cached| cached.key == *key)?;
        let is_other_page = std::mem::replace(&mut cached.offset, offset) != offset && offset > 0;
        (is_other_page && cached.found_at.elapsed() < KEPT_FOR).then(|| cached.matches.clone())
    }

    fn keep(&self, key: SearchKey, offset: usize, matches: Arc<Matches>) {
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // The reader may have turned the page meanwhile.
        let same = cached.as_ref().filter(|cached| cached.key == key);
        let offset = same.map_or(offset, |cached| cached.offset);
        *cached = Some(CachedSearch { key, found_at: Instant::now(), offset, matches });
    }
}

pub(in crate::inspector::api) fn find(
    context: &RequestContext<'_>,
    players: &BTreeMap<u64, String>,
    offset: usize,
) -> Result<Arc<Matches>, HttpError> {
    let text: String = context.request.parameter("search")?.unwrap_or_default();
    let search = ActorSearch::parse(context, players, &text)?;
    let viewer = context.viewer()?;
    if search.tests.is_empty() {
        return gather(context, context.queue, search).map(Arc::new);
    }
    let key = SearchKey { text, viewer, moment: context.queue.moment };
    if let Some(matches) = context.last_search.turn_page(&key, offset) {
        return Ok(matches);
    }
    let is_refresh = context.request.parameter::<String>("refresh")?.is_some();
    let urgent = context.queue.urgent();
    let queue = if is_refresh { context.queue } else { &urgent };
    let matches = Arc::new(gather(context, queue, search)?);
    context.last_search.keep(key, offset, matches.clone());
    Ok(matches)
}

fn gather(
    context: &RequestContext<'_>,
    queue: &JobQueue,
    search: ActorSearch,
) -> Result<Matches, HttpError> {
    let survey = context.surveyor.survey(queue, context.viewer()?)?;
    let mut matches = Matches {
        actors: survey.actors.iter().filter(|actor| search.admits(actor)).copied().collect(),
        total: survey.actors.len(),
        is_partial: survey.is_partial(),
        by_class: BTreeMap::new(),
    };
    for actor in &survey.actors {
        *matches.by_class.entry(actor.class).or_default() += 1;
    }
    // Letting go of the survey early lets the next one reuse its memory.
    drop(survey);
    if !search.tests.is_empty() {
        matches.actors = test_values(queue, search, matches.actors)?;
    }
    Ok(matches)
}

fn test_values(
    queue: &JobQueue,
    search: ActorSearch,
    candidates: Vec<ActorSummary>,
) -> Result<Vec<ActorSummary>, HttpError> {
    let passed = Vec::with_capacity(candidates.len());
    let state = (search.tests, candidates, passed);
    let (.., passed) = queue.work_through(state, |(tests, candidates, passed), source| {
        let batch = candidates.drain(candidates.len().saturating_sub(STRIDE)..);
        passed.extend(batch.filter(|actor| {
            tests.iter().all(|test| {
                let fields = source.read(actor.id, &|name| test.is_about(name), MAX_FIELDS_TESTED);
                fields.iter().any(|field| test.passes(field))
            })
        }));
        !candidates.is_empty()
    })?;
    Ok(passed)
}
