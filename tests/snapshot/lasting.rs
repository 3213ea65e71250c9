//! References that last across snapshots, unloading and restarts.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::island::{Chest, Item, Lock, game, item, skipped, through_bytes};

#[test]
fn two_chunks_that_point_at_each_other_find_each_other_in_any_order_of_loading() {
    let mut first = Sim::dedicated(game(), 1);
    let world = first.server();
    let chests = [1, 2].map(|gold| world.spawn(Chest::with(gold)));
    for (from, to) in [(0, 1), (1, 0)] {
        world.get_mut(chests[from]).unwrap().far = world.lasting_ref(chests[to]);
    }
    let chunks = chests.map(|chest| through_bytes(&world.snapshot([chest.id()]).unwrap()));

    for (one, other) in [(0, 1), (1, 0)] {
        let mut sim = Sim::dedicated(game(), 2);
        let client = sim.connect(Link::perfect());
        let load = |sim: &mut Sim, chunk: usize| {
            let restored = sim.server().restore(&chunks[chunk]).unwrap();
            assert_eq!(restored.skipped(), []);
            restored.get(chests[chunk]).unwrap()
        };
        let follow = |sim: &Sim, from| {
            sim.server_ref().find_lasting(sim.server_ref().get::<Chest>(from).unwrap().far)
        };
        let near = load(&mut sim, one);
        assert_eq!(follow(&sim, near), None);
        // The second time, it is loaded again in the frame in which it was unloaded.
        for _ in 0..2 {
            let far = load(&mut sim, other);
            sim.settle();
            assert_eq!([follow(&sim, near), follow(&sim, far)], [Some(far), Some(near)]);
            let sent = sim.client(client).get(near).unwrap().far;
            assert_eq!(sim.server().find_lasting(sent), Some(far));
            sim.server().destroy(far);
            assert_eq!(follow(&sim, near), None);
        }
    }
}

#[test]
fn a_copy_leaves_the_lasting_id_with_the_original() {
    let mut instance = GameInstance::standalone(game());
    let world = instance.world();
    let chest = world.spawn(Chest::with(1));
    let lasting = world.lasting_ref(chest);
    assert_eq!(world.lasting_ref(chest), lasting);
    assert_eq!(world.find_lasting(lasting.cast::<Item>()), None);

    let snapshot = world.snapshot([chest.id()]).unwrap();
    let restored = world.restore(&snapshot).unwrap();
    assert_eq!(world.find_lasting(LastingRef::from_bits(lasting.to_bits())), Some(chest));
    assert_ne!(world.lasting_ref(restored.get(chest).unwrap()), lasting);
    assert!(skipped(&restored)[0].starts_with("`Chest` had objects that are still in the world"));
}

#[test]
fn a_plain_reference_or_link_to_an_object_with_a_lasting_id_survives() {
    let mut first = Sim::dedicated(game(), 1);
    let world = first.server();
    let wall = world.spawn(Chest::with(1));
    let gem = world.add_subobject(wall, item("gem"));
    world.lasting_ref(wall);
    let lasting_gem = world.lasting_ref(gem);
    let torch = world.spawn(Chest { next: wall, ..Chest::with(2) });
    world.attach(torch, wall);
    let [walls, torches] =
        [wall, torch].map(|it| through_bytes(&world.snapshot([it.id()]).unwrap()));

    // The same seed would give the same ids again, were it not for those that are restored.
    let mut second = Sim::dedicated(game(), 1);
    let world = second.server();
    let restored = world.restore(&walls).unwrap();
    let wall = restored.get(wall).unwrap();
    let torch = world.restore(&torches).unwrap().get(torch).unwrap();
    assert_eq!(world.get(torch).unwrap().next, wall);
    assert_eq!(world.attached_to(torch), Some(wall.id()));
    assert_eq!(world.find_lasting(lasting_gem), restored.get(gem));
    world.destroy(wall);
    world.lasting_ref(torch);
    let other = world.add_subobject(torch, item("coal"));
    world.lasting_ref(other);
    assert_eq!(world.find_lasting(lasting_gem), None);
}

#[test]
fn a_levels_objects_have_lasting_ids_without_being_saved() {
    let game = |before: u32| {
        let game = game().level("beach", move |level| {
            for _ in 0..before {
                level.place(Chest::with(0));
            }
        });
        game.level("cave", |level| _ = [1, 2].map(|gold| level.place(Chest::with(gold))))
    };
    let find = |world: &World| {
        let chest = crate::island::with_gold(world, 2);
        (chest, world.subobject::<Lock>(chest).unwrap())
    };
    let mut first = GameInstance::standalone(game(0));
    let (chest, lock) = find(first.world());
    let lasting = (first.world().lasting_ref(chest), first.world().lasting_ref(lock));

    let mut second = GameInstance::standalone(game(5));
    let world = second.world();
    let found = world.find_lasting(lasting.0).zip(world.find_lasting(lasting.1));
    assert_eq!(found, Some(find(world)));
    assert_ne!(find(world).0, chest);
}
