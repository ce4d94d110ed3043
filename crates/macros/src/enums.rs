//! `enum Name { .. }`: a Rust enum to match on, and a heap type for each variant.

use heck::ToSnakeCase;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Error, Ident, Result};

use crate::constructors::Constructors;
use crate::fields::{Field, Fields};

/// With up to this many variants, comparing the header with each is faster than a jump table.
const MOST_SEARCHED: usize = 4;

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
    let is_searched = count <= MOST_SEARCHED;
    let arms = variants.iter().map(|variant| variant.arm(is_searched));
    let index =
        if is_searched { quote!(()) } else { quote!(__VARIANTS[0].variant_index(__header)) };
    let constructors = variants.iter().map(Variant::constructors);

    Ok(quote! {
        #(#attrs)*
        #[allow(dead_code, reason = "a field may be there only to keep an object or to take room")]
        #vis enum #name #parameter { #(#declarations),* }

        #(#aliases)*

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
                    let index = __VARIANTS[0].variant_index(header);
                    __VARIANTS.get(index).is_some_and(|variant| variant.describes(header))
                }

                const IS_ENUM: bool = true;
            }

            impl #gclab::Enum for #name {
                type Variant<'m> = #name #argument;

                #[inline(always)]
                fn read(__object: #gclab::Gc<'_, Self>) -> <Self as #gclab::Enum>::Variant<'_> {
                    let __header = #gclab::__private::header(__object);
                    match #index {
                        #(#arms,)*
                        _ => #gclab::__private::no_variant(#label, __header),
                    }
                }
            }

            impl #name { #(#constructors)* }
        };
    })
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

    /// The arm that reads this variant. Its guard checks the whole header.
    fn arm(&self, is_searched: bool) -> TokenStream {
        let (gclab, record, index) = (self.fields.gclab, &self.record.ident, self.index);
        let variant = self.with_fields(|Field { alias, offset, .. }| {
            let read = quote!(#gclab::__private::get_immutable::<Self, #alias, { #offset.0 }>);
            (quote!(), quote!(#read(__object)))
        });
        let pattern = if is_searched { quote!(()) } else { quote!(#index) };
        quote!(#pattern if __VARIANTS[#index].describes(__header) => #record::#variant)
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
