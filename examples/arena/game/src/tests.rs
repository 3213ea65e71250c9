//! The rules on the simulated network, with lag and loss: `cargo test --example arena`.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

use super::fighter::{self, FULL_HEALTH, Fighter};
use super::movement::Input;
use super::name::Name;
use super::pickup::Pickup;
use super::player::{self, Player};
use super::round::{self, BREAK_SECONDS, ROUND_SECONDS, Stage};
use super::weapon::{self, Weapon, WeaponKind};
use super::{door, game, map};
use crate::bot::Brain;

const DOOR: Vec2 = Vec2::new(11.0, 4.0);
const SHOTGUN: Vec2 = Vec2::new(6.0, 4.0);
const FIRE_EAST: Input = Input { heading: Vec2::ZERO, aim: Vec2::X, firing: true };

#[derive(Clone, Copy)]
struct Guest {
    client: ClientId,
    player: NetRef<Player>,
    fighter: NetRef<Fighter>,
}

fn wait(sim: &mut Sim, seconds: impl Into<f64>) {
    sim.run_for(Duration::from_secs_f64(seconds.into()));
}

fn connect(sim: &mut Sim) -> ClientId {
    let client = sim.connect(Link::perfect().latency(Duration::from_millis(40)).loss(0.1));
    wait(sim, 2);
    client
}

/// A game with a fighter, all called Ada and past their shields, at each of the places.
fn arena<const N: usize>(places: [Vec2; N]) -> (Sim, [Guest; N]) {
    let mut sim = Sim::dedicated(game(1), 1);
    let guests = places.map(|place| {
        let client = connect(&mut sim);
        let player = player::local(sim.client(client)).unwrap();
        sim.client(client).rpc(player).enter("Ada".parse().unwrap());
        wait(&mut sim, 3);
        let (fighter, _) = fighter::local(sim.client(client)).unwrap();
        sim.server().get_mut(fighter).unwrap().position = place;
        Guest { client, player, fighter }
    });
    wait(&mut sim, 2);
    (sim, guests)
}

fn hold(sim: &mut Sim, guest: Guest, input: Input, seconds: u32) {
    for _ in 0..seconds * 30 {
        sim.client(guest.client).rpc(guest.fighter).steer(input);
        sim.step();
    }
}

#[test]
fn a_kill_scores_and_wins_the_round() {
    let (mut sim, [ada, bob]) = arena([Vec2::new(3.0, 8.0), Vec2::new(9.0, 8.0)]);
    hold(&mut sim, ada, FIRE_EAST, 2);
    let seen = sim.client(bob.client);
    assert_eq!(seen.get(bob.fighter).unwrap().health, 0);
    assert_eq!(seen.get(ada.player).unwrap().kills, 1);
    assert_eq!(seen.get(bob.player).unwrap().name, "Ada 2".parse().ok());
    assert_eq!(round::current(seen).unwrap().feed[0].victim, bob.player);

    wait(&mut sim, 4);
    assert_eq!(fighter::local(sim.client(bob.client)).unwrap().1.health, FULL_HEALTH);

    let left = round::current(sim.server()).unwrap().seconds_left;
    assert!(left < ROUND_SECONDS);
    wait(&mut sim, left + 1);
    let stage = round::current(sim.client(bob.client)).unwrap().stage;
    assert_eq!(stage, Stage::Over { winner: Some(ada.player) });

    wait(&mut sim, BREAK_SECONDS);
    assert!(round::is_on(sim.client(bob.client)));
    assert_eq!(sim.client(bob.client).get(ada.player).unwrap().kills, 0);
}

