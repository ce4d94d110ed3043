//! Threads that share a structure: a hash set that they add to without locks.

use std::thread;

use gclab::{Array, ByteSize, Heap, Nil, OutOfMemory, Scope, SharedRoot};

gclab::record! {
    struct Member { key: u32, next: Option<Member> }
}

type Set = SharedRoot<Array<Option<Member>>>;

const BUCKETS: u32 = 4096;
const KEYS: u32 = 20_000;

/// Tells whether this call was the one that added `key`.
fn insert(s: &Scope, set: &Set, key: u32) -> Result<bool, OutOfMemory> {
    let new = Member::new_in(s, key, Nil)?;
    let (buckets, bucket) = (set.get(s), (key % BUCKETS) as usize);
    let mut head = buckets.get(bucket);
    loop {
        if std::iter::successors(head, |member| member.next()).any(|member| member.key() == key) {
            return Ok(false);
        }
        new.set_next(head);
        match buckets.compare_exchange(bucket, head, new) {
            Ok(()) => return Ok(true),
            Err(newer) => head = newer,
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let heap = Heap::builder().fixed_size(ByteSize::mib(1)).build()?;
    let m = &mut heap.attach()?;
    let set: Set = Array::new(m, BUCKETS as usize, Nil)?.shared_root();

    let add_all = || {
        let m = &mut heap.attach().expect("this thread is new");
        let mut add = |key| insert(m.scope()?, &set, key);
        (0..KEYS).filter(|&key| add(key).expect("the set fits")).count()
    };
    // This thread is attached, so it must wait inside `blocking`, or no collection could start.
    let added = m.blocking(|| {
        thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(add_all)).map(|thread| thread.join().expect("no panic"))
        })
    });

    assert_eq!(added.iter().sum::<usize>(), KEYS as usize);
    println!(
        "the threads added {added:?} keys, across {} collections",
        heap.snapshot().collections
    );
    Ok(())
}
