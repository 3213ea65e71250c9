//! A secret is in no packet to a connection that has no right to it, at any bit offset.
//!
//! Each case also finds the secret in the packets of a connection that has the right, which shows
//! that the search would have seen a leak.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore::{NetMap, NetVec};
use netcore_test_support::links::on_both_links;

const SECRET: &str = "q7#Zk!2v@Lw9$xTe";
const PUBLIC: &str = "known to anybody";
const TEAM: Group = Group::new(1);

#[derive(Replicate, Default)]
struct Safe {
    #[replicated(location)]
    position: Vec3,
    #[replicated]
    label: String,
    #[replicated]
    labels: NetVec<String>,
    #[replicated(cond = OwnerOnly)]
    code: String,
    #[replicated(cond = OwnerOnly)]
    pin: u64,
    #[replicated(cond = OwnerOnly)]
    papers: NetVec<String>,
    #[replicated(cond = OwnerOnly)]
    drawers: NetMap<u8, String>,
    #[replicated(cond = Dynamic)]
    note: String,
    #[replicated(cond = Custom)]
    sign: String,
}

impl Actor for Safe {}

#[rpcs]
impl Safe {
    #[rpc(multicast, reliable)]
    fn announce(&mut self, _words: String) {}

    #[rpc(client, reliable)]
    fn whisper(&mut self, _words: String) {}
}

#[derive(Replicate, Default)]
struct Drawer {
    #[replicated]
    content: String,
}

impl Subobject for Drawer {}

#[rpcs]
impl Drawer {
    #[rpc(multicast, reliable)]
    fn slam(&mut self, _words: String) {}

    #[rpc(multicast)]
    fn creak(&mut self, _words: String) {}
}

/// Every packet that the server has sent to a client, lost or not.
struct Tap {
    client: ClientId,
    packets: Rc<RefCell<Vec<Vec<u8>>>>,
}

impl Tap {
    fn new(sim: &mut Sim, client: ClientId) -> Self {
        let packets = Rc::<RefCell<Vec<_>>>::default();
        let log = packets.clone();
        sim.intercept(client, move |direction, packet| {
            if direction == Direction::ToClient {
                log.borrow_mut().push(packet.clone());
            }
        });
        Self { client, packets }
    }

    /// Looks for each half, as the end of a fragment may cut through the other.
    fn has_heard(&self, words: &str) -> bool {
        let mut halves =
            words.as_bytes().chunks(8).map(|half| u64::from_le_bytes(half.try_into().unwrap()));
        halves.any(|half| self.has_bits(half))
    }

    fn has_bits(&self, wanted: u64) -> bool {
        self.packets.borrow().iter().any(|packet| {
            let mut window = 0_u64;
            packet.iter().flat_map(|&byte| (0..8).map(move |bit| byte >> bit & 1)).any(|bit| {
                window = window >> 1 | u64::from(bit) << 63;
                window == wanted
            })
        })
    }
}

/// A safe that both clients have, and that `owner` possesses.
struct Vault {
    sim: Sim,
    link: Link,
    safe: NetRef<Safe>,
    owner: Tap,
    spy: Tap,
}

fn in_a_vault(case: impl Fn(&mut Vault)) {
    on_both_links(|link, seed| {
        let game = Game::new("secrecy").actor::<Safe>().subobject::<Drawer>();
        let mut sim = Sim::dedicated(game.relevancy_grace(Duration::ZERO), seed);
        let [owner, spy] = [(); 2].map(|()| sim.connect(link)).map(|id| Tap::new(&mut sim, id));
        let safe = sim.server().spawn(Safe::default());
        sim.settle();
        let controller = sim.controller(owner.client);
        sim.server().possess(controller, safe);
        sim.server().join_group(controller, TEAM);
        sim.server().join_group(safe, TEAM);
        sim.settle();
        case(&mut Vault { sim, link, safe, owner, spy });
    });
}

impl Vault {
    fn write(&mut self, write: impl FnOnce(&mut Safe)) {
        write(&mut self.sim.server().get_mut(self.safe).unwrap());
    }

