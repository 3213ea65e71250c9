//! What a test can call in the page, as `game.NAME(…)`.

// They are reached from JavaScript.
#![allow(unreachable_pub)]

use crate::yard::{self, Counter, Mower};
use std::cell::RefCell;

use js_sys::Promise;
use js_sys::futures::{JsFuture, spawn_local};
use netcore::Frames;
use netcore::prelude::*;
use wasm_bindgen::prelude::*;

thread_local! {
    static INSTANCE: RefCell<GameInstance> = RefCell::new(GameInstance::standalone(crate::game()));
    static COUNTED: RefCell<Option<String>> = const { RefCell::new(None) };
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
    join(crate::game(), url)
}

/// As `connect`, in a game that allows WebSocket.
#[wasm_bindgen]
pub fn connect_with_fallback(url: &str) -> Option<String> {
    join(crate::game().allow_websocket(), url)
}

#[wasm_bindgen]
extern "C" {
    /// The test defines it.
    fn fetch_ticket(server: &str) -> Promise;
}

/// As `connect`, with credentials from `fetch_ticket`.
#[wasm_bindgen]
pub fn sign_in(url: &str) -> Option<String> {
    let game = crate::game_with_accounts().credentials(|_, request| {
        spawn_local(async move {
            let server = request.server().map(netcore::Url::authority).unwrap_or_default();
            match JsFuture::from(fetch_ticket(&server)).await {
                Ok(ticket) => request.send(ticket.as_string().unwrap_or_default()),
                Err(error) => request.fail(error.as_string().unwrap_or_default()),
            }
        });
    });
    join(game, url)
}

fn join(game: Game, url: &str) -> Option<String> {
    let joined = GameInstance::connect(game, url);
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

#[wasm_bindgen]
pub fn join_yard(url: &str) {
    INSTANCE.replace(GameInstance::connect(yard::game(), url).unwrap()).close();
}

fn with_mower<R>(work: impl FnOnce(&mut World, NetRef<Mower>) -> R) -> Option<R> {
    with(|instance| {
        let mower = instance.world().local_pawn()?;
        Some(work(instance.world(), mower))
    })
}

#[wasm_bindgen]
pub fn drive(is_moving: bool) -> bool {
    with_mower(|world, mower| world.set_input(mower, is_moving)).is_some()
}

#[wasm_bindgen]
pub fn distance() -> Option<f32> {
    with_mower(|world, mower| *world.get(mower).unwrap().distance)
}

#[wasm_bindgen]
pub fn rollbacks() -> u32 {
    with(|instance| instance.world().rollbacks() as u32)
}

/// The reply is awaited, as a page's own code would.
#[wasm_bindgen]
pub fn ask_to_count(bytes: usize) -> bool {
    let response =
        with_mower(|world, mower| world.rpc_as::<dyn Counter>(mower).count(vec![7; bytes]));
    let Some(response) = response else { return false };
    spawn_local(async { COUNTED.set(Some(format!("{:?}", response.await))) });
    true
}

#[wasm_bindgen]
pub fn counted() -> Option<String> {
    COUNTED.with_borrow(Clone::clone)
}
