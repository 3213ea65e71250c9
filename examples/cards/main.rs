//! A turn-based card game with hidden hands, spectators and rejoining: follow suit or rank, or
//! draw, and be the first with no cards. This plays one game on a bad simulated network.

mod card;
mod client;
mod hand;
mod rules;
mod table;
#[cfg(test)]
mod tests;

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

fn bad_link() -> Link {
    let ms = Duration::from_millis;
    Link::perfect().latency(ms(60)).jitter(ms(40)).loss(0.2)
}

fn join(sim: &mut Sim, options: &str) -> ClientId {
    let client = sim.connect_with_options(options, bad_link());
    sim.settle();
    client
}

fn play_round(sim: &mut Sim, players: &[ClientId]) {
    for &player in players {
        client::take_turn(sim.client(player));
        sim.settle();
    }
}

fn main() -> Result<(), TravelError> {
    let mut sim = Sim::dedicated(rules::game(card::shuffled(7)), 1);
    let [ann, bob, cy, eve] =
        ["name=Ann", "name=Bob", "name=Cy", "spectate"].map(|options| join(&mut sim, options));
    play_round(&mut sim, &[ann, bob, cy]);
    println!("Ann sees          {}", client::view(sim.client(ann)));
    println!("a spectator sees  {}", client::view(sim.client(eve)));

    sim.disconnect(ann);
    sim.settle();
    println!("Ann drops; Bob    {}", client::view(sim.client(bob)));
    let stranger = join(&mut sim, "name=Ann");
    if let Some(reason) = sim.disconnect_reason(stranger) {
        println!("a stranger hears  {reason}");
    }
    sim.client(ann).reconnect()?;
    sim.settle();
    println!("Ann is back       {}", client::view(sim.client(ann)));

    while sim.server().match_state() == Some(MatchState::InProgress) {
        play_round(&mut sim, &[ann, bob, cy]);
    }
    println!("the game ends     {}", client::view(sim.server()));
    Ok(())
}
