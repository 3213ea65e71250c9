//! The earlier builds that a game accepts, and its own build as a later one will need it.

use std::sync::Arc;

use super::Setup;
use crate::replication::{AcceptedBuilds, BuildOutline, Incompatibility, MapLevels};
use crate::world::{NetMode, TravelError, World};

/// What `Game::accepts` was given.
#[derive(Debug, Clone)]
pub struct AcceptedSchema {
    /// That build's `Game::version`.
    pub version: String,
    /// An error if the schema does not say what a server needs.
    pub outline: Result<Arc<BuildOutline>, Incompatibility>,
}

impl Setup {
    pub(super) fn build_outline(&self, world: &World) -> BuildOutline {
        let name = ("the game's name".to_owned(), self.name.clone());
        let rules = [name].into_iter().chain(self.limit_lines()).chain(self.terms.clone());
        let maps = self.map_names().into_iter().map(|name| {
            let own = self.map(name).into_iter().flat_map(|map| &map.levels);
            let levels = self.every_map.levels.iter().chain(own);
            let mut levels: Vec<String> = levels.map(|level| level.name.clone()).collect();
            levels.sort();
            MapLevels { name: name.into(), levels }
        });
        let checksum = self.checksum(world);
        BuildOutline::new(world, self.version.clone(), checksum, rules.collect(), maps.collect())
    }

    /// Matches each accepted build with this one. The error names all that is incompatible.
    pub(super) fn match_builds(&self) -> Result<Arc<AcceptedBuilds>, TravelError> {
        if self.accepted.is_empty() {
            return Ok(Arc::default());
        }
        let world = World::new(self.catalog(""), NetMode::Client, false);
        let own = self.build_outline(&world);
        let mut outlines = Vec::new();
        for AcceptedSchema { version, outline } in &self.accepted {
            let changes = match outline {
                Ok(outline) => outline.incompatibilities(&own),
                Err(unusable) => vec![unusable.clone()],
            };
            if !changes.is_empty() {
                let changes = changes.iter().map(Incompatibility::to_string).collect();
                return Err(TravelError::CannotAccept { version: version.clone(), changes });
            }
            outlines.extend(outline.as_deref().ok());
        }
        Ok(Arc::new(AcceptedBuilds::new(world.schema(), &own, &outlines)))
    }
}
