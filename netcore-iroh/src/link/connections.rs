//! The connections of one link: the main one, and at times a standby through the relay.
//!
//! iroh leaves a path only once it has been silent for long, and lets nobody replace its socket to
//! the relay. So the guest opens a second connection from a second endpoint. While the main one's
//! acknowledgements are late, each datagram goes over both. The receiver drops the second copy, as
//! it does when a network repeats a packet.

use std::sync::Arc;

use iroh::SecretKey;
use iroh::endpoint::{Connection, VarInt};
use netcore::transport::{NetworkPath, TransportError};
use tokio::sync::watch;

use super::watched::{Health, Watched};
use crate::Iroh;

/// The code with which iroh also closes a connection that is dropped.
const PLAIN_CLOSE: VarInt = VarInt::from_u32(0);
/// Closes a standby and its link with it, as the main connection may not get through.
pub(super) const FAREWELL_ON_STANDBY: VarInt = VarInt::from_u32(1);
const STANDBY_KEY_LABEL: &[u8] = b"EXPORTER-netcore-standby";

pub(crate) struct Connections {
    pub(crate) main: Watched,
    standby: watch::Sender<Option<Arc<Watched>>>,
    /// The guest's key for its standbys. Both ends take it from the main connection's TLS session,
    /// so the host knows whose a standby is, and nobody else can open one.
    pub(crate) standby_key: SecretKey,
}

impl Connections {
    pub(crate) fn new(main: Connection) -> Result<Self, TransportError> {
        let mut key = [0; 32];
        main.export_keying_material(&mut key, STANDBY_KEY_LABEL, &[])
            .map_err(|_| TransportError::Other("TLS has exported no key".into()))?;
        Ok(Self {
            main: Watched::new(main),
            standby: watch::Sender::new(None),
            standby_key: SecretKey::from_bytes(&key),
        })
    }

    pub(crate) fn standby(&self) -> Option<Arc<Watched>> {
        self.standby.borrow().clone()
    }

    /// Closes the one before.
    pub(crate) fn set_standby(&self, standby: Option<Connection>) {
        if let Some(old) = self.standby.send_replace(standby.map(Watched::new).map(Arc::new)) {
            old.connection.close(PLAIN_CLOSE, &[]);
        }
    }

    /// Waits until there is one.
    pub(super) async fn next_standby(&self) -> Arc<Watched> {
        let mut changes = self.standby.subscribe();
        loop {
            if let Some(standby) = self.standby() {
                return standby;
            }
            // It cannot fail while `self` has the sender.
            _ = changes.changed().await;
        }
    }

    /// Drops a standby that has ended, unless another has taken its place.
    pub(super) fn forget_standby(&self, ended: &Arc<Watched>) {
        self.standby.send_modify(|standby| drop(standby.take_if(|it| Arc::ptr_eq(it, ended))));
    }

    /// Returns the standby, if the next datagrams are to go over it too.
    pub(super) fn before_sending(&self) -> Option<Arc<Watched>> {
        if self.main.before_sending() == Health::Good {
            return None;
        }
        let standby = self.standby()?;
        standby.before_sending();
        Some(standby)
    }

    fn has_good_standby(&self) -> bool {
        self.standby().is_some_and(|standby| standby.health() == Health::Good)
    }

    /// Whether all that is sent now would wait in TCP, behind what is not acknowledged.
    pub(super) fn is_held_up(&self) -> bool {
        !self.main.is_direct() && self.main.health() != Health::Good && !self.has_good_standby()
    }

    pub(super) fn path(&self) -> NetworkPath {
        let is_on_standby = self.has_good_standby() && self.main.health() == Health::Stalled;
        match self.main.is_direct() && !is_on_standby {
            true => NetworkPath::direct(Iroh::NAME),
            false => NetworkPath::relayed(Iroh::NAME),
        }
    }

    pub(super) fn close(&self, farewell: &[u8]) {
        // Otherwise a farewell on the standby could overtake the main connection's last datagrams.
        if let Some(standby) = self.standby().filter(|_| self.main.health() != Health::Good) {
            standby.connection.close(FAREWELL_ON_STANDBY, farewell);
        }
        self.main.connection.close(PLAIN_CLOSE, farewell);
    }
}
