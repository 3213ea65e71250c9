//! The engine room of netcore. Depend on `netcore`, which exports what games need from here.
//! Nothing else in this crate is promised: it may change in any release.
//!
//! This crate has no sockets or clock. Each layer uses only those before it in this list:
//! `url`, `limits`, `wire`, `schema`, `collections`, `world`, `connection`, `interest`,
//! `replication`, `endpoints`.

pub mod collections;
mod connection;
pub mod endpoints;
pub mod interest;
pub mod limits;
mod replication;
pub mod schema;
pub mod url;
pub mod wire;
pub mod world;
