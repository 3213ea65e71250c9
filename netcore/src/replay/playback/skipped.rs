//! The parts of a replay that cannot be shown, because the game has changed since the recording.

use std::fmt;

use crate::stored::Loss;

/// Something in a replay that is not played as it was recorded, as the game has changed since. It
/// prints as a sentence. Needs the feature `replay`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skipped {
    pub(super) subject: String,
    pub(super) cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Gone,
    Retyped,
    Added,
    VariantGone,
    NoMulticast,
    EffectChanged,
    Clamped,
    Refused,
    MapGone,
    LevelChanged,
}

impl From<Loss> for Cause {
    fn from(loss: Loss) -> Self {
        match loss {
            Loss::Gone => Self::Gone,
            Loss::Retyped => Self::Retyped,
            Loss::Added => Self::Added,
            Loss::VariantGone => Self::VariantGone,
        }
    }
}

impl Skipped {
    /// The name of the type, effect, map or level, or a path such as `Hero::health` or `Hero::gear.armour`.
    pub fn subject(&self) -> &str {
        &self.subject
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.cause {
            Cause::Gone => "is no longer in the game, and is left out",
            Cause::Retyped => {
                "is now of a type that the recorded one does not fit, and is left out"
            }
            Cause::Added => "is not in the replay, and is played as zero or empty",
            Cause::VariantGone => "is no longer a variant, and values that hold it are left out",
            Cause::NoMulticast => "is no longer a multicast of the game, and is not called",
            Cause::EffectChanged => "is an effect that has changed or is gone, and does not run",
            Cause::Clamped => "had values outside its range of today, which are clamped",
            Cause::Refused => "had values that its type of today cannot hold, which are left out",
            Cause::MapGone => {
                "is no longer a map of the game, and is played without its own levels"
            }
            Cause::LevelChanged => {
                "is a level that now has other actors, which are matched by type and order"
            }
        };
        write!(f, "`{}` {cause}", self.subject)
    }
}

/// Collects what is skipped. Each entry is kept and logged only once.
#[derive(Default)]
pub(super) struct SkipReport {
    pub(super) list: Vec<Skipped>,
    noted: std::collections::HashSet<(String, u8)>,
}

impl SkipReport {
    pub(super) fn note(&mut self, subject: String, cause: Cause) {
        if self.noted.insert((subject.clone(), cause as u8)) {
            let skipped = Skipped { subject, cause };
            tracing::warn!("in the replay, {skipped}");
            self.list.push(skipped);
        }
    }
}
