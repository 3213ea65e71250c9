//! The page's files, which are compiled in as they are.

use super::http::Response;

macro_rules! files {
    ($($name:literal),+ $(,)?) => {
        [$((concat!("/page/", $name), include_str!(concat!("page/", $name)))),+]
    };
}

const FILES: &[(&str, &str)] = &files![
    "actors.js",
    "chart.js",
    "costs.js",
    "detail.js",
    "dom.js",
    "feed.js",
    "format.js",
    "icon.svg",
    "main.js",
    "map.js",
    "network.js",
    "plot.js",
    "rollbacks.js",
    "state.js",
    "style.css",
    "table.js",
    "theme.css",
    "timeline.js",
];

pub(super) fn find(path: &str) -> Option<Response> {
    if path == "/" {
        let page = include_str!("page/index.html");
        return Some(Response::new("text/html; charset=utf-8", page.as_bytes()));
    }
    let (_, text) = FILES.iter().find(|(name, _)| *name == path)?;
    let content_type = match path.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(Response::new(content_type, text.as_bytes()))
}
