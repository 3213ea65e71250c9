//! The same client, without the server's code.

fn main() {
    netcore_stripped_game::game::play();
}
