//! Each option at its extremes.

use gclab::{BuildError, ByteSize, Feature, HeapBuilder, Mutator};

use super::Scenario;
use crate::fixtures::*;
use crate::subject::Subject;
use crate::{Fault, watchdog};

pub(crate) const ALL: &[Scenario] = &[sizes, workers, stress, own_options];

/// The allocations of [`exercise`].
const ALLOCATIONS: u64 = 227;

fn exercise(m: &mut Mutator) {
    let kept = tree(m, 6);
    churn(m, 100);
    m.collect_young();
    assert_live(m, 127);
    assert_tree(kept.get(m), 6);
}

fn sizes(subject: &Subject) {
    let resizes = subject.collector.supports(Feature::Resizing);
    // A simple collector may touch all of its heap, so it is spared the largest.
    let most = if resizes { *HeapBuilder::SIZES.end() } else { HeapBuilder::UNRESIZABLE_SIZE };
    let least = *HeapBuilder::SIZES.start();
    for size in [least, least + ByteSize(1), ByteSize(3_333_333), most - ByteSize(1), most] {
        exercise(&mut attach(subject.heap(1).fixed_size(size)));
        if resizes {
            exercise(&mut attach(subject.heap(1).growing_to(size)));
        }
    }
}

/// The fewest and the most workers collect a full heap.
fn workers(subject: &Subject) {
    for workers in [*HeapBuilder::WORKERS.start(), *HeapBuilder::WORKERS.end()] {
        let m = &mut attach(subject.heap(1).workers(workers).stress(ONLY_SHARE));
        let kept = tree(m, 13);
        let mut rest = List::new(m, 0);
        rest.fill_heap(m);
        assert_live(m, 16_383 + u64::from(rest.len));
        assert_tree(kept.get(m), 13);
        rest.assert_whole(m);
    }
}

fn stress(subject: &Subject) {
    // Each collection takes back the mutator's buffer, which is lost if nothing is reclaimed.
    let mib = if subject.collector.supports(Feature::Reclaiming) { 1 } else { 128 };
    for interval in [1, u64::MAX] {
        let (mut m, causes) =
            observe(subject.heap(mib).stress(interval).verify(true), |it| it.cause);
        exercise(&mut m);
        let forced = causes.try_iter().filter(|&cause| cause == "Stress").count() as u64;
        assert!(forced == ALLOCATIONS / interval, "stress {interval} forced {forced} collections");
    }
}

/// A value is either refused by name, or works.
fn own_options(subject: &Subject) {
    for option in subject.collector.all_options() {
        for value in [0, 1, u32::MAX.into(), u64::MAX] {
            match subject.heap(1).verify(true).set(option.name, value.to_string()).build() {
                Ok(heap) => exercise(&mut heap.attach().expect("the heap is new")),
                Err(BuildError::InvalidOption { .. }) => {}
                Err(error @ BuildError::Reserve { .. }) => watchdog::raise(Fault::no_heap(&error)),
                Err(error) => panic!("no heap can be built with {}={value}: {error}", option.name),
            }
        }
    }
}
