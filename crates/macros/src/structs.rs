//! `struct Name { .. }`: a marker type, its constructors, and a trait of accessors.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{DataStruct, DeriveInput, Error, Ident, Result};

use crate::constructors::Constructors;
use crate::fields::{Field, Fields};

pub fn expand(gclab: &TokenTree, record: &DeriveInput, data: &DataStruct) -> Result<TokenStream> {
    let DeriveInput { attrs, vis, ident: name, .. } = record;
    if let syn::Fields::Unnamed(fields) = &data.fields {
        return Err(Error::new_spanned(fields, "the fields of a struct need names"));
    }
    let fields = Fields::new(gclab, name, 0, &data.fields)?;
    let (aliases, layout, layout_name) = (fields.aliases(), fields.layout(), &fields.layout);

    let label = name.unraw().to_string();
    let constructors =
        Constructors { record, fields: &fields, label: &label, info: quote!(&__INFO) };
    let new = constructors.collecting(&format_ident!("new"));
    let new_in = constructors.scoped(&format_ident!("new_in"));
    let try_new = constructors.fast_path(&format_ident!("try_new"));

    let accessor_trait = format_ident!("{}Fields", name, span = name.span());
    let accessor_doc = format!("The fields of a `Gc<{label}>`.");
    let (declarations, definitions): (TokenStream, TokenStream) =
        fields.list.iter().map(|field| accessors(gclab, name, field)).unzip();

    Ok(quote! {
        #(#attrs)*
        #vis enum #name {}

        #aliases

        #[doc = #accessor_doc]
        #[allow(dead_code, reason = "a program need not both read and write each field")]
        #vis trait #accessor_trait<'m> { #declarations }

        #[allow(dead_code, clippy::too_many_arguments, clippy::new_ret_no_self, reason = "generated")]
        const _: () = {
            #layout

            static __INFO: #gclab::__private::TypeInfo = #gclab::__private::TypeInfo::new(
                #label,
                #gclab::__private::Layout::Record(#layout_name),
            );

            impl #gclab::Object for #name {
                #[inline(always)]
                fn info() -> &'static #gclab::__private::TypeInfo {
                    &__INFO
                }
            }

            impl #name { #new #new_in #try_new }

            impl<'m> #accessor_trait<'m> for #gclab::Gc<'m, #name> { #definitions }
        };
    })
}

/// The methods for one field, as the trait declares them and as `Gc` defines them.
fn accessors(gclab: &TokenTree, record: &Ident, field: &Field) -> (TokenStream, TokenStream) {
    let Field { attributes, name, label, alias, offset, .. } = field;
    let value = quote!(<#alias as #gclab::Field>::Get<'m>);
    let (set, exchange) =
        (format_ident!("set_{}", name), format_ident!("compare_exchange_{}", name));

    let get = quote!(fn #name(self) -> #value);
    let set = quote!(fn #set(self, value: impl #gclab::Store<#alias>));
    let exchange = quote! {
        fn #exchange(
            self,
            current: impl #gclab::Exchange<#alias>,
            new: impl #gclab::Exchange<#alias>,
        ) -> ::core::result::Result<(), #value>
    };

    let (get_doc, set_doc) = (format!("Reads `{label}`."), format!("Writes `{label}`."));
    let exchange_doc =
        format!("Atomically writes `{label}` if it holds `current`. If not, gives what it holds.");
    let declarations = quote! {
        #[doc = #get_doc] #(#attributes)* #get;
        #[doc = #set_doc] #set;
        #[doc = #exchange_doc] #exchange;
    };
    let definitions = quote! {
        #[inline(always)]
        #get { #gclab::__private::get::<#record, #alias>(self, const { #offset }) }

        #[inline(always)]
        #set { #gclab::__private::set::<#record, #alias>(self, const { #offset }, value) }

        #[inline]
        #exchange {
            #gclab::__private::exchange::<#record, #alias>(self, const { #offset }, current, new)
        }
    };
    (declarations, definitions)
}
