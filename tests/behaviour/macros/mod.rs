//! What the macros generate, and the names that a game needs in scope.

mod macros_fields;
mod macros_hygiene;
mod macros_layouts;
mod macros_rpc_forms;
mod macros_rpcs;
mod macros_values;
mod names;
