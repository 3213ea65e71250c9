//! Asks a relay which address a guest comes from.
//!
//! A key costs nothing to make, so limits and bans must go by address. Every guest starts out at the
//! host's relay, which sees that address. `protocol` says how only that host gets to know it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use iroh::{Endpoint, EndpointId, RelayUrl, SecretKey};
use reqwest::{Client, StatusCode, redirect};
use tokio::sync::Semaphore;

/// Questions that are open at once. The service allows an address only so many connections.
const MAX_REQUESTS: usize = 8;
/// For a question, with its wait for a turn.
const ANSWER_LIMIT: Duration = Duration::from_secs(4);

/// What a host, a guest and `netcore-service` agree on.
pub mod protocol {
    use iroh::{EndpointId, SecretKey, Signature};

    /// A `GET` of this and a guest's key is answered with [`ADDRESS_HEADER`], or with 403.
    pub const PATH: &str = "/v1/guests/";
    /// Has the guest's IP address.
    pub const ADDRESS_HEADER: &str = "netcore-guest-address";
    const CONSENT: &str = "netcore-guest-of-";

    /// The token by which a guest tells the relay which host may learn its address.
    pub fn consent_to(host: EndpointId) -> String {
        format!("{CONSENT}{host}")
    }

    /// The host that such a token names.
    pub fn host_in(consent: &str) -> Option<EndpointId> {
        consent.strip_prefix(CONSENT)?.parse().ok()
    }

    /// The bearer token by which a host proves that it is the one who asks about this guest.
    pub fn proof(host: &SecretKey, guest: EndpointId) -> String {
        hex::encode(host.sign(&question(guest)).to_bytes())
    }

    /// Whether a token is this host's [`proof`] for this guest.
    pub fn is_proof(token: &str, host: EndpointId, guest: EndpointId) -> bool {
        let mut bytes = [0; Signature::LENGTH];
        hex::decode_to_slice(token, &mut bytes).is_ok()
            && host.verify(&question(guest), &Signature::from_bytes(&bytes)).is_ok()
    }

    fn question(guest: EndpointId) -> Vec<u8> {
        format!("netcore asks for the address of {guest}").into_bytes()
    }
}

/// What a relay says of a guest.
pub(crate) enum GuestAddress {
    Known(IpAddr),
    /// The relay is another program than `netcore-service`, and tells no addresses.
    NeverTold,
    /// The guest has gone or has not consented, or the relay did not answer.
    Withheld,
}

#[derive(Clone)]
pub(crate) struct AddressClient {
    http: Client,
    key: SecretKey,
    turns: Arc<Semaphore>,
}

impl AddressClient {
    pub(crate) fn new(endpoint: &Endpoint) -> reqwest::Result<Self> {
        let http = Client::builder()
            .tls_backend_preconfigured(endpoint.tls_config().clone())
            .no_proxy()
            .redirect(redirect::Policy::none())
            .build()?;
        let key = endpoint.secret_key().clone();
        Ok(Self { http, key, turns: Arc::new(Semaphore::new(MAX_REQUESTS)) })
    }

    pub(crate) async fn ask(&self, relay: &RelayUrl, guest: EndpointId) -> GuestAddress {
        let mut url = (**relay).clone();
        url.set_path(&format!("{}{guest}", protocol::PATH));
        let request = async {
            let _turn = self.turns.acquire().await;
            self.http.get(url).bearer_auth(protocol::proof(&self.key, guest)).send().await
        };
        let Ok(Ok(response)) = tokio::time::timeout(ANSWER_LIMIT, request).await else {
            return GuestAddress::Withheld;
        };
        let header = response.headers().get(protocol::ADDRESS_HEADER);
        match header.and_then(|header| header.to_str().ok()?.parse().ok()) {
            Some(address) => GuestAddress::Known(address),
            None if response.status() == StatusCode::NOT_FOUND => GuestAddress::NeverTold,
            None => GuestAddress::Withheld,
        }
    }
}
