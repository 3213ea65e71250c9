//! Decides whether a client's prediction was wrong, and from which of the server's states it starts
//! again.
//!
//! The state reaches the owner in two ways, and either can be lost or late:
//!
//! - in the pawn's field, together with the pawn's other fields and before its reliable calls;
//! - in an [`InputAck`], which also says after which input the server had it.
//!
//! A pawn must not be seen half changed. So a field that was not predicted is found out before
//! game code hears of the update, and an ack that is ahead of the field waits for it. The field has
//! a time and no input number, which is worked out from the newest ack. If that is off by a step,
//! the next ack puts it right.

use std::time::Duration;

use super::Predict;
use super::messages::InputAck;
use super::stepper::Stepper;
use super::unconfirmed::Unconfirmed;
use crate::movement::timeline::{Stamp, Teleports};

/// A state of the server's that the client did not predict.
pub(super) struct Correction {
    /// The server had it after the steps before this one.
    pub(super) number: u64,
    pub(super) state: Vec<u8>,
    pub(super) is_teleport: bool,
}

impl Correction {
    /// The one correction that does the work of both.
    pub(super) fn followed_by(self, later: Self) -> Self {
        Self { is_teleport: self.is_teleport || later.is_teleport, ..later }
    }
}

/// The pawn's field, as it last arrived.
pub(super) struct ArrivedField {
    pub(super) state: Vec<u8>,
    pub(super) stamp: Stamp,
}

/// What is kept of an ack once it has been compared: `number` is its `done`.
#[derive(Debug, Clone, Copy)]
struct AckSummary {
    number: u64,
    millis: u64,
    teleports: Teleports,
}

pub(super) struct Reconciler {
    field: ArrivedField,
    /// The time of the field's state. `None` for one that came before the first ack.
    field_millis: Option<u64>,
    newest_ack: Option<AckSummary>,
    /// The newest ack, until it has confirmed or corrected the prediction.
    pending: Option<InputAck>,
    /// The times of the newest states that were found right, and wrong.
    confirmed_millis: Option<u64>,
    corrected_millis: Option<u64>,
    teleports: Teleports,
}

impl Reconciler {
    pub(super) fn new(field: ArrivedField) -> Self {
        Self {
            teleports: field.stamp.teleports,
            field,
            field_millis: None,
            newest_ack: None,
            pending: None,
            confirmed_millis: None,
            corrected_millis: None,
        }
    }

    /// Returns whether the field differs from the last.
    pub(super) fn receive_field(&mut self, field: ArrivedField) -> bool {
        if field.stamp == self.field.stamp && field.state == self.field.state {
            return false;
        }
        self.field_millis = self.newest_ack.map(|ack| field.stamp.millis_near(ack.millis));
        self.field = field;
        true
    }

    pub(super) fn receive_ack(&mut self, ack: InputAck) {
        self.newest_ack =
            Some(AckSummary { number: ack.done, millis: ack.millis, teleports: ack.teleports });
        self.pending = Some(ack);
    }

    /// The field's count of teleports, unless an ack has told of a later one.
    pub(super) fn settled_teleports(&self) -> Option<Teleports> {
        let teleports = self.field.stamp.teleports;
        let tells_of_more =
            |ack: AckSummary| ack.teleports != teleports && Some(ack.millis) >= self.field_millis;
        (!self.newest_ack.is_some_and(tells_of_more)).then_some(teleports)
    }

    /// Compares the pending ack with the prediction for the same input.
    pub(super) fn check_ack<T: Predict>(
        &mut self,
        stepper: &mut Stepper<T>,
        unconfirmed: &mut Unconfirmed<T::Input>,
    ) -> Option<Correction> {
        let ack = self.pending.take()?;
        if unconfirmed.state_before(ack.done) == ack.state {
            unconfirmed.drop_before(ack.done);
            self.confirmed_millis = Some(ack.millis);
            return None;
        }
        if ack.is_in_field && !stepper.arrives_as(&ack.state, &self.field.state) {
            if Some(ack.millis) <= self.corrected_millis {
                return None;
            }
            if Some(ack.millis) >= self.field_millis {
                self.pending = Some(ack);
                return None;
            }
            // The field is newer than the ack, and may have matched the prediction of another step.
            let predicted = unconfirmed.state_before(self.number_of_field(T::STEP)?);
            let is_right = stepper.arrives_as(predicted, &self.field.state);
            return (!is_right).then(|| self.correction_by_field::<T>(unconfirmed));
        }
        self.corrected_millis = Some(ack.millis);
        let is_teleport = self.note_teleports(ack.teleports);
        Some(Correction { number: ack.done, state: ack.state, is_teleport })
    }

    /// Compares a field that has just arrived with the predictions that it can be for.
    pub(super) fn check_field<T: Predict>(
        &mut self,
        stepper: &mut Stepper<T>,
        unconfirmed: &Unconfirmed<T::Input>,
    ) -> Option<Correction> {
        let is_outdated = self.field_millis < self.confirmed_millis.max(self.corrected_millis);
        let number = self.number_of_field(T::STEP);
        // While the server waits for inputs its steps fall behind, so any earlier one can be meant.
        let latest = number.map_or(u64::MAX, |number| number.saturating_add(1));
        let mut predicted = unconfirmed.states_up_to(latest).rev();
        if is_outdated || predicted.any(|state| stepper.arrives_as(state, &self.field.state)) {
            self.teleports = self.field.stamp.teleports;
            return None;
        }
        Some(self.correction_by_field::<T>(unconfirmed))
    }

    fn correction_by_field<T: Predict>(
        &mut self,
        unconfirmed: &Unconfirmed<T::Input>,
    ) -> Correction {
        self.corrected_millis = self.field_millis;
        let number = self.number_of_field(T::STEP).unwrap_or_default();
        Correction {
            number: number.min(unconfirmed.next_number()),
            state: self.field.state.clone(),
            is_teleport: self.note_teleports(self.field.stamp.teleports),
        }
    }

    /// The input before which the server had the field's state, if no step was left out.
    fn number_of_field(&self, step: Duration) -> Option<u64> {
        let ack = self.newest_ack?;
        let seconds = (self.field_millis? as f64 - ack.millis as f64) / 1e3;
        Some(ack.number.saturating_add_signed((seconds / step.as_secs_f64()).round() as i64))
    }

    /// Returns whether the server has teleported the pawn since its last state.
    fn note_teleports(&mut self, teleports: Teleports) -> bool {
        std::mem::replace(&mut self.teleports, teleports) != teleports
    }
}
