//! A short cut for the commonest predicted fields: floats and vectors that are sent as they are.
//!
//! Their lanes are their bits, and rounding changes nothing. So a tick saves one without its codec.

use std::any::{Any, TypeId};

use glam::{Vec2, Vec3};

use super::FieldInfo;
use crate::wire::{Format, Native};

#[derive(Debug, Clone, Copy)]
pub(super) enum PlainFloats {
    One,
    Two,
    Three,
}

impl PlainFloats {
    pub(super) fn of(field: &FieldInfo) -> Option<Self> {
        let known = [
            (TypeId::of::<(f32, Native)>(), Self::One),
            (TypeId::of::<(Vec2, Native)>(), Self::Two),
            (TypeId::of::<(Vec3, Native)>(), Self::Three),
        ];
        let (_, plain) = known.into_iter().find(|(route, _)| *route == (field.codec.route)())?;
        (field.format == Format::PLAIN).then_some(plain)
    }

    #[inline]
    pub(super) fn save(self, value: &dyn Any, out: &mut Vec<u64>) -> Option<()> {
        let lane = |float: f32| u64::from(float.to_bits());
        match self {
            Self::One => out.push(lane(*value.downcast_ref()?)),
            Self::Two => out.extend(value.downcast_ref::<Vec2>()?.to_array().map(lane)),
            Self::Three => out.extend(value.downcast_ref::<Vec3>()?.to_array().map(lane)),
        }
        Some(())
    }

    #[inline]
    pub(super) fn load(self, value: &mut dyn Any, lanes: &[u64]) -> Option<()> {
        let float = |at: usize| f32::from_bits(lanes[at] as u32);
        match self {
            Self::One => *value.downcast_mut()? = float(0),
            Self::Two => *value.downcast_mut()? = Vec2::new(float(0), float(1)),
            Self::Three => *value.downcast_mut()? = Vec3::new(float(0), float(1), float(2)),
        }
        Some(())
    }
}
