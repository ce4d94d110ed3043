//! A collector that panics on a helper, in the middle of a real parallel trace.

use std::sync::Barrier;
use std::thread::{self, ThreadId};

use gclab_heap::{
    Access, Address, Built, BumpSpace, Collector, CollectorSpec, Feature, MarkBitmap, Marker,
    Outcome, Pause, Request, Setup, Span, Tally,
};
use gclab_trace::{Trace, Visit, Visitor, Vocabulary};

use crate::support::*;

const PANICKING: CollectorSpec = CollectorSpec {
    features: &[Feature::Threads],
    ..CollectorSpec::new("panicking", "marks, and frees nothing", build)
};

struct Panicking {
    space: BumpSpace,
    marks: MarkBitmap,
    trace: Trace,
}

fn build(setup: &mut Setup) -> Built {
    Ok(Box::new(Panicking {
        space: BumpSpace::new(setup.memory().span()),
        marks: MarkBitmap::new(setup)?,
        trace: setup.kind("Full", "Prepare", |tree| Trace::declare(tree, Vocabulary::MARKING)).1,
    }))
}

impl Collector for Panicking {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(self.space.take(request));
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        self.marks.clear(self.space.used());
        let thread = thread::current().id();
        let visitor = || OnlyOn { thread, marker: self.marks.marker(pause.memory) };
        Outcome::exhaustive(self.trace.run(pause, visitor).tally)
    }
}

struct OnlyOn<'a> {
    thread: ThreadId,
    marker: Marker<'a>,
}

impl Visitor for OnlyOn<'_> {
    fn wants(&self, _: Address) -> bool {
        true
    }

    fn visit(&mut self, object: Address, access: Access) -> Visit {
        assert!(thread::current().id() == self.thread, "a helper's fault");
        self.marker.mark(object, access).map_or(Visit::done(object), Visit::scan)
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.marker.survivor(object)
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.marker.finish(access)
    }
}

#[test]
fn a_panic_on_a_helper_reaches_the_caller_and_leaves_no_thread_waiting() {
    watchdog(|| {
        for workers in [2, 8] {
            let heap = fixed(PANICKING, 4).workers(workers).stress(ONLY_SHARE).build().unwrap();
            let step = Barrier::new(2);
            thread::scope(|scope| {
                scope.spawn(|| {
                    let m = &mut heap.attach().unwrap();
                    m.blocking(|| [step.wait(), step.wait()]);
                    assert_contains(&panic_message(|| leaf(m, 0).id()), "the heap is unusable");
                });
                step.wait();
                let mut m = heap.attach().unwrap();
                let _tree = tree(&mut m, 14);
                let message = std::iter::repeat_with(|| caught(|| m.collect())).flatten().next();
                step.wait();
                assert_eq!(message.as_deref(), Some("a helper's fault"));
            });
        }
    });
}
