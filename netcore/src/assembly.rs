//! Joins a finished [`Game`] with the framework and the sessions, into what the runtime runs.

use std::sync::Arc;

use netcore_runtime::endpoints::Setup;

use crate::framework;
use crate::game::Game;
use crate::session::SessionGate;

impl Game {
    pub(crate) fn into_setup(self) -> Setup {
        let mut setup = self.setup;
        setup.login_gate = Some(Arc::new(SessionGate));
        if let Some(rules) = self.rules {
            framework::install(rules, &SessionGate, &mut setup);
        }
        setup.finish();
        setup
    }
}
