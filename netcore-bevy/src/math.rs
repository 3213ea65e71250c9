//! Conversions between netcore's vectors and Bevy's, which are of different versions of `glam`.

/// Converts one of netcore's vectors or rotations.
pub trait ToBevy {
    /// Bevy's type of the same name.
    type Output;

    /// The same numbers, on the same axes.
    fn to_bevy(self) -> Self::Output;
}

/// Converts one of Bevy's vectors or rotations.
pub trait ToNet {
    /// netcore's type of the same name.
    type Output;

    /// The same numbers, on the same axes.
    fn to_net(self) -> Self::Output;
}

macro_rules! conversions {
    ($($name:ident),+) => {$(
        impl ToBevy for netcore::glam::$name {
            type Output = bevy_math::$name;

            fn to_bevy(self) -> Self::Output {
                Self::Output::from_array(self.to_array())
            }
        }

        impl ToNet for bevy_math::$name {
            type Output = netcore::glam::$name;

            fn to_net(self) -> Self::Output {
                Self::Output::from_array(self.to_array())
            }
        }
    )+};
}

conversions!(Vec2, Vec3, IVec2, IVec3, Quat);
