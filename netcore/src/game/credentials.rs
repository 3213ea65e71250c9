//! The method of `Game` that gives a client its credentials.

use std::sync::Arc;

use netcore_runtime::endpoints::CredentialRequest;
use netcore_runtime::world::World;

use super::Game;

impl Game {
    /// Runs on a client for each login of each of its players, however it came to connect. What it
    /// sends is the server's [`Applicant::credential`](crate::Applicant::credential). netcore keeps
    /// none, so each may be good for one use only.
    ///
    /// The [request](CredentialRequest) names the server, and can be answered later. Clients and
    /// servers need not agree on calling this.
    ///
    /// ```
    /// use netcore::prelude::*;
    /// use netcore::sim::{Link, Sim};
    ///
    /// struct Club;
    ///
    /// impl GameMode for Club {
    ///     fn pre_login(&mut self, _: &mut World, applicant: &Applicant) -> Admission {
    ///         match applicant.credential.as_ref().and_then(Credential::as_str) {
    ///             Some("golden") => Admission::accept(),
    ///             _ => Admission::refuse("bring a ticket"),
    ///         }
    ///     }
    /// }
    ///
    /// // A simulated server has no key. Compare a real one's too, as in `url.bare() == trusted`.
    /// let game = Game::new("club").mode(|| Club).credentials(|_, request| match request.server() {
    ///     Some(url) if url.host() == "10.0.0.1" => request.send("golden"),
    ///     _ => request.skip(),
    /// });
    /// let mut sim = Sim::dedicated(game, 1);
    /// let client = sim.connect(Link::perfect());
    /// sim.settle();
    /// assert!(sim.client(client).local_controller().is_some());
    /// ```
    pub fn credentials(
        mut self,
        provide: impl Fn(&mut World, CredentialRequest) + Send + Sync + 'static,
    ) -> Self {
        self.setup.credentials = Some(Arc::new(provide));
        self
    }
}
