//! Compares the server's states with what a client predicted for the same ticks.
//!
//! It is a mismatch if any field that the client is sent differs in wire form. There is no other threshold,
//! so a field's `precision` decides how small a difference counts.

use std::time::Duration;

use netcore_runtime::interest::fields_sent_to_client;
use netcore_runtime::schema::FieldMask;
use netcore_runtime::world::{ObjectHandle, PredictionAccess, PredictionView, StateKind, World};

use super::ClientSide;
use super::copies::{Confirmed, Verdict};
use super::history::History;
use super::mistakes::find_mistake;
use crate::movement::prediction::Rules;
use crate::movement::prediction::members::{Driver, Member, Side};
use crate::movement::prediction::simulation::Simulation;
use crate::movement::prediction::time::TickNumber;
use crate::movement::ticked::visit_ticked;

impl Simulation {
    pub(in crate::movement::prediction) fn before_updates(&mut self, world: &mut World) {
        self.update_members(world);
        self.client.is_showing_server = true;
        for object in
            self.members.iter().filter(|it| it.predicted().is_some()).flat_map(|it| &it.objects)
        {
            let state = &object.server_state;
            PredictionAccess::of(world).load(
                object.handle,
                StateKind::Predicted,
                state,
                FieldMask::ALL,
            );
        }
    }

    pub(in crate::movement::prediction) fn after_updates(&mut self, world: &mut World) {
        self.update_members(world);
        if self.client.pace.is_some() {
            self.choose_predicted(world, Duration::ZERO);
            let mut has_changed = false;
            for member in self.members.iter_mut().filter(|member| member.predicted().is_some()) {
                let was_active = member.is_active;
                self.client.take_server_state(
                    world,
                    &self.rules,
                    member,
                    self.newest,
                    &mut self.words,
                );
                has_changed |= member.is_active != was_active;
            }
            if has_changed {
                self.members.note_change();
            }
            self.describe_first_mistake(world);
        }
        self.client.is_showing_server = false;
        self.show_predictions(world);
    }

    /// A subobject that the server has removed gets no last update, and so differed without being wrong.
    pub(super) fn forgive_ended_subobjects(&mut self, world: &World) {
        for member in self.members.iter_mut() {
            if let Some(copy) = member.predicted()
                && let (Verdict::Wrong(mistake), Some(confirmed)) = (&copy.verdict, copy.confirmed)
                && PredictionView::of(world).find(mistake.object).is_none()
            {
                let verdict = find_mistake(world, member, confirmed.tick)
                    .map_or(Verdict::New, Verdict::Wrong);
                if let Some(copy) = member.predicted_mut() {
                    copy.verdict = verdict;
                }
            }
        }
    }

    /// Gives each actor that was predicted right its present state. That also undoes what game code has
    /// written to its predicted fields outside of a tick.
    pub(super) fn show_predictions(&mut self, world: &mut World) {
        let is_right = |member: &&Member| {
            member.predicted().is_some_and(|copy| copy.verdict == Verdict::Right)
        };
        for object in self.members.iter().filter(is_right).flat_map(|member| &member.objects) {
            let state = object.history.at(self.newest);
            PredictionAccess::of(world).load(
                object.handle,
                StateKind::Predicted,
                state,
                FieldMask::ALL,
            );
        }
    }
}

