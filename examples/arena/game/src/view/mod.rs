//! The world as plain data, for a front end to draw.

mod scene;
mod standings;

use netcore::prelude::*;

pub use self::scene::{Figure, Scene};
pub use self::standings::{Row, Standings};

const LONGEST_NAME: usize = 12;
const OWN_COLOUR: [u8; 3] = [0, 255, 255];
const COLOURS: [[u8; 3]; 8] = [
    [255, 95, 95],
    [255, 175, 0],
    [175, 135, 255],
    [255, 255, 95],
    [255, 95, 175],
    [135, 215, 95],
    [95, 175, 255],
    [215, 175, 135],
];

/// A player, as the viewer sees them.
#[derive(Clone, PartialEq, Debug)]
pub struct Who {
    /// Tells apart two players of one name.
    pub player: NetRef<PlayerState>,
    /// At most 12 characters, and none that commands a terminal. It is not escaped for HTML.
    pub name: String,
    /// Red, green and blue.
    pub colour: [u8; 3],
    /// Whether this is the viewer.
    pub is_me: bool,
}

impl Who {
    fn new(world: &World, player: NetRef<PlayerState>, viewer: NetRef<PlayerState>) -> Self {
        let state = world.get(player);
        let is_me = player == viewer;
        let name = state.map_or("someone", PlayerState::name).chars().take(LONGEST_NAME).collect();
        let seat = state.map_or(0, |state| state.id().get() as usize) % COLOURS.len();
        Self { player, name, colour: if is_me { OWN_COLOUR } else { COLOURS[seat] }, is_me }
    }
}

fn local_player(world: &World) -> Option<NetRef<PlayerState>> {
    world.player_state(world.local_controller()?)
}
