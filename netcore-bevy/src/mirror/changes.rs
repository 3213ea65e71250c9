//! Sorts out what has happened since the entities were last brought up to date.

use netcore::__private::bevy::{drain_relinked, drain_updated, written_handles};
use netcore::{Change, EndPlay, NetId};

use crate::messages::Removed;
use crate::outbox::Outbox;
use crate::replicated::{Columns, Pass};

#[derive(Default)]
pub(super) struct PendingChanges {
    /// Their entries are gone already, so an object that came back counts as new.
    pub(super) removed: Vec<Removed>,
    /// Objects that may need an entity.
    pub(super) spawned: Vec<NetId>,
    /// Objects with an entity that the feed says have changed, each once.
    pub(super) changed: Vec<NetId>,
    /// Objects whose entities may be out of date.
    pub(super) stale: Vec<NetId>,
    /// What is about no one object.
    pub(super) others: Vec<Change>,
}

impl PendingChanges {
    /// `backlog` stands for what happened before the feed was on.
    pub(super) fn gather(
        backlog: Vec<Change>,
        columns: &mut Columns,
        pass: &mut Pass<'_, '_>,
    ) -> Self {
        let mut changes = Self::default();
        destroy_own(&mut pass.net, &pass.entities.lost);

        let is_server = pass.net.is_server();
        let mut has_overflowed = false;
        for change in backlog.into_iter().chain(pass.net.drain_changes()) {
            match change {
                Change::Spawned(id) => changes.spawned.push(id),
                Change::Changed(id) if !Columns::is_bound(pass, id) => changes.changed.push(id),
                // A server hears of its own writes, when it sends them.
                Change::Changed(_) if is_server => {}
                Change::Changed(id) => columns.note_stale(pass, id),
                // An actor ends before its subobjects, so an entity that goes keeps its components.
                Change::Removed(id, reason) => {
                    changes.remove(pass, id, reason);
                    columns.unbind(pass, id);
                }
                Change::Overflowed => has_overflowed = true,
                other => changes.others.push(other),
            }
        }
        if has_overflowed {
            changes.compare_all(pass);
            columns.note_overflow(pass);
        }
        let updated = drain_updated(&mut pass.net);
        columns.note_all_stale(pass, &updated, |_| true);
        changes.changed.extend(Columns::unbound(pass, updated));
        changes.sort_out(columns, pass);
        changes
    }

    /// Decides what each changed or written object needs.
    fn sort_out(&mut self, columns: &mut Columns, pass: &mut Pass<'_, '_>) {
        let is_server = pass.net.is_server();
        self.changed.retain(|&id| {
            let Some(entry) = pass.entities.get(id) else { return false };
            self.stale.push(id);
            entry.kind.is_none()
        });
        self.changed.sort_unstable();
        self.changed.dedup();
        // That is all that a replicated entity needs besides its components.
        self.stale.extend(drain_relinked(&mut pass.net));
        let written = Columns::unbound(pass, written_handles(&pass.net));
        self.stale.extend(written.filter(|&id| pass.entities.get(id).is_some()));
        for id in std::mem::take(&mut pass.entities.displaced) {
            match pass.entities.get(id).and_then(|entry| entry.kind) {
                Some(_) if is_server => {}
                Some(_) => columns.note_stale(pass, id),
                None => self.stale.push(id),
            }
        }
    }

    fn remove(&mut self, pass: &mut Pass<'_, '_>, id: NetId, reason: EndPlay) {
        let Some(entry) = pass.entities.get(id) else { return };
        let entity = entry.entity;
        // Calls are observed before a replicated entity goes, and before their sender does.
        let is_called = Outbox::is_called(&pass.net, id);
        if entry.kind.is_some() || is_called {
            pass.entities.depart(id, entity, reason);
        } else {
            self.removed.push(Removed { entity, reason });
        }
        pass.entities.remove(id);
        self.stale.extend(pass.entities.attached_to(id));
    }

    /// Takes everything for changed. Why an object went is not known, so none is said to be destroyed.
    fn compare_all(&mut self, pass: &mut Pass<'_, '_>) {
        self.changed = pass.entities.ids();
        self.stale.extend(&self.changed);
        for id in pass.entities.ids() {
            let rust_type = pass.net.type_of(id).map(|info| info.rust_type());
            if rust_type != pass.entities.get(id).map(|entry| entry.rust_type) {
                self.remove(pass, id, EndPlay::NoLongerRelevant);
            }
        }
        self.spawned.extend(pass.net.objects());
    }
}

/// Actors go first, as a static subobject can go only with its actor.
fn destroy_own(world: &mut netcore::World, lost: &[NetId]) {
    let (actors, parts): (Vec<NetId>, Vec<NetId>) =
        lost.iter().partition(|&&id| world.parent(id).is_none());
    for id in actors.into_iter().chain(parts) {
        if world.has_authority(id) {
            world.destroy(id);
        }
    }
}
