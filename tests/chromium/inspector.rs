//! The inspector's page, used as a person would.

use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Recording, Replay};
use netcore::sim::{Link, Sim};
use netcore_tests::parrot::Aviary;
use netcore_tests::village::{self, Hero, MARKUP, Tree, id, inspector, recorded_duel};
use serde_json::json;

use crate::browser::Browser;
use crate::live_village::LiveVillage;

const ENTER: &str = "\u{e007}";
const ESCAPE: &str = "\u{e00c}";

/// Clicks a pixel of the map, counted from its middle.
fn click_map(browser: &Browser, x: i32, y: i32) {
    let origin = browser.eval("document.querySelector('#plot')");
    let actions = json!([
        { "type": "pointerMove", "origin": origin, "x": x, "y": y },
        { "type": "pointerDown", "button": 0 },
        { "type": "pointerUp", "button": 0 },
    ]);
    browser.post(
        "/actions",
        json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": actions }] }),
    );
}

#[test]
fn connections_and_costs_are_charted_and_sorted() {
    let game = LiveVillage::start(0);
    let browser = game.open("");
    browser.wait_for_text("#connections tbody tr:first-child", "Ada");
    browser.wait_for_text("#phases", "relevancy");
    browser.click("#connections th:nth-child(6) button");
    browser.wait_for_text("#connections tbody tr:last-child", "Ada");
    browser.click("#connections tbody tr:last-child");
    browser.wait_for_text("#bandwidth h2", "Ada");
    browser.wait_for("/^\\d\\d(\\.\\d)? ms$/.test(document.querySelector('#ping b').innerText)");
    // Something of the series' own green is drawn, and not only the grey axes.
    browser.wait_for(
        "document.querySelector('#ping canvas').getContext('2d').getImageData(0, 0, 500, 200).data\
         .some((red, at, all) => at % 4 == 0 && all[at + 1] > red + 100)",
    );

    game.order(|it| _ = it.sim.client(it.players[0]).rpc(it.heroes[0]).boast("x".repeat(900)));
    browser.press("2");
    browser.click("#member-costs th:last-child button");
    let dearest = "#member-costs tbody tr:nth-child(-n+2)";
    browser.wait_for_text(dearest, "Hero.boast()");
    browser.wait_for_text(dearest, "Hero.motto");
    browser.click("#member-costs th:last-child button");
    browser.wait_for_text("#member-costs tbody tr:nth-last-child(-n+2)", "Hero.motto");
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
fn an_actor_is_found_and_explained_from_the_keyboard() {
    let game = LiveVillage::start(3);
    let browser = game.open("");
    browser.wait_for_text("h1", "village");
    browser.press("/hero ada");
    browser.wait_for_text("#pager", "1 found in 7");
    browser.press(&ENTER.repeat(2));
    browser.wait_for_text("#detail .verdict", "relevant: owned by this player");
    browser.press("]]");
    browser.wait_for_text("#detail .verdict", "not relevant: 20,000 away, cull distance 15,000");
    browser.wait_for_text("#detail .field", "OwnerOnly, and the owner is player 1");

    game.order(|it| it.sim.server().get_mut(it.heroes[0]).unwrap().health = 4321);
    browser.wait_for_text("#actor-list td", "health 4321");
    let fragment = format!("#actors?search=hero+ada&actor={}&player=2", id(game.heroes[0]));
    browser.wait_for(&format!("location.hash == {}", json!(fragment)));
    browser.post("/refresh", json!({}));
    browser.wait_for_text("#detail .verdict", "not relevant");
    assert_eq!(browser.eval("document.querySelector('#search').value"), "hero ada");
    assert_eq!(browser.errors(), [""; 0]);

    game.order(|it| it.sim.server().destroy(it.heroes[0]));
    browser.wait_for_text("#detail .verdict", "Gone");
    browser.wait_for_text("#actor-list", "No actor matches");
    browser.press(ESCAPE);
    browser.wait_for("document.querySelector('#detail').hidden");
    game.stop();
    browser.wait_for_text("#trouble", "Disconnected");
}

#[test]
fn a_name_of_markup_shows_as_text() {
    let game = LiveVillage::start(0);
    game.order(|it| _ = it.sim.client(it.players[1]).rpc(it.heroes[1]).boast(MARKUP.into()));
    let browser = game.open(&format!("network?player=2&actor={}", id(game.heroes[1])));
    for place in ["#connections td", "#bandwidth h2", "#player"] {
        browser.wait_for_text(place, MARKUP);
    }
    browser.press("3");
    for place in ["#actor-list td", "#detail dd", "#detail .field"] {
        browser.wait_for_text(place, MARKUP);
    }
    let page = browser.eval("[document.title, document.scripts.length, document.images.length]");
    assert_eq!(page, json!(["village · netcore inspector", 1, 1]));
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
fn a_client_lists_its_rollbacks_with_their_values_as_text() {
    let mut aviary = Aviary::new(Link::perfect());
    let browser = Browser::start();
    browser.open(&format!("http://{}/#rollbacks", aviary.address));
    browser.wait_for_text("#rollback-list", "No rollbacks");
    aviary.teach(MARKUP);
    aviary.teach("hello");
    browser.wait_for_text("#rollback-count", "The last 2 of 2");
    for text in ["Parrot", "phrase", MARKUP, "hello"] {
        browser.wait_for_text("#rollback-list tbody tr:first-child", text);
    }
    let page = browser.eval("[document.title, document.scripts.length, document.images.length]");
    assert_eq!(page, json!(["aviary · netcore inspector", 1, 1]));

    let open_the_actor = || {
        browser.click("#rollback-list tbody tr");
        browser.wait_for_text("#detail .field", "hello");
    };
    village::while_running(|| aviary.sim.step(), open_the_actor);
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
fn fifty_thousand_actors_are_mapped_picked_and_paged() {
    let game = LiveVillage::start(50_000);
    let browser = game.open("map?player=1&camera=20000_0_5000");
    browser.wait_for_text("#sight span", "absent50,001");
    click_map(&browser, 3, -3);
    browser.wait_for_text("#detail h2", &format!("{:?}", game.heroes[1]).replace('#', " #"));
    browser.wait_for_text("#detail .verdict", "not relevant");

    browser.press("3/tree");
    browser.wait_for_text("#pager", "1–100 of 50,000 found");
    browser.click("#pager button:last-child");
    browser.wait_for_text("#actor-list tbody tr:first-child", "apples 100");
    assert_eq!(browser.eval("document.querySelectorAll('#actor-list tbody tr').length"), 100);
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
fn a_replay_is_sought_and_played_on_its_timeline() {
    let (file, hero) = recorded_duel("page");
    let replay = Replay::from_reader(std::io::Cursor::new(file)).unwrap();
    let shown = inspector().show_replay(replay, drop).unwrap();
    let browser = Browser::start();
    browser.open(&format!("{}#map?actor={}&at=2.5", shown.url(), id(hero)));
    browser.wait_for_text("#detail .field", "80");
    browser.press(">");
    browser.wait_for_text("#clock", "0:07.50");
    browser.wait_for_text("#detail dd", "700");
    browser.press("1");
    browser.wait_for_text("#member-costs td", "Hero.health");
    browser.press("2");
    browser.wait_for_text("#actor-list td", "health 30");
    assert_eq!(browser.errors(), [""; 0]);

    browser.click("#play");
    browser.wait_for_text("#detail .verdict", "Gone");
    browser.wait_for_text("#play", "Play");
}

#[test]
fn searches_work_as_typed_and_a_misspelt_field_is_named() {
    let game = LiveVillage::start(250);
    game.order(|it| _ = it.sim.connect(Link::perfect()));
    let browser = game.open("actors");
    for (search, place, text) in [
        ("apples<=20", "#pager", "21 found"),
        ("apples != 0", "#pager", "249 found"),
        ("apples < 20", "#pager", "20 found"),
        ("hero Player 3", "#pager", "1 found"),
        ("aples<20", "#actor-list", "`apples`"),
    ] {
        browser.click("#search");
        browser.eval("document.querySelector('#search').select()");
        browser.press(search);
        browser.wait_for_text(place, text);
    }
}

#[test]
fn the_next_page_starts_at_its_top() {
    let game = LiveVillage::start(250);
    let browser = game.open("actors?search=apples>=0");
    browser.wait_for_text("#pager", "1–100 of 250");
    let scroll = "document.querySelector('#actor-list').scrollTop";
    browser.wait_for(&format!("({scroll} = 900, {scroll} > 0)"));
    browser.click("#pager button:last-child");
    browser.wait_for_text("#actor-list tbody tr:first-child", "apples 100");
    assert_eq!(browser.eval(scroll), 0);
}

#[test]
fn a_type_has_one_colour_in_every_view() {
    let game = LiveVillage::start(3);
    let colour_in = |fragment: &str, legend: &str| {
        game.open(fragment).wait_for(&format!(
            "[...document.querySelectorAll('{legend} > *')].find(it => it.innerText.includes('Tree'))\
             ?.outerHTML.match(/\\bc\\d\\b/)?.[0]"
        ))
    };
    assert_eq!(colour_in("map", "#map-types"), colour_in("actors", "#actor-types"));
}

/// With a mode, each player has a state, which a replay records.
struct Rules;

impl GameMode for Rules {}

#[test]
fn a_replay_names_players_and_tells_an_actor_that_has_not_begun_from_one_that_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("late.replay");
    let mut sim = Sim::dedicated(village::game().mode(|| Rules), 1);
    let ada = sim.connect_with_options("name=Ada", Link::perfect());
    sim.settle();
    let hero = sim.client(ada).local_pawn::<Hero>().unwrap();
    let recording = Recording::start(sim.server(), &path).unwrap();
    sim.run_for(Duration::from_secs(3));
    let tree = sim.server().spawn_with(Tree::default(), Spawn::new().owner(hero));
    sim.run_for(Duration::from_secs(3));
    recording.finish().unwrap();

    let shown = inspector().show_replay(Replay::open(&path).unwrap(), drop).unwrap();
    let browser = Browser::start();
    browser.open(&format!("{}#actors?search=hero+ada&actor={}&at=5", shown.url(), id(tree)));
    browser.wait_for_text("#pager", "1 found");
    browser.wait_for_text("#detail h2", "Tree");
    browser.press("<");
    browser.wait_for_text("#detail .verdict", "Not begun");
    browser.press(">");
    browser.wait_for("!document.querySelector('#detail').innerText.includes('Not begun')");

    // The hero's owner is a controller, which no replay has. Its link leads to the player's state.
    for owner in ["Hero", "PlayerState"] {
        browser.click("#detail dd a.mono");
        browser.wait_for_text("#detail h2", owner);
    }
}
