//! Where the endpoints hand over to the gameplay framework.

use std::marker::PhantomData;
use std::time::Duration;

use crate::endpoints::Applicant;
use crate::url::Options;
use crate::wire::NetId;
use crate::world::{Actor, DisconnectReason, World, WorldInternals};

/// The answer to an applicant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LoginVerdict {
    /// The client may load the map.
    Accept,
    /// It may not.
    Refuse(DisconnectReason),
    /// Ask again in the next frame.
    Pending,
}

/// The moments of maps and logins. Each method runs between callbacks. An implementation keeps its
/// state in the world's resources, where game code can reach it.
#[allow(unused_variables, reason = "the defaults do nothing")]
pub trait Framework: Send + Sync + 'static {
    /// Whether a map can be started with these options, asked before a travel is accepted.
    ///
    /// # Errors
    /// Why not.
    fn check_map(&self, map: &str, options: &Options) -> Result<(), String> {
        Ok(())
    }

    /// On a server, the map's levels have begun play. Its start hooks run next.
    fn start_map(&self, world: &mut World) {}

    /// Judges a remote player. One of `abandon` and `login` follows.
    fn pre_login(&self, world: &mut World, applicant: &Applicant) -> LoginVerdict {
        LoginVerdict::Accept
    }

    /// Runs in each frame after a pending verdict, up to the login's time-out.
    fn poll_pre_login(&self, world: &mut World, applicant: &Applicant) -> LoginVerdict {
        LoginVerdict::Pending
    }

    /// An applicant will not log in. `pre_login` need not have seen them.
    fn abandon(&self, world: &mut World, applicant: &Applicant) {}

    /// Makes the player's controller with `World::spawn_controller`.
    ///
    /// # Errors
    /// Why the player is refused, in place of spawning anything.
    fn login(&self, world: &mut World, applicant: &Applicant) -> Result<NetId, DisconnectReason>;

    /// The player is in. The game's join hooks run next.
    fn post_login(&self, world: &mut World, controller: NetId) {}

    /// The game's leave hooks have run. The controller and its pawn are destroyed next.
    fn logout(&self, world: &mut World, controller: NetId, reason: &DisconnectReason) {}

    /// A server's travel has been accepted, and its clients are about to be told. It runs again if a
    /// later order changes the kind of travel.
    fn leaving_map(&self, world: &mut World, seamless: bool) {}

    /// On a server, a player whom seamless travel carried has the new map. The game's join hooks run next.
    fn player_arrived(&self, world: &mut World, controller: NetId) {}

    /// Lists this machine's own actors that seamless travel keeps, beside the players' controllers.
    fn carry(&self, world: &mut World, actors: &mut Vec<NetId>) {}

    /// The last call in a map, before its actors end.
    fn end_map(&self, world: &mut World, seamless: bool) {}

    /// A player of this machine has a controller.
    fn local_player_added(&self, world: &mut World, controller: NetId) {}

    /// That controller is gone.
    fn local_player_removed(&self, world: &mut World, controller: NetId) {}
}

/// Lets everybody in, with a controller and nothing else.
#[derive(Default)]
pub(crate) struct PlainFramework<Controller>(PhantomData<fn() -> Controller>);

impl<Controller: Actor> Framework for PlainFramework<Controller> {
    fn login(&self, world: &mut World, applicant: &Applicant) -> Result<NetId, DisconnectReason> {
        Ok(world.spawn_controller(Controller::default(), applicant.login_info()).id())
    }
}

/// A check of each remote login beside the framework's. Online sessions have one, for their slots
/// and invites.
pub trait LoginGate: Send + Sync + 'static {
    /// Runs before `pre_login`, and again before `login`, when others may have taken the last slot.
    ///
    /// # Errors
    /// Why the player is refused.
    fn check(&self, world: &World, applicant: &Applicant) -> Result<(), DisconnectReason>;
}

/// The moment of the server's past that a client draws. `netcore`'s interpolation keeps it.
pub trait RenderClock: Send + Sync + 'static {
    /// Moves on to this frame, and returns its time on the server's clock. `None` on a server, and
    /// while the newest state is what is drawn.
    fn advance(&self, world: &mut World) -> Option<Duration>;
}
