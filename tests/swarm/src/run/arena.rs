//! Checks the arena on every machine: after each frame, and at rest.

use std::collections::{BTreeMap, BTreeSet};

use netcore::prelude::*;

use super::Run;
use super::arena_moves::first_settings;
use super::machine::ClientMachine;
use crate::breach::{Checked, Compared, Guarantee, ensure};
use crate::game::arena::{self, Body};
use crate::game::arena_log::{ArenaLog, Entry};
use crate::game::maps;
use crate::model::arena::ArenaWatch;
use crate::model::settings::{Reach, Settings};

/// The server's side of the arena.
#[derive(Default)]
pub(super) struct Arena {
    pub(super) watch: ArenaWatch,
    /// The settings of the actors that may not have been sent to everyone all along.
    pub(super) altered: BTreeMap<NetId, Settings>,
    pub(super) torn_off: BTreeSet<NetId>,
}

impl Arena {
    /// Whether every client has always been kept up to date with the actor.
    fn has_been_public(&self, actor: NetId) -> bool {
        !self.altered.contains_key(&actor) && !self.torn_off.contains(&actor)
    }

    /// Whether every client is at present.
    fn is_public(&self, actor: NetId) -> bool {
        let settings = self.altered.get(&actor).copied().unwrap_or_else(first_settings);
        settings.reach == Reach::Everyone
            && !settings.is_local
            && !settings.manual_flush
            && !self.torn_off.contains(&actor)
    }
}

impl Run {
    pub(super) fn check_arena(&mut self) -> Checked {
        let server_time = self.sim.server_ref().elapsed();
        let checked = self.arena.watch.check_frame(self.sim.server(), server_time, &mut self.tally);
        let entries = checked.map_err(|it| it.context("the server"))?;

        let public = entries.iter().filter_map(|entry| match *entry {
            Entry::EffectRan { spark, source } => {
                self.arena.has_been_public(source).then_some(spark)
            }
            _ => None,
        });
        let public: Vec<_> = public.collect();
        // A playback jumps over its first frame.
        let now = Some(self.sim.now());
        if let Some(recorder) = self.recorder.as_mut().filter(|it| it.model.arrived_at < now) {
            recorder.arena.sparks.expected.extend(&public);
        }

        for machine in &mut self.machines {
            let client = machine.client;
            let world = self.sim.client(client);
            // Any effect of a frame that changes maps or connections may be of either.
            let stay = (machine.connection, maps::visit(world));
            let has_moved = std::mem::replace(&mut machine.arena_stay, stay) != stay;
            if has_moved {
                machine.arena.sparks.start_afresh();
            }
            let checked = machine.arena.check_frame(world, server_time, &mut self.tally);
            checked.map_err(|it| it.context(format_args!("{client:?}")))?;
            if has_moved {
                machine.arena.sparks.start_afresh();
            }

            let is_playing =
                machine.connection.is_some_and(|it| self.client_models[&it].is_playing);
            if is_playing && stay.1 == self.server_model.map {
                machine.arena.sparks.expected.extend(&public);
            }
        }
        Ok(())
    }

    pub(super) fn check_arena_at_rest(&self) -> Checked {
        for machine in self.machines.iter().filter(|it| self.open_connection(it).is_some()) {
            let client = machine.client;
            let world = self.sim.client_ref(client);
            let fail =
                |guarantee: Guarantee| move |why| guarantee.breach(format!("{client:?}: {why}"));
            machine.arena.lifetimes.are_settled(world).map_err(fail(Guarantee::Lifecycle))?;
            machine
                .arena
                .sparks
                .matches(&self.arena.watch.sparks)
                .map_err(fail(Guarantee::Effects))?;
            self.has_arena_converged(machine).map_err(fail(Guarantee::Convergence))?;
        }
        Ok(())
    }

    /// Whether a client has each public actor in its place, draws it there, and predicts it if it should.
    fn has_arena_converged(&self, machine: &ClientMachine) -> Compared {
        let server = self.sim.server_ref();
        let world = self.sim.client_ref(machine.client);
        let simulated = world.resource::<ArenaLog>().map_or(&[][..], |log| &log.simulated);
        for Body { id, at, .. } in arena::bodies(server).filter(|it| self.arena.is_public(it.id)) {
            let copy = arena::bodies(world).find(|copy| copy.id == id);
            let copy = copy.ok_or_else(|| format!("it lacks {id}"))?;
            for (verb, place) in [("has", **copy.at), ("draws", *copy.at.shown())] {
                ensure!(place.abs_diff_eq(**at, 0.002), "it {verb} {id} at {place}, not {at:?}");
            }

            let predicted_by = server.settings(id).map(|settings| settings.predictors());
            let is_due = match predicted_by {
                // A replay's connection has no player, and so no clock to predict by.
                _ if machine.is_bystander => false,
                Some(PredictedBy::Everyone) => true,
                Some(PredictedBy::Within(_)) if !world.is_locally_owned(id) => continue,
                Some(PredictedBy::Nobody) => false,
                _ => world.is_locally_owned(id),
            };
            let is_predicted = copy.serial.is_some_and(|serial| simulated.contains(&serial));
            ensure!(is_predicted == is_due, "it predicts {id} of {predicted_by:?}: {is_predicted}");
        }
        Ok(())
    }
}
