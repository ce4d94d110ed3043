//! Programs that a collector could be far worse at than at others. Each is held to counts and sizes.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::thread;

use gclab::collectors::{IMMIX, PARALLEL_YOUNG};
use gclab::policy::Proportional;
use gclab::{
    Any, Array, ByteSize, Bytes, Collection, CollectorSpec, Feature, FinalizationQueue, Heap,
    HeapBuilder, Int, Mutator, Nil, Owned, Snapshot, Weak,
};

use crate::support::*;

/// Its size does not depend on how long collections take.
fn growing(collector: CollectorSpec) -> HeapBuilder {
    let untimed = CollectorSpec { heap_policy: || Box::new(Proportional::new(3.0)), ..collector };
    Heap::builder().collector(untimed).workers(2)
}

/// The collections that freed memory, without a concurrent cycle's other pauses.
fn cycles(snapshot: &Snapshot) -> u64 {
    let starts = snapshot.kind("Concurrent Start").map(|kind| kind.collections);
    starts.unwrap_or(snapshot.collections)
}

fn garbage(m: &mut Mutator, mib: usize, size: usize) {
    (0..(mib << 20) / size).for_each(|_| _ = Bytes::new(m, size, 0).unwrap());
}

#[test]
fn small_survivors_among_larger_temporaries_cost_neither_collections_nor_memory() {
    each_collector(|collector| {
        for temporary in [300, 4000, 8100, 16_000] {
            let m = &mut attach(growing(collector));
            let mut kept = List::new(m, 0);
            for _ in 0..(128 << 20) / temporary {
                Bytes::new(m, temporary, 0).unwrap();
                kept.push(m).unwrap();
            }
            let snapshot = m.heap().snapshot();
            assert!(cycles(&snapshot) <= 20, "{temporary}: {snapshot}");
            assert!(snapshot.committed <= ByteSize::mib(if temporary > 300 { 48 } else { 96 }));
        }
    });
}

#[test]
fn a_heap_whose_holes_are_all_too_small_grows_rather_than_collect_for_each_object() {
    each_collector(|collector| {
        let m = &mut attach(growing(collector));
        let mut kept = List::new(m, 0);
        for _ in 0..80_000 {
            Bytes::new(m, 400, 0).unwrap();
            kept.push(m).unwrap();
        }
        m.heap().reset();
        garbage(m, 128, 64 << 10);
        let snapshot = m.heap().snapshot();
        assert!(cycles(&snapshot) <= 20 && snapshot.committed <= ByteSize::mib(80), "{snapshot}");
        if collector.supports(Feature::Concurrency) {
            assert_eq!(collections_caused_by(&snapshot, "Allocation Failure"), 0);
        }
    });
}

#[test]
fn a_deep_stack_makes_collections_rarer_or_young() {
    each_collector(|collector| {
        const DEPTH: u64 = 12_000_000;
        let (mut m, scanned) = observe(growing(collector), |it| {
            if it.is_full { DEPTH } else { scanned_roots(it, "Value Stack Roots") }
        });
        m.stack().grow_to(DEPTH as usize);
        garbage(&mut m, 256, 800);
        let slots: u64 = scanned.try_iter().sum();
        assert!(slots <= 9 * DEPTH, "{} scans", slots / DEPTH);
        assert!(!collector.supports(Feature::Generations) || slots <= 3 * DEPTH);
    });
}

#[test]
fn parallel_young_frees_large_temporaries_in_young_collections() {
    let m = &mut attach(growing(PARALLEL_YOUNG));
    let _kept = List::new(m, 100_000);
    (0..8000).for_each(|_| _ = Array::<Any>::new(m, 4000, Int::new(0).unwrap()).unwrap());
    let snapshot = m.heap().snapshot();
    assert_eq!((snapshot.kind("Full"), snapshot.kind("Young").is_some()), (None, true));
}

#[test]
fn an_array_that_would_crowd_eden_is_born_old_and_keeps_its_young_fill() {
    // One is filled at once, and the other in steps.
    for (ballast, len) in [(700 << 10, 15_000), (0, 50_000)] {
        let m = &mut attach(fixed(PARALLEL_YOUNG, 1).verify(true));
        let _ballast = Bytes::new(m, ballast, 0).unwrap().root();
        m.collect();
        let fill = leaf(m, 7).root();
        let array = Array::<Node>::new(m, len, &fill).unwrap().root();
        drop(fill);
        m.heap().reset();
        m.collect_young();
        assert_eq!(m.heap().snapshot().kind("Young").unwrap().survived.bytes(), NODE_BYTES);
        assert!(array.get(m).iter().all(|node| node.id() == 7));
    }
}

