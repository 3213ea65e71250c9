//! As much of HTTP as the inspector needs: `GET` and `HEAD`, one request to a connection.
//!
//! `listener` accepts connections, `request` reads from one and `response` writes to it. `hosts`
//! checks the `Host` header.

mod hosts;
mod listener;
mod request;
mod response;

pub(super) use self::hosts::Hosts;
pub(super) use self::listener::Listener;
pub(super) use self::request::Request;
pub(super) use self::response::{HttpError, Response};
