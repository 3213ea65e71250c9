//! Actors that sleep.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

#[derive(Replicate, Default)]
struct Chest {
    #[replicated(location)]
    at: Vec3,
    #[replicated(notify = count, notify_always)]
    gold: u32,
    #[replicated]
    gems: u32,
    /// Under `DormantPartial`, it is awake for this player.
    watcher: Option<NetId>,
    receipts: u32,
    gold_at_creak: Option<u32>,
}

impl Actor for Chest {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Lid::default());
    }

    fn is_dormant_for(&self, viewer: &Viewer<'_>) -> bool {
        self.watcher != Some(viewer.controller())
    }
}

#[rpcs]
impl Chest {
    fn count(&mut self) {
        self.receipts += 1;
    }

    #[rpc(multicast, reliable)]
    fn creak(&mut self) {
        self.gold_at_creak = Some(self.gold);
    }

    #[rpc(server, reliable, any_client)]
    fn deposit(&mut self) {
        self.gold += 1;
    }
}

#[derive(Replicate, Default)]
struct Lid {
    #[replicated]
    angle: u8,
}

impl Subobject for Lid {}

const FAR: Vec3 = Vec3::new(50_000.0, 0.0, 0.0);
const AUTOMATIC: ActorSettings = ActorSettings::new().dormancy(Dormancy::DormantAll);
const MANUAL: ActorSettings = AUTOMATIC.manual_flush();

fn game() -> Game {
    Game::new("dormancy").actor::<Chest>().subobject::<Lid>().relevancy_grace(Duration::ZERO)
}

struct Vault {
    sim: Sim,
    link: Link,
    client: ClientId,
    chest: NetRef<Chest>,
}

impl Vault {
    /// A chest with one gold, that one client has. It is a level's if its dormancy is `Initial`.
    fn new(settings: ActorSettings, link: Link, seed: u64) -> Self {
        let chest = || Chest { gold: 1, ..Chest::default() };
        let is_placed = settings == settings.dormancy(Dormancy::Initial);
        let game = game().level("vault", move |level| {
            if is_placed {
                level.place_with(chest(), settings);
            }
        });
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        if !is_placed {
            sim.server().spawn_with(chest(), Spawn::new().settings(settings));
        }
        sim.settle();
        Self { chest: sim.server().refs()[0], sim, link, client }
    }

    fn join(&mut self) -> ClientId {
        let client = self.sim.connect(self.link);
        self.sim.settle();
        client
    }

    fn fill(&mut self, gold: u32) {
        self.sim.server().get_mut(self.chest).unwrap().gold = gold;
    }

    fn flush(&mut self) {
        self.sim.server().flush_dormancy(self.chest);
    }

    fn copy_at(&mut self, client: ClientId) -> Option<&Chest> {
        self.sim.settle();
        self.sim.assert_converged();
        self.sim.client_ref(client).get(self.chest)
    }

    fn gold_at(&mut self, client: ClientId) -> u32 {
        self.copy_at(client).unwrap().gold
    }

    fn gold(&mut self) -> u32 {
        self.gold_at(self.client)
    }

    fn dormancy(&self) -> Dormancy {
        self.sim.server_ref().dormancy(self.chest).unwrap()
    }
}

#[test]
fn idle_and_dormant_actors_send_nothing() {
    let bytes = |settings: Option<ActorSettings>| {
        let mut sim = Sim::dedicated(game(), 0);
        let client = sim.connect(Link::perfect());
        for settings in settings.into_iter().cycle().take(200) {
            sim.server().spawn_with(Chest::default(), Spawn::new().settings(settings));
        }
        sim.run_for(Duration::from_secs(3));
        let before = sim.bytes_to(client);
        for _ in 0..120 {
            // A write that changes nothing, or one that is held.
            let step = u32::from(settings == Some(MANUAL));
            for (_, mut chest) in sim.server().iter_mut::<Chest>() {
                chest.gold += step;
            }
            sim.step();
        }
        assert_eq!(sim.client(client).iter::<Chest>().count(), settings.map_or(0, |_| 200));
        sim.bytes_to(client) - before
    };
    let empty = bytes(None);
    assert!(empty < 24 * 120);
    let partial = ActorSettings::new().dormancy(Dormancy::DormantPartial);
    for settings in [ActorSettings::new(), AUTOMATIC, MANUAL, partial] {
        assert_eq!(bytes(Some(settings)), empty, "{settings:?}");
    }
}

