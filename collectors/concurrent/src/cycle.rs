//! One marking, which workers, helping mutators and pauses all take part in.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};
use std::time::{Duration, Instant};
use std::{hint, iter, thread};

use crossbeam::utils::CachePadded;
use gclab_heap::timing::PhaseTimes;
use gclab_heap::{
    Access, Address, Duty, FullBlocks, LogEntry, MarkBitmap, Marker, Memory, Pause, Scope, Span,
    Tally, WeakPhases, Words, Workers,
};
use gclab_trace::{Backlog, Share, Visit, Visitor};
use parking_lot::Mutex;

use crate::chore::Chore;
use crate::phases::{Phases, RemarkPhases, StartPhases};

/// The references that a worker follows before it reports its progress and looks for idle ones.
const STINT: usize = 4096;
/// How long a mutator waits for each reference that it owes, when all the work is in other hands, as
/// it is on a list.
const WAIT: Duration = Duration::from_nanos(12);
/// The references that are as much work as surveying a chunk.
const EDGES_IN_A_SURVEY: usize = 128;
/// After this long it offers its core, which the worker may be waiting for.
const SPIN: Duration = Duration::from_micros(20);

/// How many levels of ephemerons are traced like any other references. Deeper ones wait for weak
/// processing, which is linear on a chain but is all in the pause.
const EPHEMERON_ROUNDS: u32 = 4;

pub(crate) struct Cycle {
    /// The markers read it for each object, and waiting mutators keep writing its neighbours.
    memory: CachePadded<Memory>,
    marks: Arc<MarkBitmap>,
    backlog: Backlog,
    /// Once nothing is grey, this finds the `full_blocks`, so that no refill has to sweep far.
    survey: Chore,
    pub(crate) full_blocks: Arc<FullBlocks>,
    /// All the objects in the heap when the cycle began.
    occupied: Tally,
    marked_objects: AtomicU32,
    marked_words: AtomicU32,
    filtered_buffers: AtomicU64,
    ephemeron_rounds: AtomicU32,
    phases: Arc<Phases>,
    /// Written only by threads that hold a share, so it is complete once the backlog is closed.
    times: Arc<PhaseTimes>,
    /// Mutators help as worker 0, one at a time.
    helping: Mutex<()>,
}

impl Cycle {
    /// `marks` is clear.
    pub(crate) fn new(
        pause: &Pause,
        space: Span,
        marks: &Arc<MarkBitmap>,
        phases: &Arc<Phases>,
    ) -> Cycle {
        let tree = Arc::clone(&phases.concurrent.tree);
        Cycle {
            memory: pause.memory.clone().into(),
            marks: Arc::clone(marks),
            backlog: Backlog::default(),
            survey: Chore::new(space),
            full_blocks: Arc::default(),
            occupied: pause.occupied,
            marked_objects: AtomicU32::new(0),
            marked_words: AtomicU32::new(0),
            filtered_buffers: AtomicU64::new(0),
            ephemeron_rounds: AtomicU32::new(0),
            phases: Arc::clone(phases),
            times: Arc::new(PhaseTimes::new(tree, pause.workers.count(), Instant::now())),
            helping: Mutex::new(()),
        }
    }

    /// The objects of the snapshot that have been marked so far.
    pub(crate) fn marked(&self) -> Tally {
        let (objects, words) = (self.marked_objects.load(Relaxed), self.marked_words.load(Relaxed));
        Tally { objects, words: Words(words) }
    }

    /// Those, and all that have been allocated since.
    pub(crate) fn retained(&self, pause: &Pause) -> Tally {
        let (now, then) = (pause.occupied, self.occupied);
        self.marked() + Tally { objects: now.objects - then.objects, words: now.words - then.words }
    }

    /// Whether all that can be done beside the mutators is.
    pub(crate) fn is_finished(&self) -> bool {
        self.backlog.is_finished() && self.survey.is_finished()
    }

    pub(crate) fn shade_roots(&self, pause: &Pause, phases: &StartPhases) {
        let _timer = pause.times.time(phases.roots);
        for &(kind, phase, scanned) in &phases.root_kinds {
            for range in pause.roots.iter().filter(|range| range.kind == kind) {
                let _timer = pause.times.time(phase);
                pause.times.count(scanned, range.slots.len() as u64);
                self.shade(range.slots.iter().filter_map(|root| root.get().reference()));
            }
        }
    }

    /// Sets half of the workers marking, which leaves the other cores to the mutators.
    pub(crate) fn spawn_markers(self: &Arc<Cycle>, workers: &Workers) {
        for worker in 1..=workers.count() / 2 {
            let cycle = Arc::clone(self);
            workers.spawn(move || {
                let mark_all = |mut share: Share| {
                    while share.has_work() {
                        cycle.mark_as(worker, &mut share, STINT);
                        share.split_if_wanted();
                    }
                };
                iter::from_fn(|| cycle.backlog.take_until_finished()).for_each(mark_all);
                while !cycle.backlog.is_closed() && cycle.survey_next() {}
                iter::from_fn(|| cycle.backlog.take()).for_each(mark_all);
            });
        }
    }

    /// Shades a mutator's full buffer. Most of its objects are marked already, and are dropped.
    pub(crate) fn filter_buffer(&self, buffer: &[LogEntry]) {
        self.filtered_buffers.fetch_add(1, Relaxed);
        self.phases.filtering.time(|| self.shade(buffer.iter().map(|entry| entry.object)));
    }

