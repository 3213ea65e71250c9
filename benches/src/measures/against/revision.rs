//! Builds these benchmarks against netcore as it was at a git revision.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::output_of;
use crate::{Result, cargo};

/// This package's features, each with a path that a revision has if it can build that feature.
const FEATURES: [(&str, &str); 3] = [
    ("patches", "netcore-runtime/src/replication/builds"),
    ("snapshots", "netcore/src/snapshot"),
    ("traces", "netcore/src/sim/trace"),
];

const BENCHES: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) struct Revision {
    /// As it was asked for.
    pub(super) name: String,
    pub(super) program: PathBuf,
}

impl Revision {
    /// The sources and the build are kept in `target/against`, so that only the first time is slow.
    pub(crate) fn build(name: &str) -> Result<Self> {
        let repository = Path::new(BENCHES).join("..");
        let mut resolve = Command::new("git");
        resolve.current_dir(&repository).args(["rev-parse", "--verify", "--quiet"]);
        resolve.args(["--end-of-options", &format!("{name}^{{commit}}")]);
        let commit = output_of(&mut resolve)
            .map_err(|_| format!("git knows no revision `{name}`; give a commit, tag or branch"))?;

        let root = repository.join("target/against").join(commit.trim());
        if !root.exists() {
            unpack(&repository, commit.trim(), &root)?;
        }
        for part in ["Cargo.toml", "src", "harness"] {
            mirror(&Path::new(BENCHES).join(part), &root.join("benches").join(part))?;
        }

        // Not `--locked`, as today's benchmarks may need crates that the revision's did not.
        let mut build = cargo::build_command(!cfg!(debug_assertions));
        build.current_dir(&root).args(["--package=netcore-benches", "--target-dir=target"]);
        build.arg("--no-default-features");
        for (feature, source) in FEATURES {
            if root.join(source).exists() {
                build.args(["--features", feature]);
            }
        }
        let program = cargo::artifacts(build, name)?.remove("netcore-benches");
        Ok(Self { name: name.into(), program: program.ok_or("cargo built no benchmarks")? })
    }
}

/// The folder gets its name last, so that an interrupted run leaves none that looks complete.
fn unpack(repository: &Path, commit: &str, root: &Path) -> Result<()> {
    let unfinished = root.with_extension("unfinished");
    fs::create_dir_all(&unfinished)?;
    let archive = unfinished.join("sources.tar");
    let mut git = Command::new("git");
    output_of(git.current_dir(repository).args(["archive", commit, "--output"]).arg(&archive))?;
    output_of(Command::new("tar").current_dir(&unfinished).args(["-xf", "sources.tar"]))?;
    fs::remove_file(archive)?;
    Ok(fs::rename(unfinished, root)?)
}

/// Makes `to` a copy of `from`. Equal files are left alone, so that cargo does not build them again.
fn mirror(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        let content = fs::read(from)?;
        if !fs::read(to).is_ok_and(|old| old == content) {
            fs::write(to, content)?;
        }
        return Ok(());
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(to)? {
        let entry = entry?;
        match (from.join(entry.file_name()).exists(), entry.file_type()?.is_dir()) {
            (true, _) => {}
            (false, true) => fs::remove_dir_all(entry.path())?,
            (false, false) => fs::remove_file(entry.path())?,
        }
    }
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        mirror(&entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}
