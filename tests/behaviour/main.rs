//! Behaviour through the public API, one subject to a file.

mod url;