    /// What a mutator does when it has outrun the marking: follows `edges` references.
    pub(crate) fn assistance(self: &Arc<Cycle>, edges: usize) -> Duty {
        let cycle = Arc::clone(self);
        Duty::Assist(Box::new(move || {
            let (start, mut left) = (Instant::now(), edges);
            while left > 0 && !cycle.is_finished() {
                if let Some(_turn) = cycle.helping.try_lock()
                    && let Some(mut share) = cycle.backlog.try_take()
                {
                    left -= cycle.mark_as(0, &mut share, left);
                } else if cycle.backlog.is_finished() && cycle.survey_next() {
                    left = left.saturating_sub(EDGES_IN_A_SURVEY);
                } else {
                    match start.elapsed() {
                        waited if waited >= WAIT * edges as u32 => break,
                        waited if waited >= SPIN => thread::yield_now(),
                        _ => hint::spin_loop(),
                    }
                }
            }
        }))
    }

    /// Shades the mutators' buffers and marks on, to the end or for at most `edges` references.
    /// Tells whether the marking is complete.
    pub(crate) fn finalize(
        &self,
        pause: &Pause,
        phases: &RemarkPhases,
        edges: Option<usize>,
    ) -> bool {
        let mut own = {
            let _timer = pause.times.time(phases.buffers);
            pause.times.count(phases.entries, pause.log.len() as u64);
            Some(self.shade(pause.log.iter().map(|entry| entry.object)))
        };
        let _timer = pause.times.time(phases.finalize);
        let mut left = edges.unwrap_or(usize::MAX);
        loop {
            let Some(mut share) = own.take().or_else(|| self.backlog.try_take()) else {
                if self.backlog.is_finished() {
                    let Some(values) = self.shade_ephemeron_values(pause) else { return true };
                    own = Some(values);
                } else if edges.is_some() {
                    return false;
                } else {
                    thread::yield_now();
                }
                continue;
            };
            while share.has_work() {
                if left == 0 {
                    return false;
                }
                let (followed, marked) = self.mark(&mut share, left.min(STINT));
                pause.times.count(phases.marked, marked.objects.into());
                left -= followed;
                if edges.is_none() {
                    share.split_if_wanted();
                }
            }
        }
    }

    /// Once nothing is grey: the values that weak processing would have to trace from, if any.
    fn shade_ephemeron_values(&self, pause: &Pause) -> Option<Share<'_>> {
        let due = (self.ephemeron_rounds.load(Relaxed) < EPHEMERON_ROUNDS)
            .then(|| pause.weak.due_values(&self.memory, |object| self.marks.is_marked(object)))
            .filter(|due| !due.is_empty())?;
        self.ephemeron_rounds.fetch_add(1, Relaxed);
        Some(self.shade(due.into_iter()))
    }

    pub(crate) fn process_weak_tables(&self, pause: &Pause, phases: &WeakPhases) {
        if !pause.weak.is_empty() {
            let marker = self.marks.marker(&self.memory);
            self.count(gclab_trace::process_weak_tables(pause, phases, Scope::Full, marker).0);
        }
    }

    /// Stops the workers. Gives the cycle's phases and its length.
    pub(crate) fn close(&self) -> (Arc<PhaseTimes>, Duration) {
        self.backlog.close();
        let (phases, length) = (&self.phases.concurrent, self.times.start().elapsed());
        self.times.record_serial(phases.section, length);
        self.times.count(phases.filtered_buffers, self.filtered_buffers.load(Relaxed));
        (Arc::clone(&self.times), length)
    }

    /// Turns white objects grey: marks them, and makes their slots a share of the backlog.
    fn shade(&self, objects: impl Iterator<Item = Address>) -> Share<'_> {
        let mut shader = self.shader();
        let grey = objects.filter_map(|object| shader.shade(object));
        let share = self.backlog.start(grey.map(|object| object.slots));
        self.count(shader.finish(Access::Shared));
        share
    }

    /// Gives the references that it followed, and the objects that it marked.
    fn mark(&self, share: &mut Share, edges: usize) -> (usize, Tally) {
        let mut shader = self.shader();
        let followed = share.follow(&self.memory, &mut shader, edges);
        let marked = shader.finish(Access::Shared);
        self.count(marked);
        (followed, marked)
    }

    /// The same outside a pause, timed as `worker`'s part of the cycle.
    fn mark_as(&self, worker: usize, share: &mut Share, edges: usize) -> usize {
        let phases = &self.phases.concurrent;
        let times = self.times.worker(phases.section, worker);
        let _timer = times.time(phases.marking);
        let (followed, marked) = self.phases.marking.time(|| self.mark(share, edges));
        times.count(phases.objects, marked.objects.into());
        times.count(phases.bytes, marked.words.size().bytes());
        followed
    }

    fn survey_next(&self) -> bool {
        let survey = |chunk| self.full_blocks.survey(&self.marks, chunk);
        self.phases.survey.time(|| self.survey.do_next(survey))
    }

    fn shader(&self) -> Shader<'_> {
        Shader(self.marks.marker(&self.memory))
    }

    fn count(&self, marked: Tally) {
        self.marked_objects.fetch_add(marked.objects, Relaxed);
        self.marked_words.fetch_add(marked.words.0, Relaxed);
    }
}

/// A marker that may meet objects which a mutator has only just made.
struct Shader<'a>(Marker<'a>);

impl Shader<'_> {
    #[inline(always)]
    fn shade(&mut self, object: Address) -> Option<gclab_heap::Object> {
        // Pairs with the store of the reference, so that a new object is seen whole.
        fence(Acquire);
        self.0.mark(object, Access::Shared)
    }
}

impl Visitor for Shader<'_> {
    #[inline(always)]
    fn wants(&self, object: Address) -> bool {
        self.0.wants(object)
    }

    #[inline(always)]
    fn visit(&mut self, object: Address, _: Access) -> Visit {
        self.shade(object).map_or(Visit::done(object), Visit::scan)
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.0.survivor(object)
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.0.finish(access)
    }
}
