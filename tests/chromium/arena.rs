//! The example game's canvas client, played with the keyboard beside a native client.

use arena_game::{Scene, game};
use netcore::prelude::*;
use serde_json::json;
use wasm_site::{Profile, Site};

use crate::browser::Browser;
use crate::running::Running;

const NAME: &str = "<b>Ada</b>";
const ENTER: &str = "\u{e007}";

/// Where the server has the page's fighter.
fn place(server: &mut GameInstance) -> Option<Vec2> {
    let world = server.world_ref();
    let (player, _) = world.player_states().find(|(_, state)| state.name() == NAME)?;
    Some(Scene::seen_by(world, player)?.me()?.position)
}

#[test]
fn a_player_joins_runs_and_goes_from_the_lobby_to_a_match() {
    let html = include_str!("../../examples/arena/web/src/index.html");
    let site = Site::build("arena-web", Profile::Debug, html).unwrap_or_else(|it| panic!("{it}"));
    let server =
        GameInstance::dedicated_at(game().allow_browsers(), "127.0.0.1:0", "/Lobby?countdown=1");
    let server = Running::new(server.unwrap());
    let page = Browser::start();

    page.open(&format!("{}/#{}", site.serve(0).unwrap(), server.url()));
    page.eval(&format!("document.forms[0].player.value = {}", json!(NAME)));
    page.click("button:enabled");
    page.wait_for_text("#scores .me", NAME);

    let native = GameInstance::connect(game(), &format!("{}?name=Bob", server.url()));
    let native = Running::new(native.unwrap());
    page.wait_for_text("#scores", "Bob");

    server.wait_until(|server| place(server).is_some());
    let start = server.with(place).unwrap();
    let hold =
        json!([{ "type": "key", "id": "keys", "actions": [{ "type": "keyDown", "value": "d" }] }]);
    page.post("/actions", json!({ "actions": hold }));
    server.wait_until(|server| place(server).is_some_and(|now| now.x > start.x + 0.5));

    page.press(ENTER);
    page.wait_for_text("#headline", "1 of 2 are ready");
    native.with(|native| arena_game::pilot::set_ready(native.world(), true));
    page.wait_for("document.documentElement.dataset.stage == 'Fight'");

    drop(server);
    page.wait_for_text("#reason", "server shut down");
    assert_eq!(page.errors(), [""; 0]);
}
