//! `NetValue` for glam's matrices and affine transforms, column by column. The last column of a
//! transform is its translation.

use super::records::record;
use crate::wire::{HasPrecision, HasRange};

macro_rules! columns {
    ($ty:ident, $column:ident: $($axis:ident)+) => {
        record!(
            glam::$ty,
            stringify!($ty),
            { $(stringify!($axis) => glam::$column),+ },
            |matrix| ($(matrix.$axis,)+),
            |($($axis,)+)| Some(glam::$ty::from_cols($($axis),+))
        );

        impl HasRange for glam::$ty {
            const INTEGERS: Option<(i128, i128)> = None;
        }

        impl HasPrecision for glam::$ty {}
    };
}

columns!(Mat2, Vec2: x_axis y_axis);
columns!(Mat3, Vec3: x_axis y_axis z_axis);
columns!(Mat3A, Vec3A: x_axis y_axis z_axis);
columns!(Mat4, Vec4: x_axis y_axis z_axis w_axis);
columns!(DMat2, DVec2: x_axis y_axis);
columns!(DMat3, DVec3: x_axis y_axis z_axis);
columns!(DMat4, DVec4: x_axis y_axis z_axis w_axis);
columns!(Affine2, Vec2: x_axis y_axis z_axis);
columns!(Affine3, Vec3: x_axis y_axis z_axis w_axis);
columns!(Affine3A, Vec3A: x_axis y_axis z_axis w_axis);
columns!(DAffine2, DVec2: x_axis y_axis z_axis);
columns!(DAffine3, DVec3: x_axis y_axis z_axis w_axis);
