//! `enum Name { .. }`: a Rust enum to match on, and a heap type for each variant.

use heck::ToSnakeCase;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Error, Ident, Result};

use crate::constructors::Constructors;
use crate::fields::{Field, Fields};

/// With up to this many variants, a binary search is faster than a jump table.
const MOST_SEARCHED: usize = 16;

struct Variant<'a> {
    record: &'a DeriveInput,
    syntax: &'a syn::Variant,
    index: usize,
    /// The name of its heap type, such as `Rope::Leaf`.
    label: String,
    fields: Fields<'a>,
}

pub fn expand(gclab: &TokenTree, record: &DeriveInput, data: &DataEnum) -> Result<TokenStream> {
    let DeriveInput { attrs, vis, ident: name, .. } = record;
    if data.variants.is_empty() {
        return Err(Error::new(name.span(), "an enum on the heap needs at least one variant"));
    }
    let variants = data.variants.iter().enumerate();
    let variants = variants
        .map(|(index, syntax)| Variant::new(gclab, record, index, syntax))
        .collect::<Result<Vec<_>>>()?;

    // Rust refuses a type parameter that no field uses.
    let has_fields = variants.iter().any(|variant| !variant.fields.list.is_empty());
    let parameter = has_fields.then(|| quote!(<V: #gclab::view::View = #gclab::view::Declared>));
    let argument = has_fields.then(|| quote!(<#gclab::view::Read<'m>>));

    let (label, count) = (name.unraw().to_string(), variants.len());
    let declarations = variants.iter().map(Variant::declaration);
    let aliases = variants.iter().map(|variant| variant.fields.aliases());
    let layouts = variants.iter().map(|variant| variant.fields.layout());
    let infos = variants.iter().map(Variant::info);
    let reading = select(&variants);
    let shared_accessors = shared_accessors(gclab, record, &variants);
    let constructors = variants.iter().map(Variant::constructors);

    Ok(quote! {
        #(#attrs)*
        #[allow(dead_code, reason = "a field may be there only to keep an object or to take room")]
        #vis enum #name #parameter { #(#declarations),* }

        #(#aliases)*

        #shared_accessors

        #[allow(dead_code, clippy::too_many_arguments, clippy::new_ret_no_self, reason = "generated")]
        const _: () = {
            #(#layouts)*

            static __VARIANTS: [#gclab::__private::TypeInfo; #count] = [#(#infos),*];

            impl #gclab::Object for #name {
                #[inline(always)]
                fn info() -> &'static #gclab::__private::TypeInfo {
                    // No object has this type. It gives a name to arrays of the enum.
                    static INFO: #gclab::__private::TypeInfo = #gclab::__private::TypeInfo::new(
                        #label,
                        #gclab::__private::Layout::Record(&[]),
                    );
                    &INFO
                }

                #[inline(always)]
                fn has_header(header: #gclab::__private::Header) -> bool {
                    let index = #gclab::__private::TypeInfo::variant_index(header, #count);
                    __VARIANTS.get(index).is_some_and(|variant| variant.describes(header))
                }

                const IS_ENUM: bool = true;
            }

            impl #gclab::Enum for #name {
                type Variant<'m> = #name #argument;

                #[inline(always)]
                fn read(__object: #gclab::Gc<'_, Self>) -> <Self as #gclab::Enum>::Variant<'_> {
                    let __header = #gclab::__private::header(__object);
                    let __index = #gclab::__private::TypeInfo::variant_index(__header, #count);
                    #reading
                }
            }

            impl #name { #(#constructors)* }
        };
    })
}

/// An expression that reads the one of `variants` that `__index` names, or else the last.
fn select(variants: &[Variant]) -> TokenStream {
    let (last, others) = variants.split_last().expect("an enum has a variant");
    if others.is_empty() || variants.len() > MOST_SEARCHED {
        let (indices, readings) =
            (others.iter().map(|it| it.index), others.iter().map(Variant::read));
        let last = last.read();
        return quote!(match __index { #(#indices => #readings,)* _ => #last });
    }
    let (lower, upper) = variants.split_at(variants.len() / 2);
    let (middle, lower, upper) = (upper[0].index, select(lower), select(upper));
    quote!(if __index < #middle { #lower } else { #upper })
}

/// A trait that reads each field that all the variants have, if there is one.
fn shared_accessors(gclab: &TokenTree, record: &DeriveInput, variants: &[Variant]) -> TokenStream {
    let DeriveInput { vis, ident: name, .. } = record;
    let is_shared = |field: &&Field| {
        variants.iter().all(|variant| {
            matches!(variant.syntax.fields, syn::Fields::Named(_))
                && variant.fields.list.iter().any(|other| other.is_declared_as(field))
        })
    };
    let accessors = |Field { name: field, label, alias, .. }: &Field| {
        let signature = quote!(fn #field(self) -> <#alias as #gclab::Field>::Get<'m>);
        let doc = format!("Reads `{label}`, which every variant has.");
        let variants = variants.iter().map(|variant| &variant.syntax.ident);
        let body = quote!(match #gclab::Gc::<#name>::get(self) { #(#name::#variants { #field, .. })|* => #field });
        (quote!(#[doc = #doc] #signature;), quote!(#[inline(always)] #signature { #body }))
    };
    let (declarations, definitions): (TokenStream, TokenStream) =
        variants[0].fields.list.iter().filter(is_shared).map(accessors).unzip();
    if declarations.is_empty() {
        return quote!();
    }
    let accessor_trait = format_ident!("{}Fields", name, span = name.span());
    let doc = format!("The fields that every `Gc<{}>` has.", name.unraw());
    quote! {
        #[doc = #doc]
        #[allow(dead_code, reason = "a program need not read each field")]
        #vis trait #accessor_trait<'m> { #declarations }

        impl<'m> #accessor_trait<'m> for #gclab::Gc<'m, #name> { #definitions }
    }
}

impl<'a> Variant<'a> {
    fn new(
        gclab: &'a TokenTree,
        record: &'a DeriveInput,
        index: usize,
        syntax: &'a syn::Variant,
    ) -> Result<Variant<'a>> {
        if let Some((_, value)) = &syntax.discriminant {
            return Err(Error::new_spanned(value, "a variant on the heap has no discriminant"));
        }
        crate::refuse_cfg(&syntax.attrs)?;
        if !syntax.ident.unraw().to_string().to_snake_case().starts_with(char::is_alphabetic) {
            return Err(Error::new(
                syntax.ident.span(),
                "a variant's name must start with a letter",
            ));
        }
        let label = format!("{}::{}", record.ident.unraw(), syntax.ident.unraw());
        let fields = Fields::new(gclab, &record.ident, index, &syntax.fields)?;
        Ok(Variant { record, syntax, index, label, fields })
    }

    /// The variant's name and its fields, with `content` for each field's type or value.
    fn with_fields(&self, content: impl Fn(&Field) -> (TokenStream, TokenStream)) -> TokenStream {
        let name = &self.syntax.ident;
        let (attributes, contents): (Vec<_>, Vec<_>) = self.fields.list.iter().map(content).unzip();
        let names = self.fields.list.iter().map(|field| &field.name);
        match self.syntax.fields {
            syn::Fields::Named(_) => quote!(#name { #(#attributes #names: #contents),* }),
            syn::Fields::Unnamed(_) => quote!(#name(#(#attributes #contents),*)),
            syn::Fields::Unit => quote!(#name),
        }
    }

    fn declaration(&self) -> TokenStream {
        let attributes = &self.syntax.attrs;
        let variant = self.with_fields(|Field { attributes, alias, .. }| {
            (quote!(#(#attributes)*), quote!(V::Of<#alias>))
        });
        quote!(#(#attributes)* #variant)
    }

    fn info(&self) -> TokenStream {
        let Variant { label, fields: Fields { gclab, layout, .. }, .. } = self;
        quote!(#gclab::__private::TypeInfo::variant(#label, #layout, &__VARIANTS))
    }

    /// An expression that reads this variant from `__object`.
    fn read(&self) -> TokenStream {
        let (gclab, record) = (self.fields.gclab, &self.record.ident);
        let variant = self.with_fields(|Field { alias, offset, .. }| {
            let read = quote!(#gclab::__private::get_immutable::<Self, #alias, { #offset.0 }>);
            (quote!(), quote!(#read(__object)))
        });
        quote!(#record::#variant)
    }

    fn constructors(&self) -> TokenStream {
        let Variant { record, syntax, index, label, fields } = self;
        let constructors =
            Constructors { record, fields, label, info: quote!(&__VARIANTS[#index]) };
        let (name, span) = (syntax.ident.unraw().to_string().to_snake_case(), syntax.ident.span());
        let scoped = constructors.scoped(&format_ident!("{name}_in", span = span));
        // A raw identifier can spell every keyword but these.
        let collecting = constructors.collecting(&match name.as_str() {
            "crate" | "self" | "super" => format_ident!("{name}_", span = span),
            _ => Ident::new_raw(&name, span),
        });
        quote!(#collecting #scoped)
    }
}
