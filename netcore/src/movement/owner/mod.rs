//! Fields with `authority = Owner`: the owner's client writes them, and the server passes them on.
//!
//! The server gives each such field of a remote player a [`Grant`], a subobject that only the owner
//! gets. It has the server's value and a *revision*, which grows whenever the server writes the field,
//! refuses a value or sees another owner. The owner takes each revision's value, and names the revision
//! with its own values. The server ignores those of an earlier one, so its write wins over all that were
//! under way. Updates leave the field itself out for the owner.
//!
//! | File | Subject |
//! |---|---|
//! | `rules` | What the derive says about a field: its codec and its validator |
//! | `grant`, `channel` | The subobjects, and what they carry in each direction |
//! | `client`, `outgoing`, `sending` | The owner takes a grant, notes its writes, and sends them |
//! | `server`, `incoming` | The server notes its own writes, and checks and applies the owner's |
//! | `playout`, `smoothing` | The owner's time, and the blends that an `Interpolated` needs |

mod channel;
mod client;
mod grant;
mod incoming;
mod outgoing;
mod playout;
mod rules;
mod sending;
mod server;
mod smoothing;

use std::sync::Arc;

use netcore_runtime::schema::FoundField;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{HookPoint, World, WorldHook, WorldInternals};

use self::channel::OwnerChannel;
use self::grant::Grant;
pub use self::rules::{OwnerRules, Proposal, ValidatorFn};
use crate::game::Game;

/// The method of [`World`] for fields that have `authority = Owner`.
pub trait OwnerFields: crate::sealed::WorldAccess {
    /// On a server, counts each such field of one actor or subobject as written. The owner gets the
    /// server's values, and those of its own that are under way are dropped.
    ///
    /// A write that changes a field has this effect by itself. Call this where it may change nothing,
    /// as when you clear a flag that the owner may just have set.
    ///
    /// ```
    /// use netcore::prelude::*;
    ///
    /// #[derive(Replicate, Default)]
    /// struct Seat {
    ///     #[replicated(authority = Owner)]
    ///     is_ready: bool,
    /// }
    ///
    /// fn start_round(world: &mut World) {
    ///     let seats: Vec<_> = world.iter::<Seat>().map(|(seat, _)| seat).collect();
    ///     for seat in seats {
    ///         world.get_mut(seat).unwrap().is_ready = false;
    ///         world.overrule_owner(seat);
    ///     }
    /// }
    /// ```
    fn overrule_owner(&mut self, object: impl Into<NetId>) {
        server::overrule(self.as_world_mut(), object.into());
    }
}

impl OwnerFields for World {}

impl<T> OwnerFields for netcore_runtime::world::Ctx<'_, T> {}

/// Adds what all of a game's owner fields share, unless it is there.
fn install(game: Game, _: FoundField) -> Game {
    if game.setup.owner_fields.is_some() {
        return game;
    }
    let hooks: [(HookPoint, WorldHook); 3] = [
        (HookPoint::BeforeSend, Arc::new(server::note_writes)),
        (HookPoint::AfterUpdates, Arc::new(client::follow_grants)),
        (HookPoint::BeforeClientSend, Arc::new(sending::send_values)),
    ];
    let start = move |world: &mut World| {
        for (point, hook) in &hooks {
            world.add_hook(*point, hook);
        }
    };
    let mut game =
        game.subobject::<Grant>().with_controller_part(|_| OwnerChannel::default()).on_start(start);
    game.setup.owner_fields = Some(Arc::new(|world, dt| match world.is_server() {
        true => server::apply_values(world),
        false => client::advance(world, dt),
    }));
    game
}

/// Says so if this machine has an owner's value that it has yet to send or to apply.
pub(crate) fn owner_values_pending(world: &World) -> Option<&'static str> {
    let is_pending = match world.is_server() {
        true => world.iter::<Grant>().any(|(_, grant)| server::has_values(grant)),
        false => sending::has_values(world),
    };
    is_pending.then_some("a field that its owner decides has a new value")
}
