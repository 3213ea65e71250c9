//! Lets a server accept the clients of an earlier build, and tells whether it can.

use std::sync::Arc;

use netcore_runtime::endpoints::{AcceptedSchema, BuildOutline, Incompatibility, PROTOCOL};
use serde::Deserialize;

use super::ExportedSchema;
use crate::game::Game;

impl Game {
    /// Lets clients of an earlier build join. Call it once for each build. Needs the feature `replay`.
    ///
    /// Types, fields and RPCs are matched by name. Such a client gets nothing that its build lacks,
    /// and keeps its defaults for what this build lacks.
    ///
    /// If a change cannot be served, such as a field's new type, the game does not start as a server:
    /// the error is [`TravelError::CannotAccept`](crate::TravelError::CannotAccept).
    ///
    /// ```
    /// use netcore::prelude::*;
    /// use netcore::sim::{Link, Sim};
    ///
    /// #[derive(Replicate, Default)]
    /// struct Pet {}
    ///
    /// impl Actor for Pet {}
    ///
    /// let older = Game::new("heroes").version("1.0");
    /// let game = Game::new("heroes").version("1.1").actor::<Pet>().accepts(older.export_schema());
    ///
    /// let mut sim = Sim::dedicated(game, 1);
    /// let client = sim.connect_with(older, Link::perfect());
    /// sim.settle();
    /// assert_eq!(sim.server_ref().older_build_of(sim.controller(client)), Some("1.0"));
    /// ```
    pub fn accepts(mut self, older: ExportedSchema) -> Self {
        let version = older.game_version().to_owned();
        let outline = older.build_outline().map(Arc::new);
        self.setup.accepted.push(AcceptedSchema { version, outline });
        self
    }
}

impl ExportedSchema {
    /// All that keeps a server with the schema `new` from [accepting](Game::accepts) this one. There is
    /// nothing exactly when such a server starts.
    ///
    /// ```
    /// use netcore::prelude::*;
    ///
    /// let shipped = Game::new("heroes").level("dock", |_| {}).export_schema();
    /// let next = Game::new("heroes").export_schema();
    /// assert_eq!(shipped.incompatibilities(&next)[0].subject, "level `dock`");
    /// assert!(next.incompatibilities(&shipped).is_empty());
    /// ```
    pub fn incompatibilities(&self, new: &Self) -> Vec<Incompatibility> {
        match (self.build_outline(), new.build_outline()) {
            (Ok(old), Ok(new)) => old.incompatibilities(&new),
            (Err(unusable), _) | (_, Err(unusable)) => vec![unusable],
        }
    }

    fn build_outline(&self) -> Result<BuildOutline, Incompatibility> {
        let version = self.game_version();
        if self.protocol != PROTOCOL {
            return Err(Incompatibility::new(
                "netcore's protocol",
                &format!("is {} in the build {version:?}, and {PROTOCOL} here", self.protocol),
                "use releases of netcore with one protocol for both builds, and for this check",
            ));
        }
        let outline = self.wire.as_ref().and_then(|wire| BuildOutline::deserialize(wire).ok());
        outline.ok_or_else(|| {
            Incompatibility::new(
                &format!("the schema of the build {version:?}"),
                "has no readable `wire`",
                "export it again with `Game::export_schema`",
            )
        })
    }
}
