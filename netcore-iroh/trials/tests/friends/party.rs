//! A host and its guests over iroh, in the loop that the tests of the other transports use.

#[path = "../../../../tests/reach/party.rs"]
mod shared;

use netcore::prelude::*;
use netcore::session::{Directory, Pending, SessionError, Sessions};
use netcore_iroh::Iroh;
use netcore_iroh_trials::{RunningService, camp};
use netcore_service::Config;

pub(crate) use self::shared::Party;

pub(crate) const DIRECT: &str = "iroh";
pub(crate) const RELAYED: &str = "iroh, relayed";

/// A service without TLS, and the network that uses it.
pub(crate) fn service() -> (RunningService, Iroh) {
    let service = RunningService::start(Config::default());
    let iroh = Iroh::new(&service.url).unwrap();
    (service, iroh)
}

pub(crate) fn game(iroh: &Iroh) -> Game {
    camp::game().network(Iroh::NAME, iroh.clone())
}

pub(crate) fn sessions(service: &RunningService) -> Sessions {
    Sessions::new(&camp::game(), Directory::new(&service.url).unwrap())
}

impl Party {
    pub(crate) fn host(game: Game) -> Self {
        let mut host = GameInstance::standalone(game);
        host.start_listening(Iroh::ADDRESS).unwrap();
        Self::around(host)
    }

    pub(crate) fn url(&self) -> String {
        self.host.join_url().unwrap()
    }

    #[track_caller]
    pub(crate) fn wait<T>(&mut self, mut pending: Pending<T>) -> Result<T, SessionError> {
        self.until("a result", |_| pending.is_finished());
        pending.try_take().unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_all_see_a_change(&mut self) {
        camp::wind_clock(self.host.world());
        let frame = camp::read_clock(self.host.world());
        self.until("the clock", |party| {
            party.guests.iter().all(|guest| camp::read_clock(guest.world_ref()) == frame)
        });
    }
}
