//! Lazy sweeping.

use gclab_heap::{Granularity, Holes, MarkBitmap, Memory, Request, Setup, Span, Survey, Words};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

/// A space that was full, and in which a marking has just found `live`.
struct Swept {
    memory: Memory,
    marks: MarkBitmap,
    holes: Holes,
}

impl Swept {
    fn new(live: &[Span], granularity: Granularity) -> Swept {
        let memory = memory();
        let marks = MarkBitmap::new(&mut Setup::new(memory.clone(), memory.span().len())).unwrap();
        let mut holes = Holes::new(memory.span());
        assert_eq!(holes.take(&memory, &marks, memory.span().len()), Some(Memory::START));
        live.iter().for_each(|&span| marks.set(span, true));
        holes.set_granularity(granularity);
        holes.restart();
        Swept { memory, marks, holes }
    }

    fn refill(&mut self, need: u32, want: u32) -> Vec<Span> {
        let (mut runs, request) = (Vec::new(), Request::new(Words(need), Words(want)));
        self.holes.refill(&self.memory, &self.marks, request, &mut runs);
        assert!(runs.iter().all(|run| run.len() >= request.need));
        runs
    }

    fn take(&mut self, size: u32) -> Option<Span> {
        let size = Words(size);
        Some(Span::new(self.holes.take(&self.memory, &self.marks, size)?, size))
    }

    fn take_the_rest(&mut self) -> Vec<Span> {
        let refill = || Some(self.refill(2, 1000)).filter(|runs| !runs.is_empty());
        std::iter::from_fn(refill).flatten().collect()
    }

    fn free_runs(&self) -> impl Iterator<Item = Span> {
        self.marks.unmarked_runs(self.memory.span())
    }
}

fn layouts() -> impl Strategy<Value = Vec<Span>> {
    let length = || prop_oneof![1..40u32, 1..3000u32, 1..20_000u32];
    vec((length(), length()), 1..7).prop_map(|layout| lay_out(&layout))
}

fn granularities() -> impl Strategy<Value = Granularity> {
    prop_oneof![Just(Granularity::Lines), Just(Granularity::Words)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn a_large_object_gets_the_lowest_hole_that_fits(live in layouts(), size in 64..40_000u32) {
        let mut swept = Swept::new(&live, Granularity::Lines);
        let lowest = swept.free_runs().find(|run| run.len() >= Words(size));
        prop_assert_eq!(swept.take(size).map(|it| it.start), lowest.map(|it| it.start));
    }

    #[test]
    fn any_requests_get_each_free_word_at_most_once_and_in_the_end_every_line(
        live in layouts(),
        granularity in granularities(),
        requests in vec((prop_oneof![2..2048u32, 2049..30_000u32], 0..20_000u32), 0..20),
        surveyed in 0..30u32,
    ) {
        let (mut swept, mut found) = (Swept::new(&live, granularity), Vec::new());
        let span = swept.memory.up_to(Holes::BLOCK * surveyed);
        let survey = Survey::of(&swept.marks, span, granularity);
        for (need, want) in requests {
            match need <= Request::MAX_NEED.0 {
                true => found.extend(swept.refill(need, want)),
                false => found.extend(swept.take(need)),
            }
            swept.holes.absorb(&survey);
        }
        found.extend(swept.take_the_rest());
        let [free, handed_out] = [swept.free_runs().collect(), found.clone()]
            .map(|runs| runs.into_iter().map(Span::len).sum::<Words>());
        // Each cut, and each end of a hole, can leave a piece that is less than a line or two.
        prop_assert!(free - handed_out <= Holes::LINE * 2 * (live.len() as u32 + 22));
        assert_disjoint_within([found, live].concat(), swept.memory.span());
    }
}

#[test]
fn a_large_object_leaves_the_small_holes_below_it_unswept() {
    let mut swept = Swept::new(&lay_out(&[(100, 100); 500]), Granularity::Lines);
    swept.take(20_000).unwrap();
    let first_hole = swept.free_runs().next().unwrap();
    assert_ne!(swept.memory.load(first_hole.start).0, Memory::POISON);
    assert!(swept.take_the_rest().contains(&first_hole));
}

#[test]
fn objects_that_are_larger_than_a_block_leave_no_gaps() {
    let mut swept = Swept::new(&[], Granularity::Lines);
    let objects: Vec<_> = std::iter::from_fn(|| swept.take(8300)).collect();
    assert_eq!(objects.len() as u32, swept.memory.span().len().0 / 8300);
    assert_eq!(swept.holes.refused(), Some(Words(8300)));
}

#[test]
fn a_limited_search_gives_up_unless_a_survey_has_found_the_hole() {
    let mut swept = Swept::new(&lay_out(&[(0, 20 * Holes::BLOCK.0)]), Granularity::Lines);
    swept.holes.limit_search(Some(Holes::BLOCK));
    assert_eq!(swept.take(5000), None);
    swept.holes.limit_search(Some(Words::ZERO));
    assert_eq!(swept.take(5000), None);
    swept.holes.absorb(&Survey::of(&swept.marks, swept.memory.span(), Granularity::Lines));
    assert!(swept.take(5000).is_some());
}

#[test]
fn a_space_that_grows_in_the_middle_of_a_cycle_goes_on_where_it_ended() {
    let mut swept = Swept::new(&[], Granularity::Lines);
    swept.holes.set_end(Memory::START + Words(10_000));
    let first = swept.take(9000).unwrap();
    assert_eq!(swept.take(9000), None);
    swept.holes.set_end(swept.memory.span().end);
    assert_eq!(swept.take(9000).map(|it| it.start), Some(first.end));
}
