//! Reads schema files, compares them, and reads a real match by what they claim.

use std::sync::LazyLock;

use fastrand::Rng;
use netcore::Game;
use netcore::replay::ExportedSchema;
use netcore::sim::{Link, Sim};

use crate::game::game;
use crate::play::random_server_move;
use crate::printable::assert_printable;
use crate::{Outcome, older, replays};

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
    let incompatibilities = schema.incompatibilities(&OURS);
    for incompatibility in incompatibilities.iter().chain(&OURS.incompatibilities(&schema)) {
        assert_printable(incompatibility);
    }
    if incompatibilities.is_empty() {
        serve_an_older_client(schema);
    }
    replays::read_and_play(replays::with_schema(json));
    Outcome::Accepted
}

/// The schema may name that client's build, and yet say anything about it.
fn serve_an_older_client(schema: ExportedSchema) {
    let rng = &mut Rng::with_seed(0);
    let mut sim = Sim::dedicated(game().accepts(schema), 0);
    let client = sim.connect_with(older::game(), Link::perfect());
    for _ in 0..12 {
        for _ in 0..4 {
            random_server_move(sim.server(), rng);
        }
        older::random_client_move(sim.client(client), rng);
        sim.step();
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let fixture = include_str!("../replay/fixtures/v1.schema.json");
    let texts = [OURS.to_json(), Game::new("ships").export_schema().to_json(), fixture.into()];
    let compact = |text: &String| text.lines().flat_map(|line| line.trim().bytes()).collect();
    let mut seeds: Vec<Vec<u8>> = texts.iter().map(compact).collect();
    // Without the terms, which are most of the text, more changes land in the types.
    let terms = texts[0].find("\"terms\"").unwrap();
    seeds.push(compact(&format!("{}\"terms\": []}}", &texts[0][..terms])));
    // In this one, most changes land in what a server reads of an accepted build.
    let older = older::game().export_schema().to_json();
    let (start, _) = older.split_once("\"types\"").unwrap();
    let (_, wire) = older.split_once("\"wire\"").unwrap();
    seeds.push(compact(&format!("{start}\"types\": [], \"terms\": [], \"wire\"{wire}")));
    seeds
}
