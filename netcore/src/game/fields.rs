//! Finds the fields of a listed type that need work in each frame.

use netcore_runtime::schema::FoundField;

use super::Game;

/// Adds that work to a game. It comes with the field's type, as the `installer` of its `TimedCodec`.
pub(crate) struct FieldInstaller(pub(crate) fn(Game, FoundField) -> Game);

impl Game {
    /// Has each `Interpolated` field among them recorded and played back.
    pub(super) fn with_timed_fields(self, fields: Vec<FoundField>) -> Self {
        fields.into_iter().fold(self, |game, field| {
            match field.timed.and_then(|timed| timed.installer.downcast_ref()) {
                Some(FieldInstaller(install)) => install(game, field),
                None => game,
            }
        })
    }
}
