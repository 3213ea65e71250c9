//! Native instances that tick by themselves, while a test waits for the browser.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use netcore::GameInstance;

const FRAME: Duration = Duration::from_millis(15);

pub(crate) struct Running(Arc<Mutex<GameInstance>>);

impl Running {
    pub(crate) fn new(instance: GameInstance) -> Self {
        let instance = Arc::new(Mutex::new(instance));
        let weak = Arc::downgrade(&instance);
        thread::spawn(move || {
            let mut last = Instant::now();
            while let Some(instance) = weak.upgrade() {
                let dt = std::mem::replace(&mut last, Instant::now()).elapsed();
                instance.lock().unwrap().tick(dt);
                drop(instance);
                thread::sleep(FRAME);
            }
        });
        Self(instance)
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut GameInstance) -> R) -> R {
        work(&mut self.0.lock().unwrap())
    }

    pub(crate) fn url(&self) -> String {
        self.with(|server| server.join_url().unwrap())
    }

    #[track_caller]
    pub(crate) fn wait_until(&self, mut is_done: impl FnMut(&mut GameInstance) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !self.with(&mut is_done) {
            assert!(Instant::now() < deadline, "waited in vain for a native instance");
            thread::sleep(FRAME);
        }
    }
}
