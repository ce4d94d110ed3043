//! What identifiers mean.

use rustc_hash::FxHashMap;

use super::Expander;
use super::forms::Special;
use super::rules::Macro;
use crate::compile::tree::{GlobalId, Var};
use crate::primitives::Primitive;
use crate::syntax::{Datum, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ScopeId(usize);

/// The standard library's own scope, which nothing that a program defines can change.
pub(super) const LIBRARY: ScopeId = ScopeId(0);
pub(super) const PROGRAM: ScopeId = ScopeId(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binding {
    Local(Var),
    Global(GlobalId),
    Primitive(&'static Primitive),
    Macro(Macro),
    Special(Special),
}

pub(super) struct Scope {
    parent: ScopeId,
    /// The outermost scope around it: [`LIBRARY`] or [`PROGRAM`].
    top: ScopeId,
    bindings: FxHashMap<Name, Binding>,
}

impl Scope {
    pub(super) fn outermost() -> Vec<Scope> {
        [LIBRARY, PROGRAM]
            .map(|top| Scope { parent: top, top, bindings: FxHashMap::default() })
            .into()
    }
}

impl Expander<'_> {
    pub(super) fn open_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope {
            parent,
            top: self.scopes[parent.0].top,
            bindings: FxHashMap::default(),
        });
        ScopeId(self.scopes.len() - 1)
    }

    pub(super) fn bind(&mut self, name: Name, binding: Binding, scope: ScopeId) {
        if self.scopes[scope.0].top != scope {
            self.local_names.insert(name);
        }
        self.scopes[scope.0].bindings.insert(name, binding);
    }

    pub(super) fn bind_local(&mut self, name: Name, scope: ScopeId) -> Var {
        let var = self.variables.named(Some(name));
        self.bind(name, Binding::Local(var), scope);
        var
    }

    /// What `scope` itself binds `name` to.
    pub(super) fn bound_in(&self, name: Name, scope: ScopeId) -> Option<Binding> {
        self.scopes[scope.0].bindings.get(&name).copied()
    }

    /// What `name` means in `scope`. If nothing binds it, it is a global that may be defined later.
    pub(super) fn lookup(&mut self, mut name: Name, mut scope: ScopeId) -> Binding {
        loop {
            let top = self.scopes[scope.0].top;
            if !self.local_names.contains(&name) {
                scope = top;
            }
            let outer = |scope: &ScopeId| (*scope != top).then(|| self.scopes[scope.0].parent);
            if let Some(binding) =
                std::iter::successors(Some(scope), outer).find_map(|it| self.bound_in(name, it))
            {
                return binding;
            }
            match self.renamed.get(&name) {
                Some(&original) => (name, scope) = original,
                None => {
                    return match self.imported(name) {
                        Some(syntax @ (Binding::Macro(_) | Binding::Special(_))) => syntax,
                        _ => Binding::Global(self.declare_global(name, top)),
                    };
                }
            }
        }
    }

    /// What the program has imported as `name`.
    pub(super) fn imported(&self, name: Name) -> Option<Binding> {
        self.bound_in(*self.imports.get(&name)?, LIBRARY)
    }

    /// The special form or keyword that `datum` names, if any.
    pub(super) fn keyword(&mut self, datum: Datum, scope: ScopeId) -> Option<Special> {
        let name = self.syntax.name(datum)?;
        if let Binding::Special(special) = self.lookup(name, scope) { Some(special) } else { None }
    }
}
