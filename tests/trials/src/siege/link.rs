//! A bare QUIC connection to a server on loopback, which does only what it is told to.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::congestion::NewRenoConfig;
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{
    ClientConfig, Connection, ConnectionHandle, DatagramEvent, Endpoint, TransportConfig,
};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, Error, SignatureScheme};

use crate::Result;

/// Makes links, each from the loopback address that it is given.
#[derive(Clone)]
pub(super) struct Dialer {
    config: ClientConfig,
    server: SocketAddr,
}

impl Dialer {
    pub(super) fn new(port: u16) -> Result<Self> {
        #[allow(deprecated, reason = "it is the provider that netcore has")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut tls = rustls::ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Careless))
            .with_no_client_auth();
        tls.alpn_protocols = vec![b"netcore/1".to_vec()];

        // A flooder does not slow down for loss.
        let mut window = NewRenoConfig::default();
        window.initial_window(1 << 30).loss_reduction_factor(1.0);
        let mut transport = TransportConfig::default();
        transport.congestion_controller_factory(Arc::new(window));
        transport.keep_alive_interval(Some(Duration::from_secs(1)));
        let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
        config.transport_config(Arc::new(transport));
        Ok(Self { config, server: (Ipv4Addr::LOCALHOST, port).into() })
    }

    /// Each number has an address of its own in 127.1.0.0/16.
    pub(super) fn socket(&self, host: u16) -> Result<UdpSocket> {
        let [high, low] = host.to_be_bytes();
        let socket = UdpSocket::bind((Ipv4Addr::new(127, 1, high, low), 0))?;
        socket.connect(self.server)?;
        socket.set_nonblocking(true)?;
        Ok(socket)
    }

    pub(super) fn dial(&self, host: u16) -> Result<Link> {
        let mut endpoint = Endpoint::new(Arc::default(), None, false, None);
        let (handle, connection) =
            endpoint.connect(Instant::now(), self.config.clone(), self.server, "netcore")?;
        Ok(Link { socket: self.socket(host)?, endpoint, handle, connection, buffer: Vec::new() })
    }
}

pub(super) struct Link {
    socket: UdpSocket,
    endpoint: Endpoint,
    handle: ConnectionHandle,
    pub(super) connection: Connection,
    buffer: Vec<u8>,
}

impl Link {
    /// A packet from the server, which QUIC has not seen yet.
    pub(super) fn read(&mut self) -> Option<Vec<u8>> {
        let mut packet = vec![0; 1500];
        let len = self.socket.recv(&mut packet).ok()?;
        packet.truncate(len);
        Some(packet)
    }

    pub(super) fn take_in(&mut self, packet: &[u8]) {
        let now = Instant::now();
        let from = self.connection.remote_address();
        if let Some(DatagramEvent::ConnectionEvent(_, event)) =
            self.endpoint.handle(now, from, None, None, packet.into(), &mut Vec::new())
        {
            self.connection.handle_event(event);
        }
    }

    /// Sends all that QUIC has to send, and tells how many packets that was.
    pub(super) fn transmit(&mut self) -> u64 {
        let now = Instant::now();
        if self.connection.poll_timeout().is_some_and(|due| due <= now) {
            self.connection.handle_timeout(now);
        }
        while let Some(event) = self.connection.poll_endpoint_events() {
            if let Some(event) = self.endpoint.handle_event(self.handle, event) {
                self.connection.handle_event(event);
            }
        }
        let mut sent = 0;
        while let Some(transmit) = self.connection.poll_transmit(now, 1, &mut self.buffer) {
            sent += u64::from(self.socket.send(&self.buffer[..transmit.size]).is_ok());
            self.buffer.clear();
        }
        sent
    }
}

/// An attacker has no need to know whom it talks to.
#[derive(Debug)]
struct Careless;

impl ServerCertVerifier for Careless {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verify_tls13_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ECDSA_NISTP256_SHA256]
    }
}
