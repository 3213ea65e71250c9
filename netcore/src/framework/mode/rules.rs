//! What a game says about its modes, HUDs and limits before it runs.

use std::sync::Arc;

use netcore_runtime::url::Options;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::World;

use super::GameMode;
use crate::framework::extensions::Extensions;
use crate::framework::hud::Hud;
use crate::framework::login::GameSession;
use crate::framework::matches::MatchState;

/// Makes a map's mode.
#[derive(Clone)]
pub(crate) struct ModeFactory(Arc<dyn Fn() -> Box<dyn GameMode> + Send + Sync>);

impl ModeFactory {
    pub(crate) fn new<M: GameMode>(make: impl Fn() -> M + Send + Sync + 'static) -> Self {
        Self(Arc::new(move || Box::new(make())))
    }
}

/// The mode of a map that has none.
struct Defaults;

impl GameMode for Defaults {}

type MakeHud = dyn Fn() -> Box<dyn Hud> + Send + Sync;
type OnMatchState = dyn Fn(&mut World, MatchState, MatchState) + Send + Sync;
type Carry = dyn Fn(&mut World, &mut Vec<NetId>) + Send + Sync;

/// The fields are as the methods of `Game`.
#[derive(Clone, Default)]
pub(crate) struct FrameworkRules {
    pub(crate) mode: Option<ModeFactory>,
    pub(crate) map_modes: Vec<(String, ModeFactory)>,
    pub(crate) named_modes: Vec<(String, ModeFactory)>,
    pub(crate) session: GameSession,
    pub(crate) extensions: Extensions,
    pub(crate) huds: Vec<Arc<MakeHud>>,
    pub(crate) on_match_state: Vec<Arc<OnMatchState>>,
    pub(crate) carry: Vec<Arc<Carry>>,
}

impl FrameworkRules {
    /// The mode that `?game=` picks, if the option is there.
    pub(crate) fn picked(
        &self,
        options: &Options,
    ) -> Result<Option<&(String, ModeFactory)>, String> {
        let Some(wanted) = options.get("game") else { return Ok(None) };
        let picked = self.named_modes.iter().find(|(name, _)| is_same_name(name, wanted));
        picked.map(Some).ok_or_else(|| {
            let known: Vec<_> = self.named_modes.iter().map(|(name, _)| name.as_str()).collect();
            format!(
                "?game= asks for the mode {wanted:?}, but the game's named modes are {known:?}; \
                 pick one, or add it with `Game::named_mode`"
            )
        })
    }

    /// A new mode for a map, with its name if `?game=` picked it.
    pub(crate) fn make_mode(
        &self,
        map: &str,
        options: &Options,
    ) -> (Option<String>, Box<dyn GameMode>) {
        if let Ok(Some((name, ModeFactory(make)))) = self.picked(options) {
            return (Some(name.clone()), make());
        }
        let of_map = self.map_modes.iter().find(|(name, _)| name == map).map(|(_, mode)| mode);
        match of_map.or(self.mode.as_ref()) {
            Some(ModeFactory(make)) => (None, make()),
            None => (None, Box::new(Defaults)),
        }
    }
}

pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}
