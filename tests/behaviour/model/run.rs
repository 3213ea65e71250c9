//! One run: a server, its clients and the model, moved on together one frame at a time.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use super::calls::Call;
use super::cast::{self, Chest, Entry, Hero, Rpc, STREAMED};
use super::chance;
use super::scene::{Facts, Scene, Settings};
use super::views::{Replica, View};
use super::witness::{Loading, Witness};
use super::{Checked, Scope, ensure};

pub(super) struct Run {
    pub(super) scope: Scope,
    pub(super) sim: Sim,
    pub(super) scene: Scene,
    pub(super) witnesses: Vec<Witness>,
    pub(super) grace: Duration,
    /// The server's calls since the last send.
    pub(super) calls: Vec<Call>,
    pub(super) call_count: u32,
    /// What has been done, for the report of a failure.
    pub(super) story: Vec<String>,
    built: Vec<(NetId, Replica)>,
}

/// The actors of a level, each with whether clients build it too.
fn level_plan(rng: &mut Rng) -> [(Settings, bool); 3] {
    [(); 3].map(|()| (chance::settings(rng, true), rng.u8(..5) > 0))
}

fn build(level: &mut LevelBuilder<'_>, plan: [(Settings, bool); 3]) {
    let [near, far, chest] = plan.map(|(it, is_built)| it.build().net_load_on_client(is_built));
    level.place_with(Hero { score: 1, ammo: 2, born: 3, ..Hero::default() }, near);
    let (position, list) = (Vec3::X * 20_000.0, (4..9).collect());
    level.place_with(Hero { position, list, ..Hero::default() }, far);
    level.place_with(Chest { name: "oak".into(), ..Chest::default() }, chest);
}

impl Run {
    pub(super) fn new(scope: Scope, rng: &mut Rng) -> Self {
        let grace = Duration::from_millis(chance::one_of(rng, [0, 0, 300, 1000]));
        let bandwidth = chance::one_of(rng, [None, Some(100_000), Some(8_000), Some(2_500)]);
        let mut game = cast::game().relevancy_grace(grace).bandwidth(bandwidth);
        let plans = [level_plan(rng), level_plan(rng)];
        if scope == Scope::Everything {
            game = game.streamed_level(STREAMED, move |level| build(level, plans[0]));
            game = game.level("hall", move |level| build(level, plans[1]));
        }
        let sim = if rng.bool() { Sim::listen } else { Sim::dedicated }(game, rng.u64(..));

        let (world, mut scene, mut built) = (sim.server_ref(), Scene::default(), Vec::new());
        // Levels are built in the order of their names, before any controller.
        let placed = world.actors().filter_map(|id| Some((id, Replica::read(world, id)?)));
        for (index, ((id, copy), &(settings, is_placed))) in
            placed.zip(plans.as_flattened()).enumerate()
        {
            let facts = Facts { settings, is_placed, is_streamed: index < 3, ..Facts::default() };
            scene.add_actor(world, id, 4 * index as u64, facts);
            built.extend(is_placed.then_some((id, copy)));
        }
        scene.refresh(world);
        let story = vec![format!("grace {grace:?}, bandwidth {bandwidth:?}")];
        let (witnesses, calls) = Default::default();
        Self { scope, sim, scene, witnesses, grace, calls, call_count: 0, story, built }
    }

    pub(super) fn tell(&mut self, what: String) {
        self.story.push(format!("{:.2?}: {what:.400}", self.next_send()));
    }

    pub(super) fn next_send(&self) -> Duration {
        self.sim.now() + Sim::FRAME
    }

    pub(super) fn connect(&mut self, link: Link, is_replay: bool) {
        let client = if is_replay { self.sim.connect_replay(link) } else { self.sim.connect(link) };
        let mut witness = Witness::new(&self.sim, client, is_replay);
        for (actor, copy) in &self.built {
            let history = witness.histories.entry(*actor).or_default();
            history.push(Duration::ZERO, View::built(copy));
        }
        self.witnesses.push(witness);
        self.tell(format!("{client:?} connects (replay: {is_replay}) over {link:?}"));
    }

    /// Runs a frame on every machine, and checks all that must hold after each.
    pub(super) fn step(&mut self) -> Checked {
        self.scene.refresh(self.sim.server_ref());
        self.sim.step();
        self.scene.refresh(self.sim.server_ref());
        let now = self.sim.now();
        self.check_server_calls().map_err(|why| format!("the server, at {now:.2?}: {why}"))?;
        for index in 0..self.witnesses.len() {
            let client = self.witnesses[index].client;
            self.observe(index).map_err(|why| format!("{client:?}, at {now:.2?}: {why}"))?;
        }
        self.calls.clear();
        self.scene.bury_the_dead();
        Ok(())
    }

    fn observe(&mut self, index: usize) -> Checked {
        let Self { sim, scene, .. } = self;
        let witness = &mut self.witnesses[index];
        witness.stall_left = witness.stall_left.saturating_sub(1);
        sim.set_stalled(witness.client, witness.stall_left > 0);
        if witness.joined_at.is_none()
            && sim
                .stats()
                .connections
                .iter()
                .any(|stats| stats.connection == Some(witness.connection))
        {
            witness.joined_at = Some(sim.now());
            witness.controller = (!witness.is_replay).then(|| sim.controller(witness.client).id());
        }
        if witness.joined_at.is_some() && !witness.has_left {
            witness.record(scene, &self.calls, sim.now(), self.grace);
        }
        let reason = sim.disconnect_reason(witness.client);
        ensure!(reason.is_none() || witness.has_left, "it is disconnected: {reason:?}");
        let world = sim.client(witness.client);
        let has_level = self.scope == Scope::Everything && world.is_level_loaded(STREAMED);
        if has_level && witness.loading == Loading::No {
            witness.loading = Loading::Told(self.call_count);
        }
        witness.check(world, scene)
    }

    fn check_server_calls(&mut self) -> Checked {
        let scene = &self.scene;
        for witness in &mut self.witnesses {
            for at in 0..witness.to_server.reliable.len() {
                let may_call = witness.may_call(scene, &witness.to_server.reliable[at].call);
                witness.to_server.reliable[at].is_excused |= !may_call;
            }
        }
        for entry in cast::take_diary(self.sim.server()) {
            let Entry::Ran {
                target, rpc: rpc @ (Rpc::Server | Rpc::ServerReliable), number, ..
            } = entry
            else {
                continue;
            };
            let caller = self.witnesses.iter_mut().find(|it| it.to_server.has(number));
            let caller = caller.ok_or_else(|| format!("call {number} ran twice or late"))?;
            let call = caller.to_server.arrive(target, rpc, number)?.call;
            ensure!(
                caller.has_left || caller.may_call(scene, &call),
                "{call:?} had no right to run"
            );
            if rpc.is_reliable()
                && matches!(caller.loading, Loading::Told(first) if first <= number)
            {
                caller.loading = Loading::Known;
            }
        }
        Ok(())
    }
}
