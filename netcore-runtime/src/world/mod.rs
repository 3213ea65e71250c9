//! One machine's actors, and everything that game code can do to them.
//!
//! [`World`]'s data is here. Each subject's rules are in a file of its own. The world sends
//! nothing: it notes what happened in its marks, its journal and its outbox, for the layers above.

mod access;
mod actor;
mod by_controller;
mod callbacks;
mod carried_state;
mod class;
mod column;
mod conditions;
mod copies;
mod ctx;
mod dependents;
mod disconnect;
mod dispatch;
mod event;
mod feed;
mod journal;
mod journey;
mod last_look;
mod late_parts;
mod level;
mod lifecycle;
mod map_registry;
mod marks;
mod notify;
mod objects;
mod outbox;
mod ownership;
mod players;
mod presence;
mod questions;
mod resources;
mod roles;
mod rpc;
mod seats;
mod sender;
mod server_notify;
mod settings;
mod spawn;
mod subobjects;
mod text;
mod ticking;
mod ties;
mod token;
mod travel;
mod turnover;
mod updates;
mod viewer;
mod warnings;

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use actor::{Actor, Replicate, Subobject};
pub use carried_state::CarriedState;
pub(crate) use class::{Catalog, Class};
pub(crate) use conditions::resolve;
pub use conditions::{CustomField, DynamicField, Group};
pub use ctx::Ctx;
pub use disconnect::DisconnectReason;
pub use dispatch::{Dispatch, DropReason};
pub use event::EndPlay;
pub(crate) use event::Event;
pub use feed::Change;
pub(crate) use feed::Feed;
pub(crate) use journal::Touch;
pub use last_look::{SendHook, Written};
pub(crate) use level::Level;
pub use level::{LevelBuilder, RecordedActor, RecordedIds};
pub use map_registry::{Departure, Destination};
pub(crate) use map_registry::{MapRegistry, is_same_map};
pub(crate) use marks::ALL_MARKS;
pub use marks::Tracked;
pub use notify::{Notice, NotifyFn};
pub(crate) use objects::{LevelIndex, Life, Links, Origin, Place};
pub(crate) use outbox::{Outbox, OutgoingCall, Recipients};
pub use players::ConnectionId;
pub(crate) use players::{OwningPlayer, Player};
pub use roles::{NetMode, NetRole};
pub(crate) use rpc::Outcome;
pub use rpc::{Call, NoRpcs, RpcEntry, Rpcs};
pub use seats::LoginInfo;
pub use sender::Sender;
pub(crate) use settings::Reach;
pub use settings::{ActorSettings, Dormancy};
pub use spawn::Spawn;
pub use subobjects::{StaticSubobject, StaticSubobjects};
pub use text::{clean_text, is_command};
pub use ties::{Removal, Ties};
pub use token::{Entropy, ReconnectToken};
pub use travel::{Travel, TravelError};
pub use updates::{UpdateListKey, UpdateVisitor};
pub use viewer::Viewer;
pub(crate) use warnings::Topic;

use crate::schema::Schema;

/// All actors on this machine, and the way to spawn, change, call and destroy them.
///
/// An operation on a reference that does not resolve does nothing. While one of an object's
/// callbacks runs, that object is `self` alone: the world does not hand it out.
pub struct World {
    pub(crate) catalog: Arc<Catalog>,
    mode: NetMode,
    elapsed: Duration,
    pub(crate) objects: objects::Objects,
    columns: Vec<Box<dyn column::AnyColumn>>,
    pub(crate) marks: marks::Marks,
    pub(crate) journal: journal::Journal,
    pub(crate) outbox: RefCell<outbox::Outbox>,
    callbacks: callbacks::Callbacks,
    ticking: ticking::Ticking,
    pub(crate) players: players::Players,
    pub(crate) seats: seats::Seats,
    pub(crate) journey: journey::Journey,
    pub(crate) tokens: token::Tokens,
    groups: conditions::Groups,
    dependents: dependents::Dependents,
    late_parts: late_parts::LateParts,
    pub(crate) levels: level::Levels,
    server_notifies: server_notify::LastNotified,
    resources: resources::Resources,
    pub(crate) feed: feed::Feed,
    pub(crate) update_lists: updates::UpdateLists,
    pub(crate) warnings: warnings::Warnings,
}

impl World {
    pub(crate) fn new(catalog: Arc<Catalog>, mode: NetMode, with_feed: bool) -> Self {
        Self {
            mode,
            elapsed: Duration::ZERO,
            objects: objects::Objects::new(mode == NetMode::Client),
            columns: catalog.classes.iter().map(|class| (class.new_column)()).collect(),
            marks: Default::default(),
            journal: Default::default(),
            outbox: Default::default(),
            callbacks: Default::default(),
            ticking: ticking::Ticking::new(catalog.classes.len()),
            players: Default::default(),
            seats: Default::default(),
            journey: Default::default(),
            tokens: Default::default(),
            groups: Default::default(),
            dependents: Default::default(),
            late_parts: Default::default(),
            levels: level::Levels::new(catalog.levels.len()),
            server_notifies: Default::default(),
            resources: Default::default(),
            feed: feed::Feed::new(with_feed),
            update_lists: updates::UpdateLists::new(catalog.classes.len()),
            warnings: Default::default(),
            catalog,
        }
    }

    /// The game's types, with their fields and RPCs.
    pub fn schema(&self) -> &Schema {
        &self.catalog.schema
    }

    /// The sum of every `dt` that this world has been ticked by. It runs on from map to map.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let objects = self.objects.living().count();
        f.debug_struct("World").field("mode", &self.mode).field("objects", &objects).finish()
    }
}
