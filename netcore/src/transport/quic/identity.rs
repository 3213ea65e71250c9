//! A server's key, and how a client checks it.
//!
//! The certificate is self-signed and only carries the key, so its name and dates mean nothing.
//! URLs pin the hash of the public key, which stays the same when a certificate is renewed.

use std::io;

use quinn::TransportErrorCode;
use ring::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{AlertDescription, CertificateError, DigitallySignedStruct, Error, SignatureScheme};

/// TLS needs a name for the server.
pub(super) const SERVER_NAME: &str = "netcore";

const WRONG_KEY: CertificateError = CertificateError::ApplicationVerificationFailure;

/// The code with which a client's handshake fails when the key is not the pinned one.
pub(super) fn wrong_key_code() -> TransportErrorCode {
    TransportErrorCode::crypto(AlertDescription::from(WRONG_KEY).into())
}

pub(super) struct Identity {
    pub(super) certificate: CertificateDer<'static>,
    pub(super) private_key: PrivateKeyDer<'static>,
    key_hash: [u8; 32],
}

impl Identity {
    /// Makes a P-256 key and its certificate.
    pub(super) fn generate() -> io::Result<Self> {
        let made =
            rcgen::generate_simple_self_signed([SERVER_NAME.into()]).map_err(io::Error::other)?;
        let certificate = made.cert.der().clone();
        let key_hash = key_hash(&certificate).map_err(io::Error::other)?;
        let private_key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        Ok(Self { certificate, private_key, key_hash })
    }

    /// The value of a join URL's `key` option.
    pub(super) fn key_hex(&self) -> String {
        self.key_hash.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

fn key_hash(certificate: &CertificateDer<'_>) -> Result<[u8; 32], Error> {
    let public_key = ParsedCertificate::try_from(certificate)?.subject_public_key_info();
    let mut hash = [0; 32];
    hash.copy_from_slice(digest(&SHA256, &public_key).as_ref());
    Ok(hash)
}

/// Accepts the pinned key, or any key if none is pinned. Either way, the server must sign the
/// handshake with the key that it shows.
#[derive(Debug)]
pub(super) struct KeyVerifier {
    pub(super) pinned: Option<[u8; 32]>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for KeyVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp_response: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let shown = key_hash(certificate)?;
        match self.pinned {
            Some(pinned) if pinned != shown => Err(WRONG_KEY.into()),
            _ => Ok(ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
