//! `NetValue` for glam's vectors and quaternions: one lane for each component.

use super::number::Float;
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, HasPrecision, HasRange, Lane,
    NetValue, WireType,
};

/// The methods in which vectors and quaternions are alike.
macro_rules! components {
    ($ty:ident: [$scalar:ty; $count:literal]) => {
        fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
            let component = Box::new(<$scalar>::describe(describer, format));
            WireType::Vector { name: stringify!($ty), component, count: $count }
        }

        #[inline]
        fn floats_are_finite(&self) -> bool {
            self.to_array().floats_are_finite()
        }
    };
}

macro_rules! vectors {
    ($scalar:ty: $($ty:ident $count:literal),+) => {$(
        impl NetValue for glam::$ty {
            #[cfg_attr(not(debug_assertions), inline(always))]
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
                Ok(Self::from_array(components))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __groups<C: GroupCoder>(coder: &mut C, _: &Format) {
                coder.numbers::<$count>();
            }

            #[inline]
            fn __shift(&mut self, from: &Self, to: &Self) {
                let mut components = self.to_array();
                components.__shift(&from.to_array(), &to.to_array());
                *self = Self::from_array(components);
            }

            components!($ty: [$scalar; $count]);
        }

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

macro_rules! quaternion {
    ($ty:ident, $vector:ident, $scalar:ty, $exact:expr) => {
        impl NetValue for glam::$ty {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn encode(&self, out: &mut Encoder, format: &Format) {
                if format.step.is_none() || out.is_exact() {
                    return glam::$vector::from(*self).encode(out, format);
                }
                let float = Float::new($exact, format);
                for component in self.to_array() {
                    float.encode(component.into(), out);
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                if format.step.is_none() || input.is_exact() {
                    return glam::$vector::decode(input, format).map(Self::from_vec4);
                }
                let float = Float::new($exact, format);
                let mut components = [0.0; 4];
                for component in &mut components {
                    *component = float.decode(input)? as $scalar;
                }
                // Rounding takes a rotation off unit length, which glam's maths relies on.
                let rounded = glam::$vector::from_array(components);
                Ok(Self::from_vec4(rounded.try_normalize().unwrap_or(rounded)))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
                coder.rotation(Float::new($exact, format));
            }

            #[inline]
            fn __shift(&mut self, from: &Self, to: &Self) {
                if from != to && [*self, *from, *to].iter().all(|it| it.is_normalized()) {
                    *self = (*to * from.conjugate() * *self).normalize();
                }
            }

            components!($ty: [$scalar; 4]);
        }
    };
}

quaternion!(Quat, Vec4, f32, Lane::Single);
quaternion!(DQuat, DVec4, f64, Lane::Double);

macro_rules! have_precision {
    ($($ty:ident)+) => {$(impl HasPrecision for glam::$ty {})+};
}

have_precision!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 Quat DQuat);