    fn configure(&mut self, change: fn(ActorSettings) -> ActorSettings) {
        self.sim.server().configure(self.safe, change);
    }

    fn give_to_the_spy(&mut self) {
        let controller = self.sim.controller(self.spy.client);
        self.sim.server().possess(controller, self.safe);
    }

    fn add_drawer(&mut self, parent: NetId, cond: Cond, content: &str) -> NetRef<Drawer> {
        let drawer = self.sim.server().add_subobject(parent, Drawer { content: content.into() });
        self.sim.server().set_subobject_condition(drawer, cond);
        drawer
    }

    /// Lets a late joiner come too.
    #[track_caller]
    fn assert_only_the_owner_knows(&mut self) {
        self.sim.settle();
        let late = self.sim.connect(self.link);
        let late = Tap::new(&mut self.sim, late);
        self.sim.settle();
        assert!(self.owner.has_heard(SECRET), "the search misses what was sent");
        assert!(!self.spy.has_heard(SECRET), "the secret has leaked");
        assert!(!late.has_heard(SECRET), "the secret has leaked to a late joiner");
        self.sim.assert_converged();
    }
}

#[test]
fn a_field_goes_only_to_those_who_meet_its_condition() {
    use Cond::{AutonomousOnly, InitialOrOwner, NetGroup, OwnerOnly, ReplayOrOwner};
    for cond in [OwnerOnly, AutonomousOnly, ReplayOrOwner, NetGroup] {
        in_a_vault(|vault| {
            vault.sim.server().set_field_condition(vault.safe, Safe::NOTE_FIELD, cond);
            vault.write(|safe| {
                safe.note = SECRET.into();
                safe.label = PUBLIC.into();
            });
            vault.assert_only_the_owner_knows();
            assert!(vault.spy.has_heard(PUBLIC));
        });
    }
    in_a_vault(|vault| {
        vault.sim.server().set_field_condition(vault.safe, Safe::NOTE_FIELD, InitialOrOwner);
        vault.write(|safe| safe.note = SECRET.into());
        vault.sim.settle();
        assert!(vault.owner.has_heard(SECRET) && !vault.spy.has_heard(SECRET));
    });
}

#[test]
fn a_field_is_kept_from_its_owner_or_from_a_replay() {
    use Cond::*;
    // Who hears it: the owner, another player, a replay.
    let table = [
        (SkipOwner, [false, true, true]),
        (SimulatedOnly, [false, true, true]),
        (SimulatedOrPhysics, [false, true, true]),
        (SimulatedOnlyNoReplay, [false, true, false]),
        (SimulatedOrPhysicsNoReplay, [false, true, false]),
        (SkipReplay, [true, true, false]),
        (ReplayOnly, [false, false, true]),
        (Never, [false, false, false]),
    ];
    for (cond, expected) in table {
        in_a_vault(|vault| {
            let replay = vault.sim.connect_replay(vault.link);
            let replay = Tap::new(&mut vault.sim, replay);
            vault.sim.server().set_field_condition(vault.safe, Safe::NOTE_FIELD, cond);
            vault.write(|safe| safe.note = SECRET.into());
            vault.sim.settle();
            let heard = [&vault.owner, &vault.spy, &replay].map(|tap| tap.has_heard(SECRET));
            assert_eq!(heard, expected, "{cond:?}");
        });
    }
}

#[test]
fn a_number_is_as_safe_as_a_text() {
    const PIN: u64 = 0x9e37_79b9_7f4a_7c15;
    in_a_vault(|vault| {
        vault.write(|safe| safe.pin = PIN);
        vault.sim.settle();
        vault.write(|safe| safe.pin = !PIN);
        vault.give_to_the_spy();
        vault.sim.settle();
        assert!(vault.owner.has_bits(PIN) && !vault.owner.has_bits(!PIN));
        assert!(vault.spy.has_bits(!PIN) && !vault.spy.has_bits(PIN));
    });
}

