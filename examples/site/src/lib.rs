//! Builds a package of this workspace for browsers, and serves it on loopback.
//!
//! It does what `cargo build` and the `wasm-bindgen` command do, with that command's library at the
//! version in `Cargo.lock`, so there is nothing to install but the wasm32 target.

mod build;
mod serve;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

pub use build::{BuildError, Profile};

/// A folder of static files: `index.html`, `game.js` and `game_bg.wasm`.
#[derive(Debug)]
pub struct Site {
    folder: PathBuf,
}

impl Site {
    /// Builds a package's library. `page` should import `./game.js`.
    ///
    /// `WASM_RUST_BIN` may name the folder of another `cargo` and `rustc` to build with.
    ///
    /// # Errors
    /// If the wasm32 target is missing, or the package does not build.
    pub fn build(package: &str, profile: Profile, page: &str) -> Result<Self, BuildError> {
        let folder = build::build(package, profile)?;
        fs::write(folder.join("index.html"), page)?;
        Ok(Self { folder })
    }

    /// Where the files are, for any other web server.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Serves the files on a port of 127.0.0.1 until the process ends, and returns their origin.
    ///
    /// # Errors
    /// If the port is in use.
    pub fn serve(&self, port: u16) -> io::Result<String> {
        serve::start(&self.folder, port)
    }
}
