//! A host's calls that make and revoke invites and join codes.

use super::Sessions;
use crate::session::id::unguessable;
use crate::session::invite::{Code, KeyStart};
use crate::session::pending::lock;
use crate::session::{Invite, JoinCode, Pending, Reply, SessionError};

impl Sessions {
    /// Makes an invite to the hosted session. A platform's backend delivers it to its user `to`;
    /// with the built-in ones, the game or the player passes it on.
    pub fn invite(&self, to: &str) -> Pending<Invite> {
        let mut backend = lock(&self.0.backend);
        let invite = match self.new_invite() {
            Ok(invite) => invite,
            Err(error) => return Pending::ready(Err(error)),
        };
        let (pending, done) = Pending::new();
        let made = invite.clone();
        let holder = self.0.holder.clone();
        let reply = Reply::new(move |sent: Result<(), _>| {
            if sent.is_err() {
                _ = lock(&holder).hosted().and_then(|hosted| hosted.revoke(made.code));
            }
            done.send(sent.map(|()| made));
        });
        backend.invite(to, &invite, reply);
        pending
    }

    /// Makes a short code for the hosted session, which friends give to
    /// [`join_by_code`](Self::join_by_code). It is as good as an invite. It lasts until the session
    /// ends, or until this makes another.
    pub fn create_join_code(&self) -> Pending<JoinCode> {
        let mut backend = lock(&self.0.backend);
        let invite = match self.new_invite() {
            Ok(invite) => invite,
            Err(error) => return Pending::ready(Err(error)),
        };
        let (pending, done) = Pending::new();
        let made = invite.clone();
        let holder = self.0.holder.clone();
        let reply = Reply::new(move |code: Result<JoinCode, _>| {
            if let Ok(hosted) = lock(&holder).hosted()
                && hosted.id.as_ref() == Some(&made.session)
            {
                match code {
                    Ok(_) => hosted.set_coded_invite(made.code),
                    Err(_) => _ = hosted.revoke(made.code),
                }
            }
            done.send(code);
        });
        backend.create_join_code(&invite, reply);
        pending
    }

    fn new_invite(&self) -> Result<Invite, SessionError> {
        let mut holder = lock(&self.0.holder);
        let hosted = holder.hosted()?;
        let session = hosted.id.clone().ok_or(SessionError::NoSession)?;
        let code = match &self.0.seeded {
            Some(rng) => Code(lock(rng).u128(..)),
            None => Code(unguessable()?),
        };
        hosted.add_invite(code)?;
        Ok(Invite { session, code, key: hosted.listing.url().and_then(KeyStart::of) })
    }

    /// Makes an invite worthless. Whoever came in by it stays.
    pub fn revoke(&self, invite: &Invite) -> Pending<()> {
        self.change(|hosted| hosted.revoke(invite.code))
    }
}
