//! Reads a snapshot's file, and replaces one whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use netcore_runtime::world::saving::MAX_SNAPSHOT_BYTES;

use super::format::{ENVELOPE_LEN, check_start};
use super::{Snapshot, SnapshotError};

impl Snapshot {
    /// Reads a file on this thread. [`SnapshotFiles::load`](super::SnapshotFiles::load) does not wait.
    ///
    /// # Errors
    /// As [`Snapshot::from_bytes`], and if the file cannot be read. [`SnapshotError::is_not_found`] tells
    /// a missing one.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self, SnapshotError> {
        let mut file = File::open(path)?;
        let mut bytes = Vec::new();
        (&mut file).take(ENVELOPE_LEN as u64).read_to_end(&mut bytes)?;
        check_start(&bytes)?;
        if file.metadata()?.len() > MAX_SNAPSHOT_BYTES as u64 {
            return Err(SnapshotError::TooLarge);
        }
        // A pipe has no length to go by.
        file.take(MAX_SNAPSHOT_BYTES as u64).read_to_end(&mut bytes)?;
        Self::stored(bytes)
    }

    /// Writes a file on this thread, and waits until the disk has it.
    /// [`SnapshotFiles::save`](super::SnapshotFiles::save) does not wait.
    ///
    /// Whatever happens meanwhile, `path` has either its old content or all of the new. The bytes go to
    /// a file with `.part` added to the name, which is then renamed. One that a killed process leaves
    /// behind is replaced by the next save.
    ///
    /// # Errors
    /// If the disk is full or the folder is missing, and if the file would be too large to read back.
    pub fn write_file(&self, path: impl AsRef<Path>) -> Result<(), SnapshotError> {
        // This reads the bytes back first, so a good file is never replaced by one that cannot be opened.
        Ok(self.with_stored(|stored| replace_file(path.as_ref(), stored.bytes()))??)
    }
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    // Windows does not open a folder so, and some file systems have no locks.
    let folder = File::open(folder).ok();
    if let Some(folder) = &folder {
        // Two writers would share the partial file, so they take turns.
        _ = folder.lock();
    }
    let mut partial = path.as_os_str().to_owned();
    partial.push(".part");
    let partial = PathBuf::from(partial);
    _ = fs::remove_file(&partial);
    let file = File::create_new(&partial)?;
    if let Err(error) = fill(file, path, bytes).and_then(|()| fs::rename(&partial, path)) {
        _ = fs::remove_file(&partial);
        return Err(error);
    }
    // The new name survives a power cut only once the folder is on the disk. The file is in place, so
    // a file system that cannot do this is no reason to report a failure.
    if let Some(folder) = &folder {
        _ = folder.sync_all();
    }
    Ok(())
}

/// Gives `file` the bytes, and the permissions of the file that it will replace.
fn fill(mut file: File, replaced: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Ok(old) = fs::metadata(replaced) {
        _ = file.set_permissions(old.permissions());
    }
    file.write_all(bytes)?;
    file.sync_all()
}
