//! The trait of everything that can cross the wire, and the marks that say which options apply.

mod addresses;
mod containers;
mod foreign;
mod format;
mod lane;
mod maps;
mod math;
mod matrices;
mod non_zero;
mod number;
#[cfg(feature = "glam032")]
mod older_glam;
mod packer;
mod pointers;
mod ranges;
mod records;
mod references;
mod result;
mod scalars;
mod serde_bridge;
mod time;
mod timed;
mod tuples;
mod via;

pub use self::format::Format;
pub(crate) use self::lane::{Lane, unzigzag, zigzag};
pub(crate) use self::number::Float;
pub use self::number::Integer;
pub use self::packer::{Packer, pack, unpack};
pub use self::serde_bridge::Serde;
pub use self::timed::TimedCodec;
pub(crate) use self::via::keep_each;
pub use self::via::{Converted, Elements, Entries, Native, Via};
use super::{DecodeError, Decoder, Describer, Encoder, GroupCoder, WireType};

/// A type that can be a replicated field or an argument of an RPC.
///
/// It is built in for numbers, text, `Option`, `Result`, arrays, tuples, the standard collections
/// and pointers, ranges, times, addresses, glam's vectors, quaternions and matrices, and ids. Derive
/// it for your own types. For another crate's type, give the field the option `via` or `serde`.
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
        via::encode_each::<Self, Native>(items, out, format);
    }

    #[doc(hidden)]
    #[inline]
    fn decode_many(
        len: usize,
        input: &mut Decoder<'_>,
        format: &Format,
    ) -> Result<Vec<Self>, DecodeError> {
        via::decode_each::<Self, Native>(len, input, format)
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

/// Lets `range` and `precision` through to the `T` inside.
macro_rules! pass_numbers {
    ($($ty:ty [$($generics:tt)*] $(if $bound:ident)?),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $crate::wire::HasRange $(+ $bound)?, $($generics)*> $crate::wire::HasRange for $ty {
            const INTEGERS: Option<(i128, i128)> = T::INTEGERS;
        }

        #[diagnostic::do_not_recommend]
        impl<T: $crate::wire::HasPrecision $(+ $bound)?, $($generics)*> $crate::wire::HasPrecision for $ty {}
    )+};
}

use pass_numbers;
