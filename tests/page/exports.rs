//! What a test can call in the page, as `game.NAME(…)`.

// They are reached from JavaScript.
#![allow(unreachable_pub)]

use std::cell::RefCell;

use js_sys::futures::spawn_local;
use netcore::Frames;
use netcore::prelude::*;
use wasm_bindgen::prelude::*;

thread_local! {
    static INSTANCE: RefCell<GameInstance> = RefCell::new(GameInstance::standalone(crate::game()));
}

fn with<R>(work: impl FnOnce(&mut GameInstance) -> R) -> R {
    INSTANCE.with_borrow_mut(work)
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    spawn_local(async {
        let mut frames = Frames::new();
        loop {
            let dt = frames.next().await;
            with(|instance| instance.tick(dt));
        }
    });
}

/// Closes the last instance. Returns why the new one cannot start, if so.
#[wasm_bindgen]
pub fn connect(url: &str) -> Option<String> {
    let joined = GameInstance::connect(crate::game(), url);
    joined.map(|instance| INSTANCE.replace(instance).close()).err().map(|error| error.to_string())
}

#[wasm_bindgen]
pub fn browse(url: &str) -> Option<String> {
    with(|instance| instance.browse(url)).err().map(|error| error.to_string())
}

#[wasm_bindgen]
pub fn reconnect() -> bool {
    with(GameInstance::reconnect).is_ok()
}

#[wasm_bindgen]
pub fn disconnect() {
    with(GameInstance::disconnect);
}

#[wasm_bindgen]
pub fn is_connected() -> bool {
    with(|instance| instance.is_connected())
}

#[wasm_bindgen]
pub fn reason() -> Option<String> {
    with(|instance| instance.disconnect_reason()).map(|reason| reason.to_string())
}

#[wasm_bindgen]
pub fn map() -> Option<String> {
    with(|instance| instance.world().map_name().map(Into::into))
}

#[wasm_bindgen]
pub fn token() -> Option<String> {
    with(|instance| instance.world().reconnect_token()).map(|token| token.to_string())
}

#[wasm_bindgen]
pub fn write(text: &str) -> bool {
    with(|instance| instance.is_connected() && crate::write(instance.world(), text))
}

#[wasm_bindgen]
pub fn notes() -> Vec<String> {
    with(|instance| crate::notes(instance.world()))
}
