//! What a seed decides before the first frame, and the game that follows from it.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;

use crate::features::{Feature, Features};
use crate::game::arena;
use crate::game::kite;
use crate::game::maps::{self, Landmark, MAPS, STREAMED};
use crate::game::mode::SlowLoginMode;
use crate::game::patch;
use crate::game::runner;
use crate::game::types::{self, Chest, Hero};
use crate::model::server::ServerModel;
use crate::model::settings::Settings;
use crate::random::{self, one_of};

pub(super) const TIMEOUT: Duration = Duration::from_secs(10);
pub(super) const MAX_SPECTATORS: u32 = 1;

/// The actors of a level, each with whether clients build it too.
pub(super) type LevelPlan = [(Settings, bool); 3];

pub(super) struct Setup {
    pub(super) features: Features,
    pub(super) is_listening: bool,
    pub(super) grace: Duration,
    bandwidth: Option<u32>,
    /// The limit on players, which the framework or the session enforces.
    pub(super) max_players: Option<u32>,
    /// How many frames the server takes to load each map after its first.
    pub(super) loading_frames: u32,
    /// For each map, its streamed level and its other one.
    plans: [[LevelPlan; 2]; MAPS.len()],
}

impl Setup {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let features = Features::random(rng);
        let budget = one_of(rng, [None, Some(100_000), Some(8_000), Some(2_500)]);
        let can_limit_players = features.has(Feature::Framework) || features.has(Feature::Sessions);
        let mut placement = || (random::settings(rng, features, true), rng.u8(..5) > 0);
        Self {
            plans: MAPS.map(|_| [(); 2].map(|()| [(); 3].map(|()| placement()))),
            features,
            is_listening: rng.bool(),
            grace: Duration::from_millis(one_of(rng, [0, 0, 300, 1000])),
            bandwidth: budget.filter(|_| features.has(Feature::Bandwidth)),
            max_players: one_of(rng, [None, Some(4)]).filter(|_| can_limit_players),
            loading_frames: one_of(rng, [0, 0, 1, 8]),
        }
    }

    /// The plans of the map that a world is in, in the order of their levels' names.
    pub(super) fn plans_of(&self, world: &World) -> &[LevelPlan; 2] {
        &self.plans[MAPS.iter().position(|&map| world.map_name() == Some(map)).unwrap_or(0)]
    }

    pub(super) fn game(&self) -> Game {
        patch::later_build(self.common_game())
    }

    /// The build before the server's.
    pub(super) fn earlier_game(&self) -> Game {
        patch::earlier_build(self.common_game())
    }

    fn common_game(&self) -> Game {
        let game = types::game().relevancy_grace(self.grace).bandwidth(self.bandwidth);
        let mut game = self.with_maps(game.timeout(TIMEOUT)).on_leave(refresh_model_at_kick);
        if self.features.has(Feature::Framework) {
            let mut session = GameSession::new().with_max_spectators(MAX_SPECTATORS);
            if let Some(max) = self.max_players {
                session = session.with_max_players(max);
            }
            game =
                game.mode(SlowLoginMode::default).game_session(session).carry(|world, actors| {
                    actors.extend(
                        world.resource::<ServerModel>().into_iter().flat_map(|it| &it.carried),
                    );
                });
        }
        if self.features.has(Feature::Rollback) {
            game = arena::add_arena(game);
            if self.features.has(Feature::Framework) {
                game = game.carry(arena::list_luggage);
            }
        }
        if self.features.has(Feature::OwnerFields) {
            game = kite::add_kites(game);
            if self.features.has(Feature::Framework) {
                game = game.carry(kite::list_luggage);
            }
        }
        if self.features.has(Feature::Prediction) { runner::add_runners(game) } else { game }
    }

    fn with_maps(&self, game: Game) -> Game {
        let has_levels = self.features.has(Feature::Levels);
        let level = |plan: LevelPlan| {
            move |level: &mut LevelBuilder<'_>| {
                if has_levels {
                    build(level, plan);
                }
            }
        };
        let game = game.level("yard", |level| _ = level.place(Landmark {}));
        if !self.features.need_maps() {
            let [cellar, hall] = self.plans[0].map(level);
            return game.streamed_level(STREAMED, cellar).level("hall", hall);
        }
        MAPS.into_iter().zip(self.plans).fold(game, |game, (name, plans)| {
            let [cellar, hall] = plans.map(level);
            let map = Map::new().load(maps::load);
            game.map(name, map.streamed_level(STREAMED, cellar).level("hall", hall))
        })
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { features, is_listening, grace, bandwidth, max_players, loading_frames, .. } =
            self;
        write!(
            f,
            "{features:?}\nlisten server: {is_listening}, grace {grace:?}, bandwidth {bandwidth:?}, \
             players {max_players:?}, loads in {loading_frames} frames"
        )
    }
}

fn build(level: &mut LevelBuilder<'_>, plan: LevelPlan) {
    let [near, far, chest] = plan.map(|(it, is_built)| it.build().net_load_on_client(is_built));
    level.place_with(Hero { score: 1, ammo: 2, born: 3, ..Hero::default() }, near);
    let position = Vec3::X * 20_000.0;
    let list = (4..9).collect();
    level.place_with(Hero { position, list, ..Hero::default() }, far);
    level.place_with(Chest { name: "oak".into(), ..Chest::default() }, chest);
}

/// A kick takes effect right after the send, so the world at the frame's end is not what was sent.
fn refresh_model_at_kick(
    world: &mut World,
    _: NetRef<PlayerController>,
    reason: &DisconnectReason,
) {
    world.with_resource(|world, server_model: &mut ServerModel| {
        if matches!(reason, DisconnectReason::Kicked(_)) && !server_model.changes.is_read_at_send {
            server_model.refresh(world);
            server_model.changes.is_read_at_send = true;
        }
    });
}
