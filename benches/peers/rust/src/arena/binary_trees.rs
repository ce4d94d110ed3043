//! binary-trees on `gc-arena`. A step builds one tree.

use gc_arena::{Collect, Gc, Mutation, Rootable};

use super::heap::{Heap, gc_bytes};
use crate::workload::{Checksum, Finished, Job};

#[derive(Collect)]
#[collect(no_drop)]
enum Tree<'gc> {
    Leaf,
    Branch(Gc<'gc, Tree<'gc>>, Gc<'gc, Tree<'gc>>),
}

fn build<'gc>(mc: &Mutation<'gc>, depth: u32) -> Gc<'gc, Tree<'gc>> {
    if depth == 0 {
        return Gc::new(mc, Tree::Leaf);
    }
    Gc::new(mc, Tree::Branch(build(mc, depth - 1), build(mc, depth - 1)))
}

fn count(tree: &Tree) -> u64 {
    match tree {
        Tree::Leaf => 1,
        Tree::Branch(left, right) => 1 + count(left) + count(right),
    }
}

pub fn run(Job { size, heap_bytes, .. }: Job) -> Finished {
    let mut sum = Checksum::default();
    let capacity = heap_bytes / gc_bytes::<Tree>();
    let mut heap = Heap::<Rootable![Option<Gc<'_, Tree<'_>>>]>::new(capacity, |_| None);
    sum.fold(heap.step(|mc, _| count(&build(mc, size + 1))));
    heap.step(|mc, kept| *kept = Some(build(mc, size)));
    for depth in (4..=size).step_by(4) {
        let mut total = 0;
        for _ in 0..1u64 << (size - depth + 4) {
            total += heap.step(|mc, _| count(&build(mc, depth)));
        }
        sum.fold(total);
    }
    sum.fold(heap.step(|_, kept| kept.as_deref().map_or(0, count)));
    heap.finish(sum)
}
