//! An editor's buffer, with 20,000 versions to undo.

use gclab::{Array, ByteSize, Bytes, Gc, Mutator, Nil, OutOfMemory, Scope};

use super::Made;
use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "ropes",
    summary: "an editor's buffer, with undo",
    size_means: "edits",
    sizes: 1..=1_000_000_000,
    default_size: 1_000_000,
    small_size: 200,
    benchmark_heap: ByteSize::mib(128),
    program: Body::Plain(run),
};

gclab::record! {
    enum Rope { Leaf { length: u32, text: Bytes }, Branch { length: u32, left: Rope, right: Rope } }
}

fn full_rope(s: &Scope, depth: u32) -> Made<'_, Rope> {
    match depth {
        0 => Rope::leaf_in(s, 40, Bytes::new_in(s, 40, 1)?),
        _ => Rope::branch_in(s, 40 << depth, full_rope(s, depth - 1)?, full_rope(s, depth - 1)?),
    }
}

fn edit<'s>(s: &'s Scope, rope: Gc<'s, Rope>, at: u32, len: u32) -> Made<'s, Rope> {
    let (left, right) = match rope.get() {
        Rope::Leaf { text, .. } => {
            let letter = text.get(at as usize).wrapping_add(1);
            return Rope::leaf_in(s, len, Bytes::new_in(s, len as usize, letter)?);
        }
        Rope::Branch { left, right, .. } if at < left.length() => (edit(s, left, at, len)?, right),
        Rope::Branch { left, right, .. } => (left, edit(s, right, at - left.length(), len)?),
    };
    Rope::branch_in(s, left.length() + right.length(), left, right)
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let undo = Array::<Option<Rope>>::new(m, 20_000, Nil)?.root();
    let (rope, mut cursor) = (full_rope(m.scope_for(ByteSize::mib(11))?, 17)?.root(), 0);
    for step in 0..size as usize {
        let s = m.scope()?;
        cursor = if step % 64 == 0 { random.draw() } else { cursor + random.draw() % 30 };
        rope.set(s, edit(s, rope.get(s), cursor % rope.get(s).length(), 8 + random.draw() % 65)?);
        undo.get(s).set(step % 20_000, &rope);
        sum.fold(rope.get(s).length());
    }
    Ok(sum)
}
