//! Tests in headless Chromium: `cargo test -p netcore-tests --features chromium --test chromium`.

mod arena;
mod browser;
mod driving;
mod joining;
mod running;
