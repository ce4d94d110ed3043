//! binary-trees on `bumpalo`: the same allocations with no collector. The program knows when each
//! tree dies, and resets its arena then.

use std::process::Command;

use anyhow::Result;
use bumpalo::Bump;
use clap::Args;

use crate::job::Job;
use crate::{child, process};

pub const WORKLOAD: &str = "binary-trees";

#[derive(Args)]
pub struct Options {
    size: u32,
    repeats: u32,
}

pub fn command(job: &Job, repeats: u32) -> Result<Command> {
    let mut command = process::this_program("floor")?;
    command.args([job.size.to_string(), repeats.to_string()]);
    Ok(command)
}

pub fn run(options: &Options) -> Result<()> {
    let (mut lasting, mut passing) = (Bump::new(), Bump::new());
    for _ in 0..options.repeats {
        println!(
            "{}",
            child::timed(|| Ok(binary_trees(&mut lasting, &mut passing, options.size)))?
        );
    }
    Ok(())
}

struct Tree<'a> {
    left: Option<&'a Tree<'a>>,
    right: Option<&'a Tree<'a>>,
}

fn build(arena: &Bump, depth: u32) -> &Tree<'_> {
    if depth == 0 {
        return arena.alloc(Tree { left: None, right: None });
    }
    arena.alloc(Tree { left: Some(build(arena, depth - 1)), right: Some(build(arena, depth - 1)) })
}

fn count(tree: &Tree) -> u64 {
    let Some(left) = tree.left else { return 1 };
    1 + count(left) + count(tree.right.expect("a tree has two subtrees or none"))
}

fn binary_trees(lasting: &mut Bump, passing: &mut Bump, size: u32) -> u64 {
    let fold = |sum: u64, value| sum.wrapping_mul(31).wrapping_add(value);
    let mut build_and_count = |depth| {
        passing.reset();
        count(build(passing, depth))
    };
    let mut sum = build_and_count(size + 1);
    lasting.reset();
    let kept = build(lasting, size);
    for depth in (4..=size).step_by(4) {
        sum = fold(sum, (0..1u64 << (size - depth + 4)).map(|_| build_and_count(depth)).sum());
    }
    fold(sum, count(kept))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_does_the_work_of_the_definition() {
        assert_eq!(binary_trees(&mut Bump::new(), &mut Bump::new(), 10), 0x0926_77e0);
    }
}
