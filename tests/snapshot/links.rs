//! References, subobjects, links, groups and settings.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore::snapshot::SnapshotError;
use netcore_test_support::links::on_both_links;

use crate::island::{Chest, Item, Lock, both_forms, game, golds, item, items, through_bytes};

/// A world whose first ids name other chests than in the world that was saved.
fn busy_world() -> GameInstance {
    let mut instance = GameInstance::standalone(game());
    for _ in 0..20 {
        instance.world().spawn(Chest::with(999));
    }
    instance
}

#[test]
fn a_ring_of_references_and_owners_is_whole_before_any_begin_play() {
    let mut first = GameInstance::standalone(game());
    let world = first.world();
    let ring = [1, 2, 3].map(|gold| world.spawn(Chest::with(gold)));
    for (place, &chest) in ring.iter().enumerate() {
        world.get_mut(chest).unwrap().next = ring[(place + 1) % 3];
    }
    world.set_owner(ring[0], ring[2]);
    for snapshot in both_forms(world.snapshot(ring.map(NetRef::id)).unwrap()) {
        let mut second = busy_world();
        let world = second.world();
        let restored = world.restore(&snapshot).unwrap();
        let ring = ring.map(|chest| restored.get(chest).unwrap());
        assert_eq!(restored.actors(), ring.map(NetRef::id));
        let found = ring.map(|chest| world.get(chest).unwrap().found.unwrap());
        assert_eq!(found, [(Some(2), Some(ring[2].id())), (Some(3), None), (Some(1), None)]);
        assert!(world.is_restored(ring[0]) && !world.is_restored(world.refs::<Chest>()[0]));
    }
}

#[test]
fn what_points_out_of_a_snapshot_never_names_another_object() {
    let mut first = GameInstance::standalone(game());
    let world = first.world();
    let outside = world.spawn(Chest::with(1));
    let chest = world.spawn(Chest { next: outside, ..Chest::with(2) });
    world.set_owner(chest, outside);
    world.attach(chest, outside);
    world.set_instigator(chest, outside);
    world.join_group(chest, Group::of(outside));
    for snapshot in both_forms(world.snapshot([chest.id()]).unwrap()) {
        let mut second = busy_world();
        let world = second.world();
        assert!(world.contains(outside), "the old id is in use");
        let chest = world.restore(&snapshot).unwrap().get(chest).unwrap();
        assert_eq!(world.get(chest).unwrap().next, NetRef::default());
        assert_eq!(
            [world.owner(chest), world.attached_to(chest), world.instigator(chest)],
            [None; 3]
        );
        assert_eq!(world.groups(chest), []);
    }
}

#[test]
fn subobjects_keep_their_tree_their_order_and_their_conditions() {
    let mut first = GameInstance::standalone(game());
    let world = first.world();
    let chest = world.spawn(Chest::with(1));
    let lock = world.subobject::<Lock>(chest).unwrap();
    world.get_mut(lock).unwrap().turns = 5;
    let key = world.add_subobject(lock, item("key"));
    let bag = world.add_subobject(chest, item("bag"));
    let gem = world.add_subobject(bag, item("gem"));
    world.set_subobject_condition(bag, Cond::NetGroup);
    world.join_group(bag, Group::of(chest));
    world.get_mut(chest).unwrap().code = 77;
    world.set_field_active(chest, Chest::CODE_FIELD, false);
    // A subobject's id stands for its actor, and an actor is saved once.
    let snapshot = through_bytes(&world.snapshot([gem.id(), chest.id()]).unwrap());

    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(link);
        sim.settle();
        let restored = sim.server().restore(&snapshot).unwrap();
        let [chest, lock, key, bag, gem] = [chest.id(), lock.id(), key.id(), bag.id(), gem.id()]
            .map(|id| restored.id(id).unwrap());
        let world = sim.server();
        assert_eq!(restored.actors(), [chest]);
        assert_eq!(world.subobjects::<Lock>(chest).count(), 1);
        assert_eq!(world.get(lock.cast::<Lock>()).unwrap().turns, 5);
        assert_eq!([key, bag, gem].map(|it| world.parent(it).unwrap()), [lock, chest, bag]);
        assert_eq!(items(world, chest), ["key", "bag", "gem"]);
        assert_eq!(world.get(chest.cast::<Chest>()).unwrap().code, 77);

        sim.settle();
        assert_eq!(items(sim.client(client), chest), ["key"]);
        assert_eq!(sim.client(client).get(chest.cast::<Chest>()).unwrap().code, 0);
        let player = sim.controller(client);
        sim.server().join_group(player, Group::of(chest));
        sim.settle();
        assert_eq!(sim.client(client).iter::<Item>().count(), 3);
        sim.assert_converged();
    });
}

