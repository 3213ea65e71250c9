//! A host's side of discovery: a thread that answers queries, and keeps nothing about who asked.

use std::io::ErrorKind;
use std::net::UdpSocket;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::asking::Area;
use super::packet::{self, QUERY_BYTES};
use crate::session::jobs::spawn;
use crate::session::pending::lock;
use crate::session::{Listing, SessionError, SessionId};

/// How soon the thread sees that it has nothing to answer for, and frees its port.
const LOOK_EVERY: Duration = Duration::from_millis(100);

#[derive(Debug)]
enum Duty {
    Answering(SessionId, Listing),
    /// The thread still has its port, and can take the next session.
    Withdrawn,
    Stopped,
}

#[derive(Debug)]
pub(super) struct Responder(Arc<Mutex<Duty>>);

impl Responder {
    pub(super) fn start(
        area: &Area,
        id: &SessionId,
        listing: &Listing,
    ) -> Result<Self, SessionError> {
        let socket = bind(area)?;
        let duty = Arc::new(Mutex::new(Duty::Answering(id.clone(), listing.clone())));
        let responder = Self(duty.clone());
        spawn(move || serve(&socket, &duty))?;
        Ok(responder)
    }

    /// Answers for another session, unless the thread has stopped.
    pub(super) fn resume(&self, id: &SessionId, listing: &Listing) -> bool {
        let mut duty = lock(&self.0);
        let is_running = !matches!(*duty, Duty::Stopped);
        if is_running {
            *duty = Duty::Answering(id.clone(), listing.clone());
        }
        is_running
    }

    /// Says whether there was a session to update.
    pub(super) fn update(&self, listing: &Listing) -> bool {
        let Duty::Answering(_, current) = &mut *lock(&self.0) else { return false };
        current.clone_from(listing);
        true
    }

    pub(super) fn withdraw(&self) {
        let mut duty = lock(&self.0);
        if matches!(*duty, Duty::Answering(..)) {
            *duty = Duty::Withdrawn;
        }
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        self.withdraw();
    }
}

fn bind(area: &Area) -> Result<UdpSocket, SessionError> {
    let ip = area.local_ip();
    for port in area.ports()? {
        let socket = UdpSocket::bind((ip, port));
        match socket.and_then(|socket| socket.set_read_timeout(Some(LOOK_EVERY)).map(|()| socket)) {
            Ok(socket) => return Ok(socket),
            Err(cause) if cause.kind() == ErrorKind::AddrInUse => {}
            Err(cause) => {
                let message = format!("discovery cannot listen on port {port} of {ip}: {cause}");
                return Err(SessionError::Backend(message));
            }
        }
    }
    Err(SessionError::Limit(format!(
        "all {} discovery ports from {} on are in use on this machine; allow more with `Lan::ports`",
        area.ports,
        area.address.port()
    )))
}

fn serve(socket: &UdpSocket, duty: &Mutex<Duty>) {
    let mut buffer = [0; QUERY_BYTES];
    loop {
        let received = socket.recv_from(&mut buffer);
        let mut duty = lock(duty);
        let Duty::Answering(id, listing) = &*duty else {
            *duty = Duty::Stopped;
            return;
        };
        let Ok((len, from)) = received else { continue };
        let answer = packet::answer(&buffer[..len], id, listing);
        drop(duty);
        if let Some(answer) = answer {
            // The searcher asks again.
            _ = socket.send_to(&answer, from);
        }
    }
}
