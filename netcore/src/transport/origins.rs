//! The web pages that a server takes players from.

use std::sync::Arc;

#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "browser"), allow(dead_code))]
pub(crate) enum Origins {
    Any,
    /// Only these origins, each written as a browser writes it in its `Origin` header.
    Only(Arc<[String]>),
}

impl Origins {
    #[track_caller]
    pub(crate) fn only(origins: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut known = Vec::new();
        for origin in origins {
            let origin = origin.as_ref();
            let Some(canonical) = canonical(origin) else {
                panic!(
                    "{origin:?} is no origin; write a scheme, a host and maybe a port, with no \
                     path or wildcard, such as https://example.org or http://localhost:8080"
                );
            };
            known.push(canonical);
        }
        Self::Only(known.into())
    }

    #[cfg(any(feature = "browser", feature = "websocket"))]
    pub(super) fn allow(&self, origin: &[u8]) -> bool {
        match self {
            Self::Any => true,
            Self::Only(known) => known.iter().any(|known| known.as_bytes() == origin),
        }
    }
}

#[cfg(feature = "browser")]
fn canonical(origin: &str) -> Option<String> {
    let url =
        url::Url::parse(origin).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let origin = url.origin().ascii_serialization();
    (url.as_str().strip_suffix('/') == Some(&origin) && !origin.contains('*')).then_some(origin)
}

/// Without the feature no server takes browsers, so no origin is ever compared.
#[cfg(not(feature = "browser"))]
fn canonical(origin: &str) -> Option<String> {
    Some(origin.into())
}

#[cfg(all(test, feature = "browser"))]
mod tests {
    use super::canonical;

    #[test]
    fn an_origin_is_written_as_browsers_write_it() {
        assert_eq!(canonical("HTTPS://Example.org:443/").unwrap(), "https://example.org");
        assert_eq!(canonical("http://[::1]:8080").unwrap(), "http://[::1]:8080");
        assert_eq!(canonical(" https://example.org:8443 ").unwrap(), "https://example.org:8443");
        for bad in ["example.org", "https://", "https://*.example.org", "https://a.org/b", "ws://a"]
        {
            assert_eq!(canonical(bad), None, "{bad}");
        }
    }
}
