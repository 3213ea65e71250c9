//! The macros of netcore. Use them through the `netcore` crate, whose release they must match.
//!
//! Each reads its item into a small model, reports every mistake, and expands what is left into
//! tables and thin shims. The logic is in the runtime, which they reach through `netcore::__private`.

mod carrier;
mod conditions;
mod errors;
mod generics;
mod number;
mod options;
mod packing;
mod replicate;
mod rpcs;
mod spelling;
mod stand_in;
mod tokens;
mod value;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Replicates the fields of a struct that are marked `#[replicated]`.
///
/// | Option on a field | Effect |
/// |---|---|
/// | `cond = OwnerOnly` | who receives the field: a variant of `Cond` |
/// | `notify = on_rep_x` | a method that runs on a client when the field changes |
/// | `notify_always`, `notify_server` | the notify also runs for an equal value, or on the server |
/// | `location` | the field is the actor's place in the world |
/// | `range = 0..=100`, `precision = 0.1` | packs numbers into fewer bits |
/// | `max_len = 32` | limits a string or a container |
/// | `via = u16` | sends the field as another type, by `Clone` and `From` both ways |
/// | `serde` | sends a serde type that is no `NetValue` |
/// | `flatten` | takes in the fields and notifies of another `Replicate` struct |
/// | `transient` | keeps the field out of snapshots |
/// | `no_setters` | leaves `set_x` and `x_mut` off the handle that `World::get_mut` gives |
///
/// On the struct, `#[replicated(name = "Hero")]` sets its name in the schema,
/// `#[replicated(transient)]` keeps its objects out of snapshots, and `#[replicated(crate = path)]`
/// says where netcore is.
#[proc_macro_derive(Replicate, attributes(replicated))]
pub fn derive_replicate(input: TokenStream) -> TokenStream {
    replicate::derive(&parse_macro_input!(input)).into()
}

/// Lets a struct or an enum be a replicated field or an argument of an RPC.
///
/// | `#[net(..)]` on a field | Effect |
/// |---|---|
/// | `range = 0..=100`, `precision = 0.1` | packs numbers into fewer bits |
/// | `max_len = 32` | limits a string or a container |
/// | `via = u16` | sends the field as another type, by `Clone` and `From` both ways |
/// | `serde` | sends a serde type that is no `NetValue` |
/// | `non_finite` | lets a client send NaN and infinity in it |
/// | `skip` | keeps the field on its own machine; it starts as its `Default` |
///
/// It also derives inside `bitflags!`, and for a `repr(packed)` struct whose fields are `Copy`.
///
/// On the type, `#[net(crate = path)]` says where netcore is.
#[proc_macro_derive(NetValue, attributes(net))]
pub fn derive_net_value(input: TokenStream) -> TokenStream {
    value::derive(&parse_macro_input!(input)).into()
}

/// Turns the methods of an `impl` block that are marked `#[rpc(..)]` into remote calls.
///
/// The body of `fn fire(&mut self, ..)` becomes `fire_implementation`, and `world.rpc(hero).fire(..)`
/// calls it on the machine where it belongs. It may take `ctx: &mut Ctx<Self>` after `self`.
///
/// | Option of `#[rpc(..)]` | Effect |
/// |---|---|
/// | `server`, `client` or `multicast` | runs on the server, on the owning client, or everywhere |
/// | `reliable` | arrives once and in order, whatever is lost |
/// | `when_shown` | a client runs it when it draws the moment of the call |
/// | `validate` | the server first asks `fire_validate`, and kicks the caller on `false` |
/// | `rate = 10` | the most calls a second from one connection |
/// | `any_client` | a client may call without owning the actor |
/// | `keep_body` | the body stays in a client-only build |
///
/// A crate that is compiled with `--cfg netcore_client_only` lacks the bodies of its `server` RPCs,
/// and the `x_validate` methods in this block.
///
/// An argument takes `#[net(..)]` with `range`, `precision`, `max_len`, `via`, `serde` and `non_finite`.
/// `#[rpcs(crate = path)]` says where netcore is.
#[proc_macro_attribute]
pub fn rpcs(options: TokenStream, item: TokenStream) -> TokenStream {
    rpcs::attribute(options.into(), item.into()).into()
}

/// Marks a method in an [`#[rpcs]`](macro@rpcs) block as a remote call. Anywhere else it is an error.
#[proc_macro_attribute]
pub fn rpc(_options: TokenStream, item: TokenStream) -> TokenStream {
    rpcs::stray(item.into()).into()
}
