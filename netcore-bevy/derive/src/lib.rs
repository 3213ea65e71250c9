//! The macros of netcore-bevy. Use them through that crate, whose release they must match.
//!
//! Each writes an item for netcore's own macros, which check most options, and the code that copies
//! the fields to and from that item.

mod component;
mod event;
mod fields;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Replicates a component, on every entity that has an actor. All its fields are sent.
///
/// | `#[replicated(..)]` on a field | Effect |
/// |---|---|
/// | `skip` | keeps the field on its own machine; it starts as its `Default` |
/// | `interpolate` | clients blend between its values |
/// | `cond`, `range`, `precision`, `max_len`, `via`, `serde`, `predicted`, `authority`, `non_finite`, `transient` | as for `netcore::Replicate` |
///
/// On the type, `cond = OwnerOnly` says which clients have the component at all, and
/// `name = "Health"` sets its name in the schema.
#[proc_macro_derive(NetComponent, attributes(replicated))]
pub fn derive_net_component(input: TokenStream) -> TokenStream {
    component::derive(&parse_macro_input!(input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a type the arguments of an RPC, which observers receive.
///
/// The type needs an `#[rpc(..)]` with the options of `netcore::rpcs`: `server`, `client` or
/// `multicast`, and any of `reliable`, `channel`, `rate`, `any_client` and `when_shown`. Its fields
/// take `#[net(..)]`, as arguments do.
#[proc_macro_derive(NetEvent, attributes(rpc, net))]
pub fn derive_net_event(input: TokenStream) -> TokenStream {
    event::derive(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[cfg(test)]
mod tests {
    use syn::{DeriveInput, parse_str};

    #[test]
    fn what_a_component_or_an_event_lacks_is_refused_with_a_cure() {
        let components = [
            ("struct A { #[replicated(notify = on_x)] x: u8 }", "query it with `Changed`"),
            ("struct A(#[replicated(location)] Vec3);", "its `Transform`"),
            ("struct A(Interpolated<f32>);", "write `#[replicated(interpolate)]`"),
            ("struct A(#[replicated(serde)] Vec<Entity>);", "remove `serde`"),
            ("struct A(#[replicated(skip, predicted)] u8);", "takes no other option"),
            ("#[replicated(cond = Custom)] struct A;", "has no switches"),
            ("struct A<T>(T);", "wrap each instance"),
        ];
        let events = [
            ("struct A;", "say where the event goes"),
            ("#[rpc(server, validate)] struct A;", "check it in its observer"),
        ];
        let check = |derive: fn(&DeriveInput) -> syn::Result<_>, cases: &[(&str, &str)]| {
            for (source, cure) in cases {
                let error = derive(&parse_str(source).unwrap()).err().unwrap().to_string();
                assert!(error.contains(cure), "{source}: {error}");
            }
        };
        check(crate::component::derive, &components);
        check(crate::event::derive, &events);
    }
}
