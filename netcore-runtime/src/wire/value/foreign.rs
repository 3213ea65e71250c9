//! `NetValue` for the types of the crates `smallvec`, `arrayvec` and `uuid`.

use smallvec::SmallVec;

use super::containers::encode_slice;
use super::{keep_each, pass_numbers};
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, HasLength, Native, NetValue, WireType,
};

/// A list that travels as a `Vec` does, and holds up to `$capacity` elements if that is `Some`.
macro_rules! list {
    ($ty:ty, $capacity:expr, $with_capacity:expr) => {
        impl<T: NetValue, const N: usize> NetValue for $ty {
            fn encode(&self, out: &mut Encoder, format: &Format) {
                encode_slice::<T, Native>(self, out, format);
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                let with_capacity: fn(usize) -> Self = $with_capacity;
                let len = input.length(size_of::<T>(), &capped(format, $capacity))?;
                // An exact decoder ignores `max_len`, but the list still has only so much room.
                let capacity: Option<usize> = $capacity;
                if capacity.is_some_and(|capacity| len > capacity) {
                    return Err(DecodeError::OverLimit("a value's length"));
                }
                let mut items = with_capacity(len);
                for _ in 0..len {
                    items.push(input.element(|input| T::decode(input, &format.inner()))?);
                }
                Ok(items)
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                Vec::<T>::describe(describer, &capped(format, $capacity))
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                self.iter().all(T::floats_are_finite)
            }

            fn keep_local(&mut self, replaced: &mut Self) {
                keep_each::<T, Native>(self, replaced);
            }
        }

        impl<T, const N: usize> HasLength for $ty {}

        pass_numbers!($ty [const N: usize]);
    };
}

/// A capacity counts as a `max_len`, so a length beyond it is refused before any element is read.
#[inline]
fn capped(format: &Format, capacity: Option<usize>) -> Format {
    Format { max_len: format.max_len.into_iter().chain(capacity).min(), ..*format }
}

// It is behind no feature here, as netcore's own messages hold it.
list!(SmallVec<[T; N]>, None, Self::with_capacity);

#[cfg(feature = "arrayvec")]
list!(arrayvec::ArrayVec<T, N>, Some(N), |_| Self::new());

#[cfg(feature = "arrayvec")]
impl<const N: usize> NetValue for arrayvec::ArrayString<N> {
    fn encode(&self, out: &mut Encoder, format: &Format) {
        super::scalars::encode_text(self, out, format);
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        let text = String::decode(input, &capped(format, Some(N)))?;
        Self::from(&text).map_err(|_| DecodeError::OverLimit("a value's length"))
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        String::describe(describer, &capped(format, Some(N)))
    }
}

#[cfg(feature = "arrayvec")]
impl<const N: usize> HasLength for arrayvec::ArrayString<N> {}

#[cfg(feature = "uuid")]
super::records::record!(
    uuid::Uuid,
    "Uuid",
    { "0" => [u8; 16] },
    |id| (id.into_bytes(),),
    |(bytes,)| Some(uuid::Uuid::from_bytes(bytes))
);
