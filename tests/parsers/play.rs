//! Random moves in the game of [`game`](mod@crate::game).

use std::num::NonZero;
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::game::{Cargo, Gun, Hero, Letter, Order, Ship, Watch};

fn pick<T: Replicate>(world: &World, rng: &mut Rng) -> NetRef<T> {
    rng.choice(world.refs::<T>()).unwrap_or_default()
}

fn has_dock(world: &World) -> bool {
    matches!(world.map_name(), Some("Port" | "Sea"))
}

pub(crate) fn cargo(rng: &mut Rng) -> Cargo {
    match rng.u8(..5) {
        0 => Cargo::Boxes(vec![cargo(rng), cargo(rng)], [(rng.char(..), Duration::MAX)].into()),
        1 => Cargo::Guarded { by: NetRef::default(), inner: Box::new(cargo(rng)) },
        2 => Cargo::Empty,
        _ => Cargo::Fuel(rng.f32()),
    }
}

pub(crate) fn letter(rng: &mut Rng) -> Letter {
    match rng.u8(..5) {
        0 => Letter::Bundle(vec![letter(rng), letter(rng)]),
        1 => Letter::Forwarded { to: [(1, rng.i64(..))].into(), letter: Some(letter(rng).into()) },
        2 => Letter::Blank,
        _ => Letter::Words("é".repeat(rng.usize(..4)), rng.f32()),
    }
}

pub(crate) fn random_server_move(world: &mut World, rng: &mut Rng) -> Option<()> {
    let ship = pick::<Ship>(world, rng);
    let gun = pick::<Gun>(world, rng);
    let hero = pick::<Hero>(world, rng);
    let is_rare = rng.u8(..8) == 0;
    match rng.u8(..43) {
        0 if world.refs::<Ship>().len() < 4 => _ = world.spawn(Ship::default()),
        1 if world.refs::<Ship>().len() < 4 => {
            let settings = ActorSettings::new().lives_in_shown_time();
            world.spawn_with(Ship::default(), Spawn::new().settings(settings));
        }
        0 => world.destroy(ship),
        2 => _ = world.add_subobject(if rng.bool() { ship.id() } else { gun.id() }, Gun::default()),
        3 => world.destroy(gun),
        4 => world.set_owner(ship, hero),
        5 => world.get_mut(ship)?.position.x += rng.f32(),
        6 => world.get_mut(ship)?.position.y = rng.f32() * 18_000.0,
        7 => world.get_mut(ship)?.heading = Quat::from_rotation_x(rng.f32()),
        8 => world.get_mut(ship)?.crew.insert(0, Some(hero)),
        9 => _ = world.get_mut(ship)?.log.insert(rng.u8(..8), "é".repeat(rng.usize(..9))),
        10 => _ = world.get_mut(ship)?.log.remove(&rng.u8(..8)),
        11 => world.get_mut(ship)?.crew.clear(),
        12 => world.get_mut(gun)?.heat ^= rng.u16(..20),
        13 => world.get_mut(gun)?.shells.push(rng.u8(..)),
        14 => _ = world.rpc(gun).bang(),
        15 => _ = world.rpc(gun).smoke(Vec3::X),
        16 if is_rare => world.get_mut(ship)?.ballast = vec![rng.u8(..); rng.usize(..2000)],
        17 if is_rare => world.tear_off(ship),
        18 => world.set_replicates(ship, !is_rare),
        19 => world.set_dormancy(ship, rng.choice([Dormancy::Awake, Dormancy::DormantAll])?),
        20 => world.attach(ship, hero),
        21 => world.set_instigator(ship, hero),
        22 => world.set_hidden(ship, is_rare),
        23 => _ = world.get_mut(ship)?.flags.insert(rng.u16(..)),
        24 => {
            let wait = Duration::from_millis(rng.u64(..5000));
            world.get_mut(ship)?.gauges = (rng.f64(), rng.char(..), -1, [3, -3], is_rare, wait);
        }
        25 => _ = world.rpc(ship).hail(cargo(rng), letter(rng)),
        26 if is_rare => _ = world.rpc(hero).toss_down(vec![7; 1500]),
        27 if is_rare => world.destroy(hero),
        28 => world.get_mut(hero)?.state().x += 1.0,
        29 => world.get_mut(ship)?.letter = letter(rng),
        30 => _ = world.get_mut(ship)?.berths.insert(rng.u8(..4).into(), NonZero::new(rng.u8(..))?),
        31 => {
            let time = UNIX_EPOCH + Duration::from_millis(rng.u64(..5000));
            world.get_mut(ship)?.watch = Watch(NonZero::new(rng.i8(-2..3))?, time);
        }
        32 | 33 => _ = world.rpc(hero).ask(),
        34..37 => {
            let parents = [ship.id(), pick::<Gun>(world, rng).id()];
            _ = world.move_subobject(gun, rng.choice(parents)?);
        }
        37 if has_dock(world) && is_rare => world.unload_level("dock"),
        38 if has_dock(world) => world.load_level("dock"),
        39 => world.configure(ship, |settings| settings.forget_distance(16_000.0)),
        40 => world.get_mut(hero)?.parrot.location.y += 1.0,
        _ => world.rpc(hero).tell("ahoy".into()).on_reply(|_, answer| {
            assert!(answer.unwrap_or_default().iter().all(|number| number.is_finite()));
        }),
    }
    Some(())
}

