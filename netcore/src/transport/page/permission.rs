//! Chrome asks the player before a public page reaches a server on their machine or their network.

use std::net::IpAddr;

use js_sys::{Function, Promise};
use wasm_bindgen::JsCast;

use super::bindings::{get, object};

/// Older browsers have this one permission, for both loopback and the local network.
const OLD_NAME: &str = "local-network-access";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LocalAccess {
    /// It is granted, or not needed.
    Free,
    /// The player may be looking at the browser's question.
    Undecided,
    Denied,
}

/// The permission that reaching `host` may take. A name can stand for any address.
fn permission_for(host: &str) -> Option<&'static str> {
    match host.parse::<IpAddr>() {
        Ok(ip) if ip.is_loopback() => Some("loopback-network"),
        Err(_) if host == "localhost" => Some("loopback-network"),
        Ok(IpAddr::V4(ip)) if ip.is_private() || ip.is_link_local() => Some("local-network"),
        Ok(IpAddr::V6(ip)) if ip.is_unique_local() => Some("local-network"),
        Err(_) if host.ends_with(".local") || !host.contains('.') => Some("local-network"),
        _ => None,
    }
}

pub(super) async fn local_access(host: &str) -> LocalAccess {
    let Some(name) = permission_for(host) else { return LocalAccess::Free };
    let state = match state_of(name).await {
        Some(state) => Some(state),
        None => state_of(OLD_NAME).await,
    };
    match state.as_deref() {
        Some("denied") => LocalAccess::Denied,
        Some("prompt") if !is_page_local() => LocalAccess::Undecided,
        _ => LocalAccess::Free,
    }
}

/// Whether the page itself comes from the local network. The browser does not ask for such a page.
fn is_page_local() -> bool {
    let host = get(&get(&js_sys::global(), "location"), "hostname").as_string();
    host.is_some_and(|host| permission_for(host.trim_matches(['[', ']'])).is_some())
}

/// `None` if the browser has no such permission.
async fn state_of(name: &str) -> Option<String> {
    let permissions = get(&get(&js_sys::global(), "navigator"), "permissions");
    let query: Function = get(&permissions, "query").dyn_into().ok()?;
    let answer = query.call1(&permissions, &object([("name", name.into())])).ok()?;
    get(&answer.dyn_into::<Promise>().ok()?.await.ok()?, "state").as_string()
}
