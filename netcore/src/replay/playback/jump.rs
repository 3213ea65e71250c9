//! Brings the world from whatever it shows to any state, as one update would after a long outage.

use std::borrow::Cow;
use std::collections::HashSet;

use netcore_runtime::endpoints::MapOutline;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::RecordedIds;

use super::skipped::Cause;
use super::world::{MemberKind, PlaybackWorld};
use crate::replay::Removal;
use crate::replay::format::state::{ReplayState, StoredObject};
use crate::stored::SafeName;
use crate::stored::bytes::{id_of, slot_and_age};

/// The map with the ids that its levels' actors have in `state`. An unloaded level has no actors, and
/// its first id names nothing.
fn as_loaded<'m>(map: &'m MapOutline, state: &ReplayState) -> Cow<'m, MapOutline> {
    let mut map = Cow::Borrowed(map);
    for (&index, &first) in &state.levels {
        let Some(level) = map.to_mut().levels.get_mut(usize::from(index)) else { break };
        let (old_start, _) = slot_and_age(std::mem::replace(&mut level.first, first));
        if first == NetId::default() {
            level.actors.clear();
        }
        let (start, age) = slot_and_age(first);
        let in_new_range = |id: NetId| {
            let slot = u64::from(start) + u64::from(slot_and_age(id).0.wrapping_sub(old_start));
            id_of(slot, age.into()).unwrap_or_default()
        };
        for actor in &mut level.actors {
            actor.id = in_new_range(actor.id);
            for (_, part) in &mut actor.statics {
                *part = in_new_range(*part);
            }
        }
    }
    map
}

impl PlaybackWorld {
    /// Ends the map, but for the actors that `state` has too.
    pub(super) fn prepare_map(&mut self, map: &str, state: &ReplayState) {
        let actors = state.actors().map(|(id, _)| id);
        let carried: Vec<NetId> = actors.filter(|id| self.shown.contains_key(id)).collect();
        if !self.replay_client.prepare_map(map, &carried) && !map.is_empty() {
            self.report.note(map.into(), Cause::MapGone);
        }
        self.shown.retain(|&id, _| self.replay_client.world().contains(id));
    }

    /// Builds the levels' actors that `state` has and the world lacks. They are built by the game's
    /// level code, not spawned, so that they get the values that do not replicate.
    pub(super) fn build_levels(&mut self, map: &MapOutline, state: &ReplayState, is_first: bool) {
        let map = as_loaded(map, state);
        let names: Vec<SafeName> =
            self.replay_client.levels().into_iter().map(SafeName::from).collect();
        for (index, name) in names.iter().enumerate() {
            let recorded = map.levels.iter().find(|level| *level.name == **name);
            let is_loaded = recorded.is_none_or(|level| level.first != NetId::default());
            self.replay_client.set_level_loaded(index, is_loaded);
            if !is_loaded {
                continue;
            }
            let actors = recorded.map_or(&[][..], |level| &level.actors);
            let actors = actors.iter().filter_map(|actor| {
                let is_there =
                    state.entries.get(&actor.id).is_some_and(|it| it.class == actor.class);
                let is_wanted = is_there && !self.replay_client.world().contains(actor.id);
                let statics = actor.statics.iter().copied();
                Some((self.identity(actor.id, actor.class, statics)?, is_wanted))
            });
            let actors: Vec<_> = actors.collect();
            if is_first || actors.iter().any(|&(_, is_wanted)| is_wanted) {
                let first = recorded.map(|level| level.first).unwrap_or_default();
                let mut ids = RecordedIds::new(actors.into_iter(), is_first);
                self.replay_client.build_level(index, first, &mut ids);
                if !ids.fits() {
                    self.report.note(name.to_string(), Cause::LevelChanged);
                }
            }
        }
        for level in map.levels.iter().filter(|it| names.iter().all(|name| **name != *it.name)) {
            self.report.note(level.name.clone(), Cause::Gone);
        }
        for actor in map.levels.iter().flat_map(|level| &level.actors) {
            if let Some(entry) = state.entries.get(&actor.id) {
                self.note_shown(actor.id, entry.class);
            }
        }
    }

    /// Makes the world equal to `state`. Actors that are in both stay, and get notifies.
    pub(super) fn jump(&mut self, map: &MapOutline, state: &ReplayState) {
        self.clear_for(state);
        self.build_levels(map, state, false);
        let map = as_loaded(map, state);
        let placed = map.levels.iter().flat_map(|level| &level.actors);
        let placed: HashSet<NetId> = placed.map(|actor| actor.id).collect();
        for (id, entry) in state.actors() {
            let objects = state.with_subobjects(id, entry);
            // A level's actor with no recorded value is left out if the game's level lacks it.
            // Spawning it would give a default, in the wrong place.
            let is_blank = |it: &StoredObject| it.fields.iter().all(Option::is_none);
            let is_left_out = placed.contains(&id) && is_blank(entry);
            if !self.shown.contains_key(&id) && !is_left_out {
                let statics = objects.clone().filter(|(_, part)| part.is_static);
                self.add_actor(id, entry.class, statics.map(|(id, part)| (part.class, id)));
            }
            self.replay_client.tie(id, entry.ties);
            for (id, entry) in objects {
                if let Some(parent) = entry.parent {
                    self.add_subobject(id, entry.class, parent);
                }
                for (index, value) in entry.fields.iter().enumerate() {
                    let Some(value) = value else { continue };
                    self.deliver(id, entry.class, index, value, MemberKind::Field);
                }
            }
        }
        self.replay_client.announce();
    }

    /// Ends the objects that `state` does not have.
    ///
    /// After a seek backwards, an actor may have a field set that `state` has no value for yet. Such
    /// an actor is ended too, as spawning it anew is the only way to get the default back.
    fn clear_for(&mut self, state: &ReplayState) {
        let mut ending = std::mem::take(&mut self.torn_off);
        for (&id, is_set) in &self.shown {
            let is_ahead = |it: &StoredObject| {
                is_set.iter().zip(&it.fields).any(|(&is_set, value)| is_set && value.is_none())
            };
            match state.entries.get(&id) {
                Some(entry) if is_ahead(entry) => ending.push(entry.actor),
                Some(_) => {}
                None => ending.push(id),
            }
        }
        ending.sort_unstable();
        for id in ending {
            self.remove(id, Removal::NoLongerRelevant);
        }
    }
}
