//! Running, shooting, doors and pickups.

use super::*;
use crate::door::Door;
use crate::plan::{self, EXTENT};
use crate::terrain::Terrain;
use crate::{FULL_HEALTH, Look, Scene, WeaponKind, weapon};

const DOOR: Vec2 = Vec2::new(11.0, 4.0);
const SHOTGUN: Vec2 = Vec2::new(6.0, 4.0);
const ROCKETS: Vec2 = Vec2::new(30.0, 18.0);
const RUN_EAST: Input = Input { heading: Vec2::X, aim: Vec2::ZERO, firing: false };

fn scene(sim: &Sim, client: ClientId) -> Scene {
    Scene::of(sim.client_ref(client)).unwrap()
}

#[test]
fn a_player_runs_and_fires_at_once_and_needs_no_correction() {
    let (mut sim, [ada]) = yard([DUEL[0]]);
    let before = scene(&sim, ada);
    let input = Input { firing: true, ..RUN_EAST };
    hold(&mut sim, ada, input, 1);
    let after = scene(&sim, ada);
    assert!(after.focus.x > before.focus.x);
    assert!(after.effects.iter().any(|effect| matches!(effect.look, Look::Tracer { .. })));
    assert_eq!(fighter(&sim, ada).body.position, DUEL[0]);

    hold(&mut sim, ada, input, 90);
    wait(&mut sim, 1);
    assert_eq!(scene(&sim, ada).focus, fighter(&sim, ada).body.position);
    assert_eq!(scene(&sim, ada).corrections, before.corrections);
}

#[test]
fn a_shot_at_where_a_runner_is_seen_hits_and_one_at_where_it_is_misses() {
    for aims_at_seen in [true, false] {
        let (mut sim, [ada, bob]) = yard([Vec2::new(19.0, 12.0), Vec2::new(13.0, 8.0)]);
        pilot::steer(sim.client(bob), RUN_EAST);
        while fighter(&sim, bob).body.position.x < 21.0 {
            sim.step();
        }
        let seen = scene(&sim, ada).targets().next().unwrap();
        let real = fighter(&sim, bob).body.position;
        assert!(seen.distance(real) > 1.0);

        let aim = if aims_at_seen { seen } else { real + Vec2::X } - scene(&sim, ada).focus;
        hold(&mut sim, ada, Input { aim, ..FIRE_EAST }, 1);
        wait(&mut sim, 1);
        assert_eq!(fighter(&sim, bob).health < FULL_HEALTH, aims_at_seen);
    }
}

#[test]
fn a_door_stops_shots_until_someone_near_runs_at_it() {
    let (mut sim, [near, far]) = yard([DOOR - 2.0 * Vec2::X, DOOR + 8.0 * Vec2::X]);
    let behind = Body { position: DOOR + 3.0 * Vec2::X, ..Body::default() };
    let door: NetRef<Door> = Terrain::of(sim.server()).shut_door_by(plan::tile_at(DOOR)).unwrap();
    for _ in 0..10 {
        assert_eq!(sim.client(far).rpc(door).open(), Dispatch::ToServer);
        sim.step();
    }
    wait(&mut sim, 1);
    assert!(!sim.server().get(door).unwrap().is_open);

    let target = pawn(&sim, far);
    sim.server().get_mut(target).unwrap().body.teleport(behind);
    hold(&mut sim, near, FIRE_EAST, 45);
    wait(&mut sim, 1);
    assert_eq!(fighter(&sim, far).health, FULL_HEALTH);

    hold(&mut sim, near, Input { heading: Vec2::X, ..FIRE_EAST }, 30);
    assert!(sim.client(far).get(door).unwrap().is_open);
    assert!(fighter(&sim, near).body.position.x > DOOR.x);
    assert!(fighter(&sim, far).health < FULL_HEALTH);
}

#[test]
fn others_see_the_weapon_but_not_the_inventory_and_only_from_near() {
    let (sim, [far, near, owner]) = yard([Vec2::new(57.0, 33.0), SHOTGUN + 8.0, SHOTGUN]);
    let armed = pawn(&sim, owner);
    assert_eq!(scene(&sim, owner).ammo, [(WeaponKind::Shotgun, 10)]);

    assert_eq!(weapon::held_by(sim.client_ref(near), armed), WeaponKind::Shotgun);
    assert!(sim.client_ref(near).get(armed).unwrap().inventory.is_empty());
    assert!(scene(&sim, near).pickups.contains(&(SHOTGUN, None)));

    assert!(sim.client_ref(far).get(armed).is_none());
    assert_eq!(standings(&sim, far).rows.len(), 3);
}

#[test]
fn only_a_weapon_with_ammunition_can_be_held() {
    let (mut sim, [ada]) = yard([SHOTGUN]);
    for (asked, held) in [(3, 1), (0, 0), (1, 1)] {
        pilot::select(sim.client(ada), WeaponKind::ALL[asked]);
        wait(&mut sim, 1);
        assert_eq!(scene(&sim, ada).me().unwrap().weapon, WeaponKind::ALL[held]);
    }
    hold(&mut sim, ada, Input { heading: Vec2::NEG_X, ..FIRE_EAST }, 8 * 30);
    assert_eq!(scene(&sim, ada).me().unwrap().weapon, WeaponKind::Pistol);
}

#[test]
fn a_rocket_hurts_all_who_are_near_but_its_shooter() {
    let crowd = ROCKETS + 3.0 * Vec2::X;
    let (mut sim, [ada, bob, cy]) = yard([ROCKETS, crowd, crowd + 2.0 * Vec2::Y]);
    hold(&mut sim, ada, FIRE_EAST, 1);
    wait(&mut sim, 1);
    let [ada, bob, cy] = [ada, bob, cy].map(|client| fighter(&sim, client).health);
    assert!(bob < cy && cy < ada && ada == FULL_HEALTH, "{ada} {bob} {cy}");
}

#[test]
fn every_map_fits_the_wire_and_has_no_place_that_is_walled_off() {
    for plan in plan::ARENAS.iter().chain([&plan::LOBBY]) {
        assert!(plan.size().max_element() as f32 <= EXTENT);
        let mut unreached: Vec<_> = plan.tiles().filter(|&tile| !plan.is_wall(tile)).collect();
        let mut frontier = vec![unreached[0]];
        while let Some(tile) = frontier.pop() {
            frontier.extend(unreached.extract_if(.., |next| next.manhattan_distance(tile) <= 1));
        }
        assert_eq!(unreached, [], "{}", plan.name);
    }
}
