//! Lazy sweeping.

use std::sync::Arc;

use gclab_heap::{FullBlocks, Holes, MarkBitmap, Memory, Request, Setup, Span, Words};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

fn marked(memory: &Memory, live: &[Span]) -> MarkBitmap {
    let marks = MarkBitmap::new(&mut Setup::new(memory.clone(), memory.span().len())).unwrap();
    live.iter().for_each(|&span| marks.set(span, true));
    marks
}

/// The runs of each refill, until there are no more.
fn refills(holes: &mut Holes, memory: &Memory, marks: &MarkBitmap) -> Vec<Vec<Span>> {
    let refill = || {
        let mut runs = Vec::new();
        holes.refill(memory, marks, Request::new(Words(4), Words(1000)), &mut runs);
        Some(runs).filter(|runs| !runs.is_empty())
    };
    std::iter::from_fn(refill).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..seeded() })]

    #[test]
    fn knowing_the_full_blocks_changes_no_hole(layout in vec((0..100u32, 1..25_000u32), 1..10)) {
        let (memory, live) = (memory(), lay_out(&layout));
        let full = Arc::new(FullBlocks::default());
        // As in a concurrent cycle, more is marked after the survey.
        full.survey(&marked(&memory, &live[1..]), memory.span());
        let (marks, mut holes) = (marked(&memory, &live), Holes::new(memory.span()));

        let found = refills(&mut holes, &memory, &marks);
        holes.restart_knowing(full);
        prop_assert_eq!(&refills(&mut holes, &memory, &marks), &found);
        assert_disjoint_within([found.concat(), live].concat(), memory.span());
    }
}

#[test]
fn a_refill_does_not_sweep_far_for_more_than_its_first_hole() {
    let memory = memory();
    let marks = marked(&memory, &lay_out(&[(64, 10_000); 8]));
    let found = refills(&mut Holes::new(memory.span()), &memory, &marks);
    assert_eq!(found.iter().map(Vec::len).max(), Some(1));
}
