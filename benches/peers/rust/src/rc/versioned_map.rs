//! versioned-map on `Rc`.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::workload::{Checksum, Finished, Job};

const VERSIONS: u32 = 8;

type Tree = Option<Rc<Node>>;

#[derive(Clone, Copy)]
struct Entry {
    key: u32,
    value: u32,
}

#[derive(Clone)]
struct Node {
    entry: Entry,
    height: u32,
    left: Tree,
    right: Tree,
}

fn height(tree: &Tree) -> u32 {
    tree.as_ref().map_or(0, |node| node.height)
}

/// A node that a rotation takes apart is usually new, so its children move and no count changes.
fn split(tree: Tree) -> (Tree, Entry, Tree) {
    let node = Rc::unwrap_or_clone(tree.expect("the taller side is not empty"));
    (node.left, node.entry, node.right)
}

fn join(left: Tree, entry: Entry, right: Tree) -> Tree {
    let height = 1 + height(&left).max(height(&right));
    Some(Rc::new(Node { entry, height, left, right }))
}

/// Joins two trees whose heights differ by at most two.
fn balance(left: Tree, entry: Entry, right: Tree) -> Tree {
    let (left_height, right_height) = (height(&left), height(&right));
    if left_height > right_height + 1 {
        let (outer, child, inner) = split(left);
        if height(&outer) >= height(&inner) {
            return join(outer, child, join(inner, entry, right));
        }
        let (before, middle, after) = split(inner);
        return join(join(outer, child, before), middle, join(after, entry, right));
    }
    if right_height > left_height + 1 {
        let (inner, child, outer) = split(right);
        if height(&outer) >= height(&inner) {
            return join(join(left, entry, inner), child, outer);
        }
        let (before, middle, after) = split(inner);
        return join(join(left, entry, before), middle, join(after, child, outer));
    }
    join(left, entry, right)
}

fn put(tree: &Tree, entry: Entry) -> Tree {
    let Some(node) = tree else { return join(None, entry, None) };
    match entry.key.cmp(&node.entry.key) {
        Ordering::Less => balance(put(&node.left, entry), node.entry, node.right.clone()),
        Ordering::Greater => balance(node.left.clone(), node.entry, put(&node.right, entry)),
        Ordering::Equal => Some(Rc::new(Node { entry, ..Node::clone(node) })),
    }
}

fn look_up(mut tree: &Tree, key: u32) -> u32 {
    while let Some(node) = tree {
        match key.cmp(&node.entry.key) {
            Ordering::Less => tree = &node.left,
            Ordering::Greater => tree = &node.right,
            Ordering::Equal => return node.entry.value,
        }
    }
    0
}

pub fn run(Job { size, mut random, .. }: Job) -> Finished {
    let mut sum = Checksum::default();
    let mut versions: [Tree; VERSIONS as usize] = Default::default();
    let mut map = None;
    let period = size / VERSIONS + 1;
    for step in 0..3 * size {
        map = put(&map, Entry { key: random.draw() % size, value: step });
        if step % period == 0 {
            versions[(step / period % VERSIONS) as usize] = map.clone();
        }
        if step % 4 == 0 {
            let version = &versions[random.below(versions.len())];
            sum.fold(look_up(version, random.draw() % size));
        }
    }
    sum.fold(height(&map));
    Finished::new(sum, (map, versions))
}
