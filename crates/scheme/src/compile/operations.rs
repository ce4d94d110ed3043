//! Instructions for calls of primitives.

use super::generate::{Exit, Generator};
use super::tree::{Expr, Literal, Site};
use crate::bytecode::{Constant, Effect, Instruction, Op, Operand, Origin, Recipe, Register};
use crate::data::cxr_path;
use crate::primitives::Primitive;

impl Primitive {
    /// The instructions that do its common cases. The last asks least of its operands.
    pub(super) fn ops(&self) -> &'static [Op] {
        use Op::*;
        match self.name {
            "eq?" => &[IfEqInt, IfEqImmediate, IfEqConstant, IfEq],
            "eqv?" => &[IfEqv],
            "equal?" => &[IfEqual],
            "null?" => &[IfNull],
            "pair?" => &[IfPair],
            "symbol?" => &[IfSymbol],
            "vector?" => &[IfVector],
            "string?" => &[IfString],
            "char?" => &[IfChar],
            "number?" | "real?" => &[IfNumber],
            "%record?" => &[IfRecord],
            "=" => &[IfSameInt, IfSame],
            "<" => &[IfLessInt, IfLess],
            ">" => &[IfGreaterInt, IfGreater],
            "<=" => &[IfAtMostInt, IfAtMost],
            ">=" => &[IfAtLeastInt, IfAtLeast],
            "zero?" => &[IfZero],
            "positive?" => &[IfPositive],
            "negative?" => &[IfNegative],
            "even?" => &[IfEven],
            "odd?" => &[IfOdd],
            "char=?" => &[IfSameCharImmediate, IfSameChar],
            "cons" => &[Cons],
            "car" => &[Car],
            "cdr" => &[Cdr],
            "caar" => &[Caar],
            "cadr" => &[Cadr],
            "cdar" => &[Cdar],
            "cddr" => &[Cddr],
            "caddr" => &[Caddr],
            "append" => &[Append],
            "reverse" => &[Reverse],
            "set-car!" => &[SetCar],
            "set-cdr!" => &[SetCdr],
            "+" => &[AddInt, Add],
            "-" => &[Negate, SubtractInt, Subtract],
            "*" => &[MultiplyInt, Multiply],
            "/" => &[Divide],
            "max" => &[Max],
            "min" => &[Min],
            "abs" => &[Abs],
            "sqrt" => &[Sqrt],
            "sin" => &[Sin],
            "cos" => &[Cos],
            "floor" => &[Floor],
            "round" => &[Round],
            "exact" | "inexact->exact" => &[Exact],
            "inexact" | "exact->inexact" => &[Inexact],
            "quotient" | "truncate-quotient" => &[Quotient],
            "remainder" | "truncate-remainder" => &[Remainder],
            "modulo" | "floor-remainder" => &[Modulo],
            "make-vector" => &[MakeVector],
            "vector-length" => &[VectorLength],
            "vector-ref" => &[VectorRefInt, VectorRef],
            "vector-set!" => &[VectorSetInt, VectorSet],
            "string-length" => &[StringLength],
            "string-ref" => &[StringRef],
            "string-set!" => &[StringSet],
            "bytevector-u8-ref" => &[BytesRef],
            "bytevector-u8-set!" => &[BytesSet],
            "char->integer" => &[CharToInteger],
            "%record-ref" => &[RecordRef],
            "%record-set!" => &[RecordSet],
            "%values-ref" => &[ValuesRef],
            "%record" => &[Record],
            "vector" => &[Vector],
            "values" => &[Values],
            "list" => &[List],
            "%apply" => &[Apply],
            "%capture" => &[Capture],
            "%throw" => &[Throw],
            name if cxr_path(name).is_some() => &[Cxr],
            _ => &[],
        }
    }

    /// Whether it always gives a boolean.
    pub(super) fn is_predicate(&self) -> bool {
        self.name.ends_with('?')
            || self.ops().first().is_some_and(|op| op.effect() == Effect::Branch)
    }

    /// Whether it is known to change nothing.
    pub(super) fn is_pure(&self) -> bool {
        !self.is_control() && self.ops().first().is_some_and(|op| op.effect() != Effect::Store)
    }
}

/// How many operands `op` has, if they are all registers.
pub(super) fn register_count(op: Op) -> Option<u16> {
    let is_register = |operand: &Operand| matches!(operand, Operand::A | Operand::B | Operand::C);
    op.operands().iter().all(is_register).then_some(op.operands().len() as u16)
}

/// Whether an instruction can take `expr` as this operand.
fn suits(operand: Operand, expr: &Expr) -> bool {
    match (operand, expr) {
        (Operand::SmallC, Expr::Literal(Literal::Int(int))) => i16::try_from(*int).is_ok(),
        (Operand::SmallX, Expr::Literal(Literal::Int(_)))
        | (Operand::Immediate, Expr::Literal(Literal::Immediate(_)))
        | (Operand::Constant, Expr::Literal(Literal::Symbol(_)))
        | (Operand::A | Operand::B | Operand::C, _) => true,
        _ => false,
    }
}

