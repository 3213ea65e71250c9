//! A game's settings for iroh, and the URLs of its hosts.

use std::net::IpAddr;

use iroh::{EndpointId, RelayUrl, SecretKey};
use netcore::transport::{Network, NetworkSettings, StartError, Transport};
use netcore::{Game, Url, UrlError};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::{IrohError, guest, host};

/// The network that reaches a host by its key, through a relay and then directly. Give it to
/// [`Game::network`](netcore::Game::network) under [`NAME`](Self::NAME).
///
/// ```
/// use netcore::prelude::*;
/// use netcore_iroh::Iroh;
///
/// let iroh = Iroh::new("https://eu.example.org")?.relay("https://us.example.org")?;
/// let game = Game::new("camps").network(Iroh::NAME, iroh);
/// # Ok::<(), netcore_iroh::IrohError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Iroh {
    /// There is at least one.
    pub(crate) relays: Vec<RelayUrl>,
    /// `None` for Mozilla's.
    pub(crate) roots: Option<Vec<CertificateDer<'static>>>,
    pub(crate) discovery_port: Option<u16>,
    pub(crate) is_relay_only: bool,
    secret_key: Option<SecretKey>,
    settings: Option<NetworkSettings>,
}

impl Iroh {
    /// The name that its URLs have.
    pub const NAME: &str = "iroh";
    /// What to give to `start_listening`. An IP address and a port may follow it, to bind only that.
    pub const ADDRESS: &str = "netcore+iroh://";

    /// With the relay at this URL, which `netcore-service` prints. If all relays are on loopback,
    /// so is every socket.
    ///
    /// # Errors
    /// Unless the URL is an `https://` or `http://` one, without a path.
    pub fn new(relay: &str) -> Result<Self, IrohError> {
        Ok(Self {
            relays: vec![parse_relay(relay)?],
            roots: None,
            discovery_port: None,
            is_relay_only: false,
            secret_key: None,
            settings: None,
        })
    }

    /// Adds a relay. A host picks the one that answers soonest. A guest uses its host's, and joins
    /// no host at a relay that it was not given.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn relay(mut self, url: &str) -> Result<Self, IrohError> {
        self.relays.push(parse_relay(url)?);
        Ok(self)
    }

    /// For the relays, trusts the certificates in this PEM text in place of the public authorities.
    ///
    /// # Errors
    /// If it has no certificate.
    pub fn root_certificates(mut self, pem: &[u8]) -> Result<Self, IrohError> {
        let roots: Vec<_> = CertificateDer::pem_slice_iter(pem).map_while(Result::ok).collect();
        if roots.is_empty() {
            return Err(IrohError::NoCertificate);
        }
        self.roots = Some(roots);
        Ok(self)
    }

    /// The UDP port at which the relays tell a player its public address. By default it has the
    /// number of each relay's TCP port. iroh's own relay program uses 7842.
    pub fn discovery_port(mut self, port: u16) -> Self {
        self.discovery_port = Some(port);
        self
    }

    /// Opens no UDP socket, so that all goes through the relay. Guests never learn the address of
    /// such a host.
    pub fn relay_only(mut self) -> Self {
        self.is_relay_only = true;
        self
    }

    /// Uses this key, which must be 32 random bytes that only this machine knows. A host then keeps
    /// its URL, and a guest its [`PeerIdentity`](netcore::transport::PeerIdentity). By default each
    /// `start_listening` and each connection has a new key.
    pub fn secret_key(mut self, key: [u8; 32]) -> Self {
        self.secret_key = Some(SecretKey::from_bytes(&key));
        self
    }

    pub(crate) fn is_on_loopback(&self) -> bool {
        self.relays.iter().filter_map(|relay| relay.host_str()).all(|host| {
            let ip = host.trim_matches(['[', ']']).parse::<IpAddr>();
            host == "localhost" || ip.is_ok_and(|ip| ip.is_loopback())
        })
    }

    fn key(&self) -> SecretKey {
        self.secret_key.clone().unwrap_or_else(SecretKey::generate)
    }

    fn settings(&self) -> NetworkSettings {
        self.settings.clone().unwrap_or_else(|| NetworkSettings::from(&Game::new(Self::NAME)))
    }

    /// Anyone can list a URL. So a guest calls only the game's own relays, whatever the URL says.
    fn relay_of(&self, url: &Url) -> Result<RelayUrl, IrohError> {
        let Some(via) = url.via() else { return Ok(self.relays[0].clone()) };
        let known = parse_relay(via).ok().filter(|relay| self.relays.contains(relay));
        known.ok_or_else(|| IrohError::UnknownRelay(via.into()))
    }
}

impl Network for Iroh {
    fn configure(&mut self, settings: &NetworkSettings) {
        self.settings = Some(settings.clone());
    }

    fn listen(&mut self, address: &str) -> Result<Box<dyn Transport>, StartError> {
        let bind = (!address.is_empty()).then(|| address.parse()).transpose();
        let bind = bind.map_err(|_| IrohError::ListenAddress(address.into()))?;
        Ok(Box::new(host::listen(self, self.key(), bind, &self.settings())?))
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        let host = url.host().parse().map_err(|_| IrohError::HostKey(url.host().into()))?;
        let target = guest::Target { host, relay: self.relay_of(url)? };
        Ok(Box::new(guest::connect(self, self.key(), target, self.settings().timeout())?))
    }
}

pub(crate) fn join_url(host: EndpointId, relay: &RelayUrl) -> Result<Url, UrlError> {
    let url: Url = format!("{}{host}", Iroh::ADDRESS).parse()?;
    url.with_option("netcore.via", relay.as_str().trim_end_matches('/'))
}

fn parse_relay(text: &str) -> Result<RelayUrl, IrohError> {
    let is_bare = |url: &RelayUrl| {
        matches!(url.scheme(), "http" | "https")
            && url.as_str().strip_suffix('/') == Some(&url.origin().ascii_serialization())
    };
    text.trim().parse().ok().filter(is_bare).ok_or_else(|| IrohError::RelayUrl(text.into()))
}
