//! Recording, playing and reading replays, and exported schemas.

mod cast;
mod changed_game;
mod clock;
mod damage;
mod fixtures;
mod other_types;
mod playing;
mod recording;
mod schemas;
mod seeking;
mod shared_rpcs;
mod shoot;
mod tape;
mod travel;
mod visibility;
