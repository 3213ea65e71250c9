//! netcore

pub mod transport;
mod url;

pub use url::{Url, UrlError};
