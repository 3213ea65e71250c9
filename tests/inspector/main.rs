//! The inspector, over HTTP on loopback. Its page is tested in `chromium/`.

mod actors;
mod figures;
mod lifetime;
mod replays;
mod requests;
mod rollbacks;
mod searches;