#[test]
fn old_garbage_is_found_within_a_gibibyte_of_later_allocation() {
    for collector in [IMMIX, PARALLEL_YOUNG] {
        let m = &mut attach(growing(collector));
        let spike = Bytes::new(m, 20 << 20, 0).unwrap().root();
        let weak = Weak::<Bytes>::new(m, &spike).unwrap().root();
        m.collect();
        assert!(m.heap().snapshot().committed > ByteSize::mib(50));
        drop(spike);
        garbage(m, 1100, 8000);
        assert!(weak.get(m).is_cleared());
        assert_eq!(m.heap().snapshot().committed, ByteSize::mib(32));
    }
}

#[test]
fn objects_that_only_wait_to_be_finalized_neither_grow_the_heap_nor_exhaust_it() {
    each_collector(|collector| {
        for heap in [growing(collector), fixed(collector, 16)] {
            let m = &mut attach(heap);
            let (queue, mut finalized) = (FinalizationQueue::<Bytes>::new(m.heap()), 0);
            for made in 0..60_000 {
                queue.register(Bytes::new(m, 2048, 0).unwrap());
                while made % 100 == 0 && queue.pop(m).is_some() {
                    finalized += 1;
                }
            }
            let snapshot = m.heap().snapshot();
            assert!(finalized > 40_000 && snapshot.committed <= ByteSize::mib(48), "{snapshot}");
            assert!(cycles(&snapshot) < 100, "{snapshot}");
        }
    });
}