#[test]
fn a_door_stops_fighters_and_bullets_until_someone_near_opens_it() {
    let (mut sim, [near, far]) = arena([DOOR - 2.0 * Vec2::X, DOOR + Vec2::new(4.0, 1.0)]);
    let door = door::shut_at(sim.server(), map::tile_at(DOOR)).unwrap();
    sim.server().get_mut(near.fighter).unwrap().position.y += 1.0;

    for _ in 0..10 {
        assert_eq!(sim.client(far.client).rpc(door).open(), Dispatch::ToServer);
        sim.step();
    }
    hold(&mut sim, near, Input { heading: Vec2::X, ..FIRE_EAST }, 1);
    assert_eq!(sim.server().get(near.fighter).unwrap().position.x, DOOR.x - 1.0);
    assert_eq!(sim.server().get(far.fighter).unwrap().health, FULL_HEALTH);

    for _ in 0..10 {
        sim.client(near.client).rpc(door).open();
        sim.step();
    }
    hold(&mut sim, near, Input { heading: Vec2::X, ..FIRE_EAST }, 1);
    assert!(sim.client(far.client).get(door).unwrap().is_open);
    assert!(sim.server().get(near.fighter).unwrap().position.x > DOOR.x);
    assert!(sim.server().get(far.fighter).unwrap().health < FULL_HEALTH);
}

#[test]
fn others_see_the_weapon_but_not_the_inventory_and_only_from_near() {
    let far_away = map::SIZE.as_vec2() - 3.0;
    let (mut sim, [far, near, owner]) = arena([far_away, SHOTGUN + 8.0, SHOTGUN]);
    assert!(sim.client(owner.client).get(owner.fighter).unwrap().can_fire(WeaponKind::Shotgun));

    let seen = sim.client(near.client);
    assert_eq!(weapon::held_by(seen, owner.fighter), WeaponKind::Shotgun);
    assert!(seen.get(owner.fighter).unwrap().inventory.is_empty());
    assert!(seen.iter::<Pickup>().any(|(_, it)| it.position == SHOTGUN && it.is_taken));

    assert!(sim.client(far.client).get(owner.fighter).is_none());
    assert!(sim.client(far.client).get(owner.player).is_some());
}

#[test]
fn a_weapon_that_was_never_picked_up_cannot_be_held() {
    let (mut sim, [ada]) = arena([Vec2::new(3.0, 8.0)]);
    let weapon = sim.server().subobject::<Weapon>(ada.fighter).unwrap();
    assert_eq!(sim.client(ada.client).rpc(weapon).select(WeaponKind::Rockets), Dispatch::ToServer);
    wait(&mut sim, 1);
    assert_eq!(weapon::held_by(sim.server(), ada.fighter), WeaponKind::Pistol);
}

#[test]
fn a_forged_aim_or_name_gets_its_sender_kicked() {
    let (mut sim, [ada, bob]) = arena([Vec2::new(3.0, 8.0), Vec2::new(9.0, 8.0)]);
    hold(&mut sim, ada, Input { aim: Vec2::ONE, ..FIRE_EAST }, 1);
    let name = Name("\x1b[2J".into());
    assert_eq!(name.to_string(), "??2J");
    sim.client(bob.client).rpc(bob.player).enter(name);
    wait(&mut sim, 2);

    for guest in [ada, bob] {
        let reason = sim.disconnect_reason(guest.client);
        assert!(matches!(reason, Some(DisconnectReason::ValidationFailed(_))), "{reason:?}");
        assert!(!sim.server().contains(guest.player) && !sim.server().contains(guest.fighter));
    }
}

#[test]
fn bots_find_weapons_and_each_other() {
    let mut sim = Sim::dedicated(game(2), 2);
    let mut bots =
        [1, 2, 3].map(|seed| (connect(&mut sim), Brain::new("Bot".parse().unwrap(), seed)));
    let mut was_armed = false;
    for _ in 0..40 * 30 {
        bots.iter_mut().for_each(|(client, brain)| brain.play(sim.client(*client)));
        sim.step();
        was_armed |= sim.server().iter::<Fighter>().any(|(_, it)| !it.inventory.is_empty());
    }
    assert!(was_armed);
    assert!(sim.server().iter::<Player>().map(|(_, player)| player.kills).sum::<u16>() >= 2);
}
