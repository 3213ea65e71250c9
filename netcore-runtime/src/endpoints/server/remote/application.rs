//! One player's login, from the request for a credential to the framework's verdict.
//!
//! The steps stand in words in `docs/internals/state-machines.md`.

use std::time::Duration;

use super::limits::hello_timeout;
use crate::endpoints::server::host::Host;
use crate::endpoints::{Applicant, Credential, LoginVerdict};
use crate::limits::Limit;
use crate::world::DisconnectReason;

#[derive(Debug)]
enum Step {
    /// The client has been asked for a credential, in the request of this number.
    AwaitingCredential(u64),
    /// The framework is asked at the next poll.
    Complete,
    /// The framework has yet to decide.
    Judging,
    Decided(Result<(), DisconnectReason>),
}

/// An applicant who has not logged in yet.
pub(super) struct PendingLogin {
    pub(super) applicant: Applicant,
    step: Step,
    /// When the client or the framework was asked, whichever is awaited.
    since: Duration,
}

impl PendingLogin {
    pub(super) fn new(applicant: Applicant, request: Option<u64>, now: Duration) -> Self {
        let step = request.map_or(Step::Complete, Step::AwaitingCredential);
        Self { applicant, step, since: now }
    }

    pub(super) fn awaits(&self, request: u64) -> bool {
        matches!(self.step, Step::AwaitingCredential(awaited) if awaited == request)
    }

    pub(super) fn on_credential(&mut self, bytes: Option<Vec<u8>>, max_bytes: usize) {
        if bytes.as_ref().is_some_and(|bytes| bytes.len() > max_bytes) {
            return self.refuse(Limit::CredentialBytes.into());
        }
        self.applicant.credential = bytes.map(Credential);
        self.enter(Step::Complete);
    }

    /// `None` until it is decided.
    pub(super) fn outcome(&self) -> Option<Result<(), DisconnectReason>> {
        if let Step::Decided(outcome) = &self.step { Some(outcome.clone()) } else { None }
    }

    pub(super) fn poll(&mut self, host: &mut Host, now: Duration) {
        let waited = now.saturating_sub(self.since);
        match self.step {
            Step::AwaitingCredential(_) if waited >= hello_timeout(&host.setup) => {
                self.refuse(Limit::HelloTimeout.into());
            }
            Step::Complete => self.submit(host, now),
            Step::Judging => {
                match host.setup.framework.poll_pre_login(&mut host.world, &self.applicant) {
                    LoginVerdict::Pending if waited >= host.setup.limits.login_timeout => {
                        self.refuse(Limit::LoginTimeout.into());
                    }
                    LoginVerdict::Pending => {}
                    verdict => self.on_verdict(verdict),
                }
            }
            Step::AwaitingCredential(_) | Step::Decided(_) => {}
        }
    }

    fn submit(&mut self, host: &mut Host, now: Duration) {
        self.since = now;
        // The token's holder may have come or gone while the credential was awaited. A guest's
        // token is that of its own connection, which says nothing about the guest.
        if self.applicant.local_index == 0 {
            host.tokens.look_up(&mut self.applicant);
        }
        let verdict = match host.check_gate(&self.applicant) {
            Ok(()) => host.setup.framework.pre_login(&mut host.world, &self.applicant),
            Err(reason) => LoginVerdict::Refuse(reason),
        };
        self.applicant.credential = None;
        let local_index = self.applicant.local_index;
        tracing::trace!(local_index, ?verdict, "pre_login has answered");
        self.on_verdict(verdict);
    }

    fn on_verdict(&mut self, verdict: LoginVerdict) {
        self.enter(match verdict {
            LoginVerdict::Accept => Step::Decided(Ok(())),
            LoginVerdict::Refuse(reason) => Step::Decided(Err(reason)),
            LoginVerdict::Pending => Step::Judging,
        });
    }

    fn refuse(&mut self, reason: DisconnectReason) {
        self.enter(Step::Decided(Err(reason)));
    }

    fn enter(&mut self, next: Step) {
        let local_index = self.applicant.local_index;
        tracing::trace!(local_index, from = ?self.step, to = ?next, "application changes");
        self.step = next;
    }

    pub(super) fn withdraw(self, host: &mut Host) {
        host.setup.framework.abandon(&mut host.world, &self.applicant);
    }
}
