//! A mark-sweep collector, but for the parts that are in `exercises.rs`. This file needs no change.

use gclab_heap::timing::Phase;
use gclab_heap::*;

use crate::exercises::{self, FEATURES};

pub const SWEEPER: CollectorSpec = CollectorSpec {
    features: FEATURES,
    ..CollectorSpec::new("sweeper", "the course's exercises: marks, and then sweeps", build)
};

/// One collection's marking.
#[allow(dead_code, reason = "only the finished exercises read all of it")]
pub struct Marking<'a> {
    pub memory: &'a Memory,
    pub marker: Marker<'a>,
}

struct Sweeper {
    memory: Memory,
    marks: MarkBitmap,
    free: FreeLists,
    phases: (Phase, WeakPhases, Phase),
}

fn build(setup: &mut Setup) -> Built {
    let (memory, mut free) = (setup.memory().clone(), FreeLists::default());
    free.add(&memory, memory.span());
    let (_, phases) = setup.kind("Full", "Prepare", |tree| {
        let mark = tree.serial(Phase::PAUSE, "Mark");
        (mark, WeakPhases::declare(tree, Phase::PAUSE), tree.serial(Phase::PAUSE, "Sweep"))
    });
    Ok(Box::new(Sweeper { marks: MarkBitmap::new(setup)?, memory, free, phases }))
}

impl Collector for Sweeper {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        self.free.refill(&self.memory, request, runs);
    }

    fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        Some(Placement { address: self.free.take_any(&self.memory, size)?.start, watched: false })
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let (memory, (mark, weak, sweep)) = (pause.memory, self.phases);

        let timer = pause.times.time(mark);
        self.marks.clear(memory.span());
        let mut marking = Marking { memory, marker: self.marks.marker(memory) };
        for (_, object) in pause.root_references() {
            marking.mark_from(object, &mut |_| ());
        }
        drop(timer);

        pause.weak.process(pause, &weak, Scope::Full, &mut marking);
        let live = marking.marker.finish(Access::Exclusive);

        let _timer = pause.times.time(sweep);
        exercises::sweep(memory, &self.marks, &mut self.free);
        Outcome::exhaustive(live)
    }
}
