//! Behaviour through the public API, one subject to a file.

mod collections;
mod links;
mod logs;
mod macros_fields;
mod macros_hygiene;
mod macros_rpcs;
mod macros_values;
mod url;
mod values;
