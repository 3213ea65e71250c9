//! The directory's routes as blocking calls, each bounded in time and size.

use std::net::{IpAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::config::IpFamily;
use ureq::http::{Response, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Body};

use super::ping::AddressScope;
use super::protocol::{CodeEntry, CodeRequest, Entry, Lease, Refusal, Results, id_of};
use crate::session::text::clean;
use crate::session::{Invite, JoinCode, Listing, Search, SessionError, SessionId};

/// A hundred of the largest listings take less than half of this.
const MAX_RESPONSE_BYTES: u64 = 1 << 20;
const MAX_MESSAGE_BYTES: usize = 300;
const JSON: &str = "application/json";

/// The body that lists a session or renews it.
#[derive(Serialize)]
struct Heartbeat<'a> {
    #[serde(flatten)]
    listing: &'a Listing,
    #[serde(flatten)]
    code: CodeRequest,
}

#[derive(Clone, Debug)]
pub(super) struct DirectoryEndpoint {
    /// Without a slash at its end.
    base: String,
    host: String,
    roots: RootCerts,
    pub(super) timeout: Duration,
}

impl DirectoryEndpoint {
    pub(super) fn new(url: &str) -> Result<Self, SessionError> {
        let base = url.trim().trim_end_matches('/');
        let uri = base.parse::<Uri>().ok().filter(|uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && !base.contains(['?', '#', '@'])
        });
        let host = uri.as_ref().and_then(Uri::host).filter(|host| !host.is_empty());
        let host = host.ok_or_else(|| {
            SessionError::Invalid(format!(
                "{:?} is no directory's URL; write one such as https://example.org or \
                 http://127.0.0.1:7780",
                clean(url, MAX_MESSAGE_BYTES)
            ))
        })?;
        Ok(Self {
            base: base.to_owned(),
            host: host.trim_matches(['[', ']']).to_owned(),
            roots: RootCerts::WebPki,
            timeout: Duration::from_secs(5),
        })
    }

    pub(super) fn trust(&mut self, pem: &[u8]) -> Result<(), SessionError> {
        let (pem, ..) = encoding_rs::UTF_8.decode(pem);
        let certificates =
            parse_pem(pem.as_bytes()).map_while(Result::ok).filter_map(|item| match item {
                PemItem::Certificate(certificate) => Some(certificate),
                _ => None,
            });
        let certificates: Vec<_> = certificates.collect();
        if certificates.is_empty() {
            return Err(SessionError::Invalid(
                "the text has no certificate; give PEM, with a BEGIN CERTIFICATE line".into(),
            ));
        }
        self.roots = RootCerts::new_with_certs(&certificates);
        Ok(())
    }

    /// How near to the player this directory is, and so how near the hosts that it names may be.
    pub(super) fn reach(&self) -> AddressScope {
        let addresses = (self.host.as_str(), 0).to_socket_addrs().into_iter().flatten();
        addresses
            .filter_map(|address| AddressScope::of(address.ip()))
            .max()
            .unwrap_or(AddressScope::Internet)
    }

    /// Lists a session or renews it. With an invite, it has a join code.
    pub(super) fn put(
        &self,
        secret: &str,
        listing: &Listing,
        invite: Option<&Invite>,
    ) -> Result<Lease, SessionError> {
        let code = CodeRequest { invite: invite.map(Invite::to_string) };
        let body = json(&Heartbeat { listing, code })?;
        // The directory lists the address that it hears from, so that must be one the server is on.
        match listing.ip() {
            Some(IpAddr::V4(_)) => self.put_over(IpFamily::Ipv4Only, secret, &body),
            Some(ip) if !ip.is_unspecified() => self.put_over(IpFamily::Ipv6Only, secret, &body),
            // It takes both kinds, and far more players can reach an IPv4 address.
            _ => match self.put_over(IpFamily::Ipv4Only, secret, &body) {
                Err(SessionError::Unreachable(_)) => self.put_over(IpFamily::Any, secret, &body),
                answered => answered,
            },
        }
    }

    fn put_over(&self, family: IpFamily, secret: &str, body: &[u8]) -> Result<Lease, SessionError> {
        let request = self.agent(family).put(self.session_url(&id_of(secret)));
        let request = request.header("authorization", format!("Bearer {secret}"));
        self.read(request.content_type(JSON).send(body))
    }

    pub(super) fn look_up(&self, code: JoinCode) -> Result<(Invite, Listing), SessionError> {
        let request = self.agent(IpFamily::Any).get(format!("{}/v1/codes/{code}", self.base));
        let entry: CodeEntry = self.read(request.call())?;
        Ok((entry.invite.parse().map_err(|cause| self.foreign(&cause))?, entry.listing))
    }

    pub(super) fn delete(&self, secret: &str) -> Result<(), SessionError> {
        let request = self.agent(IpFamily::Any).delete(self.session_url(&id_of(secret)));
        self.body(request.header("authorization", format!("Bearer {secret}")).call()).map(drop)
    }

    pub(super) fn get(&self, id: &SessionId) -> Result<Listing, SessionError> {
        let entry: Entry = self.read(self.agent(IpFamily::Any).get(self.session_url(id)).call())?;
        Ok(entry.listing)
    }

    pub(super) fn search(&self, search: &Search) -> Result<Vec<Entry>, SessionError> {
        let request = self.agent(IpFamily::Any).post(format!("{}/v1/search", self.base));
        let results: Results = self.read(request.content_type(JSON).send(json(search)?))?;
        Ok(results.sessions)
    }

    fn session_url(&self, id: &SessionId) -> String {
        format!("{}/v1/sessions/{id}", self.base)
    }

    /// It follows no redirect, which could take the secret elsewhere, and uses no proxy, whose
    /// address the directory would list.
    fn agent(&self, family: IpFamily) -> Agent {
        // It is deprecated for lack of post-quantum algorithms. The other one is a large C build.
        #[allow(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider)
            .root_certs(self.roots.clone());
        Agent::config_builder()
            .tls_config(tls.build())
            .ip_family(family)
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(self.timeout))
            .user_agent(concat!("netcore/", env!("CARGO_PKG_VERSION")))
            .build()
            .new_agent()
    }

    fn read<T: DeserializeOwned>(
        &self,
        response: Result<Response<Body>, ureq::Error>,
    ) -> Result<T, SessionError> {
        serde_json::from_slice(&self.body(response)?).map_err(|cause| self.foreign(&cause))
    }

    fn body(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Vec<u8>, SessionError> {
        let failed = |cause: ureq::Error| match cause {
            ureq::Error::BodyExceedsLimit(_) | ureq::Error::Protocol(_) => self.foreign(&cause),
            _ => SessionError::Unreachable(format!(
                "the directory at {} cannot be reached: {}",
                self.base,
                clean(&cause.to_string(), MAX_MESSAGE_BYTES)
            )),
        };
        let (head, mut body) = response.map_err(failed)?.into_parts();
        let body = body.with_config().limit(MAX_RESPONSE_BYTES).read_to_vec().map_err(failed)?;
        if head.status.is_success() {
            return Ok(body);
        }
        let Ok(Refusal { error, message }) = serde_json::from_slice(&body) else {
            return Err(match head.status.as_u16() {
                502..=504 => failed(ureq::Error::StatusCode(head.status.as_u16())),
                _ => self.foreign(&format_args!("status {}", head.status)),
            });
        };
        let message = format!("the directory refused: {}", clean(&message, MAX_MESSAGE_BYTES));
        Err(match error.as_str() {
            "not_found" => SessionError::NotFound,
            "wrong_code" => SessionError::WrongCode,
            "expired_code" => SessionError::ExpiredCode,
            "invalid" => SessionError::Invalid(message),
            "limit" => SessionError::Limit(message),
            _ => SessionError::Backend(message),
        })
    }

    fn foreign(&self, cause: &dyn std::fmt::Display) -> SessionError {
        SessionError::Backend(format!(
            "{} does not answer as a session directory does ({}); check the URL",
            self.base,
            clean(&cause.to_string(), MAX_MESSAGE_BYTES)
        ))
    }
}

fn json(value: &impl Serialize) -> Result<Vec<u8>, SessionError> {
    serde_json::to_vec(value).map_err(|cause| SessionError::Invalid(cause.to_string()))
}
