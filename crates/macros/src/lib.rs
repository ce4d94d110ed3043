//! The implementation of `gclab::record!` and `gclab::array!`, which are documented there.
//!
//! Each takes `$crate;` before the declarations, so that what it generates finds `gclab` under any
//! name.

mod arrays;
mod constructors;
mod enums;
mod fields;
mod structs;

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Data, DeriveInput, Error, Result, Token};

/// Expands the declarations of `gclab::record!`.
#[proc_macro]
pub fn record(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand_each(input, |gclab, input| {
        // An error in one declaration leaves the others declared, so that it causes no more.
        Ok(expand_record(gclab, &input.parse()?).unwrap_or_else(Error::into_compile_error))
    })
}

/// Expands the declarations of `gclab::array!`.
#[proc_macro]
pub fn array(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand_each(input, arrays::expand)
}

fn expand_each(
    input: proc_macro::TokenStream,
    expand: impl Fn(&TokenTree, ParseStream) -> Result<TokenStream>,
) -> proc_macro::TokenStream {
    let declarations = |input: ParseStream| {
        let gclab = input.parse()?;
        input.parse::<Token![;]>()?;
        let mut output = TokenStream::new();
        while !input.is_empty() {
            output.extend(expand(&gclab, input)?);
        }
        Ok(output)
    };
    declarations.parse(input).unwrap_or_else(Error::into_compile_error).into()
}

fn expand_record(gclab: &TokenTree, item: &DeriveInput) -> Result<TokenStream> {
    if item.generics.lt_token.is_some() || item.generics.where_clause.is_some() {
        let message = "a record cannot be generic; a field of type `Any` holds any object";
        return Err(Error::new(item.ident.span(), message));
    }
    refuse_cfg(&item.attrs)?;
    match &item.data {
        Data::Struct(data) => structs::expand(gclab, item, data),
        Data::Enum(data) => enums::expand(gclab, item, data),
        Data::Union(_) => Err(Error::new(item.ident.span(), "a record is a struct or an enum")),
    }
}

/// It would remove a declaration, but not the other items that are made for it.
fn refuse_cfg(attributes: &[Attribute]) -> Result<()> {
    match attributes.iter().find(|attribute| attribute.path().is_ident("cfg")) {
        Some(cfg) => {
            Err(Error::new_spanned(cfg, "put `cfg` on the whole `record!`, not inside it"))
        }
        None => Ok(()),
    }
}
