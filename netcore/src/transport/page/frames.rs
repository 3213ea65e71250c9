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
    /// The frames that are awaited: when each is overdue, and what starts it.
    static AWAITED: RefCell<Vec<(Instant, Function)>> = RefCell::default();
}

/// Browsers stop animation frames in a hidden tab and slow its timers to as little as one a minute,
/// but still hand it datagrams.
pub(super) fn start_overdue_frames() {
    AWAITED.with_borrow(|awaited| {
        for (_, start) in awaited.iter().filter(|(overdue, _)| *overdue <= Instant::now()) {
            _ = start.call0(&JsValue::NULL);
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
        let mut alarms = None;
        let started = Promise::new(&mut |start, _| alarms = Some(Alarms::set(start)));
        _ = started.await;
        drop(alarms);
        let now = Instant::now();
        now - std::mem::replace(&mut self.last, now)
    }
}

impl Default for Frames {
    fn default() -> Self {
        Self::new()
    }
}

/// All that may start one frame.
struct Alarms {
    start: Function,
    screen: Option<JsValue>,
    timer: JsValue,
}

impl Alarms {
    fn set(start: Function) -> Self {
        AWAITED.with_borrow_mut(|all| all.push((Instant::now() + HIDDEN_FRAME, start.clone())));
        let screen = request_animation_frame(&start).ok();
        let timer = set_timeout(&start, HIDDEN_FRAME.as_millis() as u32);
        Self { start, screen, timer }
    }
}

impl Drop for Alarms {
    fn drop(&mut self) {
        AWAITED.with_borrow_mut(|all| all.retain(|(_, start)| *start != self.start));
        self.screen.as_ref().inspect(|request| cancel_animation_frame(request));
        clear_timeout(&self.timer);
    }
}
