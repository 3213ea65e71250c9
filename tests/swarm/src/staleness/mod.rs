//! A game that never rests, on narrow links, in which nothing that a client has may grow stale.
//!
//! The game of random moves is checked for convergence once it has come to rest. That cannot see a
//! fault that only shows under steady load: an actor whose packet is always the one to be dropped,
//! or a rate that has collapsed. So each seed also plays this game, and every age in it has a
//! bound.
//!
//! `plan` and `path` are what a seed decides, `bounds` follows from them, and `types` has the
//! actors.

mod bounds;
mod path;
mod plan;
mod types;

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};

use self::bounds::Bounds;
use self::plan::Plan;
use self::types::{Drifter, Herald, Ledger, Poster, Stamp};
use crate::breach::{Checked, uphold};
use crate::tally::{Event, Tally};

/// When the clients have joined and the load begins.
const LOAD_AT: Duration = Duration::from_secs(4);
/// The game lasts this long beyond its longest bound.
const OVERTIME: Duration = Duration::from_secs(12);
const FRAMES_PER_CHECK: u32 = 5;

struct Viewer {
    client: ClientId,
    herald: NetRef<Herald>,
    bounds: Bounds,
}

pub(crate) struct SteadyGame {
    plan: Plan,
    sim: Sim,
    rng: Rng,
    /// One for each of the plan's paths.
    viewers: Vec<Viewer>,
    drifters: Vec<NetRef<Drifter>>,
    poster: NetRef<Poster>,
    ledger: Option<NetRef<Ledger>>,
    started_at: Duration,
}

impl SteadyGame {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed).fork();
        let plan = Plan::random(&mut rng);
        Self {
            sim: Sim::dedicated(types::game().bandwidth(plan.budget), rng.u64(..)),
            plan,
            rng,
            viewers: Vec::new(),
            drifters: Vec::new(),
            poster: NetRef::default(),
            ledger: None,
            started_at: Duration::ZERO,
        }
    }

    /// What is played, for the report of a failure.
    pub(crate) fn transcript(&self) -> Vec<String> {
        vec![format!("a steady game: {:#?}", self.plan)]
    }

    pub(crate) fn play(&mut self, tally: &mut Tally) -> Checked {
        self.join();
        self.spawn();
        let longest = self.viewers.iter().map(|viewer| viewer.bounds.longest()).max();
        let end = self.started_at + longest.unwrap_or_default() + OVERTIME;
        let mut frame = 0;
        while self.sim.now() < end {
            self.write();
            self.set_links(tally);
            self.sim.step_by(self.plan.frame);
            frame += 1;
            if frame % FRAMES_PER_CHECK != 0 {
                continue;
            }
            for viewer in &self.viewers {
                let subject = format_args!("{:?}, at {:.2?}", viewer.client, self.sim.now());
                self.check(viewer).map_err(|breach| breach.context(subject))?;
                tally.count(Event::StalenessChecked);
            }
        }
        Ok(())
    }

    fn join(&mut self) {
        let mut clients = Vec::new();
        for path in &self.plan.paths {
            let client = self.sim.connect(path.link());
            self.sim.set_client_rate(client, path.client_hz);
            clients.push(client);
        }
        self.sim.run_for(LOAD_AT);
        self.sim.settle();
        for (client, path) in clients.into_iter().zip(&self.plan.paths) {
            let spawn = Spawn::new()
                .owner(self.sim.controller(client))
                .settings(ActorSettings::new().only_relevant_to_owner());
            let herald = self.sim.server().spawn_with(Herald::default(), spawn);
            self.viewers.push(Viewer { client, herald, bounds: Bounds::new(&self.plan, path) });
        }
        self.sim.settle();
        self.started_at = self.sim.now();
    }

    fn spawn(&mut self) {
        let world = self.sim.server();
        self.drifters = (0..self.plan.drifters).map(|_| world.spawn(Drifter::default())).collect();
        self.poster = world.spawn(Poster { picture: vec![1; self.plan.poster_bytes] });
        if self.plan.ledger_entries > 0 {
            let entries = vec![u64::MAX; self.plan.ledger_entries].into();
            self.ledger = Some(world.spawn(Ledger { entries, ..Ledger::default() }));
        }
        if self.plan.download_bytes > 0 {
            for viewer in &self.viewers {
                world.rpc(viewer.herald).download(vec![2; self.plan.download_bytes]);
            }
        }
    }

    /// The time since the load began.
    fn elapsed(&self) -> Duration {
        self.sim.now() - self.started_at
    }

    fn write(&mut self) {
        let stamp = Stamp::of(self.elapsed());
        let world = self.sim.server();
        for (_, mut drifter) in world.iter_mut::<Drifter>() {
            drifter.noise = self.rng.u64(..);
            drifter.stamp = stamp;
        }
        if let Some(mut ledger) = self.ledger.and_then(|ledger| world.get_mut(ledger)) {
            ledger.entries[self.rng.usize(..self.plan.ledger_entries)] = self.rng.u64(..);
            ledger.stamp = stamp;
        }
        for viewer in &self.viewers {
            world.rpc(viewer.herald).blip(stamp);
        }
    }

    fn set_links(&mut self, tally: &mut Tally) {
        let elapsed = self.elapsed();
        for (viewer, path) in self.viewers.iter().zip(&self.plan.paths) {
            self.sim.set_link(viewer.client, path.link_at(elapsed));
            tally.add(Event::SpikeFrame, path.is_in_spike(elapsed));
            tally.add(Event::ShallowFrame, path.has_shallow_queue());
            tally.add(Event::SlowClientFrame, path.has_slow_client());
        }
    }

    fn check(&self, viewer: &Viewer) -> Checked {
        let reason = self.sim.disconnect_reason(viewer.client);
        uphold!(Connection, reason.is_none(), "it is disconnected: {reason:?}");
        let world = self.sim.client_ref(viewer.client);
        let now = self.elapsed();
        let bounds = &viewer.bounds;

        for &drifter in &self.drifters {
            let age = world.get(drifter).map_or(now, |copy| copy.stamp.age(now));
            let bound = bounds.drifter;
            uphold!(Staleness, age <= bound, "{drifter:?} is {age:.2?} old, over {bound:.2?}");
        }
        if now > bounds.large_actors {
            uphold!(Staleness, world.contains(self.poster), "the large actor has not arrived");
            if let Some(ledger) = self.ledger.filter(|_| bounds.do_edits_fit) {
                let age = world.get(ledger).map_or(now, |copy| copy.stamp.age(now));
                uphold!(Staleness, age <= bounds.drifter, "the ledger is {age:.2?} old");
            }
        }

        let herald = world.get(viewer.herald).expect("it arrived before the load");
        let lacks_download = self.plan.download_bytes > 0 && !herald.has_download;
        uphold!(Staleness, !lacks_download || now <= bounds.download, "the download has not ended");
        let age = herald.last_blip.age(now);
        uphold!(Staleness, age <= bounds.blip, "no unreliable call has come for {age:.2?}");

        let stats = self.sim.stats();
        let stats = stats.connection(self.sim.connection(viewer.client));
        let stats = stats.expect("the client is connected");
        let dropped = stats.calls_dropped;
        uphold!(Staleness, !bounds.has_room || dropped == 0, "{dropped} small calls never left");
        let rate = stats.bandwidth;
        let has_full_rate = rate == self.plan.budget;
        uphold!(Staleness, !bounds.is_light || has_full_rate, "a light load is slowed to {rate:?}");
        Ok(())
    }
}
