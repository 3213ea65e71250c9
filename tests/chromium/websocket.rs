//! A page joins servers over WebSocket, through a proxy that blocks UDP.

use std::fs;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use netcore::prelude::*;
use netcore::{ServerIdentity, ServerKey};
use netcore_test_page::game;
use netcore_test_support::proxy::Proxy;
use serde_json::json;
use tempfile::TempDir;

use crate::browser::Browser;
use crate::joining::{ORIGIN, assert_heard, connect, long_text, next, reason, serve};
use crate::running::Running;

/// A certificate for `localhost`, in files as an authority would give it.
struct Certificate {
    identity: ServerIdentity,
    _folder: TempDir,
}

impl Certificate {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let made = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
        let [chain, key] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
        fs::write(&chain, made.cert.pem()).unwrap();
        fs::write(&key, made.signing_key.serialize_pem()).unwrap();
        Self { identity: ServerIdentity::load_certificate(chain, key).unwrap(), _folder: folder }
    }

    fn game(&self) -> Game {
        game().server_identity(self.identity.clone()).public_address("localhost").allow_websocket()
    }

    /// A page in a browser that trusts this certificate, and no other that a test makes.
    fn open_trusting_page(&self) -> Browser {
        let ServerKey::Fingerprint(hash) = self.identity.fingerprint() else { unreachable!() };
        let trust =
            format!("--ignore-certificate-errors-spki-list={}", BASE64_STANDARD.encode(hash));
        let origin = &*ORIGIN;
        let page = Browser::start_with(&[&trust]);
        page.open(origin);
        page.wait_for("!!window.game");
        page
    }
}

#[track_caller]
fn join(page: &Browser, url: &str) {
    assert_eq!(page.eval(&format!("game.connect_with_fallback({})", json!(url))), json!(null));
    page.wait_for("game.is_connected() || game.reason()");
    assert_eq!(page.eval("game.reason()"), json!(null));
}

fn websocket_url(server: &Running) -> String {
    server.with(|server| server.transports()[1].join_url.as_ref().unwrap().to_string())
}

fn transports_of(server: &Running) -> Vec<&'static str> {
    let connections = server.with(|server| server.stats().connections);
    connections.iter().map(|stats| stats.path.unwrap().transport()).collect()
}

#[test]
fn a_page_whose_udp_is_blocked_plays_through_stalls_and_travel() {
    let certificate = Certificate::new();
    let page = certificate.open_trusting_page();
    let (server, left) = serve(certificate.game().allow_browsers_from([&*ORIGIN]));
    let proxy = Proxy::to(server.with(|server| server.local_addr().unwrap()));
    join(&page, &proxy.in_front_of(&server.url()));
    assert_eq!(transports_of(&server), ["websocket"]);
    assert_heard(&page, &server, &long_text());

    for (text, fault) in
        [("silent", Proxy::silence_connections as fn(&Proxy)), ("cut", Proxy::cut_connections)]
    {
        let sockets = proxy.accepted();
        fault(&proxy);
        assert_heard(&page, &server, text);
        assert!(proxy.accepted() > sockets);
    }
    assert_eq!(left.try_recv().ok(), None);

    server.with(|server| server.server_travel("/Yard")).unwrap();
    assert_eq!(next(&left), DisconnectReason::Travelling);
    page.wait_for("game.is_connected() && game.map() == 'Yard'");
    page.eval("game.disconnect()");
    assert_eq!(next(&left), DisconnectReason::Left);
}

#[test]
fn a_page_gathers_no_backlog_on_a_stalled_link() {
    let certificate = Certificate::new();
    let page = certificate.open_trusting_page();
    let (server, _left) = serve(certificate.game().allow_browsers());
    let proxy = Proxy::to(server.with(|server| server.local_addr().unwrap()));
    join(&page, &proxy.in_front_of(&websocket_url(&server)));
    assert_heard(&page, &server, "before");

    // This counts all that the page gives to its sockets, which bounds their `bufferedAmount`.
    page.eval(
        "(send => WebSocket.prototype.send = function (bytes) { \
             window.given = (window.given ?? 0) + bytes.byteLength; \
             send.call(this, bytes); \
         })(WebSocket.prototype.send) && true",
    );
    proxy.set_stalled(true);
    let text = long_text();
    page.wait_for(&format!("game.write({})", json!(text)));
    std::thread::sleep(Duration::from_secs(1));
    let given = page.eval("window.given");
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(page.eval("window.given"), given);
    assert!((1..text.len() as u64).contains(&given.as_u64().unwrap()), "{given}");

    proxy.set_stalled(false);
    page.wait_for(&format!("game.notes().includes({})", json!(text)));
}

#[test]
fn a_page_without_webtransport_joins_and_both_sides_learn_why_it_ends() {
    let certificate = Certificate::new();
    let page = certificate.open_trusting_page();
    let (server, left) = serve(certificate.game().allow_browsers());
    page.eval("delete window.WebTransport");
    join(&page, &server.url());
    server.with(|server| {
        let controller = server.world().controllers()[0];
        server.world().kick(controller, "trop tôt");
    });
    assert_eq!(reason(&page), next(&left).to_string());
    assert_eq!(page.errors(), [""; 0]);

    join(&page, &websocket_url(&server));
    page.open(&ORIGIN);
    assert_eq!(next(&left), DisconnectReason::Left);
}

#[test]
fn a_page_that_cannot_join_over_websocket_is_told_why() {
    let certificate = Certificate::new();
    let page = certificate.open_trusting_page();
    for game in
        [certificate.game(), certificate.game().allow_browsers_from(["https://example.org"])]
    {
        let (server, _) = serve(game);
        assert_eq!(connect(&page, &websocket_url(&server)), None);
        assert!(reason(&page).contains(&format!("pages from {} may not join", *ORIGIN)));
    }

    let unknown = Certificate::new();
    let (untrusted, _) = serve(unknown.game().allow_browsers());
    assert_eq!(connect(&page, &websocket_url(&untrusted)), None);
    assert!(reason(&page).contains("does not trust the certificate"), "{}", reason(&page));

    let (self_signed, _) = serve(game().allow_browsers().allow_websocket());
    assert!(connect(&page, &websocket_url(&self_signed)).unwrap().contains("from an authority"));
    join(&page, &self_signed.url());
    assert_eq!(transports_of(&self_signed), ["webtransport"]);
}
