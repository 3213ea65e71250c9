//! A page's connection over WebSocket, from socket to socket. `framing` says why there are several.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use js_sys::futures::spawn_local;
use netcore_runtime::url::{ServerKey, Url};
use web_time::Instant;

use super::permission::{LocalAccess, local_access};
use super::session::{SessionEnding, TIME_TO_ANSWER};
use super::socket::PageSocket;
use super::{HANDSHAKE_LIMIT, SERVER};
use crate::transport::framing::{BATCH_DATAGRAMS, Frame, NETWORK_PATH, broken, stall_after};
use crate::transport::{
    MAX_DATAGRAM_LEN, Network, NetworkPath, PeerId, StartError, Transport, TransportError,
    TransportEvent, check_is_connectable, unreachable,
};

/// The least time that a new socket gets to take over. A page cannot see how far its handshake has
/// come, and a browser opens only one at a time to a host.
const LEAST_PATIENCE: Duration = Duration::from_millis(300);

/// Makes transports that give up on a server after `timeout` of silence.
#[derive(Clone)]
pub(crate) struct PageWebSocket {
    pub(crate) timeout: Duration,
}

impl Network for PageWebSocket {
    fn listen(&mut self, _: &str) -> Result<Box<dyn Transport>, StartError> {
        Err(StartError::PageCannotListen)
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        check_is_connectable(url)?;
        // Over WebTransport a page insists on such a key. It must not settle for less here.
        if let Some(ServerKey::Public(_)) = url.key() {
            return Err(StartError::NoAuthority(url.authority()));
        }
        let is_player_asked = Arc::new(AtomicBool::new(false));
        let answer = is_player_asked.clone();
        let host = url.host().to_owned();
        spawn_local(async move {
            answer.store(local_access(&host).await == LocalAccess::Undecided, Ordering::Relaxed);
        });
        Ok(Box::new(PageConnection {
            url: url.clone(),
            timeout: self.timeout,
            socket: Some(PageSocket::open(url, None)?),
            successor: None,
            is_connected: false,
            was_stalled: false,
            is_player_asked,
            room: 0,
            staged: Vec::new(),
        }))
    }
}

struct PageConnection {
    url: Url,
    timeout: Duration,
    /// `None` once either side has closed.
    socket: Option<PageSocket>,
    /// A socket that is to take the place of a stalled one.
    successor: Option<PageSocket>,
    is_connected: bool,
    /// After a long frame, messages may wait behind the next one. So one silent frame proves nothing.
    was_stalled: bool,
    /// The browser may be asking the player about the local network.
    is_player_asked: Arc<AtomicBool>,
    /// As of the last `receive`, less what has been sent since.
    room: usize,
    staged: Vec<Vec<u8>>,
}

impl PageConnection {
    /// Why the first socket has not been welcomed, once it is clear that it will not be.
    fn failure_to_connect(&self, socket: &PageSocket) -> Option<TransportError> {
        let state = socket.state();
        let is_asked = self.is_player_asked.load(Ordering::Relaxed);
        let limit = if is_asked { TIME_TO_ANSWER } else { self.timeout.min(HANDSHAKE_LIMIT) };
        let cause = match state.is_broken {
            // Browsers hide the cause, so that pages cannot probe the network.
            true => {
                "the browser opened no WebSocket, as is also so if it does not trust the certificate"
            }
            false if state.last_heard.elapsed() >= limit => {
                "over WebSocket, no answer came in time"
            }
            false => return None,
        };
        Some(unreachable(&self.url, cause.into()))
    }

    /// Replaces a socket that has stalled or broken. Returns how the connection ends, if it does.
    fn keep_alive(&mut self) -> Option<SessionEnding> {
        let state = self.socket.as_ref()?.state();
        let silence = state.last_heard.elapsed();
        let round_trip = state.window.round_trip();
        let is_broken = state.is_broken;
        let ticket = state.ticket;
        drop(state);
        let is_stalled = is_broken || silence >= stall_after(round_trip);
        let is_certain = std::mem::replace(&mut self.was_stalled, is_stalled) && is_stalled;

        if let Some(successor) = &self.successor {
            let mut state = successor.state();
            if state.ticket.is_some() {
                drop(state);
                self.socket = self.successor.take();
                self.was_stalled = false;
                return None;
            }
            if state.ending.is_some() {
                return state.ending.take();
            }
            if state.is_broken && is_broken {
                return Some(Err(broken()));
            }
            let patience = (LEAST_PATIENCE + 5 * round_trip).max(silence / 8);
            if state.last_heard.elapsed() >= patience {
                drop(state);
                self.successor = None;
            }
        }
        if is_certain && silence >= self.timeout {
            return Some(Err(TransportError::TimedOut));
        }
        if is_certain && self.successor.is_none() {
            self.successor = PageSocket::open(&self.url, ticket).ok();
        }
        None
    }
}

impl Transport for PageConnection {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        let Some(socket) = &self.socket else { return };
        if !self.is_connected && socket.state().ticket.is_some() {
            self.is_connected = true;
            handle(TransportEvent::Connected(SERVER));
        }
        let datagrams = std::mem::take(&mut socket.state().datagrams);
        for datagram in datagrams.iter().filter(|_| self.is_connected) {
            handle(TransportEvent::Datagram(SERVER, datagram));
        }
        let told = socket.state().ending.clone();
        let ending = match told {
            Some(ending) => Some(ending),
            None if self.is_connected => self.keep_alive(),
            None => self.failure_to_connect(socket).map(Err),
        };
        let state = self.socket.as_ref().map(PageSocket::state).filter(|state| !state.is_broken);
        self.room = state.map_or(0, |state| state.window.room(Instant::now()));
        match ending {
            None => return,
            Some(Ok(farewell)) => handle(TransportEvent::Closed(SERVER, &farewell)),
            Some(Err(error)) => handle(TransportEvent::Failed(SERVER, error)),
        }
        self.close(SERVER, &[]);
    }

    fn room(&self, peer: PeerId) -> usize {
        if peer == SERVER && self.is_connected { self.room } else { 0 }
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        if self.room(peer) > 0 && datagram.len() <= MAX_DATAGRAM_LEN {
            self.room -= 1;
            self.staged.push(datagram.to_vec());
        }
    }

    fn flush(&mut self) {
        let staged = std::mem::take(&mut self.staged);
        let Some(mut state) = self.socket.as_ref().map(PageSocket::state) else { return };
        for batch in staged.chunks(BATCH_DATAGRAMS) {
            state.window.on_sent(Instant::now(), batch.len());
            state.send(&Frame::Batch(batch.iter().map(Vec::as_slice).collect()));
        }
    }

    fn close(&mut self, _: PeerId, farewell: &[u8]) {
        self.flush();
        self.successor = None;
        if let Some(socket) = self.socket.take().filter(|_| self.is_connected) {
            socket.close(farewell);
        }
        self.is_connected = false;
    }

    fn peer_path(&self, _: PeerId) -> Option<NetworkPath> {
        Some(NETWORK_PATH)
    }
}

impl Drop for PageConnection {
    fn drop(&mut self) {
        self.close(SERVER, &[]);
    }
}
