//! Builds trees from the top down and from the bottom up, after Ellis, Kovac and Boehm's GCBench.
//!
//! A tree can be most of the heap, which is too much for a scope, so its parts are roots.

use gclab::{Array, ByteSize, Gc, Mutator, Nil, OutOfMemory, Root};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "gcbench",
    summary: "top-down and bottom-up trees beside long-lived data",
    size_means: "depth of the long-lived tree",
    sizes: 1..=24,
    default_size: 20,
    small_size: 8,
    benchmark_heap: ByteSize::mib(576),
    program: Body::Plain(run),
};

gclab::record! {
    struct Node { left: Option<Node>, right: Option<Node>, i: i32, j: i32 }
}

fn leaf(m: &mut Mutator) -> Result<Gc<'_, Node>, OutOfMemory> {
    Node::new(m, Nil, Nil, 0, 0)
}

fn populate(m: &mut Mutator, depth: u32, node: &Root<Node>) -> Result<(), OutOfMemory> {
    if depth == 0 {
        return Ok(());
    }
    let left = leaf(m)?.root();
    node.get(m).set_left(&left);
    let right = leaf(m)?.root();
    node.get(m).set_right(&right);
    populate(m, depth - 1, &left)?;
    populate(m, depth - 1, &right)
}

fn make(m: &mut Mutator, depth: u32) -> Result<Gc<'_, Node>, OutOfMemory> {
    if depth == 0 {
        return leaf(m);
    }
    let left = make(m, depth - 1)?.root();
    let right = make(m, depth - 1)?.root();
    Node::new(m, &left, &right, 0, 0)
}

fn spine(node: Gc<Node>) -> u64 {
    std::iter::successors(Some(node), |node| node.left()).count() as u64
}

fn nodes(node: Option<Gc<Node>>) -> u64 {
    node.map_or(0, |node| 1 + nodes(node.left()) + nodes(node.right()))
}

fn tree_size(depth: u32) -> u64 {
    (1 << (depth + 1)) - 1
}

fn run(m: &mut Mutator, size: u32, _: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    sum.fold(spine(make(m, size + 2)?));
    let kept = leaf(m)?.root();
    populate(m, size, &kept)?;
    let array = Array::<f64>::new(m, 500_000, 0.0)?;
    for i in 0..250_000 {
        array.set(i, 1.0 / (i + 1) as f64);
    }
    let array = array.root();
    for depth in (4..=size).step_by(2) {
        let (rounds, mut total) = (2 * tree_size(size + 2) / tree_size(depth), 0);
        for _ in 0..rounds {
            let root = leaf(m)?.root();
            populate(m, depth, &root)?;
            total += spine(root.get(m));
        }
        for _ in 0..rounds {
            total += spine(make(m, depth)?);
        }
        sum.fold(total);
    }
    sum.fold(nodes(Some(kept.get(m))));
    sum.fold((1.0 / array.get(m).get(1000)).round() as u64);
    Ok(sum)
}
