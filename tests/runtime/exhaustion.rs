//! Full heaps, and requests that are large or absurd.

use gclab::{Any, Array, ByteSize, Bytes, Mutator, Nil, collectors};

use crate::support::*;

type Fits = fn(&mut Mutator, usize) -> bool;

fn assert_all_refused(m: &mut Mutator, lengths: impl Iterator<Item = usize>) {
    let kept = List::new(m, 100);
    for len in lengths {
        let attempts: [(u64, Fits); 4] = [
            (1, |m, len| Bytes::new(m, len, 0).is_ok()),
            (4, |m, len| Array::<Any>::new(m, len, Nil).is_ok()),
            (4, |m, len| Array::<u32>::new(m, len, 0).is_ok()),
            (8, |m, len| Array::<f64>::new(m, len, 0.0).is_ok()),
        ];
        for (element_bytes, fits) in attempts {
            assert!(!fits(m, len), "{len} x {element_bytes} bytes fitted");
            let error = m.heap().last_shortage().unwrap();
            let bytes = (len as u64).saturating_mul(element_bytes);
            assert!(error.requested.bytes() >= bytes.min((16 << 30) - 4), "{len}: {error}");
        }
    }
    kept.assert_whole(m);
    assert_eq!(live_objects(m), 100);
}

/// The lengths on both sides of each of these powers of two.
fn around(powers: &[u32]) -> impl Iterator<Item = usize> {
    let near = |&power: &u32| (-9..=9).map(move |step| (1i128 << power) + step);
    powers.iter().flat_map(near).filter_map(|len| len.try_into().ok())
}

#[test]
fn absurd_lengths_are_errors() {
    each_mutator(|m| assert_all_refused(m, around(&[29, 30, 31, 32, 34, 61, 62, 63, 64])));
}

#[test]
fn absurd_lengths_are_errors_in_the_largest_heap() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 1).growing_to(ByteSize::gib(4)));
        assert_all_refused(m, around(&[32, 34, 64]));
    });
}

#[test]
fn a_heap_full_of_dead_old_objects_is_not_out_of_memory() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 4));
        let len = (usable(collector, m.heap().limit()) / NODE_BYTES * 8 / 10) as u32;
        for _ in 0..4 {
            let list = List::new(m, len);
            (0..3).for_each(|_| m.collect_young());
            list.assert_whole(m);
        }
    });
}

#[test]
fn out_of_memory_follows_a_full_collection_and_leaves_the_heap_usable() {
    each_collector(|collector| {
        for (workers, verify) in [(1, false), (2, true), (8, false)] {
            let heap = fixed(collector, 1).workers(workers).verify(verify).stress(ONLY_SHARE);
            let (mut m, notes) = observe(heap, |c| (c.kind(), c.objects_after));
            let (m, room) = (&mut m, usable(collector, ByteSize::mib(1)));
            let kept = tree(m, 8);
            for _ in 0..3 {
                let mut list = List::new(m, 0);
                let error = list.fill_heap(m);
                let live = u64::from(list.len) + 511;
                let (kind, objects) = notes.try_iter().last().unwrap();
                assert_ne!(kind, "Young");
                assert_eq!((objects, error.live.bytes()), (live, live * NODE_BYTES));
                assert_eq!(error.requested.bytes(), NODE_BYTES);
                assert!(error.live.bytes() > room * 9 / 10, "{error}");
                list.assert_whole(m);

                drop(list);
                churn(m, 3000);
                assert_tree(kept.get(m), 8);
                assert_eq!(live_objects(m), 511);
            }
        }
    });
}

#[test]
fn large_blocks_in_a_fragmented_heap_take_a_bounded_number_of_collections() {
    each_mutator(|m| {
        let small = std::iter::from_fn(|| Some(Bytes::new(m, 1000, 7).ok()?.root()));
        let kept: Vec<_> = small.collect::<Vec<_>>().into_iter().step_by(2).collect();
        let mut blocks = Vec::new();
        for kib in [1024, 256, 64, 9] {
            loop {
                m.heap().reset();
                let block = Bytes::new(m, kib << 10, 9).map(|block| block.root());
                let collections = m.heap().snapshot().collections;
                assert!(collections <= 4, "{collections} collections for one block");
                let Ok(block) = block else {
                    assert!(collections > 0, "it gave up without collecting");
                    break;
                };
                blocks.push(block);
            }
        }
        assert!(kept.iter().all(|bytes| bytes.get(m).iter().all(|byte| byte == 7)));
        assert!(blocks.iter().all(|bytes| bytes.get(m).iter().all(|byte| byte == 9)));
        drop((kept, blocks));
        assert!(Bytes::new(m, 1 << 20, 0).is_ok(), "the fragments were not joined");
    });
}

#[test]
fn one_object_can_take_nearly_the_whole_heap() {
    each_collector(|collector| {
        let growing = fixed(collector, 1).growing_to(ByteSize::mib(48));
        for heap in [fixed(collector, 1).verify(true), fixed(collector, 16), growing] {
            let m = &mut attach(heap);
            let len = (usable(collector, m.heap().limit()) * 95 / 100 / 4) as usize;
            for fill in [1, 2] {
                churn(m, 300);
                let array = Array::<u32>::new(m, len, fill).unwrap().root();
                churn(m, 300);
                m.collect_young();
                assert_eq!(live_objects(m), 1);
                assert!(array.get(m).iter().eq(std::iter::repeat_n(fill, len)));
            }
        }
    });
}

#[test]
fn parallel_young_survives_a_failed_promotion() {
    watchdog(|| {
        for workers in [1, 2, 8] {
            let heap = fixed(collectors::PARALLEL_YOUNG, 8).workers(workers);
            let m = &mut attach(heap.verify(true).stress(ONLY_SHARE));
            let ballast = Bytes::new(m, (8 << 20) * 95 / 100, 7).unwrap().root();
            let holder = Array::<Option<Node>>::new(m, 300, Nil).unwrap().root();
            m.collect();
            // Garbage teaches the collector to leave little room for promotion.
            churn(m, 6000);
            m.collect_young();
            for index in 0..300 {
                let young = tree(m, 5);
                holder.get(m).set(index, &young);
            }
            m.collect_young();

            let snapshot = m.heap().snapshot();
            assert!(collections_caused_by(&snapshot, "Evacuation Failure") > 0, "{snapshot}");
            churn(m, 1000);
            holder.get(m).iter().for_each(|node| assert_tree(node.unwrap(), 5));
            assert_eq!(live_objects(m), 2 + 300 * 63);
            assert!(ballast.get(m).iter().all(|byte| byte == 7));
        }
    });
}
