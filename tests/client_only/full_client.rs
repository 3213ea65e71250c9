//! The client, with all of the game's code.

mod game;

fn main() {
    game::play();
}
