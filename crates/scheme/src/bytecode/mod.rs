//! The instructions of the virtual machine.
//!
//! It is a register machine. A frame's register 0 holds the address of the call that made it,
//! register 1 its closure, and those from 2 its arguments and then its other variables. A call
//! names the register where the callee's frame starts, so arguments are computed in place.
//!
//! Most instructions are the common case of one primitive. When the operands are of other types, or
//! the allocation buffer is empty, the machine calls the primitive itself; the table of [`Op`]s says
//! where its operands are.

mod liveness;

pub(crate) use self::liveness::{LiveSet, live_registers};
use crate::compile::tree::{RecordType, Site};
use crate::primitives::Primitive;
use crate::syntax::{Datum, Name};

pub(crate) type Register = u16;
/// The index of an instruction.
pub(crate) type Address = u32;

pub(crate) const RETURN: Register = 0;
pub(crate) const CLOSURE: Register = 1;
pub(crate) const ARGUMENTS: Register = 2;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Instruction {
    pub(crate) op: Op,
    /// The result of its test on which a branch is taken, or a known call's number of arguments.
    pub(crate) flag: u8,
    pub(crate) a: u16,
    pub(crate) b: u16,
    pub(crate) c: u16,
    pub(crate) x: u32,
}

impl Instruction {
    pub(crate) fn new(op: Op, a: u16, b: u16, c: u16, x: u32) -> Instruction {
        Instruction { op, flag: 0, a, b, c, x }
    }

    /// `b` and `c` as one number.
    #[inline(always)]
    pub(crate) fn wide(&self) -> u32 {
        u32::from(self.b) | u32::from(self.c) << 16
    }
}

/// Where an instruction finds something that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    /// The register that this field numbers.
    A,
    B,
    C,
    X,
    /// Register 1.
    Own,
    /// A signed integer in `c`.
    SmallC,
    /// A signed integer in `x`.
    SmallX,
    /// The number of an immediate value, in `b` and `c`.
    Immediate,
    /// The index of a constant, in `b` and `c`.
    Constant,
    /// The `c` registers from the one that `b` numbers.
    Range,
    /// The registers of the [`Recipe`] that `x` numbers.
    Recipe,
}

/// What an instruction does besides reading its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Writes register `a`.
    Write,
    /// Changes something other than a register.
    Store,
    /// Goes to `x` if its test gives `flag`.
    Branch,
    /// Goes to `x`.
    Jump,
    /// Makes a frame at register `a`, and writes its result to register `c`.
    Call,
    /// Leaves the frame for good.
    Leave,
    /// Takes the arguments of a call, or else goes to `x`.
    Enter,
}

