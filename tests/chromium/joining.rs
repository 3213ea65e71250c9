//! A page joins servers over WebTransport, beside native clients.

use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use netcore::prelude::*;
use netcore_test_page::{game, game_with_accounts, notes, write};
use serde_json::json;
use wasm_site::{Profile, Site};

use crate::browser::Browser;
use crate::running::Running;

pub(crate) static ORIGIN: LazyLock<String> = LazyLock::new(|| {
    let site = Site::build("netcore-test-page", Profile::Debug, include_str!("../page/index.html"));
    site.unwrap_or_else(|error| panic!("{error}")).serve(0).unwrap()
});

pub(crate) fn open_page() -> Browser {
    let origin = &*ORIGIN;
    let page = Browser::start();
    page.open(origin);
    page.wait_for("!!window.game");
    page
}

/// A server, and the reasons for which its players leave.
pub(crate) fn serve(game: Game) -> (Running, Receiver<DisconnectReason>) {
    let (left, reasons) = channel();
    let game = game.on_leave(move |_, _, reason| _ = left.send(reason.clone()));
    (Running::new(GameInstance::dedicated(game, "127.0.0.1:0").unwrap()), reasons)
}

#[track_caller]
pub(crate) fn next(reasons: &Receiver<DisconnectReason>) -> DisconnectReason {
    reasons.recv_timeout(Duration::from_secs(10)).unwrap()
}

/// Why the page cannot start to connect, if so.
pub(crate) fn connect(page: &Browser, url: &str) -> Option<String> {
    page.eval(&format!("game.connect({})", json!(url))).as_str().map(Into::into)
}

#[track_caller]
fn join(page: &Browser, server: &Running) {
    assert_eq!(connect(page, &server.url()), None);
    page.wait_for("game.is_connected() || game.reason()");
    assert_eq!(page.eval("game.reason()"), json!(null));
}

#[track_caller]
pub(crate) fn reason(page: &Browser) -> String {
    page.wait_for("game.reason()").as_str().unwrap().into()
}

/// The page's call reaches `other`, and the changed state comes back.
#[track_caller]
pub(crate) fn assert_heard(page: &Browser, other: &Running, text: &str) {
    page.wait_for(&format!("game.write({})", json!(text)));
    other.wait_until(|other| notes(other.world()).iter().any(|note| note == text));
    page.wait_for(&format!("game.notes().includes({})", json!(text)));
}

/// Text that fills many datagrams, and shows any that is out of place.
pub(crate) fn long_text() -> String {
    (0..20_000).map(|number| format!("{number} ")).collect()
}

#[test]
fn a_page_plays_beside_a_native_client_by_the_same_url() {
    let page = open_page();
    let (server, left) = serve(game().allow_browsers());
    let native = Running::new(GameInstance::connect(game(), &server.url()).unwrap());
    join(&page, &server);

    native.wait_until(|native| write(native.world(), "from a program"));
    page.wait_for("game.notes().includes('from a program')");
    assert_heard(&page, &native, "from a page");
    assert_heard(&page, &native, &long_text());

    page.eval("(game.write('last words'), game.disconnect())");
    assert_eq!(next(&left), DisconnectReason::Left);
    assert_eq!(page.errors(), [""; 0]);
}

#[test]
fn a_page_follows_travel_and_reconnects() {
    let page = open_page();
    let (server, _) = serve(game().allow_browsers());
    join(&page, &server);
    let token = page.wait_for("game.token()");

    server.with(|server| server.server_travel("/Yard")).unwrap();
    page.wait_for("game.is_connected() && game.map() == 'Yard'");
    assert_heard(&page, &server, "in the yard");
    server.with(|server| server.server_travel(Travel::to("/Roof").seamless())).unwrap();
    page.wait_for("game.is_connected() && game.map() == 'Roof'");
    assert_eq!(page.eval("game.token()"), token);

    assert_eq!(page.eval("game.reconnect()"), true);
    assert_heard(&page, &server, "back again");

    let (other, _) = serve(game().allow_browsers());
    assert_eq!(page.eval(&format!("game.browse({})", json!(other.url()))), json!(null));
    assert_heard(&page, &other, "elsewhere");
    server.wait_until(|server| server.world().controllers().is_empty());
    assert_eq!(page.errors(), [""; 0]);
}

#[test]
fn a_page_fetches_a_long_credential_for_each_connection() {
    let page = open_page();
    let (server, _) = serve(game_with_accounts().allow_browsers());
    let address = server.with(|server| server.local_addr().unwrap());
    let wait_for_ticket = |number: u32| {
        let ticket = format!("{address} {number} {}", "x".repeat(12_000));
        server.wait_until(move |server| server.world().player_with_account(&ticket).is_some());
    };
    page.eval(
        "void (window.tickets = 0, window.fetch_ticket = server => new Promise(done =>
            setTimeout(() => done(`${server} ${++tickets} ${'x'.repeat(12000)}`), 50)))",
    );
    assert_eq!(page.eval(&format!("game.sign_in({})", json!(server.url()))), json!(null));
    wait_for_ticket(1);
    server.with(|server| server.server_travel("/Yard")).unwrap();
    wait_for_ticket(2);

    // A page refuses a URL without a key before it connects, and so comes back at once.
    server.with(move |server| {
        let world = server.world();
        let travel = Travel::to(address.to_string()).or_come_back();
        world.send_player(world.controllers()[0], travel).unwrap();
    });
    wait_for_ticket(3);

    page.eval("void (window.fetch_ticket = () => Promise.reject('signed out'))");
    assert_eq!(page.eval("game.reconnect()"), true);
    assert_eq!(reason(&page), DisconnectReason::NoCredential("signed out".into()).to_string());
    assert_eq!(page.errors(), [""; 0]);
}

