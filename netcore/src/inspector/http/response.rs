//! Answers, with the headers that every one carries.

use std::borrow::Cow;
use std::io::{self, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde::Serialize;

const WRITE_WITHIN: Duration = Duration::from_secs(10);

/// The page may run its own files and ask its own server, and nothing else. With trusted types
/// required and none allowed, the browser refuses to turn any string into markup.
const HEADERS: &str = "\
    Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Referrer-Policy: no-referrer\r\n\
    Cache-Control: no-store\r\n\
    Allow: GET, HEAD\r\n\
    Connection: close\r\n";

/// Why a request gets no answer. The message is the response's body.
#[derive(Debug, Clone, thiserror::Error)]
pub(in crate::inspector) enum HttpError {
    #[error("{0}")]
    Malformed(String),
    #[error("the inspector does not answer to this host name: add it with `Inspector::allow_host`")]
    UnknownHost,
    #[error("the inspector does not answer other sites' pages")]
    Foreign,
    #[error("{0}")]
    NotFound(String),
    #[error("the inspector is read-only: use GET")]
    ReadOnly,
    #[error("the request's head is too large")]
    TooLarge,
    #[error("the inspector has too many connections: try again")]
    TooManyConnections,
    #[error("the game is not running its frames")]
    Stalled,
    #[error("another game or replay has this port now")]
    OtherRun,
    #[error("{0}")]
    Unreadable(String),
}

pub(in crate::inspector) struct Response {
    status: &'static str,
    content_type: &'static str,
    body: Cow<'static, [u8]>,
}

impl Response {
    pub(in crate::inspector) fn new(
        content_type: &'static str,
        body: impl Into<Cow<'static, [u8]>>,
    ) -> Self {
        Self { status: "200 OK", content_type, body: body.into() }
    }

    pub(in crate::inspector) fn json(value: &impl Serialize) -> Self {
        let body = serde_json::to_vec(value).expect("the inspector's maps have text for keys");
        Self::new("application/json", body)
    }

    pub(super) fn write(&self, mut stream: &TcpStream, with_body: bool) -> io::Result<()> {
        let Self { status, content_type, body } = self;
        let start = Instant::now();
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n{HEADERS}\r\n",
            body.len()
        );
        for mut rest in [head.as_bytes(), if with_body { &body[..] } else { &[] }] {
            while !rest.is_empty() {
                stream.set_write_timeout(Some(WRITE_WITHIN.saturating_sub(start.elapsed())))?;
                rest = &rest[stream.write(rest)?..];
            }
        }
        Ok(())
    }
}

impl From<HttpError> for Response {
    fn from(refusal: HttpError) -> Self {
        let status = match refusal {
            HttpError::Malformed(_) => "400 Bad Request",
            HttpError::UnknownHost | HttpError::Foreign => "403 Forbidden",
            HttpError::NotFound(_) => "404 Not Found",
            HttpError::ReadOnly => "405 Method Not Allowed",
            HttpError::TooLarge => "431 Request Header Fields Too Large",
            HttpError::Unreadable(_) => "500 Internal Server Error",
            HttpError::TooManyConnections | HttpError::Stalled | HttpError::OtherRun => {
                "503 Service Unavailable"
            }
        };
        let body = format!("{refusal}\n").into_bytes();
        Self { status, ..Self::new("text/plain; charset=utf-8", body) }
    }
}
