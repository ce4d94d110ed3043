//! Scopes: nothing is collected in one, and yet a program of them runs out of memory only if it must.

use std::thread;

use gclab::{
    Array, ByteSize, Bytes, Gc, Heap, Mutator, Nil, OutOfMemory, Owned, Scope, collectors,
};

use crate::support::*;

gclab::record! {
    struct Link { bytes: Bytes, rest: Option<Link> }
}

/// A list of `count` arrays, each of `length` bytes that hold the low byte of its place.
fn chain(s: &Scope, count: usize, length: usize) -> Result<Option<Gc<'_, Link>>, OutOfMemory> {
    (0..count).rev().try_fold(None, |rest, place| {
        Link::new_in(s, Bytes::new_in(s, length, place as u8)?, rest).map(Some)
    })
}

/// The length of a chain, which must be whole.
fn checked_length(first: Option<Gc<Link>>) -> usize {
    let links = std::iter::successors(first, |link| link.rest()).map(|link| link.bytes());
    links.enumerate().inspect(|&(place, it)| assert_eq!(it.get(it.len() - 1), place as u8)).count()
}

/// Makes a chain in each of so many scopes, and keeps some for a while.
fn churn(m: &mut Mutator, steps: usize, longest: usize, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let kept = Array::<Option<Link>>::new(m, 8, Nil).unwrap().root();
    let mut lengths = [0; 8];
    for _ in 0..steps {
        let s = m.scope().unwrap();
        let (place, count) = (random.usize(..8), random.usize(..20));
        let length = 1 + (random.usize(..longest) >> random.usize(..8));
        let made = chain(s, count, length).unwrap();
        assert_eq!(checked_length(kept.get(s).get(place)), lengths[place]);
        kept.get(s).set(place, made);
        lengths[place] = count;
    }
}

#[test]
fn short_scopes_never_run_out_in_a_small_fixed_heap() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 4).verify(true));
        churn(m, 6000, 4000, 1);
        assert!(m.heap().snapshot().collections >= 5);
    });
}

#[test]
fn threads_that_only_use_scopes_let_each_other_collect() {
    each_collector(|collector| {
        let heap = &fixed(collector, 8).verify(true).build().unwrap();
        thread::scope(|threads| {
            for seed in 0..4 {
                threads.spawn(move || churn(&mut heap.attach().unwrap(), 6000, 1000, seed));
            }
        });
        assert!(heap.snapshot().collections >= 3);
    });
}

#[test]
fn stress_collects_between_scopes() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 2).verify(true).stress(50));
        churn(m, 200, 100, 2);
        assert!(collections_caused_by(&m.heap().snapshot(), "Stress") >= 50);
    });
}

#[test]
fn a_scope_that_outgrows_the_heap_expands_it_and_the_heap_shrinks_again() {
    each_collector(|collector| {
        let m = &mut attach(Heap::builder().collector(collector).workers(2));
        let s = m.scope().unwrap();
        let (list, large) =
            (chain(s, 15_000, 4000).unwrap(), Bytes::new_in(s, 30 << 20, 9).unwrap());
        assert_eq!((checked_length(list), large.get(20 << 20)), (15_000, 9));
        assert_eq!(s.heap().snapshot().collections, 0);

        let list = s.root::<Option<Link>>(list);
        m.scope().unwrap();
        m.collect();
        assert_eq!(checked_length(list.get(m)), 15_000);
        drop(list);
        (0..20).for_each(|_| m.collect());
        churn(m, 100, 100, 3);
        assert_eq!(m.heap().snapshot().committed, ByteSize::mib(32));
    });
}

#[test]
fn a_scope_that_finds_a_fixed_heap_full_of_garbage_says_so_and_succeeds_when_tried_again() {
    each_collector(|collector| {
        for (count, length) in [(3000, 1000), (1, 3 << 20)] {
            let heap = fixed(collector, 16).verify(true).build().unwrap();
            let m = &mut heap.attach().unwrap();
            let s = m.scope().unwrap();
            while chain(s, 1, 100).is_ok() {}
            let shortage = heap.last_shortage().unwrap();
            assert!(shortage.in_scope > Some(ByteSize::mib(5)), "{shortage}");
            assert_contains(&shortage.to_string(), "scope_for");
            assert!((0..3).any(|_| chain(s, count, length).is_err()));
            assert_eq!(checked_length(chain(m.scope().unwrap(), count, length).unwrap()), count);
        }
    });
}

#[test]
fn scopes_as_large_as_recent_ones_or_as_was_declared_always_have_room() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 24));
        for _ in 0..30 {
            assert_eq!(checked_length(chain(m.scope().unwrap(), 2500, 1000).unwrap()), 2500);
        }
        let m = &mut attach(fixed(collector, 24));
        for seed in 0..10 {
            churn(m, 1500, 1000, seed);
            let s = m.scope_for(ByteSize::mib(8)).unwrap();
            assert_eq!(checked_length(chain(s, 8000, 1000).unwrap()), 8000);
        }
    });
}

