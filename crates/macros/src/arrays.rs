//! `type Name = [Element];`

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Ident, Result, Token, Type, Visibility, bracketed};

pub fn expand(gclab: &TokenTree, input: ParseStream) -> Result<TokenStream> {
    let attributes = input.call(Attribute::parse_outer)?;
    let visibility: Visibility = input.parse()?;
    input.parse::<Token![type]>()?;
    let name: Ident = input.parse()?;
    input.parse::<Token![=]>()?;
    let brackets;
    bracketed!(brackets in input);
    let element: Type = brackets.parse()?;
    input.parse::<Token![;]>()?;

    let (kind, label) = (format_ident!("{}Kind", name), name.unraw().to_string());
    let doc = format!("The kind of array that `{label}` is.");
    Ok(quote! {
        #(#attributes)*
        #visibility type #name = #gclab::Array<#element, #kind>;

        #[doc = #doc]
        #visibility enum #kind {}

        impl #gclab::ArrayKind<#element> for #kind {
            #[inline(always)]
            fn info() -> &'static #gclab::__private::TypeInfo {
                static INFO: #gclab::__private::TypeInfo = #gclab::__private::TypeInfo::new(
                    #label,
                    #gclab::__private::array_layout::<#element>(),
                );
                &INFO
            }
        }
    })
}
