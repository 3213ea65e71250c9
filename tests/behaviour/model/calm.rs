//! The end of a run: what must hold once nothing has happened for a while.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::Sim;

use super::run::Run;
use super::scene::Scene;
use super::views::{History, Relevancy, Replica};
use super::witness::{Loading, Witness};
use super::{Checked, ensure};

const PATIENCE: Duration = Duration::from_secs(300);

impl Run {
    pub(super) fn finish(&mut self, rng: &mut Rng) -> Checked {
        while self.witnesses.iter().any(|witness| witness.is_unsettled(self.sim.server_ref())) {
            self.step()?;
        }
        self.converge()?;
        self.check_sleepers(rng)?;
        self.converge()?;
        for witness in self.witnesses.iter().filter(|witness| !witness.has_left) {
            self.sim.check_converged(witness.client).map_err(|why| why.to_string())?;
        }
        Ok(())
    }

    fn converge(&mut self) -> Checked {
        self.step()?;
        for (&actor, facts) in &mut self.scene.actors {
            let views =
                self.witnesses.iter().filter_map(|it| it.histories.get(&actor)?.views.last());
            if facts.settings.manual_flush && views.map(|&(at, _)| at).max() > facts.flushed_at {
                self.sim.server().flush_dormancy(actor);
            }
        }
        let deadline = self.sim.now() + PATIENCE;
        self.outlast_grace()?;
        while let Err(why) = self.has_converged() {
            ensure!(self.sim.now() < deadline, "never converged: {why}");
            self.step()?;
        }
        self.settle()?;
        self.has_converged()
    }

    fn outlast_grace(&mut self) -> Checked {
        let end = self.sim.now() + self.grace + 4 * Sim::FRAME;
        while self.sim.now() < end {
            self.step()?;
        }
        Ok(())
    }

    /// Waits for the last acks too, which only the library knows of.
    fn settle(&mut self) -> Checked {
        self.sim.settle();
        for witness in self.witnesses.iter_mut().filter(|it| it.loading != Loading::No) {
            witness.loading = Loading::Known;
        }
        self.outlast_grace()
    }

    fn has_converged(&self) -> Checked {
        for witness in self.witnesses.iter().filter(|witness| !witness.has_left) {
            let name = |why| format!("{:?}: {why}", witness.client);
            witness.to_client.is_done().and(witness.to_server.is_done()).map_err(name)?;
            for (&actor, history) in &witness.histories {
                let checked = witness.is_done_with(&self.scene, actor, history);
                checked.map_err(|why| name(format!("{actor}: {why}")))?;
            }
        }
        Ok(())
    }

    /// With everything acknowledged, writes to every actor. Held writes must stay on the server,
    /// and a copy that is to be kept out of view must not end.
    fn check_sleepers(&mut self, rng: &mut Rng) -> Checked {
        let mut before = Vec::new();
        for (index, witness) in self.witnesses.iter().enumerate().filter(|(_, it)| !it.has_left) {
            for actor in self.scene.actors.keys() {
                let history = &witness.histories[actor];
                before
                    .extend(history.copy.clone().map(|copy| (index, *actor, copy, history.floor)));
            }
        }
        for id in self.scene.objects.keys().copied().collect::<Vec<_>>() {
            let rng = &mut Rng::with_seed(rng.get_seed() ^ self.scene.objects[&id].birth);
            self.write(id, "score", rng);
            self.write(id, "position", rng);
        }
        self.outlast_grace()?;
        self.settle()?;
        for (index, actor, old, floor) in before {
            let (witness, facts) = (&self.witnesses[index], &self.scene.actors[&actor]);
            let (history, client) = (&witness.histories[&actor], witness.client);
            let is_lost = witness.keeps(&self.scene, actor) && history.copy.is_none();
            ensure!(!is_lost, "{client:?} has not kept {actor}");
            let is_held = facts.settings.manual_flush
                && witness.onlooker(&self.scene).finds_asleep(facts)
                && history.since(floor).all(|view| view.relevancy == Relevancy::Yes);
            let is_same = history.copy.as_ref() == Some(&old);
            ensure!(!is_held || is_same, "{client:?} got held writes to {actor}");
        }
        Ok(())
    }
}

impl Witness {
    /// Whether it is still stalling, joining or leaving. Its leaving changes what it owned.
    fn is_unsettled(&self, server: &World) -> bool {
        let is_joining = self.joined_at.is_none() && !self.has_left;
        let is_leaving = self.has_left && self.controller.is_some_and(|id| server.contains(id));
        self.stall_left > 0 || is_joining || is_leaving
    }

    /// Whether a copy stays when its actor is not relevant.
    fn keeps(&self, scene: &Scene, actor: NetId) -> bool {
        let facts = &scene.actors[&actor];
        facts.is_placed
            || facts.settings.is_kept
            || facts.settings.is_local
            || self.onlooker(scene).finds_asleep(facts)
    }

    fn is_done_with(&self, scene: &Scene, actor: NetId, history: &History) -> Checked {
        let copy = history.copy.as_ref();
        if let Some(&at) = scene.tear_offs.get(&actor) {
            ensure!(copy.is_none_or(|copy| copy.is_torn_off), "it is not torn off");
            return match history.views.iter().rposition(|&(since, _)| since <= at) {
                Some(last)
                    if history.views[last].1.relevancy == Relevancy::Yes
                        && self.joined_at <= Some(at) =>
                {
                    history.is_at(last, copy.ok_or("it is missing")?)
                }
                _ => Ok(()),
            };
        }
        let Some(facts) = scene.actors.get(&actor) else {
            ensure!(copy.is_none(), "it has outlived its original");
            return Ok(());
        };
        let last = history.views.len() - 1;
        let is_built = facts.is_placed && (!facts.is_streamed || self.loading != Loading::No);
        match (history.views[last].1.relevancy, copy) {
            (Relevancy::Yes, Some(copy)) if facts.is_placed => {
                history.is_at(last, copy).and(history.has_first_state(copy))
            }
            (Relevancy::Yes, copy) => history.is_at(last, copy.ok_or("it is missing")?),
            (Relevancy::No, Some(copy)) => self.is_frozen_right(scene, actor, copy),
            (_, None) if is_built => Err("it is missing from its level".into()),
            _ => Ok(()),
        }
    }

    fn is_frozen_right(&self, scene: &Scene, actor: NetId, copy: &Replica) -> Checked {
        ensure!(self.keeps(scene, actor), "it is still there, but not relevant");
        let is_owned = self.onlooker(scene).owns(&scene.actors[&actor]);
        ensure!(is_owned || !copy.standing.is_owned, "its frozen copy still counts as owned");
        Ok(())
    }
}
