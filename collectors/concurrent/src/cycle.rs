//! One cycle, and the parts that workers, helping mutators and pauses take in its marking.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};
use std::{hint, mem, thread};

use gclab_heap::timing::PhaseTimes;
use gclab_heap::{Duty, Errands, LogEntry, MarkBitmap, Pause, Tally, Workers};
use gclab_trace::Share;
use parking_lot::Mutex;

use crate::marking::{Marking, Work};
use crate::phases::{Phases, RemarkPhases, StartPhases};

/// The references that a worker follows before it reports its progress and looks for idle ones.
const EDGES_IN_A_SLICE: usize = 4096;
/// Those that a helping mutator follows between looks at the clock.
const EDGES_IN_AN_ASSIST: usize = 512;
/// The most that a Remark follows before it lets the mutators go on.
pub(crate) const REMARK_EDGES: usize = 4096;
/// The most steps that it takes in the weak tables. It leaves larger tables than it could finish
/// to a worker, if there is one.
const REMARK_WEAK_STEPS: usize = 16;
const REMARK_WEAK_ENTRIES: usize = 2048;
/// How long a mutator waits for each reference that it owes, when all the work is in other hands, as
/// it is on a list.
const WAIT: Duration = Duration::from_nanos(12);
/// After this long it offers its core, which the worker may be waiting for, unless its delay is
/// bounded: it might not get the core back for milliseconds.
const SPIN: Duration = Duration::from_micros(20);

pub(crate) struct Cycle {
    pub(crate) marking: Marking,
    /// All the objects in the heap when the cycle began.
    occupied: Tally,
    /// The workers that mark beside the mutators, and how many of them are at it.
    markers: usize,
    active_markers: AtomicUsize,
    filtered_buffers: AtomicU64,
    phases: Arc<Phases>,
    /// Written only by threads that hold a share, so it is complete once the marking is closed.
    times: Arc<PhaseTimes>,
    /// Mutators help as worker 0, one at a time.
    helping: Mutex<()>,
}

impl Cycle {
    /// `marks` is clear.
    pub(crate) fn new(pause: &Pause, marks: &Arc<MarkBitmap>, phases: &Arc<Phases>) -> Cycle {
        let tree = Arc::clone(&phases.concurrent.tree);
        Cycle {
            marking: Marking::new(pause, marks),
            occupied: pause.occupied,
            // Half of the workers, which leaves the other cores to the mutators.
            markers: pause.workers.count() / 2,
            active_markers: 0.into(),
            filtered_buffers: 0.into(),
            phases: Arc::clone(phases),
            times: Arc::new(PhaseTimes::new(tree, pause.workers.count(), Instant::now())),
            helping: Mutex::new(()),
        }
    }

    /// The objects that have been marked, and all that have been allocated since the cycle began.
    pub(crate) fn retained(&self, pause: &Pause) -> Tally {
        let (now, then) = (pause.occupied, self.occupied);
        let new = Tally { objects: now.objects - then.objects, words: now.words - then.words };
        self.marking.marked() + new
    }

    pub(crate) fn has_markers(&self) -> bool {
        self.markers > 0
    }

    /// Whether all that can be done beside the mutators has been.
    pub(crate) fn awaits_remark(&self) -> bool {
        match self.has_markers() {
            true => self.active_markers.load(Acquire) == 0,
            false => self.marking.is_idle(),
        }
    }

    pub(crate) fn shade_roots(&self, pause: &Pause, phases: &StartPhases) {
        let _timer = pause.times.time(phases.roots);
        for &(kind, phase, scanned) in &phases.root_kinds {
            let mut ranges = pause.roots.iter().filter(|range| range.kind == kind).peekable();
            if ranges.peek().is_some() {
                let _timer = pause.times.time(phase);
                let slots: usize = ranges.map(|range| self.marking.shade_roots(pause, range)).sum();
                pause.times.count(scanned, slots as u64);
            }
        }
    }

    /// Sets the markers to work, unless some are. Each stops when it finds nothing to do.
    pub(crate) fn spawn_markers(self: &Arc<Cycle>, workers: &Workers) {
        if self.active_markers.compare_exchange(0, self.markers, Acquire, Relaxed).is_ok() {
            for worker in 1..=self.markers {
                let leave = |cycle: Arc<Cycle>| _ = cycle.active_markers.fetch_sub(1, Release);
                let cycle = mem::DropGuard::new(Arc::clone(self), leave);
                let errands = workers.errands();
                workers.spawn(move || cycle.work_as(worker, &errands));
            }
        }
    }

    fn work_as(&self, worker: usize, errands: &Errands) {
        let marking = &self.marking;
        while !marking.backlog.is_closed() {
            errands.run_one();
            let work = self.take_any_work().map(|work| work.share);
            let Some(mut share) = work.or_else(|| marking.backlog.take_until_finished()) else {
                if marking.is_idle() {
                    return;
                }
                thread::yield_now();
                continue;
            };
            // The share is put back before an errand, which can take milliseconds.
            while share.has_work() {
                self.mark_as(worker, &mut share, EDGES_IN_A_SLICE);
                share.split_if_wanted();
                if errands.are_waiting() {
                    break;
                }
            }
        }
    }