#[test]
fn a_write_is_sent_once_and_the_actor_sleeps_on() {
    on_both_links(|link, seed| {
        let mut vault = Vault::new(AUTOMATIC, link, seed);
        let client = vault.client;
        let lid = vault.sim.server().refs::<Lid>()[0];
        vault.fill(2);
        assert_eq!(vault.gold(), 2);
        vault.sim.server().get_mut(lid).unwrap().angle = 90;
        let receipts = vault.copy_at(client).unwrap().receipts;
        assert!(receipts == 2 || link != Link::perfect());
        assert_eq!(vault.sim.client(client).get(lid).unwrap().angle, 90);
        assert_eq!(vault.dormancy(), Dormancy::DormantAll);
        let late = vault.join();
        assert_eq!(vault.gold_at(late), 2);
    });
}

#[test]
fn the_state_before_sleep_arrives_though_its_packet_is_lost() {
    for settings in [AUTOMATIC, MANUAL] {
        on_both_links(|link, seed| {
            let mut vault = Vault::new(settings.dormancy(Dormancy::Awake), link, seed);
            vault.sim.set_link(vault.client, link.loss(1.0));
            vault.fill(2);
            vault.sim.server().set_dormancy(vault.chest, Dormancy::DormantAll);
            vault.sim.run_for(Duration::from_secs(1));
            if settings == MANUAL {
                vault.fill(3);
            }
            vault.sim.set_link(vault.client, link);
            assert_eq!(vault.gold(), 2);
        });
    }
}

#[test]
fn held_writes_wait_for_a_flush_and_are_never_lost() {
    let releases: [fn(&mut World, NetRef<Chest>); 5] = [
        |world, chest| world.flush_dormancy(chest),
        |world, chest| world.force_update(chest),
        |world, chest| world.set_dormancy(chest, Dormancy::Awake),
        |world, chest| world.configure(chest, ActorSettings::automatic_flush),
        |world, chest| _ = world.rpc(chest).creak(),
    ];
    on_both_links(|link, seed| {
        let mut vault = Vault::new(MANUAL, link, seed);
        for (release, gold) in releases.into_iter().zip(2..) {
            vault.sim.server().configure(vault.chest, |_| MANUAL);
            vault.sim.settle();
            vault.fill(gold);
            assert_eq!(vault.gold(), gold - 1);
            vault.sim.server().get_mut(vault.chest).unwrap().gems = gold;
            assert_eq!(vault.gold(), gold - 1);
            release(vault.sim.server(), vault.chest);
            let copy = vault.copy_at(vault.client).unwrap();
            assert_eq!((copy.gold, copy.gems), (gold, gold));
        }
        assert_eq!(vault.copy_at(vault.client).unwrap().gold_at_creak, Some(6));
    });
}

#[test]
fn waking_resumes_updates() {
    on_both_links(|link, seed| {
        let mut vault = Vault::new(MANUAL, link, seed);
        vault.sim.server().set_dormancy(vault.chest, Dormancy::Awake);
        for gold in 2..5 {
            vault.fill(gold);
            assert_eq!(vault.gold(), gold);
        }
    });
}

#[test]
fn a_late_joiner_gets_held_writes_and_the_others_wait_for_the_flush() {
    for settings in [MANUAL, MANUAL.dormancy(Dormancy::Initial)] {
        on_both_links(|link, seed| {
            let mut vault = Vault::new(settings, link, seed);
            vault.fill(2);
            let late = vault.join();
            assert_eq!((vault.gold(), vault.gold_at(late)), (1, 2));
            vault.fill(3);
            let later = vault.join();
            assert_eq!((vault.gold(), vault.gold_at(late), vault.gold_at(later)), (1, 2, 3));
            vault.flush();
            assert_eq!((vault.gold(), vault.gold_at(late)), (3, 3));
        });
    }
}

#[test]
fn subobjects_and_flags_are_held_too() {
    on_both_links(|link, seed| {
        let mut vault = Vault::new(MANUAL.collides(true), link, seed);
        let client = vault.client;
        let chest = vault.chest;
        let lid = vault.sim.server().add_subobject(chest, Lid::default());
        vault.sim.server().set_hidden(chest, true);
        vault.fill(2);
        for is_flushed in [false, true] {
            assert_eq!(vault.gold() == 2, is_flushed);
            let world = vault.sim.client_ref(client);
            assert_eq!([world.contains(lid), world.is_hidden(chest)], [is_flushed; 2]);
            vault.flush();
        }
    });
}

