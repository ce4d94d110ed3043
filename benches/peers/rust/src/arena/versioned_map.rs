//! versioned-map on `gc-arena`. A step is one update.

use std::cmp::Ordering;

use gc_arena::{Collect, Gc, Mutation, Rootable};

use super::heap::{Heap, gc_bytes};
use crate::workload::{Checksum, Finished, Job};

const VERSIONS: u32 = 8;

type Tree<'gc> = Option<Gc<'gc, Node<'gc>>>;

#[derive(Clone, Copy, Collect)]
#[collect(require_static)]
struct Entry {
    key: u32,
    value: u32,
}

#[derive(Collect)]
#[collect(no_drop)]
struct Node<'gc> {
    entry: Entry,
    height: u32,
    left: Tree<'gc>,
    right: Tree<'gc>,
}

#[derive(Collect, Default)]
#[collect(no_drop)]
struct History<'gc> {
    map: Tree<'gc>,
    versions: [Tree<'gc>; VERSIONS as usize],
}

fn height(tree: Tree) -> u32 {
    tree.map_or(0, |node| node.height)
}

fn split(tree: Tree) -> (Tree, Entry, Tree) {
    let node = tree.expect("the taller side is not empty");
    (node.left, node.entry, node.right)
}

fn join<'gc>(mc: &Mutation<'gc>, left: Tree<'gc>, entry: Entry, right: Tree<'gc>) -> Tree<'gc> {
    let height = 1 + height(left).max(height(right));
    Some(Gc::new(mc, Node { entry, height, left, right }))
}

/// Joins two trees whose heights differ by at most two.
fn balance<'gc>(mc: &Mutation<'gc>, left: Tree<'gc>, entry: Entry, right: Tree<'gc>) -> Tree<'gc> {
    let (left_height, right_height) = (height(left), height(right));
    if left_height > right_height + 1 {
        let (outer, child, inner) = split(left);
        if height(outer) >= height(inner) {
            return join(mc, outer, child, join(mc, inner, entry, right));
        }
        let (before, middle, after) = split(inner);
        return join(mc, join(mc, outer, child, before), middle, join(mc, after, entry, right));
    }
    if right_height > left_height + 1 {
        let (inner, child, outer) = split(right);
        if height(outer) >= height(inner) {
            return join(mc, join(mc, left, entry, inner), child, outer);
        }
        let (before, middle, after) = split(inner);
        return join(mc, join(mc, left, entry, before), middle, join(mc, after, child, outer));
    }
    join(mc, left, entry, right)
}

fn put<'gc>(mc: &Mutation<'gc>, tree: Tree<'gc>, entry: Entry) -> Tree<'gc> {
    let Some(node) = tree else { return join(mc, None, entry, None) };
    match entry.key.cmp(&node.entry.key) {
        Ordering::Less => balance(mc, put(mc, node.left, entry), node.entry, node.right),
        Ordering::Greater => balance(mc, node.left, node.entry, put(mc, node.right, entry)),
        Ordering::Equal => Some(Gc::new(mc, Node { entry, ..*node })),
    }
}

fn look_up(mut tree: Tree, key: u32) -> u32 {
    while let Some(node) = tree {
        match key.cmp(&node.entry.key) {
            Ordering::Less => tree = node.left,
            Ordering::Greater => tree = node.right,
            Ordering::Equal => return node.entry.value,
        }
    }
    0
}

pub fn run(Job { size, mut random, heap_bytes }: Job) -> Finished {
    let mut sum = Checksum::default();
    let capacity = heap_bytes / gc_bytes::<Node>();
    let mut heap = Heap::<Rootable![History<'_>]>::new(capacity, |_| History::default());
    let period = size / VERSIONS + 1;
    for step in 0..3 * size {
        heap.step(|mc, History { map, versions }| {
            *map = put(mc, *map, Entry { key: random.draw() % size, value: step });
            if step % period == 0 {
                versions[(step / period % VERSIONS) as usize] = *map;
            }
            if step % 4 == 0 {
                let version = versions[random.below(versions.len())];
                sum.fold(look_up(version, random.draw() % size));
            }
        });
    }
    sum.fold(heap.step(|_, history| height(history.map)));
    heap.finish(sum)
}
