//! The JSON that the page is drawn from. Times are in seconds, and rates in bytes a second.
//!
//! `actor`, `actors`, `costs`, `map` and `rollbacks` each answer the route of that name, and `figures`
//! answers `status` and `time_series`. `context` is what every route is given, `row` writes an actor as
//! JSON, and `search` finds the actors for `actors`.

mod actor;
mod actors;
mod context;
mod costs;
mod figures;
mod map;
mod rollbacks;
mod row;
mod search;

pub(super) use self::actor::actor;
pub(super) use self::actors::actors;
pub(super) use self::context::RequestContext;
pub(super) use self::costs::{CostRow, costs};
pub(super) use self::figures::{status, time_series};
pub(super) use self::map::map;
pub(super) use self::rollbacks::rollbacks;
pub(super) use self::search::matches::LastSearch;
