//! The rules of a match.

mod handover;
mod rules;
pub(super) mod running_mode;

use std::any::Any;
use std::time::Duration;

use netcore_runtime::endpoints::Applicant;
use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::{DisconnectReason, World};

pub use self::handover::Handover;
pub(crate) use self::rules::{FrameworkRules, ModeFactory, is_same_name};
pub use self::running_mode::Modes;
pub(crate) use self::running_mode::carry_out_orders;
use super::login::{Admission, Login};
use super::matches::MatchState;
use super::players::{PlayerRequest, PlayerStart, Scoreboard};
use crate::player::PlayerController;

/// The rules of a match: who may join, where and as what they appear, and when it starts and ends.
///
/// Each map gets a new one, on the server only. Every method has a default. Hooks run between the
/// callbacks of actors, so they can reach every actor.
///
/// ```
/// use netcore::prelude::*;
/// use netcore::sim::{Link, Sim};
///
/// #[derive(Replicate, Default)]
/// struct Hero {
///     #[replicated(location)]
///     at: Vec3,
/// }
///
/// impl Actor for Hero {}
///
/// struct Duel;
///
/// impl GameMode for Duel {
///     fn ready_to_start(&self, world: &World) -> bool {
///         world.headcount().players == 2
///     }
///
///     fn spawn_pawn(
///         &mut self,
///         world: &mut World,
///         _: NetRef<PlayerController>,
///         start: &PlayerStart,
///     ) -> Option<NetId> {
///         Some(world.spawn(Hero { at: start.location }).id())
///     }
/// }
///
/// let mut sim = Sim::listen(Game::new("duel").actor::<Hero>().mode(|| Duel), 1);
/// let guest = sim.connect(Link::perfect());
/// sim.settle();
/// assert_eq!(sim.client(guest).match_state(), Some(MatchState::InProgress));
/// assert!(sim.client(guest).local_pawn::<Hero>().is_some());
/// ```
#[allow(unused_variables, reason = "the defaults name their arguments for the docs")]
pub trait GameMode: Any + Send {
    /// Runs once the map's levels and its [`GameState`](crate::GameState) are there, before
    /// `on_start` and before any player enters. `handover` has what the last map's mode left.
    fn start(&mut self, world: &mut World, handover: &mut Handover) {}

    /// Runs once a frame, after the actors and the systems.
    fn tick(&mut self, world: &mut World, dt: Duration) {}

    /// Lists further actors to take along on seamless travel. Controllers and player states go
    /// anyway.
    fn carry(&mut self, world: &mut World, actors: &mut Vec<NetId>) {}

    /// Runs last, while the map's actors are still there.
    fn end(&mut self, world: &mut World, handover: &mut Handover) {}

    /// Decides about a remote player who is not banned and for whom there is room, before they load
    /// the map. The answer can come later, from another thread.
    ///
    /// A server with [exclusive accounts](Admission::exclusive_account) asks even when it is full, as
    /// the player may prove to have a place.
    fn pre_login(&mut self, world: &mut World, applicant: &Applicant) -> Admission {
        Admission::accept()
    }

    /// Runs after `pre_login` has named an [exclusive account](Admission::exclusive_account), once
    /// the account's earlier login has been logged out and no
    /// [hold](crate::Accounts::hold_account) is on it. So what it reads is the newest.
    ///
    /// The answer can come later, and can still refuse. Its name and values are added to those of
    /// `pre_login`. It cannot change the account.
    fn load_profile(
        &mut self,
        world: &mut World,
        applicant: &Applicant,
        account: &str,
    ) -> Admission {
        Admission::accept()
    }

    /// Runs when a player has their controller and their [`PlayerState`](crate::PlayerState). It is
    /// the place to fill in what lasts from map to map.
    fn login(&mut self, world: &mut World, player: NetRef<PlayerController>, login: &mut Login) {}

    /// Runs when a player enters this map, before they get a pawn.
    fn post_login(&mut self, world: &mut World, player: NetRef<PlayerController>) {}

    /// Runs in place of `login` and `post_login` for a player who came by seamless travel, once
    /// they have loaded the map. The default calls `post_login`.
    fn player_arrived(&mut self, world: &mut World, player: NetRef<PlayerController>) {
        self.post_login(world, player);
    }

    /// Runs when a player who had entered this map leaves. Afterwards the controller is destroyed,
    /// with the pawn that it still possesses.
    fn logout(
        &mut self,
        world: &mut World,
        player: NetRef<PlayerController>,
        reason: &DisconnectReason,
    ) {
    }

    /// Asked every frame in `WaitingToStart`. The default is yes once one person plays.
    fn ready_to_start(&self, world: &World) -> bool {
        world.headcount().players > 0
    }

    /// Asked every frame in `InProgress`. The default is no.
    fn ready_to_end(&self, world: &World) -> bool {
        false
    }

    /// Runs for each change of the match's state, before it gives any player a pawn.
    fn match_state_changed(&mut self, world: &mut World, old: MatchState, new: MatchState) {}

    /// Whether a player without a pawn gets one: on entering, when the match starts, after a delay
    /// and on request. The default is yes while the match is in progress.
    fn can_restart(&self, world: &World, player: NetRef<PlayerController>) -> bool {
        world.match_state() == Some(MatchState::InProgress)
    }

    /// Where a player's next pawn appears. The default is [`PlayerStart::next_for`] the player's
    /// team, or else the origin.
    fn choose_start(&mut self, world: &mut World, player: NetRef<PlayerController>) -> PlayerStart {
        let team = world.player_state(player).and_then(|state| world.get(state)?.team);
        PlayerStart::next_for(world, team).unwrap_or_default()
    }

    /// Spawns a pawn, which the player then possesses. The default spawns none.
    fn spawn_pawn(
        &mut self,
        world: &mut World,
        player: NetRef<PlayerController>,
        start: &PlayerStart,
    ) -> Option<NetId> {
        None
    }

    /// Whether `viewer` may see the world as `target` does. The default is yes.
    fn can_watch(
        &self,
        world: &World,
        viewer: NetRef<PlayerController>,
        target: NetRef<PlayerController>,
    ) -> bool {
        true
    }

    /// Whether to grant a player's request. Any client can send any of them, so the default grants
    /// only a spectator's `WatchNext`.
    fn allows(
        &self,
        world: &World,
        player: NetRef<PlayerController>,
        request: &PlayerRequest,
    ) -> bool {
        *request == PlayerRequest::WatchNext && world.is_spectator(player)
    }
}
