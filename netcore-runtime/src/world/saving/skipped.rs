//! The parts of a snapshot that are not restored as they were saved.

use std::collections::BTreeSet;
use std::fmt;

/// Something in a snapshot that was not restored as it was saved, mostly as the game has changed
/// since. It prints as a sentence.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    subject: String,
    cause: SkipCause,
}

/// What happened to the subject of a [`Skipped`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "`Skipped` prints what each means")]
pub enum SkipCause {
    Gone,
    Retyped,
    Transient,
    Added,
    VariantGone,
    Clamped,
    Refused,
    StaticGone,
    NoRoom,
    UnknownSetting,
    IdTaken,
    LevelGone,
    LevelChanged,
}

impl Skipped {
    /// The name of the type or the level, or a path such as `Chest::gold` or `Chest::lock.code`.
    pub fn subject(&self) -> &str {
        &self.subject
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.cause {
            SkipCause::Gone => "is no longer in the game, and is left out",
            SkipCause::Retyped => {
                "is now of a type that the saved one does not fit, and is left out"
            }
            SkipCause::Transient => "is now transient, and is left out",
            SkipCause::Added => "is not in the snapshot, and is restored as zero or empty",
            SkipCause::VariantGone => {
                "is no longer a variant, and values that hold it are left out"
            }
            SkipCause::Clamped => "had values outside its range of today, which are clamped",
            SkipCause::Refused => {
                "had values that its type of today cannot hold, which are left out"
            }
            SkipCause::StaticGone => {
                "is no longer a static subobject of its actor, and is left out"
            }
            SkipCause::NoRoom => {
                "had subobjects that their actor has no room for, which are left out"
            }
            SkipCause::UnknownSetting => "had settings that this release lacks, which are left out",
            SkipCause::IdTaken => {
                "had objects that are still in the world, and lasting references go on naming those"
            }
            SkipCause::LevelGone => "is not a level of this map, and its actors are spawned",
            SkipCause::LevelChanged => {
                "is a level that now has other actors, which are matched by type and order"
            }
        };
        write!(f, "`{}` {cause}", self.subject)
    }
}

/// Collects what is skipped. Each entry is kept and logged only once.
#[derive(Debug, Default)]
pub struct SkipList(BTreeSet<Skipped>);

impl SkipList {
    /// Adds an entry, unless it is there.
    pub fn note(&mut self, subject: impl Into<String>, cause: SkipCause) {
        self.0.insert(Skipped { subject: subject.into(), cause });
    }

    pub(super) fn finish(self) -> Vec<Skipped> {
        for skipped in &self.0 {
            tracing::warn!("in the snapshot, {skipped}");
        }
        self.0.into_iter().collect()
    }
}
