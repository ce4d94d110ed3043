//! Every case of an instruction that the fast path has left.

use std::ops::Range;

use gclab::{Frame, Int, StackSlot, Value};

use super::actions::entry_of;
use super::{Fault, MAX_STACK, Outcome, SLACK, Vm};
use crate::bytecode::{
    ARGUMENTS, CLOSURE, Effect, Instruction, Op, Operand, RETURN, Register, base,
};
use crate::data::{Cell, Closure, FALSE, Immediate, Kept, ListBuilder, count, items};
use crate::expand::explain_unbound;
use crate::primitives::{Primitive, proper_length};

impl Vm<'_> {
    /// Does the instruction at the cursor, or makes it possible for the fast path to.
    #[inline]
    pub(super) fn step(&mut self) -> Outcome<()> {
        let i = self.code.instructions[self.cursor.address];
        let result = match i.op {
            Op::Primitive | Op::Query => {
                self.call_primitive(self.index(i.b)..self.index(i.b + i.c))?
            }
            Op::EnterPrimitive => self.call_primitive(self.passed())?,
            Op::Box => Cell::new(self.m, self.register(i.b))?.as_value().root(),
            Op::Closure => self.closure(i)?,
            Op::Capture => {
                let link = self.capture()?;
                self.m.root(link)
            }
            Op::Throw => return self.resume(self.register(i.a), self.register(i.b)),
            Op::Underflow => return self.resume(self.register(base::LINK), self.register(i.a)),
            Op::Call | Op::CallKnown | Op::CallClosure | Op::TailCall => {
                return self.prepare_call(i);
            }
            Op::Apply => return self.apply(i),
            Op::EnterRest => return self.gather_rest(i.b),
            Op::Return => {
                self.return_far(i.a);
                return Ok(());
            }
            Op::WrongArity => return Err(self.wrong_arity()),
            Op::LoadGlobal => return Err(Fault::error(explain_unbound(self.subject()))),
            Op::Unbox => {
                return Err(Fault::error(format!(
                    "{} is used before its definition",
                    self.subject()
                )));
            }
            _ => self.call_primitive(self.gather_operands(i))?,
        };
        match i.op.effect() {
            Effect::Write => self.set(i.a, &result),
            Effect::Branch if result.get(self.m).is(FALSE) == (i.flag == 0) => {
                self.cursor.address = i.x as usize;
                return Ok(());
            }
            _ => {}
        }
        self.cursor.address += 1;
        Ok(())
    }

    fn get(&self, register: Register) -> Value<'_> {
        self.m.stack().get(self.index(register))
    }

    /// The name that the current instruction is about.
    fn subject(&self) -> &str {
        self.code.origins[self.cursor.address]
            .name
            .map_or("a variable", |name| self.program.syntax.text(name))
    }

    /// Where the arguments of the call that is being entered are.
    pub(super) fn passed(&self) -> Range<usize> {
        self.index(ARGUMENTS)..self.index(ARGUMENTS) + self.cursor.arguments
    }

    #[inline]
    fn call_primitive(&mut self, arguments: Range<usize>) -> Outcome<Kept> {
        let origin = &self.code.origins[self.cursor.address];
        let primitive: &Primitive =
            origin.primitive.expect("only a primitive's instruction can fail");
        self.publish(arguments.end);
        self.arguments = arguments;
        primitive.call(self)
    }

    /// Copies an instruction's operands to just above the frame, and gives where they are.
    fn gather_operands(&self, i: Instruction) -> Range<usize> {
        let (m, start) = (&*self.m, self.index(self.code.origins[self.cursor.address].frame_size));
        let mut end = start;
        let mut push = |value: Value| {
            m.stack().grow_to(end + 1);
            m.stack().set(end, value);
            end += 1;
        };
        for operand in i.op.operands() {
            match operand {
                Operand::A => push(self.get(i.a)),
                Operand::B => push(self.get(i.b)),
                Operand::C => push(self.get(i.c)),
                Operand::SmallC => push(Value::new(m, Int::from(i.c.cast_signed()))),
                Operand::SmallX => push(Value::new(m, count(i.x as usize))),
                Operand::Immediate => push(Value::new(m, Immediate::numbered(i.wide()))),
                Operand::Recipe => {
                    let recipe = &self.code.recipes[i.x as usize];
                    if i.op == Op::Record {
                        push(Value::new(m, count(recipe.head as usize)));
                    }
                    recipe.registers.iter().for_each(|&register| push(self.get(register)));
                }
                Operand::X | Operand::Own | Operand::Constant | Operand::Range => {
                    unreachable!("{i:?} cannot fail")
                }
            }
        }
        start..end
    }

    fn closure(&mut self, i: Instruction) -> Outcome<Kept> {
        let (recipe, base) = (&self.code.recipes[i.x as usize], self.cursor.base);
        let closure =
            Closure::new(self.m, 1 + recipe.registers.len(), count(recipe.head as usize))?;
        for (&register, index) in recipe.registers.iter().zip(1..) {
            closure.set(index, StackSlot(base + usize::from(register)));
        }
        Ok(closure.as_value().root())
    }

    fn entry(&self, register: Register) -> Outcome<usize> {
        entry_of(self.get(register))
            .ok_or_else(|| Fault::about("cannot call what is not a procedure:", self.get(register)))
    }

    /// Lengthens the stack for a call, unless something else has held it up.
    fn prepare_call(&mut self, i: Instruction) -> Outcome<()> {
        match i.op {
            Op::Call => _ = self.entry(i.x as Register)?,
            Op::TailCall => _ = self.entry(i.a)?,
            _ => {}
        }
        if self.index(i.a) > MAX_STACK {
            return Err(stack_overflow());
        }
        self.make_room(self.index(i.a))
    }

    /// Returns to a frame that is below the floor.
    fn return_far(&mut self, result: Register) {
        let address = self.get(RETURN).as_int().expect("a frame starts with an address") as usize;
        let (call, value) = (self.code.instructions[address], self.register(result));
        (self.cursor.base, self.cursor.address) =
            (self.cursor.base - usize::from(call.a), address + 1);
        self.set(call.c, value);
        if self.prunes_early {
            // The next descent must come to the slow path too.
            self.m.stack().truncate(self.cursor.base + Frame::SIZE + 2 * SLACK);
        }
    }

    fn apply(&mut self, i: Instruction) -> Outcome<()> {
        let (entry, procedure, list) = (self.entry(i.a)?, self.get(i.a), self.get(i.b));
        let (arguments, first) = (proper_length(list)?, self.index(ARGUMENTS));
        if first + arguments > MAX_STACK {
            return Err(stack_overflow());
        }
        self.grow_stack_to(first + arguments)?;
        self.set(CLOSURE, procedure);
        items(list).zip(first..).for_each(|(item, index)| self.m.stack().set(index, item));
        self.cursor =
            super::Cursor { address: entry, arguments, caller: self.cursor.address, ..self.cursor };
        Ok(())
    }

    /// Makes a list of the arguments after the first `required`.
    fn gather_rest(&mut self, required: u16) -> Outcome<()> {
        self.publish(self.passed().end);
        let list = ListBuilder::new(self.m);
        for index in self.passed().skip(required.into()).rev() {
            list.push_front(self.m, StackSlot(index))?;
        }
        self.set(ARGUMENTS + required, &list.0);
        self.cursor.address += 1;
        Ok(())
    }

    fn wrong_arity(&self) -> Fault {
        let entry = entry_of(self.get(CLOSURE)).expect("a call has put it there");
        let clauses = std::iter::successors(Some(self.code.instructions[entry]), |it| {
            Some(self.code.instructions[it.x as usize])
        });
        let counts = clauses
            .take_while(|it| it.op != Op::WrongArity)
            .map(|it| format!("{}{}", it.b, if it.op == Op::EnterRest { " or more" } else { "" }));
        let name = self.program.procedure_name(entry).unwrap_or("the procedure");
        Fault::arity(name, &counts.collect::<Vec<_>>().join(" or "), self.cursor.arguments)
    }
}

fn stack_overflow() -> Fault {
    Fault::fatal(
        format!(
            "recursion is too deep: the stack has reached its limit of {} MiB",
            MAX_STACK >> 18
        ),
        None,
    )
}
