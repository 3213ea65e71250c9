//! The world that shows a replay, and how one frame gets into it.

use netcore_runtime::endpoints::RecordedMember;
use std::collections::HashMap;

use netcore_runtime::endpoints::ReplayClient;
use netcore_runtime::wire::{Encoder, NetId};
use netcore_runtime::world::RecordedActor;

use super::matching::TypeMatch;
use super::skipped::{Cause, SkipReport};
use crate::replay::reader::changes::{ChangeKind, FrameChange, FrameChanges};
use crate::replay::{ExportedSchema, Removal};

/// A client's world, and what playback knows of it. In these methods, `class` and `index` are
/// indices into the replay's schema, not the game's.
pub(super) struct PlaybackWorld {
    pub(super) replay_client: ReplayClient,
    pub(super) recorded: ExportedSchema,
    pub(super) matches: Vec<Option<TypeMatch>>,
    pub(super) report: SkipReport,
    /// The replay's objects in the world, each with which of its fields have been set.
    pub(super) shown: HashMap<NetId, Vec<bool>>,
    /// The actors that the world has taken over, and may still have.
    pub(super) torn_off: Vec<NetId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MemberKind {
    Field,
    Call,
}

impl PlaybackWorld {
    fn class(&self, recorded: usize) -> Option<usize> {
        Some(self.matches.get(recorded)?.as_ref()?.class)
    }

    /// Translates an actor's types into the game's. Returns `None` if the game lacks the actor's type.
    pub(super) fn identity(
        &self,
        id: NetId,
        class: usize,
        statics: impl Iterator<Item = (usize, NetId)>,
    ) -> Option<RecordedActor> {
        let statics = statics.filter_map(|(class, id)| Some((self.class(class)?, id)));
        Some(RecordedActor { id, class: self.class(class)?, statics: statics.collect() })
    }

    pub(super) fn add_actor(
        &mut self,
        id: NetId,
        class: usize,
        statics: impl Iterator<Item = (usize, NetId)>,
    ) {
        if let Some(identity) = self.identity(id, class, statics) {
            self.replay_client.add_actor(&identity);
        }
        self.note_shown(id, class);
    }

    /// Adds a subobject. One that is static in the game exists already, as it came with its actor.
    pub(super) fn add_subobject(&mut self, id: NetId, class: usize, parent: NetId) {
        if let Some(class) = self.class(class) {
            self.replay_client.add_subobject(id, class, parent);
        }
        self.note_shown(id, class);
    }

    pub(super) fn note_shown(&mut self, id: NetId, class: usize) {
        if self.replay_client.contains(id) {
            let fields = self.recorded.types[class].fields.len();
            self.shown.entry(id).or_insert_with(|| vec![false; fields]);
        }
    }

    /// Sets a field, or runs a call. Returns `None` if there is nothing to deliver it to.
    pub(super) fn deliver(
        &mut self,
        id: NetId,
        class: usize,
        index: usize,
        bytes: &[u8],
        kind: MemberKind,
    ) -> Option<()> {
        let layout = &self.recorded.types[class];
        let matched = self.matches[class].as_ref()?;
        let (member, target) = match kind {
            MemberKind::Field => (&layout.fields[index], matched.fields[index].as_ref()?),
            MemberKind::Call => (&layout.multicasts[index], matched.multicasts[index].as_ref()?),
        };
        let place = RecordedMember { id, class: matched.class, index: target.index };
        let mut is_clamped = false;
        let encode = |out: &mut Encoder| {
            let outcome = target.conversion.run(bytes, out);
            is_clamped = outcome == Ok(true);
            outcome.is_ok()
        };
        let is_taken = match kind {
            MemberKind::Field => {
                *self.shown.get_mut(&id)?.get_mut(index)? = true;
                self.replay_client.set(place, encode)
            }
            MemberKind::Call => self.replay_client.call(place, encode),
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

    /// Plays one frame in a client's order: state, then notifies and `begin_play`, calls, removals.
    pub(super) fn play(&mut self, frame: &FrameChanges) {
        for (at, &FrameChange { id, class, ref what, .. }) in frame.list.iter().enumerate() {
            match *what {
                ChangeKind::Actor => {
                    let statics = frame.list[at + 1..].iter().map_while(|next| {
                        let is_static =
                            matches!(next.what, ChangeKind::Subobject { is_static: true, .. });
                        is_static.then_some((next.class, next.id))
                    });
                    self.add_actor(id, class, statics);
                }
                ChangeKind::Subobject { parent, .. } => self.add_subobject(id, class, parent),
                ChangeKind::Move { parent } => {
                    self.add_subobject(id, class, parent);
                    // The game may lack the type of the new parent.
                    if !self.replay_client.contains(parent) {
                        self.remove(id, Removal::Destroyed);
                    }
                }
                ChangeKind::Ties(ties) => self.replay_client.tie(id, ties),
                ChangeKind::Field(index, ref value) => {
                    self.deliver(id, class, index, &frame.values[value.clone()], MemberKind::Field);
                }
                ChangeKind::Call(..) | ChangeKind::Removal(_) => {}
            }
        }
        self.replay_client.announce();
        self.run_calls(frame);
        for change in &frame.list {
            if let ChangeKind::Removal(why) = change.what {
                self.remove(change.id, why);
            }
        }
    }

    pub(super) fn run_calls(&mut self, frame: &FrameChanges) {
        for &FrameChange { id, class, ref what, .. } in &frame.list {
            if let ChangeKind::Call(index, arguments) = what {
                self.deliver(id, class, *index, &frame.values[arguments.clone()], MemberKind::Call);
            }
        }
    }
}
