//! Options that are out of range, and the far end of the largest heap.

use std::assert_matches;
use std::cell::Cell;

use gclab::{BuildError, ByteSize, Bytes, CollectorSpec, Gc, HeapBuilder, Mutator};
use gclab_heap::{Built, Request, Setup, Words};

use crate::support::*;

const TWO_GIB: u32 = 1 << 31;

#[test]
fn options_out_of_range_are_errors_that_give_the_range() {
    each_collector(|collector| {
        let (least, most) = HeapBuilder::SIZES.into_inner();
        let error = |builder: HeapBuilder| builder.build().unwrap_err();
        for size in [0, 1, least.bytes() - 1, most.bytes() + 1, u64::MAX].map(ByteSize) {
            for sized in [HeapBuilder::fixed_size, HeapBuilder::growing_to] {
                let error = error(sized(fixed(collector, 1), size));
                assert_matches!(error, BuildError::Size(refused) if refused == size);
                assert_contains(&error.to_string(), &format!("from {least} to {most}"));
            }
        }
        for workers in [0, 257, usize::MAX] {
            let error = error(fixed(collector, 1).workers(workers));
            assert_matches!(error, BuildError::Workers(refused) if refused == workers);
            assert_contains(&error.to_string(), "from 1 to 256");
        }
        assert_matches!(error(fixed(collector, 1).stress(0)), BuildError::Stress);
    });
}

fn address(node: Gc<Node>) -> u32 {
    u32::from_str_radix(format!("{node:?}").strip_prefix("Node at 0x").unwrap(), 16).unwrap()
}

/// `collector`, as if garbage that was never touched filled the first 2 GiB of its heap.
fn starting_high(collector: CollectorSpec) -> CollectorSpec {
    thread_local!(static INNER: Cell<Option<CollectorSpec>> = const { Cell::new(None) });
    fn build(setup: &mut Setup) -> Built {
        let mut collector = (INNER.get().unwrap().build)(setup)?;
        loop {
            let mut runs = Vec::new();
            collector.refill(Request::new(Words(1), Words(1 << 20)), &mut runs);
            if runs.last().is_none_or(|run| run.end.offset() >= TWO_GIB) {
                return Ok(collector);
            }
        }
    }
    INNER.set(Some(collector));
    CollectorSpec { build, ..collector }
}

#[test]
fn objects_above_two_gibibytes_are_collected_like_any_other() {
    each_collector(|collector| {
        let m = &mut attach(fixed(starting_high(collector), 4096).stress(ONLY_SHARE));
        let kept = tree(m, 14);
        // A collection while the tree is built can put either end of it lower down.
        let spine = std::iter::successors(Some(kept.get(m)), |node| node.first());
        assert!(spine.map(address).any(|address| address >= TWO_GIB));
        for collect in [Mutator::collect_young, Mutator::collect].repeat(2) {
            let young = tree(m, 13);
            kept.get(m).set_first(&young);
            drop(young);
            collect(m);
            churn(m, 1000);
            assert_tree(kept.get(m), 14);
        }
        assert_eq!(live_objects(m), 32_767);
    });
}

#[test]
#[ignore = "touches 4 GiB of memory"]
fn the_largest_heap_can_be_filled_to_its_end() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 4096));
        let room = usable(collector, m.heap().limit());
        let len = (room * 95 / 100) as usize;
        let huge = Bytes::new(m, len, 7).unwrap().root();
        huge.get(m).set(len - 1, 8);
        let mut rest = List::new(m, 0);
        let error = rest.fill_heap(m);
        assert!(error.live.bytes() > room * 96 / 100, "{error}");
        assert_eq!([0, len - 2, len - 1].map(|index| huge.get(m).get(index)), [7, 7, 8]);
        drop(huge);
        assert_eq!(live_objects(m), rest.len.into());
        rest.assert_whole(m);
    });
}
