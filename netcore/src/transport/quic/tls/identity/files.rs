//! Reads and makes the small files that hold keys and certificates.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use super::IdentityError;

const MAX_BYTES: u64 = 1 << 20;

/// The text of a file, as UTF-8.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, IdentityError> {
    let read = || {
        // The kind is checked first, as opening a pipe would block.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() || metadata.len() > MAX_BYTES {
            return Err(io::Error::other("it is not a plain file of at most 1 MiB"));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned().into_bytes())
    };
    read().map_err(|cause| IdentityError::Read { path: path.into(), cause })
}

/// Makes a file for its owner alone, unless another process is first. Nobody sees it half written.
pub(super) fn create(path: &Path, secret: &[u8]) -> io::Result<()> {
    let number = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    let draft = path.with_file_name(format!(".netcore-{number:016x}.tmp"));
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(&draft)?;
    let written = file.write_all(secret).and_then(|()| file.sync_all());
    drop(file);
    // Unlike a rename, a link never replaces what is there.
    let linked = written.and_then(|()| fs::hard_link(&draft, path));
    let _ = fs::remove_file(&draft);
    // Syncing the folder makes the name survive a power cut. Not every system can open a folder.
    let _ = File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
    match linked {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        linked => linked,
    }
}
