//! Keeps the latest messages of a stream in a ring.

use gclab::{Array, ByteSize, Bytes, Mutator, Nil, OutOfMemory};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "message-window",
    summary: "a large array, first in first out",
    size_means: "messages in the window",
    sizes: 1..=4_000_000,
    default_size: 200_000,
    small_size: 500,
    benchmark_heap: ByteSize::mib(600),
    program: Body::Plain(|m, size, random| run(m, size, random, || ())),
};

pub(crate) fn run(
    m: &mut Mutator,
    size: u32,
    mut random: Random,
    mut next_step: impl FnMut(),
) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let window = Array::<Option<Bytes>>::new(m, size as usize, Nil)?.root();
    for i in 0..25 * size {
        next_step();
        let (s, slot) = (m.scope()?, (i % size) as usize);
        if let Some(old) = window.get(s).get(slot) {
            sum.fold(old.get(1023));
        }
        window.get(s).set(slot, Bytes::new_in(s, 1024, random.draw() as u8)?);
    }
    Ok(sum)
}
