//! Replaces random vertices of a random graph.

use gclab::{Array, ByteSize, Mutator, Nil, OutOfMemory};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "graph-churn",
    summary: "cycles, cache misses while tracing",
    size_means: "vertices in the table",
    sizes: 1..=50_000_000,
    default_size: 1_000_000,
    small_size: 5000,
    benchmark_heap: ByteSize::mib(216),
    program: Body::Plain(run),
};

gclab::record! {
    struct Vertex {
        value: u32,
        a: Option<Vertex>,
        b: Option<Vertex>,
        c: Option<Vertex>,
        d: Option<Vertex>,
    }
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let table = Array::<Option<Vertex>>::new(m, size as usize, Nil)?.root();
    for step in 0..10 * size {
        let slot = if step < size { step as usize } else { random.below(size) };
        let known = size.min(step + 1);
        let s = m.scope()?;
        let (vertex, table) = (Vertex::new_in(s, 0, Nil, Nil, Nil, Nil)?, table.get(s));
        if let Some(old) = table.get(slot) {
            sum.fold(old.value() + old.a().expect("every vertex has its edges").value());
            old.set_d(old);
            old.set_c(old);
            old.set_b(old);
            old.set_a(old);
        }
        vertex.set_value(random.draw());
        table.set(slot, vertex);
        vertex.set_a(table.get(random.below(known)));
        vertex.set_b(table.get(random.below(known)));
        vertex.set_c(table.get(random.below(known)));
        vertex.set_d(table.get(random.below(known)));
    }
    Ok(sum)
}
