//! A server's key, and how a client checks it.
//!
//! The certificate is self-signed and only carries the key, so its name and dates mean nothing.
//! URLs pin the public key or its hash, which stays the same when a certificate is renewed.

use std::io;

use quinn::TransportErrorCode;
use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256};
use ring::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{AlertDescription, CertificateError, DigitallySignedStruct, Error, SignatureScheme};

use crate::ServerKey;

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
    pub(super) fingerprint: [u8; 32],
    pub(super) public_key: [u8; 64],
}

impl Identity {
    /// Makes a key and its certificate. P-256 is the one kind that every browser must take.
    pub(super) fn generate() -> io::Result<Self> {
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(io::Error::other)?;
        let made = CertificateParams::new([SERVER_NAME.into()]).and_then(|it| it.self_signed(&key));
        let certificate = made.map_err(io::Error::other)?.der().clone();
        let key_info = key_info(&certificate).map_err(io::Error::other)?;
        let public_key = *key_info.last_chunk().ok_or(io::ErrorKind::InvalidData)?;
        let private_key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        Ok(Self { certificate, private_key, fingerprint: fingerprint(&key_info), public_key })
    }
}

fn key_info(certificate: &CertificateDer<'_>) -> Result<Vec<u8>, Error> {
    Ok(ParsedCertificate::try_from(certificate)?.subject_public_key_info().to_vec())
}

fn fingerprint(key_info: &[u8]) -> [u8; 32] {
    let mut hash = [0; 32];
    hash.copy_from_slice(digest(&SHA256, key_info).as_ref());
    hash
}

/// Accepts the pinned key, or any key if none is pinned. Either way, the server must sign the
/// handshake with the key that it shows.
#[derive(Debug)]
pub(super) struct KeyVerifier {
    pub(super) pinned: Option<ServerKey>,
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
        let shown = key_info(certificate)?;
        let is_pinned = self.pinned.is_none_or(|pinned| match pinned.key_info() {
            Some(key_info) => key_info == shown,
            None => pinned == ServerKey::Fingerprint(fingerprint(&shown)),
        });
        if is_pinned { Ok(ServerCertVerified::assertion()) } else { Err(WRONG_KEY.into()) }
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
