//! `NetVec` and `NetMap` between a server and its clients.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

#[derive(NetValue, Debug, Default, Clone, PartialEq)]
struct Item {
    id: u32,
    count: u8,
    #[net(skip)]
    icon: Option<u32>,
}

fn item(id: u32) -> Item {
    Item { id, count: 1, icon: None }
}

#[derive(Replicate, Default)]
struct Chest {
    #[replicated(notify = on_rep_items, notify_server)]
    items: NetVec<Item>,
    #[replicated(notify = on_rep_prices)]
    prices: NetMap<u32, u32>,
    #[replicated(notify = on_rep_guards)]
    guards: NetVec<NetRef<Guard>>,
    #[replicated(cond = OwnerOnly)]
    codes: NetVec<String>,
    #[replicated(max_len = 3, range = 0.0..=1.0, precision = 0.25)]
    dials: NetVec<f32>,

    // Made from nothing but the notifies, so an edit that is told twice or never shows here.
    told_items: Vec<(u32, u8)>,
    told_prices: BTreeMap<u32, u32>,
    told_guards: Vec<(usize, bool)>,
    item_changes: Vec<NetVecChange<Item>>,
}

impl Actor for Chest {}

impl Chest {
    fn on_rep_items(&mut self, changes: &NetVecChanges<Item>) {
        let told = |item: &Item| (item.id, item.count);
        for change in changes {
            match change {
                NetVecChange::Added { index } => {
                    self.told_items.insert(*index, told(&self.items[*index]));
                }
                NetVecChange::Changed { index, old } => {
                    assert_eq!(self.told_items[*index], told(old));
                    self.told_items[*index] = told(&self.items[*index]);
                }
                NetVecChange::Removed { index, value } => {
                    assert_eq!(self.told_items.remove(*index), told(value));
                }
                other => panic!("{other:?}"),
            }
        }
        self.item_changes.extend_from_slice(changes);
    }

    fn on_rep_prices(&mut self, changes: NetMapChanges<u32, u32>) {
        for change in changes {
            let key = *change.key();
            let before = match self.prices.get(&key) {
                Some(&price) => self.told_prices.insert(key, price),
                None => self.told_prices.remove(&key),
            };
            match change {
                NetMapChange::Changed { old, .. } | NetMapChange::Removed { value: old, .. } => {
                    assert_eq!(before, Some(old));
                }
                _ => assert_eq!(before, None),
            }
        }
    }

    fn on_rep_guards(&mut self, ctx: &mut Ctx<Self>, changes: &NetVecChanges<NetRef<Guard>>) {
        for change in changes {
            if let NetVecChange::Added { index } | NetVecChange::Changed { index, .. } = *change {
                self.told_guards.push((index, ctx.world().get(self.guards[index]).is_some()));
            }
        }
    }

    fn with_items(ids: impl IntoIterator<Item = u32>) -> Self {
        let items: NetVec<_> = ids.into_iter().map(item).collect();
        let told_items = items.iter().map(|item| (item.id, item.count)).collect();
        Self { items, told_items, ..Self::default() }
    }

    fn ids(&self) -> Vec<u32> {
        self.items.iter().map(|item| item.id).collect()
    }
}

#[derive(Replicate, Default)]
struct Guard {
    #[replicated(location)]
    position: Vec2,
}

impl Actor for Guard {}

fn game() -> Game {
    Game::new("collections").actor::<Chest>().actor::<Guard>()
}

fn start(chest: Chest, link: Link, seed: u64) -> (Sim, ClientId, NetRef<Chest>) {
    let mut sim = Sim::dedicated(game(), seed);
    let client = sim.connect(link);
    let chest = sim.server().spawn(chest);
    sim.settle();
    (sim, client, chest)
}

fn write(world: &mut World, chest: NetRef<Chest>, write: impl FnOnce(&mut Chest)) {
    write(&mut world.get_mut(chest).unwrap());
}

/// The client has the server's elements in its order, and its notifies have told it so.
#[track_caller]
fn assert_follows(sim: &mut Sim, client: ClientId, chest: NetRef<Chest>) {
    sim.settle();
    sim.assert_converged();
    let original = sim.server_ref().get(chest).unwrap();
    let copy = sim.client_ref(client).get(chest).unwrap();
    let items: Vec<_> = original.items.iter().map(|item| (item.id, item.count)).collect();
    assert_eq!((copy.ids(), &copy.told_items), (original.ids(), &items), "seed {}", sim.seed());
    assert_eq!((&*copy.prices, &copy.told_prices), (&*original.prices, &*original.prices));
}

