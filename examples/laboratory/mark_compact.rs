use gclab_heap::timing::{Counter, Phase};
use gclab_heap::*;
use gclab_trace::{Trace, Vocabulary};

pub const MARK_COMPACT: CollectorSpec = CollectorSpec {
    features: &[Feature::Reclaiming, Feature::Cycles, Feature::Threads, Feature::WeakReferences],
    options: &[CollectorOption { name: "gap", default: "0", summary: "free words between runs" }],
    ..CollectorSpec::new("mark-compact", "marks in parallel, and slides down", build)
};

struct MarkCompact {
    space: BumpSpace,
    marks: MarkBitmap,
    gap: Words,
    phases: (Trace, Phase, Counter),
}

fn build(setup: &mut Setup) -> Built {
    let (_, phases) = setup.kind("Full", "Prepare", |tree| {
        let mark = Trace::declare(tree, Vocabulary::MARKING);
        let compact = tree.serial(Phase::PAUSE, "Compact");
        (mark, compact, tree.counter(compact, "Live Runs"))
    });
    Ok(Box::new(MarkCompact {
        space: BumpSpace::new(setup.memory().span()),
        marks: MarkBitmap::new(setup)?,
        gap: Words(setup.option("gap", 0..=64)?),
        phases,
    }))
}

impl Collector for MarkCompact {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(self.space.take(request));
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let (memory, used) = (pause.memory, self.space.used());
        let (mark, compact, live_runs) = self.phases;
        self.marks.clear(used);
        let live = mark.run(pause, || self.marks.marker(memory)).tally;

        // Plan: each run of live objects goes just above the one before it.
        let _timer = pause.times.time(compact);
        let (mut moves, mut top) = (Vec::new(), used.start);
        for run in self.marks.marked_runs(used) {
            let to = top + self.gap.min(run.start - top);
            moves.push((run, to));
            top = to + run.len();
        }
        pause.times.count(live_runs, moves.len() as u64);
        let new_address = |object: Address| {
            let (run, to) = moves[moves.partition_point(|(run, _)| run.end <= object)];
            to + (object - run.start)
        };

        // Adjust every reference, while the objects are still where they were.
        for (root, object) in pause.root_references() {
            root.set(Slot::to(new_address(object)));
        }
        for holder in moves.iter().flat_map(|&(run, _)| memory.objects(run)) {
            for (slot, object) in memory.references(holder.slots) {
                memory.update(slot, new_address(object));
            }
        }
        pause.weak.relocate(memory, new_address);

        // Slide, lowest first, so that nothing lands on a run that has yet to move.
        moves.iter().for_each(|&(run, to)| memory.slide(run, to));
        self.space.free_from(top, memory);
        Outcome::exhaustive(live)
    }
}
