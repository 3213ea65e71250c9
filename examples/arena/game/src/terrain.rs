//! What stops fighters and shots.

use netcore::glam::IVec2;
use netcore::prelude::*;

use crate::door::Door;
use crate::plan::{self, Plan};

/// Short enough not to skip a tile.
const PROBE: f32 = 0.25;

/// What is on one square of the map.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Tile {
    /// Beyond the map's edge.
    Outside,
    /// Open ground.
    Floor,
    /// A wall.
    Wall,
    /// As good as a wall.
    Crate,
    /// It opens for whoever runs at it.
    ShutDoor,
    /// It shuts when nobody has been near for a while.
    OpenDoor,
}

/// The map with its doors, as one machine has them now. A tile's centre has whole coordinates.
pub struct Terrain {
    pub(crate) plan: &'static Plan,
    shut_doors: Vec<(NetRef<Door>, Vec2)>,
}

impl Terrain {
    pub(crate) fn of(world: &World) -> Self {
        let shut = world.iter::<Door>().filter(|(_, door)| !door.is_open);
        let shut_doors = shut.map(|(id, door)| (id, door.position)).collect();
        Self { plan: Plan::of(world), shut_doors }
    }

    /// The map's name.
    pub fn name(&self) -> &'static str {
        self.plan.name
    }

    /// The map's width and height.
    pub fn size(&self) -> IVec2 {
        self.plan.size()
    }

    /// What is at a tile.
    pub fn tile(&self, tile: IVec2) -> Tile {
        match self.plan.symbol(tile) {
            plan::WALL if !self.plan.contains(tile) => Tile::Outside,
            plan::WALL => Tile::Wall,
            plan::CRATE => Tile::Crate,
            plan::DOOR_MIDDLE | plan::DOOR_SIDE => {
                self.shut_door_by(tile).map_or(Tile::OpenDoor, |_| Tile::ShutDoor)
            }
            _ => Tile::Floor,
        }
    }

    /// Whether a shot could fly from one point to the other.
    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        self.reach(from, direction, distance) >= distance
    }

    pub(crate) fn is_solid(&self, tile: IVec2) -> bool {
        !matches!(self.tile(tile), Tile::Floor | Tile::OpenDoor)
    }

    /// How far a shot flies, up to `range`.
    pub(crate) fn reach(&self, from: Vec2, direction: Vec2, range: f32) -> f32 {
        let mut flown = (0..(range / PROBE).ceil() as u32).map(|probes| probes as f32 * PROBE);
        flown
            .find(|flown| self.is_solid(plan::tile_at(from + direction * (flown + PROBE))))
            .unwrap_or(range)
    }

    /// The shut door that is on this tile or next to it.
    pub(crate) fn shut_door_by(&self, tile: IVec2) -> Option<NetRef<Door>> {
        let is_by = |(_, middle): &&(_, Vec2)| middle.distance(tile.as_vec2()) < 1.5;
        self.shut_doors.iter().find(is_by).map(|&(door, _)| door)
    }
}
