//! Who is at the relay, and from which address. It limits their number, and tells a host where its
//! guest comes from.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use iroh::EndpointId;
use iroh_relay::server::{Access, AccessControl, ClientRequest, ConnectionId};
use netcore_directory::__parts::{ConnectionSlot, OpenConnections};
use netcore_iroh::__protocol::{host_in, is_proof};

use crate::Config;

/// The relay shows its access control only the request. So `connection` puts the client's address in
/// this header, in place of any that the client has sent.
pub(crate) const SENDER_HEADER: &str = "netcore-sender";

#[derive(Debug)]
struct RelayClient {
    connection: ConnectionId,
    address: IpAddr,
    /// The host that may learn the address.
    guest_of: Option<EndpointId>,
    _slot: ConnectionSlot,
}

#[derive(Debug, Default)]
struct ClientTable {
    /// A key has several while an old connection lingers. The newest is last.
    by_key: HashMap<EndpointId, Vec<RelayClient>>,
    count: usize,
}

#[derive(Debug)]
pub(crate) struct RelayClients {
    table: Mutex<ClientTable>,
    by_address: OpenConnections,
    limit: usize,
    limit_per_address: usize,
}

impl RelayClients {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            table: Mutex::default(),
            by_address: OpenConnections::default(),
            limit: config.max_relay_clients,
            limit_per_address: config.max_relay_clients_per_address,
        }
    }

    fn table(&self) -> MutexGuard<'_, ClientTable> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A guest's address, if `proof` is from the host that the guest has named.
    pub(crate) fn address_of(&self, guest: EndpointId, proof: &str) -> Option<IpAddr> {
        let newest = |table: &ClientTable| {
            let client = table.by_key.get(&guest)?.last()?;
            Some((client.guest_of?, client.address))
        };
        let (host, address) = newest(&self.table())?;
        is_proof(proof, host, guest).then_some(address)
    }

    fn enter(&self, request: &ClientRequest) -> Result<(), &'static str> {
        let sender = request.headers().get(SENDER_HEADER);
        let address = sender.and_then(|header| header.to_str().ok()?.parse().ok());
        let address = address.ok_or("the relay cannot tell this client's address")?;
        let slot = self.by_address.enter(address, self.limit_per_address);
        let client = RelayClient {
            connection: request.connection_id(),
            address,
            guest_of: request.auth_token().and_then(|token| host_in(&token)),
            _slot: slot.ok_or("this address has too many clients at the relay")?,
        };
        let mut table = self.table();
        if table.count >= self.limit {
            return Err("the relay is full");
        }
        table.count += 1;
        table.by_key.entry(request.endpoint_id()).or_default().push(client);
        Ok(())
    }
}

impl AccessControl for RelayClients {
    async fn on_connect(&self, request: &ClientRequest) -> Access {
        match self.enter(request) {
            Ok(()) => Access::Allow,
            Err(reason) => {
                tracing::debug!(reason, "client refused");
                Access::Deny { reason: Some(reason.into()) }
            }
        }
    }

    fn on_disconnect(&self, key: EndpointId, connection: ConnectionId) {
        let mut table = self.table();
        let Some(mut clients) = table.by_key.remove(&key) else { return };
        table.count -= clients.extract_if(.., |client| client.connection == connection).count();
        if !clients.is_empty() {
            table.by_key.insert(key, clients);
        }
    }
}
