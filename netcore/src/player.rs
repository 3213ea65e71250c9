//! The actor that stands for a player, and the ways to find it.

use netcore_derive::Replicate;
use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::{Actor, ActorSettings, Ctx, CtxInternals, World, WorldInternals};

use crate::sealed::WorldAccess;

/// A player. The server makes one for each who joins; it exists there and on that player's client.
///
/// Whatever it owns, directly or not, belongs to that player. Give it fields and RPCs of your own
/// with [`Game::extend`](crate::Game::extend), or by adding a subobject in
/// [`Game::on_join`](crate::Game::on_join). A [bot](crate::Roster::add_bot) has one too, which
/// stays on the server.
#[derive(Replicate, Default, Debug)]
#[replicated(transient)]
#[non_exhaustive]
pub struct PlayerController {}

impl Actor for PlayerController {
    fn settings() -> ActorSettings {
        ActorSettings::new().only_relevant_to_owner().priority(3.0)
    }
}

/// The methods of [`World`] that give players' controllers.
pub trait Players: WorldAccess {
    /// The controller of the first player at this machine. `None` on a dedicated server, and on a client
    /// until it has joined.
    fn local_controller(&self) -> Option<NetRef<PlayerController>>;

    /// The controllers of all players at this machine, who are several on a split screen.
    fn local_controllers(&self) -> Vec<NetRef<PlayerController>>;

    /// Whether a pawn's input comes from this machine: from a player here, or from an AI that runs
    /// here.
    fn is_locally_controlled(&self, pawn: impl Into<NetId>) -> bool;

    /// The pawn that a controller possesses, if it is there and is a `T`.
    fn pawn<T: Actor>(&self, controller: impl Into<NetId>) -> Option<NetRef<T>>;

    /// The pawn of the first player at this machine, if it is there and is a `T`.
    fn local_pawn<T: Actor>(&self) -> Option<NetRef<T>>;

    /// Every person's controller on this machine, in the order of joining. Bots are not among them.
    fn controllers(&self) -> Vec<NetRef<PlayerController>>;

    /// The controller of the player who owns an object. A client knows only its own.
    fn owning_controller(&self, object: impl Into<NetId>) -> Option<NetRef<PlayerController>>;
}

impl Players for World {
    fn local_controller(&self) -> Option<NetRef<PlayerController>> {
        self.first_local_player().map(NetId::cast)
    }

    fn local_controllers(&self) -> Vec<NetRef<PlayerController>> {
        self.player_controllers()
            .filter(|&(_, is_local)| is_local)
            .map(|(id, _)| id.cast())
            .collect()
    }

    fn is_locally_controlled(&self, pawn: impl Into<NetId>) -> bool {
        let Some(controller) = self.controller_of(pawn) else { return false };
        match self.is_local_player(controller) {
            Some(is_local) => is_local,
            // An AI, or the controller of a player who is just leaving.
            None => {
                self.has_authority(controller)
                    && self.player_controller_of(controller) != Some(controller)
            }
        }
    }

    fn local_pawn<T: Actor>(&self) -> Option<NetRef<T>> {
        self.pawn(self.local_controller()?)
    }

    fn pawn<T: Actor>(&self, controller: impl Into<NetId>) -> Option<NetRef<T>> {
        let pawn = self.pawn_of(controller)?;
        std::ptr::eq(self.type_of(pawn)?, self.schema().get::<T>()?).then(|| pawn.cast())
    }

    fn controllers(&self) -> Vec<NetRef<PlayerController>> {
        self.player_controllers().map(|(id, _)| id.cast()).collect()
    }

    fn owning_controller(&self, object: impl Into<NetId>) -> Option<NetRef<PlayerController>> {
        self.player_controller_of(object.into()).map(NetId::cast)
    }
}

/// The method of [`Ctx`] that says who made a call.
pub trait Caller: WorldAccess {
    /// In the body of a `server` RPC, the controller of the player who called it. For a call made
    /// on the server itself that is the server's own player, if it has one. Elsewhere, `None`.
    fn caller(&self) -> Option<NetRef<PlayerController>>;
}

impl<T> Caller for Ctx<'_, T> {
    fn caller(&self) -> Option<NetRef<PlayerController>> {
        self.calling_controller().map(NetId::cast)
    }
}
