//! The URLs of networks that have names.

use netcore::{Url, UrlError};

#[test]
fn a_url_names_its_network_and_prints_as_it_parses() {
    let key = "7".repeat(64);
    for (typed, printed) in [
        (format!("NetCore+Iroh://{key}:7777/Lake"), format!("netcore+iroh://{key}/Lake")),
        ("netcore+steam://7656:2?a=b".into(), "netcore+steam://7656:2?a=b".into()),
        ("netcore+wss://[::1]:443".into(), "netcore+wss://[::1]:443".into()),
    ] {
        let url: Url = typed.parse().unwrap();
        assert_eq!(url.to_string(), printed);
        assert_eq!(printed.parse(), Ok(url));
    }
    let url: Url = "netcore+iroh://ab/Lake?name=Al?netcore.via=north".parse().unwrap();
    assert_eq!((url.network(), url.host(), url.via()), (Some("iroh"), "ab", Some("north")));
    assert_eq!(url.bare().to_string(), "netcore+iroh://ab?netcore.via=north");
}

#[test]
fn a_malformed_one_is_refused() {
    for (typed, error) in [
        ("netcore+://a", UrlError::Scheme("netcore+".into())),
        ("netcore+a_b://a", UrlError::Scheme("netcore+a_b".into())),
        ("netcore+iroh://", UrlError::NoHost),
        ("netcore+iroh://a b", UrlError::Host("a b".into())),
        ("netcore+wss://10.1.1", UrlError::Host("10.1.1".into())),
    ] {
        assert_eq!(typed.parse::<Url>(), Err(error), "{typed}");
    }
}
