//! Reads and checks a type that derives `NetValue`.

use quote::quote;
use syn::{Data, DeriveInput, Fields, Generics};

use super::{Body, Field, Value, bounds, flags, packed};
use crate::errors::Errors;
use crate::generics::require;
use crate::options::{AttributeOptions, named};
use crate::packing::{self, Packing};
use crate::tokens::applied;

pub(super) fn parse(input: &DeriveInput, errors: &mut Errors) -> Value {
    let mut generics = crate::generics::owned(&input.generics, "a `NetValue`", errors);
    let body = match &input.data {
        _ if input.generics.lifetimes().next().is_some() => Body::Refused,
        Data::Struct(data) => structure(&data.fields, input, &mut generics, errors),
        Data::Enum(data) => {
            let variants = data.variants.iter().map(|variant| {
                for attr in named(&variant.attrs, "net") {
                    let cure = "move it to one of the variant's fields";
                    errors.add(attr, "`#[net]` does not apply to a variant", cure);
                }
                (variant.ident.clone(), fields(&variant.fields, input, &mut generics, errors))
            });
            Body::Enum(variants.collect())
        }
        Data::Union(data) => {
            errors.add(data.union_token, "a union cannot be a `NetValue`", "use an enum");
            Body::Refused
        }
    };
    Value { name: input.ident.clone(), generics, body, replaces: true }
}

fn structure(
    written: &Fields,
    input: &DeriveInput,
    generics: &mut Generics,
    errors: &mut Errors,
) -> Body {
    if let Some(flags) = flags::flags_trait(written) {
        return Body::Flags(flags);
    }
    let fields = fields(written, input, generics, errors);
    if !packed::needs_copies(&input.attrs, written.iter().zip(&fields)) {
        return Body::Struct(fields);
    }
    for field in &fields {
        require(generics, &field.packing.ty, &quote!(::core::marker::Copy));
    }
    Body::Packed(fields)
}

/// Reads fields, and adds the bounds that they need to `generics`.
fn fields(
    fields: &Fields,
    input: &DeriveInput,
    generics: &mut Generics,
    errors: &mut Errors,
) -> Vec<Field> {
    let usages = [&packing::USAGES[..], &[packing::NON_FINITE, "skip"]].concat();
    let owner = applied(&input.ident, &input.generics);
    let parse_field = |(written, member): (&syn::Field, _)| {
        let options =
            AttributeOptions::of_attributes(named(&written.attrs, "net"), &usages, errors);
        let skip = options.key("skip").cloned();
        for key in options.keys().filter(|key| skip.is_some() && *key != "skip") {
            let problem = format!("`{key}` has no effect on a field that is not sent");
            errors.add(key, problem, format!("remove `{key}` or `skip`"));
        }
        let packing = Packing::parse(&written.ty, &options, &owner, errors);
        let field = Field { member, packing, skip };
        bounds::add(&field, &written.ty, &input.ident, generics);
        field
    };
    fields.iter().zip(fields.members()).map(parse_field).collect()
}
