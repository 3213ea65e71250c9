//! The built-in transport: QUIC datagrams, through quinn.
//!
//! The game's thread has a [`ThreadedTransport`]. The rest runs on the network thread.
//!
//! - `client`: resolves a name and connects.
//! - `server`: decides which clients get a handshake and a connection.
//! - `link`: an open connection.
//! - `settings`: how quinn is configured.
//! - `socket`: UDP sockets, and the filter that sheds floods.
//! - `tls`: a server's key, and how a client checks it.

mod client;
mod link;
mod server;
mod settings;
pub(super) mod socket;
#[cfg(test)]
mod tests;
pub(super) mod tls;

use std::fmt::Display;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::limits::Limits;
use netcore_runtime::url::{Url, split_scheme};
use rustls::server::ResolvesServerCert;
use rustls::sign::SingleCertAndKey;
use tokio::sync::watch;

use self::server::QuicServer;
#[cfg(feature = "__fuzzing")]
pub(crate) use self::socket::filter::PacketFilter;
pub use self::tls::identity::{IdentityError, ServerIdentity};
use super::threaded::{ListenAddress, ThreadedTransport};
use super::{Network, Origins, StartError, Transport, check_is_connectable};

pub(crate) fn bind(
    address: impl ToSocketAddrs + Display,
    quic: &Quic,
) -> Result<ThreadedTransport, StartError> {
    let socket = socket::listen(address)?;
    let local = socket.local_addr().map_err(StartError::System)?;
    let (listening, certificates) = quic.credentials("", local)?;
    let config = settings::server(certificates, quic.timeout, quic.browsers.is_some());
    let config = config.map_err(StartError::System)?;
    ThreadedTransport::start(Some(listening), |context| {
        let server = QuicServer::new(&context.thread, socket, config, quic, context.overflow)?;
        Ok(server.run(context.arrive, context.stop))
    })
}

/// Starts to connect, without blocking. `receive` reports `Connected` or `Failed`. The look-up of a
/// name and the handshake each get `timeout`, but no more than ten and five seconds.
fn dial(url: &Url, timeout: Duration) -> Result<ThreadedTransport, StartError> {
    check_is_connectable(url)?;
    let config = settings::client(url.key(), timeout).map_err(StartError::System)?;
    ThreadedTransport::start(None, |context| Ok(client::run(url.clone(), config, timeout, context)))
}

/// The built-in network over UDP: QUIC, and on the same port WebTransport for the browsers that the
/// game allows. Every instance has it, so this is only for a transport that you add or wrap yourself.
/// Needs the feature `quic`.
///
/// ```
/// use netcore::prelude::*;
/// use netcore::transport::{Network, Quic};
///
/// let game = Game::new("duel");
/// let transport = Quic::new(&game).listen("127.0.0.1:0")?;
/// let mut host = GameInstance::standalone(game);
/// host.add_transport(transport)?;
/// assert_eq!(host.world().net_mode(), NetMode::ListenServer);
/// # Ok::<(), netcore::transport::StartError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Quic {
    pub(crate) timeout: Duration,
    /// The pages that a server takes players from, if any.
    pub(crate) browsers: Option<Origins>,
    pub(crate) limits: Limits,
    /// The servers' key. If there is none, each server generates its own.
    pub(crate) identity: Option<ServerIdentity>,
    pub(crate) public_address: Option<String>,
}

impl Quic {
    /// The game's key, or else a new one.
    pub(super) fn identity(&self) -> io::Result<ServerIdentity> {
        self.identity.clone().map_or_else(ServerIdentity::generate, Ok)
    }

    /// The join URL of a server that is bound to `local`, and the certificates that go with its key.
    pub(super) fn credentials(
        &self,
        scheme: &str,
        local: SocketAddr,
    ) -> Result<(ListenAddress, Arc<dyn ResolvesServerCert>), StartError> {
        let takes_browsers = self.browsers.is_some();
        if takes_browsers && !cfg!(feature = "browser") {
            return Err(StartError::NoBrowserFeature);
        }
        let identity = self.identity().map_err(StartError::System)?;
        let authority = socket::authority(local, self.public_address.as_deref());
        let url: Url = format!("{scheme}{authority}").parse()?;
        let join_url = url.with_option("key", &identity.url_key(takes_browsers).to_string())?;
        let certificates: Arc<dyn ResolvesServerCert> = match takes_browsers {
            #[cfg(feature = "browser")]
            true => {
                let thread = super::threaded::network_thread::SHARED.get();
                let thread = thread.map_err(StartError::System)?;
                Arc::new(tls::renewal::RenewingCertificates::start(&identity, &thread))
            }
            _ => Arc::new(SingleCertAndKey::from(identity.certified)),
        };
        Ok((
            ListenAddress { local: Some(local), join_url: watch::channel(join_url).1 },
            certificates,
        ))
    }
}

impl Network for Quic {
    fn listen(&mut self, address: &str) -> Result<Box<dyn Transport>, StartError> {
        if let (Some(name), _) = split_scheme(address)? {
            return Err(StartError::UnknownNetwork(name));
        }
        Ok(Box::new(bind(address, self)?))
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        if let Some(name) = url.network() {
            return Err(StartError::UnknownNetwork(name.into()));
        }
        Ok(Box::new(dial(url, self.timeout)?))
    }
}