macro_rules! ops {
    ($($(#[$doc:meta])* $op:ident: $effect:ident [$($operand:ident)*],)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub(crate) enum Op { $($(#[$doc])* $op),* }

        impl Op {
            pub(crate) fn effect(self) -> Effect {
                match self { $(Op::$op => Effect::$effect),* }
            }

            pub(crate) fn operands(self) -> &'static [Operand] {
                match self { $(Op::$op => &[$(Operand::$operand),*]),* }
            }
        }
    };
}

ops! {
    Move: Write [B],
    /// Then also copies register `x` to register `c`.
    MoveTwo: Write [B X],
    LoadInt: Write [SmallX],
    LoadImmediate: Write [Immediate],
    LoadConstant: Write [Constant],
    LoadUnassigned: Write [],
    /// Of global `x`.
    LoadGlobal: Write [],
    SetGlobal: Store [A],
    /// Of element `x` of the closure.
    LoadFree: Write [Own],
    SetFree: Store [A B],
    Box: Write [B],
    Unbox: Write [B],
    SetBox: Store [A B],
    Closure: Write [Recipe],
    Record: Write [Recipe],
    Vector: Write [Recipe],
    Values: Write [Recipe],
    List: Write [Recipe],

    Jump: Jump [],
    /// A jump that may go backwards, or to another procedure. It first copies `b` to `a`.
    Loop: Jump [B],
    /// Of the procedure in register `x`, with `b` arguments.
    Call: Call [X],
    /// Of the code at `x`, which needs no closure. Register `b` is the first argument.
    CallKnown: Call [],
    /// Of the code at `x`, with the closure in register `b`.
    CallClosure: Call [B],
    /// With `b` arguments, which are in place.
    TailCall: Leave [A],
    Return: Leave [A],
    /// A clause with `b` parameters.
    Enter: Enter [],
    /// A clause with `b` parameters and one for the rest.
    EnterRest: Enter [],
    /// Calls primitive `x` with all the arguments.
    EnterPrimitive: Write [],
    WrongArity: Leave [],
    /// Calls primitive `x`.
    Primitive: Write [Range],
    /// The same, for one that does not allocate.
    Query: Write [Range],
    /// Tail-calls a procedure with the items of a list.
    Apply: Leave [A B],
    /// Moves the callers' frames to the heap, and gives them.
    Capture: Write [],
    /// Returns a value to frames that were captured.
    Throw: Leave [A B],
    /// Returns a value to the innermost frame on the heap, or ends the program.
    Underflow: Leave [A],

    IfTrue: Branch [A],
    IfEq: Branch [A B],
    IfEqInt: Branch [A SmallC],
    IfEqImmediate: Branch [A Immediate],
    IfEqConstant: Branch [A Constant],
    IfEqv: Branch [A B],
    IfEqual: Branch [A B],
    IfNull: Branch [A],
    IfPair: Branch [A],
    IfSymbol: Branch [A],
    IfVector: Branch [A],
    IfString: Branch [A],
    IfChar: Branch [A],
    IfNumber: Branch [A],
    IfRecord: Branch [A SmallC],
    IfSame: Branch [A B],
    IfLess: Branch [A B],
    IfGreater: Branch [A B],
    IfAtMost: Branch [A B],
    IfAtLeast: Branch [A B],
    IfSameInt: Branch [A SmallC],
    IfLessInt: Branch [A SmallC],
    IfGreaterInt: Branch [A SmallC],
    IfAtMostInt: Branch [A SmallC],
    IfAtLeastInt: Branch [A SmallC],
    IfZero: Branch [A],
    IfPositive: Branch [A],
    IfNegative: Branch [A],
    IfEven: Branch [A],
    IfOdd: Branch [A],
    IfSameChar: Branch [A B],
    IfSameCharImmediate: Branch [A Immediate],

    Cons: Write [B C],
    Car: Write [B],
    Cdr: Write [B],
    Caar: Write [B],
    Cadr: Write [B],
    Cdar: Write [B],
    Cddr: Write [B],
    Caddr: Write [B],
    /// Any other composition of `car` and `cdr`, whose path is in `x`.
    Cxr: Write [B],
    Append: Write [B C],
    Reverse: Write [B],
    SetCar: Store [A B],
    SetCdr: Store [A B],
    Add: Write [B C],
    AddInt: Write [B SmallC],
    Subtract: Write [B C],
    SubtractInt: Write [B SmallC],
    Multiply: Write [B C],
    MultiplyInt: Write [B SmallC],
    Divide: Write [B C],
    Negate: Write [B],
    Max: Write [B C],
    Min: Write [B C],
    Abs: Write [B],
    Sqrt: Write [B],
    Sin: Write [B],
    Cos: Write [B],
    Floor: Write [B],
    Round: Write [B],
    Exact: Write [B],
    Inexact: Write [B],
    Quotient: Write [B C],
    Remainder: Write [B C],
    Modulo: Write [B C],
    MakeVector: Write [B C],
    VectorLength: Write [B],
    VectorRef: Write [B C],
    VectorRefInt: Write [B SmallC],
    VectorSet: Store [A B C],
    VectorSetInt: Store [A SmallC B],
    StringLength: Write [B],
    StringRef: Write [B C],
    StringSet: Store [A B C],
    BytesRef: Write [B C],
    BytesSet: Store [A B C],
    CharToInteger: Write [B],
    RecordRef: Write [B SmallX SmallC],
    RecordSet: Store [A B SmallX SmallC],
    ValuesRef: Write [B SmallX SmallC],
}

impl Op {
    /// Whether it works on the arguments of a call that has not been matched to a clause.
    pub(crate) fn is_entry(self) -> bool {
        matches!(self, Op::Enter | Op::EnterRest | Op::EnterPrimitive | Op::WrongArity)
    }
}

/// What a new object is made of.
#[derive(Debug)]
pub(crate) struct Recipe {
    /// A closure's address, or a record's tag.
    pub(crate) head: u32,
    pub(crate) registers: Box<[Register]>,
}

/// What is known of an instruction, for when it leaves the fast path.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) site: Site,
    /// The primitive that it stands for.
    pub(crate) primitive: Option<&'static Primitive>,
    /// The variable that it reads, or the procedure that it enters.
    pub(crate) name: Option<Name>,
    /// How many registers its procedure uses.
    pub(crate) frame_size: Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Datum(Datum),
    /// A procedure that has no free variables.
    Procedure(Address),
}

/// A compiled program.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) origins: Vec<Origin>,
    /// The registers whose values may be used, at each instruction.
    pub(crate) live: Vec<LiveSet>,
    pub(crate) recipes: Vec<Recipe>,
    pub(crate) constants: Vec<Constant>,
    pub(crate) primitives: Vec<&'static Primitive>,
    pub(crate) record_types: Vec<RecordType>,
    pub(crate) globals: usize,
    /// The bodies of the program and of `raise`.
    pub(crate) start: Address,
    pub(crate) raise: Address,
}

/// The stack starts with a small frame of its own. Its call, at address 0, is what the bottom frame
/// returns to, and an [`Op::Underflow`] follows it.
pub(crate) mod base {
    use super::Register;

    /// Holds the frames that are on the heap.
    pub(crate) const LINK: Register = 1;
    pub(crate) const RESULT: Register = 2;
    pub(crate) const SIZE: Register = 3;
}

impl Code {
    /// Calls `visit` on each register that the table lists among the operands of `instruction`.
    pub(crate) fn registers_read(
        &self,
        instruction: &Instruction,
        mut visit: impl FnMut(Register),
    ) {
        let &Instruction { op, a, b, c, x, .. } = instruction;
        for operand in op.operands() {
            match operand {
                Operand::A => visit(a),
                Operand::B => visit(b),
                Operand::C => visit(c),
                Operand::X => visit(x as Register),
                Operand::Own => visit(CLOSURE),
                Operand::Range => (b..b + c).for_each(&mut visit),
                Operand::Recipe => {
                    self.recipes[x as usize].registers.iter().copied().for_each(&mut visit)
                }
                Operand::SmallC | Operand::SmallX | Operand::Immediate | Operand::Constant => {}
            }
        }
    }
}
