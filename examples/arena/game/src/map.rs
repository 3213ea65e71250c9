//! The ground plan, which never changes and so is never sent. A tile's centre has whole coordinates.

use netcore::Vec2;
use netcore::glam::IVec2;

/// The north-west quarter; the others mirror it. `#` is wall, `%` a crate, `+D+` a door and `@` a
/// start. `h`, `s`, `m` and `r` are pickups.
const QUARTER: [&[u8; 31]; 19] = [
    b"###############################",
    b"#..........#...................",
    b"#..@.......#..............@....",
    b"#..........+....%%.............",
    b"#.....s....D....%%....####.....",
    b"#..........+.............#....h",
    b"#..........#.............#.....",
    b"#####+D+####.......@.....#.....",
    b"#..............................",
    b"#..............%%..............",
    b"#..@...........%%.....#######+D",
    b"#.......%.............#........",
    b"#.......%.............#........",
    b"#.......%....####.....#...%%...",
    b"#...............#..............",
    b"#...............#..............",
    b"#....%%.........#..............",
    b"#....%%...............#........",
    b"#.h.........m.........#.......r",
];

pub const SIZE: IVec2 = IVec2::new(QUARTER[0].len() as i32 * 2 - 1, QUARTER.len() as i32 * 2 - 1);
/// No coordinate is larger.
pub const EXTENT: f32 = SIZE.x as f32;
/// How far a player is told of what happens.
pub const SIGHT: f32 = 26.0;

pub const WALL: u8 = b'#';
pub const CRATE: u8 = b'%';
pub const DOOR_MIDDLE: u8 = b'D';
pub const START: u8 = b'@';

pub fn tile_at(position: Vec2) -> IVec2 {
    position.round().as_ivec2()
}

pub fn contains(tile: IVec2) -> bool {
    (0..SIZE.x).contains(&tile.x) && (0..SIZE.y).contains(&tile.y)
}

/// Every tile, row by row.
pub fn tiles() -> impl Iterator<Item = IVec2> {
    (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| IVec2::new(x, y)))
}

pub fn symbol(tile: IVec2) -> u8 {
    if !contains(tile) {
        return WALL;
    }
    QUARTER[tile.y.min(SIZE.y - 1 - tile.y) as usize][tile.x.min(SIZE.x - 1 - tile.x) as usize]
}

pub fn is_wall(tile: IVec2) -> bool {
    matches!(symbol(tile), WALL | CRATE)
}

pub fn is_doorway(tile: IVec2) -> bool {
    matches!(symbol(tile), DOOR_MIDDLE | b'+')
}
