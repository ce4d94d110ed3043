//! Fills vectors that double as they grow, and keeps each until another takes its place.
//!
//! Any push may need megabytes in one piece, which is too much for a scope, so the vector is a root.

use gclab::{Array, ByteSize, Gc, Mutator, Nil, OutOfMemory, Root};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "growing-vectors",
    summary: "short-lived arrays of 16 bytes to 2 MiB",
    size_means: "vectors in the table",
    sizes: 1..=20_000_000,
    default_size: 300_000,
    small_size: 500,
    benchmark_heap: ByteSize::mib(192),
    program: Body::Plain(run),
};

const MOST_DOUBLINGS: u32 = 17;

gclab::record! {
    struct Vector { length: u32, items: Option<Array<u32>> }
}

fn items(vector: Gc<'_, Vector>) -> Gc<'_, Array<u32>> {
    vector.items().expect("a vector is given its items when it is made")
}

fn push(m: &mut Mutator, vector: &Root<Vector>, item: u32) -> Result<(), OutOfMemory> {
    let length = vector.get(m).length() as usize;
    if length == items(vector.get(m)).len() {
        let doubled = Array::<u32>::new(m, 2 * length, 0)?;
        let vector = vector.get(doubled.mutator());
        items(vector).iter().enumerate().for_each(|(index, item)| doubled.set(index, item));
        vector.set_items(doubled);
    }
    let vector = vector.get(m);
    items(vector).set(length, item);
    vector.set_length(length as u32 + 1);
    Ok(())
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let table = Array::<Option<Vector>>::new(m, size as usize, Nil)?.root();
    for step in 0..8 * size {
        // Twice as long is half as likely, so each capacity takes a like share of the memory.
        let half = 2 << (random.draw() | 1 << MOST_DOUBLINGS).trailing_zeros();
        let length = half + 1 + random.draw() % half;
        let slot = random.below(size);
        let vector = Vector::new(m, 0, Nil)?.root();
        let first_items = Array::<u32>::new(m, 4, 0)?;
        vector.get(first_items.mutator()).set_items(first_items);
        for i in 0..length {
            push(m, &vector, step + i)?;
        }
        let table = table.get(m);
        if let Some(old) = table.get(slot) {
            sum.fold(old.length() + items(old).get(random.below(old.length())));
        }
        table.set(slot, &vector);
    }
    Ok(sum)
}
