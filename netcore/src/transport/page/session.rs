//! Opens a WebTransport session, and collects what it brings between two frames.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use js_sys::{Array, Uint8Array};
use netcore_runtime::url::Url;
use sha2::{Digest, Sha256};
use wasm_bindgen::{JsCast, JsValue};
use web_time::SystemTime;

use super::bindings::{Reader, WebTransport, Writer, get, message, object, set, within};
use super::frames::start_overdue_frames;
use super::permission::{LocalAccess, local_access};
use crate::transport::webtransport::certificate::Week;
use crate::transport::webtransport::halves::Joiner;
use crate::transport::webtransport::{PATH, code, farewell};
use crate::transport::{StartError, TransportError};

/// Datagrams that may wait for the game. Later ones are dropped.
pub(super) const INBOX_LIMIT: usize = 2048;
/// Datagrams that may wait for the browser to send them.
pub(super) const OUTBOX_LIMIT: usize = 256;
/// How long a player has to answer the browser's question about the local network.
pub(super) const TIME_TO_ANSWER: Duration = Duration::from_secs(60);

/// The peer's farewell, or why the link failed.
pub(super) type SessionEnding = Result<Vec<u8>, TransportError>;

/// What has happened since the game last called `receive`.
#[derive(Default)]
pub(super) struct PageEvents {
    /// Given once, when the session is up.
    pub(super) writer: Option<Writer>,
    pub(super) datagrams: Vec<Vec<u8>>,
    pub(super) ending: Option<SessionEnding>,
}

#[derive(Clone, Default)]
pub(super) struct Inbox(Arc<Mutex<PageEvents>>);

impl Inbox {
    pub(super) fn events(&self) -> MutexGuard<'_, PageEvents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn dial(url: &Url) -> Result<WebTransport, StartError> {
    if !get(&js_sys::global(), "WebTransport").is_function() {
        return Err(StartError::NoWebTransport);
    }
    let options =
        object([("congestionControl", "low-latency".into()), ("requireUnreliable", true.into())]);
    match url.key().and_then(|key| key.key_info()) {
        Some(key_info) => {
            let hashes = Week::of(SystemTime::now()).with_neighbours().map(|week| {
                let hash = Uint8Array::from(&Sha256::digest(week.certificate(&key_info))[..]);
                object([("algorithm", "sha-256".into()), ("value", hash.into())])
            });
            set(&options, "serverCertificateHashes", hashes.iter().collect::<Array>());
        }
        None if url.host().parse::<IpAddr>().is_ok() => {
            return Err(StartError::NotForBrowsers(url.authority()));
        }
        // The browser checks the server's certificate against the name, as for a web site.
        None => {}
    }
    WebTransport::new(&format!("https://{}{PATH}", url.authority()), &options)
        .map_err(|error| StartError::BrowserRefused(message(&error)))
}

/// Runs until the session has ended.
pub(super) async fn follow(session: WebTransport, url: Url, timeout: Duration, inbox: Inbox) {
    // Watched from the start, so that its failure is no unhandled rejection.
    let closed = session.closed().into_future();
    let unreachable =
        |cause: String| TransportError::Unreachable { address: url.authority(), cause };
    let ready = session.ready();
    let mut outcome = within(timeout.as_millis() as u32, &ready).await;
    let is_late = outcome.as_ref().is_ok_and(JsValue::is_null);
    if is_late && local_access(url.host()).await == LocalAccess::Undecided {
        outcome = within(TIME_TO_ANSWER.as_millis() as u32, &ready).await;
    }
    let is_denied = outcome.is_err() && local_access(url.host()).await == LocalAccess::Denied;
    let ending = match outcome {
        _ if is_denied => Err(unreachable(
            "the browser keeps this page from the local network; allow that in the site's settings"
                .into(),
        )),
        Ok(outcome) if outcome.is_null() => Err(unreachable("no answer came in time".into())),
        // Browsers hide the cause, so that pages cannot probe the network.
        Err(error) => Err(unreachable(format!(
            "the browser says \"{}\", as it also does if the server has restarted with another key",
            message(&error)
        ))),
        Ok(_) => {
            match open_streams(&session) {
                Ok((reader, writer)) => {
                    inbox.events().writer = Some(writer);
                    read(&reader, &inbox).await;
                }
                Err(_) => _ = session.close(&object([])),
            }
            explain(closed.await)
        }
    };
    inbox.events().ending = Some(ending);
    start_overdue_frames();
}

fn open_streams(session: &WebTransport) -> Result<(Reader, Writer), JsValue> {
    let datagrams = session.datagrams();
    // By default a browser keeps a single datagram each way. The names differ between versions.
    let known = |names: [&'static str; 2]| {
        names.into_iter().find(|name| !get(&datagrams, name).is_undefined())
    };
    if let Some(name) = known(["incomingMaxBufferedDatagrams", "incomingHighWaterMark"]) {
        set(&datagrams, name, INBOX_LIMIT as u32);
    }
    if let Some(name) = known(["outgoingMaxBufferedDatagrams", "outgoingHighWaterMark"]) {
        set(&datagrams, name, 32);
    }
    let writable = datagrams.create_writable().unwrap_or_else(|_| datagrams.writable());
    Ok((datagrams.readable().reader()?, writable.writer()?))
}

async fn read(reader: &Reader, inbox: &Inbox) {
    let mut joiner = Joiner::default();
    while let Ok(next) = reader.read().await
        && let Ok(piece) = get(&next, "value").dyn_into::<Uint8Array>()
    {
        if let Some(datagram) = joiner.join(&piece.to_vec()) {
            let waiting = &mut inbox.events().datagrams;
            if waiting.len() < INBOX_LIMIT {
                waiting.push(datagram.to_vec());
            }
        }
        start_overdue_frames();
    }
}

fn explain(closed: Result<JsValue, JsValue>) -> SessionEnding {
    let info = closed.map_err(|error| {
        TransportError::Other(format!("the browser says \"{}\"", message(&error)))
    })?;
    match get(&info, "closeCode").as_f64().map_or(code::FAREWELL, |code| code as u32) {
        code::ORIGIN => {
            let origin = get(&js_sys::global(), "origin").as_string();
            Err(TransportError::OriginRefused(origin.unwrap_or_default()))
        }
        code::VERSION => Err(TransportError::Other(
            "the page and the server have different versions of netcore; reload the page".into(),
        )),
        _ => {
            let reason = get(&info, "reason").as_string().unwrap_or_default();
            Ok(farewell::from_reason(&reason).unwrap_or_default())
        }
    }
}
