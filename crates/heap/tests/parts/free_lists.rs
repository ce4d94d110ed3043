//! Free lists against a plain list of runs.

use gclab_heap::{FreeLists, Memory, Request, Span, Words};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

fn size() -> impl Strategy<Value = u32> {
    prop_oneof![1..12u32, 1..200u32, 1..3000u32]
}

/// The lists, and the runs that they should hold.
struct Checked {
    memory: Memory,
    lists: FreeLists,
    model: Vec<Span>,
}

impl Checked {
    /// Half of the runs come through a second set of lists, as in a parallel sweep.
    fn new(layout: &[(u32, u32)]) -> Checked {
        let (memory, mut model) = (memory(), lay_out(layout));
        let [mut lists, mut other] = [(); 2].map(|()| FreeLists::default());
        let (first, second) = model.split_at(model.len() / 2);
        first.iter().for_each(|&run| lists.add(&memory, run));
        second.iter().for_each(|&run| other.add(&memory, run));
        lists.append(&memory, &other);
        model.retain(|run| run.len() >= Words(2));
        Checked { memory, lists, model }
    }

    /// Removes `run` from the model, and overwrites it as its new owner would.
    fn taken(&mut self, run: Span) {
        let index = self.model.iter().position(|free| free.overlap(run) == run);
        let free = self.model.swap_remove(index.expect("the run is not free"));
        let rests = [Span::between(free.start, run.start), Span::between(run.end, free.end)];
        self.model.extend(rests.into_iter().filter(|rest| rest.len() >= Words(2)));
        self.memory.free(run);
    }

    fn longest(&self) -> Words {
        self.model.iter().map(|run| run.len()).max().unwrap_or_default()
    }

    fn assert_nothing_is_lost(mut self) {
        let anything = Request::new(Words(1), Words(1 << 18));
        let mut left: Vec<_> =
            std::iter::from_fn(|| self.lists.take(&self.memory, anything)).collect();
        left.sort();
        self.model.sort();
        assert_eq!(left, self.model);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn take_meets_the_need_and_overlooks_only_a_close_fit(
        layout in vec((0..3u32, size()), 0..60),
        requests in vec((size(), size()), 0..80),
    ) {
        let mut checked = Checked::new(&layout);
        for (need, want) in requests {
            let request = Request::new(Words(need), Words(want));
            if let Some(run) = checked.lists.take(&checked.memory, request) {
                assert!((request.need..=request.want).contains(&run.len()));
                checked.taken(run);
            } else {
                assert!(checked.longest().0 <= need + need / 4);
            }
        }
        checked.assert_nothing_is_lost();
    }

    #[test]
    fn take_any_fails_only_if_no_run_is_long_enough(
        layout in vec((0..3u32, size()), 0..60),
        sizes in vec(size().prop_map(Words), 0..80),
    ) {
        let mut checked = Checked::new(&layout);
        for size in sizes {
            let run = checked.lists.take_any(&checked.memory, size);
            assert_eq!(run.map(Span::len), (checked.longest() >= size).then_some(size));
            run.into_iter().for_each(|run| checked.taken(run));
        }
        checked.assert_nothing_is_lost();
    }

    #[test]
    fn refill_gathers_about_what_is_wanted(
        layout in vec((0..3u32, size()), 0..60),
        need in size(),
        want in 0..20_000u32,
    ) {
        let (mut checked, mut runs) = (Checked::new(&layout), Vec::new());
        let request = Request::new(Words(need), Words(want));
        let total = checked.lists.refill(&checked.memory, request, &mut runs);
        assert_eq!(total, runs.iter().map(|run| run.len()).sum());
        assert!(runs.iter().all(|run| run.len() >= request.need));
        runs.into_iter().for_each(|run| checked.taken(run));
        assert!(total < request.want + request.need);
        assert!(total >= request.want || checked.longest().0 <= need + need / 4);
        checked.assert_nothing_is_lost();
    }
}

#[test]
fn an_absurd_request_finds_nothing() {
    let mut checked = Checked::new(&[(0, 1000)]);
    for size in [1 << 30, 1 << 31, u32::MAX].map(Words) {
        assert_eq!(checked.lists.take(&checked.memory, Request::exactly(size)), None);
        assert_eq!(checked.lists.take_any(&checked.memory, size), None);
    }
    checked.assert_nothing_is_lost();
}
