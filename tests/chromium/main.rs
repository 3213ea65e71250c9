//! Tests in headless Chromium: `cargo test -p netcore-tests --features chromium --test chromium`.

mod browser;
mod driving;
