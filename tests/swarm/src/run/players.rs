//! The random things that players do, and that happen to their machines.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use super::login::Identity;
use crate::features::Feature;
use crate::game::maps::STREAMED;
use crate::random::{self, pick};
use crate::tally::Event;

impl Run {
    pub(super) fn any_machine(&self, rng: &mut Rng) -> usize {
        pick(rng, (0..self.machines.len()).map(|index| (index as u64, index))).unwrap()
    }

    pub(super) fn disturb_a_client(&mut self, rng: &mut Rng) {
        let index = self.any_machine(rng);
        let features = self.setup.features;
        let is_in = self.open_connection(&self.machines[index]).is_some();
        let sim = &mut self.sim;
        let machine = &mut self.machines[index];
        let client = machine.client;
        let has_players = !machine.is_bystander;
        let what = match rng.u8(..32) {
            0..3 => return self.add_machine(rng),
            3 if is_in && index > 0 && features.has(Feature::Departures) => {
                sim.disconnect(client);
                machine.has_left = true;
                self.tally.count(Event::Leave);
                "leaves".into()
            }
            4 if features.has(Feature::Departures) => return self.kick(rng),
            5..7 => return self.reconnect(index),
            7..10 if features.has(Feature::Stalls) => {
                self.tally.count(Event::Stall);
                machine.faults.stall(sim, client, rng)
            }
            10..13 if features.has(Feature::Partitions) => {
                self.tally.count(Event::Partition);
                machine.faults.partition(sim, client, rng)
            }
            13..16
                if is_in && features.has(Feature::Levels) && features.has(Feature::Unloading) =>
            {
                return self.unload_on_a_client(index);
            }
            13..21 if is_in && features.has(Feature::Levels) => {
                sim.client(client).load_level(STREAMED);
                "loads the streamed level".into()
            }
            21..25 if has_players && features.has(Feature::SplitScreen) => {
                change_split_screen(sim.client(client), rng)
            }
            25 if self.setup.is_listening && features.has(Feature::SplitScreen) => {
                let what = change_split_screen(sim.server(), rng);
                return self.log(format!("the server {what}"));
            }
            26.. if features.has(Feature::BadLinks) => {
                let link = random::link(rng, features);
                sim.set_link(client, link);
                format!("is now on {link:?}")
            }
            _ => return,
        };
        self.log(format!("{client:?} {what}"));
    }

    pub(super) fn reconnect(&mut self, index: usize) {
        let client = self.machines[index].client;
        let has_players = !self.machines[index].is_bystander;
        if has_players
            && self.has(Feature::Reconnects)
            && self.sim.client(client).reconnect().is_ok()
        {
            self.tally.count(Event::Reconnect);
            self.log(format!("{client:?} reconnects"));
        }
    }

    fn kick(&mut self, rng: &mut Rng) {
        let Some(controller) = self.any_controller(rng) else { return };
        let Some(address) = self.sim.server_ref().address_of(controller) else { return };
        let Some(machine) = self.machines.iter_mut().find(|it| it.address == address) else {
            return;
        };
        machine.was_kicked = true;
        machine.identity = Identity::Forfeited;
        let client = machine.client;
        self.sim.server().kick(controller, "bad luck");
        self.tally.count(Event::Kick);
        self.log(format!("{client:?} is kicked, with {controller}"));
    }
}

/// Adds a guest to a machine's split screen, or removes one.
fn change_split_screen(world: &mut World, rng: &mut Rng) -> String {
    let mut guests = world.local_controllers();
    guests.retain(|&player| world.local_index(player).is_some_and(|index| index > 0));
    match rng.choice(guests).filter(|_| rng.bool()) {
        Some(guest) => {
            world.remove_local_player(guest);
            format!("removes {guest:?}")
        }
        None => format!("adds a guest: {:?}", world.add_local_player("name=Bo")),
    }
}
