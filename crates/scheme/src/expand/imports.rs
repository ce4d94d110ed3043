//! What brings other code into a program: `import`, `include` and `cond-expand`.

use std::io;

use super::libraries::{FEATURES, LIBRARIES, exports};
use super::{Expander, Expansion};
use crate::error::SyntaxError;
use crate::source::{Position, Source};
use crate::syntax::{Datum, Name, Node, Reader, TextInput};

/// Names as the program sees them, each with the library's name for it.
type Imports = Vec<(Name, Name)>;

impl Expander<'_> {
    pub(super) fn read_source(
        &mut self,
        source: io::Result<Source>,
        folds_case: bool,
        at: Position,
    ) -> Expansion<Vec<Datum>> {
        match source.and_then(|source| self.sources.add(source)) {
            Ok((start, text)) => {
                Reader::new(&mut TextInput(text.as_bytes()), self.syntax, start, folds_case)
                    .read_all()
            }
            Err(cause) => SyntaxError::at(at, format!("cannot read this file: {cause}")),
        }
    }

    pub(super) fn include(&mut self, files: &[Datum], folds_case: bool) -> Expansion<Vec<Datum>> {
        let mut forms = Vec::new();
        for &file in files {
            let at = self.syntax.position(file);
            let (Node::String(name), Some((includer, _))) =
                (self.syntax.node(file), self.sources.find(at))
            else {
                return self.fail(file, "expected the name of a file, as a string");
            };
            let source = Source::read(&includer.path.with_file_name(&**name));
            forms.append(&mut self.read_source(source, folds_case, at)?);
        }
        Ok(forms)
    }

    /// A program that does not start by importing sees every library.
    pub(super) fn import_all_unless_chosen(&mut self, forms: &[Datum]) {
        let first = forms.first().and_then(|&form| self.syntax.pair(form));
        let chooses = first.is_some_and(|(keyword, _)| self.syntax.word(keyword) == Some("import"));
        let all = LIBRARIES
            .iter()
            .filter(|_| !chooses)
            .flat_map(|(_, names)| names.split_ascii_whitespace());
        for name in all.chain(["import", "define-library"]) {
            let name = self.syntax.intern(name);
            self.imports.insert(name, name);
        }
    }

    pub(super) fn import(&mut self, set: Datum) -> Expansion<()> {
        let imports = self.import_set(set)?;
        self.imports.extend(imports);
        Ok(())
    }

    fn import_set(&mut self, set: Datum) -> Expansion<Imports> {
        let parts = self.items(set)?;
        let (operation, inner, operands) = match parts[..] {
            [operation, inner, ref operands @ ..] if self.syntax.pair(inner).is_some() => {
                (operation, inner, operands)
            }
            _ => return self.library(set),
        };
        let mut imports =
            self.deeper(1, self.syntax.position(set), |this| this.import_set(inner))?;
        let find = |imports: &Imports, datum| match imports
            .iter()
            .position(|it| Some(self.syntax.text(it.0)) == self.syntax.word(datum))
        {
            Some(index) => Ok(index),
            None => self.fail(
                datum,
                format!("{} has no {}", self.syntax.sketch(inner), self.syntax.sketch(datum)),
            ),
        };
        match (self.syntax.word(operation), operands) {
            (Some("only"), _) => {
                return operands.iter().map(|&name| Ok(imports[find(&imports, name)?])).collect();
            }
            (Some("except"), _) => {
                for &name in operands {
                    imports.swap_remove(find(&imports, name)?);
                }
            }
            (Some("rename"), _) => {
                let before = imports.clone();
                for &change in operands {
                    let &[old, new] = &self.items(change)?[..] else {
                        return self.fail(change, "expected (old-name new-name)");
                    };
                    imports[find(&before, old)?].0 = self.name(new)?;
                }
            }
            (Some("prefix"), &[prefix]) => {
                let prefix = self.name(prefix)?;
                for (name, _) in &mut imports {
                    *name = self
                        .syntax
                        .intern(&[self.syntax.text(prefix), self.syntax.text(*name)].concat());
                }
            }
            _ => return self.fail(set, "expected a library, or only, except, prefix or rename"),
        }
        Ok(imports)
    }

    fn library(&mut self, name: Datum) -> Expansion<Imports> {
        let text = self.syntax.sketch(name);
        let Some(names) = exports(&text) else {
            return self.fail(name, format!("the library {text} is not supported; there are only the (scheme ...) libraries of R7RS-small, and (gclab)"));
        };
        Ok(names.map(|name| self.syntax.intern(name)).map(|name| (name, name)).collect())
    }

    /// The forms of the first clause of a `cond-expand` whose requirement is met.
    pub(super) fn choose_by_features(&mut self, clauses: &[Datum]) -> Expansion<Vec<Datum>> {
        for &clause in clauses {
            let Some((requirement, forms)) = self.syntax.pair(clause) else {
                return self.fail(clause, "expected (requirement form ...)");
            };
            if self.is_met(requirement)? {
                return self.items(forms);
            }
        }
        Ok(Vec::new())
    }

    fn is_met(&mut self, requirement: Datum) -> Expansion<bool> {
        if let Some(feature) = self.syntax.word(requirement) {
            return Ok(feature == "else" || FEATURES.contains(&feature));
        }
        let parts = self.items(requirement)?;
        let operator =
            parts.first().and_then(|&it| self.syntax.word(it)).unwrap_or_default().to_owned();
        self.deeper(1, self.syntax.position(requirement), |this| {
            let mut each = |parts: &[Datum]| {
                parts.iter().map(|&it| this.is_met(it)).collect::<Expansion<Vec<_>>>()
            };
            match (operator.as_str(), &parts[..]) {
                ("and", [_, rest @ ..]) => Ok(!each(rest)?.contains(&false)),
                ("or", [_, rest @ ..]) => Ok(each(rest)?.contains(&true)),
                ("not", &[_, inner]) => Ok(!this.is_met(inner)?),
                ("library", &[_, name]) => Ok(exports(&this.syntax.sketch(name)).is_some()),
                _ => this.fail(requirement, "expected a feature, or library, and, or or not"),
            }
        })
    }
}
