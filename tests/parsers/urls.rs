//! Text that players paste. What parses prints as one word that parses to the same.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use netcore::session::{Invite, SessionId};
use netcore::sim::Sim;
use netcore::{Options, ReconnectToken, Travel, Url};

use crate::game::game;
use crate::printable::assert_printable;
use crate::{Outcome, requests};

pub(crate) fn run(input: &[u8]) -> Outcome {
    if input.starts_with(b"GET ") || input.starts_with(b"HEAD ") {
        return requests::run(input);
    }
    let text = &*String::from_utf8_lossy(input);
    let url = round_trip::<Url>(text);
    let options = round_trip::<Options>(text);
    let token = round_trip::<ReconnectToken>(text);
    let invite = round_trip::<Invite>(text);
    let id = round_trip::<SessionId>(text);

    if let Ok(named) = "host".parse::<Url>().unwrap().with_option("name", text) {
        let arrived = round_trip::<Url>(&named.to_string()).unwrap();
        assert!(arrived.options().iter().eq([("name", text)]));
    }
    if text.starts_with(['/', '?']) {
        travel(text);
    }
    let others = [options.is_some(), token.is_some(), invite.is_some(), id.is_some()];
    Outcome::accepted_if(url.is_some() || others.contains(&true))
}

fn round_trip<T: FromStr<Err: Display> + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let value = text.parse::<T>().map_err(assert_printable).ok()?;
    let printed = value.to_string();
    assert!(printed.bytes().all(|byte| byte.is_ascii_graphic()), "{printed:?}");
    assert_eq!(printed.parse::<T>().ok().as_ref(), Some(&value));
    Some(value)
}

/// A URL without a host names a map and a mode.
fn travel(text: &str) {
    let mut sim = Sim::dedicated(game(), 0);
    _ = sim.server().server_travel(Travel::to(text).relative()).map_err(assert_printable);
    sim.step();
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let hex = "0123456789abcDEF".repeat(2);
    let texts = [
        "netcore://Example.org:80/Maps/Dock%20B?Team=red&spectate?name=Zo%C3%AB".into(),
        format!("[2001:db8::1]:7777?key={hex}{hex}?token={hex}"),
        format!("192.0.2.1?key={}", hex.repeat(4)),
        "/Sea?game=other?listen=127.0.0.1:0".into(),
        "?name=Al&team".into(),
        format!("{hex}.{hex}"),
        hex,
    ];
    texts.into_iter().map(String::into_bytes).chain(requests::seeds()).collect()
}
