//! The common case of every instruction. A `?` that fails sends it to the slow path.
#![expect(non_snake_case, reason = "a profile shows each handler under its instruction's name")]

use gclab::{Frame, Int, Nil, Value};

use super::actions::*;
use super::arithmetic::{self as math, Operator};
use super::fast::{Cpu, Handler, Machine, Step, Stop, slow};
use crate::bytecode::{ARGUMENTS, CLOSURE, Op};
use crate::data::{self, *};
use crate::number::Division;

/// Defines a handler. If `$body` gives `$result` it ends with `$then`, and if not with `$other`.
macro_rules! handler {
    ($name:ident $(<$flag:ident>)?, |$c:ident| $body:expr, $result:pat, $type:ty => $then:expr, else $other:expr) => {
        #[inline(never)]
        fn $name<'m, $(const $flag: bool)?>(frame: Frame<'m>, here: &'m [Step], machine: &mut Machine<'m>) -> Stop {
            #[inline(always)]
            fn body($c: &mut Cpu) -> Option<$type> {
                let result = $body;
                Some(result)
            }
            let [i, _, ..] = here else { return slow(frame, here, machine) };
            let mut $c = Cpu { frame, i, here, machine };
            match body(&mut $c) {
                Some($result) => $then,
                None => $c.pass_to($other),
            }
        }
    };
}

macro_rules! step {
    ($name:ident, |$c:ident| $effect:expr) => {
        step!($name, |$c| $effect, slow);
    };
    ($name:ident, |$c:ident| $effect:expr, $other:ident) => {
        handler!($name, |$c| $effect, (), () => $c.next(), else $other);
    };
}

macro_rules! branch {
    ($name:ident, |$c:ident| $test:expr $(, $other:ident)?) => {
        handler!($name<FLAG>, |$c| $test, truth, bool => {
            let target = $c.i.x as usize;
            if truth == FLAG { $c.jump(target) } else { $c.next() }
        }, else [$($other::<FLAG>,)? slow][0]);
    };
}

macro_rules! handlers {
    (
        |$c:ident|
        steps { $($step:ident => $effect:expr $(, else $other_step:ident)?;)* }
        branches { $($branch:ident => $test:expr $(, else $other_branch:ident)?;)* }
        jumps { $($jump:ident => $address:expr;)* }
        slow { $($slow:ident)* }
    ) => {
        $(step!($step, |$c| $effect $(, $other_step)?);)*
        $(branch!($branch, |$c| $test $(, $other_branch)?);)*
        $(handler!($jump, |$c| $address, address, usize => $c.jump(address), else slow);)*

        /// The handler for an instruction. A branch is taken if its test gives `flag`.
        pub(super) fn handler(op: Op, flag: bool) -> Handler {
            match op {
                $(Op::$step => $step,)*
                $(Op::$branch => if flag { $branch::<true> } else { $branch::<false> },)*
                $(Op::$jump => $jump,)*
                $(Op::$slow)|* => slow,
            }
        }
    };
}

// Arithmetic is on small integers first. These are behind it, so that it needs few registers.
step!(AddReals, |c| c.put(math::on_flonums(Operator::Add, c.b(), c.c())?), Mixed);
step!(SubtractReals, |c| c.put(math::on_flonums(Operator::Subtract, c.b(), c.c())?), Mixed);
step!(MultiplyReals, |c| c.put(math::on_flonums(Operator::Multiply, c.b(), c.c())?), Mixed);
step!(Mixed, |c| c.put(mixed(c)?));
branch!(IfReals, |c| compare_reals(c, c.b())?);
branch!(IfRealAndInt, |c| compare_reals(c, Value::new(c.m(), c.i.int))?);
branch!(IfRealAndZero, |c| compare_reals(c, Value::new(c.m(), Int::from(0)))?);

