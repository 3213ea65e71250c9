//! A client that logs in as anyone does, then misbehaves, and comes back whenever it is thrown out.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use arena_game::pilot;
use bytes::Bytes;
use netcore::prelude::*;
use netcore::transport::{MAX_DATAGRAM_LEN, PeerId, Transport, TransportError, TransportEvent};
use quinn_proto::{ConnectionError, Event, VarInt};

use super::link::{Dialer, Link};
use crate::Result;
use crate::squad::game;

const SERVER: PeerId = PeerId::new(0);
/// In each turn: the flooder's calls, and the packets of the flooder and of the garbler.
const BURST: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Vice {
    /// Calls an RPC without a pause, and sends each packet many times.
    Flood,
    /// Sends random bytes in place of packets.
    Garbage,
    /// Keeps talking, but hears nothing, so it acknowledges nothing.
    Deafness,
}

pub(super) struct Intruder {
    vice: Vice,
    dialer: Dialer,
    game: Game,
    visit: Option<(GameInstance, Arc<AtomicBool>)>,
    last_turn: Instant,
    logins: u32,
    packets: Arc<AtomicU64>,
    endings: BTreeMap<String, u32>,
}

impl Intruder {
    pub(super) fn new(vice: Vice, dialer: Dialer) -> Self {
        // It puts no limit on itself, and waits for the server to end the connection.
        let game = game().bandwidth(None).timeout(Duration::from_secs(3600));
        Self {
            vice,
            dialer,
            game,
            visit: None,
            last_turn: Instant::now(),
            logins: 0,
            packets: Arc::default(),
            endings: BTreeMap::new(),
        }
    }

    pub(super) fn turn(&mut self) -> Result {
        let (client, is_in) = match &mut self.visit {
            Some(visit) => visit,
            None => {
                let is_in = Arc::<AtomicBool>::default();
                let transport = Tampering {
                    link: self.dialer.dial(self.vice as u16 + 1)?,
                    vice: self.vice,
                    is_in: is_in.clone(),
                    packets: self.packets.clone(),
                    dice: fastrand::Rng::with_seed(self.logins.into()),
                };
                self.visit.insert((GameInstance::connect_over(self.game.clone(), transport), is_in))
            }
        };
        if client.is_connected() {
            self.logins += u32::from(!is_in.swap(true, Relaxed));
            let calls = if self.vice == Vice::Flood { BURST } else { 0 };
            for _ in 0..calls {
                pilot::set_ready(client.world(), true);
            }
        }
        client.tick(std::mem::replace(&mut self.last_turn, Instant::now()).elapsed());
        if let Some(reason) = client.disconnect_reason() {
            *self.endings.entry(format!("{reason:?}")).or_default() += 1;
            self.visit = None;
        }
        Ok(())
    }

    pub(super) fn has_logged_in(&self) -> bool {
        self.logins > 0
    }
}

impl fmt::Display for Intruder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let packets = self.packets.load(Relaxed);
        write!(f, "{:?}: {} logins, {packets} packets", self.vice, self.logins)?;
        self.endings.iter().try_for_each(|(reason, count)| write!(f, "; {count} × {reason}"))
    }
}

struct Tampering {
    link: Link,
    vice: Vice,
    is_in: Arc<AtomicBool>,
    packets: Arc<AtomicU64>,
    dice: fastrand::Rng,
}

impl Tampering {
    fn vice(&self) -> Option<Vice> {
        self.is_in.load(Relaxed).then_some(self.vice)
    }

    fn post(&mut self, datagram: Bytes) {
        _ = self.link.connection.datagrams().send(datagram, true);
        self.flush();
    }
}

impl Transport for Tampering {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        while let Some(packet) = self.link.read() {
            self.link.take_in(&packet);
        }
        while let Some(event) = self.link.connection.poll() {
            match event {
                Event::Connected => handle(TransportEvent::Connected(SERVER)),
                Event::ConnectionLost { reason: ConnectionError::ApplicationClosed(close) } => {
                    return handle(TransportEvent::Closed(SERVER, &close.reason));
                }
                Event::ConnectionLost { reason } => {
                    let error = TransportError::Other(reason.to_string());
                    return handle(TransportEvent::Failed(SERVER, error));
                }
                _ => {}
            }
        }
        while let Some(datagram) = self.link.connection.datagrams().recv() {
            if self.vice() != Some(Vice::Deafness) {
                handle(TransportEvent::Datagram(SERVER, &datagram));
            }
        }
        if self.vice() == Some(Vice::Garbage) {
            for _ in 0..BURST {
                let mut noise = vec![0; self.dice.usize(1..=MAX_DATAGRAM_LEN)];
                self.dice.fill(&mut noise);
                self.post(noise.into());
            }
        }
        self.flush();
    }

    fn room(&self, _: PeerId) -> usize {
        BURST
    }

    fn send(&mut self, _: PeerId, datagram: &[u8]) {
        let copies = if self.vice() == Some(Vice::Flood) { BURST } else { 1 };
        let datagram = Bytes::copy_from_slice(datagram);
        for _ in 0..copies {
            self.post(datagram.clone());
        }
    }

    fn flush(&mut self) {
        self.packets.fetch_add(self.link.transmit(), Relaxed);
    }

    fn close(&mut self, _: PeerId, farewell: &[u8]) {
        let farewell = Bytes::copy_from_slice(farewell);
        self.link.connection.close(Instant::now(), VarInt::from_u32(0), farewell);
        self.flush();
    }
}
