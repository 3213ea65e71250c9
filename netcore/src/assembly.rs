//! Joins a finished [`Game`] with the framework and the sessions, into what the runtime runs.

use std::sync::Arc;

use netcore_runtime::endpoints::Setup;

use crate::game::Game;
use crate::{framework, session};

impl Game {
    pub(crate) fn into_setup(self) -> Setup {
        let mut setup = self.setup;
        setup.gates.push(Arc::new(session::gate));
        if let Some(rules) = self.rules {
            framework::install(rules, &mut setup);
        }
        setup.finish();
        setup
    }
}
