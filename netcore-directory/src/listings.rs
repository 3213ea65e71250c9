//! The table of listings. One that has expired is never shown, and is removed when room is needed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use netcore::session::__protocol::Entry;
use netcore::session::{Listing, Search, SessionId};

use crate::Config;
use crate::origin::{Origin, Subnet};
use crate::refusal::Refused;

struct Row {
    listing: Listing,
    from: Subnet,
    renewed: Instant,
}

pub(crate) struct Listings {
    rows: BTreeMap<SessionId, Row>,
    expiry: Duration,
}

impl Listings {
    pub(crate) fn new(expiry: Duration) -> Self {
        Self { rows: BTreeMap::new(), expiry }
    }

    /// Adds a listing, or renews it. One that comes from another address than before counts as new,
    /// so that it falls under that address's limit.
    pub(crate) fn put(
        &mut self,
        entry: Entry,
        origin: Origin,
        config: &Config,
        now: Instant,
    ) -> Result<(), Refused> {
        let Entry { id, listing } = entry;
        let from = Subnet::of(origin.ip);
        if self.rows.get(&id).is_none_or(|row| row.from != from) {
            self.rows.remove(&id);
            self.make_room(&listing, origin, config, now)?;
            tracing::debug!(%id, from = %origin.ip, name = ?listing.name(), "listed");
        }
        self.rows.insert(id, Row { listing, from, renewed: now });
        Ok(())
    }

    fn make_room(
        &mut self,
        listing: &Listing,
        origin: Origin,
        config: &Config,
        now: Instant,
    ) -> Result<(), Refused> {
        self.rows.retain(|_, row| now.duration_since(row.renewed) < self.expiry);
        let from = Subnet::of(origin.ip);
        let own = || self.rows.iter().filter(|(_, row)| row.from == from);
        let refusal = if !origin.is_trusted && own().count() >= config.max_listings_per_address {
            let limit = config.max_listings_per_address;
            format!("this address has {limit} sessions listed; end one of them")
        } else if self.rows.len() >= config.max_listings {
            format!("the directory is full, with {} sessions; try again later", config.max_listings)
        } else {
            return Ok(());
        };

        // At a limit, a listing may replace the sender's own oldest one at the same host and port.
        // Otherwise a server that crashed and came back could be kept out by its stale listings.
        let place =
            |listing: &Listing| listing.url().map(|url| (url.host().to_owned(), url.port()));
        let earlier = own().filter(|(_, row)| place(&row.listing) == place(listing));
        let oldest = earlier.min_by_key(|(_, row)| row.renewed).map(|(id, _)| id.clone());
        self.rows.remove(&oldest.ok_or_else(|| Refused::limit(refusal))?);
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: &SessionId) {
        tracing::trace!(%id, "listing withdrawn");
        self.rows.remove(id);
    }

    pub(crate) fn get(&self, id: &SessionId, now: Instant) -> Option<Entry> {
        self.rows.get(id).filter(|row| self.is_live(row, now)).map(|row| entry(id, row))
    }

    /// Starts at a random row, so that each of too many matches is shown to some players.
    pub(crate) fn search(&self, search: &Search, now: Instant) -> Vec<Entry> {
        let start = fastrand::usize(..self.rows.len().max(1));
        let rows = self.rows.iter().skip(start).chain(self.rows.iter().take(start));
        rows.filter(|(_, row)| self.is_live(row, now) && search.matches(&row.listing))
            .take(search.max_results())
            .map(|(id, row)| entry(id, row))
            .collect()
    }

    pub(crate) fn count(&self, now: Instant) -> usize {
        self.rows.values().filter(|row| self.is_live(row, now)).count()
    }

    fn is_live(&self, row: &Row, now: Instant) -> bool {
        now.duration_since(row.renewed) < self.expiry
    }
}

fn entry(id: &SessionId, row: &Row) -> Entry {
    Entry { id: id.clone(), listing: row.listing.clone() }
}
