//! ropes on `gc-arena`. A step is one edit.

use gc_arena::{Collect, Gc, Mutation, Rootable};

use super::heap::{Heap, gc_bytes};
use crate::workload::{Checksum, Finished, Job};

const DEPTH: u32 = 17;
const VERSIONS: usize = 20_000;

type Shared<'gc> = Gc<'gc, Rope<'gc>>;

#[derive(Collect)]
#[collect(no_drop)]
enum Rope<'gc> {
    Text(Box<[u8]>),
    Joined { length: u32, left: Shared<'gc>, right: Shared<'gc> },
}

impl Rope<'_> {
    fn length(&self) -> u32 {
        match self {
            Rope::Text(text) => text.len() as u32,
            Rope::Joined { length, .. } => *length,
        }
    }
}

#[derive(Collect)]
#[collect(no_drop)]
struct Editor<'gc> {
    rope: Shared<'gc>,
    undo: Vec<Option<Shared<'gc>>>,
}

fn text<'gc>(mc: &Mutation<'gc>, length: u32, letter: u8) -> Shared<'gc> {
    Gc::new(mc, Rope::Text(vec![letter; length as usize].into()))
}

fn join<'gc>(mc: &Mutation<'gc>, left: Shared<'gc>, right: Shared<'gc>) -> Shared<'gc> {
    Gc::new(mc, Rope::Joined { length: left.length() + right.length(), left, right })
}

fn full_rope<'gc>(mc: &Mutation<'gc>, depth: u32) -> Shared<'gc> {
    if depth == 0 {
        return text(mc, 40, 1);
    }
    join(mc, full_rope(mc, depth - 1), full_rope(mc, depth - 1))
}

fn edit<'gc>(mc: &Mutation<'gc>, rope: Shared<'gc>, at: u32, length: u32) -> Shared<'gc> {
    match *rope {
        Rope::Text(ref old) => text(mc, length, old[at as usize].wrapping_add(1)),
        Rope::Joined { left, right, .. } => match at.checked_sub(left.length()) {
            None => join(mc, edit(mc, left, at, length), right),
            Some(at) => join(mc, left, edit(mc, right, at, length)),
        },
    }
}

pub fn run(Job { size, mut random, heap_bytes }: Job) -> Finished {
    let mut sum = Checksum::default();
    let mut heap = Heap::<Rootable![Editor<'_>]>::new(heap_bytes / gc_bytes::<Rope>(), |mc| {
        Editor { rope: full_rope(mc, DEPTH), undo: vec![None; VERSIONS] }
    });
    let mut cursor = 0;
    for step in 0..size {
        cursor = if step % 64 == 0 { random.draw() } else { cursor + random.draw() % 30 };
        heap.step(|mc, Editor { rope, undo }| {
            *rope = edit(mc, *rope, cursor % rope.length(), 8 + random.draw() % 65);
            undo[step as usize % VERSIONS] = Some(*rope);
            sum.fold(rope.length());
        });
    }
    heap.finish(sum)
}
