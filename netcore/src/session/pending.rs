//! The two ends of an asynchronous call. Neither needs a runtime.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use super::SessionError;

type Outcome<T> = Result<T, SessionError>;

/// Locks a mutex whose data is valid at every point where a panic can occur.
pub(super) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The result of a call that is under way. Ask for it each frame with [`try_take`](Self::try_take),
/// or `.await` it on any runtime. Dropping it does not stop the call.
#[must_use = "the call goes on without it, but nobody will see whether it failed"]
pub struct Pending<T>(Arc<Mutex<PendingState<T>>>);

enum PendingState<T> {
    Waiting(Option<Waker>),
    Ready(Outcome<T>),
    Taken,
}

impl<T: Send + 'static> Pending<T> {
    pub(super) fn new() -> (Self, Reply<T>) {
        let state = Arc::new(Mutex::new(PendingState::Waiting(None)));
        let pending = Self(state.clone());
        let reply = Reply::new(move |outcome| {
            let before = std::mem::replace(&mut *lock(&state), PendingState::Ready(outcome));
            if let PendingState::Waiting(Some(waker)) = before {
                waker.wake();
            }
        });
        (pending, reply)
    }

    pub(super) fn ready(outcome: Outcome<T>) -> Self {
        Self(Arc::new(Mutex::new(PendingState::Ready(outcome))))
    }
}

impl<T> Pending<T> {
    /// The result, once: before it is there, and after it was taken, this gives `None`.
    pub fn try_take(&mut self) -> Option<Result<T, SessionError>> {
        let mut state = lock(&self.0);
        match std::mem::replace(&mut *state, PendingState::Taken) {
            PendingState::Ready(outcome) => Some(outcome),
            other => {
                *state = other;
                None
            }
        }
    }

    /// Whether the call has ended, even if its result was taken since.
    pub fn is_finished(&self) -> bool {
        !matches!(*lock(&self.0), PendingState::Waiting(_))
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T, SessionError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let mut state = lock(&self.0);
        match std::mem::replace(&mut *state, PendingState::Taken) {
            PendingState::Ready(outcome) => Poll::Ready(outcome),
            PendingState::Waiting(_) => {
                *state = PendingState::Waiting(Some(context.waker().clone()));
                Poll::Pending
            }
            PendingState::Taken => panic!("this `Pending` was awaited after its result was taken"),
        }
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").field("is_finished", &self.is_finished()).finish()
    }
}

/// Where a [`SessionBackend`](super::SessionBackend) sends a call's result: at once or later, and
/// from any thread. One that is dropped sends an error, so no caller waits for ever.
pub struct Reply<T>(Option<Box<dyn FnOnce(Outcome<T>) + Send>>);

impl<T> Reply<T> {
    pub(super) fn new(receive: impl FnOnce(Outcome<T>) + Send + 'static) -> Self {
        Self(Some(Box::new(receive)))
    }

    /// For a call that the session makes by itself.
    pub(super) fn ignored() -> Self {
        Self(None)
    }

    #[cfg(feature = "directory")]
    pub(super) fn is_awaited(&self) -> bool {
        self.0.is_some()
    }

    /// Ends the call.
    pub fn send(mut self, result: Result<T, SessionError>) {
        if let Some(receive) = self.0.take() {
            receive(result);
        }
    }
}

impl<T> Drop for Reply<T> {
    fn drop(&mut self) {
        if let Some(receive) = self.0.take() {
            receive(Err(SessionError::Backend("the backend dropped the call unanswered".into())));
        }
    }
}

impl<T> fmt::Debug for Reply<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply").finish_non_exhaustive()
    }
}
