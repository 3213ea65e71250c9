//! The end of a game: no more moves are made, and everything must come to rest. Links stay bad.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::Sim;

use super::Run;
use crate::breach::{Checked, Compared, Guarantee, ensure, uphold};
use crate::features::Feature;
use crate::model::client::Streaming;
use crate::model::views::Relevancy;
use crate::tally::Event;

/// How long the game may take to come to rest.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(300);
/// Time for the last inputs to run, and for their answers to come.
const LAST_INPUTS: Duration = Duration::from_secs(20);

impl Run {
    pub(crate) fn finish(&mut self, rng: &mut Rng) -> Checked {
        for index in 0..self.machines.len() {
            if rng.bool() && self.sim.disconnect_reason(self.machines[index].client).is_some() {
                self.reconnect(index);
            }
        }
        self.start_recording();
        self.steer(None);
        self.log("the calm begins".into());
        self.settle(|_| Ok(()))?;
        self.converge()?;
        self.check_dormancy(rng)?;
        self.converge()?;
        self.await_arena()?;

        for machine in self.machines.iter().filter(|it| self.open_connection(it).is_some()) {
            let converged = self.sim.check_converged(machine.client);
            converged.map_err(|why| {
                Guarantee::Convergence.breach(why).context(format_args!("{:?}", machine.client))
            })?;
        }
        let lost = self.sim.stats().connections.iter().map(|it| it.packets_lost).sum::<u64>();
        self.tally.add(Event::LostPacket, lost);
        self.check_kites_at_rest()?;
        self.check_responses_at_rest()?;
        self.check_players_at_rest()?;
        self.check_session_at_rest()?;
        self.await_runners()?;
        self.check_replay()
    }

    /// Steps until the predictions agree with the server. Inputs and their answers are unreliable,
    /// so nothing else says when the last has arrived.
    fn await_runners(&mut self) -> Checked {
        let deadline = self.sim.now() + LAST_INPUTS;
        while self.has(Feature::Prediction) {
            match self.check_runners_at_rest() {
                Err(_) if self.sim.now() < deadline => self.step()?,
                outcome => return outcome,
            }
        }
        Ok(())
    }

    /// Steps until every predicted state, spawn and effect has had the server's verdict.
    fn await_arena(&mut self) -> Checked {
        if !self.has(Feature::Rollback) {
            return Ok(());
        }
        let deadline = self.sim.now() + LAST_INPUTS;
        while let Err(breach) = self.check_arena_at_rest() {
            if self.sim.now() >= deadline {
                return Err(breach);
            }
            self.step()?;
        }
        for machine in &self.machines {
            self.tally.add(Event::Rollback, self.sim.client_ref(machine.client).rollbacks());
        }
        self.settle(Self::has_converged)
    }

    /// Sends the writes that dormancy holds, and waits until each client has what it should.
    fn converge(&mut self) -> Checked {
        for model in self.client_models.values_mut().filter(|it| it.streaming != Streaming::No) {
            model.streaming = Streaming::Known;
        }
        for (&actor, actor_model) in &self.server_model.actors {
            let recording = self.recorder.as_ref().map(|recorder| &recorder.model);
            let client_models = self.client_models.values().chain(recording);
            let views = client_models.filter_map(|it| it.histories.get(&actor)?.views.last());
            if actor_model.settings.manual_flush
                && views.map(|&(at, _)| at).max() > actor_model.flushed_at
            {
                self.sim.server().flush_dormancy(actor);
            }
        }
        self.outlast_grace()?;
        self.settle(Self::has_converged)
    }

    fn outlast_grace(&mut self) -> Checked {
        let end = self.sim.now() + self.setup.grace + 4 * Sim::FRAME;
        while self.sim.now() < end {
            self.step()?;
        }
        Ok(())
    }

    /// Steps until nothing is under way and `is_done`, for two frames in a row.
    fn settle(&mut self, is_done: impl Fn(&Self) -> Compared) -> Checked {
        let deadline = self.sim.now() + SETTLE_TIMEOUT;
        let mut quiet_frames = 0;
        while quiet_frames < 2 {
            self.step()?;
            match self.is_quiet().and_then(|()| is_done(self)) {
                Ok(()) => quiet_frames += 1,
                Err(_) if self.sim.now() < deadline => quiet_frames = 0,
                Err(why) => return Err(Guarantee::Convergence.breach(why)),
            }
        }
        Ok(())
    }

    fn is_quiet(&self) -> Compared {
        ensure!(self.travel_order.is_none(), "the server has not travelled");
        for machine in &self.machines {
            ensure!(machine.faults.are_over(), "{:?} is stalled or cut off", machine.client);
            ensure!(
                machine.session_join.is_none(),
                "{:?} has not found the session",
                machine.client
            );
        }
        self.sim.pending().map_or(Ok(()), Err)
    }

    fn has_converged(&self) -> Compared {
        for machine in &self.machines {
            let Some(connection) = self.open_connection(machine) else { continue };
            let model = &self.client_models[&connection];
            let client = machine.client;
            ensure!(model.is_playing, "{client:?} has not joined");
            model.has_converged(&self.server_model).map_err(|why| format!("{client:?}: {why}"))?;
        }
        Ok(())
    }

    /// With everything acknowledged, writes to every actor. Held writes must stay on the server,
    /// and a copy that is to be kept out of view must not end.
    fn check_dormancy(&mut self, rng: &mut Rng) -> Checked {
        let mut before = Vec::new();
        for (&connection, model) in self.client_models.iter().filter(|(_, it)| !it.is_over) {
            for actor in self.server_model.actors.keys() {
                let history = &model.histories[actor];
                let copy = history.copy.clone();
                if let Some(copy) = copy {
                    before.push((connection, *actor, copy, history.floor));
                }
            }
        }
        for id in self.server_model.objects.keys().copied().collect::<Vec<_>>() {
            let rng = &mut Rng::with_seed(rng.get_seed() ^ self.server_model.objects[&id].birth);
            self.write(id, "score", rng);
            self.write(id, "position", rng);
        }
        self.outlast_grace()?;
        self.settle(|_| Ok(()))?;
        for (connection, actor, old, floor) in before {
            let model = &self.client_models[&connection];
            let actor_model = &self.server_model.actors[&actor];
            let history = &model.histories[&actor];
            let is_lost = model.keeps(&self.server_model, actor) && history.copy.is_none();
            uphold!(Dormancy, !is_lost, "{connection} has not kept {actor}");
            let rules = model.rules(&self.server_model);
            let is_far = rules.is_dormant(actor_model) && rules.forgets(actor);
            self.tally.add(Event::FarCopy, is_far && history.copy.is_none());
            let is_held = actor_model.settings.manual_flush
                && model.rules(&self.server_model).is_dormant(actor_model)
                && history.since(floor).all(|view| view.relevancy == Relevancy::Yes);
            let is_same = history.copy.as_ref() == Some(&old);
            uphold!(Dormancy, !is_held || is_same, "{connection} got held writes to {actor}");
            self.tally.add(Event::HeldWrite, is_held);
        }
        Ok(())
    }
}
