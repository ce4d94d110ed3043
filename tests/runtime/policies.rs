//! Options, sizing policies, and what a collector declares that it supports.

use std::assert_matches;
use std::thread;
use std::time::Duration;

use gclab::policy::{Feedback, HeapPolicy, NurseryPolicy, PauseGoal};
use gclab::{
    AttachError, BuildError, ByteSize, CollectorSpec, Feature, Heap, HeapBuilder, collectors,
};

use crate::support::*;

#[test]
fn a_fixed_nursery_collects_each_time_that_it_fills() {
    each_collector(|collector| {
        let heap = fixed(collector, 16).set("nursery", "256K").verify(true);
        if !collector.supports(Feature::Generations) {
            return assert_matches!(heap.build(), Err(BuildError::UnknownOption { .. }));
        }
        let (mut m, notes) = observe(heap, |c| (c.kind(), c.freed().bytes()));
        churn(&mut m, 2561);
        let notes: Vec<_> = notes.try_iter().collect();
        assert!(notes.iter().all(|&(_, freed)| freed == 256 << 10), "{notes:?}");
        assert!(
            notes.len() == 10 && notes[1..].iter().all(|&(kind, _)| kind == "Young"),
            "{notes:?}"
        );
    });
}

#[test]
fn a_small_nursery_still_gets_full_collections_and_uses_the_whole_heap() {
    for collector in [collectors::PARALLEL_YOUNG, collectors::IMMIX] {
        let m = &mut attach(fixed(collector, 2).set("nursery", "32K"));
        (0..5).for_each(|_| List::new(m, 100_000).assert_whole(m));
        assert!(List::new(m, 0).fill_heap(m).live.bytes() > (2 << 20) * 9 / 10);
    }
}

#[test]
fn a_pause_goal_settles_where_pauses_meet_it() {
    // Each MiB of nursery costs a millisecond.
    let settled = |goal| {
        let mut policy = PauseGoal::new(Duration::from_millis(goal));
        (0..10).fold(policy.nursery(None), |nursery, _| {
            let allocated = nursery.unwrap();
            let pause = Duration::from_secs_f64(allocated.bytes() as f64 / f64::from(1000 << 20));
            let capacity = ByteSize::mib(100);
            policy.nursery(Some(&Feedback { pause, allocated, capacity, ..Feedback::default() }))
        })
    };
    let kib = [1, 8, 1000].map(|goal| (settled(goal).unwrap().bytes() + 512) >> 10);
    assert_eq!(kib, [768, 6 << 10, 100 << 10]);
}

#[test]
fn the_promotion_age_is_the_number_of_copies_before_promotion() {
    for age in [0, 1, 14] {
        let heap = fixed(collectors::PARALLEL_YOUNG, 4).set("promotion-age", age.to_string());
        let (mut m, promoted) = observe(heap.verify(true), |c| c.promoted.bytes());
        let _node = leaf(&mut m, 0).root();
        (0..16).for_each(|_| m.collect_young());
        assert_eq!(promoted.try_iter().position(|bytes| bytes > 0), Some(age));
    }
}

#[test]
fn immix_can_do_without_young_collections() {
    let young = |setting| {
        let m = &mut attach(fixed(collectors::IMMIX, 2).set("young", setting).verify(true));
        let _old = List::new(m, 20_000);
        churn(m, 20 << 10);
        m.collect_young();
        m.heap().snapshot().kind("Young").is_some()
    };
    assert_eq!(["auto", "never"].map(young), [true, false]);
}

#[test]
fn a_heap_policy_is_fed_each_collection_and_obeyed_within_the_limits() {
    /// Ten times what was allocated since the last collection.
    struct Generous;
    impl HeapPolicy for Generous {
        fn room(&mut self, last: &Feedback) -> Option<ByteSize> {
            assert!(last.full && last.allocation_rate().is_finite() && last.used == last.survived);
            Some(ByteSize(10 * last.allocated.bytes()))
        }
    }
    let collector = CollectorSpec { heap_policy: || Box::new(Generous), ..collectors::MARK_SWEEP };
    let m = &mut attach(fixed(collector, 1).growing_to(ByteSize::mib(100)));
    for (allocated, capacity) in [(5, 50), (20, 100), (0, 32)] {
        churn(m, allocated << 10);
        m.collect();
        assert_eq!(m.heap().snapshot().committed, ByteSize::mib(capacity));
    }
}

#[test]
fn what_a_collector_does_not_declare_is_refused_by_name() {
    let basic = CollectorSpec { name: "basic", features: Feature::BASIC, ..collectors::SEMISPACE };
    let growing = Heap::builder().collector(basic).growing_to(ByteSize::mib(64)).build();
    assert_eq!(growing.unwrap_err().to_string(), "the collector 'basic' does not support resizing");

    let heap = Heap::builder().collector(basic).build().unwrap();
    assert!(heap.limit() <= HeapBuilder::UNRESIZABLE_SIZE);
    let m = &mut heap.attach().unwrap();
    assert_contains(&panic_message(|| leaf(m, 0).identity_hash()), "not support weak references");
    let visit = || (heap.attach().err(), heap.collect());
    let (refused, collected) = m.blocking(|| thread::scope(|s| s.spawn(visit).join().unwrap()));
    assert!(
        matches!(refused, Some(AttachError::Unsupported(it)) if it.feature == Feature::Threads)
    );
    assert_eq!((collected, heap.snapshot().collections), (Ok(()), 1));
}

#[test]
fn parallel_young_leaves_room_to_promote_an_eden_that_all_survives() {
    let m = &mut attach(fixed(gclab::collectors::PARALLEL_YOUNG, 11));
    let _tree = tree(m, 18);
    let snapshot = m.heap().snapshot();
    assert!(snapshot.kind("Young").is_some_and(|young| young.pauses.count >= 2), "{snapshot}");
    assert_eq!(collections_caused_by(&snapshot, "Evacuation Failure"), 0);
}
