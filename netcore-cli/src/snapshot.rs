//! `netcore snapshot`: prints a snapshot.

use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use netcore::snapshot::Snapshot;

use crate::Result;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A file from `Snapshot::write_file` or `SnapshotFiles::save`
    file: PathBuf,
}

pub(crate) fn run(Arguments { file }: Arguments) -> Result {
    let snapshot =
        Snapshot::read_file(&file).map_err(|error| format!("{}: {error}", file.display()))?;
    let mut out = BufWriter::new(stdout().lock());
    snapshot.write_json(&mut out)?;
    Ok(out.flush()?)
}
