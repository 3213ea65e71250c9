//! A pawn's inputs, from `set_input` to the tick that uses them. They are kept in wire form throughout,
//! so that both ends use the same rounded values.
//!
//! | File | Holds |
//! |---|---|
//! | `local` | What game code has given, until a tick uses it |
//! | `log` | On a client, what its ticks have used, to send and to replay |
//! | `queue` | On the server, what has arrived for ticks to come |
//! | `held` | The guess that stands in for an input that is not known |

mod held;
mod local;
mod log;
mod queue;

use std::sync::Once;

use netcore_runtime::wire::{Format, NetValue, PackedBytes, unpack};
use netcore_runtime::world::{PredictionView, World};

pub(super) use self::held::{HeldInput, carry_presses};
pub(super) use self::local::LocalInputs;
pub(super) use self::log::InputLog;
pub(super) use self::queue::{InputQueue, Queued};
use super::Driven;
use super::messages::MAX_INPUT_BYTES;
use crate::movement::ViewTime;

/// One tick's input to one pawn. The default is that of the input's type.
#[derive(Debug, Clone, Default)]
pub(super) struct TickInput {
    /// Empty for the default input.
    pub(super) bytes: PackedBytes,
    /// What the player had on screen when they gave it.
    pub(super) view: ViewTime,
}

/// The input as the server will have it.
pub(super) fn pack_input<T: Driven>(world: &World, input: &T::Input) -> PackedBytes {
    let bytes = PredictionView::of(world).pack(input, &Format::PLAIN);
    let bytes = bytes.filter(|bytes| bytes.len() <= MAX_INPUT_BYTES && input.floats_are_finite());
    bytes.unwrap_or_else(|| {
        warn_of_unsendable_input::<T>();
        PackedBytes::new()
    })
}

/// Bytes that hold no input stand for the default.
#[inline]
pub(super) fn unpack_input<T: Driven>(bytes: &[u8]) -> T::Input {
    let input = (!bytes.is_empty()).then(|| unpack::<T::Input>(bytes, &Format::PLAIN)).flatten();
    input.filter(NetValue::floats_are_finite).unwrap_or_default()
}

/// False for an input with NaN or infinity, which [`pack_input`] never makes.
pub(super) fn is_honest_input<T: Driven>(bytes: &[u8]) -> bool {
    unpack::<T::Input>(bytes, &Format::PLAIN).is_none_or(|input| input.floats_are_finite())
}

#[cold]
fn warn_of_unsendable_input<T: Driven>() {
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
