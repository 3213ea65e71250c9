//! The built-in transport of a web page: a client over the browser's WebTransport.
//!
//! - `session`: opens the session, and collects what it brings between frames.
//! - `websocket` and `socket`: the other transport, for where UDP is blocked.
//! - `permission`: the browser's permission to reach the local network.
//! - `frames`: paces the game's loop, also in a hidden tab.
//! - `bindings`: the browser's API.

mod bindings;
mod frames;
mod permission;
mod session;
mod socket;
mod websocket;

use std::sync::Arc;
use std::time::Duration;

use js_sys::futures::spawn_local;
use js_sys::{Promise, Uint8Array};
use netcore_runtime::url::Url;

use self::bindings::{WebTransport, Writer, object, within};
pub use self::frames::Frames;
use self::session::{Inbox, OUTBOX_LIMIT};
pub(crate) use self::websocket::PageWebSocket;
use super::check_is_connectable;
use super::webtransport::halves::Splitter;
use super::webtransport::{code, farewell};
use super::{
    MAX_DATAGRAM_LEN, Network, NetworkPath, PeerId, StartError, Transport, TransportEvent,
};

const SERVER: PeerId = PeerId::new(0);
/// Longer than a native client's, as a browser holds back a page whose last tries have failed.
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// How many milliseconds queued datagrams may hold up a close.
const DRAIN_LIMIT: u32 = 1000;
/// What every browser carries, for one that does not say.
const SAFE_DATAGRAM_LEN: u32 = 1024;

/// Makes transports that give up on reaching a server after `timeout`.
pub(crate) struct Page {
    pub(crate) timeout: Duration,
}

impl Network for Page {
    fn listen(&mut self, _: &str) -> Result<Box<dyn Transport>, StartError> {
        Err(StartError::PageCannotListen)
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        if let Some(name) = url.network() {
            return Err(StartError::UnknownNetwork(name.into()));
        }
        check_is_connectable(url)?;
        let session = session::dial(url)?;
        let inbox = Inbox::default();
        let timeout = self.timeout.min(HANDSHAKE_LIMIT);
        spawn_local(session::follow(session.clone(), url.clone(), timeout, inbox.clone()));
        Ok(Box::new(PageTransport {
            session: Some(session),
            inbox,
            outbox: None,
            splitter: Splitter::default(),
            unsent: Arc::new(()),
        }))
    }
}

struct PageTransport {
    /// `None` once either side has closed.
    session: Option<WebTransport>,
    inbox: Inbox,
    /// `None` unless the session is up.
    outbox: Option<PageOutbox>,
    splitter: Splitter,
    /// Each write that the browser has not finished holds a clone.
    unsent: Arc<()>,
}

struct PageOutbox {
    writer: Writer,
    /// A close waits for this, so that it does not overtake the datagrams.
    latest_write: Option<Promise>,
}

impl Transport for PageTransport {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        let events = std::mem::take(&mut *self.inbox.events());
        if self.session.is_none() {
            return;
        }
        if let Some(writer) = events.writer {
            self.outbox = Some(PageOutbox { writer, latest_write: None });
            handle(TransportEvent::Connected(SERVER));
        }
        for datagram in &events.datagrams {
            handle(TransportEvent::Datagram(SERVER, datagram));
        }
        match events.ending {
            None => return,
            Some(Ok(farewell)) => handle(TransportEvent::Closed(SERVER, &farewell)),
            Some(Err(error)) => handle(TransportEvent::Failed(SERVER, error)),
        }
        self.close(SERVER, &[]);
    }

    fn room(&self, peer: PeerId) -> usize {
        let is_open = peer == SERVER && self.outbox.is_some();
        if is_open { OUTBOX_LIMIT.saturating_sub(Arc::strong_count(&self.unsent) - 1) } else { 0 }
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        if self.room(peer) == 0 || datagram.len() > MAX_DATAGRAM_LEN {
            return;
        }
        let Some(session) = &self.session else { return };
        let Some(outbox) = &mut self.outbox else { return };
        let limit = session.datagrams().max_len().unwrap_or(SAFE_DATAGRAM_LEN);
        for piece in self.splitter.split(&[], datagram, limit as usize) {
            let written = outbox.writer.write(&Uint8Array::from(&piece[..]));
            outbox.latest_write = Some(written.clone());
            let written = written.into_future();
            let unsent = self.unsent.clone();
            spawn_local(async move {
                // A failure shows as the session's end.
                _ = written.await;
                drop(unsent);
            });
        }
    }

    fn flush(&mut self) {}

    fn peer_path(&self, _: PeerId) -> Option<NetworkPath> {
        Some(NetworkPath::direct("webtransport"))
    }

    fn close(&mut self, _: PeerId, farewell: &[u8]) {
        let Some(session) = self.session.take() else { return };
        let latest = self.outbox.take().and_then(|outbox| outbox.latest_write);
        let reason = farewell::to_reason(farewell);
        spawn_local(async move {
            if let Some(latest) = latest {
                _ = within(DRAIN_LIMIT, &latest).await;
            }
            let info = object([("closeCode", code::FAREWELL.into()), ("reason", reason.into())]);
            _ = session.close(&info);
        });
    }
}

impl Drop for PageTransport {
    fn drop(&mut self) {
        self.close(SERVER, &[]);
    }
}
