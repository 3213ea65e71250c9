//! Plays a replay into a client's world. This file keeps the time, and decides what to play.
//!
//! - `world`: applies one frame to the world.
//! - `jump`: brings the world to any state, for a seek or a new map.
//! - `matching`: pairs the replay's types with the game's, which may have changed.
//! - `skipped`: reports what could not be paired.

mod jump;
mod matching;
mod skipped;
mod world;

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use netcore_runtime::endpoints::{Loading, MapOutline, ReplayClient};
use netcore_runtime::world::World;

use self::skipped::SkipReport;
pub use self::skipped::Skipped;
use self::world::PlaybackWorld;
use super::{Replay, ReplayError};
use crate::clock::{self, Clock};
use crate::game::Game;
use crate::movement::finish_unshown_effects;
use crate::stored::SafeName;

const MAX_SPEED: f64 = 1000.0;

/// A replay that plays in a client's world, with no player of its own. Needs the feature `replay`.
///
/// Notifies, multicasts, interpolation and the server's clock work as on a client. Call
/// [`tick`](Self::tick) once a frame, and draw [`world`](Self::world). The [module](super) has an
/// example.
pub struct Playback {
    replay: Replay,
    played: PlaybackWorld,
    /// The map that the world is in, or is loading.
    map: Option<PlayedMap>,
    is_loading: bool,
    /// Set by an error, and cleared by the next seek that succeeds.
    is_stuck: bool,
    time: Duration,
    speed: f64,
    is_paused: bool,
}

struct PlayedMap {
    /// Its index in [`Replay::maps`].
    visit: usize,
    outline: MapOutline,
}

impl Playback {
    /// Shows the first frame. `game` may have changed since the recording: see
    /// [`skipped`](Self::skipped).
    ///
    /// # Errors
    /// If the replay is of a game with another name, or as [`Playback::seek`].
    pub fn new(game: Game, replay: Replay) -> Result<Self, ReplayError> {
        let setup = game.into_setup();
        let recorded = replay.schema().clone();
        let playing = SafeName::new(&setup.name).to_string();
        if playing != recorded.game() {
            return Err(ReplayError::OtherGame { recorded: recorded.game().into(), playing });
        }
        let mut report = SkipReport::default();
        let outline = setup.outline();
        let matches = matching::match_types(&recorded, &outline, &mut report);
        matching::report_changed_effects(&recorded, &outline, &mut report);
        let replay_client = ReplayClient::new(setup);
        let played = PlaybackWorld {
            replay_client,
            recorded,
            matches,
            report,
            shown: HashMap::new(),
            torn_off: Vec::new(),
        };
        let mut playback = Self {
            replay,
            played,
            map: None,
            is_loading: false,
            is_stuck: false,
            time: Duration::ZERO,
            speed: 1.0,
            is_paused: false,
        };
        playback.replay.rewind();
        playback.step()?;
        Ok(playback)
    }

    /// The world, to read and change. As on a client, changes stay here.
    pub fn world(&mut self) -> &mut World {
        self.played.replay_client.world_mut()
    }

    /// The world, to read.
    pub fn world_ref(&self) -> &World {
        self.played.replay_client.world()
    }

    /// The file, at the present frame.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// What is not played as it was recorded. Most is known from the start; values that do not fit,
    /// maps and levels are added as they are met. Each is also logged.
    pub fn skipped(&self) -> &[Skipped] {
        &self.played.report.list
    }

    /// How far it has played.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// How long the replay is.
    pub fn duration(&self) -> Duration {
        self.replay.duration()
    }

    /// Whether there is nothing more to play from here: after the last frame, or after an error.
    pub fn is_at_end(&self) -> bool {
        self.is_stuck || (!self.is_loading && self.replay.next_time().is_none())
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// While it is paused, the world ticks with a `dt` of zero.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// How many seconds of the replay pass in one of [`Playback::tick`].
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// It is 1 at first, and is held between 0 and 1,000. No call is missed at any speed.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = if speed > 0.0 { speed.min(MAX_SPEED) } else { 0.0 };
    }

    /// Plays the frames that fall into `dt` at the present speed, and then ticks the world once.
    ///
    /// # Errors
    /// Once, as [`Playback::seek`]. It then stands still until the next seek.
    pub fn tick(&mut self, dt: Duration) -> Result<(), ReplayError> {
        let dt = match self.speed {
            _ if self.is_paused => Duration::ZERO,
            1.0 => dt,
            speed => Duration::try_from_secs_f64(dt.as_secs_f64() * speed).unwrap_or(Duration::MAX),
        };
        self.play(self.time.saturating_add(dt).min(self.duration()), usize::MAX)
    }

