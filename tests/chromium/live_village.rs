//! A village that runs on a thread of its own, while a test waits for the browser.

use std::sync::mpsc::{Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use netcore::prelude::*;
use netcore_tests::village::{Hero, Village};

use crate::browser::Browser;

type Order = Box<dyn FnOnce(&mut Village) + Send>;

pub(crate) struct LiveVillage {
    pub(crate) url: String,
    pub(crate) heroes: [NetRef<Hero>; 2],
    orders: Sender<Order>,
    thread: JoinHandle<()>,
}

impl LiveVillage {
    pub(crate) fn start(trees: u32) -> Self {
        let (orders, inbox) = channel::<Order>();
        let (reply, started) = channel();
        let thread = thread::spawn(move || {
            let mut village = Village::new();
            village.plant(trees);
            reply.send((village.sim.inspector().unwrap().url(), village.heroes)).unwrap();
            loop {
                village.sim.step();
                match inbox.recv_timeout(Duration::from_millis(5)) {
                    Ok(order) => order(&mut village),
                    Err(std::sync::mpsc::RecvTimeoutError::Timeout) => {}
                    Err(_) => return,
                }
            }
        });
        let (url, heroes) = started.recv().unwrap();
        Self { url, heroes, orders, thread }
    }

    pub(crate) fn open(&self, fragment: &str) -> Browser {
        let browser = Browser::start();
        browser.open(&format!("{}#{fragment}", self.url));
        browser
    }

    pub(crate) fn order(&self, order: impl FnOnce(&mut Village) + Send + 'static) {
        self.orders.send(Box::new(order)).unwrap();
    }

    pub(crate) fn stop(self) {
        drop(self.orders);
        self.thread.join().unwrap();
    }
}
