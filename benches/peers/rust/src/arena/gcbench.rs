//! gcbench on `gc-arena`. A step builds one tree.

use gc_arena::barrier::unlock;
use gc_arena::{Collect, Gc, Lock, Mutation, Rootable};

use super::heap::{Heap, gc_bytes};
use crate::workload::{Checksum, Finished, Job};

type Tree<'gc> = Option<Gc<'gc, Node<'gc>>>;

#[derive(Collect)]
#[collect(no_drop)]
struct Node<'gc> {
    left: Lock<Tree<'gc>>,
    right: Lock<Tree<'gc>>,
    numbers: [i32; 2],
}

fn node<'gc>(mc: &Mutation<'gc>, left: Tree<'gc>, right: Tree<'gc>) -> Gc<'gc, Node<'gc>> {
    Gc::new(mc, Node { left: left.into(), right: right.into(), numbers: [0; 2] })
}

fn populate<'gc>(mc: &Mutation<'gc>, depth: u32, parent: Gc<'gc, Node<'gc>>) {
    if depth > 0 {
        let (left, right) = (node(mc, None, None), node(mc, None, None));
        let parent = Gc::write(mc, parent);
        unlock!(parent, Node, left).set(Some(left));
        unlock!(parent, Node, right).set(Some(right));
        populate(mc, depth - 1, left);
        populate(mc, depth - 1, right);
    }
}

fn top_down<'gc>(mc: &Mutation<'gc>, depth: u32) -> Tree<'gc> {
    let root = node(mc, None, None);
    populate(mc, depth, root);
    Some(root)
}

fn bottom_up<'gc>(mc: &Mutation<'gc>, depth: u32) -> Tree<'gc> {
    if depth == 0 {
        return Some(node(mc, None, None));
    }
    Some(node(mc, bottom_up(mc, depth - 1), bottom_up(mc, depth - 1)))
}

fn spine(tree: Tree) -> u64 {
    std::iter::successors(tree, |node| node.left.get()).count() as u64
}

fn nodes(tree: Tree) -> u64 {
    tree.map_or(0, |node| 1 + nodes(node.left.get()) + nodes(node.right.get()))
}

fn tree_size(depth: u32) -> u64 {
    (1 << (depth + 1)) - 1
}

pub fn run(Job { size, heap_bytes, .. }: Job) -> Finished {
    let mut sum = Checksum::default();
    let mut heap = Heap::<Rootable![Tree<'_>]>::new(heap_bytes / gc_bytes::<Node>(), |_| None);
    sum.fold(heap.step(|mc, _| spine(bottom_up(mc, size + 2))));
    heap.step(|mc, kept| *kept = top_down(mc, size));
    let mut array = vec![0.0; 500_000];
    for (i, element) in array[..250_000].iter_mut().enumerate() {
        *element = 1.0 / (i + 1) as f64;
    }
    for depth in (4..=size).step_by(2) {
        let (rounds, mut total) = (2 * tree_size(size + 2) / tree_size(depth), 0);
        for _ in 0..rounds {
            total += heap.step(|mc, _| spine(top_down(mc, depth)));
        }
        for _ in 0..rounds {
            total += heap.step(|mc, _| spine(bottom_up(mc, depth)));
        }
        sum.fold(total);
    }
    sum.fold(heap.step(|_, kept| nodes(*kept)));
    sum.fold((1.0 / array[1000]).round() as u64);
    heap.finish(sum)
}
