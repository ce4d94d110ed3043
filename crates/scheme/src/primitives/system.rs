//! Files, time and the process.

use std::time::SystemTime;

use gclab::Int;

use super::lists::list_of;
use super::numbers::compute;
use super::strings::answer_string;
use super::{Primitive, general, query};
use crate::data::{FALSE, Kept, cons, new_string};
use crate::expand::FEATURES;
use crate::number::Number::{Real, Small};
use crate::vm::{ErrorKind, Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    query("file-exists?", 1..=1, |a| a.truth(std::path::Path::new(&a.string(0)?).exists())),
    query("delete-file", 1..=1, |a| {
        let path = a.string(0)?;
        let failure =
            |cause| Fault::of_kind(ErrorKind::File, format!("cannot delete {path}: {cause}"), None);
        a.done(std::fs::remove_file(&path).map_err(failure))
    }),
    general("command-line", 0..=0, |vm| {
        let words = std::iter::once(&vm.program.name).chain(vm.settings.arguments);
        list_from(vm, words, |vm, word| answer_string(vm, word))
    }),
    general("emergency-exit", 0..=1, |vm| {
        Err(Fault::exit(vm.args().or(0, 0, |a, _| Ok(status(a.get(0))))?))
    }),
    general("get-environment-variable", 1..=1, |vm| match std::env::var_os(vm.args().string(0)?) {
        Some(value) => answer_string(vm, &value.to_string_lossy()),
        None => vm.answer(FALSE),
    }),
    general("get-environment-variables", 0..=0, |vm| {
        list_from(vm, std::env::vars_os(), |vm, (name, value)| {
            let (name, value) = (
                new_string(vm.m, &name.to_string_lossy())?,
                new_string(vm.m, &value.to_string_lossy())?,
            );
            Ok(cons(vm.m, &name, &value)?)
        })
    }),
    general("current-second", 0..=0, |vm| {
        compute(vm, |_| {
            Ok(Real(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()))
        })
    }),
    general("current-jiffy", 0..=0, |vm| {
        let elapsed = vm.started.elapsed();
        compute(vm, |_| Ok(Small(elapsed.as_micros() as i64)))
    }),
    query("jiffies-per-second", 0..=0, |a| a.answer(const { Int::new(1_000_000).unwrap() })),
    general("features", 0..=0, |vm| {
        list_from(vm, FEATURES.iter(), |vm, name| Ok(vm.symbols.intern(vm.m, name)?))
    }),
];

/// The exit status that a value stands for.
fn status(value: gclab::Value) -> u8 {
    value.as_int().map_or(u8::from(value.is(FALSE)), |int| int as u8)
}

fn list_from<T>(
    vm: &mut Vm,
    items: impl Iterator<Item = T>,
    make: impl Fn(&mut Vm, T) -> Outcome<Kept>,
) -> Outcome<Kept> {
    let values = items.map(|item| make(vm, item)).collect::<Outcome<Vec<_>>>()?;
    list_of(vm.m, values.iter())
}
