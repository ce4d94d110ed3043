//! The top level of a program, its global variables, and the library code that it needs.

use super::forms::SPECIALS;
use super::scope::{Binding, LIBRARY, PROGRAM, Scope, ScopeId};
use super::{Expander, Expansion};
use crate::compile::tree::{
    Expr, Global, GlobalId, Lambda, Meaning, Module, RecordType, Site, Statement,
};
use crate::primitives::Primitive;
use crate::source::{Position, Source, Sources};
use crate::syntax::{Datum, Name, Reader, Syntax, TextInput};

const LIBRARY_TEXTS: [&str; 3] = [
    include_str!("../../library/syntax.scm"),
    include_str!("../../library/control.scm"),
    include_str!("../../library/data.scm"),
];

/// What has been seen of a global variable so far.
pub(super) struct GlobalFacts {
    name: Name,
    is_standard: bool,
    /// The imported value that it has unless the program gives it another.
    standard: Option<Binding>,
    /// Its definition in the library, until that is expanded.
    unexpanded: Option<Datum>,
    definitions: u32,
    is_used: bool,
    pub(super) is_assigned: bool,
    /// Whether it may be read before it is defined.
    is_read_early: bool,
}

/// Expands a whole program.
pub(crate) fn expand(
    source: Source,
    syntax: &mut Syntax,
    sources: &mut Sources,
) -> Expansion<Module> {
    let promise = RecordType { name: syntax.intern("promise"), fields: Vec::new() };
    let mut expander = Expander {
        syntax,
        sources,
        scopes: Scope::outermost(),
        renamed: Default::default(),
        local_names: Default::default(),
        imports: Default::default(),
        globals: Vec::new(),
        variables: Default::default(),
        record_types: vec![promise],
        procedure: None,
        is_in_lambda: false,
        depth: 0,
    };
    expander.read_library()?;
    let forms = expander.read_source(Ok(source), false, Position::NONE)?;
    expander.import_all_unless_chosen(&forms);
    let mut body = Vec::new();
    for form in forms {
        expander.top_level(form, PROGRAM, &mut body)?;
    }
    expander.finish(body)
}

