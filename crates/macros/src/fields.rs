//! The fields of a struct or of a variant: their types and their layout.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Error, Ident, Result, Visibility};

pub struct Field<'a> {
    pub attributes: &'a [Attribute],
    /// The declared name, or `field_0` and so on in a tuple.
    pub name: Ident,
    /// The name that the heap's diagnostics use.
    pub label: String,
    /// The alias by which all generated code names the field's type.
    pub alias: Ident,
    /// A constant expression for the field's offset from the header.
    pub offset: TokenStream,
    declared_type: TokenStream,
}

impl Field<'_> {
    /// Whether the two have the same name, and types that are written alike.
    pub fn is_declared_as(&self, other: &Field) -> bool {
        self.name == other.name && self.declared_type.to_string() == other.declared_type.to_string()
    }
}

pub struct Fields<'a> {
    pub gclab: &'a TokenTree,
    pub list: Vec<Field<'a>>,
    /// The constant that [`Fields::layout`] defines.
    pub layout: Ident,
}

impl<'a> Fields<'a> {
    /// The fields of the `variant`th variant of `record`. A struct counts as one variant.
    pub fn new(
        gclab: &'a TokenTree,
        record: &Ident,
        variant: usize,
        fields: &'a syn::Fields,
    ) -> Result<Fields<'a>> {
        let layout = format_ident!("__FIELDS_{variant}");
        let field = |(index, field): (usize, &'a syn::Field)| {
            if !matches!(field.vis, Visibility::Inherited) {
                return Err(Error::new_spanned(&field.vis, "a field is as visible as its record"));
            }
            crate::refuse_cfg(&field.attrs)?;
            let name = field.ident.as_ref();
            Ok(Field {
                attributes: &field.attrs,
                name: name.cloned().unwrap_or_else(|| format_ident!("field_{index}")),
                label: name.map_or_else(|| index.to_string(), |name| name.unraw().to_string()),
                alias: format_ident!("__{}_{variant}_{index}", record, span = Span::call_site()),
                offset: quote!(#gclab::__private::FieldInfo::offset(#layout, #index)),
                declared_type: replace_self(field.ty.to_token_stream(), record),
            })
        };
        let list = fields.iter().enumerate().map(field).collect::<Result<_>>()?;
        Ok(Fields { gclab, list, layout })
    }

    /// Defines each field's alias. An alias of a type that is not allowed reports that once and
    /// becomes the compiler's error type, about which nothing more is reported.
    pub fn aliases(&self) -> TokenStream {
        let gclab = self.gclab;
        let alias = |Field { alias, declared_type, .. }: &Field| {
            let check = check_for(declared_type.clone()).unwrap_or("any_type");
            let check = Ident::new(check, Span::call_site());
            quote! {
                #[cfg(not(doc))]
                #[allow(non_camel_case_types, reason = "generated")]
                type #alias = <#gclab::__private::check::Checked<
                    #declared_type,
                    { #gclab::__private::check::#check::<#declared_type>() },
                > as #gclab::__private::check::Outcome>::Type;

                #[cfg(doc)]
                #[allow(non_camel_case_types, reason = "generated")]
                type #alias = #declared_type;
            }
        };
        self.list.iter().map(alias).collect()
    }

    /// Defines the constant that describes the fields to the heap.
    pub fn layout(&self) -> TokenStream {
        let Fields { gclab, list, layout } = self;
        let infos = list.iter().map(|Field { label, alias, .. }| {
            quote!(#gclab::__private::FieldInfo { name: #label, kind: <#alias as #gclab::Field>::KIND })
        });
        quote!(const #layout: &[#gclab::__private::FieldInfo] = &[#(#infos),*];)
    }
}

/// The check whose error suggests a replacement for a standard type that `tokens` name.
fn check_for(tokens: TokenStream) -> Option<&'static str> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => check_for(group.stream()),
        TokenTree::Ident(name) => match name.to_string().as_str() {
            "String" | "str" => Some("string"),
            "Vec" | "VecDeque" => Some("vec"),
            "HashMap" | "BTreeMap" => Some("hash_map"),
            "Box" | "Rc" | "Gc" => Some("pointer"),
            _ => None,
        },
        _ => None,
    })
}

fn replace_self(tokens: TokenStream, record: &Ident) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(name) if name == "Self" => record.clone().into(),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), record));
            replaced.set_span(group.span());
            replaced.into()
        }
        token => token,
    };
    tokens.into_iter().map(replace).collect()
}
