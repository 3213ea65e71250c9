//! Drops the transports that a running game is done with.
//!
//! A transport's `drop` may wait for its last packets to leave. That must not hold up a frame.

use std::thread::{Builder, JoinHandle};

use super::listener::Listener;

#[derive(Default)]
pub(super) struct Disposal {
    threads: Vec<JoinHandle<()>>,
}

impl Disposal {
    pub(super) fn dispose_of(&mut self, listeners: Vec<Listener>) {
        if listeners.is_empty() {
            return;
        }
        self.threads.retain(|thread| !thread.is_finished());
        // Where there are no threads, the closure is dropped here, and the transports with it.
        let thread = Builder::new().name("netcore-closing".into()).spawn(move || drop(listeners));
        self.threads.extend(thread.ok());
    }

    /// Returns once every transport is gone, and its address is free.
    pub(super) fn wait(&mut self) {
        for thread in self.threads.drain(..) {
            // A panic in a transport's `drop` has been printed already.
            _ = thread.join();
        }
    }
}

impl Drop for Disposal {
    fn drop(&mut self) {
        self.wait();
    }
}
