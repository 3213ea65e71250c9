//! An actor's settings as a list of those that differ from its type's. So a later build's new defaults
//! reach the actors that never changed them.

use crate::world::types::{ActorSettings, Dormancy, PredictedBy, Reach};

/// One setting. `docs/reference/formats.md` lists the codes and what the numbers mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SavedSetting {
    /// Which setting it is.
    pub code: u8,
    /// Its value.
    pub number: f32,
}

/// A setting's value as a number.
trait AsNumber: Sized {
    fn to_number(self) -> f32;
    fn from_number(number: f32) -> Option<Self>;
}

macro_rules! choices {
    ($ty:ty: $($number:literal => $choice:pat_param = $value:expr),+) => {
        impl AsNumber for $ty {
            fn to_number(self) -> f32 {
                match self { $($choice => $number),+ }
            }

            fn from_number(number: f32) -> Option<Self> {
                match number {
                    $($number => Some($value),)+
                    _ => None,
                }
            }
        }
    };
    ($ty:ty: $($number:literal => $variant:ident),+) => {
        choices!($ty: $($number => Self::$variant = Self::$variant),+);
    };
}

choices!(bool: 0.0 => false = false, 1.0 => true = true);
choices!(Reach: 0.0 => ByRules, 1.0 => Everyone, 2.0 => Owner, 3.0 => Group);
choices!(Dormancy: 0.0 => Awake, 1.0 => Never, 2.0 => DormantAll, 3.0 => DormantPartial, 4.0 => Initial);

impl AsNumber for PredictedBy {
    fn to_number(self) -> f32 {
        match self {
            Self::Within(distance) => distance,
            Self::Owner => -1.0,
            Self::Everyone => -2.0,
            Self::Nobody => -3.0,
        }
    }

    fn from_number(number: f32) -> Option<Self> {
        match number {
            0.0.. => Some(Self::Within(number)),
            -1.0 => Some(Self::Owner),
            -2.0 => Some(Self::Everyone),
            -3.0 => Some(Self::Nobody),
            _ => None,
        }
    }
}

impl AsNumber for f32 {
    fn to_number(self) -> f32 {
        self
    }

    fn from_number(number: f32) -> Option<Self> {
        (number >= 0.0).then_some(number)
    }
}

impl AsNumber for Option<f32> {
    fn to_number(self) -> f32 {
        self.unwrap_or(-1.0)
    }

    fn from_number(number: f32) -> Option<Self> {
        if number == -1.0 { Some(None) } else { f32::from_number(number).map(Some) }
    }
}

macro_rules! saved_settings {
    ($($code:literal => $field:ident,)+) => {
        impl SavedSetting {
            pub(super) fn differences(usual: &ActorSettings, actual: &ActorSettings) -> Vec<Self> {
                // This names every field, so a new setting does not compile until it has a code.
                let ActorSettings { $($field),+ } = *actual;
                let mut saved = Vec::new();
                $(if $field != usual.$field {
                    saved.push(Self { code: $code, number: $field.to_number() });
                })+
                saved
            }

            fn set_in(self, settings: &mut ActorSettings) -> Option<()> {
                match self.code {
                    $($code => settings.$field = AsNumber::from_number(self.number)?,)+
                    _ => return None,
                }
                Some(())
            }

            /// Its name and its value as text, if this release knows both.
            pub fn describe(self) -> Option<(&'static str, String)> {
                let settings = self.applied_to(ActorSettings::new())?;
                match self.code {
                    $($code => Some((stringify!($field), format!("{:?}", settings.$field))),)+
                    _ => None,
                }
            }
        }
    };
}

// Files hold these codes, so they never change.
saved_settings! {
    0 => replicates,
    1 => reach,
    2 => use_owner_relevancy,
    3 => keep_out_of_view,
    4 => collides,
    5 => replicates_movement,
    6 => replicates_physics,
    7 => net_load_on_client,
    8 => lives_in_shown_time,
    9 => manual_flush,
    10 => dormancy,
    11 => predicted_by,
    12 => cull_distance,
    13 => update_hz,
    14 => min_update_hz,
    15 => priority,
    16 => forget_distance,
}

impl SavedSetting {
    /// `None` if the code is unknown, or if the methods of `ActorSettings` would refuse the number.
    pub(super) fn applied_to(self, mut settings: ActorSettings) -> Option<ActorSettings> {
        self.set_in(&mut settings)?;
        let is_valid = settings.update_hz > 0.0
            && settings.min_update_hz.is_none_or(|hz| hz > 0.0)
            && settings.priority.is_none_or(|priority| priority > 0.0 && priority.is_finite());
        is_valid.then_some(settings)
    }
}
