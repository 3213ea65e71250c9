//! Reading players' accounts, and keeping a profile from being loaded while it is saved.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::World;

use crate::framework::players::{Scoreboard, members};
use crate::player::PlayerController;
use crate::sealed::WorldAccess;

/// Keeps [`GameMode::load_profile`](crate::GameMode::load_profile) from running for an account,
/// until it is dropped, on any thread. See [`Accounts::hold_account`].
#[derive(Debug)]
#[must_use = "the hold ends when this is dropped"]
pub struct AccountHold {
    _count: Arc<()>,
}

/// A resource, so that a save outlasts the map in which it began.
#[derive(Default)]
struct AccountHolds(HashMap<String, Weak<()>>);

/// The methods of [`World`] for the accounts that [`Admission`](crate::Admission)s have named. Only
/// a server knows any.
pub trait Accounts: WorldAccess {
    /// The account of the player whose controller, pawn, state or other property `object` is. It is
    /// known from `login` to `logout`, and for a state that is kept.
    fn account_of(&self, object: impl Into<NetId>) -> Option<&str> {
        let world = self.as_world();
        let object = object.into();
        let by_state = || {
            let state = world.player_state(object)?;
            members::all(world).iter().find(|member| member.state == Some(state))
        };
        members::last_of(world, object.cast()).or_else(by_state)?.account.as_deref()
    }

    /// The controller of the player who is logged in with an account. Of several, the earliest.
    fn player_with_account(&self, account: &str) -> Option<NetRef<PlayerController>> {
        members::present(self.as_world())
            .find(|(member, _)| member.account.as_deref() == Some(account))
            .map(|(_, here)| here.controller)
    }

    /// Makes this server's logins of an exclusive account wait before `load_profile`. Take a hold
    /// when you start to save a profile, and drop it when the save is done. An account may have
    /// several, and they last through travel.
    fn hold_account(&mut self, account: &str) -> AccountHold {
        let world = self.as_world_mut();
        let AccountHolds(mut holds) = world.remove_resource().unwrap_or_default();
        // Clearing out only before the map would grow keeps the cost of each hold constant.
        if holds.len() == holds.capacity() {
            holds.retain(|_, count| count.strong_count() > 0);
        }
        let count = holds.get(account).and_then(Weak::upgrade).unwrap_or_default();
        holds.insert(account.to_owned(), Arc::downgrade(&count));
        world.insert_resource(AccountHolds(holds));
        AccountHold { _count: count }
    }
}

impl<T: WorldAccess> Accounts for T {}

pub(super) fn is_held(world: &World, account: &str) -> bool {
    let count = world.resource().and_then(|AccountHolds(holds)| holds.get(account));
    count.is_some_and(|count| count.strong_count() > 0)
}