#[test]
fn a_value_written_while_switched_off_goes_out_only_if_it_still_holds() {
    in_a_vault(|vault| {
        for words in [SECRET, PUBLIC] {
            vault.sim.server().set_field_active(vault.safe, Safe::SIGN_FIELD, false);
            vault.write(|safe| safe.sign = words.into());
            vault.sim.settle();
        }
        vault.sim.server().set_field_active(vault.safe, Safe::SIGN_FIELD, true);
        vault.sim.settle();
        assert!(vault.spy.has_heard(PUBLIC) && !vault.spy.has_heard(SECRET));
    });
}

#[test]
fn a_hidden_subobject_keeps_its_fields_its_calls_and_those_below_it() {
    let ways: [fn(&mut Vault, NetRef<Drawer>); 5] = [
        |vault, drawer| vault.sim.server().get_mut(drawer).unwrap().content = SECRET.into(),
        |vault, drawer| _ = vault.add_drawer(drawer.id(), Cond::None, SECRET),
        |vault, drawer| _ = vault.sim.server().rpc(drawer).slam(SECRET.into()),
        |vault, drawer| {
            for _ in 0..20 {
                vault.sim.server().rpc(drawer).creak(SECRET.into());
                vault.sim.step();
            }
        },
        |vault, drawer| {
            vault.sim.server().get_mut(drawer).unwrap().content = SECRET.into();
            vault.sim.server().rpc(drawer).slam(String::new());
            vault.sim.server().destroy(drawer);
        },
    ];
    for way in ways {
        in_a_vault(|vault| {
            // The spy's call is still under way, and keeps the drawer on its client.
            let drawer = vault.add_drawer(vault.safe.id(), Cond::None, PUBLIC);
            vault.sim.server().rpc(drawer).slam(String::new());
            vault.sim.step();
            vault.sim.server().set_subobject_condition(drawer, Cond::OwnerOnly);
            way(vault, drawer);
            vault.assert_only_the_owner_knows();
        });
    }
}

#[test]
fn a_former_owner_gets_no_second_first_state_of_a_subobject() {
    in_a_vault(|vault| {
        vault.give_to_the_spy();
        let drawer = vault.add_drawer(vault.safe.id(), Cond::InitialOrOwner, PUBLIC);
        vault.sim.settle();
        let controller = vault.sim.controller(vault.owner.client);
        vault.sim.server().possess(controller, vault.safe);
        vault.sim.server().get_mut(drawer).unwrap().content = SECRET.into();
        vault.sim.settle();
        assert!(vault.owner.has_heard(SECRET) && !vault.spy.has_heard(SECRET));
    });
}

#[test]
fn a_call_goes_only_to_its_owner_or_its_group() {
    in_a_vault(|vault| {
        vault.sim.server().rpc(vault.safe).whisper(SECRET.into());
        vault.assert_only_the_owner_knows();
    });
    in_a_vault(|vault| {
        vault.sim.server().rpc_to_group(vault.safe, TEAM).announce(SECRET.into());
        vault.assert_only_the_owner_knows();
    });
}

/// Each puts the secret, or what replaces it, where only an owner may see it.
const OWNERS_PLACES: [fn(&mut Safe, &str); 4] = [
    |safe, words| safe.code = words.into(),
    |safe, words| safe.code = words.repeat(400),
    |safe, words| {
        safe.papers.resize(200, "filler".into());
        safe.papers[7] = words.into();
    },
    |safe, words| _ = safe.drawers.insert(1, words.into()),
];

#[test]
fn a_new_owner_gets_no_old_value_and_no_old_edit() {
    for put in OWNERS_PLACES {
        in_a_vault(|vault| {
            // A stalled client's baseline stays from before the secret.
            vault.write(|safe| put(safe, "first"));
            vault.sim.settle();
            vault.sim.set_stalled(vault.spy.client, true);
            vault.write(|safe| put(safe, SECRET));
            vault.write(|safe| safe.position.x = 1.0);
            vault.sim.run_for(Duration::from_secs(1));
            vault.write(|safe| put(safe, PUBLIC));
            vault.give_to_the_spy();
            vault.sim.step();
            vault.sim.set_stalled(vault.spy.client, false);
            vault.assert_only_the_owner_knows();
            assert!(vault.spy.has_heard(PUBLIC));
        });
    }
}

