//! The game that the tests play from a browser: each player has a note, which all can read.

#[cfg(target_family = "wasm")]
mod exports;
pub mod yard;

use netcore::prelude::*;

/// A player's pawn.
#[derive(Replicate, Default)]
pub struct Note {
    /// What its owner last wrote.
    #[replicated]
    pub text: String,
}

impl Actor for Note {}

#[rpcs]
impl Note {
    /// Replaces the text.
    #[rpc(server, reliable)]
    pub fn write(&mut self, text: String) {
        self.text = text;
    }
}

/// The game, with three empty maps.
pub fn game() -> Game {
    let game = Game::new("notes").actor::<Note>().bandwidth(Some(1_000_000));
    let game = ["Hall", "Yard", "Roof"].iter().fold(game, |game, &name| game.map(name, Map::new()));
    game.on_join(|world, controller| {
        let note = world.spawn(Note::default());
        world.possess(controller, note);
    })
}

/// Takes a credential for the name of an account.
struct Trusting;

impl GameMode for Trusting {
    fn pre_login(&mut self, _: &mut World, applicant: &Applicant) -> Admission {
        match applicant.credential.as_ref().and_then(Credential::as_str) {
            Some(account) => Admission::accept().exclusive_account(account),
            None => Admission::refuse("no credential"),
        }
    }
}

/// The game, for players who bring a credential.
pub fn game_with_accounts() -> Game {
    game().mode(|| Trusting)
}

/// Writes the local player's note, if there is one yet.
pub fn write(world: &mut World, text: &str) -> bool {
    let note = world.local_pawn::<Note>();
    note.map(|note| world.rpc(note).write(text.into())).is_some()
}

/// The text of every note that this machine has.
pub fn notes(world: &World) -> Vec<String> {
    world.iter::<Note>().map(|(_, note)| note.text.clone()).collect()
}
