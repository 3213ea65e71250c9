//! The table of listings. One that has expired is never shown, and is removed when room is needed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use netcore::session::__protocol::{CodeEntry, Entry};
use netcore::session::{JoinCode, Listing, Search, SessionId};

use crate::Config;
use crate::codes::Codes;
use crate::origin::{Origin, Subnet};
use crate::rate_limit::{Period, RateLimit};
use crate::refusal::Refused;

struct Row {
    listing: Listing,
    code: Option<JoinCode>,
    from: Subnet,
    renewed: Instant,
}

/// What a host's join code is made from.
pub(crate) struct CodeSource<'a> {
    pub(crate) secret: &'a str,
    pub(crate) invite: String,
}

pub(crate) struct Listings {
    rows: BTreeMap<SessionId, Row>,
    expiry: Duration,
    codes: Codes,
    new_codes: RateLimit,
    wrong_codes: RateLimit,
}

impl Listings {
    pub(crate) fn new(config: &Config) -> Self {
        let each_minute = |limit, what| RateLimit::new(limit, what, Period::Minute);
        Self {
            rows: BTreeMap::new(),
            expiry: config.expiry,
            codes: Codes::new(config.max_listings),
            new_codes: each_minute(config.max_new_codes_per_minute, "new join codes"),
            wrong_codes: each_minute(config.max_wrong_codes_per_minute, "tries of a wrong code"),
        }
    }

    /// Adds a listing, or renews it, and returns its join code. One that comes from another address
    /// than before counts as new, so that it falls under that address's limit.
    pub(crate) fn put(
        &mut self,
        entry: Entry,
        source: Option<CodeSource<'_>>,
        origin: Origin,
        config: &Config,
        now: Instant,
    ) -> Result<Option<JoinCode>, Refused> {
        let Entry { id, listing } = entry;
        let from = Subnet::of(origin.ip);
        let code = source.as_ref().map(|source| self.code_for(source, origin, now)).transpose()?;
        if self.rows.get(&id).is_none_or(|row| row.from != from) {
            self.rows.remove(&id);
            self.make_room(&listing, origin, config, now)?;
            tracing::debug!(%id, from = %origin.ip, name = ?listing.name(), "listed");
        }
        self.rows.insert(id.clone(), Row { listing, code, from, renewed: now });
        if let Some((code, source)) = code.zip(source) {
            let is_in_use =
                |code, id: &SessionId| self.rows.get(id).is_some_and(|row| row.code == Some(code));
            self.codes.keep(code, id, source.invite, now, is_in_use);
        }
        Ok(code)
    }

    fn code_for(
        &mut self,
        source: &CodeSource<'_>,
        origin: Origin,
        now: Instant,
    ) -> Result<JoinCode, Refused> {
        let code = self.codes.choose(source.secret, &source.invite, now)?;
        if self.codes.get(code, now).is_none() && !origin.is_trusted {
            self.new_codes.count(Subnet::wide(origin.ip), now)?;
        }
        Ok(code)
    }

    /// The try is counted before the look-up, so that an address over its limit learns nothing.
    pub(crate) fn look_up(
        &mut self,
        code: JoinCode,
        origin: Origin,
        now: Instant,
    ) -> Result<CodeEntry, Refused> {
        let from = Subnet::wide(origin.ip);
        if !origin.is_trusted {
            self.wrong_codes.count(from, now)?;
        }
        let issued = self.codes.get(code, now).ok_or_else(|| {
            Refused::new(StatusCode::NOT_FOUND, "wrong_code", "no session has this join code")
        })?;
        let row = self.rows.get(&issued.session);
        let row = row.filter(|row| row.code == Some(code) && self.is_live(row, now));
        let row = row.ok_or_else(|| {
            Refused::new(StatusCode::GONE, "expired_code", "this join code has expired")
        })?;
        if !origin.is_trusted {
            self.wrong_codes.refund(from);
        }
        Ok(CodeEntry { invite: issued.invite.clone(), listing: row.listing.clone() })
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
