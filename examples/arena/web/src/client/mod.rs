//! The page's game loop.

// `play` is reached from JavaScript.
#![allow(unreachable_pub)]

mod canvas;
mod controls;
mod ground;
mod hud;
mod scene;

use arena_game::{Scene, Standings};
use netcore::{Frames, GameInstance, Url};
use wasm_bindgen::prelude::*;

use self::canvas::Canvas;
use self::controls::Controls;
use self::hud::Hud;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

/// Joins, and plays until the connection ends. The error says why it did.
#[wasm_bindgen]
pub async fn play(url: String, name: String) -> Result<(), JsValue> {
    let url = url.parse::<Url>().and_then(|url| url.with_option("name", &name));
    let url = url.map_err(JsError::from)?.to_string();
    let mut instance = GameInstance::connect(arena_game::game(), &url).map_err(JsError::from)?;

    let window = web_sys::window().ok_or("no window")?;
    let document = window.document().ok_or("no document")?;
    let mut canvas = Canvas::new(&window, &document)?;
    let mut controls = Controls::listen(&window)?;
    let mut hud = Hud::new(document.clone());
    let mut frames = Frames::new();
    loop {
        let dt = frames.next().await;
        instance.receive();
        if let Some(reason) = instance.disconnect_reason() {
            return Err(JsError::from(reason).into());
        }
        controls.apply(instance.world());
        instance.update(dt);
        instance.send();

        let world = instance.world();
        let scene = Scene::of(world);
        let standings = Standings::of(world);
        controls.follow(scene.as_ref(), standings.as_ref(), &canvas);
        if let (Some(scene), Some(standings), false) = (scene, standings, document.hidden()) {
            scene::paint(&mut canvas, &scene, world.elapsed().as_secs_f32());
            hud.show(&scene, &standings)?;
        }
    }
}
