//! The world on a disk. Each chunk has a file, with the chests that stand in it, and the carts have one.
//!
//! The server holds only the chunks that a player is near. `SnapshotFiles` works in order, so a chunk
//! that is wanted back while it is being saved is read only after that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use netcore::glam::IVec2;
use netcore::prelude::*;
use netcore::snapshot::{FileTask, Snapshot, SnapshotError, SnapshotFiles};

use crate::cart::Cart;
use crate::chest::Chest;
use crate::terrain::{self, Chunk};

/// Beyond what players see, so that a chunk is there before it is in view.
const LOAD_DISTANCE: f32 = 300.0;
/// Further still, so that pacing to and fro does not load and unload a chunk each time.
const UNLOAD_DISTANCE: f32 = 350.0;
const CARTS: &str = "carts.snapshot";

/// A chunk's corner, in a form that has an order.
type Corner = [i32; 2];

/// Where a chunk is that the world does not have.
enum Stored {
    /// The snapshot is kept, to put the chunk back if the save fails.
    Saving(FileTask<()>, Snapshot),
    OnDisk,
    Loading(FileTask<Snapshot>),
    /// Its file is left alone, for someone to repair.
    Unreadable,
}

/// A resource of the server.
pub(crate) struct Storage {
    folder: PathBuf,
    files: SnapshotFiles,
    chunks: BTreeMap<Corner, Stored>,
    /// The chunks that could not be saved as they were unloaded. They stay in the world.
    pinned: BTreeSet<Corner>,
}

/// Takes up the world in `folder`, which is empty for a new one.
pub(crate) fn open(world: &mut World, folder: &Path) -> Result<(), SnapshotError> {
    let mut chunks = BTreeMap::new();
    for file in std::fs::read_dir(folder)? {
        if let Some(corner) = file?.file_name().to_str().and_then(corner_of_file) {
            chunks.insert(corner, Stored::OnDisk);
        }
    }
    match Snapshot::read_file(folder.join(CARTS)) {
        Ok(carts) => _ = world.restore(&carts)?,
        Err(error) if error.is_not_found() => {}
        Err(error) => return Err(error),
    }
    let files = SnapshotFiles::start()?;
    world.insert_resource(Storage {
        folder: folder.into(),
        files,
        chunks,
        pinned: BTreeSet::new(),
    });
    Ok(())
}

fn corner_of_file(name: &str) -> Option<Corner> {
    let (x, y) = name.strip_suffix(".chunk")?.split_once('_')?;
    Some([x.parse().ok()?, y.parse().ok()?])
}

/// The chunks that `is_wanted` picks, each with its chests.
fn actors_by_chunk(
    world: &World,
    is_wanted: impl Fn(Corner) -> bool,
) -> BTreeMap<Corner, Vec<NetId>> {
    let chunks = world.iter::<Chunk>().map(|(chunk, _)| chunk.id());
    let chests = world.iter::<Chest>().map(|(chest, _)| chest.id());
    let mut by_chunk = BTreeMap::<_, Vec<_>>::new();
    for actor in chunks.chain(chests) {
        let corner = world.location(actor).map(|at| terrain::corner_of(at.truncate()).into());
        if let Some(corner) = corner.filter(|&corner| is_wanted(corner)) {
            by_chunk.entry(corner).or_default().push(actor);
        }
    }
    by_chunk
}

impl Storage {
    fn path_of(&self, [x, y]: Corner) -> PathBuf {
        self.folder.join(format!("{x}_{y}.chunk"))
    }

    /// Whether the chunk exists, and the world does not have it now.
    pub(crate) fn holds(&self, corner: IVec2) -> bool {
        self.chunks.contains_key(&corner.to_array())
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.chunks.values().any(|chunk| matches!(chunk, Stored::Saving(..) | Stored::Loading(_)))
    }

    /// Saves all that the world has. The game goes on while the files are written.
    pub(crate) fn save(&self, world: &World) -> Result<Vec<FileTask<()>>, SnapshotError> {
        let carts = world.snapshot(world.iter::<Cart>().map(|(cart, _)| cart.id()))?;
        let mut tasks = vec![self.files.save(self.folder.join(CARTS), carts)];
        for (corner, actors) in actors_by_chunk(world, |corner| !self.holds(corner.into())) {
            tasks.push(self.files.save(self.path_of(corner), world.snapshot(actors)?));
        }
        Ok(tasks)
    }

    fn unload(&mut self, world: &mut World, corner: Corner, actors: Vec<NetId>) {
        let Ok(snapshot) = world.snapshot(actors) else {
            self.pinned.insert(corner);
            return;
        };
        for actor in snapshot.actors() {
            world.destroy(actor);
        }
        let task = self.files.save(self.path_of(corner), snapshot.clone());
        self.chunks.insert(corner, Stored::Saving(task, snapshot));
    }

    /// Returns where the chunk is next, or `None` if it is in the world.
    fn advance(
        &mut self,
        world: &mut World,
        corner: Corner,
        mut chunk: Stored,
        is_near: bool,
    ) -> Option<Stored> {
        let snapshot = match &mut chunk {
            Stored::Saving(task, snapshot) => match task.try_take() {
                None => return Some(chunk),
                Some(Ok(())) => return Some(Stored::OnDisk),
                Some(Err(_)) => {
                    self.pinned.insert(corner);
                    Ok(snapshot.clone())
                }
            },
            Stored::OnDisk if is_near => {
                return Some(Stored::Loading(self.files.load(self.path_of(corner))));
            }
            Stored::Loading(task) => match task.try_take() {
                None => return Some(chunk),
                Some(Err(SnapshotError::QueueFull)) => return Some(Stored::OnDisk),
                Some(outcome) => outcome,
            },
            Stored::OnDisk | Stored::Unreadable => return Some(chunk),
        };
        let error = snapshot.and_then(|snapshot| world.restore(&snapshot)).err()?;
        eprintln!("{}: {error}", self.path_of(corner).display());
        Some(Stored::Unreadable)
    }
}

/// The system that loads and unloads chunks. It does nothing without a [`Storage`], as on a client.
pub(crate) fn stream(world: &mut World, _: Duration) {
    world.with_resource(|world, storage: &mut Storage| {
        let targets =
            world.controllers().into_iter().filter_map(|player| world.view_target(player));
        let viewers: Vec<Vec3> = targets.filter_map(|target| world.location(target)).collect();
        let is_within = |corner: Corner, distance: f32| {
            let corner = IVec2::from(corner).as_vec2();
            viewers.iter().any(|viewer| viewer.truncate().distance(corner) <= distance)
        };
        let is_far = |corner: Corner| {
            let may_go = !storage.pinned.contains(&corner) && !storage.holds(corner.into());
            may_go && !is_within(corner, UNLOAD_DISTANCE)
        };
        for (corner, actors) in actors_by_chunk(world, is_far) {
            storage.unload(world, corner, actors);
        }
        for (corner, chunk) in std::mem::take(&mut storage.chunks) {
            let next = storage.advance(world, corner, chunk, is_within(corner, LOAD_DISTANCE));
            storage.chunks.extend(next.map(|next| (corner, next)));
        }
    });
}
