//! A hash table of values of mixed sizes, which evicts the least recently used.

use gclab::{Array, ByteSize, Bytes, Gc, Mutator, Nil, OutOfMemory};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "lru-cache",
    summary: "mixed sizes, fragmentation",
    size_means: "entries in the cache",
    sizes: 1..=12_000_000,
    default_size: 250_000,
    small_size: 2000,
    benchmark_heap: ByteSize::mib(240),
    program: Body::Plain(run),
};

gclab::record! {
    struct Entry {
        key: u32,
        value: Option<Bytes>,
        chain: Option<Entry>,
        older: Option<Entry>,
        newer: Option<Entry>,
    }
}

type Buckets<'m> = Gc<'m, Array<Option<Entry>>>;

fn linked(neighbour: Option<Gc<Entry>>) -> Gc<Entry> {
    neighbour.expect("an entry in the cache is linked")
}

fn make_newest(ring: Gc<Entry>, entry: Gc<Entry>) {
    entry.set_older(ring.older());
    entry.set_newer(ring);
    linked(ring.older()).set_newer(entry);
    ring.set_older(entry);
}

fn evict_oldest(ring: Gc<Entry>, buckets: Buckets, size: u32) {
    let oldest = linked(ring.newer());
    ring.set_newer(oldest.newer());
    linked(oldest.newer()).set_older(ring);
    let bucket = (oldest.key() % size) as usize;
    let mut before = linked(buckets.get(bucket));
    if before == oldest {
        buckets.set(bucket, oldest.chain());
    } else {
        while before.chain() != Some(oldest) {
            before = linked(before.chain());
        }
        before.set_chain(oldest.chain());
    }
    oldest.set_newer(Nil);
    oldest.set_older(Nil);
    oldest.set_chain(Nil);
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let buckets = Array::<Option<Entry>>::new(m, size as usize, Nil)?.root();
    let ring = Entry::new(m, 0, Nil, Nil, Nil, Nil)?;
    ring.set_newer(ring);
    ring.set_older(ring);
    let (ring, mut held) = (ring.root(), 0);
    for _ in 0..20 * size {
        let s = m.scope()?;
        let (ring, buckets) = (ring.get(s), buckets.get(s));
        let key = random.draw() % (4 * size);
        let bucket = (key % size) as usize;
        let mut found = buckets.get(bucket);
        while let Some(other) = found.filter(|entry| entry.key() != key) {
            found = other.chain();
        }
        let entry = if let Some(entry) = found {
            let value = entry.value().expect("an entry in the cache has a value");
            sum.fold(value.len() as u64 + u64::from(value.get(0)));
            linked(entry.older()).set_newer(entry.newer());
            linked(entry.newer()).set_older(entry.older());
            entry
        } else {
            let entry = Entry::new_in(s, key, Nil, Nil, Nil, Nil)?;
            let value = Bytes::new_in(s, 16 + random.below(497), 0)?;
            entry.set_value(value);
            value.set(0, key as u8);
            entry.set_chain(buckets.get(bucket));
            buckets.set(bucket, entry);
            held += 1;
            entry
        };
        make_newest(ring, entry);
        if held > size {
            evict_oldest(ring, buckets, size);
            held -= 1;
        }
    }
    Ok(sum)
}