handlers! {
    |c|
    steps {
        Move => c.put(c.b());
        MoveTwo => { c.put(c.b()); c.frame.set(c.i.c, c.x()) };
        LoadInt => c.put(c.i.int);
        LoadImmediate => c.put(c.i.immediate);
        LoadConstant => c.put(constant(c)?);
        LoadUnassigned => c.put(Nil);
        LoadGlobal => c.put(assigned(c.machine.globals.get(c.i.x as usize)?)?);
        SetGlobal => c.machine.globals.set(c.i.x as usize, c.a())?;
        LoadFree => c.put(c.frame.get(CLOSURE).cast::<data::Closure>()?.try_get(c.i.x as usize)?);
        SetFree => c.a().cast::<data::Closure>()?.try_set(c.i.x as usize, c.b())?;
        Box => c.put(Cell::try_new(c.m(), c.b())?);
        Unbox => c.put(assigned(c.b().cast::<Cell>()?.content())?);
        SetBox => c.a().cast::<Cell>()?.set_content(c.b());
        Closure => build::<ClosureKind, 1>(c)?;
        Record => build::<RecordKind, 1>(c)?;
        Vector => build::<VectorKind, 0>(c)?;
        Values => build::<ValuesKind, 0>(c)?;
        List => c.put(list(c, c.machine.code.recipes.get(c.i.x as usize)?.registers.iter().copied())?);
        Query => c.put(query(c)?);

        Cons => c.put(Pair::try_new(c.m(), c.b(), c.c())?);
        Car => c.put(pair(c.b())?.car());
        Cdr => c.put(pair(c.b())?.cdr());
        Caar => c.put(pair(pair(c.b())?.car())?.car());
        Cadr => c.put(pair(pair(c.b())?.cdr())?.car());
        Cdar => c.put(pair(pair(c.b())?.car())?.cdr());
        Cddr => c.put(pair(pair(c.b())?.cdr())?.cdr());
        Caddr => c.put(pair(pair(pair(c.b())?.cdr())?.cdr())?.car());
        Cxr => c.put(follow(c.b(), c.i.x)?);
        Append => c.put(append(c.b(), c.c())?);
        Reverse => c.put(reverse(c.b())?);
        SetCar => pair(c.a())?.set_car(c.b());
        SetCdr => pair(c.a())?.set_cdr(c.b());
        Add => c.put(c.b().to_int()?.checked_add(c.c().to_int()?)?), else AddReals;
        Subtract => c.put(c.b().to_int()?.checked_sub(c.c().to_int()?)?), else SubtractReals;
        Multiply => c.put(c.b().to_int()?.checked_mul(c.c().to_int()?)?), else MultiplyReals;
        Divide => c.put(math::on_flonums(Operator::Divide, c.b(), c.c())?), else Mixed;
        AddInt => c.put(c.b().to_int()?.checked_add(c.i.int)?), else Mixed;
        SubtractInt => c.put(c.b().to_int()?.checked_sub(c.i.int)?), else Mixed;
        MultiplyInt => c.put(c.b().to_int()?.checked_mul(c.i.int)?), else Mixed;
        Negate => c.put(Int::from(0).checked_sub(c.b().to_int()?)?), else Mixed;
        Quotient => c.put(math::divide_ints(Division::Quotient, c.b(), c.c())?), else Mixed;
        Remainder => c.put(math::divide_ints(Division::Remainder, c.b(), c.c())?), else Mixed;
        Modulo => c.put(math::divide_ints(Division::Modulo, c.b(), c.c())?), else Mixed;
        Max => c.put(c.b().to_int()?.max(c.c().to_int()?));
        Min => c.put(c.b().to_int()?.min(c.c().to_int()?));
        Abs => c.put(math::abs(c.b())?);
        Sqrt => c.put(math::function(c.b(), f64::sqrt)?);
        Sin => c.put(math::function(c.b(), f64::sin)?);
        Cos => c.put(math::function(c.b(), f64::cos)?);
        Floor => c.put(math::function(c.b(), f64::floor)?);
        Round => c.put(math::function(c.b(), f64::round_ties_even)?);
        Exact => c.put(math::exact(c.b())?);
        Inexact => c.put(Flonum::try_new(c.m(), math::nearest(c.b())?)?);
        MakeVector => c.put(data::Vector::try_from_fn(c.m(), index(c.b()).filter(|&it| it <= SHORT)?, |_| c.c())?);
        VectorLength => c.put(count(vector(c.b())?.len()));
        VectorRef => c.put(vector(c.b())?.try_get(index(c.c())?)?);
        VectorRefInt => c.put(vector(c.b())?.try_get(c.i.int.get() as usize)?);
        VectorSet => vector(c.a())?.try_set(index(c.b())?, c.c())?;
        VectorSetInt => vector(c.a())?.try_set(c.i.int.get() as usize, c.b())?;
        StringLength => c.put(count(Text::of(c.b())?.len()));
        StringRef => c.put(character(Text::of(c.b())?.code(index(c.c())?)?));
        StringSet => narrow(c.a())?.try_set(index(c.b())?, u8::try_from(code_of(c.c())?).ok()?)?;
        BytesRef => c.put(count(c.b().cast::<Bytevector>()?.try_get(index(c.c())?)?.into()));
        BytesSet => c.a().cast::<Bytevector>()?.try_set(index(c.b())?, u8::try_from(index(c.c())?).ok()?)?;
        CharToInteger => c.put(count(code_of(c.b())? as usize));
        RecordRef => c.put(record(c.b(), c.i.int)?.try_get(c.i.c.into())?);
        RecordSet => record(c.a(), c.i.int)?.try_set(c.i.c.into(), c.b())?;
        ValuesRef => c.put(c.b().cast::<data::Values>().filter(|it| it.len() == c.i.x as usize)?.try_get(c.i.c.into())?);
    }
    branches {
        IfTrue => !c.a().is(FALSE);
        IfEq => c.a().is(c.b());
        IfEqInt => c.a().is(c.i.int);
        IfEqImmediate => c.a().is(c.i.immediate);
        IfEqConstant => c.a().is(constant(c)?);
        IfEqv => eqv(c.a(), c.b());
        IfEqual => equal(c.a(), c.b());
        IfNull => c.a().is(NULL);
        IfPair => pair(c.a()).is_some();
        IfSymbol => c.a().cast::<Symbol>().is_some();
        IfVector => vector(c.a()).is_some();
        IfString => c.a().cast::<Str>().is_some();
        IfChar => code_of(c.a()).is_some();
        IfNumber => is_number(c.a());
        IfRecord => record(c.a(), c.i.int).is_some();
        IfSame => c.a().to_int()? == c.b().to_int()?, else IfReals;
        IfLess => c.a().to_int()? < c.b().to_int()?, else IfReals;
        IfGreater => c.a().to_int()? > c.b().to_int()?, else IfReals;
        IfAtMost => c.a().to_int()? <= c.b().to_int()?, else IfReals;
        IfAtLeast => c.a().to_int()? >= c.b().to_int()?, else IfReals;
        IfSameInt => c.a().to_int()? == c.i.int, else IfRealAndInt;
        IfLessInt => c.a().to_int()? < c.i.int, else IfRealAndInt;
        IfGreaterInt => c.a().to_int()? > c.i.int, else IfRealAndInt;
        IfAtMostInt => c.a().to_int()? <= c.i.int, else IfRealAndInt;
        IfAtLeastInt => c.a().to_int()? >= c.i.int, else IfRealAndInt;
        IfZero => c.a().to_int()? == Int::from(0), else IfRealAndZero;
        IfPositive => c.a().to_int()? > Int::from(0), else IfRealAndZero;
        IfNegative => c.a().to_int()? < Int::from(0), else IfRealAndZero;
        IfEven => small_of(c.a())? & 1 == 0;
        IfOdd => small_of(c.a())? & 1 == 1;
        IfSameChar => code_of(c.a())? == code_of(c.b())?;
        IfSameCharImmediate => code_of(c.a())? == code_of(Value::new(c.m(), c.i.immediate))?;
    }
    jumps {
        Jump => c.i.x as usize;
        Loop => { c.put(c.b()); c.i.x as usize };
        Call => {
            let (closure, entry) = (c.x(), entry_of(c.x())?);
            push_frame(c, CLOSURE, closure)?;
            enter(c, entry)
        };
        CallKnown => push_frame(c, ARGUMENTS, c.b())?;
        CallClosure => push_frame(c, CLOSURE, c.b())?;
        TailCall => {
            let entry = entry_of(c.a())?;
            c.frame.set(CLOSURE, c.a());
            enter(c, entry)
        };
        Return => pop_frame(c)?;
        Enter => if c.machine.cursor.arguments == usize::from(c.i.b) { after(c.i) } else { c.i.x as usize };
        EnterRest => enter_rest(c)?;
    }
    slow { EnterPrimitive WrongArity Primitive Apply Capture Throw Underflow }
}