impl Expander<'_> {
    fn read_library(&mut self) -> Expansion<()> {
        let specials = SPECIALS.iter().map(|&(name, special, _)| (name, Binding::Special(special)));
        let primitives =
            Primitive::all().map(|primitive| (primitive.name, Binding::Primitive(primitive)));
        for (name, binding) in specials.chain(primitives) {
            let name = self.syntax.intern(name);
            self.bind(name, binding, LIBRARY);
        }
        for text in LIBRARY_TEXTS {
            let input = &mut TextInput(text.as_bytes());
            for form in Reader::new(input, self.syntax, Position::NONE, false).read_all()? {
                let parts = self.items(form)?;
                if self.syntax.word(parts[0]) == Some("define") {
                    let name = self.name(self.syntax.pair(parts[1]).map_or(parts[1], |it| it.0))?;
                    let id = self.declare_global(name, LIBRARY);
                    self.globals[id].unexpanded = Some(form);
                } else {
                    self.top_level(form, LIBRARY, &mut Vec::new())?;
                }
            }
        }
        Ok(())
    }

    /// The global that a definition of `name` in `top` gives a value to.
    pub(super) fn declare_global(&mut self, name: Name, top: ScopeId) -> GlobalId {
        if let Some(Binding::Global(id)) = self.bound_in(name, top) {
            return id;
        }
        let standard = self
            .imported(name)
            .filter(|it| matches!(it, Binding::Global(_) | Binding::Primitive(_)));
        self.globals.push(GlobalFacts {
            name,
            is_standard: top == LIBRARY,
            standard,
            unexpanded: None,
            definitions: 0,
            is_used: false,
            is_assigned: false,
            is_read_early: false,
        });
        self.bind(name, Binding::Global(self.globals.len() - 1), top);
        self.globals.len() - 1
    }

    pub(super) fn refer_to_global(&mut self, id: GlobalId, site: Site) -> Expr {
        let facts = &mut self.globals[id];
        facts.is_used = true;
        // A procedure that is written before a definition is taken to run after it, unless there is
        // an imported value that it could see.
        facts.is_read_early |= facts.definitions == 0
            && !facts.is_standard
            && (!self.is_in_lambda || facts.standard.is_some());
        Expr::Global(id, site)
    }

    /// A reference to one of the library's own procedures.
    fn standard(&mut self, name: &str) -> GlobalId {
        let name = self.syntax.intern(name);
        let id = self.declare_global(name, LIBRARY);
        self.globals[id].is_used = true;
        id
    }

    fn top_level(&mut self, form: Datum, top: ScopeId, body: &mut Vec<Statement>) -> Expansion<()> {
        for item in self.scan(&[form], top)? {
            let Some(Binding::Global(id)) = item.defines else {
                body.push(Statement::Evaluate(self.expand_item(item)?));
                continue;
            };
            // A procedure's references to itself come after its definition.
            let is_procedure = self.is_procedure(&item);
            self.globals[id].definitions += u32::from(is_procedure);
            let value = self.expand_item(item)?;
            self.globals[id].definitions += u32::from(!is_procedure);
            body.push(Statement::Evaluate(Expr::SetGlobal(id, value.into(), self.site(form))));
        }
        Ok(())
    }

    /// Expands the library's definitions that are used, and decides what each global is.
    fn finish(mut self, mut program: Vec<Statement>) -> Expansion<Module> {
        let raise = self.standard("raise");
        let (mut inherited, mut same) = (Vec::new(), Vec::new());
        for id in 0..self.globals.len() {
            let GlobalFacts { standard, definitions, is_assigned, is_read_early, .. } =
                self.globals[id];
            let value = match standard.filter(|_| definitions == 0 || is_read_early) {
                Some(Binding::Primitive(primitive)) => Expr::Primitive(primitive),
                Some(Binding::Global(standard)) => self.refer_to_global(standard, Site::default()),
                _ => continue,
            };
            if definitions == 0 && !is_assigned {
                same.push((id, value));
            } else {
                self.globals[id].definitions += 1;
                inherited.push(Statement::Evaluate(Expr::SetGlobal(
                    id,
                    value.into(),
                    Site::default(),
                )));
            }
        }
        let mut body = Vec::new();
        let next = |facts: &mut GlobalFacts| facts.unexpanded.take_if(|_| facts.is_used);
        while let Some(form) = self.globals.iter_mut().filter(|it| it.is_standard).find_map(next) {
            self.top_level(form, LIBRARY, &mut body)?;
        }
        body.append(&mut inherited);
        body.append(&mut program);

        let mut globals: Vec<_> = self.globals.iter().map(GlobalFacts::conclude).collect();
        same.into_iter().for_each(|(id, value)| globals[id].meaning = Meaning::Same(value));
        body.retain_mut(|statement| {
            let Some((id, lambda)) = procedure_definition(statement, &globals) else { return true };
            globals[id].meaning = Meaning::Procedure(lambda);
            false
        });
        Ok(Module {
            body,
            globals,
            variables: self.variables,
            record_types: self.record_types,
            raise,
        })
    }
}

impl GlobalFacts {
    fn conclude(&self) -> Global {
        let meaning = match self.definitions {
            0 => Meaning::Unbound,
            1 if !self.is_assigned && !self.is_read_early => Meaning::Immutable,
            _ => Meaning::Mutable,
        };
        Global { name: self.name, meaning, is_standard: self.is_standard }
    }
}

/// Takes the procedure out of the only definition of a global.
fn procedure_definition(
    statement: &mut Statement,
    globals: &[Global],
) -> Option<(GlobalId, Lambda)> {
    let Statement::Evaluate(Expr::SetGlobal(id, value, _)) = statement else { return None };
    match (&globals[*id].meaning, &mut **value) {
        (Meaning::Immutable, Expr::Lambda(lambda)) => Some((*id, std::mem::take(lambda))),
        _ => None,
    }
}
