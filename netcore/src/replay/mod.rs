//! Records a match on the server, plays it back into a client's world, and reads it without the game.
//! Needs the feature `replay`.
//!
//! ```
//! use std::time::Duration;
//! use netcore::prelude::*;
//! use netcore::replay::{Playback, Recording, Replay};
//! use netcore::sim::Sim;
//!
//! #[derive(Replicate, Default)]
//! struct Hero {
//!     #[replicated]
//!     health: u16,
//! }
//!
//! impl Actor for Hero {}
//!
//! let game = Game::new("heroes").actor::<Hero>();
//! let path = std::env::temp_dir().join(format!("heroes-{}.replay", std::process::id()));
//!
//! let mut sim = Sim::dedicated(game.clone(), 1);
//! let recording = Recording::start(sim.server(), &path)?;
//! let hero = sim.server().spawn(Hero { health: 100 });
//! sim.run_for(Duration::from_secs(2));
//! sim.server().get_mut(hero).unwrap().health = 40;
//! sim.run_for(Duration::from_secs(2));
//! recording.finish()?;
//!
//! let mut playback = Playback::new(game, Replay::open(&path)?)?;
//! assert_eq!(playback.world().get(hero).unwrap().health, 100);
//! playback.seek(Duration::from_secs(3))?;
//! assert_eq!(playback.world().get(hero).unwrap().health, 40);
//! # drop(playback);
//! # std::fs::remove_file(path)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `recording` writes a file, `reader` reads one, and `playback` shows what it reads in a world.
//
// The stored formats are defined in `format`, `schema` and the module `stored`, and share no byte with
// the live protocol.
mod error;
mod format;
mod playback;
mod reader;
mod recording;
mod schema;
mod value;

pub use error::{RecordError, ReplayError};
pub use netcore_runtime::endpoints::Incompatibility;
pub use netcore_runtime::world::{Removal, Ties};
pub use playback::{Playback, Skipped};
pub use reader::{Event, EventKind, Frame, MapVisit, Object, Replay};
pub use recording::{Recorded, Recording};
pub use schema::{Difference, ExportedSchema};
pub use value::Value;
