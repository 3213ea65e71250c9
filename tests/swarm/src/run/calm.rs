//! The end of a game: no more moves are made, and everything must come to rest. Links stay bad.

use std::time::Duration;

use fastrand::Rng;
use netcore::sim::Sim;

use super::Run;
use crate::breach::{Checked, Compared, Guarantee, ensure, uphold};
use crate::features::Feature;
use crate::model::views::Relevancy;
use crate::model::witness::Streaming;
use crate::tally::Event;

const PATIENCE: Duration = Duration::from_secs(300);
/// Time for the last inputs to run, and for their answers to come.
const LAST_INPUTS: Duration = Duration::from_secs(20);

impl Run {
    pub(crate) fn finish(&mut self, rng: &mut Rng) -> Checked {
        for index in 0..self.visitors.len() {
            if rng.bool() && self.sim.disconnect_reason(self.visitors[index].client).is_some() {
                self.reconnect(index);
            }
        }
        self.start_recording();
        self.steer(None);
        self.tell("the calm begins".into());
        self.settle(|_| Ok(()))?;
        self.converge()?;
        self.check_sleepers(rng)?;
        self.converge()?;

        for visitor in self.visitors.iter().filter(|it| self.open_connection(it).is_some()) {
            let converged = self.sim.check_converged(visitor.client);
            converged.map_err(|why| {
                Guarantee::Convergence.breach(why).of(format_args!("{:?}", visitor.client))
            })?;
        }
        let lost = self.sim.stats().connections.iter().map(|it| it.packets_lost).sum::<u64>();
        self.tally.add(Event::LostPacket, lost);
        self.check_players_at_rest()?;
        self.check_session_at_rest()?;
        self.await_runners()?;
        self.check_replay()
    }

    /// Inputs and their answers are unreliable, so nothing says when the last has arrived.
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

    /// Sends the writes that dormancy holds, and waits until each client has what it should.
    fn converge(&mut self) -> Checked {
        for witness in self.witnesses.values_mut().filter(|it| it.streaming != Streaming::No) {
            witness.streaming = Streaming::Known;
        }
        for (&actor, facts) in &self.scene.actors {
            let recording = self.taping.as_ref().map(|taping| &taping.witness);
            let witnesses = self.witnesses.values().chain(recording);
            let views = witnesses.filter_map(|it| it.histories.get(&actor)?.views.last());
            if facts.settings.manual_flush && views.map(|&(at, _)| at).max() > facts.flushed_at {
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
        let deadline = self.sim.now() + PATIENCE;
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
        ensure!(self.voyage.is_none(), "the server has not travelled");
        for visitor in &self.visitors {
            ensure!(visitor.faults.are_over(), "{:?} is stalled or cut off", visitor.client);
            ensure!(visitor.errand.is_none(), "{:?} has not found the session", visitor.client);
        }
        self.sim.pending().map_or(Ok(()), Err)
    }

    fn has_converged(&self) -> Compared {
        for visitor in &self.visitors {
            let Some(connection) = self.open_connection(visitor) else { continue };
            let witness = &self.witnesses[&connection];
            let client = visitor.client;
            ensure!(witness.is_playing, "{client:?} has not joined");
            witness.has_converged(&self.scene).map_err(|why| format!("{client:?}: {why}"))?;
        }
        Ok(())
    }

    /// With everything acknowledged, writes to every actor. Held writes must stay on the server,
    /// and a copy that is to be kept out of view must not end.
    fn check_sleepers(&mut self, rng: &mut Rng) -> Checked {
        let mut before = Vec::new();
        for (&connection, witness) in self.witnesses.iter().filter(|(_, it)| !it.is_over) {
            for actor in self.scene.actors.keys() {
                let history = &witness.histories[actor];
                let copy = history.copy.clone();
                before.extend(copy.map(|copy| (connection, *actor, copy, history.floor)));
            }
        }
        for id in self.scene.objects.keys().copied().collect::<Vec<_>>() {
            let rng = &mut Rng::with_seed(rng.get_seed() ^ self.scene.objects[&id].birth);
            self.write(id, "score", rng);
            self.write(id, "position", rng);
        }
        self.outlast_grace()?;
        self.settle(|_| Ok(()))?;
        for (connection, actor, old, floor) in before {
            let witness = &self.witnesses[&connection];
            let facts = &self.scene.actors[&actor];
            let history = &witness.histories[&actor];
            let is_lost = witness.keeps(&self.scene, actor) && history.copy.is_none();
            uphold!(Dormancy, !is_lost, "{connection} has not kept {actor}");
            let is_held = facts.settings.manual_flush
                && witness.onlooker(&self.scene).finds_asleep(facts)
                && history.since(floor).all(|view| view.relevancy == Relevancy::Yes);
            let is_same = history.copy.as_ref() == Some(&old);
            uphold!(Dormancy, !is_held || is_same, "{connection} got held writes to {actor}");
            self.tally.add(Event::HeldWrite, is_held);
        }
        Ok(())
    }
}
