//! The calls that an instance makes on its sessions, in each frame and at each login.

use std::sync::Arc;

use super::Sessions;
use crate::session::held::{Deferred, Held, Holder};
use crate::session::pending::lock;
use crate::session::standing::{Applicant, Served, Standing};
use crate::session::{Reply, SessionError};

impl Sessions {
    /// Brings the held session in line with its instance, and gives the backend its tick.
    pub(in crate::session) fn follow(&self, standing: Standing) {
        let mut backend = lock(&self.0.backend);
        let mut holder = lock(&self.0.holder);
        let has_left = holder.move_to(standing) && holder.replace(Held::Nothing);
        let news = match &mut *holder {
            Holder { held: Held::Hosted(hosted), standing: Standing::Serving(served), .. } => {
                let news = hosted.follow(served);
                (!news.is_empty()).then(|| (news, hosted.listing.clone()))
            }
            _ => None,
        };
        let deferred = holder.take_due();
        drop(holder);
        if let Some(Deferred { settings, reply, .. }) = deferred {
            self.host(&mut **backend, settings, reply);
        }
        if has_left {
            backend.destroy(Reply::unheard());
        }
        if let Some((news, listing)) = news {
            news.into_iter().for_each(|one| one.tell(&mut **backend, &listing, Reply::unheard()));
        }
        backend.tick();
    }

    /// Whether the hosted session, if there is one, lets someone log in.
    pub(in crate::session) fn admit(
        &self,
        now: &Served,
        applicant: &Applicant,
    ) -> Result<(), SessionError> {
        lock(&self.0.holder).hosted().map_or(Ok(()), |hosted| hosted.admit(now, applicant))
    }

    pub(in crate::session) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
