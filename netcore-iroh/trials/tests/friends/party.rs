//! A host and its guests, in one loop.

use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::session::{Directory, Pending, SessionError, Sessions};
use netcore_iroh::Iroh;
use netcore_iroh_trials::{RunningService, camp};
use netcore_service::Config;

pub(crate) const FRAME: Duration = Duration::from_millis(8);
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

pub(crate) struct Party {
    pub(crate) host: GameInstance,
    pub(crate) guests: Vec<GameInstance>,
}

impl Party {
    pub(crate) fn host(game: Game) -> Self {
        let mut host = GameInstance::standalone(game);
        host.start_listening(Iroh::ADDRESS).unwrap();
        Self { host, guests: Vec::new() }
    }

    pub(crate) fn url(&self) -> String {
        self.host.join_url().unwrap()
    }

    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(40);
        while !is_so(self) {
            assert!(Instant::now() < deadline, "gave up waiting for {what}");
            self.host.tick(FRAME);
            for guest in &mut self.guests {
                guest.tick(FRAME);
            }
            std::thread::sleep(FRAME);
        }
    }

    #[track_caller]
    pub(crate) fn wait<T>(&mut self, mut pending: Pending<T>) -> Result<T, SessionError> {
        self.until("a result", |_| pending.is_finished());
        pending.try_take().unwrap()
    }

    /// Adds a guest, and runs until it is in. If it is turned away, it is dropped.
    #[track_caller]
    pub(crate) fn join(&mut self, game: Game, url: impl ToString) -> Result<(), DisconnectReason> {
        let index = self.guests.len();
        self.guests.push(GameInstance::connect(game, &url.to_string()).unwrap());
        self.until("a login's end", |party| {
            let guest = &party.guests[index];
            guest.is_connected() || guest.disconnect_reason().is_some()
        });
        let Some(reason) = self.guests[index].disconnect_reason() else { return Ok(()) };
        self.guests.pop();
        Err(reason)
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
