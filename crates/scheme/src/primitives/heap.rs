//! The `(gclab)` library: the collector, its figures, and weak references.

use gclab::{Any, Feature, Gc, Unsupported, Weak};

use super::numbers::compute;
use super::{Args, Primitive, general, query};
use crate::data::*;
use crate::number::Number;
use crate::vm::{Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    general("collect", 0..=0, |vm| {
        vm.m.collect();
        vm.answer(UNSPECIFIED)
    }),
    general("collect-young", 0..=0, |vm| {
        vm.m.collect_young();
        vm.answer(UNSPECIFIED)
    }),
    general("dump-performance-information", 0..=0, |vm| {
        let dump = format!("{}\n", vm.m.heap().snapshot().to_string().trim_end());
        vm.ports.write_to_errors(vm.m, dump.as_bytes())?;
        vm.answer(UNSPECIFIED)
    }),
    general("reset-performance-information", 0..=0, |vm| {
        vm.settings.reset.map_or_else(|| vm.m.heap().reset(), |reset| reset());
        vm.answer(UNSPECIFIED)
    }),
    general("gc-statistics", 0..=0, statistics),
    general("run-size", 1..=1, |vm| match vm.settings.size {
        Some(size) => compute(vm, |_| Ok(Number::Small(size.into()))),
        None => vm.answer(vm.slot(0)),
    }),
    general("run-seed", 0..=0, |vm| {
        Ok(new_number(vm.m, &dashu_int::IBig::from(vm.settings.seed).into())?)
    }),
    general("make-weak-box", 1..=1, make_weak_box),
    query("weak-box?", 1..=1, |a| a.is::<WeakBox>()),
    query("weak-box-value", 1..=2, |a| match a.object::<WeakBox>(0)?.weak().target() {
        None if a.len() == 1 => a.truth(false),
        target => Ok(target.unwrap_or_else(|| a.get(1))),
    }),
    general("make-ephemeron", 2..=2, make_ephemeron),
    query("ephemeron?", 1..=1, |a| a.is::<Ephemeron>()),
    query("ephemeron-broken?", 1..=1, |a| a.truth(entry(a)?.is_cleared())),
    query("ephemeron-key", 1..=1, |a| entry(a)?.key().map_or(a.truth(false), Ok)),
    query("ephemeron-value", 1..=1, |a| entry(a)?.value().map_or(a.truth(false), Ok)),
];

fn statistics(vm: &mut Vm) -> Outcome<Kept> {
    let figures = vm.m.heap().snapshot();
    let entries = [
        ("collections", figures.collections),
        ("pause-microseconds", figures.pauses.total.as_micros() as u64),
        ("allocated-objects", figures.allocated_objects),
        ("allocated-bytes", figures.allocated.bytes()),
        ("used-bytes", figures.used.bytes()),
    ];
    let list = ListBuilder::new(vm.m);
    for (name, figure) in entries.into_iter().rev() {
        let (name, figure) =
            (vm.symbols.intern(vm.m, name)?, new_number(vm.m, &Number::Small(figure as i64))?);
        let entry = cons(vm.m, &name, &figure)?;
        list.push_front(vm.m, &entry)?;
    }
    Ok(list.0)
}

fn check_support(vm: &Vm) -> Outcome<()> {
    Unsupported::check(&vm.m.heap().collector(), Feature::WeakReferences)
        .map_err(|lack| Fault::error(lack.to_string()))
}

fn make_weak_box(vm: &mut Vm) -> Outcome<Kept> {
    check_support(vm)?;
    let weak = Weak::<Any>::new(vm.m, vm.slot(0))?.root();
    Ok(WeakBox::new(vm.m, &weak)?.as_value().root())
}

fn make_ephemeron(vm: &mut Vm) -> Outcome<Kept> {
    check_support(vm)?;
    let entry = gclab::Ephemeron::<Any, Any>::new(vm.m, vm.slot(0), vm.slot(1))?.root();
    Ok(Ephemeron::new(vm.m, &entry)?.as_value().root())
}

fn entry(args: Args) -> Outcome<Gc<gclab::Ephemeron<Any, Any>>> {
    Ok(args.object::<Ephemeron>(0)?.entry())
}
