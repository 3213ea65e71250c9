//! Reads schema files, compares them, and reads a real match by what they claim.

use std::sync::LazyLock;

use netcore::Game;
use netcore::replay::ExportedSchema;

use crate::game::game;
use crate::printable::assert_printable;
use crate::{Outcome, replays};

static OURS: LazyLock<ExportedSchema> = LazyLock::new(|| game().export_schema());

pub(crate) fn run(input: &[u8]) -> Outcome {
    let json = &*String::from_utf8_lossy(input);
    let Ok(schema) = ExportedSchema::from_json(json).map_err(assert_printable) else {
        return Outcome::Refused;
    };
    assert_eq!(ExportedSchema::from_json(&schema.to_json()).unwrap(), schema);
    for name in schema.type_names().chain([schema.game(), schema.game_version()]) {
        assert_printable(name);
    }
    for line in schema.to_string().split('\n') {
        assert_printable(line);
    }
    for difference in schema.diff(&OURS).iter().chain(&OURS.diff(&schema)) {
        assert_printable(difference);
    }
    replays::read_and_play(replays::with_schema(json));
    Outcome::Accepted
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let fixture = include_str!("../replay/fixtures/v1.schema.json");
    let texts = [OURS.to_json(), Game::new("ships").export_schema().to_json(), fixture.into()];
    let compact = |text: &String| text.lines().flat_map(|line| line.trim().bytes()).collect();
    let mut seeds: Vec<Vec<u8>> = texts.iter().map(compact).collect();
    // Without the terms, which are most of the text, more changes land in the types.
    let terms = texts[0].find("\"terms\"").unwrap();
    seeds.push(compact(&format!("{}\"terms\": []}}", &texts[0][..terms])));
    seeds
}