/// Counts how many of its kind exist.
struct Counted(Arc<AtomicUsize>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

#[test]
fn the_memory_that_dead_owners_hold_is_bounded_with_or_without_a_size() {
    each_collector(|collector| {
        let (m, count) =
            (&mut attach(growing(collector).workers(1)), Arc::<AtomicUsize>::default());
        let new_value = || (count.fetch_add(1, Relaxed), Counted(Arc::clone(&count)));
        for _ in 0..2000 {
            let (existing, value) = new_value();
            assert!(existing < 100);
            Owned::with_size(m, value, ByteSize::mib(1)).unwrap();
        }
        // After its first collection, how many more there can be depends on how long that took.
        let (m, before) = (&mut attach(growing(collector).workers(1)), count.load(Relaxed));
        (0..600).for_each(|_| _ = Owned::new(m, new_value().1).unwrap());
        assert!(count.load(Relaxed) < before + 200);
    });
}

#[test]
fn live_owners_and_values_without_destructors_cause_few_collections() {
    each_collector(|collector| {
        let m = &mut attach(growing(collector));
        (0..50_000).for_each(|number| _ = Owned::new(m, number).unwrap());
        assert_eq!(m.heap().snapshot().collections, 0);
        let _live: Vec<_> =
            (0..50_000).map(|_| Owned::new(m, String::new()).unwrap().root()).collect();
        assert!(cycles(&m.heap().snapshot()) <= 20);
    });
}

#[test]
fn threads_that_allocate_little_cause_no_collection() {
    each_collector(|collector| {
        let heap = growing(collector).build().unwrap();
        (0..20_000).for_each(|_| _ = Bytes::new(&mut heap.attach().unwrap(), 8, 0).unwrap());
        let all_attached = Barrier::new(200);
        thread::scope(|scope| {
            for _ in 0..200 {
                scope.spawn(|| {
                    let m = &mut heap.attach().unwrap();
                    [8, 1000].into_iter().for_each(|size| _ = Bytes::new(m, size, 0).unwrap());
                    m.blocking(|| all_attached.wait());
                });
            }
        });
        assert_eq!(heap.snapshot().collections, 0);
    });
}

fn root_slots(collection: &Collection) -> u64 {
    scanned_roots(collection, "Local Roots") + scanned_roots(collection, "Shared Roots")
}

#[test]
fn roots_that_were_dropped_cost_later_collections_nothing() {
    each_collector(|collector| {
        let (mut m, scanned) = observe(growing(collector), root_slots);
        drop((0..100_000).map(|id| leaf(&mut m, id).root()).collect::<Vec<_>>());
        drop((0..100_000).map(|id| leaf(&mut m, id).shared_root()).collect::<Vec<_>>());
        m.collect();
        assert!(scanned.try_iter().last() <= Some(2048));
    });
}

#[test]
fn a_young_collection_skips_the_roots_that_have_not_changed() {
    for collector in [IMMIX, PARALLEL_YOUNG] {
        let (mut m, scanned) = observe(growing(collector).verify(true), root_slots);
        let m = &mut m;
        let local: Vec<_> = (0..40_000).map(|id| leaf(m, id).root()).collect();
        let shared: Vec<_> = (0..40_000).map(|id| leaf(m, id).shared_root()).collect();
        (0..4).for_each(|_| m.collect_young());
        let new = leaf(m, 1 << 20).root();
        local[7].set(m, &new);
        shared[20_000].set(m, &new);
        drop(new);
        m.collect_young();
        assert!(scanned.try_iter().last() <= Some(4 * 2048));
        assert_eq!([local[7].get(m).id(), shared[20_000].get(m).id()], [1 << 20; 2]);
    }
}

#[test]
fn many_roots_follow_their_objects_whatever_the_order_in_which_they_come_and_go() {
    each_collector(|collector| {
        let (m, mut random) = (&mut attach(fixed(collector, 4)), fastrand::Rng::with_seed(13));
        let mut roots = Vec::new();
        for (round, count) in [30_000, 3000, 20_000, 0, 9000].into_iter().enumerate() {
            while roots.len() != count {
                let (id, index) = (random.u32(..), random.usize(..roots.len().max(1)));
                match random.u8(..4) {
                    0 if !roots.is_empty() => drop(roots.swap_remove(index)),
                    1 if !roots.is_empty() => {
                        let (node, (old_id, local, shared)) = (leaf(m, id), &mut roots[index]);
                        gclab::Root::<Node>::set(local, node.mutator(), node);
                        gclab::SharedRoot::<Node>::set(shared, node.mutator(), node);
                        *old_id = id;
                    }
                    _ if roots.len() < count => {
                        let node = leaf(m, id);
                        roots.push((id, node.root(), node.shared_root()));
                    }
                    _ => drop(roots.pop()),
                }
                churn(m, u64::from(id % 16 == 0));
            }
            assert_eq!(live_objects(m), count as u64, "round {round}");
            assert!(roots.iter().all(|(id, a, b)| a.get(m).id() == *id && a.get(m) == b.get(m)));
        }
    });
}

#[test]
fn a_collection_can_happen_in_the_middle_of_a_large_fill() {
    each_collector(|collector| {
        const LEN: usize = 2 << 20;
        let has_interrupted = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_interrupted);
        // An array of references passes for one of numbers until it is filled.
        let heap = fixed(collector, 64).inspector(move |world| {
            let is_disguised = world
                .live_graph()
                .objects()
                .any(|(object, info)| object.size.count() > LEN && info.name() == "Array<u32>");
            flag.fetch_or(is_disguised, Relaxed);
        });
        let m = &mut attach(heap);
        let (heap, is_done) = (m.heap().clone(), Arc::new(AtomicBool::new(false)));
        let stop = Arc::clone(&is_done);
        let collecting = thread::spawn(move || {
            while !stop.load(Relaxed) {
                heap.attach().unwrap().collect_young();
            }
        });
        eventually("a collection met an unfinished array", || {
            let fill = leaf(m, 7).root();
            let array = Array::<Node>::new(m, LEN, &fill).unwrap().root();
            let last = leaf(m, 8);
            array.get(last.mutator()).set(LEN - 1, last);
            drop(fill);
            m.collect_young();
            churn(m, 100);
            assert_eq!(array.get(m).iter().map(|it| it.id() as usize).sum::<usize>(), 7 * LEN + 1);
            has_interrupted.load(Relaxed)
        });
        is_done.store(true, Relaxed);
        m.blocking(|| collecting.join().unwrap());
    });
}

#[test]
fn buffers_that_never_fit_the_hole_of_the_one_they_replace_cause_few_collections() {
    each_collector(|collector| {
        let (m, mut random) = (&mut attach(growing(collector)), fastrand::Rng::with_seed(13));
        let cache = Array::<Option<Bytes>>::new(m, 2000, Nil).unwrap().root();
        for step in 0..20_000 {
            let buffer = Bytes::new(m, 8200 + step / 10, 0).unwrap();
            cache.get(buffer.mutator()).set(random.usize(..2000), buffer);
        }
        let snapshot = m.heap().snapshot();
        assert!(cycles(&snapshot) <= 15 && snapshot.committed <= ByteSize::mib(200), "{snapshot}");
    });
}