fn edit_at_random(rng: &mut Rng, chest: &mut Chest) {
    let id = rng.u32(..1000);
    let len = chest.items.len();
    match rng.u8(..if len == 0 { 5 } else { 12 }) {
        0 | 1 => chest.items.push(item(id)),
        2 => chest.items.insert(rng.usize(..=len), item(id)),
        3 => _ = chest.prices.insert(id % 30, id),
        4 => _ = chest.prices.remove(&(id % 30)),
        5 => _ = chest.items.remove(rng.usize(..len)),
        6 => _ = chest.items.swap_remove(rng.usize(..len)),
        7 => _ = chest.items.remove(0),
        8 if id < 100 => chest.items.sort_by_key(|item| item.id),
        9 if id < 100 => chest.items = chest.items.iter().rev().cloned().collect(),
        _ => chest.items[rng.usize(..len)].count = rng.u8(..),
    }
}

#[test]
fn edits_during_a_join_are_each_applied_once() {
    on_both_links(|link, seed| {
        let (mut sim, first, chest) = start(Chest::with_items(0..3000), link, seed);
        let second = sim.connect(link);
        let rng = &mut Rng::with_seed(seed);
        for _ in 0..120 {
            write(sim.server(), chest, |chest| {
                for _ in 0..3 {
                    edit_at_random(rng, chest);
                }
            });
            sim.step();
        }
        assert_follows(&mut sim, first, chest);
        assert_follows(&mut sim, second, chest);
        let original = sim.server_ref().get(chest).unwrap();
        assert!(original.told_items.iter().map(|told| told.0).eq(original.ids()));
    });
}

#[test]
fn a_client_that_falls_behind_the_log_catches_up() {
    on_both_links(|link, seed| {
        let (mut sim, client, chest) = start(Chest::with_items(0..20), link, seed);
        let rng = &mut Rng::with_seed(seed);
        for step in 0..400 {
            sim.set_link(client, if (50..350).contains(&step) { link.loss(1.0) } else { link });
            write(sim.server(), chest, |chest| {
                for _ in 0..4 {
                    edit_at_random(rng, chest);
                }
            });
            sim.step();
        }
        assert_follows(&mut sim, client, chest);
    });
}

#[test]
fn clearing_and_refilling_tells_only_what_differs() {
    on_both_links(|link, seed| {
        let (mut sim, client, chest) = start(Chest::with_items(0..100), link, seed);
        write(sim.client(client), chest, |copy| copy.item_changes.clear());
        write(sim.server(), chest, |chest| {
            chest.items.clear();
            chest.items.extend((1..=100).map(item));
        });
        assert_follows(&mut sim, client, chest);
        let expected =
            [NetVecChange::Removed { index: 0, value: item(0) }, NetVecChange::Added { index: 99 }];
        assert_eq!(sim.client(client).get(chest).unwrap().item_changes, expected);
    });
}

#[test]
fn an_item_or_a_whole_list_moves_between_actors_in_one_tick() {
    on_both_links(|link, seed| {
        let (mut sim, client, from) = start(Chest::with_items([1, 2, 3]), link, seed);
        let to = sim.server().spawn(Chest::with_items([4]));
        sim.settle();
        let moved = sim.server().get_mut(from).unwrap().items.remove(1);
        write(sim.server(), to, |to| to.items.push(moved));
        sim.step();
        let mut list = std::mem::take(&mut sim.server().get_mut(from).unwrap().items);
        write(sim.server(), to, |to| std::mem::swap(&mut to.items, &mut list));
        write(sim.server(), from, |from| from.items = list);
        for (chest, ids) in [(from, [4, 2]), (to, [1, 3])] {
            assert_follows(&mut sim, client, chest);
            assert_eq!(sim.client(client).get(chest).unwrap().ids(), ids);
        }
    });
}

#[test]
fn one_edit_in_ten_thousand_costs_under_64_bytes() {
    let prices = (0..10_000).map(|key| (key, key)).collect();
    let large = Chest { prices, ..Chest::with_items(0..10_000) };
    let (mut sim, client, chest) = start(large, Link::perfect(), 0);
    let edits: [fn(&mut Chest); 7] = [
        |chest| chest.items[6000].count += 1,
        |chest| chest.items.push(item(10_000)),
        |chest| chest.items.insert(5000, item(10_001)),
        |chest| _ = chest.items.remove(0),
        |chest| _ = chest.items.pop(),
        |chest| _ = chest.prices.insert(7000, 1),
        |chest| _ = chest.prices.remove(&9000),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let before = sim.bytes_to(client);
        write(sim.server(), chest, edit);
        assert_follows(&mut sim, client, chest);
        let bytes = sim.bytes_to(client) - before;
        assert!(bytes < 64, "edit {number} took {bytes} bytes");
    }
}

