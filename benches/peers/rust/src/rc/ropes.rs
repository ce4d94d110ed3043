//! ropes on `Rc`.

use std::rc::Rc;

use crate::workload::{Checksum, Finished, Job};

const DEPTH: u32 = 17;
const VERSIONS: usize = 20_000;

enum Rope {
    Text(Box<[u8]>),
    Joined { length: u32, left: Rc<Rope>, right: Rc<Rope> },
}

impl Rope {
    fn length(&self) -> u32 {
        match self {
            Rope::Text(text) => text.len() as u32,
            Rope::Joined { length, .. } => *length,
        }
    }
}

fn text(length: u32, letter: u8) -> Rc<Rope> {
    Rc::new(Rope::Text(vec![letter; length as usize].into()))
}

fn join(left: Rc<Rope>, right: Rc<Rope>) -> Rc<Rope> {
    Rc::new(Rope::Joined { length: left.length() + right.length(), left, right })
}

fn full_rope(depth: u32) -> Rc<Rope> {
    if depth == 0 { text(40, 1) } else { join(full_rope(depth - 1), full_rope(depth - 1)) }
}

fn edit(rope: &Rope, at: u32, length: u32) -> Rc<Rope> {
    match rope {
        Rope::Text(old) => text(length, old[at as usize].wrapping_add(1)),
        Rope::Joined { left, right, .. } => match at.checked_sub(left.length()) {
            None => join(edit(left, at, length), Rc::clone(right)),
            Some(at) => join(Rc::clone(left), edit(right, at, length)),
        },
    }
}

pub fn run(Job { size, mut random, .. }: Job) -> Finished {
    let mut sum = Checksum::default();
    let mut undo = vec![None; VERSIONS];
    let (mut rope, mut cursor) = (full_rope(DEPTH), 0);
    for step in 0..size {
        cursor = if step % 64 == 0 { random.draw() } else { cursor + random.draw() % 30 };
        rope = edit(&rope, cursor % rope.length(), 8 + random.draw() % 65);
        undo[step as usize % VERSIONS] = Some(Rc::clone(&rope));
        sum.fold(rope.length());
    }
    Finished::new(sum, (rope, undo))
}
