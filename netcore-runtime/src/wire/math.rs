//! `NetValue` for glam's vectors and quaternions: one lane for each component.

use super::{
    DecodeError, Decoder, Describer, Encoder, Format, HasPrecision, HasRange, NetValue, WireType,
};

macro_rules! components {
    ($ty:ident: [$scalar:ty; $count:literal], $finish:expr) => {
        impl NetValue for glam::$ty {
            #[inline]
            fn encode(&self, out: &mut Encoder, format: &Format) {
                for component in self.to_array() {
                    component.encode(out, format);
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                let mut components = [<$scalar>::default(); $count];
                for component in &mut components {
                    *component = <$scalar>::decode(input, format)?;
                }
                let finish: fn(Self, &Format) -> Self = $finish;
                Ok(finish(Self::from_array(components), format))
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                let component = Box::new(<$scalar>::describe(describer, format));
                WireType::Vector { name: stringify!($ty), component, count: $count }
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                self.to_array().floats_are_finite()
            }
        }
    };
}

macro_rules! vectors {
    ($scalar:ty: $($ty:ident $count:literal),+) => {$(
        components!($ty: [$scalar; $count], |vector, _| vector);

        impl HasRange for glam::$ty {
            const INTEGERS: Option<(i128, i128)> = <$scalar>::INTEGERS;
        }
    )+};
}

vectors!(f32: Vec2 2, Vec3 3, Vec3A 3, Vec4 4);
vectors!(f64: DVec2 2, DVec3 3, DVec4 4);
vectors!(i8: I8Vec2 2, I8Vec3 3, I8Vec4 4);
vectors!(u8: U8Vec2 2, U8Vec3 3, U8Vec4 4);
vectors!(i16: I16Vec2 2, I16Vec3 3, I16Vec4 4);
vectors!(u16: U16Vec2 2, U16Vec3 3, U16Vec4 4);
vectors!(i32: IVec2 2, IVec3 3, IVec4 4);
vectors!(u32: UVec2 2, UVec3 3, UVec4 4);
vectors!(i64: I64Vec2 2, I64Vec3 3, I64Vec4 4);
vectors!(u64: U64Vec2 2, U64Vec3 3, U64Vec4 4);

// Rounding takes a rotation off unit length, which glam's maths relies on.
components!(Quat: [f32; 4], |quat, format| match format.step {
    Some(_) => glam::Vec4::from(quat).try_normalize().map_or(quat, Self::from_vec4),
    None => quat,
});
components!(DQuat: [f64; 4], |quat, format| match format.step {
    Some(_) => glam::DVec4::from(quat).try_normalize().map_or(quat, Self::from_vec4),
    None => quat,
});

macro_rules! have_precision {
    ($($ty:ident)+) => {$(impl HasPrecision for glam::$ty {})+};
}

have_precision!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 Quat DQuat);
