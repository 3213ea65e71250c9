//! The caller's end of an RPC that returns a value.

use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::task::{Context, Poll, Waker};

use super::dispatch::{Dispatch, DropReason};
use crate::world::World;

/// Why a [`Response`] ended without a value. It prints with the cure.
///
/// After `Disconnected`, `MapEnded` and `TimedOut`, the body may have run or not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The call ran nowhere.
    #[error("the call was dropped: {0}")]
    Dropped(DropReason),
    /// The machine that was to run the call does not have its target.
    #[error("the call did not run, as its target is destroyed, or is not on the machine to run it")]
    TargetGone,
    /// The connection or the instance ended first, or the call was made in a replay.
    #[error("the connection ended before the reply came")]
    Disconnected,
    /// The map ended first.
    #[error("the map ended before the reply came. Call again in the next map")]
    MapEnded,
    /// No reply came within `Game::reply_timeout`.
    #[error("no reply came in time. Call again, or raise `Game::reply_timeout`")]
    TimedOut,
    /// The body ran, and returned more than a call may carry, or a client returned NaN or infinity.
    #[error("the call ran, but its value cannot be sent. Return less, and only finite floats")]
    UnsendableReply,
}

impl From<DropReason> for CallError {
    fn from(reason: DropReason) -> Self {
        if reason == DropReason::NoTarget { Self::TargetGone } else { Self::Dropped(reason) }
    }
}

type Callback<T> = Box<dyn FnOnce(&mut World, Result<T, CallError>) + Send>;

/// The callbacks whose responses have ended. The world runs them.
pub(super) type DueCallbacks = Mutex<VecDeque<Box<dyn FnOnce(&mut World) + Send>>>;

enum State<T> {
    /// With the task that awaits it, if one does.
    Open(Option<Waker>),
    OpenWith(Callback<T>),
    Ended(Result<T, CallError>),
    Taken,
}

struct Shared<T> {
    state: Mutex<State<T>>,
    due: Weak<DueCallbacks>,
}

/// No game code runs under these locks, so a poisoned one still holds a whole value.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Send + 'static> Shared<T> {
    fn schedule(&self, callback: Callback<T>, result: Result<T, CallError>) {
        if let Some(due) = self.due.upgrade() {
            lock(&due).push_back(Box::new(|world| callback(world, result)));
        }
    }
}

/// The reply to a call of an RPC that returns a `T`.
///
/// It always ends, with the value or with a [`CallError`]. Poll it with
/// [`try_take`](Self::try_take), hand it a callback with [`on_reply`](Self::on_reply), or `.await`
/// it on any executor while the instance ticks. Dropping it does not cancel the call.
pub struct Response<T> {
    shared: Arc<Shared<T>>,
    pub(super) dispatch: Dispatch,
}

impl<T: Send + 'static> Response<T> {
    pub(super) fn new(dispatch: Dispatch, due: &Arc<DueCallbacks>) -> (Self, Resolver<T>) {
        let state = Mutex::new(State::Open(None));
        let shared = Arc::new(Shared { state, due: Arc::downgrade(due) });
        // A call that waits on this machine is dropped with its target, and any other with the world.
        let if_dropped = match dispatch {
            Dispatch::Local => CallError::TargetGone,
            _ => CallError::Disconnected,
        };
        (Self { shared: shared.clone(), dispatch }, Resolver { shared: Some(shared), if_dropped })
    }

    /// The result, once: `None` until it has come, and after it has been taken.
    pub fn try_take(&mut self) -> Option<Result<T, CallError>> {
        let mut state = lock(&self.shared.state);
        match std::mem::replace(&mut *state, State::Taken) {
            State::Ended(result) => Some(result),
            other => {
                *state = other;
                None
            }
        }
    }

    /// Whether the result has yet to come.
    pub fn is_pending(&self) -> bool {
        matches!(*lock(&self.shared.state), State::Open(_))
    }

    /// Has the world run `callback` with the result, outside any other callback.
    ///
    /// A reply from the network runs it at once, in its order among reliable calls. Any other end
    /// runs it before the next systems, or as the map ends. It never runs if the result was taken.
    pub fn on_reply(
        self,
        callback: impl FnOnce(&mut World, Result<T, CallError>) + Send + 'static,
    ) {
        let mut state = lock(&self.shared.state);
        match std::mem::replace(&mut *state, State::Taken) {
            State::Open(_) => *state = State::OpenWith(Box::new(callback)),
            State::Ended(result) => self.shared.schedule(Box::new(callback), result),
            State::OpenWith(_) | State::Taken => {}
        }
    }

    /// Where the call went.
    pub fn dispatch(&self) -> Dispatch {
        self.dispatch
    }
}

/// # Panics
/// If it is polled after its result was taken.
impl<T> Future for Response<T> {
    type Output = Result<T, CallError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let mut state = lock(&self.shared.state);
        match std::mem::replace(&mut *state, State::Taken) {
            State::Ended(result) => Poll::Ready(result),
            State::Open(_) => {
                *state = State::Open(Some(context.waker().clone()));
                Poll::Pending
            }
            State::OpenWith(_) | State::Taken => {
                panic!("a `Response` is awaited after its result was taken: take it in one place")
            }
        }
    }
}

impl<T> fmt::Debug for Response<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response").field("dispatch", &self.dispatch).finish_non_exhaustive()
    }
}

/// Ends a [`Response`], at the latest when it is dropped.
pub(super) struct Resolver<T: Send + 'static> {
    shared: Option<Arc<Shared<T>>>,
    if_dropped: CallError,
}

impl<T: Send + 'static> Resolver<T> {
    pub(super) fn resolve(&mut self, result: Result<T, CallError>) {
        let Some(shared) = self.shared.take() else { return };
        let mut state = lock(&shared.state);
        match std::mem::replace(&mut *state, State::Taken) {
            State::Open(waker) => {
                *state = State::Ended(result);
                drop(state);
                waker.into_iter().for_each(Waker::wake);
            }
            State::OpenWith(callback) => shared.schedule(callback, result),
            State::Ended(_) | State::Taken => {}
        }
    }
}

impl<T: Send + 'static> Drop for Resolver<T> {
    fn drop(&mut self) {
        self.resolve(Err(self.if_dropped));
    }
}
