//! Finds the actors that match a search, and keeps those of a search by value for its further pages.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use netcore_runtime::endpoints::inspection::Sighting;
use netcore_runtime::world::ConnectionId;

use super::Inquiry;
use super::search::Search;
use crate::inspector::desk::Queue;
use crate::inspector::http::Refusal;

/// How many of an actor's subobjects a test of a value looks at.
const MAX_FIELDS_TESTED: usize = 16;
/// The actors that are tested between two looks at the clock.
const STRIDE: usize = 16;
const KEPT_FOR: Duration = Duration::from_secs(30);

pub(super) struct Matches {
    pub(super) actors: Vec<Sighting>,
    /// The rest is about the whole world.
    pub(super) total: usize,
    pub(super) is_partial: bool,
    pub(super) by_class: BTreeMap<usize, usize>,
}

#[derive(PartialEq)]
struct Question {
    text: String,
    viewer: Option<ConnectionId>,
    moment: Option<Duration>,
}

struct Kept {
    question: Question,
    found_at: Instant,
    /// Of the page that was last asked for.
    offset: usize,
    matches: Arc<Matches>,
}

/// The last search by value.
#[derive(Default)]
pub(in crate::inspector) struct LastSearch(Mutex<Option<Kept>>);

impl LastSearch {
    /// The first page, and a page that is asked for again, are searched afresh.
    fn turn_page(&self, question: &Question, offset: usize) -> Option<Arc<Matches>> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = kept.as_mut().filter(|kept| kept.question == *question)?;
        let is_other_page = std::mem::replace(&mut kept.offset, offset) != offset && offset > 0;
        (is_other_page && kept.found_at.elapsed() < KEPT_FOR).then(|| kept.matches.clone())
    }

    fn keep(&self, question: Question, offset: usize, matches: Arc<Matches>) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // The reader may have turned the page meanwhile.
        let same = kept.as_ref().filter(|kept| kept.question == question);
        let offset = same.map_or(offset, |kept| kept.offset);
        *kept = Some(Kept { question, found_at: Instant::now(), offset, matches });
    }
}

pub(super) fn find(
    inquiry: &Inquiry<'_>,
    players: &BTreeMap<u64, String>,
    offset: usize,
) -> Result<Arc<Matches>, Refusal> {
    let text: String = inquiry.request.parameter("search")?.unwrap_or_default();
    let search = Search::parse(inquiry, players, &text)?;
    let viewer = inquiry.viewer()?;
    if search.tests.is_empty() {
        return gather(inquiry, inquiry.queue, search).map(Arc::new);
    }
    let question = Question { text, viewer, moment: inquiry.queue.moment };
    if let Some(matches) = inquiry.last_search.turn_page(&question, offset) {
        return Ok(matches);
    }
    let is_refresh = inquiry.request.parameter::<String>("refresh")?.is_some();
    let hurried = inquiry.queue.hurried();
    let queue = if is_refresh { inquiry.queue } else { &hurried };
    let matches = Arc::new(gather(inquiry, queue, search)?);
    inquiry.last_search.keep(question, offset, matches.clone());
    Ok(matches)
}

fn gather(inquiry: &Inquiry<'_>, queue: &Queue, search: Search) -> Result<Matches, Refusal> {
    let survey = inquiry.surveyor.survey(queue, inquiry.viewer()?)?;
    let mut matches = Matches {
        actors: survey.actors.iter().filter(|actor| search.admits(actor)).copied().collect(),
        total: survey.actors.len(),
        is_partial: survey.is_partial(),
        by_class: BTreeMap::new(),
    };
    for actor in &survey.actors {
        *matches.by_class.entry(actor.class).or_default() += 1;
    }
    // The next survey reuses its memory.
    drop(survey);
    if !search.tests.is_empty() {
        matches.actors = test_values(queue, search, matches.actors)?;
    }
    Ok(matches)
}

fn test_values(
    queue: &Queue,
    search: Search,
    candidates: Vec<Sighting>,
) -> Result<Vec<Sighting>, Refusal> {
    let passed = Vec::with_capacity(candidates.len());
    let state = (search.tests, candidates, passed);
    let (.., passed) = queue.work_through(state, |(tests, candidates, passed), subject| {
        let batch = candidates.drain(candidates.len().saturating_sub(STRIDE)..);
        passed.extend(batch.filter(|actor| {
            tests.iter().all(|test| {
                let fields = subject.read(actor.id, &|name| test.is_about(name), MAX_FIELDS_TESTED);
                fields.iter().any(|field| test.passes(field))
            })
        }));
        !candidates.is_empty()
    })?;
    Ok(passed)
}