#[test]
fn local_fields_survive_and_a_clients_writes_are_taken_back() {
    on_both_links(|link, seed| {
        let (mut sim, client, chest) = start(Chest::with_items([1, 2, 3]), link, seed);
        write(sim.client(client), chest, |copy| {
            for item in &mut copy.items {
                item.icon = Some(item.id);
            }
            copy.items.push(item(9));
            copy.told_items.push((9, 1));
        });
        write(sim.server(), chest, |chest| chest.items[1].count = 5);
        assert_follows(&mut sim, client, chest);
        write(sim.server(), chest, |chest| _ = chest.items.remove(0));
        assert_follows(&mut sim, client, chest);
        let items = &sim.client(client).get(chest).unwrap().items;
        assert!(items.iter().map(|item| item.icon).eq([Some(2), Some(3)]), "{items:?}");
    });
}

#[test]
fn an_element_is_told_again_when_its_target_arrives() {
    on_both_links(|link, seed| {
        let (mut sim, client, chest) = start(Chest::default(), link, seed);
        let near = sim.server().spawn(Guard::default());
        let far = sim.server().spawn(Guard { position: Vec2::splat(1e6) });
        sim.settle();
        write(sim.server(), chest, |chest| chest.guards.extend([near, far]));
        sim.settle();
        sim.server().get_mut(far).unwrap().position = Vec2::ZERO;
        sim.run_for(Duration::from_secs(2));
        sim.settle();
        let told = &sim.client(client).get(chest).unwrap().told_guards;
        assert_eq!(told, &[(0, true), (1, false), (1, true)]);
    });
}

fn holds(packets: &[Vec<u8>], text: &str) -> bool {
    let shifted = |packet: &[u8], by: u32| -> Vec<u8> {
        packet.windows(2).map(|pair| (u16::from_le_bytes([pair[0], pair[1]]) >> by) as u8).collect()
    };
    let has_text = |bytes: Vec<u8>| bytes.windows(text.len()).any(|bytes| bytes == text.as_bytes());
    packets.iter().any(|packet| (0..=8).any(|by| has_text(shifted(packet, by))))
}

#[test]
fn elements_that_came_and_went_while_hidden_never_reach_a_later_owner() {
    on_both_links(|link, seed| {
        let (mut sim, client, chest) = start(Chest::default(), link, seed);
        let packets = Rc::new(RefCell::new(Vec::new()));
        let seen = packets.clone();
        sim.intercept(client, move |direction, packet| {
            if direction == Direction::ToClient {
                seen.borrow_mut().push(packet.clone());
            }
        });
        let controller = sim.controller(client);
        sim.server().set_owner(chest, controller);
        write(sim.server(), chest, |chest| chest.codes.push("first code".into()));
        sim.settle();

        sim.server().clear_owner(chest);
        write(sim.server(), chest, |chest| chest.codes.push("secret code".into()));
        sim.step();
        write(sim.server(), chest, |chest| chest.codes[1] = "final code".into());
        sim.step();
        sim.server().set_owner(chest, controller);
        sim.settle();
        assert_eq!(sim.client(client).get(chest).unwrap().codes, ["first code", "final code"]);
        assert!(holds(&packets.borrow(), "final code"));
        assert!(!holds(&packets.borrow(), "secret code"));
    });
}

#[test]
fn options_pack_the_elements_and_a_list_too_long_waits() {
    let logs = Logs::capture();
    let dials = Chest { dials: [0.3, 0.9].into(), ..Chest::default() };
    let (mut sim, client, chest) = start(dials, Link::perfect(), 0);
    write(sim.server(), chest, |chest| chest.dials.extend([0.5, 7.0]));
    sim.run_for(Duration::from_secs(1));
    assert_eq!(sim.client(client).get(chest).unwrap().dials, [0.25, 1.0]);
    logs.assert_once(&["dials", "max_len of 3"]);

    write(sim.server(), chest, |chest| _ = chest.dials.remove(1));
    sim.settle();
    assert_eq!(sim.client(client).get(chest).unwrap().dials, [0.25, 0.5, 1.0]);
    logs.assert_once(&["dials", "range"]);
}

#[test]
fn a_level_actors_list_is_edited_for_early_and_late_clients() {
    on_both_links(|link, seed| {
        let game = game().level("vault", |level| _ = level.place(Chest::with_items(0..500)));
        let mut sim = Sim::dedicated(game, seed);
        let early = sim.connect(link);
        sim.settle();
        let (chest, _) = sim.server().iter::<Chest>().next().unwrap();
        write(sim.server(), chest, |chest| _ = chest.items.remove(7));
        sim.step();
        let late = sim.connect(link);
        for client in [early, late] {
            assert_follows(&mut sim, client, chest);
            let changes = &sim.client(client).get(chest).unwrap().item_changes;
            assert_eq!(changes, &[NetVecChange::Removed { index: 7, value: item(7) }]);
        }
    });
}
