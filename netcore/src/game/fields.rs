//! Finds the fields of a listed type that need work in each frame.

use netcore_runtime::schema::FoundField;

use super::Game;

/// Adds that work to a game. It is the `installer` of a field's `TimedCodec` or `OwnerAuthority`.
pub(crate) struct FieldInstaller(pub(crate) fn(Game, FoundField) -> Game);

impl Game {
    /// Has each `Interpolated` field among them recorded and played back, and each field that its owner
    /// decides sent to the server.
    pub(super) fn with_fields(mut self, fields: Vec<FoundField>) -> Self {
        for field in fields {
            let timed = field.timed.map(|timed| timed.installer);
            let owner = field.owner_authority.map(|authority| authority.installer);
            for installer in timed.into_iter().chain(owner) {
                if let Some(FieldInstaller(install)) = installer.downcast_ref() {
                    self = install(self, field);
                }
            }
        }
        self
    }
}
