//! Has the kites flown, overruled and handed over, and checks whose values the server takes.

use std::collections::BTreeMap;

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use super::arena_moves::first_settings;
use crate::breach::{Checked, uphold};
use crate::features::Feature;
use crate::game::kite::{self, Kite, Mark, Tail};
use crate::model::settings::{Reach, Settings};
use crate::random;
use crate::tally::Event;

#[derive(Default)]
pub(super) struct Kites {
    /// Each kite's mark and owner before the server's frame.
    last: BTreeMap<NetRef<Kite>, (Mark, Option<ConnectionId>)>,
    /// The index of the machine at each connection so far.
    writers: BTreeMap<ConnectionId, u8>,
    /// The settings of those that have had theirs changed.
    altered: BTreeMap<NetRef<Kite>, Settings>,
}

impl Run {
    pub(super) fn fly_kites(&mut self, frame: u32) {
        for (machine, writer) in self.machines.iter().zip(0..) {
            kite::fly(self.sim.client(machine.client), writer, frame);
        }
    }

    pub(super) fn disturb_a_kite(&mut self, rng: &mut Rng) {
        let features = self.setup.features;
        let controller = self.any_controller(rng);
        let world = self.sim.server();
        let Some(id) = rng.choice(world.refs::<Kite>()) else { return };
        let Some(tail) = world.subobject::<Tail>(id) else { return };
        let what = match rng.u8(..12) {
            0 | 1 => {
                let mut kite = world.get_mut(id).unwrap();
                kite.decree += 1;
                kite.mark = Mark { writer: None, number: 0, decree: kite.decree };
                self.tally.count(Event::OwnerOverruled);
                "gets a decree".into()
            }
            2 => {
                world.get_mut(id).unwrap().at.x += 1.0;
                "is pushed".into()
            }
            3 => {
                let floor = rng.i8(-9..9);
                world.get_mut(id).unwrap().at.teleport(Vec3::Z * f32::from(floor));
                format!("is teleported to floor {floor}")
            }
            4..8 if features.has(Feature::Ownership) => {
                let owner = controller.filter(|_| rng.u8(..4) > 0);
                match owner {
                    Some(owner) => world.set_owner(id, owner),
                    None => world.clear_owner(id),
                }
                format!("goes to {owner:?}")
            }
            8 if features.has(Feature::Conditions) => {
                let cond = random::cond(rng);
                world.set_field_condition(tail, Tail::RIBBON_FIELD, cond);
                format!("has its ribbon under {cond:?}")
            }
            9 => {
                world.overrule_owner(tail);
                "has its ribbon overruled".into()
            }
            10.. => {
                let settings = self.kites.altered.entry(id).or_insert_with(first_settings);
                random::alter(rng, features, settings);
                world.configure(id, |_| settings.build());
                format!("has {settings:?}")
            }
            _ => return,
        };
        self.log(format!("{id:?} {what}"));
    }

    /// Call it before a frame. Only these connections may write in it.
    pub(super) fn note_kite_owners(&mut self) {
        let connections = self.machines.iter().map(|machine| machine.connection).zip(0..);
        self.kites.writers.extend(connections.filter_map(|(it, writer)| Some((it?, writer))));
        let world = self.sim.server_ref();
        let note = |(id, kite): (_, &Kite)| (id, (kite.mark, world.owning_connection(id)));
        self.kites.last = world.iter::<Kite>().map(note).collect();
    }

    pub(super) fn check_kites(&mut self) -> Checked {
        let server = self.sim.server_ref();
        for (id, &Kite { mark, decree, .. }) in server.iter::<Kite>() {
            uphold!(
                OwnerFields,
                mark.decree == decree,
                "{id:?} has {mark:?} after decree {decree}"
            );
            uphold!(OwnerFields, !kite::is_refused(&mark), "{id:?} has the refused {mark:?}");
            let Some(&(last, owner)) = self.kites.last.get(&id).filter(|it| it.0 != mark) else {
                continue;
            };
            let writer = owner.and_then(|owner| self.kites.writers.get(&owner).copied());
            let is_the_owners = writer.is_some() && mark.writer == writer;
            uphold!(OwnerFields, is_the_owners, "{id:?} of {owner:?} has taken {mark:?}");
            let is_newer = mark.writer != last.writer || mark.number > last.number;
            uphold!(OwnerFields, is_newer, "{id:?} has gone back from {last:?} to {mark:?}");
            self.tally.count(Event::OwnerValue);
        }
        let clients = self.machines.iter().map(|machine| self.sim.client_ref(machine.client));
        for world in clients.chain([server]) {
            for (id, Kite { at, .. }) in world.iter::<Kite>() {
                let height = at.shown().z;
                let is_on_a_floor = (height - height.round()).abs() < 0.01;
                uphold!(Drawn, is_on_a_floor, "a {:?} draws {id:?} at {height}", world.net_mode());
            }
        }
        Ok(())
    }

    /// At rest, everyone has the same values in each kite that all are sent, and so the owner's last.
    pub(super) fn check_kites_at_rest(&self) -> Checked {
        let is_public = |id: &NetRef<Kite>| {
            let settings = self.kites.altered.get(id).copied().unwrap_or_else(first_settings);
            settings.reach == Reach::Everyone && !settings.is_local && !settings.manual_flush
        };
        for machine in self.machines.iter().filter(|it| self.open_connection(it).is_some()) {
            let client = machine.client;
            for (id, kite) in self.sim.server_ref().iter::<Kite>().filter(|(id, _)| is_public(id)) {
                let copy = self.sim.client_ref(client).get(id).map(|it| (*it.at, it.mark));
                let real = (*kite.at, kite.mark);
                let is_same =
                    copy.is_some_and(|(at, mark)| at.abs_diff_eq(real.0, 0.002) && mark == real.1);
                uphold!(OwnerFields, is_same, "{client:?} has {id:?} as {copy:?}, not {real:?}");
            }
        }
        Ok(())
    }
}
