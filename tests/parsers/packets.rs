//! Damages one client's packets in a running game. That may cost its connection, and nothing else.
//!
//! An input is two bytes that choose the match, and then its [`Damage`].

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};

use crate::Outcome;
use crate::damage::Damage;
use crate::game::game;
use crate::older;
use crate::play::{random_client_move, random_server_move};
use crate::printable::assert_printable;

const MAX_FRAMES: u32 = 120;
/// How long the match goes on after the last edit.
const AFTERMATH: u32 = 6;
/// Longer than every time-out.
const RECOVERY: Duration = Duration::from_secs(120);

pub(crate) fn to_server(input: &[u8]) -> Outcome {
    run(Direction::ToServer, input)
}

pub(crate) fn to_client(input: &[u8]) -> Outcome {
    run(Direction::ToClient, input)
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let rng = &mut Rng::with_seed(0);
    (0..64)
        .map(|scenario| [vec![scenario, rng.u8(..)], Damage::write_random(rng)].concat())
        .collect()
}

/// What the bits of an input's first byte choose.
#[derive(Clone, Copy)]
struct Scenario(u8);

impl Scenario {
    fn victim_link(self) -> Link {
        let bad = Link::perfect().jitter(Duration::from_millis(80)).loss(0.2).duplicate(0.1);
        if self.0 & 3 == 3 { bad } else { Link::perfect() }
    }

    fn travel(self) -> Option<Travel> {
        match self.0 >> 2 & 3 {
            2 => Some(Travel::to("/Sea")),
            3 => Some(Travel::to("/Sea").seamless()),
            _ => None,
        }
    }

    fn sends_victim_on(self) -> bool {
        self.0 >> 2 & 3 == 1
    }

    fn has_older_victims(self) -> bool {
        self.0 >> 4 & 7 == 2
    }

    /// A client of a version that is not accepted is asked for its schema.
    fn first_victim_game(self) -> Game {
        match self.0 >> 4 & 7 {
            3 => game().version("other"),
            _ if self.has_older_victims() => older::game(),
            _ => game(),
        }
    }
}

fn run(direction: Direction, input: &[u8]) -> Outcome {
    let Some((&[scenario, seed], edits)) = input.split_first_chunk() else {
        return Outcome::Refused;
    };
    let scenario = Scenario(scenario);
    let rng = &mut Rng::with_seed(seed.into());
    let damage = Rc::new(RefCell::new(Damage::read(edits)));
    let damage_packets_of = |sim: &mut Sim, victim| {
        let damage = damage.clone();
        sim.intercept(victim, move |way, packet| {
            if way == direction {
                damage.borrow_mut().apply(packet);
            }
        });
        victim
    };

    let sim = &mut Sim::dedicated(older::accepted_by(game()), seed.into());
    let bystander = sim.connect(Link::perfect());
    let first = sim.connect_with(scenario.first_victim_game(), scenario.victim_link());
    let mut victim = damage_packets_of(sim, first);
    let travels_at = rng.u32(6..20);
    let mut aftermath = 0;
    let mut outcome = Outcome::Accepted;
    for frame in 0..MAX_FRAMES {
        for _ in 0..4 {
            random_server_move(sim.server(), rng);
        }
        random_client_move(sim.client(bystander), rng);
        for _ in 0..2 {
            match scenario.has_older_victims() {
                // A damaged URL can send it to a map of its own.
                _ if sim.client(victim).is_server() => {}
                true => older::random_client_move(sim.client(victim), rng),
                false => random_client_move(sim.client(victim), rng),
            }
        }
        if let Some(travel) = scenario.travel().filter(|_| frame == travels_at) {
            sim.server().server_travel(travel).unwrap();
        }
        if scenario.sends_victim_on() && frame == travels_at {
            send_on(sim, bystander);
        }
        sim.step();

        let reason = sim.disconnect_reason(victim);
        if let Some(reason) = reason.filter(|reason| *reason != DisconnectReason::Travelling) {
            assert_printable(&reason);
            if matches!(reason, DisconnectReason::Protocol(_) | DisconnectReason::OverLimit(_)) {
                outcome = Outcome::Refused;
            }
            sim.disconnect(victim);
            let next = match scenario.has_older_victims() {
                true => sim.connect_with(older::game(), scenario.victim_link()),
                false => sim.connect_with_options("name=Al?team=red", scenario.victim_link()),
            };
            victim = damage_packets_of(sim, next);
        }
        aftermath += u32::from(damage.borrow().is_done());
        if aftermath == AFTERMATH {
            break;
        }
    }
    damage.take();
    sim.disconnect(victim);
    assert_recovers(sim, bystander);
    outcome
}

/// Sends the victim to the same server, from which it comes back if that login is damaged.
fn send_on(sim: &mut Sim, bystander: ClientId) {
    let travel = Travel::to(sim.join_url()).or_come_back();
    let honest = sim.connection(bystander);
    let world = sim.server();
    for player in world.controllers() {
        if world.owning_connection(player) != Some(honest) {
            world.send_player(player, travel.clone()).unwrap();
        }
    }
}

/// The server is left with the honest client's players alone, and that client converges.
fn assert_recovers(sim: &mut Sim, bystander: ClientId) {
    let deadline = sim.now() + RECOVERY;
    loop {
        for hero in sim.client(bystander).refs::<crate::game::Hero>() {
            sim.client(bystander).set_input(hero, Default::default());
        }
        sim.step();
        let reason = sim.disconnect_reason(bystander);
        assert!(matches!(reason, None | Some(DisconnectReason::Travelling)), "{reason:?}");
        let all = sim.server().controllers();
        let own = sim.client(bystander).local_controllers();
        let is_alone = all.iter().all(|player| own.contains(player));
        let converged = is_alone.then(|| sim.check_converged(bystander));
        if let Some(Ok(())) = converged {
            return;
        }
        assert!(sim.now() < deadline, "the server has {all:?}, the client {own:?}: {converged:?}");
    }
}
