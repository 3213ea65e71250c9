//! The service's own limits, and whom it tells a guest's address.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use iroh::SecretKey;
use netcore::prelude::*;
use netcore_iroh::__protocol::{ADDRESS_HEADER, PATH, proof};
use netcore_iroh::Iroh;
use netcore_iroh_trials::{Certificate, RunningService};
use netcore_service::{CertificateFiles, Config, Service, ServiceError};

use crate::party::{Party, game, service};

/// All that the service sends until it closes the connection.
fn exchange(service: &RunningService, request: &str) -> String {
    let mut stream = TcpStream::connect(service.address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).unwrap();
    String::from_utf8_lossy(&answer).into()
}

#[test]
fn only_its_host_learns_a_guests_address() {
    let (service, iroh) = service();
    let [host, guest, stranger] = [1, 2, 3].map(|byte| SecretKey::from_bytes(&[byte; 32]));
    let mut party = Party::host(game(&iroh.clone().secret_key(host.to_bytes())));
    party.join(game(&iroh.secret_key(guest.to_bytes())), party.url()).unwrap();

    let ask = |asker: &SecretKey, about: &SecretKey| {
        let key = about.public();
        let headers = format!("host: x\r\nauthorization: Bearer {}", proof(asker, key));
        exchange(&service, &format!("GET {PATH}{key} HTTP/1.1\r\n{headers}\r\n\r\n"))
    };
    assert!(ask(&host, &guest).contains(&format!("{ADDRESS_HEADER}: 127.0.0.1")));
    for (asker, about) in [(&stranger, &guest), (&guest, &host), (&host, &stranger)] {
        assert!(ask(asker, about).starts_with("HTTP/1.1 403"));
    }
}

#[test]
fn an_address_has_only_its_share_of_the_relay_until_one_leaves() {
    let mut config = Config::default();
    config.max_relay_clients_per_address = 2;
    let service = RunningService::start(config);
    let game = game(&Iroh::new(&service.url).unwrap());
    let mut party = Party::host(game.clone());
    party.join(game.clone(), party.url()).unwrap();
    let refused = party.join(game.clone().timeout(Duration::from_secs(2)), party.url());
    assert!(matches!(refused, Err(DisconnectReason::Unreachable(_))), "{refused:?}");
    party.guests.clear();
    party.join(game, party.url()).unwrap();
}

#[test]
fn strangers_who_never_finish_are_closed() {
    let mut config = Config::default();
    config.directory.request_timeout = Duration::from_millis(500);
    let service = RunningService::start(config);
    assert_eq!(exchange(&service, "GET /rel"), "");
    // This one opens the relay's WebSocket, and then proves no key.
    let upgrade = "GET /relay HTTP/1.1\r\nhost: x\r\nconnection: upgrade\r\nupgrade: websocket\r\n\
                   sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\nsec-websocket-version: 13\r\n\
                   sec-websocket-protocol: iroh-relay-v2\r\n\r\n";
    assert!(exchange(&service, upgrade).starts_with("HTTP/1.1 101"));
}

#[tokio::test]
async fn it_starts_only_with_a_good_certificate_or_on_loopback() {
    let everywhere = Service::bind("0.0.0.0:0".parse().unwrap(), Config::default()).await;
    assert!(matches!(everywhere, Err(ServiceError::NoCertificate(_))));

    let [one, other] = [(); 2].map(|()| Certificate::new("localhost"));
    let chain = one.folder().join("chain.pem");
    for key in [other.folder().join("key.pem"), one.folder().join("missing.pem"), chain.clone()] {
        let mut config = Config::default();
        config.certificate = Some(CertificateFiles::new(&chain, &key));
        let error = Service::bind("127.0.0.1:0".parse().unwrap(), config).await.unwrap_err();
        assert!(matches!(error, ServiceError::Certificate { path, .. } if path == key));
    }
}
