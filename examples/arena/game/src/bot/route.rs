//! Ways around walls. A door counts as open, since walking at it opens it.

use std::collections::VecDeque;

use netcore::Vec2;
use netcore::glam::IVec2;

use crate::plan::{self, Plan};

/// For each tile, the number of steps to one goal.
pub(super) struct Route {
    pub(super) goal: IVec2,
    pub(super) plan: &'static Plan,
    steps: Vec<u16>,
}

impl Route {
    pub(super) fn to(goal: IVec2, plan: &'static Plan) -> Self {
        let mut steps = vec![u16::MAX; plan.size().element_product() as usize];
        let mut frontier = VecDeque::from([(goal, 0)]);
        while let Some((tile, so_far)) = frontier.pop_front() {
            if !plan.is_wall(tile) && steps[index(tile, plan)] == u16::MAX {
                steps[index(tile, plan)] = so_far;
                let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
                frontier.extend(sides.map(|side| (tile + side, so_far + 1)));
            }
        }
        Self { goal, plan, steps }
    }

    /// Downhill on each axis, which is diagonal where both lead nearer.
    pub(super) fn heading(&self, position: Vec2) -> Vec2 {
        let tile = plan::tile_at(position);
        let downhill = |axis: IVec2| {
            let is_nearer =
                |sign: &i32| self.steps_from(tile + axis * *sign) < self.steps_from(tile);
            [1, -1].into_iter().find(is_nearer).unwrap_or(0)
        };
        IVec2::from(IVec2::AXES.map(downhill)).as_vec2()
    }

    fn steps_from(&self, tile: IVec2) -> u16 {
        if self.plan.contains(tile) { self.steps[index(tile, self.plan)] } else { u16::MAX }
    }
}

fn index(tile: IVec2, plan: &Plan) -> usize {
    (tile.y * plan.size().x + tile.x) as usize
}
