//! Whom a host keeps out, and which hosts and relays a guest refuses.

use std::time::Duration;

use iroh::endpoint::presets;
use iroh::{Endpoint, EndpointAddr, NetReportConfig, RelayConfig, RelayMode, RelayUrl, SecretKey};
use iroh_relay::server as relay;
use netcore::prelude::*;
use netcore_iroh::__protocol::consent_to;
use netcore_iroh::{Iroh, IrohError};
use netcore_iroh_trials::{Certificate, RunningService, camp};

use crate::party::{Party, game, service};

fn cause_of(reason: Result<(), DisconnectReason>) -> String {
    match reason {
        Err(DisconnectReason::Unreachable(cause)) => cause,
        other => panic!("the guest ended with {other:?}"),
    }
}

#[test]
fn a_banned_guest_stays_out_with_a_new_key_and_on_another_transport() {
    let (_service, iroh) = service();
    let relayed = game(&iroh.relay_only());
    let mut party = Party::host(relayed.clone());
    party.host.start_listening("127.0.0.1:0").unwrap();
    party.join(relayed.clone(), party.url()).unwrap();
    camp::ban_newest(party.host.world()).unwrap();

    let banned = Err(DisconnectReason::Banned("out".into()));
    assert_eq!(party.join(relayed.clone(), party.url()), banned);
    assert_eq!(party.join(relayed, party.host.transports()[1].join_url.clone().unwrap()), banned);
}

#[test]
fn a_guest_with_a_lasting_key_can_be_banned_by_it() {
    let (_service, iroh) = service();
    let mut party = Party::host(game(&iroh));
    let identity = format!("iroh:{}", SecretKey::from_bytes(&[7; 32]).public());
    party.host.world().ban(netcore::transport::PeerIdentity::new(identity), "out", None).unwrap();
    party.join(game(&iroh), party.url()).unwrap();
    let banned = Err(DisconnectReason::Banned("out".into()));
    assert_eq!(party.join(game(&iroh.secret_key([7; 32])), party.url()), banned);
}

#[test]
fn relayed_guests_count_by_their_own_address() {
    let (_service, iroh) = service();
    let relayed = game(&iroh.relay_only()).limits(Limits::new().connections_per_address(1));
    let mut party = Party::host(relayed.clone());
    party.join(relayed.clone(), party.url()).unwrap();
    let too_many = Err(DisconnectReason::OverLimit(Limit::ConnectionsPerAddress));
    assert_eq!(party.join(relayed, party.url()), too_many);
}

#[test]
fn a_guest_who_withholds_its_address_gets_no_handshake() {
    let (service, iroh) = service();
    let key = SecretKey::from_bytes(&[5; 32]);
    let _party = Party::host(game(&iroh.secret_key(key.to_bytes())));
    let url: RelayUrl = service.url.parse().unwrap();
    let is_answered = async |token: String, patience: u64| {
        let relay = RelayConfig::new(url.clone(), None).with_auth_token(token);
        let mut reports = NetReportConfig::default();
        reports.captive_portal_check = false;
        let endpoint = Endpoint::builder(presets::Minimal)
            .clear_ip_transports()
            .net_report_config(reports)
            .relay_mode(RelayMode::Custom(relay.into()));
        let endpoint = endpoint.bind().await.unwrap();
        let host = EndpointAddr::new(key.public()).with_relay_url(url.clone());
        let connecting = endpoint.connect(host, b"netcore/iroh/1");
        tokio::time::timeout(Duration::from_secs(patience), connecting).await.is_ok()
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    assert!(runtime.block_on(is_answered(consent_to(key.public()), 30)));
    assert!(!runtime.block_on(is_answered("none".into(), 1)));
}

#[test]
fn at_irohs_own_relay_guests_count_by_their_keys() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut config = relay::ServerConfig::default();
    config.relay = Some(relay::RelayConfig::new(([127, 0, 0, 1], 0)));
    let relay = runtime.block_on(relay::Server::spawn(config)).unwrap();
    let iroh = Iroh::new(&format!("http://{}", relay.http_addr().unwrap())).unwrap();
    let game = game(&iroh).limits(Limits::new().connections_per_address(1));
    let mut party = Party::host(game.clone());
    for _ in 0..2 {
        party.join(game.clone(), party.url()).unwrap();
    }
    party.assert_all_see_a_change();
}

#[test]
fn a_guest_is_told_whether_the_host_or_the_relay_is_missing() {
    let (_service, iroh) = service();
    let hasty = |iroh: &Iroh| game(iroh).timeout(Duration::from_secs(3));
    let mut party = Party::host(game(&iroh));
    let other_key = SecretKey::from_bytes(&[9; 32]).public();
    let cause = cause_of(party.join(hasty(&iroh), format!("netcore+iroh://{other_key}")));
    assert!(cause.contains("the host is not there"), "{cause}");
    assert!(cause.ends_with("ask for a new code or URL"), "{cause}");

    let certificate = Certificate::new("127.0.0.1");
    let untrusted = RunningService::start(Certificate::config_in(certificate.folder()));
    let wary = Iroh::new(&untrusted.url).unwrap();
    let cause = cause_of(party.join(hasty(&wary), format!("netcore+iroh://{other_key}")));
    assert!(cause.contains("not trusted"), "{cause}");
}

#[test]
fn mistakes_in_settings_and_urls_say_what_is_wrong() {
    for url in ["", "example.org", "ftp://example.org", "https://a.org/b", "https://me@a.org"] {
        assert!(matches!(Iroh::new(url), Err(IrohError::RelayUrl(_))), "{url}");
    }
    let (service, iroh) = service();
    assert!(matches!(iroh.clone().root_certificates(b"text"), Err(IrohError::NoCertificate)));

    let party = Party::host(game(&iroh));
    let (other_service, _) = crate::party::service();
    let error = |url: &str| GameInstance::connect(game(&iroh), url).unwrap_err().to_string();
    let port = |service: &RunningService| format!("{}", service.address.port());
    let (host, via) =
        party.url().split_once('?').map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap();
    let elsewhere = format!("{host}?{}", via.replace(&port(&service), &port(&other_service)));
    assert!(error(&elsewhere).contains("which this game does not use"));
    assert!(error("netcore+iroh://ann").contains("no key of a host"));

    let taken = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut alone = GameInstance::standalone(game(&iroh));
    let mut error = |address: &str| {
        alone.start_listening(format!("{}{address}", Iroh::ADDRESS)).unwrap_err().to_string()
    };
    assert!(error("home").contains("cannot listen on"));
    assert!(error(&taken.local_addr().unwrap().to_string()).contains("cannot open a socket"));
}
