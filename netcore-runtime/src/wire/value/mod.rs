//! The trait of everything that can cross the wire, and the marks that say which options apply.

mod containers;
mod format;
mod lane;
mod math;
mod number;
mod packer;
mod references;
mod result;
mod scalars;
mod serde_bridge;
mod timed;

pub use self::format::Format;
pub(crate) use self::lane::{Lane, unzigzag, zigzag};
pub(crate) use self::number::{Float, Integer};
pub use self::packer::{Packer, pack, unpack};
pub use self::serde_bridge::Serde;
pub use self::timed::TimedCodec;
use super::{DecodeError, Decoder, Describer, Encoder, GroupCoder, WireType};

/// A type that can be a replicated field or an argument of an RPC.
///
/// It is built in for numbers, `bool`, `char`, `String`, `Option`, `Vec`, `Box`, arrays, tuples,
/// the standard maps and sets, `Duration`, glam's vectors and quaternions, and ids. Derive it for
/// your own types. For another crate's type, mark the field `serde`.
///
/// The methods are for generated code, and may change in any release.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `NetValue`, so it cannot be sent",
    label = "not a `NetValue`",
    note = "add `#[derive(NetValue)]` to the type, or the option `serde` here if it is a serde type"
)]
pub trait NetValue: Sized + Send + 'static {
    /// `Some` for a value that is sent with its time.
    #[doc(hidden)]
    const __TIMED: Option<&'static TimedCodec> = None;
    #[doc(hidden)]
    fn encode(&self, out: &mut Encoder, format: &Format);

    #[doc(hidden)]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError>;

    #[doc(hidden)]
    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType;

    /// Tells `coder` the lanes that `encode` writes, if the type has lanes. The default is for one.
    #[doc(hidden)]
    #[inline]
    fn __groups<C: GroupCoder>(coder: &mut C, _format: &Format) {
        coder.numbers::<1>();
    }

    /// Moves the `#[net(skip)]` fields of the value that this one replaces into it.
    #[doc(hidden)]
    #[inline]
    fn keep_local(&mut self, _replaced: &mut Self) {}

    /// Moves its floats and rotations by as much as those of `to` differ from those of `from`.
    #[doc(hidden)]
    #[inline]
    fn __shift(&mut self, _from: &Self, _to: &Self) {}

    /// Whether it holds no NaN or infinity, outside of fields that are marked `non_finite` or `skip`.
    #[doc(hidden)]
    #[inline]
    fn floats_are_finite(&self) -> bool {
        true
    }

    /// Lets bytes be copied in bulk.
    #[doc(hidden)]
    #[inline]
    fn encode_many(items: &[Self], out: &mut Encoder, format: &Format) {
        encode_each(items, out, format);
    }

    #[doc(hidden)]
    #[inline]
    fn decode_many(
        len: usize,
        input: &mut Decoder<'_>,
        format: &Format,
    ) -> Result<Vec<Self>, DecodeError> {
        decode_each(len, input, format)
    }
}

pub(super) fn encode_each<'a, T: NetValue>(
    items: impl IntoIterator<Item = &'a T>,
    out: &mut Encoder,
    format: &Format,
) {
    for item in items {
        out.element(|out| item.encode(out, format));
    }
}

pub(super) fn decode_each<T: NetValue>(
    len: usize,
    input: &mut Decoder<'_>,
    format: &Format,
) -> Result<Vec<T>, DecodeError> {
    let mut items = Vec::with_capacity(len);
    for _ in 0..len {
        items.push(input.element(|input| T::decode(input, format))?);
    }
    Ok(items)
}

/// A way to send a `T`: [`Native`] or [`Serde`](super::Serde).
pub trait Via<T> {
    /// As [`NetValue::encode`].
    fn encode(value: &T, out: &mut Encoder, format: &Format);
    /// As [`NetValue::decode`].
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError>;
    /// As [`NetValue::describe`].
    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType;
    /// As [`NetValue::keep_local`].
    fn keep_local(_value: &mut T, _replaced: &mut T) {}
    /// As [`NetValue::floats_are_finite`].
    fn floats_are_finite(_value: &T) -> bool {
        true
    }
}

/// Sends a value by its own [`NetValue`] implementation.
#[derive(Debug)]
pub struct Native;

impl<T: NetValue> Via<T> for Native {
    #[inline]
    fn encode(value: &T, out: &mut Encoder, format: &Format) {
        value.encode(out, format);
    }

    // A vector that is returned through memory is stored in parts and loaded whole, which stalls.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
        T::decode(input, format)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        T::describe(describer, format)
    }

    #[inline]
    fn keep_local(value: &mut T, replaced: &mut T) {
        value.keep_local(replaced);
    }

    fn floats_are_finite(value: &T) -> bool {
        value.floats_are_finite()
    }
}

/// Types that `range` applies to.
pub trait HasRange {
    /// The least and greatest whole numbers that the type holds, or `None` for floats.
    const INTEGERS: Option<(i128, i128)>;
}

/// Types that `precision` applies to.
pub trait HasPrecision {}

/// Types that `max_len` applies to.
pub trait HasLength {}
