//! Handshakes that prove their address, make the server do its cryptography, and then fall silent.
//! Each comes from another address, so that the limits for one address do not help the server.

use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, Instant};

use super::link::{Dialer, Link};
use crate::Result;

/// How long the server waits for a handshake. Then another takes its place.
const HANGS_FOR: Duration = Duration::from_secs(5);
/// Started in one turn, so that the other attackers get theirs.
const BATCH: usize = 16;
/// The lower addresses are the other attackers'.
const HOSTS: std::ops::Range<u16> = 256..u16::MAX;

pub(super) struct Handshakes {
    dialer: Dialer,
    wanted: usize,
    /// The oldest first. One has its link until the server has begun its part.
    open: VecDeque<(Instant, Option<Link>)>,
    started: usize,
    begun: usize,
    most_begun_at_once: usize,
}

impl Handshakes {
    pub(super) fn new(dialer: Dialer, wanted: usize) -> Self {
        Self { dialer, wanted, open: VecDeque::new(), started: 0, begun: 0, most_begun_at_once: 0 }
    }

    pub(super) fn turn(&mut self) -> Result {
        while self.open.front().is_some_and(|(since, _)| since.elapsed() > HANGS_FOR) {
            self.open.pop_front();
        }
        for _ in 0..BATCH.min(self.wanted - self.open.len()) {
            let host = HOSTS.start + (self.started % HOSTS.len()) as u16;
            self.open.push_back((Instant::now(), Some(self.dialer.dial(host)?)));
            self.started += 1;
        }
        for (_, link) in &mut self.open {
            self.begun += usize::from(link.take_if(is_begun).is_some());
        }
        let begun = self.open.iter().filter(|(_, link)| link.is_none()).count();
        self.most_begun_at_once = self.most_begun_at_once.max(begun);
        Ok(())
    }
}

/// Goes on, as an honest client would, until the server sends its half of the handshake.
fn is_begun(link: &mut Link) -> bool {
    while let Some(packet) = link.read() {
        // A Retry or a refusal is short.
        if packet.len() > 500 {
            return true;
        }
        link.take_in(&packet);
    }
    link.transmit();
    false
}

impl fmt::Display for Handshakes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wanted, started, begun, most_begun_at_once, .. } = self;
        write!(
            f,
            "Handshakes: {started} left hanging, {wanted} at a time; \
             the server took up {begun}, and {most_begun_at_once} at once"
        )
    }
}
