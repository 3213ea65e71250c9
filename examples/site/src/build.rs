//! From a package to a wasm module and the JavaScript that loads it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

/// What a build is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Quick to build.
    Debug,
    /// Quick to load and to run.
    Release,
}

/// Why a site could not be built.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The toolchain cannot build for browsers.
    #[error(
        "Rust's target for browsers is missing. Get it with\n\n    rustup target add {TARGET}\n\n\
         or set WASM_RUST_BIN to the `bin` folder of a toolchain that has it"
    )]
    NoTarget,
    /// The compiler has printed why.
    #[error("{0} did not build for {TARGET}; see the errors above")]
    Compile(String),
    /// wasm-bindgen refused the module.
    #[error("cannot make the module's JavaScript: {0}")]
    Bind(String),
    /// A tool did not start, or a file could not be written.
    #[error("cannot run the toolchain or write its output: {0}")]
    Io(#[from] io::Error),
}

fn tool(name: &str) -> io::Result<Command> {
    let mut command = Command::new(name);
    if let Some(first) = env::var_os("WASM_RUST_BIN") {
        let rest = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([first.into()].into_iter().chain(env::split_paths(&rest)));
        command.env("PATH", path.map_err(io::Error::other)?);
    }
    Ok(command)
}

/// Returns the folder of the result.
pub(crate) fn build(package: &str, profile: Profile) -> Result<PathBuf, BuildError> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let workspace = workspace.ok_or(io::Error::from(io::ErrorKind::NotFound))?;
    let libraries =
        tool("rustc")?.args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if !Path::new(String::from_utf8_lossy(&libraries.stdout).trim()).is_dir() {
        return Err(BuildError::NoTarget);
    }

    let target_dir = workspace.join("target").join("web");
    let profile = if profile == Profile::Release { "web-release" } else { "web" };
    let mut cargo = tool("cargo")?;
    cargo.current_dir(workspace).args(["rustc", "--package", package, "--lib", "--locked"]);
    cargo.args(["--crate-type", "cdylib", "--target", TARGET, "--profile", profile]);
    if !cargo.arg("--target-dir").arg(&target_dir).status()?.success() {
        return Err(BuildError::Compile(package.into()));
    }

    let module = target_dir.join(TARGET).join(profile).join(package.replace('-', "_") + ".wasm");
    let folder = target_dir.join("sites").join(package);
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("game").typescript(false).omit_default_module_path(false);
    let bound = bindgen.web(true).and_then(|bindgen| bindgen.generate(&folder));
    bound.map_err(|error| BuildError::Bind(format!("{error:#}")))?;
    Ok(folder)
}
