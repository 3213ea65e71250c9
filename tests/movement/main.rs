//! The server's clock, interpolation, prediction and lag compensation, through the public API.

#[path = "../behaviour/links.rs"]
mod links;

mod clock;

fn ms(millis: u64) -> std::time::Duration {
    std::time::Duration::from_millis(millis)
}
