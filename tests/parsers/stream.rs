//! Damages one packet for each input, in a match that goes on from input to input. That is far
//! faster than [`packets`](crate::packets), which plays a whole match for each.
//!
//! A failure may need the inputs before it. The match is seeded, so the same inputs in the same order
//! give it again.
//!
//! An input is a byte that seeds the frame's moves, and then its [`Damage`].

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use netcore::sim::{ClientId, Direction, Link, Sim};

use crate::Outcome;
use crate::damage::Damage;
use crate::game::game;
use crate::play::{random_client_move, random_server_move};
use crate::printable::assert_printable;

/// After this many inputs a match has so many objects that it is slow, so a new one starts.
const INPUTS_PER_MATCH: u32 = 200;
/// An end that has sent nothing for so many frames has nothing to damage.
const MAX_FRAMES: u32 = 4;
const HANDSHAKE_FRAMES: u32 = 6;

thread_local! {
    static MATCH: RefCell<Option<Match>> = const { RefCell::new(None) };
}

struct Match {
    sim: Sim,
    victim: ClientId,
    direction: Direction,
    damage: Rc<RefCell<Damage>>,
    inputs: u32,
}

impl Match {
    fn new(direction: Direction) -> Self {
        let mut sim = Sim::dedicated(game(), 0);
        let victim = sim.connect(Link::perfect());
        let damage = Rc::<RefCell<Damage>>::default();
        let shared = damage.clone();
        sim.intercept(victim, move |way, packet| {
            if way == direction {
                shared.borrow_mut().apply(packet);
            }
        });
        let mut new = Self { sim, victim, direction, damage, inputs: 0 };
        new.shake_hands();
        new
    }

    /// Lets the client join undamaged. The targets in `packets` cover the handshake.
    fn shake_hands(&mut self) {
        for _ in 0..HANDSHAKE_FRAMES {
            self.sim.step();
        }
    }

    fn play(&mut self, rng: &mut Rng, edits: &[u8]) -> Outcome {
        self.inputs += 1;
        self.damage.borrow_mut().aim_at_next_packet(edits);
        for _ in 0..MAX_FRAMES {
            random_server_move(self.sim.server(), rng);
            random_client_move(self.sim.client(self.victim), rng);
            self.sim.step();
            if self.damage.borrow().is_done() {
                break;
            }
        }
        self.damage.borrow_mut().aim_at_next_packet(&[]);

        let Some(reason) = self.sim.disconnect_reason(self.victim) else {
            return Outcome::Accepted;
        };
        assert_printable(&reason);
        self.sim.client(self.victim).reconnect().expect("it has been on a server");
        self.shake_hands();
        Outcome::Refused
    }
}

pub(crate) fn to_server(input: &[u8]) -> Outcome {
    run(Direction::ToServer, input)
}

pub(crate) fn to_client(input: &[u8]) -> Outcome {
    run(Direction::ToClient, input)
}

fn run(direction: Direction, input: &[u8]) -> Outcome {
    let Some((&seed, edits)) = input.split_first() else { return Outcome::Refused };
    MATCH.with_borrow_mut(|running| {
        running.take_if(|it| it.inputs == INPUTS_PER_MATCH || it.direction != direction);
        let running = running.get_or_insert_with(|| Match::new(direction));
        running.play(&mut Rng::with_seed(seed.into()), edits)
    })
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let rng = &mut Rng::with_seed(0);
    let edit = |seed: u8| vec![seed, 0, rng.u8(..), rng.u8(..), rng.u8(..), 1, rng.u8(..)];
    (0..=u8::MAX).map(edit).collect()
}
