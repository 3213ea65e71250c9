//! What a player can ask of the mode, and how the request gets there.

use netcore_derive::NetValue;
use netcore_derive::{Replicate, rpcs};
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{Ctx, Dispatch, DropReason, Subobject, World};

use super::player_state::{MAX_NAME_BYTES, clean_name};
use super::roster::Roster;
use super::spectating::Spectating;
use super::{restart, spectating};
use crate::framework::mode::running_mode;
use crate::player::PlayerController;
use crate::sealed::WorldAccess;

/// The part of a controller that takes its player's requests.
#[derive(Replicate, Default)]
#[replicated(name = "NetcoreRequests", transient)]
pub(crate) struct RequestChannel {}

impl Subobject for RequestChannel {}

#[rpcs]
impl RequestChannel {
    #[rpc(server, keep_body, reliable, rate = 10)]
    fn request(&mut self, ctx: &mut Ctx<Self>, request: PlayerRequest) {
        if let Some(player) = ctx.actor_of(ctx.this()) {
            running_mode::order(ctx, move |world| _ = grant(world, player.cast(), request));
        }
    }
}

/// The method of [`World`] by which a player asks the mode for something.
pub trait Requests: WorldAccess {
    /// Sends the request of a player at this machine to the server, reliably. There is no reply:
    /// one that is granted shows in the world.
    fn request(&mut self, player: NetRef<PlayerController>, request: PlayerRequest) -> Dispatch {
        let world = self.as_world_mut();
        let channel = world.subobject::<RequestChannel>(player).unwrap_or_default();
        match cleaned(request) {
            Some(request) => world.rpc(channel).request(request),
            None => Dispatch::Dropped(DropReason::ValidationFailed),
        }
    }
}

impl<T: WorldAccess> Requests for T {}

fn cleaned(request: PlayerRequest) -> Option<PlayerRequest> {
    match request {
        PlayerRequest::Rename(name) => clean_name(&name).map(PlayerRequest::Rename),
        request => Some(request),
    }
}

fn grant(
    world: &mut World,
    player: NetRef<PlayerController>,
    request: PlayerRequest,
) -> Option<()> {
    let is_allowed =
        |request: &_| running_mode::ask(world, |mode| mode.allows(world, player, request));
    match cleaned(request).filter(is_allowed)? {
        PlayerRequest::Restart => restart::offer_pawn(world, player),
        PlayerRequest::Rename(name) => world.rename_player(player, &name),
        PlayerRequest::Spectate => world.set_spectator(player, true).ok()?,
        PlayerRequest::Play => world.set_spectator(player, false).ok()?,
        PlayerRequest::WatchNext => spectating::watch_next(world, player),
    }
    Some(())
}

/// A player's wish, which the framework carries out if
/// [`GameMode::allows`](crate::GameMode::allows) it.
#[derive(NetValue, Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayerRequest {
    /// A pawn, for a player who has none and whom the mode can restart.
    Restart,
    /// Another name. The mode sees it cleaned, as it would be shown.
    Rename(#[net(max_len = MAX_NAME_BYTES)] String),
    /// To become a spectator, if there is room.
    Spectate,
    /// To stop being one, if there is room.
    Play,
    /// To watch the next player.
    WatchNext,
}
