//! Saving to a file, on the game's thread and off it.

use std::fs;

use netcore::prelude::*;
use netcore::snapshot::{Snapshot, SnapshotError, SnapshotFiles};

use crate::island::{Chest, game, golds};

fn of_chests(count: u32) -> Snapshot {
    let mut instance = GameInstance::standalone(game());
    for gold in 0..count {
        instance.world().spawn(Chest::with(gold));
    }
    instance.world().snapshot_world().unwrap()
}

fn chests_in(snapshot: &Snapshot) -> usize {
    let mut instance = GameInstance::standalone(game());
    instance.world().restore(snapshot).unwrap();
    golds(instance.world()).len()
}

#[test]
fn saves_and_loads_happen_in_order_and_a_drop_waits_for_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.save");
    let files = SnapshotFiles::start().unwrap();
    assert!(files.load(&path).wait().unwrap_err().is_not_found());
    files.save(&path, of_chests(2_000));
    let mut saved = files.save(&path, of_chests(1));
    let loaded = files.load(&path);
    files.save(&path, of_chests(3));
    assert_eq!(chests_in(&loaded.wait().unwrap()), 1);
    assert!(matches!(saved.try_take(), Some(Ok(()))));
    assert!(saved.try_take().is_none());
    drop(files);
    assert_eq!(chests_in(&Snapshot::read_file(&path).unwrap()), 3);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_save_that_fails_says_so_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let taken = folder.path().join("a folder");
    fs::create_dir(&taken).unwrap();
    let files = SnapshotFiles::start().unwrap();
    for path in [taken, folder.path().join("missing/world.save")] {
        assert!(matches!(files.save(path, of_chests(1)).wait(), Err(SnapshotError::Io(_))));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_stuck_disk_holds_up_no_caller_and_fills_the_queue() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.save");
    let files = SnapshotFiles::start().unwrap();
    // Writers take turns by this lock.
    let lock = fs::File::open(folder.path()).unwrap();
    lock.lock().unwrap();
    let mut stuck = files.save(&path, of_chests(1));
    let mut loads: Vec<_> = (0..1_025).map(|_| files.load(&path)).collect();
    let outcomes = (stuck.try_take(), loads[1_024].try_take());
    drop(lock);
    assert!(matches!(outcomes, (None, Some(Err(SnapshotError::QueueFull)))));
    assert_eq!(chests_in(&loads.swap_remove(0).wait().unwrap()), 1);
}

#[cfg(unix)]
#[test]
fn a_save_keeps_the_permissions_of_the_file_that_it_replaces() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.save");
    fs::write(&path, "").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    of_chests(1).write_file(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
}
