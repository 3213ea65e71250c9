//! Reads one request's head, within a size and a time.

use std::io::{self, ErrorKind, Read};
use std::net::TcpStream;
use std::str::FromStr;
use std::time::{Duration, Instant};

use super::HttpError;

/// This is generous, as browsers send all of `localhost`'s cookies, whichever port set them.
const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 64;
const READ_WITHIN: Duration = Duration::from_secs(5);

pub(in crate::inspector) struct Request {
    pub(in crate::inspector) path: String,
    pub(in crate::inspector) host: String,
    /// A browser says that another site's page made the request.
    pub(in crate::inspector) is_foreign: bool,
    pub(super) wants_body: bool,
    parameters: Vec<(String, String)>,
}

impl Request {
    /// The outer error means that there is nobody to answer.
    pub(super) fn read(mut stream: &TcpStream) -> io::Result<Result<Self, HttpError>> {
        let mut bytes = vec![0; MAX_HEAD_BYTES];
        let mut len = 0;
        let start = Instant::now();
        while len < MAX_HEAD_BYTES {
            // Once the time is up, the time-out is zero. Setting that fails, which ends the request.
            stream.set_read_timeout(Some(READ_WITHIN.saturating_sub(start.elapsed())))?;
            match stream.read(&mut bytes[len..])? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count => len += count,
            }
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut head = httparse::Request::new(&mut headers);
            match head.parse(&bytes[..len]) {
                Ok(httparse::Status::Partial) => {}
                Ok(httparse::Status::Complete(_)) => return Ok(Self::new(&head)),
                Err(httparse::Error::TooManyHeaders) => break,
                Err(error) => return Ok(Err(HttpError::Malformed(format!("not HTTP: {error}")))),
            }
        }
        Ok(Err(HttpError::TooLarge))
    }

    fn new(head: &httparse::Request<'_, '_>) -> Result<Self, HttpError> {
        let values = |name: &'static str| {
            let headers = head.headers.iter().filter(move |it| it.name.eq_ignore_ascii_case(name));
            headers.map(|header| header.value)
        };
        let [host] = values("host").collect::<Vec<_>>()[..] else {
            return Err(HttpError::Malformed("a request must have one Host header".into()));
        };
        let wants_body = match head.method {
            Some("GET") => true,
            Some("HEAD") => false,
            _ => return Err(HttpError::ReadOnly),
        };
        let target = head.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Ok(Self {
            path: path.into(),
            host: String::from_utf8_lossy(host).into(),
            is_foreign: values("sec-fetch-site").any(|it| it != b"same-origin" && it != b"none"),
            wants_body,
            parameters: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        })
    }

    /// An empty parameter counts as none.
    pub(in crate::inspector) fn parameter<T: FromStr>(
        &self,
        name: &str,
    ) -> Result<Option<T>, HttpError> {
        let found = self.parameters.iter().find(|(key, value)| key == name && !value.is_empty());
        let refusal = |value| HttpError::Malformed(format!("`{name}` cannot be {value:?}"));
        found.map(|(_, value)| value.parse().map_err(|_| refusal(value))).transpose()
    }
}
