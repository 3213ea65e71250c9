//! Reads and checks a struct that derives `Replicate`. Whatever has a mistake is left out.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Expr, ExprLit, Fields, Generics, Lit};

use super::authority::{self, OwnerAuthority};
use super::{Kind, Member, Notify, Object, route};
use crate::errors::Errors;
use crate::generics::{owned, require};
use crate::options::{AttributeOptions, CRATE, Usage, named};
use crate::packing::{self, Packing, Route};
use crate::tokens::{applied, bare, peel};

const USAGES: [Usage; 9] = [
    "cond = OwnerOnly",
    "notify = on_rep_x",
    "notify_always",
    "notify_server",
    "location",
    "predicted",
    "flatten",
    "transient",
    "no_setters",
];

pub(super) fn parse(input: &DeriveInput, errors: &mut Errors) -> Object {
    let attrs = named(&input.attrs, "replicated");
    let usages = ["name = \"Hero\"", "transient", CRATE];
    let options = AttributeOptions::of_attributes(attrs, &usages, errors);
    let schema_name = schema_name(&options, errors).unwrap_or_else(|| bare(&input.ident));
    let krate = options.path("crate", errors);
    let mut generics = owned(&input.generics, "a struct that derives `Replicate`", errors);

    let owner = applied(&input.ident, &input.generics);
    let fields = fields(input, errors).into_iter().flatten();
    let mut members: Vec<_> = fields.filter_map(|field| member(field, &owner, errors)).collect();
    keep_one_location(&mut members, errors);
    for member in &members {
        add_bounds(member, &mut generics);
    }
    let vis = input.vis.clone();
    let ident = input.ident.clone();
    let is_transient = options.key("transient").is_some();
    Object { vis, ident, schema_name, generics, krate, is_transient, members }
}

fn schema_name(options: &AttributeOptions, errors: &mut Errors) -> Option<String> {
    let (_, value) = options.pair("name")?;
    match peel(value) {
        Expr::Lit(ExprLit { lit: Lit::Str(name), .. }) if !name.value().is_empty() => {
            Some(name.value())
        }
        _ => {
            let problem = "`name` takes a string that is not empty";
            errors.add(value, problem, "write it as `name = \"Hero\"`");
            None
        }
    }
}

fn fields<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<&'a Fields> {
    let problem = |found| format!("`Replicate` is for a struct with named fields, not {found}");
    match &input.data {
        Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)) => {
            let cure = "name the fields, or derive `NetValue` if this is the type of a field";
            errors.add(&data.fields, problem("a tuple struct"), cure);
        }
        Data::Struct(data) => return Some(&data.fields),
        Data::Enum(data) => {
            let cure =
                "derive `NetValue` for the enum, and make it a `#[replicated]` field of a struct";
            errors.add(data.enum_token, problem("an enum"), cure);
        }
        Data::Union(data) => errors.add(data.union_token, problem("a union"), "use a struct"),
    }
    None
}

fn member(field: &syn::Field, owner: &TokenStream, errors: &mut Errors) -> Option<Member> {
    named(&field.attrs, "replicated").next()?;
    let usages = [&USAGES[..], &authority::USAGES, &packing::USAGES].concat();
    let options =
        AttributeOptions::of_attributes(named(&field.attrs, "replicated"), &usages, errors);
    let kind = if let Some(flatten) = options.key("flatten") {
        for key in options.keys().filter(|key| *key != "flatten" && *key != "no_setters") {
            let cure = "move it to a field of the flattened struct";
            errors.add(key, format!("`{key}` does not go with `flatten`"), cure);
        }
        Kind::Flattened(flatten.clone())
    } else {
        Kind::Field {
            cond: options.pair("cond").and_then(|(_, name)| crate::conditions::parse(name, errors)),
            notify: notify(&options, errors),
            location: options.key("location").cloned(),
            predicted: options.key("predicted").cloned(),
        }
    };
    let packing = Packing::parse(&field.ty, &options, owner, errors);
    let owner_authority = match kind {
        Kind::Field { .. } => OwnerAuthority::parse(&field.ty, &options, errors),
        Kind::Flattened(_) => None,
    };
    Some(Member {
        owner_authority,
        vis: field.vis.clone(),
        ident: field.ident.clone()?,
        route: route::of_field(&field.ty, &packing, owner),
        is_interpolated: route::is_interpolated(&field.ty),
        packing,
        has_setters: options.key("no_setters").is_none(),
        is_transient: options.key("transient").is_some(),
        kind,
    })
}

fn notify(options: &AttributeOptions, errors: &mut Errors) -> Option<Notify> {
    let always = options.key("notify_always");
    let on_server = options.key("notify_server");
    if options.key("notify").is_none() && !options.garbled {
        for key in always.into_iter().chain(on_server) {
            let problem = format!("`{key}` says when a notify runs, but the field has none");
            errors.add(key, problem, format!("add `notify = on_rep_x`, or remove `{key}`"));
        }
    }
    let method = options.path("notify", errors)?;
    Some(Notify { method, always: always.is_some(), on_server: on_server.is_some() })
}

fn keep_one_location(members: &mut [Member], errors: &mut Errors) {
    let mut first = None;
    for member in members {
        let Kind::Field { location: location @ Some(_), .. } = &mut member.kind else { continue };
        match &first {
            None => first = Some(bare(&member.ident)),
            Some(first) => {
                let problem = format!(
                    "an actor has one `location`, and this one already has it in `{first}`"
                );
                errors.add(location.take(), problem, "remove `location` from one of the fields");
            }
        }
    }
}

fn add_bounds(member: &Member, generics: &mut Generics) {
    let packing = &member.packing;
    let via = packing.via();
    let mut bounds = vec![match (&member.kind, packing.route) {
        (_, Route::Unknown) => quote!('static),
        (Kind::Flattened(_), _) => quote!(__netcore::Replicate),
        (_, Route::Native) => quote!(__netcore::Field),
        (_, Route::Via) => quote!(__netcore::Field<#via>),
        (_, Route::Serde) => quote!(__netcore::BySerde),
    }];
    if let Kind::Field { location: Some(_), .. } = member.kind {
        bounds.push(quote!(__netcore::Location));
    }
    if let Some(authority) =
        member.owner_authority.as_ref().filter(|_| packing.route != Route::Unknown)
    {
        bounds.push(authority.route(packing));
    }
    require(generics, &packing.ty, &quote!(#(#bounds)+*));

    let mut marks = packing.marks();
    if matches!(member.kind, Kind::Field { predicted: Some(_), .. }) && packing.route.is_described()
    {
        marks.push(quote!(__netcore::TakesPredicted));
    }
    for mark in marks {
        require(generics, packing.sent_ty(), &mark);
    }
}
