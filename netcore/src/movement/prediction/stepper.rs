//! Runs the game's step function, the same way on every machine.

use std::cell::Cell;
use std::sync::Once;

use netcore_runtime::schema::FoundField;
use netcore_runtime::wire::{Format, NetRef, NetValue, Packer};
use netcore_runtime::world::World;

use super::messages::MAX_INPUT_BYTES;
use super::{Predict, Step};
use crate::movement::Interpolate;
use crate::movement::interpolate::blend;
use crate::movement::interpolation::replicated_field;

/// Rounding a rotation twice can change it again, but not for long.
const MAX_ROUNDINGS: usize = 8;

/// A value with its wire form.
#[derive(Debug, Clone, Default)]
pub(super) struct Packed<V> {
    pub(super) value: V,
    pub(super) bytes: Vec<u8>,
}

/// The newest state, and the state before it. What is drawn is a blend of the two.
#[derive(Debug, Clone)]
pub(super) struct Track<S> {
    pub(super) from: S,
    pub(super) state: Packed<S>,
    /// The newest step was a teleport, so nothing between the two is drawn.
    pub(super) has_jumped: bool,
}

impl<S: Interpolate> Track<S> {
    pub(super) fn new(state: Packed<S>) -> Self {
        Self { from: state.value.clone(), state, has_jumped: false }
    }

    pub(super) fn shown(&self, progress: f64) -> S {
        blend(&self.from, &self.state.value, if self.has_jumped { 1.0 } else { progress })
    }
}

pub(super) struct Stepper<T: Predict> {
    /// The field that holds the state.
    pub(super) field: FoundField,
    states: Packer<T::State>,
    inputs: Packer<T::Input>,
}

impl<T: Predict> Stepper<T> {
    pub(super) fn new() -> Self {
        let field = replicated_field(T::state);
        Self { states: Packer::new(field.format), inputs: Packer::new(Format::PLAIN), field }
    }

    /// The bytes of a state that cannot be sent are empty. The runtime reports that.
    pub(super) fn pack_state(&mut self, value: T::State) -> Packed<T::State> {
        Packed { bytes: self.states.pack(&value).unwrap_or_default().to_vec(), value }
    }

    /// The state in `bytes`, with the `#[net(skip)]` fields of `local`.
    pub(super) fn unpack_state(&self, bytes: &[u8], local: &T::State) -> Option<T::State> {
        let mut value = self.states.unpack(bytes)?;
        value.keep_local(&mut local.clone());
        Some(value)
    }

    /// Whether a client that is sent `state` in the pawn's field has the one that packs to `arrived`.
    /// The two can differ by a second rounding, and by what is left out without physics.
    pub(super) fn arrives_as(&mut self, state: &[u8], arrived: &[u8]) -> bool {
        if state == arrived {
            return true;
        }
        let Some(value) = self.states.unpack(state) else { return false };
        let mut forms = [value.without_physics(), Some(value)].into_iter().flatten();
        forms.any(|form| self.states.pack(&form) == Some(arrived))
    }

    /// The nearest state that arrives as it is sent.
    pub(super) fn round_off(&mut self, mut state: Packed<T::State>) -> Packed<T::State> {
        for _ in 0..MAX_ROUNDINGS {
            let Some(value) = self.unpack_state(&state.bytes, &state.value) else { break };
            let before = std::mem::replace(&mut state, self.pack_state(value));
            if before.bytes == state.bytes {
                break;
            }
        }
        state
    }

    /// The input as the server will have it.
    pub(super) fn pack_input(&mut self, input: &T::Input) -> Packed<T::Input> {
        let mut pack = |input: &T::Input| {
            let bytes = self.inputs.pack(input).filter(|bytes| bytes.len() <= MAX_INPUT_BYTES);
            bytes.filter(|_| input.floats_are_finite()).map(<[u8]>::to_vec)
        };
        let bytes = pack(input).or_else(|| {
            warn_of_unsendable_input::<T>();
            pack(&T::Input::default())
        });
        let bytes = bytes.unwrap_or_default();
        Packed { value: self.unpack_input(&bytes).unwrap_or_default(), bytes }
    }

    /// `None` for one with NaN or infinity, which [`Stepper::pack_input`] never makes.
    pub(super) fn unpack_input(&self, bytes: &[u8]) -> Option<T::Input> {
        let input = self.inputs.unpack(bytes);
        input.map_or_else(|| Some(T::Input::default()), |it| it.floats_are_finite().then_some(it))
    }

    /// A step that would bring NaN or infinity into the state changes nothing.
    pub(super) fn step(
        &mut self,
        world: &World,
        pawn: NetRef<T>,
        track: &mut Track<T::State>,
        input: &T::Input,
    ) {
        let Packed { value, bytes } = &track.state;
        track.from = value.clone();
        track.has_jumped = false;
        let Some(actor) = world.get(pawn) else { return };
        let mut state = self.unpack_state(bytes, value).unwrap_or_else(|| value.clone());
        let is_teleport = &Cell::new(false);
        let step = Step { dt: T::STEP.as_secs_f32(), world, pawn: pawn.id(), is_teleport };
        actor.step(&mut state, input, step);
        let state = self.pack_state(state);
        if self.states.is_finite(&state.bytes) || !self.states.is_finite(bytes) {
            track.state = state;
            track.has_jumped = is_teleport.get();
        } else {
            warn_of_undone_step::<T>();
        }
    }
}

#[cold]
fn warn_of_unsendable_input<T: Predict>() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::warn!(
            "an input of {} holds NaN or infinity, or is over {MAX_INPUT_BYTES} bytes or a \
             `max_len`, so the default ran in its place. Keep its floats finite, and send large \
             things by an RPC",
            T::NAME
        );
    });
}

#[cold]
fn warn_of_undone_step<T: Predict>() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::warn!(
            "a step of {} led to NaN or infinity, and was undone. Limit its input in `step`",
            T::NAME
        );
    });
}
