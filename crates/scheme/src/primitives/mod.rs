//! The standard procedures that are written in Rust. Those whose names start with `%` are only for
//! the library and the compiler.

mod args;
mod chars;
mod control;
mod heap;
mod input;
mod lists;
mod numbers;
mod output;
mod reals;
mod strings;
mod system;
mod vectors;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use gclab::Value;
use rustc_hash::FxHashMap;

pub(crate) use self::args::Args;
pub(crate) use self::lists::proper_length;
use crate::data::Kept;
use crate::vm::{Fault, Outcome, Vm};

/// As the most arguments: there is no limit.
const MANY: usize = usize::MAX;

pub(crate) struct Primitive {
    pub(crate) name: &'static str,
    arity: RangeInclusive<usize>,
    body: Body,
}

type Query = for<'m> fn(Args<'m>) -> Outcome<Value<'m>>;
type General = fn(&mut Vm) -> Outcome<Kept>;

enum Body {
    /// It does not allocate, and has no effect if it fails, so the fast path can call it.
    Query(Query),
    General(General),
    /// It is only an instruction, which works on the frame of the procedure that it is in.
    Control,
}

const fn query(name: &'static str, arity: RangeInclusive<usize>, body: Query) -> Primitive {
    Primitive { name, arity, body: Body::Query(body) }
}

const fn general(name: &'static str, arity: RangeInclusive<usize>, body: General) -> Primitive {
    Primitive { name, arity, body: Body::General(body) }
}

impl Primitive {
    pub(crate) fn all() -> impl Iterator<Item = &'static Primitive> {
        let tables = [
            chars::ALL,
            control::ALL,
            heap::ALL,
            input::ALL,
            lists::ALL,
            lists::CXRS,
            numbers::ALL,
            output::ALL,
            reals::ALL,
            strings::ALL,
            system::ALL,
            vectors::ALL,
        ];
        tables.into_iter().flatten()
    }

    pub(crate) fn named(name: &str) -> &'static Primitive {
        static BY_NAME: LazyLock<FxHashMap<&str, &Primitive>> =
            LazyLock::new(|| Primitive::all().map(|it| (it.name, it)).collect());
        BY_NAME[name]
    }

    pub(crate) fn accepts(&self, arguments: usize) -> bool {
        self.arity.contains(&arguments)
    }

    pub(crate) fn is_query(&self) -> bool {
        matches!(self.body, Body::Query(_))
    }

    pub(crate) fn is_control(&self) -> bool {
        matches!(self.body, Body::Control)
    }

    /// The result of a query, unless it fails. The number of arguments has been checked.
    #[inline(never)]
    pub(crate) fn ask<'m>(&self, args: Args<'m>) -> Option<Value<'m>> {
        if let Body::Query(query) = self.body { query(args).ok() } else { None }
    }

    #[inline]
    pub(crate) fn call(&self, vm: &mut Vm) -> Outcome<Kept> {
        if !self.accepts(vm.args().len()) {
            return Err(self.wrong_arity(vm.args().len()));
        }
        let result = match self.body {
            Body::Query(query) => query(vm.args()).map(Value::root),
            Body::General(general) => general(vm),
            Body::Control => unreachable!("{} is only an instruction", self.name),
        };
        result.map_err(|fault| fault.in_primitive(self.name))
    }

    #[cold]
    fn wrong_arity(&self, given: usize) -> Fault {
        let counts = match (*self.arity.start(), *self.arity.end()) {
            (least, MANY) => format!("{least} or more"),
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        Fault::arity(self.name, &counts, given)
    }
}

impl PartialEq for Primitive {
    fn eq(&self, other: &Primitive) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
