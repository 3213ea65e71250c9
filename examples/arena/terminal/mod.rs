//! The terminal. It draws a `Scene` and the `Standings`, and acts only through `pilot`.

mod browser;
mod controls;
mod hud;
mod panels;
mod scene;
mod seat;
mod style;
mod theatre;
mod traffic;
mod view;

pub(crate) use self::browser::Browser;
pub(crate) use self::seat::{Exit, Seat};
pub(crate) use self::theatre::Theatre;
