//! Sends a type of another crate as a derived struct with the same parts would be sent.

/// `$to` takes the value apart into a tuple of its fields. `$from` puts one together, or gives `None`
/// if no value has those fields. The field's format reaches every part.
macro_rules! record {
    ($ty:ty, $name:expr, { $($field:expr => $form:ty),+ }, $to:expr, $from:expr) => {
        const _: () = {
            use $crate::wire::{
                DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, NetValue, Part,
                WireType,
            };

            type Fields = ($($form,)+);
            const TO: fn(&$ty) -> Fields = $to;
            const FROM: fn(Fields) -> Option<$ty> = $from;

            impl NetValue for $ty {
                #[inline]
                fn encode(&self, out: &mut Encoder, format: &Format) {
                    TO(self).encode(out, format);
                }

                #[inline]
                fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                    let fields = Fields::decode(input, format)?;
                    FROM(fields).ok_or(DecodeError::Invalid(concat!("a ", $name)))
                }

                fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                    let parts = [$(Part::new($field, *format, <$form>::describe)),+];
                    describer.structure::<Self>($name, &parts)
                }

                #[inline]
                fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
                    Fields::__groups(coder, format);
                }

                #[inline]
                fn __shift(&mut self, from: &Self, to: &Self) {
                    let mut fields = TO(self);
                    fields.__shift(&TO(from), &TO(to));
                    *self = FROM(fields).unwrap_or(*self);
                }

                #[inline]
                fn floats_are_finite(&self) -> bool {
                    TO(self).floats_are_finite()
                }
            }
        };
    };
}

pub(super) use record;
