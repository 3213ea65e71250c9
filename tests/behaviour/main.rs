//! Behaviour through the public API, one subject to a file. Filter by a file's name or a folder's:
//! `cargo test -p netcore-tests --test behaviour dormancy`.
//!
//! | Module | What it tests |
//! |---|---|
//! | `actors` | Lifetimes, owners, subobjects, levels and callbacks. |
//! | `calls` | Remote procedure calls. |
//! | `connections` | Joins, disconnects, URLs and transports. |
//! | `fields` | Replicated values, collections and notifies. |
//! | `interest` | Relevancy, conditions, dormancy and update rates. |
//! | `layers` | That no layer of the source imports upward. |
//! | `limits` | The limits that bound a peer. |
//! | `macros` | Generated code. |
//! | `manual` | The manual's code and links. |
//! | `operation` | Running a server for long. |
//! | `parsers` | The fuzzers' targets, for a moment each. |
//! | `rate_control` | Congestion control. |
//! | `sending` | Budgets, scores and the server's short cuts. |
//! | `tools` | The simulator, statistics and `explain`. |
//!
//! `probe` is an actor that many of these tests share.

mod actors;
mod calls;
mod connections;
mod fields;
mod interest;
mod layers;
mod limits;
mod macros;
mod manual;
mod operation;
mod parsers;
mod probe;
mod rate_control;
mod sending;
mod tools;
