//! Reverses one long list again and again, copying it each time.

use gclab::{ByteSize, Mutator, Nil, OutOfMemory, Root};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "long-list",
    summary: "one long chain, no parallelism",
    size_means: "cells in the list",
    sizes: 1..=300_000_000,
    default_size: 4_000_000,
    small_size: 10_000,
    benchmark_heap: ByteSize::mib(192),
    program: Body::Plain(run),
};

gclab::record! {
    struct Cell { value: u32, rest: Option<Cell> }
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let mut list: Root<Option<Cell>> = m.root(Nil);
    for _ in 0..size {
        let s = m.scope()?;
        list.set(s, Cell::new_in(s, random.draw(), &list)?);
    }
    for round in 0..20 {
        let reversed: Root<Option<Cell>> = m.root(Nil);
        while let Some(cell) = list.get(m) {
            let value = cell.value() ^ round;
            list.set(m, cell.rest());
            let s = m.scope()?;
            reversed.set(s, Cell::new_in(s, value, &reversed)?);
        }
        list = reversed;
    }
    for cell in std::iter::successors(list.get(m), |cell| cell.rest()) {
        sum.fold(cell.value());
    }
    Ok(sum)
}
