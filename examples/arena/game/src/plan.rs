//! The ground plans, which never change and so are never sent. A tile's centre has whole coordinates.

use netcore::glam::IVec2;
use netcore::prelude::*;

/// How far a player is told of what happens.
pub const SIGHT: f32 = 26.0;
/// No coordinate of any map is larger.
pub(crate) const EXTENT: f32 = 64.0;

pub(crate) const WALL: u8 = b'#';
pub(crate) const CRATE: u8 = b'%';
pub(crate) const DOOR_MIDDLE: u8 = b'D';
pub(crate) const DOOR_SIDE: u8 = b'+';
pub(crate) const START: u8 = b'@';

pub(crate) struct Plan {
    pub(crate) name: &'static str,
    /// The north-west quarter; the others mirror it. `h`, `s`, `m` and `r` are pickups.
    quarter: &'static [&'static str],
}

#[rustfmt::skip]
pub(crate) static LOBBY: Plan = Plan {
    name: "Lobby",
    quarter: &[
        "############",
        "#...........",
        "#..@.......s",
        "#...........",
        "#.....%%....",
        "#.....%%..@.",
        "#...........",
        "#.m.........",
    ],
};

/// The maps that matches are played on, in turn.
pub(crate) static ARENAS: [Plan; 2] = [
    Plan {
        name: "Yard",
        quarter: &[
            "###############################",
            "#..........#...................",
            "#..@.......#..............@....",
            "#..........+....%%.............",
            "#.....s....D....%%....####.....",
            "#..........+.............#....h",
            "#..........#.............#.....",
            "#####+D+####.......@.....#.....",
            "#..............................",
            "#..............%%..............",
            "#..@...........%%.....#######+D",
            "#.......%.............#........",
            "#.......%.............#........",
            "#.......%....####.....#...%%...",
            "#...............#..............",
            "#...............#..............",
            "#....%%.........#..............",
            "#....%%...............#........",
            "#.h.........m.........#.......r",
        ],
    },
    Plan {
        name: "Foundry",
        quarter: &[
            "#########################",
            "######...................",
            "####....@.......%%......m",
            "###.............%%.......",
            "##.....####..............",
            "#..h...#.........######+D",
            "#......#....@....#.......",
            "#......#.........+.......",
            "#................D...%...",
            "#..@......%%.....+.......",
            "#.........%%.....#.......",
            "#####+D+###......###.....",
            "#........................",
            "#.@..........%...........",
            "#......s.....%..........r",
        ],
    },
];

impl Plan {
    /// That of the world's map. Between two maps it is the lobby's.
    pub(crate) fn of(world: &World) -> &'static Self {
        ARENAS.iter().find(|plan| world.map_name() == Some(plan.name)).unwrap_or(&LOBBY)
    }

    /// The arena that is played after this map.
    pub(crate) fn next(&self) -> &'static Self {
        ARENAS.iter().skip_while(|plan| plan.name != self.name).nth(1).unwrap_or(&ARENAS[0])
    }

    pub(crate) fn size(&self) -> IVec2 {
        IVec2::new(self.quarter[0].len() as i32, self.quarter.len() as i32) * 2 - 1
    }

    pub(crate) fn contains(&self, tile: IVec2) -> bool {
        let size = self.size();
        (0..size.x).contains(&tile.x) && (0..size.y).contains(&tile.y)
    }

    /// Every tile, row by row.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = IVec2> {
        let size = self.size();
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
    }

    pub(crate) fn symbol(&self, tile: IVec2) -> u8 {
        if !self.contains(tile) {
            return WALL;
        }
        let mirrored = tile.min(self.size() - 1 - tile);
        self.quarter[mirrored.y as usize].as_bytes()[mirrored.x as usize]
    }

    pub(crate) fn is_wall(&self, tile: IVec2) -> bool {
        matches!(self.symbol(tile), WALL | CRATE)
    }
}

pub(crate) fn tile_at(position: Vec2) -> IVec2 {
    position.round().as_ivec2()
}