fn fill(instruction: &mut Instruction, operand: Operand, value: u32) {
    match operand {
        Operand::A => instruction.a = value as u16,
        Operand::B => instruction.b = value as u16,
        Operand::C | Operand::SmallC => instruction.c = value as u16,
        Operand::Immediate | Operand::Constant => {
            (instruction.b, instruction.c) = (value as u16, (value >> 16) as u16)
        }
        _ => instruction.x = value,
    }
}

impl<'t> Generator<'t> {
    pub(super) fn operate(
        &mut self,
        primitive: &'static Primitive,
        operands: &'t [Expr],
        site: Site,
        exit: Exit,
    ) {
        let takes = |op: &&Op| {
            op.operands().len() == operands.len()
                && op.operands().iter().zip(operands).all(|(&it, expr)| suits(it, expr))
        };
        match (primitive.ops(), operands) {
            ([Op::Record], [Expr::Literal(Literal::Int(tag)), fields @ ..]) => {
                self.construct(primitive, tag.cast_unsigned(), fields, site, exit)
            }
            ([Op::Vector | Op::Values | Op::List], _) => {
                self.construct(primitive, 0, operands, site, exit)
            }
            (ops, _) if let Some(&op) = ops.iter().find(takes) => {
                let mut instruction =
                    Instruction::new(op, 0, 0, 0, cxr_path(primitive.name).unwrap_or(0));
                for (&operand, expr) in op.operands().iter().zip(operands) {
                    let value = match (operand, expr) {
                        (Operand::SmallC | Operand::SmallX, Expr::Literal(Literal::Int(int))) => {
                            int.cast_unsigned()
                        }
                        (Operand::Immediate, Expr::Literal(Literal::Immediate(value))) => {
                            value.number()
                        }
                        (Operand::Constant, Expr::Literal(Literal::Symbol(datum))) => {
                            self.out.constant(Constant::Datum(*datum))
                        }
                        _ => self.operand(expr).into(),
                    };
                    fill(&mut instruction, operand, value);
                }
                self.site = site;
                self.finish(instruction, primitive, exit);
            }
            _ => {
                let first = self.top;
                operands.iter().for_each(|operand| _ = self.temporary(operand));
                let op = if primitive.is_query() { Op::Query } else { Op::Primitive };
                let index = self.out.primitive(primitive);
                self.site = site;
                self.finish(
                    Instruction::new(op, 0, first, operands.len() as u16, index),
                    primitive,
                    exit,
                );
            }
        }
    }

    /// Returns the result of `op` on the registers from `first`.
    pub(super) fn operate_on_registers(
        &mut self,
        primitive: &'static Primitive,
        op: Op,
        first: Register,
    ) {
        let mut instruction = Instruction::new(op, 0, 0, 0, cxr_path(primitive.name).unwrap_or(0));
        op.operands()
            .iter()
            .zip(first..)
            .for_each(|(&operand, register)| fill(&mut instruction, operand, register.into()));
        self.finish(instruction, primitive, Exit::Return);
    }

    /// Emits an instruction whose operands are filled in, and leaves with its result.
    fn finish(&mut self, instruction: Instruction, primitive: &'static Primitive, exit: Exit) {
        let origin = Origin { primitive: Some(primitive), ..Origin::default() };
        match (instruction.op.effect(), exit) {
            (Effect::Branch, Exit::Test { yes, no }) => {
                self.emit_for(Instruction { x: no.0, ..instruction }, origin);
                self.jump(yes);
            }
            (Effect::Branch, _) => self.choose(
                |this, test| this.finish(instruction, primitive, test),
                const { &Expr::TRUE },
                const { &Expr::FALSE },
                exit,
            ),
            (Effect::Write, _) => self
                .produce(exit, |this, a| this.emit_for(Instruction { a, ..instruction }, origin)),
            _ => {
                self.emit_for(instruction, origin);
                self.unspecified(exit);
            }
        }
    }

    fn construct(
        &mut self,
        primitive: &'static Primitive,
        head: u32,
        parts: &'t [Expr],
        site: Site,
        exit: Exit,
    ) {
        let registers = parts.iter().map(|part| self.operand(part)).collect();
        self.site = site;
        self.produce(exit, |this, to| {
            this.build(primitive.ops()[0], to, head, registers, Some(primitive))
        });
    }

    /// Makes an object of the values in `registers`.
    pub(super) fn build(
        &mut self,
        op: Op,
        to: Register,
        head: u32,
        registers: Vec<Register>,
        primitive: Option<&'static Primitive>,
    ) {
        let recipe = self.out.recipe(Recipe { head, registers: registers.into() });
        self.emit_for(
            Instruction::new(op, to, 0, 0, recipe),
            Origin { primitive, ..Origin::default() },
        );
    }
}
