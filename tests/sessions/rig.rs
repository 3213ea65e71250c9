//! Real instances on loopback around one service, ticked as a plain game loop would.

use std::time::{Duration, Instant};

use netcore::Url;
use netcore::prelude::*;
use netcore::session::{
    FoundSession, Pending, Search, SessionBackend, SessionError, SessionSettings, Sessions,
};

use crate::services::Service;

const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct Rig<S> {
    machines: Vec<Option<GameInstance>>,
    pub(crate) service: S,
    pub(crate) game: Game,
}

/// One of a rig's instances, with its sessions.
pub(crate) struct Machine {
    index: usize,
    pub(crate) sessions: Sessions,
}

impl<S: Service> Rig<S> {
    pub(crate) fn new() -> Self {
        Self::around(S::start())
    }

    pub(crate) fn around(service: S) -> Self {
        Self { machines: Vec::new(), service, game: Game::new("heroes").version("1.0") }
    }

    /// Sessions with no instance.
    pub(crate) fn browser(&self) -> Sessions {
        Sessions::new(&self.game, self.service.backend())
    }

    pub(crate) fn add(&mut self, mut instance: GameInstance, sessions: Sessions) -> Machine {
        instance.set_sessions(&sessions);
        self.machines.push(Some(instance));
        Machine { index: self.machines.len() - 1, sessions }
    }

    pub(crate) fn server_on(&mut self, backend: impl SessionBackend) -> Machine {
        let server = GameInstance::dedicated(self.game.clone(), "127.0.0.1:0").unwrap();
        self.add(server, Sessions::new(&self.game, backend))
    }

    pub(crate) fn server(&mut self) -> Machine {
        self.server_on(self.service.backend())
    }

    /// A dedicated server whose session is listed.
    pub(crate) fn host(&mut self, settings: SessionSettings) -> Machine {
        let host = self.server();
        self.wait(host.sessions.create(settings)).unwrap();
        host
    }

    /// A client that has been let in, or turned away.
    pub(crate) fn travel(&mut self, sessions: Sessions, url: &Url) -> Machine {
        let client = GameInstance::connect(self.game.clone(), &url.to_string()).unwrap();
        let client = self.add(client, sessions);
        self.until("the login's end", |rig| {
            let instance = rig.instance(&client);
            instance.is_connected() || instance.disconnect_reason().is_some()
        });
        client
    }

    /// A client that has found the only session, and is in its game.
    pub(crate) fn guest(&mut self) -> Machine {
        let sessions = self.browser();
        let found = self.only();
        let url = self.wait(sessions.join(&found)).unwrap();
        let guest = self.travel(sessions, &url);
        assert_eq!(self.instance(&guest).disconnect_reason(), None);
        guest
    }

    pub(crate) fn instance(&mut self, machine: &Machine) -> &mut GameInstance {
        self.machines[machine.index].as_mut().unwrap()
    }

    pub(crate) fn quit(&mut self, machine: &Machine) {
        self.machines[machine.index] = None;
    }

    pub(crate) fn frame(&mut self) {
        for instance in self.machines.iter_mut().flatten() {
            instance.tick(Duration::from_millis(10));
        }
        self.service.pass();
    }

    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
            self.frame();
        }
    }

    #[track_caller]
    pub(crate) fn wait<T>(&mut self, mut pending: Pending<T>) -> Result<T, SessionError> {
        self.until("a result", |_| pending.is_finished());
        pending.try_take().unwrap()
    }

    #[track_caller]
    pub(crate) fn find(&mut self, search: Search) -> Vec<FoundSession> {
        let browser = self.browser();
        self.wait(browser.find(search)).unwrap()
    }

    /// The names that a search finds, sorted.
    #[track_caller]
    pub(crate) fn names(&mut self, search: Search) -> Vec<String> {
        let found = self.find(search);
        let mut names: Vec<_> = found.iter().map(|one| one.listing().name().to_owned()).collect();
        names.sort();
        names
    }

    #[track_caller]
    pub(crate) fn only(&mut self) -> FoundSession {
        self.find(Search::new().limit(1)).pop().expect("a session is listed")
    }
}
