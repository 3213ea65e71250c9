//! Who sees what in `royale`. No peer culls by distance, so a game must work that out for it. That
//! work is charged to no peer: only the calls that pass on the result are.

use netcore_harness::{Job, Unit, VIEW_DISTANCE, Walk};

/// A unit has entered or left a client's view.
pub struct Crossing {
    pub client: usize,
    pub unit: usize,
    pub is_visible: bool,
}

#[derive(Default)]
pub struct Sight {
    positions: Vec<[f32; 2]>,
    /// For each player, the units in its view, in order.
    views: Vec<Vec<usize>>,
}

impl Sight {
    /// It has no players unless the workload does, and they see nothing before the first `update`.
    pub fn new(job: &Job, units: &[Unit]) -> Self {
        let players = if job.workload.has_players() { job.size.clients } else { 0 };
        let positions = units.iter().map(|unit| [unit.position[0], unit.position[1]]).collect();
        Self { positions, views: vec![Vec::new(); players] }
    }

    /// Every pair of a player and a unit that it does not see.
    pub fn hidden(&self) -> impl Iterator<Item = Crossing> {
        self.views.iter().enumerate().flat_map(|(client, view)| {
            let unseen = (0..self.positions.len()).filter(|unit| view.binary_search(unit).is_err());
            unseen.map(move |unit| Crossing { client, unit, is_visible: false })
        })
    }

    pub fn update(&mut self, walks: &[Walk]) -> Vec<Crossing> {
        for walk in walks {
            let [x, y] = &mut self.positions[walk.unit];
            *x = *x + walk.step[0];
            *y = *y + walk.step[1];
        }
        let mut crossings = Vec::new();
        for (client, view) in self.views.iter_mut().enumerate() {
            let [x, y] = self.positions[client];
            let is_near = |&unit: &usize| {
                let [to_x, to_y] = self.positions[unit];
                (to_x - x).powi(2) + (to_y - y).powi(2) <= VIEW_DISTANCE.powi(2)
            };
            let near: Vec<_> = (0..self.positions.len()).filter(is_near).collect();
            for (units, others, is_visible) in [(&near, &*view, true), (&*view, &near, false)] {
                let crossed = units.iter().filter(|unit| others.binary_search(unit).is_err());
                crossings.extend(crossed.map(|&unit| Crossing { client, unit, is_visible }));
            }
            *view = near;
        }
        crossings
    }
}