#[test]
fn both_sides_learn_why_a_connection_ended() {
    let page = open_page();
    let (server, left) = serve(game().allow_browsers());

    join(&page, &server);
    server.with(|server| {
        let controller = server.world().controllers()[0];
        server.world().kick(controller, "trop tôt");
    });
    assert_eq!(reason(&page), next(&left).to_string());
    assert!(reason(&page).contains("trop tôt"));

    // `close` cannot wait in a page, so this reason goes in the session's close.
    join(&page, &server);
    join(&page, &server);
    assert_eq!(next(&left), DisconnectReason::Left);

    page.open(&ORIGIN);
    assert_eq!(next(&left), DisconnectReason::Left);

    page.wait_for("!!window.game");
    join(&page, &server);
    drop(server);
    assert_eq!(reason(&page), DisconnectReason::ServerShutdown(String::new()).to_string());
}

#[test]
fn a_page_that_cannot_join_is_told_why() {
    let page = open_page();
    let (picky, _) = serve(game().allow_browsers_from(["https://example.org"]));
    assert_eq!(connect(&page, &picky.url()), None);
    assert!(reason(&page).contains(&format!("pages from {} may not join", *ORIGIN)));
    let (ours, _) = serve(game().allow_browsers_from(["https://example.org", &ORIGIN]));
    join(&page, &ours);

    let (newer, _) = serve(game().version("2").allow_browsers());
    assert_eq!(connect(&page, &newer.url()), None);
    assert!(reason(&page).contains("the client and the server differ"));

    let (native_only, _) = serve(game());
    assert!(connect(&page, &native_only.url()).unwrap().contains("Game::allow_browsers"));
    let refusal = page.eval("game.browse('/Hall?listen')");
    assert!(refusal.as_str().unwrap().contains("a web page cannot listen"));

    let url = ours.url();
    let other_url = newer.url();
    let wrong =
        format!("{}={}", url.split_once('=').unwrap().0, other_url.split_once('=').unwrap().1);
    assert_eq!(connect(&page, &wrong), None);
    assert!(reason(&page).contains("another key"), "{}", reason(&page));
    let native = Running::new(GameInstance::connect(game(), &wrong).unwrap());
    native.wait_until(|native| native.disconnect_reason() == Some(DisconnectReason::WrongKey));

    page.eval("delete window.WebTransport");
    assert!(connect(&page, &url).unwrap().contains("no WebTransport"));
}

#[test]
fn a_page_in_another_week_with_small_datagrams_joins() {
    let page = open_page();
    let (server, _) = serve(game().allow_browsers());
    page.eval(
        "(() => {
            const now = Date.now;
            Date.now = () => now() + 7 * 86400e3;
            Object.defineProperty(WebTransportDatagramDuplexStream.prototype, 'maxDatagramSize', { value: 1024 });
            const writer = WritableStreamDefaultWriter.prototype, write = writer.write;
            writer.write = function (piece) {
                window.longest = Math.max(window.longest ?? 0, piece.length);
                return write.call(this, piece);
            };
        })()",
    );
    join(&page, &server);
    assert_heard(&page, &server, &long_text());
    assert!((500..=1024).contains(&page.eval("longest").as_u64().unwrap()));
}

/// A hidden tab has no animation frames, and in the end its timers run only once a minute.
#[test]
fn a_page_without_frames_or_timers_stays_connected() {
    let page = open_page();
    let timeout = Duration::from_secs(3);
    let (server, left) = serve(game().timeout(timeout).allow_browsers());
    join(&page, &server);
    page.eval("void (window.requestAnimationFrame = window.setTimeout = () => 0)");
    thread::sleep(timeout * 3 / 2);
    assert_eq!(left.try_recv().ok(), None);
    assert_heard(&page, &server, "still here");
}

#[test]
fn a_page_that_is_kept_from_the_local_network_is_told_so() {
    let page = open_page();
    for name in ["loopback-network", "local-network-access"] {
        // A version of Chromium knows one of these names, or both.
        let denial = json!({ "permission": { "name": name }, "setting": "denied" });
        let command = json!({ "cmd": "Browser.setPermission", "params": denial });
        _ = page.try_post("/goog/cdp/execute", command);
    }
    // A page on loopback is let through, so the attempt is made to fail in another way.
    let (server, _) = serve(game().allow_browsers());
    let (other, _) = serve(game().allow_browsers());
    let address = server.with(|server| server.local_addr().unwrap());
    let key = other.url().parse::<netcore::Url>().unwrap().key().unwrap();
    assert_eq!(connect(&page, &format!("{address}?key={key}")), None);
    let reason = reason(&page);
    assert!(reason.contains("local network"), "{reason}");
}
