//! gcbench on `Box`.

use crate::workload::{Checksum, Finished, Job};

#[derive(Default)]
struct Node {
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
    _numbers: [i32; 2],
}

fn populate(depth: u32, node: &mut Node) {
    if depth > 0 {
        let (left, right) = (node.left.insert(Box::default()), node.right.insert(Box::default()));
        populate(depth - 1, left);
        populate(depth - 1, right);
    }
}

fn top_down(depth: u32) -> Box<Node> {
    let mut root = Box::default();
    populate(depth, &mut root);
    root
}

fn bottom_up(depth: u32) -> Box<Node> {
    if depth == 0 {
        return Box::default();
    }
    let (left, right) = (Some(bottom_up(depth - 1)), Some(bottom_up(depth - 1)));
    Box::new(Node { left, right, _numbers: [0; 2] })
}

fn spine(node: &Node) -> u64 {
    std::iter::successors(Some(node), |node| node.left.as_deref()).count() as u64
}

fn nodes(node: Option<&Node>) -> u64 {
    node.map_or(0, |node| 1 + nodes(node.left.as_deref()) + nodes(node.right.as_deref()))
}

fn tree_size(depth: u32) -> u64 {
    (1 << (depth + 1)) - 1
}

pub fn run(Job { size, .. }: Job) -> Finished {
    let mut sum = Checksum::default();
    sum.fold(spine(&bottom_up(size + 2)));
    let kept = top_down(size);
    let mut array = vec![0.0; 500_000];
    for (i, element) in array[..250_000].iter_mut().enumerate() {
        *element = 1.0 / (i + 1) as f64;
    }
    for depth in (4..=size).step_by(2) {
        let (rounds, mut total) = (2 * tree_size(size + 2) / tree_size(depth), 0);
        for _ in 0..rounds {
            total += spine(&top_down(depth));
        }
        for _ in 0..rounds {
            total += spine(&bottom_up(depth));
        }
        sum.fold(total);
    }
    sum.fold(nodes(Some(&kept)));
    sum.fold((1.0 / array[1000]).round() as u64);
    Finished::new(sum, (kept, array))
}