    /// Plays one of the server's frames, even while paused. False if there is none.
    ///
    /// # Errors
    /// As [`Playback::tick`].
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        let is_at_end = self.is_at_end();
        self.play(self.replay.next_time().unwrap_or(self.time).max(self.time), 1)?;
        Ok(!is_at_end)
    }

    /// Jumps forward or back. Actors that are there at both times stay, and get notifies for what
    /// differs. Others begin, or end as no longer relevant. The calls in between do not run.
    ///
    /// # Errors
    /// If a block of the file is corrupt or cannot be read, or if the game fails to load a map.
    pub fn seek(&mut self, time: Duration) -> Result<(), ReplayError> {
        tracing::trace!(from = ?self.time, to = ?time, "playback seeks");
        // This stays set if either step below fails.
        self.is_stuck = true;
        self.replay.seek(time)?;
        self.time = time.min(self.duration());
        self.finish_unshown(false);
        self.jump()?;
        self.is_stuck = false;
        Ok(())
    }

    fn play(&mut self, until: Duration, frames: usize) -> Result<(), ReplayError> {
        let mut ticked = self.time;
        let played =
            if self.is_stuck { Ok(()) } else { self.play_frames(until, frames, &mut ticked) };
        self.is_stuck |= played.is_err();
        self.update(self.time.saturating_sub(ticked));
        if self.is_at_end() {
            // Time stops here, so the last moments are never drawn.
            self.finish_unshown(true);
        }
        played
    }

    /// Plays at most `frames` frames, up to the time `until`. A snapshot makes the world jump, so
    /// it moves `ticked`, the time from which the caller must still tick the world.
    fn play_frames(
        &mut self,
        until: Duration,
        frames: usize,
        ticked: &mut Duration,
    ) -> Result<(), ReplayError> {
        if self.is_loading {
            return self.jump();
        }
        for _ in 0..frames {
            if self.replay.next_time().is_none_or(|next| next > until) {
                break;
            }
            self.replay.next_frame()?;
            self.time = self.time.max(self.replay.time());
            if !self.replay.changes().is_snapshot {
                self.set_clock(Duration::ZERO);
                self.played.replay_client.start_frame(self.replay.server_time(self.replay.time()));
                if let Some(map) =
                    self.map.as_ref().filter(|_| self.replay.changes().has_level_change)
                {
                    self.played.build_levels(&map.outline, self.replay.state(), false);
                }
                self.played.play(self.replay.changes());
                continue;
            }
            self.finish_unshown(true);
            self.jump()?;
            *ticked = self.time;
            if self.is_loading {
                return Ok(());
            }
            self.played.run_calls(self.replay.changes());
        }
        self.time = until;
        Ok(())
    }

    /// Makes the world show the replay's present state, once the game has loaded its map.
    fn jump(&mut self) -> Result<(), ReplayError> {
        clock::begin_jump(self.world());
        self.set_clock(Duration::ZERO);
        let played = &mut self.played;
        let visit = self.replay.visit();
        let map = match &mut self.map {
            Some(present) if present.visit == visit => &present.outline,
            other => {
                let map = self.replay.map_outline()?;
                tracing::trace!(map = ?map.name, visit, "playback changes map");
                played.prepare_map(&map.name, self.replay.state());
                self.is_loading = true;
                &other.insert(PlayedMap { visit, outline: map }).outline
            }
        };
        if self.is_loading {
            match played.replay_client.load(&map.name) {
                Loading::Failed(cause) => {
                    return Err(ReplayError::LoadFailed { map: map.name.clone(), cause });
                }
                Loading::Done => self.is_loading = false,
                _ => return Ok(()),
            }
            played.build_levels(map, self.replay.state(), true);
            played.replay_client.announce();
            played.replay_client.start();
        }
        played.jump(map, self.replay.state());
        self.update(Duration::ZERO);
        clock::end_jump(self.world());
        Ok(())
    }

    /// Ends the wait of all that is yet to be drawn. Calls and effects run only with `runs_calls`.
    fn finish_unshown(&mut self, runs_calls: bool) {
        self.played.replay_client.finish_unshown(runs_calls);
        finish_unshown_effects(self.world(), runs_calls);
    }

    fn update(&mut self, dt: Duration) {
        self.set_clock(dt);
        self.played.replay_client.update(dt);
    }

    /// Sets the server's clock so that it reads the present time after the world has ticked by `dt`.
    fn set_clock(&mut self, dt: Duration) {
        let server = self.replay.server_time(self.time);
        let frame = self.replay.step();
        Clock::set_from_replay(self.world(), dt, server, frame);
    }
}

impl fmt::Debug for Playback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Playback").field("time", &self.time).field("speed", &self.speed))
            .field("world", self.world_ref())
            .finish_non_exhaustive()
    }
}
