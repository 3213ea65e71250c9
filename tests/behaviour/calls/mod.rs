//! Remote procedure calls: where they run, in what order, and who may make them.

mod lost_calls;
mod rpc_channels;
mod rpc_delivery;
mod rpc_floats;
mod rpc_guards;
mod rpc_replies;
mod rpc_rights;
mod rpc_shared;
mod rpc_table;