    fn take_work(&self) -> Option<Work<'_>> {
        self.marking.take_work(&self.phases.root_scanning)
    }

    fn take_any_work(&self) -> Option<Work<'_>> {
        let clock = &self.phases.weak_processing;
        let weak_work = || self.marking.take_weak_work(|weak, grey| clock.time(|| weak.step(grey)));
        self.take_work().or_else(weak_work)
    }

    /// Shades a mutator's full buffer. Most of its objects are marked already, and are dropped.
    pub(crate) fn filter_buffer(&self, buffer: &[LogEntry]) {
        self.filtered_buffers.fetch_add(1, Relaxed);
        self.phases.filtering.time(|| self.marking.shade(buffer.iter().map(|entry| entry.object)));
    }

    /// What a mutator does when it has outrun the marking: follows `edges` references, or as many
    /// as it can in the `longest` time.
    pub(crate) fn assistance(self: &Arc<Cycle>, edges: usize, longest: Duration) -> Duty {
        let cycle = Arc::clone(self);
        Duty::Assist(Box::new(move || {
            let (start, mut left) = (Instant::now(), edges);
            while left > 0 && !cycle.awaits_remark() {
                let done = cycle.assist_once(left.min(EDGES_IN_AN_ASSIST));
                left = left.saturating_sub(done.unwrap_or(0));
                match (done, start.elapsed()) {
                    (_, spent) if spent >= longest => break,
                    (Some(_), _) => {}
                    (None, waited) if waited >= WAIT * edges as u32 => break,
                    (None, waited) if waited >= SPIN && longest == Duration::MAX => {
                        thread::yield_now()
                    }
                    (None, _) => hint::spin_loop(),
                }
            }
        }))
    }

    /// Gives how much it did, unless there was no work to be had.
    fn assist_once(&self, edges: usize) -> Option<usize> {
        let _turn = self.helping.try_lock()?;
        // A step in large weak tables can take too long for a mutator.
        let mut work = if self.has_markers() { self.take_work() } else { self.take_any_work() }?;
        Some(work.effort + self.mark_as(0, &mut work.share, edges))
    }

    /// Marks outside a pause, timed as `worker`'s part of the cycle.
    fn mark_as(&self, worker: usize, share: &mut Share, edges: usize) -> usize {
        let phases = &self.phases.concurrent;
        let times = self.times.worker(phases.section, worker);
        let _timer = times.time(phases.marking);
        let (followed, marked) = self.phases.marking.time(|| self.marking.mark(share, edges));
        times.count(phases.objects, marked.objects.into());
        times.count(phases.bytes, marked.words.size().bytes());
        followed
    }

    /// Shades the mutators' buffers, and goes on with the marking and the weak tables: to the end,
    /// or for at most `edges` references and a few steps. Tells whether all is done.
    pub(crate) fn remark(
        &self,
        pause: &Pause,
        phases: &RemarkPhases,
        edges: Option<usize>,
    ) -> bool {
        let marking = &self.marking;
        let mut own = {
            let _timer = pause.times.time(phases.buffers);
            pause.times.count(phases.entries, pause.log.len() as u64);
            let logged = pause.log.iter().map(|entry| entry.object);
            Some(marking.shade_in(pause, logged.filter(|&object| !marking.is_marked(object))))
        };
        let mut edges_left = edges.unwrap_or(usize::MAX);
        let mut steps_left = match edges {
            None => usize::MAX,
            Some(_) if self.has_markers() && marking.weak.entries() > REMARK_WEAK_ENTRIES => 0,
            Some(_) => REMARK_WEAK_STEPS,
        };
        while self.finalize_marking(pause, phases, own.take(), &mut edges_left) {
            if steps_left > 0
                && let Some(work) =
                    marking.take_weak_work(|weak, grey| weak.step_in(pause, &phases.weak, grey))
            {
                (own, steps_left) = (Some(work.share), steps_left - 1);
            } else if marking.is_idle() {
                let was_clearing = marking.weak.is_clearing();
                if marking.weak.advance(marking.marked().words) {
                    return true;
                }
                if !was_clearing {
                    edges_left = edges_left.max(REMARK_EDGES / 2);
                }
            } else if edges.is_some() {
                break;
            } else {
                thread::yield_now();
            }
        }
        false
    }

    /// Marks until no work is to be had, and tells whether the `edges` lasted for that.
    fn finalize_marking(
        &self,
        pause: &Pause,
        phases: &RemarkPhases,
        own: Option<Share>,
        edges: &mut usize,
    ) -> bool {
        let _timer = pause.times.time(phases.finalize);
        let own = own.map(|share| Work { share, effort: 0 });
        for mut work in own.into_iter().chain(std::iter::from_fn(|| self.take_work())) {
            while work.share.has_work() && *edges > 0 {
                let slice = EDGES_IN_A_SLICE.min(*edges);
                let (followed, marked) = self.marking.mark(&mut work.share, slice);
                pause.times.count(phases.marked, marked.objects.into());
                *edges -= followed;
                if *edges > REMARK_EDGES {
                    work.share.split_if_wanted();
                }
            }
            if work.share.has_work() || (*edges == 0 && work.effort > 0) {
                return false;
            }
            *edges = edges.saturating_sub(work.effort);
        }
        true
    }

    /// Stops the workers. Gives the cycle's phases and its length.
    pub(crate) fn close(&self) -> (Arc<PhaseTimes>, Duration) {
        self.marking.close();
        let (phases, length) = (&self.phases.concurrent, self.times.start().elapsed());
        self.times.record_serial(phases.section, length);
        self.times.count(phases.filtered_buffers, self.filtered_buffers.load(Relaxed));
        (Arc::clone(&self.times), length)
    }
}
