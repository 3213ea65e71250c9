//! What an instance keeps when it goes from one endpoint to another, as from a menu to a server.

use std::time::Duration;

use super::feed::Feed;
use super::resources::Resources;
use super::token::{Entropy, Tokens};
use super::travel::TravelError;
use super::travel_orders::Listening;
use super::way_back::WayBack;
use crate::limits::LogThrottle;
use crate::url::{Options, Url};
use crate::world::World;

/// All of a world that belongs to its instance.
#[derive(Default)]
pub struct CarriedState {
    resources: Resources,
    /// `None` in a new instance.
    feed: Option<Feed>,
    elapsed: Duration,
    /// Ids of this age or more are unlike all that the instance has seen.
    age: u32,
    tokens: Tokens,
    split_screen: Vec<(u8, Options)>,
    server: Option<Url>,
    way_back: WayBack,
    error: Option<TravelError>,
    log: LogThrottle,
    listening: Listening,
}

impl CarriedState {
    /// That of a new instance.
    pub fn new(entropy: Entropy) -> Self {
        let mut new = Self::default();
        new.tokens.entropy = Some(entropy);
        new
    }

    /// Says where the next endpoint listens, and by which URL it is joined.
    pub fn listening(self, listening: Listening) -> Self {
        Self { listening, ..self }
    }
}

impl World {
    /// Call it when every actor has ended.
    pub(crate) fn take_carried_state(&mut self) -> CarriedState {
        self.forget_map();
        CarriedState {
            resources: std::mem::take(&mut self.instance.resources),
            feed: Some(std::mem::replace(&mut self.instance.feed, Feed::new(false))),
            elapsed: self.instance.elapsed,
            age: self.store.unused_age(),
            tokens: std::mem::take(&mut self.instance.tokens),
            split_screen: self.players.replace_split_screen(Vec::new()),
            server: self.instance.travel.server.take(),
            way_back: std::mem::take(&mut self.instance.travel.way_back),
            error: self.instance.travel.error.take(),
            log: self.instance.travel.log.clone(),
            listening: Listening::default(),
        }
    }

    /// Call it on a new world.
    pub(crate) fn restore_carried_state(&mut self, from: CarriedState) {
        self.instance.resources = from.resources;
        self.instance.elapsed = from.elapsed;
        self.instance.tokens = from.tokens;
        if let Some(feed) = from.feed {
            self.instance.feed = feed;
        }
        self.store.start_at_age(from.age);
        self.players.replace_split_screen(from.split_screen);
        let travel = &mut self.instance.travel;
        travel.log = from.log;
        travel.server = from.server;
        travel.way_back = from.way_back;
        travel.error = from.error;
        travel.listening = from.listening;
    }
}
