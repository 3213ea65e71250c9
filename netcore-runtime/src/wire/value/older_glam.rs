//! `NetValue` for the vectors and quaternions of glam 0.32. Each is sent as netcore's own type of that
//! name, so the schema does not tell the two apart.

use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, HasPrecision, HasRange, NetValue,
    WireType,
};

macro_rules! sent_as_ours {
    ($($ty:ident)+) => {$(
        impl NetValue for glam032::$ty {
            #[inline]
            fn encode(&self, out: &mut Encoder, format: &Format) {
                glam::$ty::from_array(self.to_array()).encode(out, format);
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                Ok(Self::from_array(glam::$ty::decode(input, format)?.to_array()))
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                glam::$ty::describe(describer, format)
            }

            #[inline]
            fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
                glam::$ty::__groups(coder, format);
            }

            #[inline]
            fn __shift(&mut self, from: &Self, to: &Self) {
                let ours = |value: &Self| glam::$ty::from_array(value.to_array());
                let mut shifted = ours(self);
                shifted.__shift(&ours(from), &ours(to));
                *self = Self::from_array(shifted.to_array());
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                self.to_array().floats_are_finite()
            }
        }
    )+};
}

sent_as_ours!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 Quat DQuat);

macro_rules! have_range {
    ($($ty:ident)+) => {$(
        impl HasRange for glam032::$ty {
            const INTEGERS: Option<(i128, i128)> = glam::$ty::INTEGERS;
        }
    )+};
}

have_range!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4);

macro_rules! have_precision {
    ($($ty:ident)+) => {$(impl HasPrecision for glam032::$ty {})+};
}

have_precision!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 Quat DQuat);