#[test]
fn never_refuses_to_sleep() {
    let logs = Logs::capture();
    let mut vault = Vault::new(MANUAL.dormancy(Dormancy::Never), Link::perfect(), 0);
    vault.sim.server().set_dormancy(vault.chest, Dormancy::DormantAll);
    vault.sim.settle();
    vault.fill(2);
    assert_eq!((vault.gold(), vault.dormancy()), (2, Dormancy::Never));
    logs.assert_once(&["set_dormancy", "`Never`"]);
}

#[test]
fn initial_becomes_dormant_all_at_its_first_flush() {
    for settings in [AUTOMATIC, MANUAL] {
        on_both_links(|link, seed| {
            let mut vault = Vault::new(settings.dormancy(Dormancy::Initial), link, seed);
            assert_eq!(vault.copy_at(vault.client).unwrap().receipts, 0);
            assert_eq!(vault.dormancy(), Dormancy::Initial);
            vault.fill(2);
            if settings == MANUAL {
                assert_eq!((vault.gold(), vault.dormancy()), (1, Dormancy::Initial));
                vault.flush();
            }
            assert_eq!((vault.gold(), vault.dormancy()), (2, Dormancy::DormantAll));
        });
    }
}

#[test]
fn partial_dormancy_is_decided_for_each_connection() {
    on_both_links(|link, seed| {
        let mut vault = Vault::new(MANUAL.dormancy(Dormancy::DormantPartial), link, seed);
        let first = vault.client;
        let second = vault.join();
        let mut watch = |client, gold, flush: bool| {
            let controller = vault.sim.controller(client).id();
            vault.sim.server().get_mut(vault.chest).unwrap().watcher = Some(controller);
            vault.fill(gold);
            if flush {
                vault.flush();
            }
            [first, second].map(|client| vault.gold_at(client))
        };
        assert_eq!(watch(first, 2, false), [2, 1]);
        assert_eq!(watch(second, 2, false), [2, 2]);
        assert_eq!(watch(second, 3, false), [2, 3]);
        assert_eq!(watch(second, 4, false), [2, 4]);
        assert_eq!(watch(second, 4, true), [4, 4]);
    });
}

#[test]
fn a_partly_dormant_actor_that_never_stops_changing_still_falls_asleep() {
    on_both_links(|link, seed| {
        let link = link.latency(Duration::from_millis(100));
        let mut vault = Vault::new(MANUAL.dormancy(Dormancy::DormantPartial), link, seed);
        let client = vault.client;
        let chest = vault.chest;
        let controller = vault.sim.controller(client).id();
        for gold in 1..=300 {
            vault.sim.server().get_mut(chest).unwrap().watcher = (gold <= 30).then_some(controller);
            vault.fill(gold);
            vault.sim.step();
        }
        let gold = vault.gold();
        assert!((30..150).contains(&gold), "{gold}");
    });
}

#[test]
fn a_dormant_copy_stays_out_of_view_and_gets_nothing_until_it_is_back() {
    for settings in [AUTOMATIC, MANUAL] {
        on_both_links(|link, seed| {
            let mut vault = Vault::new(settings, link, seed);
            for (at, gold) in [(FAR, 1), (Vec3::ZERO, 2)] {
                vault.sim.server().get_mut(vault.chest).unwrap().at = at;
                vault.fill(2);
                vault.flush();
                assert_eq!(vault.gold(), gold);
            }
        });
    }
}

#[test]
fn waking_out_of_view_removes_the_copy() {
    on_both_links(|link, seed| {
        let mut vault = Vault::new(AUTOMATIC, link, seed);
        vault.sim.server().get_mut(vault.chest).unwrap().at = FAR;
        assert_eq!(vault.gold(), 1);
        vault.sim.server().set_dormancy(vault.chest, Dormancy::Awake);
        assert!(vault.copy_at(vault.client).is_none());
    });
}

#[test]
fn destruction_reaches_a_dormant_copy_in_view_or_not() {
    for settings in [AUTOMATIC, MANUAL, MANUAL.dormancy(Dormancy::Initial)] {
        for at in [Vec3::ZERO, FAR] {
            on_both_links(|link, seed| {
                let mut vault = Vault::new(settings, link, seed);
                vault.sim.server().get_mut(vault.chest).unwrap().at = at;
                assert_eq!(vault.gold(), 1);
                vault.sim.server().destroy(vault.chest);
                assert!(vault.copy_at(vault.client).is_none());
            });
        }
    }
}

#[test]
fn a_client_can_call_a_dormant_actor() {
    on_both_links(|link, seed| {
        let mut vault = Vault::new(AUTOMATIC.dormancy(Dormancy::Initial), link, seed);
        vault.sim.client(vault.client).rpc(vault.chest).deposit();
        assert_eq!(vault.gold(), 2);
    });
}
