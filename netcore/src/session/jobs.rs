//! Runs a backend's blocking searches and joins, each on a thread of its own.

use std::sync::Arc;
use std::thread;

use super::{Reply, SessionError};

const MAX_JOBS: usize = 16;

/// Each running job holds a clone, so the count of clones is that of jobs.
#[derive(Debug, Default)]
pub(super) struct BlockingJobs(Arc<()>);

impl BlockingJobs {
    /// `work` must end in a bounded time.
    pub(super) fn run<T: 'static>(
        &mut self,
        reply: Reply<T>,
        work: impl FnOnce() -> Result<T, SessionError> + Send + 'static,
    ) {
        if Arc::strong_count(&self.0) > MAX_JOBS {
            return reply.send(Err(SessionError::Limit(format!(
                "{MAX_JOBS} searches and joins are under way; wait for their results"
            ))));
        }
        let running = self.0.clone();
        let job = move || {
            let result = work();
            drop(running);
            reply.send(result);
        };
        // If there is no thread to be had, the dropped reply tells the caller.
        if let Err(error) = spawn(job) {
            tracing::warn!("{error}");
        }
    }
}

pub(super) fn spawn(work: impl FnOnce() + Send + 'static) -> Result<(), SessionError> {
    let thread = thread::Builder::new().name("netcore-session".into()).spawn(work);
    thread.map(drop).map_err(|cause| SessionError::Backend(format!("no thread can start: {cause}")))
}
