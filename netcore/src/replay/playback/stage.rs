//! The world that shows a replay, and how one frame gets into it.

use std::collections::HashMap;

use netcore_runtime::endpoints::ReplayClient;
use netcore_runtime::wire::{Encoder, NetId};
use netcore_runtime::world::RecordedActor;

use super::matching::Match;
use super::skipped::{Cause, Report};
use crate::replay::reader::happenings::{Happening, Happenings, What};
use crate::replay::value::Restoring;
use crate::replay::{ExportedSchema, Removal};

/// Types, fields and RPCs are places in the replay's schema.
pub(super) struct Stage {
    pub(super) replay_client: ReplayClient,
    pub(super) recorded: ExportedSchema,
    pub(super) matches: Vec<Option<Match>>,
    pub(super) report: Report,
    /// The replay's objects in the world, each with which of its fields have been set.
    pub(super) shown: HashMap<NetId, Vec<bool>>,
    /// The actors that the world has taken over, and may still have.
    pub(super) torn_off: Vec<NetId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Field,
    Arguments,
}

impl Stage {
    fn class(&self, recorded: usize) -> Option<usize> {
        Some(self.matches.get(recorded)?.as_ref()?.class)
    }

    /// In the game's terms, if it has the type.
    pub(super) fn identity(
        &self,
        (id, class): (NetId, usize),
        statics: impl Iterator<Item = (usize, NetId)>,
    ) -> Option<RecordedActor> {
        let statics = statics.filter_map(|(class, id)| Some((self.class(class)?, id)));
        Some(RecordedActor { id, class: self.class(class)?, statics: statics.collect() })
    }

    pub(super) fn add_actor(
        &mut self,
        actor: (NetId, usize),
        statics: impl Iterator<Item = (usize, NetId)>,
    ) {
        if let Some(identity) = self.identity(actor, statics) {
            self.replay_client.add_actor(&identity);
        }
        self.note_shown(actor);
    }

    /// One that is static in the game has come with its actor.
    pub(super) fn add_subobject(&mut self, (id, class): (NetId, usize), parent: NetId) {
        if let Some(class) = self.class(class) {
            self.replay_client.add_subobject(id, class, parent);
        }
        self.note_shown((id, class));
    }

    pub(super) fn note_shown(&mut self, (id, class): (NetId, usize)) {
        if self.replay_client.world().contains(id) {
            let fields = self.recorded.types[class].fields.len();
            self.shown.entry(id).or_insert_with(|| vec![false; fields]);
        }
    }

    /// Sets a field, or runs a call.
    pub(super) fn deliver(
        &mut self,
        (id, class, index): (NetId, usize, usize),
        bytes: &[u8],
        used_as: Use,
    ) -> Option<()> {
        let layout = &self.recorded.types[class];
        let matched = self.matches[class].as_ref()?;
        let (member, target) = match used_as {
            Use::Field => (&layout.fields[index], matched.fields[index].as_ref()?),
            Use::Arguments => (&layout.multicasts[index], matched.multicasts[index].as_ref()?),
        };
        let place = (id, matched.class, target.index);
        let mut is_clamped = false;
        let encode = |out: &mut Encoder| {
            Restoring::run((&member.of, &target.of), bytes, out, &mut is_clamped).is_ok()
        };
        let is_taken = match used_as {
            Use::Field => {
                *self.shown.get_mut(&id)?.get_mut(index)? = true;
                self.replay_client.set(place, encode)
            }
            Use::Arguments => self.replay_client.call(place, encode),
        };
        if !is_taken || is_clamped {
            let cause = if is_taken { Cause::Clamped } else { Cause::Refused };
            self.report.note(format!("{}::{}", layout.name, member.name), cause);
        }
        Some(())
    }

    pub(super) fn remove(&mut self, id: NetId, why: Removal) {
        for member in self.replay_client.subtree(id) {
            self.shown.remove(&member);
        }
        self.replay_client.remove(id, why);
        if why == Removal::TornOff {
            self.torn_off.retain(|&id| self.replay_client.world().contains(id));
            self.torn_off.push(id);
        }
    }

    /// In a client's order: all the state, then notifies and `begin_play`, calls, and ends.
    pub(super) fn play(&mut self, frame: &Happenings) {
        for (at, &Happening { id, class, ref what, .. }) in frame.list.iter().enumerate() {
            match *what {
                What::Actor => {
                    let statics = frame.list[at + 1..].iter().map_while(|next| {
                        let is_static =
                            matches!(next.what, What::Subobject { is_static: true, .. });
                        is_static.then_some((next.class, next.id))
                    });
                    self.add_actor((id, class), statics);
                }
                What::Subobject { parent, .. } => self.add_subobject((id, class), parent),
                What::Ties(ties) => self.replay_client.tie(id, ties),
                What::Field(index, ref value) => {
                    self.deliver((id, class, index), &frame.values[value.clone()], Use::Field);
                }
                What::Call(..) | What::Removal(_) => {}
            }
        }
        self.replay_client.announce();
        self.run_calls(frame);
        for happening in &frame.list {
            if let What::Removal(why) = happening.what {
                self.remove(happening.id, why);
            }
        }
    }

    pub(super) fn run_calls(&mut self, frame: &Happenings) {
        for &Happening { id, class, ref what, .. } in &frame.list {
            if let What::Call(index, arguments) = what {
                self.deliver((id, class, *index), &frame.values[arguments.clone()], Use::Arguments);
            }
        }
    }
}
