//! The functions that allocate a struct or a variant.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Ident};

use crate::fields::{Field, Fields};

/// The constructors of one heap type.
pub struct Constructors<'a> {
    pub record: &'a DeriveInput,
    pub fields: &'a Fields<'a>,
    /// The heap type's name.
    pub label: &'a str,
    /// An expression for its `&'static TypeInfo`.
    pub info: TokenStream,
}

impl Constructors<'_> {
    /// The constructor that takes `&mut Mutator`.
    pub fn collecting(&self, name: &Ident) -> TokenStream {
        let gclab = self.fields.gclab;
        let doc = format!(
            "Allocates a `{}`, which may collect. Roots among the arguments are read afterwards.",
            self.label
        );
        self.fallible(name, &doc, quote!(&'m mut #gclab::Mutator), quote!(allocate))
    }

    /// The constructor that takes `&Scope`.
    pub fn scoped(&self, name: &Ident) -> TokenStream {
        let gclab = self.fields.gclab;
        let doc = format!("Allocates a `{}` in a scope, which never collects.", self.label);
        self.fallible(name, &doc, quote!(&'m #gclab::Scope), quote!(allocate_in))
    }

    /// The constructor that takes `&Mutator`.
    pub fn fast_path(&self, name: &Ident) -> TokenStream {
        let (gclab, record) = (self.fields.gclab, &self.record.ident);
        let doc = format!(
            "Allocates a `{}` if that takes only the fast path. This never collects, so the caller \
             keeps its references; on `None`, use `new`.",
            self.label
        );
        let result = (quote!(::core::option::Option<#gclab::Gc<'m, #record>>), quote!(Some));
        self.function(name, &doc, quote!(&'m #gclab::Mutator), quote!(try_allocate), result)
    }

    fn fallible(
        &self,
        name: &Ident,
        doc: &str,
        allocator: TokenStream,
        allocate: TokenStream,
    ) -> TokenStream {
        let (gclab, record) = (self.fields.gclab, &self.record.ident);
        let result = quote!(::core::result::Result<#gclab::Gc<'m, #record>, #gclab::OutOfMemory>);
        self.function(name, doc, allocator, allocate, (result, quote!(Ok)))
    }

    fn function(
        &self,
        name: &Ident,
        doc: &str,
        allocator: TokenStream,
        allocate: TokenStream,
        (result, success): (TokenStream, TokenStream),
    ) -> TokenStream {
        let Constructors { record: DeriveInput { vis, ident: record, .. }, info, .. } = self;
        let Fields { gclab, list, layout } = self.fields;
        let parameters =
            list.iter().map(|Field { name, alias, .. }| quote!(#name: impl #gclab::Store<#alias>));
        let stores = list.iter().map(|Field { name, alias, offset, .. }| {
            quote!(#gclab::__private::initialise::<#record, #alias>(__record, const { #offset }, #name);)
        });
        quote! {
            #[doc = #doc]
            #[inline(always)]
            #vis fn #name<'m>(__allocator: #allocator, #(#parameters),*) -> #result {
                let __size = const { #gclab::__private::FieldInfo::record_size(#layout) };
                let __record = #gclab::__private::#allocate::<#record>(__allocator, #info, __size)?;
                #(#stores)*
                ::core::prelude::v1::#success(__record)
            }
        }
    }
}
