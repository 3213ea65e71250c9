//! Reads what an Agones sidecar says of its server.

use netcore::__private::parsers::read_agones_status;
use netcore::Url;
use serde_json::json;

use crate::Outcome;
use crate::printable::assert_printable;

pub(crate) fn run(input: &[u8]) -> Outcome {
    let Some(status) = read_agones_status(input) else { return Outcome::Refused };
    let says = |word: &str| String::from_utf8_lossy(input).contains(word) || input.contains(&b'\\');
    assert!(!status.is_allocated || says("Allocated"));
    assert!(status.last_allocated.is_none() || input.contains(&b'"'));
    match status.authority.map(|authority| authority.parse::<Url>()) {
        Some(Ok(url)) => assert_eq!(url.to_string().parse::<Url>().ok(), Some(url)),
        Some(Err(error)) => assert_printable(error),
        None => {}
    }
    Outcome::Accepted
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let seed = |address: &str| {
        let ports = json!([{"name": "voice", "port": 7001}, {"name": "default", "port": 7002}]);
        json!({
            "object_meta": {"annotations": {"agones.dev/last-allocated": "2026-03-01T10:00:00Z"}},
            "status": {"state": "Allocated", "address": address, "ports": ports},
        })
    };
    ["192.0.2.7", "2001:db8::7", "node.example"].map(|it| seed(it).to_string().into()).into()
}