#[test]
fn settings_dormancy_groups_and_links_come_back() {
    let every_setting = ActorSettings::new()
        .replicates(false)
        .only_relevant_to_group()
        .use_owner_relevancy()
        .keep_out_of_view()
        .collides(true)
        .replicates_movement(false)
        .replicates_physics(true)
        .net_load_on_client(false)
        .lives_in_shown_time()
        .manual_flush()
        .dormancy(Dormancy::DormantPartial)
        .predicted_by(PredictedBy::Within(0.0))
        .cull_distance(f32::INFINITY)
        .forget_distance(400.0)
        .update_hz(7.5)
        .min_update_hz(0.1)
        .priority(2.5);
    let mut first = GameInstance::standalone(game());
    let world = first.world();
    let chests = [1, 2, 3, 4].map(|gold| world.spawn(Chest::with(gold)));
    let [pawn, brain, wall, torn] = chests;
    world.configure(pawn, |_| every_setting);
    world.possess(brain, pawn);
    world.attach(pawn, wall);
    world.set_instigator(pawn, wall);
    world.set_hidden(pawn, true);
    world.join_group(pawn, Group::new(u64::MAX));
    world.join_group(pawn, Group::of(wall));
    world.tear_off(torn);
    for snapshot in both_forms(world.snapshot_world().unwrap()) {
        let mut second = busy_world();
        let world = second.world();
        let restored = world.restore(&snapshot).unwrap();
        let [pawn, brain, wall, torn] = chests.map(|chest| restored.id(chest).unwrap());
        assert_eq!(world.settings(pawn), Some(every_setting));
        assert_eq!(world.settings(wall), Some(ActorSettings::new()));
        assert_eq!([world.owner(pawn), world.controller_of(pawn)], [Some(brain); 2]);
        assert_eq!(world.pawn_of(brain), Some(pawn));
        assert_eq!([world.attached_to(pawn), world.instigator(pawn)], [Some(wall); 2]);
        assert!(world.is_hidden(pawn) && !world.is_hidden(wall));
        assert_eq!(world.groups(pawn), [Group::new(u64::MAX), Group::of(wall)]);
        assert!(world.replicates(wall) && !world.replicates(torn));
    }
}

#[rpcs]
trait Openable {
    fn loot(&self) -> u32;
}

impl Openable for Chest {
    fn loot(&self) -> u32 {
        self.gold
    }
}

#[derive(Replicate, Default)]
struct Ledger {
    #[replicated]
    target: NetRef<dyn Openable>,
    #[replicated]
    debts: NetMap<NetRef<Chest>, Vec<Option<NetId>>>,
}

impl Actor for Ledger {}

#[test]
fn references_by_trait_and_inside_collections_are_renamed() {
    let game = game().actor::<Ledger>().implements::<Chest, dyn Openable>();
    let mut instance = GameInstance::standalone(game);
    let world = instance.world();
    let [a, b] = [1, 2].map(|gold| world.spawn(Chest::with(gold)));
    let debts = [(a, vec![Some(b.id())]), (b, vec![None])].into_iter().collect();
    let ledger = world.spawn(Ledger { target: b.upcast(), debts });
    for snapshot in both_forms(world.snapshot([ledger.id(), b.id(), a.id()]).unwrap()) {
        let restored = world.restore(&snapshot).unwrap();
        let [a, b] = [a, b].map(|chest| restored.get(chest).unwrap());
        let ledger = world.get(restored.get(ledger).unwrap()).unwrap();
        assert_eq!(ledger.target.id(), b.id());
        assert_eq!(world.get(ledger.target).unwrap().loot(), 2);
        assert_eq!(ledger.debts.get(&a), Some(&vec![Some(b.id())]));
        assert_eq!(ledger.debts.get(&b), Some(&vec![None]));
    }
    assert_eq!(golds(world), [1, 1, 1, 2, 2, 2]);
}

#[test]
fn a_destroyed_actor_and_a_client_are_refused() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(netcore::sim::Link::perfect());
    let [chest, gone] = [1, 2].map(|gold| sim.server().spawn(Chest::with(gold)));
    sim.server().destroy(gone);
    sim.settle();
    let error = sim.server().snapshot([chest.id(), gone.id()]).unwrap_err();
    assert!(matches!(error, SnapshotError::Missing(id) if id == gone.id()));
    assert!(matches!(sim.client(client).snapshot([chest.id()]), Err(SnapshotError::NotServer)));
    let snapshot = sim.server().snapshot([chest.id()]).unwrap();
    assert!(matches!(sim.client(client).restore(&snapshot), Err(SnapshotError::NotServer)));
    assert_eq!(golds(sim.client(client)), [1]);
}
