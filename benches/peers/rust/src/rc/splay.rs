//! splay on `Box`.

use crate::workload::{Checksum, Finished, Job, Random};

const PAYLOAD_DEPTH: u32 = 5;

enum Payload {
    Leaf { _numbers: Box<[i32; 10]>, text: Box<[u8; 24]> },
    Branch { first: Box<Payload>, _second: Box<Payload> },
}

impl Payload {
    fn new(depth: u32, key: u32) -> Box<Payload> {
        if depth > 0 {
            let (first, _second) = (Payload::new(depth - 1, key), Payload::new(depth - 1, key));
            return Box::new(Payload::Branch { first, _second });
        }
        let _numbers = Box::new(std::array::from_fn(|i| i as i32));
        let mut text = Box::new([0; 24]);
        text[0] = key as u8;
        Box::new(Payload::Leaf { _numbers, text })
    }

    fn first_letter(&self) -> u8 {
        match self {
            Payload::Leaf { text, .. } => text[0],
            Payload::Branch { first, .. } => first.first_letter(),
        }
    }
}

type Tree = Option<Box<Node>>;

struct Node {
    key: u32,
    payload: Box<Payload>,
    left: Tree,
    right: Tree,
}

/// Sleator and Tarjan's top-down splay. Gives the new root: the node with `key`, or the last one on
/// the way to it.
fn splay(tree: Tree, key: u32) -> Tree {
    let mut top = tree?;
    let (mut smaller, mut greater) = (None, None);
    let (mut after_smaller, mut before_greater) = (&mut smaller, &mut greater);
    while key != top.key {
        if key < top.key {
            if let Some(mut child) = top.left.take_if(|child| key < child.key) {
                top.left = child.right.take();
                child.right = Some(top);
                top = child;
            }
            let Some(next) = top.left.take() else { break };
            before_greater = &mut before_greater.insert(top).left;
            top = next;
        } else {
            if let Some(mut child) = top.right.take_if(|child| key > child.key) {
                top.right = child.left.take();
                child.left = Some(top);
                top = child;
            }
            let Some(next) = top.right.take() else { break };
            after_smaller = &mut after_smaller.insert(top).right;
            top = next;
        }
    }
    (*after_smaller, *before_greater) = (top.left.take(), top.right.take());
    (top.left, top.right) = (smaller, greater);
    Some(top)
}

/// Gives the new root, which has the fresh key.
fn insert_fresh(mut tree: Tree, random: &mut Random) -> Box<Node> {
    let key = loop {
        let key = random.draw();
        tree = splay(tree, key);
        if tree.as_ref().is_none_or(|root| root.key != key) {
            break key;
        }
    };
    let (left, right) = match tree {
        Some(mut root) if key > root.key => {
            let right = root.right.take();
            (Some(root), right)
        }
        Some(mut root) => (root.left.take(), Some(root)),
        None => (None, None),
    };
    Box::new(Node { key, payload: Payload::new(PAYLOAD_DEPTH, key), left, right })
}

pub fn run(Job { size, mut random, .. }: Job) -> Finished {
    let mut sum = Checksum::default();
    let mut tree = None;
    for _ in 0..size {
        tree = Some(insert_fresh(tree, &mut random));
    }
    for _ in 0..20 * size {
        let root = insert_fresh(tree, &mut random);
        let smaller = std::iter::successors(root.left.as_deref(), |node| node.right.as_deref());
        let key = smaller.last().map_or(root.key, |node| node.key);
        let doomed = splay(Some(root), key).expect("the tree is not empty");
        sum.fold(key + u32::from(doomed.payload.first_letter()));
        tree = splay(doomed.left, key);
        match &mut tree {
            Some(root) => root.right = doomed.right,
            None => tree = doomed.right,
        }
    }
    Finished::new(sum, tree)
}
