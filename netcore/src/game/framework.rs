//! The methods of `Game` that use the framework. Any of them turns it on.

use std::sync::Arc;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::{Subobject, World};

use super::Game;
use crate::framework::{
    FrameworkActor, FrameworkRules, GameMode, GameSession, GameState, Hud, MatchState, ModeFactory,
    PlayerStart, PlayerState, RequestChannel, ViewChannel, is_same_name,
};

impl Game {
    fn with_rules(mut self, change: impl FnOnce(&mut FrameworkRules)) -> Self {
        if self.rules.is_none() {
            self = self.actor::<GameState>().actor::<PlayerState>().actor::<PlayerStart>();
            self = self.subobject::<ViewChannel>().subobject::<RequestChannel>().server_clock();
        }
        change(self.rules.get_or_insert_default());
        self
    }

    /// The mode of every map that has none of its own. `make` runs on the server as a map starts.
    pub fn mode<M: GameMode>(self, make: impl Fn() -> M + Send + Sync + 'static) -> Self {
        self.with_rules(|rules| rules.mode = Some(ModeFactory::new(make)))
    }

    /// A mode that `?game=name`, in any letter case, picks in place of a map's own.
    ///
    /// # Panics
    /// If another mode has the same name.
    #[track_caller]
    pub fn named_mode<M: GameMode>(
        self,
        name: impl Into<String>,
        make: impl Fn() -> M + Send + Sync + 'static,
    ) -> Self {
        let name = name.into();
        let mut known = self.rules.iter().flat_map(|rules| &rules.named_modes);
        assert!(
            !known.any(|(known, _)| is_same_name(known, &name)),
            "two modes are named {name:?}: give one another name"
        );
        self.with_rules(|rules| rules.named_modes.push((name, ModeFactory::new(make))))
    }

    pub(super) fn map_mode(self, map: &str, mode: Option<ModeFactory>) -> Self {
        match mode {
            Some(mode) => self.with_rules(|rules| rules.map_modes.push((map.into(), mode))),
            None => self,
        }
    }

    /// The limits that a server starts with.
    pub fn game_session(self, session: GameSession) -> Self {
        self.with_rules(|rules| rules.session = session)
    }

    /// Lists the subobject type `S`, and gives each `A` one, from its `Default`:
    /// `.extend::<PlayerState, Loadout>()`. It reaches a client together with its actor.
    ///
    /// # Panics
    /// If another type has the same name.
    #[track_caller]
    pub fn extend<A: FrameworkActor, S: Subobject>(self) -> Self {
        self.subobject::<S>().with_rules(|rules| rules.extensions.add::<A, S>())
    }

    /// Makes a HUD for each player at a machine. A game may have several, of different types.
    pub fn hud<H: Hud>(self, make: impl Fn() -> H + Send + Sync + 'static) -> Self {
        self.with_rules(|rules| rules.huds.push(Arc::new(move || Box::new(make()))))
    }

    /// Runs on every machine with the old and the new state of the match, for each change in turn.
    /// On a client, the first goes from `EnteringMap` to the state that it finds.
    pub fn on_match_state(
        self,
        hook: impl Fn(&mut World, MatchState, MatchState) + Send + Sync + 'static,
    ) -> Self {
        self.with_rules(|rules| rules.on_match_state.push(Arc::new(hook)))
    }

    /// Runs on every machine before seamless travel, to list actors to take along. A client lists
    /// its own local actors; its copies of what the server takes stay by themselves.
    pub fn carry(self, list: impl Fn(&mut World, &mut Vec<NetId>) + Send + Sync + 'static) -> Self {
        self.with_rules(|rules| rules.carry.push(Arc::new(list)))
    }
}
