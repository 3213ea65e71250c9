//! One machine's actors, and everything that game code can do to them.
//!
//! [`World`] is the public face (`api`) of three parts, each of which owns its data and its rules.
//!
//! | Part | Holds |
//! |---|---|
//! | `store` | The objects: their values, links, groups, and what has changed |
//! | `players` | Who plays, what they look at, and how they logged in |
//! | `instance` | The mode, the clock, travel, resources and the change feed |
//!
//! What is left to the world itself is running game code (`callbacks`, `calls`), by the traits in
//! `types`, and copying objects out and in for snapshots (`saving`). It sends nothing: the layers above take the store's changes and the outbox's calls. The
//! crate `netcore` gets further methods through [`WorldInternals`] and [`PredictionAccess`].

mod api;
mod callbacks;
mod calls;
mod instance;
mod internals;
mod map_change;
mod owner_fields;
mod players;
mod prediction;
pub mod saving;
mod store;
mod types;

use std::cell::{Ref, RefCell};
use std::fmt;
use std::sync::Arc;

pub(crate) use self::api::Level;
pub use self::api::LevelBuilder;
use self::callbacks::{Callbacks, Hooks, Ticking};
pub use self::callbacks::{HookPoint, Notice, NotifyFn, WorldHook};
use self::calls::Requests;
pub use self::calls::{
    Call, CallError, CallProgress, Dispatch, DropReason, NoRpcs, Params, Response, RpcEntry,
    RpcTable, RpcTarget, Rpcs, Sender,
};
pub(crate) use self::calls::{
    Outbox, Outcome, OutgoingCall, OutgoingReply, Recipients, Refusal, RequestId, RpcId,
};
pub use self::instance::{
    CarriedState, Change, Departure, Destination, Entropy, Listening, NetMode, PacketCounts,
    ReconnectToken, Travel, TravelError,
};
pub(crate) use self::instance::{Instance, MapRegistry, is_same_map};
pub use self::internals::{CtxInternals, WorldInternals};
pub use self::owner_fields::{CallSize, OwnerField, PackedValue, Unpacker, unreplicated_state};
pub use self::players::{ConnectionId, DisconnectReason, LoginInfo, clean_text, is_command};
pub(crate) use self::players::{Player, Players};
pub use self::prediction::{ObjectHandle, PredictionAccess, PredictionView, StateKind};
pub(crate) use self::store::{
    ALL_MARKS, LevelIndex, Life, Links, Origin, OwningPlayer, Place, Store, Topic, Touch, resolve,
};
pub use self::store::{
    CustomField, DynamicField, Group, MoveSubobjectError, NetRole, RecordedActor, RecordedIds,
    Removal, Ties, Tracked, UpdateVisitor, Written,
};
pub use self::types::{
    Actor, ActorSettings, Ctx, Dormancy, EndPlay, ImplementedBy, Interface, PredictedBy, RefTarget,
    Replicate, Spawn, StaticSubobject, StaticSubobjects, Subobject, TraitCtx, TraitMut, Viewer,
};
pub(crate) use self::types::{Catalog, Class, Event, Reach};
use crate::wire::{NetId, Slot};

/// All actors on this machine, and the way to spawn, change, call and destroy them.
///
/// An operation on a reference that does not resolve does nothing. While one of an object's
/// callbacks runs, that object is `self` alone: the world does not hand it out.
pub struct World {
    store: Store,
    players: Players,
    instance: Instance,
    /// A callback makes calls on its own object through a shared reference.
    outbox: RefCell<Outbox>,
    requests: RefCell<Requests>,
    progress: Vec<CallProgress>,
    callbacks: Callbacks,
    ticking: Ticking,
    hooks: Hooks,
}

impl World {
    pub(crate) fn new(catalog: Arc<Catalog>, mode: NetMode, with_feed: bool) -> Self {
        Self {
            ticking: Ticking::new(catalog.classes.len()),
            store: Store::new(catalog, mode != NetMode::Client),
            players: Players::default(),
            instance: Instance::new(mode, with_feed),
            outbox: RefCell::default(),
            requests: RefCell::default(),
            progress: Vec::new(),
            callbacks: Callbacks::default(),
            hooks: Hooks::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    #[inline(always)]
    pub(crate) fn store_mut(&mut self) -> &mut Store {
        &mut self.store
    }

    // It is not named `players`, which would hide the method that `netcore` gives games.
    #[inline]
    pub(crate) fn player_list(&self) -> &Players {
        &self.players
    }

    #[inline]
    pub(crate) fn player_list_mut(&mut self) -> &mut Players {
        &mut self.players
    }

    #[inline]
    pub(crate) fn instance(&self) -> &Instance {
        &self.instance
    }

    #[inline]
    pub(crate) fn instance_mut(&mut self) -> &mut Instance {
        &mut self.instance
    }

    /// The calls since the last send. No call may be made while they are borrowed.
    #[inline]
    pub(crate) fn outbox(&self) -> Ref<'_, Outbox> {
        self.outbox.borrow()
    }

    #[inline]
    pub(crate) fn outbox_mut(&mut self) -> &mut Outbox {
        self.outbox.get_mut()
    }

    /// Whether game code has done anything that the next send will look at.
    pub(crate) fn has_unsent_orders(&self) -> bool {
        self.store.has_touches()
            || self.store.has_level_orders()
            || !self.outbox().is_empty()
            || self.players.has_orders()
            || self.instance.has_travel_orders()
    }

    /// On a client, sets what an actor is to it. Returns whether its owner or its role changed.
    #[inline]
    pub(crate) fn set_owner_flags(
        &mut self,
        actor: Slot,
        owned: bool,
        autonomous: bool,
        is_controller: bool,
    ) -> bool {
        if is_controller && !self.store.details(actor).is_player {
            self.players.add_from_server(&mut self.store, actor);
        }
        self.store.set_copy_owner(actor, owned, autonomous)
    }

    /// On a client, clears the frame's marks, and tells the feed of the writes to its own objects.
    /// `scratch` is left empty.
    pub(crate) fn report_local_writes(&mut self, scratch: &mut Vec<(Slot, u64)>) {
        self.store.drain_marks(scratch);
        for (slot, _) in scratch.drain(..) {
            if self.store.is_original(slot) {
                self.instance.report(Change::Changed(self.store[slot].id));
            }
        }
    }

    /// On a client, takes in which controller has which local index.
    pub(crate) fn set_local_logins(&mut self, controllers: &[(u8, NetId)]) {
        self.players.set_local_logins(controllers, self.instance.options());
    }

    /// Forgets the logins at this machine whose controllers are gone.
    pub(crate) fn remove_destroyed_local_logins(&mut self) {
        self.players.remove_destroyed_local_logins(&self.store);
    }

    /// Notes that a player has left. The controller is still there for the game to look at.
    pub(crate) fn remove_player(&mut self, controller: NetId) {
        self.players.remove(&mut self.store, controller);
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let objects = self.store.living().count();
        f.debug_struct("World").field("mode", &self.net_mode()).field("objects", &objects).finish()
    }
}
