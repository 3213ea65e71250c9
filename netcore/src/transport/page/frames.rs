//! The frames of a game in a web page, in view or not.

use std::cell::RefCell;
use std::time::Duration;

use js_sys::{Function, Promise};
use wasm_bindgen::JsValue;
use web_time::Instant;

use super::bindings::{
    cancel_animation_frame, clear_timeout, request_animation_frame, set_timeout,
};

/// How long to wait for the screen, before a timer or a datagram starts the frame instead.
const HIDDEN_FRAME: Duration = Duration::from_millis(50);

thread_local! {
    static AWAITED: RefCell<Vec<AwaitedFrame>> = RefCell::default();
}

struct AwaitedFrame {
    overdue_at: Instant,
    /// Resolves the promise that [`Frames::next`] waits for.
    start: Function,
}

/// Called when a datagram arrives. In a hidden tab, browsers stop animation frames and slow timers
/// to as little as one a minute, but they still deliver datagrams.
pub(super) fn start_overdue_frames() {
    AWAITED.with_borrow(|awaited| {
        for frame in awaited.iter().filter(|frame| frame.overdue_at <= Instant::now()) {
            _ = frame.start.call0(&JsValue::NULL);
        }
    });
}

/// Paces a game's loop in a web page: by the screen while the page is in view, and by its server's
/// datagrams while it is not. So a player who looks at another tab stays connected.
///
/// ```no_run
/// async fn play(mut instance: netcore::GameInstance) {
///     let mut frames = netcore::Frames::new();
///     while instance.disconnect_reason().is_none() {
///         instance.tick(frames.next().await);
///     }
/// }
/// ```
#[derive(Debug)]
pub struct Frames {
    last: Instant,
}

impl Frames {
    /// The first frame's time counts from now.
    pub fn new() -> Self {
        Self { last: Instant::now() }
    }

    /// Waits for the next frame, and returns the time since the last. It is safe to cancel.
    pub async fn next(&mut self) -> Duration {
        let mut triggers = None;
        let started = Promise::new(&mut |start, _| triggers = Some(FrameTriggers::set(start)));
        _ = started.await;
        drop(triggers);
        let now = Instant::now();
        now - std::mem::replace(&mut self.last, now)
    }
}

impl Default for Frames {
    fn default() -> Self {
        Self::new()
    }
}

/// The three things that may start one frame: the screen, a timer, and an entry in `AWAITED`.
/// Dropping this cancels them.
struct FrameTriggers {
    start: Function,
    screen: Option<JsValue>,
    timer: JsValue,
}

impl FrameTriggers {
    fn set(start: Function) -> Self {
        let frame =
            AwaitedFrame { overdue_at: Instant::now() + HIDDEN_FRAME, start: start.clone() };
        AWAITED.with_borrow_mut(|all| all.push(frame));
        let screen = request_animation_frame(&start).ok();
        let timer = set_timeout(&start, HIDDEN_FRAME.as_millis() as u32);
        Self { start, screen, timer }
    }
}

impl Drop for FrameTriggers {
    fn drop(&mut self) {
        AWAITED.with_borrow_mut(|all| all.retain(|frame| frame.start != self.start));
        if let Some(request) = &self.screen {
            cancel_animation_frame(request);
        }
        clear_timeout(&self.timer);
    }
}
