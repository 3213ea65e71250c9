//! Tests in headless Chromium: `cargo test -p netcore-tests --features chromium --test chromium`.

mod arena;
mod browser;
mod driving;
mod inspector;
mod joining;
mod live_village;
mod old_data;
mod running;
mod websocket;
mod yard;
