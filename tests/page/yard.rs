//! What a page tries of prediction and of shared RPCs: a mower that its player drives, and can ask.

use netcore::prelude::*;

/// Something that can be asked to count.
#[rpcs]
pub trait Counter {
    /// Returns the number of bytes.
    #[rpc(server, reliable, channel = "upload")]
    fn count(&mut self, bytes: Vec<u8>) -> Result<u32, Box<str>> {
        u32::try_from(bytes.len()).map_err(|error| error.to_string().into())
    }
}

/// A player's pawn. It moves by one in each tick in which it is told to.
#[derive(Replicate, Default)]
pub struct Mower {
    /// How far it has got.
    #[replicated(predicted, precision = 0.01)]
    pub distance: Interpolated<f32>,
}

impl Actor for Mower {}

impl Counter for Mower {}

impl Driven for Mower {
    type Input = bool;
}

/// The game that the page has.
pub fn game() -> Game {
    let game = Game::new("yard").driven::<Mower>().implements::<Mower, dyn Counter>();
    let game = game.bandwidth(Some(1_000_000)).simulate(|tick| {
        for mower in tick.refs::<Mower>() {
            let stride = f32::from(tick.input(mower));
            *tick.get_mut(mower).unwrap().distance += stride;
        }
    });
    game.on_join(|world, controller| {
        let mower = world.spawn(Mower::default());
        world.possess(controller, mower);
    })
}