#[test]
fn a_resend_to_a_former_owner_has_nothing_newer() {
    for put in OWNERS_PLACES {
        in_a_vault(|vault| {
            vault.give_to_the_spy();
            vault.sim.settle();
            vault.sim.set_link(vault.spy.client, vault.link.loss(1.0));
            vault.write(|safe| put(safe, PUBLIC));
            vault.sim.server().rpc(vault.safe).whisper(String::new());
            vault.sim.step();
            let controller = vault.sim.controller(vault.owner.client);
            vault.sim.server().possess(controller, vault.safe);
            vault.write(|safe| put(safe, SECRET));
            vault.sim.run_for(Duration::from_millis(300));
            vault.sim.set_link(vault.spy.client, vault.link);
            vault.assert_only_the_owner_knows();
        });
    }
}

#[test]
fn a_slow_or_sleeping_actor_sends_a_new_owner_no_stale_value() {
    let paces: [fn(ActorSettings) -> ActorSettings; 2] =
        [|it| it.update_hz(0.1), |it| it.dormancy(Dormancy::DormantAll).manual_flush()];
    for pace in paces {
        in_a_vault(|vault| {
            vault.configure(pace);
            vault.write(|safe| safe.code = SECRET.into());
            vault.sim.server().force_update(vault.safe);
            vault.sim.settle();
            vault.write(|safe| safe.code = PUBLIC.into());
            vault.sim.step();
            vault.give_to_the_spy();
            vault.assert_only_the_owner_knows();
            assert!(vault.spy.has_heard(PUBLIC));
        });
    }
}

#[test]
fn nothing_from_while_an_actor_was_not_relevant_is_ever_sent() {
    let kinds: [fn(ActorSettings) -> ActorSettings; 4] = [
        |it| it,
        |it| it.keep_out_of_view(),
        |it| it.update_hz(0.5),
        |it| it.dormancy(Dormancy::DormantAll),
    ];
    let veils: [fn(&mut Vault, bool); 3] = [
        |vault, on| vault.write(|safe| safe.position.x = if on { 50_000.0 } else { 0.0 }),
        |vault, on| vault.sim.server().set_hidden(vault.safe, on),
        |vault, on| {
            if on {
                vault.configure(ActorSettings::only_relevant_to_owner)
            } else {
                vault.configure(ActorSettings::relevant_by_rules)
            }
        },
    ];
    for (kind, veil) in kinds.into_iter().flat_map(|kind| veils.map(|veil| (kind, veil))) {
        in_a_vault(|vault| {
            // A call that waits for its state keeps the actor on the spy's client throughout.
            vault.configure(kind);
            vault.sim.set_stalled(vault.spy.client, true);
            vault.write(|safe| safe.labels.resize(50, "filler".into()));
            vault.sim.server().rpc(vault.safe).announce(String::new());
            vault.sim.step();
            veil(vault, true);
            vault.write(|safe| {
                safe.label = SECRET.into();
                safe.labels[3] = SECRET.into();
            });
            let drawer = vault.add_drawer(vault.safe.id(), Cond::None, SECRET);
            vault.sim.server().rpc(vault.safe).announce(SECRET.into());
            vault.sim.run_for(Duration::from_millis(500));
            vault.write(|safe| {
                safe.label = PUBLIC.into();
                safe.labels[3] = PUBLIC.into();
            });
            vault.sim.server().destroy(drawer);
            veil(vault, false);
            vault.sim.step();
            vault.sim.set_stalled(vault.spy.client, false);
            vault.assert_only_the_owner_knows();
            assert!(vault.spy.has_heard(PUBLIC));
        });
    }
}
