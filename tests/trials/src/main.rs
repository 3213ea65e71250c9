//! Tries the game `arena` on real sockets, by the real clock. `docs/reference/reliability.md` has the results.
//!
//! Each trial starts its own server, on loopback or in a network namespace that it made, and sends
//! to nothing else.

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    netcore_trials::run()
}

#[cfg(not(target_os = "linux"))]
fn main() -> Result<(), &'static str> {
    Err("the trials need Linux, for its network namespaces and its limit on memory")
}
