//! A player's name stays harmless text.

use netcore::Options;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::cast::*;

/// As it is given, and as it is shown, if anything of it is.
fn cases() -> Vec<(String, Option<String>)> {
    let short = [
        ("  Zoë 李 ", Some("Zoë 李")),
        ("مريم", Some("مريم")),
        ("👩\u{200d}🚀", Some("👩\u{200d}🚀")),
        ("x?spectate&team=1", Some("x?spectate&team=1")),
        ("\u{1b}[2Ja\r\nb\u{9b}\u{7}", Some("[2Jab")),
        ("a\u{202e}b\u{2066}c\u{200f}d\u{61c}e\u{200b}", Some("abcde")),
        ("\u{200b} \u{200d}\t", None),
        ("", None),
    ];
    let short = short.map(|(given, shown)| (given.to_owned(), shown.map(str::to_owned)));
    short.into_iter().chain([("🦀".repeat(100), Some("🦀".repeat(32)))]).collect()
}

#[test]
fn a_name_in_a_url_is_cleaned_and_adds_no_options() {
    for (given, shown) in cases() {
        let mut sim = Sim::dedicated(game(), 1);
        let options = Options::default().with("name", &given).unwrap();
        let ann = join(&mut sim, &options.to_string(), Link::perfect());
        assert_eq!(names(sim.client(ann)), [shown.as_deref().unwrap_or("Player 1")]);
        assert_eq!((state_of(&sim, ann).team, state_of(&sim, ann).is_spectator()), (None, false));
    }
}

#[test]
fn so_is_one_that_is_requested_or_that_the_server_gives() {
    let mut sim = Sim::dedicated(game(), 1);
    skirmish(&mut sim).is_lenient = true;
    let ann = join(&mut sim, "", Link::perfect());
    let player = player(&sim, ann);
    for (given, shown) in cases() {
        for is_requested in [true, false] {
            sim.server().rename_player(player, "Ann");
            if is_requested {
                sim.client(ann).request(player, PlayerRequest::Rename(given.clone()));
            } else {
                sim.server().rename_player(player, &given);
            }
            sim.settle();
            assert_eq!(names(sim.client(ann)), [shown.as_deref().unwrap_or("Ann")]);
        }
    }
}
