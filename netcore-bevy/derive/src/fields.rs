//! Reads the fields of a component or an event, and their options.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Member, Result};

/// One option of an attribute, such as `cond = OwnerOnly`.
pub(crate) struct Setting {
    pub(crate) key: Ident,
    /// What follows the `=`.
    pub(crate) value: TokenStream,
}

impl ToTokens for Setting {
    fn to_tokens(&self, out: &mut TokenStream) {
        let Self { key, value } = self;
        out.extend(if value.is_empty() { quote!(#key) } else { quote!(#key = #value) });
    }
}

/// The options of all attributes of one name.
pub(crate) struct Settings(pub(crate) Vec<Setting>);

impl Settings {
    /// `Self` in a value becomes `owner`, as the option moves to another item.
    pub(crate) fn parse(attrs: &[Attribute], name: &str, owner: &Ident) -> Result<Self> {
        let mut settings = Vec::new();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident(name)) {
            if matches!(attr.meta, syn::Meta::Path(_)) {
                continue;
            }
            attr.parse_nested_meta(|meta| {
                let key = meta.path.require_ident()?.clone();
                let value = match meta.input.peek(syn::Token![=]) {
                    false => TokenStream::new(),
                    true if key == "via" => meta.value()?.parse::<syn::Type>()?.to_token_stream(),
                    true => meta.value()?.parse::<syn::Expr>()?.to_token_stream(),
                };
                settings.push(Setting { key, value: replace_self(value, owner) });
                Ok(())
            })?;
        }
        Ok(Self(settings))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.key == key)
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<Setting> {
        let at = self.0.iter().position(|setting| setting.key == key)?;
        Some(self.0.remove(at))
    }

    pub(crate) fn refuse(&self, key: &str, message: &str) -> Result<()> {
        self.get(key).map_or(Ok(()), |setting| Err(Error::new(setting.key.span(), message)))
    }
}

/// A field of a struct, or the whole of an enum.
pub(crate) struct Field {
    /// `None` for an enum.
    member: Option<Member>,
    /// Its name in the schema.
    pub(crate) name: Ident,
    pub(crate) ty: TokenStream,
    pub(crate) settings: Settings,
    pub(crate) is_skipped: bool,
    pub(crate) has_entities: bool,
}

impl Field {
    /// The field, where `self` is a reference.
    pub(crate) fn place(&self) -> TokenStream {
        self.member.as_ref().map_or_else(|| quote!(*self), |member| quote!(self.#member))
    }

    /// The field, where `self` is a value.
    pub(crate) fn moved(&self) -> TokenStream {
        self.member.as_ref().map_or_else(|| quote!(self), |member| quote!(self.#member))
    }

    /// The type that is sent.
    pub(crate) fn sent_ty(&self) -> TokenStream {
        let ty = &self.ty;
        match self.has_entities {
            true => quote_spanned!(ty.span()=> <#ty as __bevy::EntityField>::Sent),
            false => ty.clone(),
        }
    }
}

pub(crate) fn parse(input: &DeriveInput, attribute: &str) -> Result<Vec<Field>> {
    if !input.generics.params.is_empty() {
        let message =
            "a generic type cannot be listed in a game by itself: wrap each instance in a struct";
        return Err(Error::new_spanned(&input.generics, message));
    }
    let owner = &input.ident;
    match &input.data {
        Data::Struct(data) => {
            let members = data.fields.iter().zip(data.fields.members());
            members.map(|(field, member)| parse_field(field, member, attribute, owner)).collect()
        }
        Data::Enum(_) => Ok(vec![Field {
            member: None,
            name: format_ident!("value"),
            ty: owner.to_token_stream(),
            settings: Settings(Vec::new()),
            is_skipped: false,
            has_entities: false,
        }]),
        Data::Union(data) => Err(Error::new_spanned(data.union_token, "use a struct or an enum")),
    }
}

fn parse_field(
    field: &syn::Field,
    member: Member,
    attribute: &str,
    owner: &Ident,
) -> Result<Field> {
    let mut settings = Settings::parse(&field.attrs, attribute, owner)?;
    let is_skipped = settings.take("skip").is_some();
    if let Some(other) = settings.0.first().filter(|_| is_skipped) {
        return Err(Error::new(other.key.span(), "a field with `skip` takes no other option"));
    }
    let name = match &member {
        Member::Named(name) => name.clone(),
        Member::Unnamed(index) => format_ident!("field{}", index.index),
    };
    let ty = replace_self(field.ty.to_token_stream(), owner);
    let has_entities = mentions(ty.clone(), "Entity");
    Ok(Field { member: Some(member), name, ty, settings, is_skipped, has_entities })
}

/// Builds a `Self`, in which each field that is not skipped has the value that `value_of` gives.
pub(crate) fn construct(fields: &[Field], value_of: impl Fn(&Field) -> TokenStream) -> TokenStream {
    if let [whole @ Field { member: None, .. }] = fields {
        return value_of(whole);
    }
    let members = fields.iter().map(|field| &field.member);
    let values = fields.iter().map(|field| match field.is_skipped {
        true => quote_spanned!(field.ty.span()=> ::core::default::Default::default()),
        false => value_of(field),
    });
    quote!(Self { #(#members: #values),* })
}

pub(crate) fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

fn replace_self(tokens: TokenStream, owner: &Ident) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => owner.clone().into(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), replace_self(group.stream(), owner)).into()
        }
        other => other,
    };
    tokens.into_iter().map(replace).collect()
}
