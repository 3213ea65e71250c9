//! Behaviour through the public API, one subject to a file.

mod collections;
mod graph;
mod links;
mod logs;
mod macros_fields;
mod macros_hygiene;
mod macros_rpcs;
mod macros_values;
mod model;
mod relevancy;
mod score;
mod url;
mod values;
