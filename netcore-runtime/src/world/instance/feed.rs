//! The change feed, for a renderer or an engine that mirrors the world.

use super::Instance;
use super::travel::TravelError;
use crate::wire::NetId;
use crate::world::ObjectHandle;
use crate::world::players::DisconnectReason;
use crate::world::types::EndPlay;
use rustc_hash::FxHashMap;

/// How many changes wait to be read before further ones are lost.
const MAX_CHANGES: usize = 1 << 20;

/// Something that happened in the world. See [`World::drain_changes`](crate::world::World::drain_changes).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// An actor or subobject began play.
    Spawned(NetId),
    /// A replicated field, the owner, the role or the parent of an object changed. A server reports
    /// a field when it sends the change. An object that does not replicate is reported whenever it was written to.
    Changed(NetId),
    /// An object ended play.
    Removed(NetId, EndPlay),
    /// A player joined, and this is their controller. A client learns only of its own.
    Joined(NetId),
    /// On a server, the player with this controller left.
    Left(NetId, DisconnectReason),
    /// This client lost its server, other than by travel.
    Disconnected(DisconnectReason),
    /// This map of the game's has been built, and its `on_start` is about to run.
    MapStarted(String),
    /// A travel failed, or a split-screen player was refused.
    TravelFailed(TravelError),
    /// Over a million changes went unread, and later ones were lost. Read the whole world again.
    Overflowed,
}

#[derive(Debug)]
pub(super) struct Feed {
    /// `None` while the feed is off.
    unread: Option<Vec<Change>>,
    /// The actors whose owner, role or attachment may have changed, which `Changed` does not tell from
    /// a field. `None` unless the Bevy plugin reads the feed.
    relinked: Option<Vec<NetId>>,
    /// The copies that the server has updated. While the plugin reads the feed they are listed here, in
    /// place of `Changed`, which spares it looking each one up.
    updated: Vec<ObjectHandle>,
    /// The ids under which predicted spawns were first reported, by the server's ids for them.
    first_ids: FxHashMap<NetId, NetId>,
}

impl Feed {
    pub(super) fn new(is_on: bool) -> Self {
        Self {
            unread: is_on.then(Vec::new),
            relinked: None,
            updated: Vec::new(),
            first_ids: FxHashMap::default(),
        }
    }

    /// A reader knows an object by one id for all of its life.
    fn under_first_id(&mut self, change: Change) -> Change {
        match change {
            Change::Changed(id) => Change::Changed(self.first_ids.get(&id).copied().unwrap_or(id)),
            Change::Removed(id, why) => {
                Change::Removed(self.first_ids.remove(&id).unwrap_or(id), why)
            }
            other => other,
        }
    }
}

impl Instance {
    #[inline]
    pub(crate) fn has_feed(&self) -> bool {
        self.feed.unread.is_some()
    }

    /// Adds to the feed, if it is on.
    #[inline]
    pub(crate) fn report(&mut self, mut change: Change) {
        if !self.feed.first_ids.is_empty() {
            change = self.feed.under_first_id(change);
        }
        match &mut self.feed.unread {
            Some(changes) if changes.len() < MAX_CHANGES => changes.push(change),
            Some(changes) if changes.len() == MAX_CHANGES => changes.push(Change::Overflowed),
            _ => {}
        }
    }

    /// Reports that the server has updated a copy.
    #[inline]
    pub(crate) fn report_update(&mut self, copy: ObjectHandle) {
        let Feed { relinked, updated, first_ids, .. } = &mut self.feed;
        if relinked.is_some() && updated.len() < MAX_CHANGES && !first_ids.contains_key(&copy.id())
        {
            updated.push(copy);
        } else {
            self.report(Change::Changed(copy.id()));
        }
    }

    pub(in crate::world) fn drain_updated(&mut self) -> Vec<ObjectHandle> {
        std::mem::take(&mut self.feed.updated)
    }

    /// Goes on reporting the object `id` under the id that it had first.
    pub(in crate::world) fn report_as(&mut self, id: NetId, first: NetId) {
        self.feed.first_ids.insert(id, first);
    }

    pub(in crate::world) fn restart_feed(&mut self) {
        self.feed.unread = Some(Vec::new());
        self.feed.relinked = Some(Vec::new());
        self.feed.updated.clear();
    }

    pub(crate) fn report_relink(&mut self, id: NetId) {
        if let Some(relinked) = self.feed.relinked.as_mut().filter(|it| it.len() < MAX_CHANGES) {
            relinked.push(id);
        }
    }

    pub(in crate::world) fn drain_relinked(&mut self) -> Vec<NetId> {
        self.feed.relinked.as_mut().map(std::mem::take).unwrap_or_default()
    }

    #[track_caller]
    pub(in crate::world) fn drain_changes(&mut self) -> Vec<Change> {
        let changes = self.feed.unread.as_mut();
        std::mem::take(changes.expect("the change feed is off: add `.change_feed()` to the `Game`"))
    }
}
