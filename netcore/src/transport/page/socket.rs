//! One of the browser's WebSockets, and what it has brought and sent.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use js_sys::{ArrayBuffer, Uint8Array};
use netcore_runtime::url::Url;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::bindings::{WebSocket, get, message, set};
use super::frames::start_overdue_frames;
use super::session::{INBOX_LIMIT, SessionEnding};
use crate::transport::StartError;
use crate::transport::framing::{
    Frame, MAX_MESSAGE_LEN, REPLACED, SendWindow, Ticket, malformed, request_target,
};

const NORMAL_CLOSE: u16 = 1000;

pub(super) struct SocketState {
    socket: WebSocket,
    pub(super) window: SendWindow,
    received_batches: u32,
    /// When it last brought a message, or else was opened.
    pub(super) last_heard: Instant,
    /// `Some` once the server has welcomed it.
    pub(super) ticket: Option<Ticket>,
    pub(super) datagrams: Vec<Vec<u8>>,
    pub(super) ending: Option<SessionEnding>,
    pub(super) is_broken: bool,
}

impl SocketState {
    pub(super) fn send(&self, frame: &Frame<'_>) {
        // A failure shows as the socket's close.
        _ = self.socket.send(&Uint8Array::from(&frame.write()[..]));
    }

    /// Batches are acknowledged here and not in a frame, so a slow game does not look like a stall.
    fn on_message(&mut self, event: &JsValue) {
        self.last_heard = Instant::now();
        let data = get(event, "data").dyn_into::<ArrayBuffer>().ok();
        let data = data.filter(|data| data.byte_length() as usize <= MAX_MESSAGE_LEN);
        let bytes = data.map(|data| Uint8Array::new(&data).to_vec()).unwrap_or_default();
        match Frame::read(&bytes) {
            _ if self.ending.is_some() => {}
            Some(Frame::Welcome(ticket)) => self.ticket = Some(ticket),
            Some(Frame::Batch(datagrams)) => {
                let room = INBOX_LIMIT.saturating_sub(self.datagrams.len());
                self.datagrams.extend(datagrams.into_iter().take(room).map(<[u8]>::to_vec));
                self.received_batches = self.received_batches.wrapping_add(1);
                self.send(&Frame::Ack(self.received_batches));
            }
            Some(Frame::Ack(count)) if self.window.on_ack(Instant::now(), count) => {}
            Some(Frame::Farewell(farewell)) => self.ending = Some(Ok(farewell.to_vec())),
            Some(Frame::Refusal(why)) => {
                let origin = get(&js_sys::global(), "origin").as_string();
                self.ending = Some(Err(why.to_error(origin.unwrap_or_default())));
            }
            _ => self.ending = Some(Err(malformed())),
        }
    }
}

/// Dropping it closes the socket, and leaves the connection open for another.
pub(super) struct PageSocket(Arc<Mutex<SocketState>>);

impl PageSocket {
    pub(super) fn open(url: &Url, ticket: Option<Ticket>) -> Result<Self, StartError> {
        let socket =
            WebSocket::new(&format!("wss://{}{}", url.authority(), request_target(ticket)))
                .map_err(|error| StartError::BrowserRefused(message(&error)))?;
        set(&socket, "binaryType", "arraybuffer");
        let now = Instant::now();
        let opened = Self(Arc::new(Mutex::new(SocketState {
            socket,
            window: SendWindow::new(now),
            received_batches: 0,
            last_heard: now,
            ticket: None,
            datagrams: Vec::new(),
            ending: None,
            is_broken: false,
        })));
        opened.on("onmessage", SocketState::on_message);
        opened.on("onclose", |state, _| state.is_broken = true);
        Ok(opened)
    }

    /// The browser owns the handler, and frees it with the socket.
    fn on(&self, event: &str, handle: fn(&mut SocketState, &JsValue)) {
        let state = Arc::downgrade(&self.0);
        let handler = Closure::<dyn FnMut(JsValue)>::new(move |event: JsValue| {
            if let Some(state) = state.upgrade() {
                handle(&mut state.lock().unwrap_or_else(PoisonError::into_inner), &event);
                start_overdue_frames();
            }
        });
        set(&self.state().socket, event, handler.into_js_value());
    }

    pub(super) fn state(&self) -> MutexGuard<'_, SocketState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the connection. The browser sends what is queued first.
    pub(super) fn close(self, farewell: &[u8]) {
        let state = self.state();
        if !state.is_broken && state.ending.is_none() {
            state.send(&Frame::Farewell(farewell));
        }
        _ = state.socket.close(NORMAL_CLOSE);
    }
}

impl Drop for PageSocket {
    fn drop(&mut self) {
        // To close a socket again does nothing.
        _ = self.state().socket.close(REPLACED);
    }
}
