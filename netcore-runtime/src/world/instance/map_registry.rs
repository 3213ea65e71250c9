//! A game's maps by name, and what a URL means in that game.

use std::sync::Arc;

use super::travel::{Travel, TravelError};
use crate::url;
use crate::url::{KEY, Options, TOKEN, Url, UrlError, VIA};

/// A map of this game, with the options to start it with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Destination {
    pub(crate) map: String,
    pub(crate) options: Options,
    pub(super) is_seamless: bool,
}

impl Destination {
    /// Whether a standalone game is to get there by seamless travel, and start listening.
    pub fn is_seamless(&self) -> bool {
        self.is_seamless
    }

    /// The value of `?listen`: where to listen, or `""` for the usual place.
    pub fn listen(&self) -> Option<&str> {
        self.options.get("listen")
    }
}

/// A travel that drops every connection.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Departure {
    /// To a map on this machine.
    Host(Destination),
    /// To a server.
    Join(Url),
}

type Check = dyn Fn(&str, &Options) -> Result<(), String> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct MapRegistry {
    /// Empty in a game without maps, whose one map has the empty name.
    pub(crate) maps: Vec<String>,
    pub(crate) default_map: String,
    pub(crate) check: Option<Arc<Check>>,
    /// Why this build can start no map of its own.
    pub(crate) cannot_host: Option<TravelError>,
}

/// Where an instance is, which a URL may leave unsaid.
#[derive(Clone, Copy)]
pub(super) struct Here<'a> {
    pub(super) map: &'a str,
    pub(super) server: Option<&'a Url>,
    pub(super) options: &'a Options,
}

/// Case and the slashes around a name make no difference.
pub(crate) fn is_same_map(a: &str, b: &str) -> bool {
    a.trim_matches('/').to_lowercase() == b.trim_matches('/').to_lowercase()
}

impl MapRegistry {
    fn find(&self, name: &str) -> Option<&String> {
        self.maps.iter().find(|known| is_same_map(known, name))
    }

    /// The one map whose name ends in `/name`, as `Lobby` is short for `/Game/Maps/Lobby`.
    fn find_by_short_name(&self, name: &str) -> Option<&String> {
        let mut found = self.maps.iter().filter(|known| {
            known
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .is_some_and(|last| is_same_map(last, name))
        });
        found.next().filter(|_| found.next().is_none())
    }

    /// The default map, with `?closed` if the instance is there because it lost its last.
    pub(crate) fn home(&self, is_closed: bool) -> Destination {
        let options = if is_closed { "closed".parse().ok() } else { None };
        let options = options.unwrap_or_default();
        Destination { map: self.default_map.clone(), options, is_seamless: false }
    }

    pub(crate) fn first_departure(&self, url: &str) -> Result<Departure, TravelError> {
        let here = Here { map: &self.default_map, server: None, options: &Options::default() };
        self.departure(&Travel::to(url), here)
    }

    pub(crate) fn first_destination(&self, url: &str) -> Result<Destination, TravelError> {
        let here = Here { map: &self.default_map, server: None, options: &Options::default() };
        self.destination(&Travel::to(url), here)
    }

    pub(super) fn departure(
        &self,
        travel: &Travel,
        here: Here<'_>,
    ) -> Result<Departure, TravelError> {
        let (place, options) = url::split(&travel.url)?;
        let names_map = url::parse_map(place).ok().flatten().and_then(|name| self.find(&name));
        let mut url: Url = match (place.trim(), here.server) {
            ("", _) if travel.url.trim().is_empty() => return Err(UrlError::NoHost.into()),
            ("", Some(server)) => format!("{}?{options}", server.bare()).parse()?,
            (place, _) if place.is_empty() || place.starts_with('/') || names_map.is_some() => {
                return self.destination(travel, here).map(Departure::Host);
            }
            _ => travel.url.parse()?,
        };
        url.options = merge(travel, here, url.options)?;
        Ok(Departure::Join(url.to_string().parse()?))
    }

    pub(super) fn destination(
        &self,
        travel: &Travel,
        here: Here<'_>,
    ) -> Result<Destination, TravelError> {
        if let Some(error) = &self.cannot_host {
            return Err(error.clone());
        }
        let (place, options) = url::split(&travel.url)?;
        let map = match url::parse_map(place.strip_prefix('/').unwrap_or(place))? {
            None if place.starts_with('/') => &self.default_map,
            None => here.map,
            Some(name) => match self.find(&name).or_else(|| self.find_by_short_name(&name)) {
                Some(map) => map,
                None => {
                    let name = url::hide_secrets(&name);
                    return Err(TravelError::UnknownMap { name, known: self.maps.clone() });
                }
            },
        };
        let options = merge(travel, here, options.parse()?)?.without_credentials();
        if let Some(check) = &self.check {
            check(map, &options).map_err(TravelError::Refused)?;
        }
        Ok(Destination { map: map.to_owned(), options, is_seamless: false })
    }
}

fn merge(travel: &Travel, here: Here<'_>, new: Options) -> Result<Options, UrlError> {
    if !travel.is_relative {
        return Ok(new);
    }
    let mut kept = here.options.clone();
    for name in [KEY, TOKEN, VIA, "listen", "closed"] {
        kept.remove(name);
    }
    new.iter().try_fold(kept, |kept, (name, value)| kept.with(name, value))
}
