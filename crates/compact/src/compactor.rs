//! The four steps of a compaction.

use std::io;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU32};

use crossbeam::utils::Backoff;
use gclab_heap::{
    Address, Header, MarkBitmap, Memory, Object, Pause, Setup, SideTable, Slot, Span, Tally, Words,
};
use gclab_trace::Marking;

use crate::plan::Plan;
use crate::{CHUNK, CompactPhases, chunk_number};

/// What a compaction left.
#[derive(Clone, Copy, Debug)]
pub struct Compacted {
    /// The live objects, which now lie together from [`Memory::START`].
    pub live: Tally,
    /// The first free word.
    pub end: Address,
}

/// The side tables that compaction needs beside a mark bitmap.
#[derive(Debug)]
pub struct Compactor {
    live_before: SideTable<AtomicU16>,
    /// For each chunk, the live object that reaches into it from a lower one, or null.
    overhangs: SideTable<AtomicU32>,
}

impl Compactor {
    /// A compactor for the heap being set up.
    pub fn new(setup: &mut Setup) -> io::Result<Compactor> {
        let live_before = setup.side_table(MarkBitmap::CELL)?;
        Ok(Compactor { live_before, overhangs: setup.side_table(CHUNK)? })
    }

    /// Collects the whole heap, whose objects all lie in the spans `used`, lowest first. Each live
    /// object's header is replaced by `new_header` of it. Afterwards `marks` describes where the
    /// objects were, and the caller frees what is above them now.
    pub fn run(
        &self,
        pause: &Pause,
        phases: &CompactPhases,
        marks: &MarkBitmap,
        used: &[Span],
        new_header: impl Fn(Header) -> Header + Sync,
    ) -> Compacted {
        let covered = whole_chunks(pause.memory, used);
        let chunks: Vec<Span> = covered.iter().flat_map(|span| span.chunks(CHUNK)).collect();

        phases.clear.run(pause, marks, &covered);
        let overhangs = &*self.overhangs;
        let then = move |object| note_overhang(overhangs, object);
        let marker = || Marking { marker: marks.marker(pause.memory), then };
        let live = phases.mark.run(pause, marker).tally;
        let plan = Plan::new(pause, phases.prepare, marks, &self.live_before, &chunks);
        let compaction = Compaction { pause, phases, marks, chunks: &chunks, plan };
        compaction.adjust_pointers(overhangs, new_header);
        compaction.slide();
        Compacted { live, end: compaction.plan.end }
    }
}

/// `spans` widened to whole chunks, and joined where they then meet.
fn whole_chunks(memory: &Memory, spans: &[Span]) -> Vec<Span> {
    let mut covered: Vec<Span> = Vec::new();
    for span in spans.iter().filter(|span| !span.is_empty()) {
        let start = Address::of_word(chunk_number(span.start) * CHUNK.count());
        let end = span.end.word_index().next_multiple_of(CHUNK.count());
        let end = Address::of_word(end.min(memory.span().end.word_index()));
        match covered.last_mut() {
            Some(last) if last.end >= start => last.end = end,
            _ => covered.push(Span { start: start.max(Memory::START), end }),
        }
    }
    covered
}

/// Notes an object that crosses from one chunk into another: with those known, each chunk can be
/// parsed on its own, and a long array is adjusted by many workers.
#[inline(always)]
fn note_overhang(overhangs: &[AtomicU32], object: Object) {
    for chunk in chunk_number(object.address)..chunk_number(object.span().end - Words(1)) {
        overhangs[chunk + 1].store(object.address.offset(), Relaxed);
    }
}

/// A compaction whose plan is made.
struct Compaction<'a> {
    pause: &'a Pause<'a>,
    phases: &'a CompactPhases,
    marks: &'a MarkBitmap,
    chunks: &'a [Span],
    plan: Plan<'a>,
}

impl Compaction<'_> {
    /// Also sets the new headers, and leaves `overhangs` null for the next compaction.
    fn adjust_pointers(
        &self,
        overhangs: &[AtomicU32],
        new_header: impl Fn(Header) -> Header + Sync,
    ) {
        let Compaction { pause, phases, marks, chunks, plan } = self;
        let (memory, step) = (pause.memory, phases.adjust);
        let _timer = pause.times.time(step.section);
        pause.share_out(step.section, step.chunks, chunks.len(), |index, _, _| {
            let chunk = chunks[index];
            let mut next = chunk.start;
            if let Some(address) = Slot(overhangs[chunk_number(next)].swap(0, Relaxed)).reference()
            {
                let object = memory.object(address);
                self.adjust(object.slots.overlap(chunk));
                next = object.span().end;
            }
            for run in marks.marked_runs(Span::between(next, chunk.end)) {
                let mut address = run.start;
                while address < run.end {
                    let object = memory.object(address);
                    if new_header(object.header) != object.header {
                        memory.set_header(address, new_header(object.header));
                    }
                    self.adjust(object.slots.overlap(chunk));
                    address = object.span().end;
                }
            }
        });

        let _timer = pause.times.time(phases.adjust_roots);
        for (root, target) in pause.root_references() {
            root.set(Slot::to(plan.new_address(target)));
        }
        pause.weak.relocate(memory, |object| plan.new_address(object));
    }

    #[inline(always)]
    fn adjust(&self, slots: Span) {
        let memory = self.pause.memory;
        for slot in slots.addresses() {
            if let Some(target) = memory.load(slot).reference()
                && target >= self.plan.dense_end
            {
                memory.update(slot, self.plan.new_address(target));
            }
        }
    }

    fn slide(&self) {
        let Compaction { pause, phases, marks, chunks, plan } = self;
        let step = phases.slide;
        let _timer = pause.times.time(step.section);
        let moving = &chunks[chunks.partition_point(|chunk| chunk.end <= plan.dense_end)..];
        let moved: Vec<AtomicBool> = moving.iter().map(|_| AtomicBool::new(false)).collect();
        pause.share_out(step.section, step.chunks, moving.len(), |index, worker, times| {
            let (chunk, destination) = (moving[index], plan.destination(moving[index]));
            let first_hit = moving.partition_point(|lower| lower.end <= destination.start);
            let backoff = Backoff::new();
            for lower in (first_hit..index).take_while(|&hit| moving[hit].start < destination.end) {
                while !moved[lower].load(Acquire) && !worker.is_abandoned() {
                    backoff.snooze();
                }
            }
            let (mut to, mut words) = (destination.start, Words::ZERO);
            for run in marks.marked_runs(chunk) {
                if run.start != to {
                    pause.memory.slide(run, to);
                    words += run.len();
                }
                to = to + run.len();
            }
            moved[index].store(true, Release);
            times.count(phases.moved_bytes, words.size().bytes());
        });
    }
}