impl ClientSide {
    /// Takes in the server's values, which a predicted actor's fields must have, and gives its verdict.
    pub(super) fn take_server_state(
        &mut self,
        world: &mut World,
        rules: &Rules,
        member: &mut Member,
        newest: TickNumber,
        words: &mut Vec<u64>,
    ) {
        let Some(stamp) = member.stamp(world) else { return };
        let stamped = Confirmed { tick: stamp.tick.bounded(), is_destroyed: stamp.is_destroyed };
        if let Some(pawn) =
            member.pawn.as_mut().filter(|pawn| matches!(pawn.driver, Driver::Relayed))
            && pawn.input.bytes != stamp.held_input
        {
            pawn.input.bytes.clone_from(&stamp.held_input);
            self.undisturbed_since = newest;
        }
        let has_new_state = read_server_state(world, rules, member, words);
        let Side::Predicted(copy) = &mut member.side else { return };
        if !has_new_state && copy.confirmed.is_some() && copy.stamped == stamped.tick {
            return;
        }
        copy.stamped = stamped.tick;
        copy.ignored_doubts = 0;
        copy.earlier_server_location = copy.server_location;
        copy.server_location = PredictionView::of(world).location(member.actor);
        member.frozen_at = None;
        self.heard = self.heard.max(stamped.tick);

        // A stamp stays while its actor rests, so the state of an old one holds for later ticks too.
        let is_starting = copy.confirmed.is_none() && copy.spawn.is_none();
        let tick = match stamped.tick {
            tick if tick >= self.oldest => tick,
            _ if is_starting => self.heard.min(newest).max(self.oldest),
            _ => self.oldest,
        };
        copy.confirmed = Some(Confirmed { tick, ..stamped });
        if stamped.is_destroyed {
            copy.destroyed_at =
                Some(copy.destroyed_at.map_or(tick, |predicted| predicted.min(tick)));
            copy.verdict = Verdict::Right;
            member.is_active = false;
            self.undisturbed_since = newest;
            return PredictionAccess::of(world).set_withheld(member.actor, true);
        }

        for object in &mut member.objects {
            let present = &object.server_state;
            update_references(world, object.handle, &mut object.history, tick, present, words);
        }
        let mistake = if is_starting { None } else { find_mistake(world, member, tick) };
        let is_new =
            is_starting || tick > newest || member.objects.iter().any(|it| it.history.is_empty());
        let Side::Predicted(copy) = &mut member.side else { return };
        match mistake {
            Some(mistake) if !matches!(copy.verdict, Verdict::Wrong(_)) => {
                copy.verdict = Verdict::Wrong(mistake)
            }
            _ if copy.verdict != Verdict::Right => {}
            _ if is_new => copy.verdict = Verdict::New,
            _ => {
                copy.trusted = tick;
                for object in &member.objects {
                    visit_ticked(world, object.handle, |field, _| field.confirm());
                }
            }
        }
    }
}

/// Saves the values that have come from the server. Returns whether they differ from the last.
fn read_server_state(
    world: &mut World,
    rules: &Rules,
    member: &mut Member,
    words: &mut Vec<u64>,
) -> bool {
    let (Some(stamp), Some(copy)) = (member.stamp(world), member.predicted()) else { return false };
    let (for_others, for_owner) = stamp.switched_off;
    let is_owner = PredictionView::of(world).is_locally_owned(member.actor);
    let switched_off = FieldMask(if is_owner { for_owner } else { for_others });
    let hidden_state = (!stamp.hidden_state.is_empty()).then(|| stamp.hidden_state.clone());
    let own_pawn = member.pawn.as_ref().filter(|pawn| matches!(pawn.driver, Driver::Autonomous(_)));
    let stepping = own_pawn.and_then(|pawn| rules.pawns[pawn.kind].stepping.as_ref());
    let glides = copy.weight >= 1.0;

    let mut has_changed = false;
    for object in &mut member.objects {
        let handle = object.handle;
        visit_ticked(world, handle, |field, _| field.take_server_value(glides));
        let mut sent = fields_sent_to_client(world, handle);
        if handle.id() == member.actor.id() {
            sent = sent & !switched_off;
            if let Some((stepping, state)) = stepping.zip(hidden_state.as_ref()) {
                (stepping.take_hidden_state)(world, handle, &stepping.field.format, state);
                sent = sent | PredictionView::of(world).mask_of(handle, stepping.field.key);
            }
        }
        words.clear();
        PredictionAccess::of(world).round_and_save(handle, words);
        if *words != object.server_state || sent != object.sent {
            object.server_state.clone_from(words);
            object.sent = sent;
            has_changed = true;
        }
    }
    has_changed
}

/// Writes a kept state anew, so that it has the server's id for each spawn that has been confirmed since.
/// The object's fields have the state `present` before and after.
pub(super) fn update_references(
    world: &mut World,
    handle: ObjectHandle,
    history: &mut History,
    tick: TickNumber,
    present: &[u64],
    words: &mut Vec<u64>,
) {
    let kept = history.at(tick);
    let may_be_outdated =
        PredictionView::of(world).predicts_references(handle) && history.covers(tick);
    if may_be_outdated && !kept.starts_with(present) {
        PredictionAccess::of(world).load(handle, StateKind::Predicted, kept, FieldMask::ALL);
        words.clear();
        PredictionView::of(world).save(handle, StateKind::Predicted, words);
        history.set(tick, words);
        PredictionAccess::of(world).load(handle, StateKind::Predicted, present, FieldMask::ALL);
    }
}
