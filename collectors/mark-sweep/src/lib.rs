//! Mark-sweep, after McCarthy, with a mark bitmap and segregated free lists.
//!
//! Objects never move. To collect:
//!
//! 1. Clear the marks.
//! 2. *Mark*: trace from the roots, setting the bits of every word of each object reached.
//! 3. *Sweep*: put each run of unmarked words on the free list for its size. The runs are read from
//!    the bitmap, so dead neighbours are coalesced without being looked at.
//!
//! The trace scans each object that it marks, so when it ends no marked object refers to an
//! unmarked one, and what is unmarked is unreachable. Above the last live object lies the
//! *wilderness*, which needs neither clearing nor sweeping. Free memory can be too fragmented for a
//! large object even when there is enough of it; that is the price of not moving.
#![forbid(unsafe_code)]

use gclab_heap::timing::{ByteSize, Counter, Phase, PhaseTree};
use gclab_heap::{
    Built, BumpSpace, Collector, CollectorSpec, Feature, FreeLists, MarkBitmap, Memory, Outcome,
    Pause, Placement, Request, Setup, Span, Words,
};
use gclab_trace::{ClearMarks, Trace, Vocabulary};

/// The `mark-sweep` collector.
pub const MARK_SWEEP: CollectorSpec = CollectorSpec {
    features: Feature::COMPLETE,
    ..CollectorSpec::new(
        "mark-sweep",
        "marks the live objects in place and sweeps the rest into free lists",
        MarkSweep::build,
    )
};

/// The words that a worker sweeps at a time.
const SWEEP_CHUNK: Words = Words(256 << 10);

/// Shorter runs hold so few objects that they are used last.
const WORTHWHILE_RUN: Words = Words(32);

struct MarkSweep {
    memory: Memory,
    /// Objects and free runs up to its top, and the wilderness above.
    space: BumpSpace,
    /// Where new objects may go. Older ones can lie above it after the heap has shrunk.
    usable: Span,
    free: FreeLists,
    marks: MarkBitmap,
    phases: Phases,
}

#[derive(Clone, Copy)]
struct Phases {
    clear: ClearMarks,
    mark: Trace,
    sweep: Phase,
    sweep_chunks: Phase,
    free_runs: Counter,
    merge_lists: Phase,
}

impl Phases {
    fn declare(tree: &mut PhaseTree) -> Phases {
        let clear = ClearMarks::declare(tree);
        let mark = Trace::declare(tree, Vocabulary::MARKING);
        let sweep = tree.serial(Phase::PAUSE, "Sweep");
        let sweep_chunks = tree.parallel(sweep, "Sweep Chunks");
        let free_runs = tree.counter(sweep_chunks, "Free Runs");
        let merge_lists = tree.serial(sweep, "Merge Free Lists");
        Phases { clear, mark, sweep, sweep_chunks, free_runs, merge_lists }
    }
}

impl MarkSweep {
    fn build(setup: &mut Setup) -> Built {
        let usable = setup.memory().up_to(setup.capacity());
        let (kind, phases) = setup.kind("Full", "Pre Mark", Phases::declare);
        setup.never_moves(kind);
        Ok(Box::new(MarkSweep {
            memory: setup.memory().clone(),
            space: BumpSpace::new(usable),
            usable,
            free: FreeLists::default(),
            marks: MarkBitmap::new(setup)?,
            phases,
        }))
    }

    fn sweep(&mut self, pause: &Pause) {
        let Phases { sweep, sweep_chunks, free_runs, merge_lists, .. } = self.phases;
        let _timer = pause.times.time(sweep);
        self.space.free_from(self.marks.marked_end(self.space.used()), pause.memory);
        pause.memory.decommit(self.space.set_end(self.usable.end));

        let chunks: Vec<Span> = self.space.used().chunks(SWEEP_CHUNK).collect();
        let lists = pause.share_out(sweep, sweep_chunks, chunks.len(), |index, _, times| {
            let (mut lists, mut runs) = (FreeLists::default(), 0);
            for run in self.runs_starting_in(chunks[index]) {
                self.release(run, &mut lists);
                runs += 1;
            }
            times.count(free_runs, runs);
            lists
        });

        let _timer = pause.times.time(merge_lists);
        self.free.clear();
        lists.iter().for_each(|lists| self.free.append(pause.memory, lists));
    }

    /// Lists the usable part of a free run, and gives the rest back to the system.
    #[inline]
    fn release(&self, run: Span, lists: &mut FreeLists) {
        self.memory.free(run);
        lists.add(&self.memory, run.overlap(self.usable));
        if run.end > self.usable.end {
            self.memory.decommit(Span { start: run.start.max(self.usable.end), ..run });
        }
    }

    /// The free runs that begin in `chunk`, whole: a run belongs to one chunk, however long it is.
    fn runs_starting_in(&self, chunk: Span) -> impl Iterator<Item = Span> {
        let used = self.space.used();
        let begun_earlier =
            chunk.start > used.start && !self.marks.is_marked(chunk.start - Words(1));
        let start = if begun_earlier { self.marks.next_marked(chunk) } else { chunk.start };
        self.marks.unmarked_runs(Span { start, ..chunk }).map(move |run| Span {
            end: self.marks.next_marked(Span { start: run.end, end: used.end }),
            ..run
        })
    }
}

impl Collector for MarkSweep {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        let worthwhile = Request::new(request.need.max(WORTHWHILE_RUN), request.want);
        if self.free.refill(&self.memory, worthwhile, runs) > Words::ZERO {
            return;
        }
        match self.space.take(request) {
            Some(wilderness) => runs.push(wilderness),
            None => drop(self.free.refill(&self.memory, request, runs)),
        }
    }

    fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        let reused = self.free.take_any(&self.memory, size);
        let run = reused.or_else(|| self.space.take(Request::exactly(size)))?;
        Some(Placement { address: run.start, watched: false })
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        self.phases.clear.run(pause, &self.marks, &[self.space.used()]);
        let live = self.phases.mark.run(pause, || self.marks.marker(pause.memory)).tally;
        self.sweep(pause);
        Outcome::exhaustive(live)
    }

    fn resize(&mut self, capacity: Words) -> Words {
        let before = std::mem::replace(&mut self.usable, self.memory.up_to(capacity));
        self.memory.decommit(self.space.set_end(self.usable.end));
        if before.end.min(self.usable.end) < self.space.top() {
            let mut lists = FreeLists::default();
            self.marks
                .unmarked_runs(self.space.used())
                .for_each(|run| self.release(run, &mut lists));
            self.free = lists;
        }
        capacity
    }

    fn expand(&mut self, capacity: Words) -> bool {
        let end = self.memory.up_to(capacity).end;
        let gained = Span { start: std::mem::replace(&mut self.usable.end, end), end };
        self.space.set_end(end);
        // Nothing has been allocated there since the marking, but older objects may lie there.
        let among_objects = gained.overlap(self.space.used());
        self.marks.unmarked_runs(among_objects).for_each(|run| self.free.add(&self.memory, run));
        true
    }

    fn metadata_size(&self) -> ByteSize {
        self.free.metadata_size()
    }
}
