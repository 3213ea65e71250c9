//! Ways around walls. A door counts as open, since walking at it opens it.

use std::collections::VecDeque;

use netcore::Vec2;
use netcore::glam::IVec2;

use crate::map;

/// For each tile, the number of steps to one goal.
pub(crate) struct Route {
    pub(crate) goal: IVec2,
    steps: Vec<u16>,
}

impl Route {
    pub(crate) fn to(goal: IVec2) -> Self {
        let mut route = Self { goal, steps: vec![u16::MAX; map::SIZE.element_product() as usize] };
        let mut frontier = VecDeque::from([(goal, 0)]);
        while let Some((tile, steps)) = frontier.pop_front() {
            if !map::is_wall(tile) && route.steps[index(tile)] == u16::MAX {
                route.steps[index(tile)] = steps;
                let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
                frontier.extend(sides.map(|side| (tile + side, steps + 1)));
            }
        }
        route
    }

    /// Downhill on each axis, which is diagonal where both lead nearer.
    pub(crate) fn heading(&self, position: Vec2) -> Vec2 {
        let tile = map::tile_at(position);
        let downhill = |axis: IVec2| {
            let is_nearer =
                |sign: &i32| self.steps_from(tile + axis * *sign) < self.steps_from(tile);
            [1, -1].into_iter().find(is_nearer).unwrap_or(0)
        };
        IVec2::from(IVec2::AXES.map(downhill)).as_vec2()
    }

    fn steps_from(&self, tile: IVec2) -> u16 {
        if map::contains(tile) { self.steps[index(tile)] } else { u16::MAX }
    }
}

fn index(tile: IVec2) -> usize {
    (tile.y * map::SIZE.x + tile.x) as usize
}
