//! The calls that an instance makes on its sessions, in each frame and at each login.

use std::sync::Arc;

use super::Sessions;
use crate::session::held::{Deferred, HeldSession, SessionHolder};
use crate::session::pending::lock;
use crate::session::status::{InstanceStatus, ServerStatus, SlotRequest};
use crate::session::{Reply, SessionError};

impl Sessions {
    /// Brings the held session in line with its instance, and gives the backend its tick.
    pub(in crate::session) fn follow(&self, status: InstanceStatus) {
        let mut backend = lock(&self.0.backend);
        let mut holder = lock(&self.0.holder);
        let has_left = holder.move_to(status) && holder.replace(HeldSession::Nothing);
        let changes = match &mut *holder {
            SessionHolder {
                held: HeldSession::Hosted(hosted),
                status: InstanceStatus::Serving(served),
                ..
            } => {
                let changes = hosted.follow(served);
                (!changes.is_empty()).then(|| (changes, hosted.listing.clone()))
            }
            _ => None,
        };
        let deferred = holder.take_due();
        drop(holder);
        if let Some(Deferred { settings, reply, .. }) = deferred {
            self.host(&mut **backend, settings, reply);
        }
        if has_left {
            backend.destroy(Reply::ignored());
        }
        if let Some((changes, listing)) = changes {
            for one in changes {
                one.tell(&mut **backend, &listing, Reply::ignored());
            }
        }
        backend.tick();
    }

    /// Whether the hosted session, if there is one, lets someone log in.
    pub(in crate::session) fn admit(
        &self,
        now: &ServerStatus,
        applicant: &SlotRequest,
    ) -> Result<(), SessionError> {
        lock(&self.0.holder).hosted().map_or(Ok(()), |hosted| hosted.admit(now, applicant))
    }

    pub(in crate::session) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
