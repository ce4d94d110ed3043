//! Builds and counts many complete binary trees, beside one that stays.
//!
//! A tree can be most of the heap, which is too much for a scope, so its parts are roots.

use gclab::{ByteSize, Gc, Mutator, Nil, OutOfMemory};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "binary-trees",
    summary: "allocation rate, tiny objects",
    size_means: "depth of the long-lived tree",
    sizes: 1..=26,
    default_size: 20,
    small_size: 10,
    benchmark_heap: ByteSize::mib(192),
    program: Body::Plain(run),
};

gclab::record! {
    struct Tree { left: Option<Tree>, right: Option<Tree> }
}

fn build(m: &mut Mutator, depth: u32) -> Result<Gc<'_, Tree>, OutOfMemory> {
    if depth == 0 {
        return Tree::new(m, Nil, Nil);
    }
    let left = build(m, depth - 1)?.root();
    let right = build(m, depth - 1)?.root();
    Tree::new(m, &left, &right)
}

fn count(tree: Gc<Tree>) -> u64 {
    let Some(left) = tree.left() else { return 1 };
    1 + count(left) + count(tree.right().expect("a tree has two subtrees or none"))
}

fn run(m: &mut Mutator, size: u32, _: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    sum.fold(count(build(m, size + 1)?));
    let kept = build(m, size)?.root();
    for depth in (4..=size).step_by(4) {
        let mut total = 0;
        for _ in 0..1u64 << (size - depth + 4) {
            total += count(build(m, depth)?);
        }
        sum.fold(total);
    }
    sum.fold(count(kept.get(m)));
    Ok(sum)
}
