//! A workload's world and each tick's writes, from seeded dice. It keeps the state that every
//! client must end with, so that no library is checked against itself.

use std::f32::consts::TAU;

use fastrand::Rng;

use crate::workload::{Job, SEED, Size, VIEW_DISTANCE};

/// The entity of every workload.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Unit {
    pub position: [f32; 3],
    pub yaw: f32,
    pub health: u16,
    pub team: u8,
    /// Twelve characters, which end in the unit's index.
    pub name: String,
}

impl Unit {
    /// Its place among the units of its script.
    pub fn index(&self) -> Option<usize> {
        self.name.strip_prefix("unit")?.parse().ok()
    }
}

/// A unit moves and turns.
#[derive(Debug, Clone, Copy)]
pub struct Walk {
    /// Its index.
    pub unit: usize,
    /// What is added to its x and y.
    pub step: [f32; 2],
    /// Its new yaw.
    pub yaw: f32,
}

/// A reliable call to the server.
#[derive(Debug, Clone, Copy)]
pub struct Call {
    /// Who makes it.
    pub client: usize,
    /// The first argument.
    pub at: [f32; 3],
    /// The second argument.
    pub number: u32,
}

/// What the game does in one tick.
#[derive(Debug, Clone, Default)]
pub struct Writes {
    /// In the order of the units, as a game would visit them.
    pub walks: Vec<Walk>,
    /// The units that lose one point of health.
    pub hurts: Vec<usize>,
    /// What the clients ask of the server.
    pub calls: Vec<Call>,
}

/// Sums up calls, to show that each ran once and with its arguments.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    calls: u64,
    arguments: u64,
}

impl Tally {
    /// Counts one call.
    #[inline]
    pub fn add(&mut self, [x, y, z]: [f32; 3], number: u32) {
        self.calls += 1;
        self.arguments += u64::from(x.to_bits() ^ y.to_bits() ^ z.to_bits() ^ number);
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self {
            calls: sum.calls + tally.calls,
            arguments: sum.arguments + tally.arguments,
        })
    }
}

/// The course of one run.
#[derive(Debug)]
pub struct Script {
    size: Size,
    rng: Rng,
    units: Vec<Unit>,
    /// One for each player. Each keeps a heading, so that its view really moves across the map.
    strides: Vec<Walk>,
    calls: Tally,
}

impl Script {
    /// The world before the first tick.
    pub fn new(job: &Job) -> Self {
        let size = job.size;
        let mut rng = Rng::with_seed(SEED);
        let (players, reach) =
            if job.workload.has_players() { (size.clients, 100_000.0) } else { (0, 10_000.0) };
        let unit = |index: usize| {
            let [x, y] = point_within(&mut rng, reach);
            let team = index as u8 % 4;
            let name = format!("unit{index:08}");
            Unit { position: [x, y, 0.0], yaw: rng.f32() * TAU, health: 1_000, team, name }
        };
        let units = (0..players + size.entities).map(unit).collect();
        let stride = |unit| {
            let yaw = rng.f32() * TAU;
            Walk { unit, step: [yaw.cos() * 20.0, yaw.sin() * 20.0], yaw }
        };
        let strides = (0..players).map(stride).collect();
        Self { size, rng, units, strides, calls: Tally::default() }
    }

    /// The world now. The players, if any, come first, in the order of their clients.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// All calls so far.
    pub fn calls(&self) -> Tally {
        self.calls
    }

    /// Rolls a tick's dice, and applies the result to the script's own world.
    pub fn next_tick(&mut self) -> Writes {
        let mut walks = self.strides.clone();
        for unit in self.pick(self.size.walks) {
            let step = point_within(&mut self.rng, 20.0);
            walks.push(Walk { unit, step, yaw: self.rng.f32() * TAU });
        }
        let hurts = self.pick(self.size.hurts);
        let call = |index| {
            let [x, y] = point_within(&mut self.rng, 10_000.0);
            Call { client: index / self.size.calls, at: [x, y, 1.0], number: self.rng.u32(..) }
        };
        let calls: Vec<_> = (0..self.size.clients * self.size.calls).map(call).collect();

        for &Walk { unit, step, yaw } in &walks {
            let unit = &mut self.units[unit];
            unit.position[0] += step[0];
            unit.position[1] += step[1];
            unit.yaw = yaw;
        }
        for &unit in &hurts {
            self.units[unit].health = self.units[unit].health.wrapping_sub(1);
        }
        for call in calls.iter() {
            self.calls.add(call.at, call.number);
        }
        Writes { walks, hurts, calls }
    }

    /// Whether a unit is within `share` of a client's view distance.
    pub fn is_in_view(&self, client: usize, unit: &Unit, share: f32) -> bool {
        self.strides.get(client).is_none_or(|player| {
            let [x, y, _] = self.units[player.unit].position;
            let [to_x, to_y, _] = unit.position;
            (to_x - x).powi(2) + (to_y - y).powi(2) <= (VIEW_DISTANCE * share).powi(2)
        })
    }

    /// `count` different entities, at random.
    fn pick(&mut self, count: usize) -> Vec<usize> {
        if count == 0 {
            return Vec::new();
        }
        let mut picked = self.rng.choose_multiple(self.strides.len()..self.units.len(), count);
        picked.sort_unstable();
        picked
    }
}

fn point_within(rng: &mut Rng, reach: f32) -> [f32; 2] {
    [rng.f32(), rng.f32()].map(|share| (share * 2.0 - 1.0) * reach)
}
