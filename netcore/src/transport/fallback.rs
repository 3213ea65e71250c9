//! A client that tries a second way to its server when the first gets no answer.

use std::time::Duration;

use web_time::Instant;

use super::{NetworkPath, PeerId, StartError, Transport, TransportError, TransportEvent};

/// How long the first way is tried alone. QUIC sends its first packet four times in this.
const HEAD_START: Duration = Duration::from_millis(1500);

type Dial = Box<dyn FnOnce() -> Result<Box<dyn Transport>, StartError> + Send>;

enum Attempt {
    NotStarted(Dial),
    Trying(Box<dyn Transport>),
    Failed(TransportError),
    /// It could not start, or the other has won.
    Over,
}

impl Attempt {
    /// Returns the transport once it has connected. Its events from then on go to `handle`.
    fn poll(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) -> Option<Box<dyn Transport>> {
        let Self::Trying(transport) = self else { return None };
        let mut is_connected = false;
        let mut failure = None;
        transport.receive(&mut |event| match event {
            TransportEvent::Failed(_, error) if !is_connected => failure = Some(error),
            event => {
                is_connected = true;
                handle(event);
            }
        });
        if let Some(error) = failure {
            *self = Self::Failed(error);
        }
        match is_connected.then(|| std::mem::replace(self, Self::Over))? {
            Self::Trying(transport) => Some(transport),
            _ => None,
        }
    }
}

/// The first way goes on being tried beside the second, and whichever connects is kept.
pub(crate) struct Fallback {
    first: Attempt,
    second: Attempt,
    started: Instant,
    winner: Option<Box<dyn Transport>>,
}

impl Fallback {
    pub(crate) fn new(first: Box<dyn Transport>, second: Dial) -> Self {
        Self {
            first: Attempt::Trying(first),
            second: Attempt::NotStarted(second),
            started: Instant::now(),
            winner: None,
        }
    }

    fn start_second_if_due(&mut self) {
        let is_due = match self.first {
            Attempt::Failed(TransportError::Unreachable { .. }) => true,
            Attempt::Trying(_) => self.started.elapsed() >= HEAD_START,
            _ => false,
        };
        self.second = match std::mem::replace(&mut self.second, Attempt::Over) {
            Attempt::NotStarted(dial) if is_due => {
                tracing::debug!("no answer over UDP; trying WebSocket");
                dial().map_or(Attempt::Over, Attempt::Trying)
            }
            other => other,
        };
    }

    /// Why there will be no connection, once that is certain. The second way never decides alone, as
    /// its port may be another program's.
    fn failure(&self) -> Option<TransportError> {
        let Attempt::Failed(first) = &self.first else { return None };
        let TransportError::Unreachable { address, cause } = first else {
            return Some(first.clone());
        };
        match &self.second {
            Attempt::NotStarted(_) | Attempt::Trying(_) => None,
            Attempt::Failed(TransportError::Unreachable { cause: other, .. }) => {
                let cause = format!("{cause}, and {other}");
                Some(TransportError::Unreachable { address: address.clone(), cause })
            }
            Attempt::Failed(second) => Some(second.clone()),
            Attempt::Over => Some(first.clone()),
        }
    }
}

impl Transport for Fallback {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        if let Some(winner) = &mut self.winner {
            return winner.receive(handle);
        }
        self.winner = self.first.poll(handle).or_else(|| self.second.poll(handle));
        if self.winner.is_none() {
            self.start_second_if_due();
            let Some(error) = self.failure() else { return };
            handle(TransportEvent::Failed(PeerId::new(0), error));
        }
        self.first = Attempt::Over;
        self.second = Attempt::Over;
    }

    fn room(&self, peer: PeerId) -> usize {
        self.winner.as_ref().map_or(0, |winner| winner.room(peer))
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        if let Some(winner) = &mut self.winner {
            winner.send(peer, datagram);
        }
    }

    fn flush(&mut self) {
        if let Some(winner) = &mut self.winner {
            winner.flush();
        }
    }

    fn close(&mut self, peer: PeerId, farewell: &[u8]) {
        if let Some(winner) = &mut self.winner {
            winner.close(peer, farewell);
        }
    }

    fn peer_path(&self, peer: PeerId) -> Option<NetworkPath> {
        self.winner.as_ref()?.peer_path(peer)
    }
}
