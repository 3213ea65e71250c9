//! What an instance keeps when it goes from one endpoint to another, as from a menu to a server.

use std::net::SocketAddr;
use std::time::Duration;

use super::resources::Resources;
use super::token::Tokens;
use super::{Entropy, Feed, TravelError, World};
use crate::limits::LogThrottle;
use crate::url::{Options, Url};

/// All of a world that belongs to its instance.
#[derive(Default)]
pub struct CarriedState {
    resources: Resources,
    /// `None` in a new instance.
    feed: Option<Feed>,
    elapsed: Duration,
    /// From which on ids are unlike all that the instance has seen.
    age: u32,
    tokens: Tokens,
    party: Vec<(u8, Options)>,
    server: Option<Url>,
    error: Option<TravelError>,
    log: LogThrottle,
    listening: (Option<SocketAddr>, Option<Url>),
}

impl CarriedState {
    /// That of a new instance.
    pub fn new(entropy: Entropy) -> Self {
        let mut new = Self::default();
        new.tokens.entropy = Some(entropy);
        new
    }

    /// Says where the heir listens, and by which URL it is joined.
    pub fn listening(self, address: Option<SocketAddr>, url: Option<Url>) -> Self {
        Self { listening: (address, url), ..self }
    }
}

impl World {
    /// Call it when every actor has ended.
    pub(crate) fn take_carried_state(&mut self) -> CarriedState {
        self.forget_map();
        CarriedState {
            resources: std::mem::take(&mut self.resources),
            feed: Some(std::mem::replace(&mut self.feed, Feed::new(false))),
            elapsed: self.elapsed,
            age: self.objects.unused_age(),
            tokens: std::mem::take(&mut self.tokens),
            party: std::mem::take(&mut self.seats.party),
            server: self.journey.server.take(),
            error: self.journey.error.take(),
            log: self.journey.log.clone(),
            listening: (None, None),
        }
    }

    /// Call it on a new world.
    pub(crate) fn restore_carried_state(&mut self, from: CarriedState) {
        self.resources = from.resources;
        self.elapsed = from.elapsed;
        self.tokens = from.tokens;
        if let Some(feed) = from.feed {
            self.feed = feed;
        }
        self.objects.start_at_age(from.age);
        self.seats.party = from.party;
        let journey = &mut self.journey;
        journey.log = from.log;
        journey.server = from.server;
        journey.error = from.error;
        journey.listening = from.listening;
    }
}
