//! binary-trees on `Box`.

use crate::workload::{Checksum, Finished, Job};

enum Tree {
    Leaf,
    Branch(Box<Tree>, Box<Tree>),
}

fn build(depth: u32) -> Box<Tree> {
    Box::new(if depth == 0 { Tree::Leaf } else { Tree::Branch(build(depth - 1), build(depth - 1)) })
}

fn count(tree: &Tree) -> u64 {
    match tree {
        Tree::Leaf => 1,
        Tree::Branch(left, right) => 1 + count(left) + count(right),
    }
}

pub fn run(Job { size, .. }: Job) -> Finished {
    let mut sum = Checksum::default();
    sum.fold(count(&build(size + 1)));
    let kept = build(size);
    for depth in (4..=size).step_by(4) {
        sum.fold((0..1u64 << (size - depth + 4)).map(|_| count(&build(depth))).sum::<u64>());
    }
    sum.fold(count(&kept));
    Finished::new(sum, kept)
}
