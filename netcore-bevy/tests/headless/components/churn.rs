//! Random changes to a server's entities, under loss.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use fastrand::Rng;
use netcore_bevy::prelude::*;

use super::cast::*;

/// The part of an entity that every client with a copy has at once.
type Public = (Option<Health>, Option<Burning>, Option<Weapon>);

/// `NETCORE_SEEDS` is a count, or a range such as `5..9`.
fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("NETCORE_SEEDS") else { return 0..4 };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    first.parse().unwrap()..end.parse().unwrap()
}

fn public(world: &World, entity: Entity) -> Public {
    let weapon = world.get(entity).map(|it: &Weapon| Weapon { ammo: 0, ..it.clone() });
    (world.get(entity).copied(), world.get(entity).copied(), weapon)
}

fn originals(m: &mut Match) -> Vec<Entity> {
    let world = m.ecs(m.server);
    let mut all: Vec<_> = world.query_filtered::<Entity, With<Replicated>>().iter(world).collect();
    all.sort();
    all
}

fn is_below(world: &World, mut entity: Entity, ancestor: Entity) -> bool {
    while let Some(child_of) = world.get::<ChildOf>(entity).filter(|_| entity != ancestor) {
        entity = child_of.parent();
    }
    entity == ancestor
}

fn change(m: &mut Match, rng: &mut Rng) {
    let all = originals(m);
    let player = m.player(if rng.bool() { m.ann } else { m.bob });
    let place =
        Transform::from_xyz(if rng.u8(..3) == 0 { 1e5 } else { f32::from(rng.u8(..)) }, 0.0, 0.0);
    if all.len() < rng.usize(4..24) {
        m.spawn((Health(rng.u16(..)), place));
        return;
    }
    let [entity, other] = [(); 2].map(|()| all[rng.usize(..all.len())]);
    let makes_cycle = is_below(m.ecs(m.server), other, entity);
    let mut entity = m.original(entity);
    let weapon = Weapon { aim: place.translation, ammo: rng.u8(1..), flashes: 0 };
    match rng.u8(..15) {
        0 => entity.despawn(),
        1 | 2 => _ = entity.insert((Health(rng.u16(..)), weapon)),
        3 => _ = entity.remove::<(Health, Secret)>().insert(Burning),
        4 => _ = entity.remove::<(Burning, Weapon)>(),
        5 => _ = entity.remove::<Health>().insert(Health(rng.u16(..))),
        6 => _ = entity.insert((Secret(rng.u32(..)), OwnedBy(player))),
        7 => _ = entity.remove::<OwnedBy>(),
        8 => _ = entity.insert(Chasing(Some(other))),
        9 | 10 if !makes_cycle => _ = entity.insert(ChildOf(other)),
        11 => _ = entity.remove::<ChildOf>(),
        12 => _ = entity.remove::<Transform>(),
        _ => _ = entity.insert(place),
    }
}

/// By the rules of relevancy, for a player at the origin.
fn is_relevant(world: &World, entity: Entity, player: Entity) -> bool {
    world.get(entity) == Some(&OwnedBy(player))
        || match world.get::<ChildOf>(entity) {
            Some(child_of) => is_relevant(world, child_of.parent(), player),
            None => world.get::<Transform>(entity).is_none_or(|it| it.translation.x < 1e4),
        }
}

fn assert_converged(m: &mut Match) {
    let server = m.server;
    for client in [m.ann, m.bob] {
        let player = m.player(client);
        let mut copies = 0;
        for entity in originals(m) {
            let copy = m.copy(client, entity);
            assert_eq!(copy.is_some(), is_relevant(m.ecs(server), entity, player));
            let Some(copy) = copy else { continue };
            copies += 1;
            assert_eq!(public(m.ecs(client), copy), public(m.ecs(server), entity));
            assert_eq!(m.read::<Transform>(client, entity), m.read(server, entity));
            let is_own = m.read(server, entity) == Some(OwnedBy(player));
            assert_eq!(m.read::<Secret>(client, entity), m.read(server, entity).filter(|_| is_own));
            assert_eq!(m.ecs(client).get::<LocallyOwned>(copy).is_some(), is_own);
            let chased = m.read::<Chasing>(server, entity).map(|it| m.copy(client, it.0?));
            assert_eq!(m.read(client, entity), chased.map(Chasing));
            let parent = m.read::<ChildOf>(server, entity).map(|it| m.copy(client, it.parent()));
            assert_eq!(m.read(client, entity), parent.flatten().map(ChildOf));
            assert_eq!(m.ecs(client).get::<MissingParent>(copy).is_some(), parent == Some(None));
        }
        assert_eq!(m.count::<Replicated>(client), copies);
    }
}

#[test]
fn a_copy_is_always_a_state_that_the_server_had_and_ends_as_its_last() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let mut m = Match::of(game(), seed, |_| {});
        let mut history: HashMap<Entity, Vec<Public>> = HashMap::new();
        for frame in 1..=300 {
            for _ in 0..rng.u8(..5) {
                change(&mut m, &mut rng);
            }
            m.step();
            for entity in originals(&mut m) {
                let states = history.entry(entity).or_default();
                states.push(public(m.ecs(m.server), entity));
                for client in [m.ann, m.bob] {
                    if let Some(copy) = m.copy(client, entity) {
                        let state = public(m.ecs(client), copy);
                        assert!(states.contains(&state), "{state:?} in frame {frame}");
                    }
                }
            }
            if frame % 100 == 0 {
                m.run_for(Duration::from_secs(3));
                assert_converged(&mut m);
            }
        }
        assert_warned(&[]);
    }
}
