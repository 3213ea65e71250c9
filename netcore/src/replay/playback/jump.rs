//! Brings the world from whatever it shows to any state, as one update would after a long outage.

use std::collections::HashSet;

use netcore_runtime::endpoints::MapOutline;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::RecordedIds;

use super::skipped::Cause;
use super::stage::{Stage, Use};
use crate::replay::Removal;
use crate::replay::format::state::{Entry, State};
use crate::replay::schema::Name;

impl Stage {
    /// Ends the map, but for the actors that `state` has too.
    pub(super) fn head_for(&mut self, map: &str, state: &State) {
        let actors = state.actors().map(|(id, _)| id);
        let carried: Vec<NetId> = actors.filter(|id| self.shown.contains_key(id)).collect();
        if !self.replay_client.head_for(map, &carried) && !map.is_empty() {
            self.report.note(map.into(), Cause::MapGone);
        }
        self.shown.retain(|&id, _| self.replay_client.world().contains(id));
    }

    /// Builds the levels' actors that `state` has and the world lacks. Their own builder gives them
    /// the values that do not replicate.
    pub(super) fn build_levels(&mut self, map: &MapOutline, state: &State, is_first: bool) {
        let names: Vec<Name> = self.replay_client.levels().into_iter().map(Name::from).collect();
        for (index, name) in names.iter().enumerate() {
            let recorded = map.levels.iter().find(|level| *level.name == **name);
            let actors = recorded.map_or(&[][..], |level| &level.actors);
            let roles = actors.iter().filter_map(|actor| {
                let is_there =
                    state.entries.get(&actor.id).is_some_and(|it| it.class == actor.class);
                let is_wanted = is_there && !self.replay_client.world().contains(actor.id);
                let statics = actor.statics.iter().copied();
                Some((self.identity((actor.id, actor.class), statics)?, is_wanted))
            });
            let roles: Vec<_> = roles.collect();
            if is_first || roles.iter().any(|&(_, is_wanted)| is_wanted) {
                let first = recorded.map(|level| level.first).unwrap_or_default();
                let mut cast = RecordedIds::new(roles.into_iter(), is_first);
                self.replay_client.build_level(index, first, &mut cast);
                if !cast.fits() {
                    self.report.note(name.to_string(), Cause::LevelChanged);
                }
            }
        }
        for level in map.levels.iter().filter(|it| names.iter().all(|name| **name != *it.name)) {
            self.report.note(level.name.clone(), Cause::Gone);
        }
        for actor in map.levels.iter().flat_map(|level| &level.actors) {
            if let Some(entry) = state.entries.get(&actor.id) {
                self.note_shown((actor.id, entry.class));
            }
        }
    }

    pub(super) fn jump(&mut self, map: &MapOutline, state: &State) {
        self.clear_for(state);
        self.build_levels(map, state, false);
        let placed = map.levels.iter().flat_map(|level| &level.actors);
        let placed: HashSet<NetId> = placed.map(|actor| actor.id).collect();
        for actor @ (id, entry) in state.actors() {
            let family = state.family(actor);
            // Scenery that its level no longer builds would come as a default, in the wrong place.
            let is_blank = |it: &Entry| it.fields.iter().all(Option::is_none);
            let is_lost_scenery = placed.contains(&id) && is_blank(entry);
            if !self.shown.contains_key(&id) && !is_lost_scenery {
                let statics = family.clone().filter(|(_, part)| part.is_static);
                self.add_actor((id, entry.class), statics.map(|(id, part)| (part.class, id)));
            }
            self.replay_client.tie(id, entry.ties);
            for (id, entry) in family {
                entry.parent.inspect(|&parent| self.add_subobject((id, entry.class), parent));
                for (index, value) in entry.fields.iter().enumerate() {
                    let Some(value) = value else { continue };
                    self.deliver((id, entry.class, index), value, Use::Field);
                }
            }
        }
        self.replay_client.announce();
    }

    /// Ends what `state` does not have. An actor with a value that `state` has yet to be shown ends
    /// too, as only a new one has the default.
    fn clear_for(&mut self, state: &State) {
        let mut ending = std::mem::take(&mut self.torn_off);
        for (&id, is_set) in &self.shown {
            let is_ahead = |it: &Entry| {
                is_set.iter().zip(&it.fields).any(|(&is_set, value)| is_set && value.is_none())
            };
            match state.entries.get(&id) {
                Some(entry) => ending.extend(is_ahead(entry).then_some(entry.actor)),
                None => ending.push(id),
            }
        }
        ending.sort_unstable();
        ending.into_iter().for_each(|id| self.remove(id, Removal::NoLongerRelevant));
    }
}
