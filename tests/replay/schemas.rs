//! Exported schemas, and their differences.

use netcore::prelude::*;
use netcore::replay::{ExportedSchema, ReplayError};
use netcore::sim::{Link, Sim};

/// A game with one type, `Ship`.
macro_rules! ship {
    ($($fields:tt)*) => {{
        #[derive(Replicate, Default)]
        struct Ship { $($fields)* }
        impl Actor for Ship {}
        Game::new("ships").actor::<Ship>()
    }};
}

fn base() -> Game {
    ship!(#[replicated] hull: u8, #[replicated] crew: u8)
}

#[test]
fn a_diff_is_empty_exactly_when_a_client_can_join() {
    let builds: [(Game, &[&str]); 8] = [
        (ship!(#[replicated] hull: u8, #[replicated] crew: u8), &[]),
        (base().change_feed(), &[]),
        (base().version("2"), &["the game's version was ``, and is `2`"]),
        (base().level("dock", |_| {}), &["level `dock` is new: `loaded on joining`"]),
        (ship!(#[replicated] hull: u8), &["field `Ship::crew` is gone"]),
        (
            ship!(#[replicated] hull: u8, #[replicated(cond = OwnerOnly)] crew: u8),
            &["field `Ship::crew` was `u8`, and is `u8, OwnerOnly`"],
        ),
        (
            ship!(#[replicated] flag: bool, #[replicated(range = 0..=9)] hull: u8, #[replicated] crew: u8),
            &[
                "field `Ship::flag` is new: `bool`",
                "field `Ship::hull` was `u8`, and is `integer in 0..=9`",
            ],
        ),
        (
            ship!(#[replicated] crew: u8, #[replicated] hull: u8),
            &[
                "field `Ship::crew` is declared in another place",
                "field `Ship::hull` is declared in another place",
            ],
        ),
    ];
    let old = ExportedSchema::from_json(&base().export_schema().to_json()).unwrap();
    for (build, expected) in builds {
        let differences = old.diff(&build.export_schema());
        assert_eq!(differences.iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
        let mut sim = Sim::dedicated(base(), 1);
        let client = sim.connect_with(build, Link::perfect());
        sim.settle();
        assert_eq!(sim.disconnect_reason(client).is_none(), differences.is_empty());
    }
}

#[test]
fn another_protocol_cannot_connect() {
    let ours = base().export_schema();
    let theirs = ours.to_json().replace("\"protocol\": ", "\"protocol\": 9");
    let differences = ours.diff(&ExportedSchema::from_json(&theirs).unwrap());
    assert_eq!(
        differences.iter().map(|it| &*it.subject).collect::<Vec<_>>(),
        ["netcore's protocol"]
    );
}

#[test]
fn each_kind_of_bad_schema_is_named() {
    let good = base().export_schema().to_json();
    let error = |json: &str| ExportedSchema::from_json(json).unwrap_err();
    assert!(matches!(error(" \n"), ReplayError::Empty));
    assert!(matches!(error("<html>"), ReplayError::Foreign("schema")));
    assert!(matches!(error(&"[".repeat(100_000)), ReplayError::Foreign("schema")));
    assert!(matches!(error(r#"{"format": "other", "version": 7}"#), ReplayError::Foreign(_)));
    let newer = r#"{"format": "netcore schema", "version": 2, "all": "new"}"#;
    assert!(matches!(error(newer), ReplayError::Newer { found: 2, supported: 1 }));
    for len in 40..good.len() - 2 {
        assert!(matches!(error(&good[..len]), ReplayError::CorruptSchema(_)), "at {len}");
    }
    let message = error(&good.replace("\"unsigned\"", "\"\\u001b[2J\"")).to_string();
    assert!(message.contains("unknown variant") && !message.contains('\u{1b}'), "{message}");
}
