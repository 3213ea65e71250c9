//! The parts of the browser that are used. `web-sys` has WebTransport only behind a compiler flag.

use js_sys::{Function, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub(super) type WebTransport;
    #[wasm_bindgen(constructor, catch)]
    pub(super) fn new(url: &str, options: &Object) -> Result<WebTransport, JsValue>;
    #[wasm_bindgen(method, getter)]
    pub(super) fn ready(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub(super) fn closed(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub(super) fn datagrams(this: &WebTransport) -> Datagrams;
    #[wasm_bindgen(method, catch)]
    pub(super) fn close(this: &WebTransport, info: &Object) -> Result<(), JsValue>;

    pub(super) type Datagrams;
    #[wasm_bindgen(method, getter, js_name = maxDatagramSize)]
    pub(super) fn max_len(this: &Datagrams) -> Option<u32>;
    #[wasm_bindgen(method, getter)]
    pub(super) fn readable(this: &Datagrams) -> Stream;
    /// Older browsers have this, and newer ones `create_writable`.
    #[wasm_bindgen(method, getter)]
    pub(super) fn writable(this: &Datagrams) -> Stream;
    #[wasm_bindgen(method, catch, js_name = createWritable)]
    pub(super) fn create_writable(this: &Datagrams) -> Result<Stream, JsValue>;

    pub(super) type Stream;
    #[wasm_bindgen(method, catch, js_name = getReader)]
    pub(super) fn reader(this: &Stream) -> Result<Reader, JsValue>;
    #[wasm_bindgen(method, catch, js_name = getWriter)]
    pub(super) fn writer(this: &Stream) -> Result<Writer, JsValue>;

    pub(super) type Reader;
    #[wasm_bindgen(method)]
    pub(super) fn read(this: &Reader) -> Promise;

    pub(super) type Writer;
    #[wasm_bindgen(method)]
    pub(super) fn write(this: &Writer, datagram: &Uint8Array) -> Promise;

    pub(super) type WebSocket;
    #[wasm_bindgen(constructor, catch)]
    pub(super) fn new(url: &str) -> Result<WebSocket, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub(super) fn send(this: &WebSocket, message: &Uint8Array) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub(super) fn close(this: &WebSocket, code: u16) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = setTimeout)]
    pub(super) fn set_timeout(callback: &Function, milliseconds: u32) -> JsValue;
    #[wasm_bindgen(js_name = clearTimeout)]
    pub(super) fn clear_timeout(timer: &JsValue);
    /// Some workers have no animation frames.
    #[wasm_bindgen(catch, js_name = requestAnimationFrame)]
    pub(super) fn request_animation_frame(callback: &Function) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = cancelAnimationFrame)]
    pub(super) fn cancel_animation_frame(request: &JsValue);
}

/// `undefined` if there is no such property, or no object.
pub(super) fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// Sets a property. If the browser refuses the value, nothing happens.
pub(super) fn set(object: &JsValue, name: &str, value: impl Into<JsValue>) {
    _ = Reflect::set(object, &name.into(), &value.into());
}

pub(super) fn object<const N: usize>(properties: [(&str, JsValue); N]) -> Object {
    let object = Object::new();
    for (name, value) in properties {
        set(&object, name, value);
    }
    object
}

/// An exception's message, safe to print.
pub(super) fn message(error: &JsValue) -> String {
    let text = get(error, "message").as_string().unwrap_or("no reason given".into());
    text.trim_end_matches('.').chars().filter(|char| !char.is_control()).take(200).collect()
}

/// Settles as `promise` does, or with `null` after that many milliseconds.
pub(super) fn within(milliseconds: u32, promise: &Promise) -> Promise {
    let late = Promise::new(&mut |resolve, _| {
        set_timeout(&resolve.bind1(&JsValue::NULL, &JsValue::NULL).unchecked_into(), milliseconds);
    });
    Promise::race(&js_sys::Array::of2(promise, &late))
}
