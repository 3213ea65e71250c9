//! The blocks. One actor holds a whole column of them, and sends only those that change.

use std::collections::HashMap;

use netcore::glam::{IVec2, IVec3};
use netcore::prelude::*;

use crate::storage::Storage;

const SIDE: i32 = 16;

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Block {
    Stone,
    Earth,
    Wood,
    Glass,
}

/// A place in a chunk.
#[derive(NetValue, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    #[net(range = 0..=SIDE - 1)]
    x: i32,
    #[net(range = 0..=SIDE - 1)]
    y: i32,
    z: u8,
}

#[derive(Replicate, Default)]
pub(crate) struct Chunk {
    #[replicated(location)]
    corner: IVec2,
    #[replicated]
    blocks: NetMap<Cell, Block>,
}

/// This machine's chunks, by their corners.
#[derive(Default)]
pub(crate) struct Chunks(HashMap<IVec2, NetRef<Chunk>>);

impl Actor for Chunk {
    /// A client keeps a dormant chunk that is a little out of range, and later gets only what it missed.
    fn settings() -> ActorSettings {
        ActorSettings::new()
            .cull_distance(250.0)
            .forget_distance(300.0)
            .dormancy(Dormancy::DormantAll)
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        let chunk = ctx.this();
        if let Some(Chunks(chunks)) = ctx.resource_mut() {
            chunks.insert(self.corner, chunk);
        }
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        let chunk = ctx.this();
        // On a client, a chunk that was loaded again can begin before the old one ends.
        if let Some(Chunks(chunks)) = ctx.resource_mut()
            && chunks.get(&self.corner) == Some(&chunk)
        {
            chunks.remove(&self.corner);
        }
    }
}

/// The corner of a block's chunk, and its place in that. `None` if it is too high or too low.
fn locate(at: IVec3) -> Option<(IVec2, Cell)> {
    let x = at.x.rem_euclid(SIDE);
    let y = at.y.rem_euclid(SIDE);
    Some((IVec2::new(at.x - x, at.y - y), Cell { x, y, z: at.z.try_into().ok()? }))
}

/// The corner of the chunk that a place is in.
pub(crate) fn corner_of(place: Vec2) -> IVec2 {
    place.floor().as_ivec2().div_euclid(IVec2::splat(SIDE)) * SIDE
}

fn chunk_at(world: &World, corner: IVec2) -> Option<NetRef<Chunk>> {
    world.resource::<Chunks>()?.0.get(&corner).copied()
}

pub(crate) fn get(world: &World, at: IVec3) -> Option<Block> {
    let (corner, cell) = locate(at)?;
    world.get(chunk_at(world, corner)?)?.blocks.get(&cell).copied()
}

/// Places a block, or with `None` removes one. It does nothing in a chunk that is not loaded.
pub(crate) fn set(world: &mut World, at: IVec3, block: Option<Block>) {
    let Some((corner, cell)) = locate(at) else { return };
    if world.resource::<Storage>().is_some_and(|storage| storage.holds(corner)) {
        return;
    }
    let chunk = chunk_at(world, corner)
        .unwrap_or_else(|| world.spawn(Chunk { corner, blocks: NetMap::default() }));
    let Some(mut chunk) = world.get_mut(chunk) else { return };
    match block {
        Some(block) => _ = chunk.blocks.insert(cell, block),
        None => _ = chunk.blocks.remove(&cell),
    }
}

/// How many blocks this machine has.
pub(crate) fn count(world: &World) -> usize {
    world.iter::<Chunk>().map(|(_, chunk)| chunk.blocks.len()).sum()
}