#[test]
fn a_scope_for_more_than_the_heap_is_refused_and_keeps_none_of_it() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 4).verify(true));
        assert!(m.scope_for(ByteSize::mib(5)).is_err() && m.scope_for(ByteSize(u64::MAX)).is_err());
        assert_eq!(m.heap().last_shortage().unwrap().in_scope, None);
        churn(m, 1000, 4000, 6);
    });
}

#[test]
fn a_growing_heap_grants_a_declared_size_up_to_near_its_limit() {
    each_collector(|collector| {
        let limit = ByteSize::mib(96);
        let m = &mut attach(Heap::builder().collector(collector).growing_to(limit).verify(true));
        let size = usable(collector, limit) * 3 / 4;
        let count = size as usize / 8100;
        let s = m.scope_for(ByteSize(size)).unwrap();
        assert_eq!(checked_length(chain(s, count, 8000).unwrap()), count);
    });
}

#[test]
fn threads_are_not_promised_the_same_room_to_grow() {
    each_collector(|collector| {
        let heap = Heap::builder().collector(collector).growing_to(ByteSize::mib(64));
        let heap = &heap.build().unwrap();
        thread::scope(|threads| {
            for _ in 0..4 {
                threads.spawn(move || {
                    let m = &mut heap.attach().unwrap();
                    let s = m.scope_for(ByteSize::mib(20)).unwrap();
                    assert_eq!(checked_length(chain(s, 2500, 8000).unwrap()), 2500);
                });
            }
        });
    });
}

#[test]
fn scopes_with_several_large_arrays_soon_stop_failing_in_a_fragmented_heap() {
    let m = &mut attach(fixed(collectors::IMMIX, 16));
    let kept = Array::<Option<Bytes>>::new(m, 160, Nil).unwrap().root();
    for place in 0..160 {
        let s = m.scope().unwrap();
        chain(s, 20, 4000).unwrap();
        kept.get(s).set(place, Bytes::new_in(s, 100, 0).unwrap());
    }
    let failures = (0..20).filter(|_| chain(m.scope().unwrap(), 3, 2 << 20).is_err()).count();
    assert!(failures <= 3, "{failures}");
}

#[test]
fn scopes_that_use_little_cause_no_collection_whatever_they_declare() {
    each_collector(|collector| {
        for heap in [fixed(collector, 32), Heap::builder().collector(collector)] {
            let heap = heap.build().unwrap();
            for turn in 0..500 {
                let m = &mut heap.attach().unwrap();
                chain(m.scope_for(ByteSize::mib(turn % 2 * 4)).unwrap(), 1, 16).unwrap();
                chain(m.scope().unwrap(), 1, 16).unwrap();
            }
            assert_eq!(heap.snapshot().collections, 0);
        }
    });
}

#[test]
fn long_scopes_that_succeed_leave_no_shortage_and_no_bloated_heap() {
    each_collector(|collector| {
        let m = &mut attach(Heap::builder().collector(collector));
        for _ in 0..12 {
            chain(m.scope().unwrap(), 5000, 8000).unwrap();
        }
        let committed = m.heap().snapshot().committed;
        assert!(usable(collector, committed) < 200 << 20, "{committed}");

        let m = &mut attach(fixed(collector, 32));
        let count = usable(collector, ByteSize::mib(12)) as usize / 8000;
        (0..10).for_each(|_| _ = chain(m.scope().unwrap(), count, 8000).unwrap());
        assert_eq!(m.heap().last_shortage(), None);
    });
}

#[test]
fn a_heap_that_scopes_fill_with_live_data_is_nearly_full_when_it_fails() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 4));
        let list = m.root::<Option<Link>>(Nil);
        let mut add = || {
            let s = m.scope()?;
            Link::new_in(s, Bytes::new_in(s, 100, 0)?, &list).map(|link| list.set(s, link))
        };
        let added = std::iter::from_fn(|| add().ok()).count() as u64;
        assert!(added * 120 > usable(collector, ByteSize::mib(4)) * 9 / 10, "{added}");
        drop(list);
        churn(m, 100, 100, 4);
    });
}

#[test]
fn concurrent_cycles_and_destructors_go_on_between_scopes() {
    let m = &mut attach(Heap::builder().collector(collectors::CONCURRENT).workers(1));
    let count = std::sync::Arc::new(());
    Owned::with_size(m, count.clone(), ByteSize::ZERO).unwrap();
    churn(m, 30_000, 4000, 5);
    let snapshot = m.heap().snapshot();
    assert_eq!(collections_caused_by(&snapshot, "Allocation Failure"), 0);
    assert!(snapshot.committed <= ByteSize::mib(40), "{}", snapshot.committed);
    assert_eq!(std::sync::Arc::strong_count(&count), 1);
}
