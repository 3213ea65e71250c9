//! What a player looks for, and what is found.

use std::cmp::Ordering;
use std::fmt::Display;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::text::clean_name;
use super::{Listing, SessionError, SessionId};

const DEFAULT_RESULTS: usize = 50;
const MAX_RESULTS: usize = 100;
const MAX_FILTERS: usize = 16;
/// Of all filters' keys and values together.
const MAX_FILTER_BYTES: usize = 1024;

/// How a filter compares a session's property with its value.
///
/// Two numbers compare as numbers. Other text is only equal or not, and a session without the
/// property passes only `NotEqual`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Compare {
    /// `property == value`
    Equal,
    /// `property != value`
    NotEqual,
    /// `property < value`
    Less,
    /// `property <= value`
    LessOrEqual,
    /// `property > value`
    Greater,
    /// `property >= value`
    GreaterOrEqual,
}

impl Compare {
    fn holds(self, property: Option<&str>, value: &str) -> bool {
        let order = property.and_then(|property| numeric_order(property, value));
        let is_equal = property == Some(value) || order.is_some_and(Ordering::is_eq);
        match self {
            Self::Equal => is_equal,
            Self::NotEqual => !is_equal,
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }
}

fn lower_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

/// Whole numbers are compared exactly, as two 64-bit ids can be the same float.
fn numeric_order(left: &str, right: &str) -> Option<Ordering> {
    if let (Ok(left), Ok(right)) = (left.parse::<i128>(), right.parse::<i128>()) {
        return Some(left.cmp(&right));
    }
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    number(left)?.partial_cmp(&number(right)?)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Filter {
    key: String,
    compare: Compare,
    value: String,
}

/// Which sessions to find. By default, up to 50 advertised ones of the same game that this
/// version can join.
///
/// ```
/// use netcore::session::{Compare, Search};
///
/// let search = Search::new()
///     .free_slots(2)
///     .filter("mode", Compare::Equal, "flags")
///     .filter("skill", Compare::LessOrEqual, 1200);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Search {
    game: Option<String>,
    build_id: Option<String>,
    map: Option<String>,
    dedicated: Option<bool>,
    free_slots: u32,
    filters: Vec<Filter>,
    limit: Option<usize>,
    #[serde(skip)]
    any_game: bool,
    #[serde(skip)]
    any_build: bool,
}

impl Search {
    /// A search with no filter.
    pub fn new() -> Self {
        Self::default()
    }

    /// At most this many results. A limit above 100 counts as 100.
    pub fn limit(mut self, results: usize) -> Self {
        self.limit = Some(results);
        self
    }

    /// Only sessions with at least this many free public slots.
    pub fn free_slots(mut self, slots: u32) -> Self {
        self.free_slots = slots;
        self
    }

    /// Only sessions on this map, in any letter case.
    pub fn map(mut self, map: &str) -> Self {
        self.map = Some(clean_name(map));
        self
    }

    /// Only dedicated servers, or only listen servers.
    pub fn dedicated(mut self, dedicated: bool) -> Self {
        self.dedicated = Some(dedicated);
        self
    }

    /// Only sessions whose property `key` compares so with `value`. A search has at most 16 filters,
    /// of 1,024 bytes together.
    pub fn filter(mut self, key: &str, compare: Compare, value: impl Display) -> Self {
        self.filters.push(Filter { key: key.to_owned(), compare, value: value.to_string() });
        self
    }

    /// Only sessions that this build can join, in place of the game's version.
    pub fn build_id(mut self, build_id: &str) -> Self {
        self.build_id = Some(clean_name(build_id));
        self
    }

    /// Sessions of other builds too, to show players that they need an update.
    pub fn any_build(mut self) -> Self {
        self.any_build = true;
        self
    }

    /// Sessions of every game and build, for a tool.
    pub fn any_game(mut self) -> Self {
        self.any_game = true;
        self.any_build()
    }

    /// For a backend: the most results that it may give.
    pub fn max_results(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_RESULTS).min(MAX_RESULTS)
    }

    /// For a backend: whether a listing is advertised, and passes every filter.
    pub fn matches(&self, listing: &Listing) -> bool {
        listing.is_advertised()
            && self.game.as_ref().is_none_or(|game| game == listing.game())
            && self.build_id.as_ref().is_none_or(|build| listing.accepts(build))
            && self.map.as_ref().is_none_or(|map| lower_case(map).eq(lower_case(listing.map())))
            && self.dedicated.is_none_or(|dedicated| dedicated == listing.is_dedicated())
            && listing.free_slots() >= self.free_slots
            && (self.filters.iter())
                .all(|filter| filter.compare.holds(listing.property(&filter.key), &filter.value))
    }

    /// For a service that reads searches from the network: whether this one is within the limits.
    ///
    /// # Errors
    /// If it has too many filters, or too long ones.
    pub fn check(&self) -> Result<(), SessionError> {
        let count = self.filters.len();
        let bytes: usize = self.filters.iter().map(|one| one.key.len() + one.value.len()).sum();
        if count > MAX_FILTERS || bytes > MAX_FILTER_BYTES {
            return Err(SessionError::Invalid(format!(
                "the search has {count} filters of {bytes} bytes; keep to {MAX_FILTERS} filters \
                 and {MAX_FILTER_BYTES} bytes"
            )));
        }
        Ok(())
    }

    pub(super) fn made_by(mut self, game: &str, build_id: &str) -> Self {
        self.game = self.game.or_else(|| (!self.any_game).then(|| game.to_owned()));
        self.build_id = self.build_id.or_else(|| (!self.any_build).then(|| build_id.to_owned()));
        self
    }
}

/// One result of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundSession {
    id: SessionId,
    listing: Listing,
    ping: Option<Duration>,
}

impl FoundSession {
    /// For a backend: a result.
    pub fn new(id: SessionId, listing: Listing, ping: Option<Duration>) -> Self {
        Self { id, listing, ping }
    }

    /// What its backend calls it.
    pub fn id(&self) -> &SessionId {
        &self.id
    }

    /// Its name, map, players, free slots and properties, as they were at the search.
    pub fn listing(&self) -> &Listing {
        &self.listing
    }

    /// The round trip to its host. `None` if the host did not answer, or was not asked.
    pub fn ping(&self) -> Option<Duration> {
        self.ping
    }
}
