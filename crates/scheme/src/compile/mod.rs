//! From the core language to bytecode.
//!
//! There is no `eval`, so the compiler sees the whole program, and knows which globals never change.
//!
//! 1. `simplify` inlines primitives and small procedures, and drops what is never used.
//! 2. `analyse` finds the local procedures that are loops, and the free variables of the others.
//! 3. `generate` assigns registers and emits instructions, with labels for addresses.
//! 4. `assemble` tidies the jumps, fuses moves and resolves the labels.

mod analyse;
mod assemble;
mod calls;
mod generate;
mod inline;
mod operations;
mod procedures;
mod rewrite;
mod simplify;
pub(crate) mod tree;

use self::tree::Module;
use crate::bytecode::Code;
use crate::error::SyntaxError;
use crate::syntax::Syntax;

pub(crate) fn compile(mut module: Module, syntax: &Syntax) -> Result<Code, SyntaxError> {
    let mut program = simplify::simplify(&mut module, syntax);
    for lambda in program.procedures.values_mut().chain([&mut program.main]) {
        analyse::analyse(lambda, &mut module.variables);
    }
    let mut code = procedures::generate(&program, &module, syntax)?;
    code.record_types = module.record_types;
    Ok(code)
}
