//! The method of `Game` that keeps the server's clock on clients.

use netcore_runtime::world::{Subobject, World};

use super::Game;
use crate::clock::ClockExchange;

impl Game {
    /// Keeps [`server_time`](crate::ServerClock::server_time) right on clients, for one small call
    /// each way a second. What needs the clock, such as interpolation, turns it on by itself.
    ///
    /// ```
    /// use std::time::Duration;
    /// use netcore::prelude::*;
    /// use netcore::sim::{Link, Sim};
    ///
    /// let mut sim = Sim::dedicated(Game::new("timed").server_clock(), 1);
    /// sim.run_for(Duration::from_secs(60));
    /// let client = sim.connect(Link::perfect().latency(Duration::from_millis(200)));
    /// sim.run_for(Duration::from_secs(5));
    ///
    /// let error = sim.client(client).server_time().abs_diff(sim.server().server_time());
    /// assert!(error < Sim::FRAME);
    /// ```
    pub fn server_clock(self) -> Self {
        self.with_controller_part(|world| ClockExchange::starting_at(world.elapsed()))
    }

    /// Gives each remote player's controller a subobject, unless that is arranged already.
    pub(crate) fn with_controller_part<T: Subobject>(self, make: fn(&World) -> T) -> Self {
        if self.schema().get::<T>().is_some() {
            return self;
        }
        self.subobject::<T>().on_join(move |world, controller| {
            let is_remote = world.owning_connection(controller).is_some();
            if is_remote && world.subobject::<T>(controller).is_none() {
                world.add_subobject(controller, make(world));
            }
        })
    }
}