pub(crate) fn random_client_move(world: &mut World, rng: &mut Rng) {
    let ship = pick::<Ship>(world, rng);
    let gun = pick::<Gun>(world, rng);
    let hero = world.local_pawn::<Hero>().unwrap_or_default();
    let player = rng.choice(world.local_controllers()).unwrap_or_default();
    let rename = PlayerRequest::Rename("Zoë".into());
    match rng.u8(..32) {
        0 => _ = world.rpc(hero).toss_up(vec![7; 1500]),
        1 => _ = world.add_local_player("name=Guest"),
        2 if world.local_index(player) > Some(0) => world.remove_local_player(player),
        3 | 26 if has_dock(world) => world.load_level("dock"),
        27 if has_dock(world) => world.unload_level("dock"),
        4 => _ = world.request(player, rename),
        5 => _ = world.request(player, PlayerRequest::Restart),
        6..10 => _ = world.rpc(ship).load(cargo(rng)),
        10..14 => _ = world.rpc(ship).post(letter(rng)),
        14..18 => _ = world.rpc(ship).steer(Quat::from_rotation_y(rng.f32())),
        18..22 => _ = world.rpc(gun).fire(ship, ViewTime::default()),
        22..26 => _ = world.rpc(hero).pay(1),
        _ => {
            let heading = Vec2::from_angle(rng.f32());
            world.set_input(hero, Order { heading, shot: rng.bool().then_some(heading) });
        }
    }
    write_owner_field(world, hero, gun, rng);
    // Game code may follow whatever links have arrived.
    for actor in world.actors() {
        _ = world.owning_controller(actor);
    }
}

fn write_owner_field(
    world: &mut World,
    hero: NetRef<Hero>,
    gun: NetRef<Gun>,
    rng: &mut Rng,
) -> Option<()> {
    match rng.u8(..6) {
        0 => world.get_mut(hero)?.pocket = cargo(rng),
        // Any other client's write would keep its copy from converging.
        1 if world.is_locally_owned(gun) => world.get_mut(gun)?.label = letter(rng),
        2 | 3 => world.get_mut(hero)?.parrot.location.x = rng.f32(),
        _ => {}
    }
    Some(())
}

/// Plays a short match with an undamaged client, and returns in how many frames the server took a value
/// that the client decides. Without any, the targets would not reach those messages.
pub fn count_owner_values() -> usize {
    let rng = &mut Rng::with_seed(0);
    let mut sim = Sim::dedicated(crate::game::game(), 0);
    let client = sim.connect(Link::perfect());
    let mut places = Vec::new();
    for _ in 0..40 {
        random_client_move(sim.client(client), rng);
        sim.step();
        places.extend(sim.server_ref().iter::<Hero>().map(|(_, hero)| hero.parrot.location.x));
    }
    places.windows(2).filter(|pair| pair[0] != pair[1]).count()
}
