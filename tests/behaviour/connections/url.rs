//! URLs as people type them, and as programs print them.

use netcore::{Url, UrlError};

fn parse(text: &str) -> Result<Url, UrlError> {
    text.parse()
}

#[test]
fn typed_urls_have_one_canonical_form() {
    for (typed, canonical) in [
        ("localhost", "localhost:7777"),
        ("  Example.ORG:80/ \n", "example.org:80"),
        ("NetCore://192.0.2.1:9/Maps/Dock", "192.0.2.1:9/Maps/Dock"),
        ("[0:0::1]", "[::1]:7777"),
        ("[2001:DB8::1]:1?Listen", "[2001:db8::1]:1?listen"),
        ("h?a=1&B=2??A=3&", "h:7777?a=3?b=2"),
        ("h / My Map ? name = Zoë B ", "h:7777/My%20Map?name=Zo%C3%AB%20B"),
        ("h?next=http://x/y=z", "h:7777?next=http%3A%2F%2Fx%2Fy%3Dz"),
    ] {
        assert_eq!(parse(typed).unwrap().to_string(), canonical);
    }
}

#[test]
fn parts_are_read_unescaped() {
    let url = parse(&format!("[::1]:5/A%20B?KEY={}?Name=%3f%26é?listen", "aB".repeat(32))).unwrap();
    assert_eq!((url.host(), url.port(), url.map()), ("::1", 5, Some("A B")));
    assert_eq!(url.key(), Some(netcore::ServerKey::Fingerprint([0xab; 32])));
    assert_eq!((url.option("NAME"), url.option("other")), (Some("?&é"), None));
    let key = "ab".repeat(32);
    assert!(url.options().iter().eq([("key", &*key), ("name", "?&é"), ("listen", "")]));
}

#[test]
fn each_mistake_is_named() {
    use UrlError::*;
    for (typed, error) in [
        (" ", NoHost),
        (":7777", NoHost),
        ("/Map", NoHost),
        ("http://example.org", Scheme("http".into())),
        ("h:0", Port("0".into())),
        ("h:", Port("".into())),
        ("h:65536", Port("65536".into())),
        ("h:1:2", Port("1:2".into())),
        ("::1", BareIpv6("::1".into())),
        ("1:2:3:4:5:6:7:8", BareIpv6("1:2:3:4:5:6:7:8".into())),
        ("[::1", Host("[::1".into())),
        ("[::1]7", Host("[::1]7".into())),
        ("10.1.1", Host("10.1.1".into())),
        ("7777", Host("7777".into())),
        ("my host", Host("my host".into())),
        ("a..b", Host("a..b".into())),
        ("h/%1b", Map("\x1b".into())),
        ("h?=1", OptionName("".into())),
        ("h?a=100%", Escape("100%".into())),
        ("h?a=%ff", Escape("%ff".into())),
        ("h?key", Key("".into())),
        ("h?key=abc", Key("abc".into())),
        (&format!("h?key={}", "g".repeat(64)), Key("g".repeat(64))),
        (&"h".repeat(3000), TooLong(3000)),
        (&format!("h?a={}", "é".repeat(500)), TooLong(3009)),
    ] {
        assert_eq!(parse(typed), Err(error), "{typed}");
    }
}

#[test]
fn added_options_are_checked_like_typed_ones() {
    let with = |name: &str, value: &str| parse("h").unwrap().with_option(name, value);
    assert_eq!(with("a?b", ""), Err(UrlError::OptionName("a?b".into())));
    assert_eq!(with("Key", "12"), Err(UrlError::Key("12".into())));
    assert_eq!(with("a", &" ".repeat(1000)), Err(UrlError::TooLong(3009)));
}

#[test]
fn urls_and_tokens_are_stored_as_their_text() {
    let json = format!(r#"["h:7777/Dock?name=Al","{}"]"#, "5e".repeat(16));
    let stored: (Url, netcore::ReconnectToken) = serde_json::from_str(&json).unwrap();
    assert_eq!(stored.0.map(), Some("Dock"));
    assert_eq!(serde_json::to_string(&stored).unwrap(), json);

    let refusal = serde_json::from_str::<Url>(r#""h:0""#).unwrap_err();
    assert!(refusal.to_string().contains("is no port"), "{refusal}");
}

#[test]
fn no_secret_is_in_a_debug_form_or_an_error() {
    let secret = "00112233445566778899aabbccddeeff";
    for name in ["token", "invite", "Invite", "password"] {
        let text = format!("127.0.0.1:7777/Lobby?name=Al?{name}={secret}");
        let url: netcore::Url = text.parse().unwrap();
        let error = text.replace("7777", "77777").parse::<netcore::Url>().unwrap_err();
        let travel = netcore::Travel::to(text.as_str());
        let shown = format!("{url:#?} {:?} {travel:?} {error} {error:?}", url.options());
        assert!(shown.contains("Al") && !shown.contains(secret), "{shown}");
        assert!(url.to_string().contains(secret), "a URL to share needs it");
    }
}
