//! The work of one marking, in bounded pieces that any thread can take.
//!
//! Grey objects are in the backlog. More come from three *sources*: the snapshots of large root sets,
//! the marks of large new objects that are still to be set, and the weak tables. A thread draws on
//! those only while it holds their lock and a share of the backlog, so a pause that gets the lock
//! and finds no share knows that no work is in anyone's hands.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use crossbeam::queue::SegQueue;
use crossbeam::utils::CachePadded;
use gclab_heap::{
    Access, Address, MarkBitmap, Memory, Pause, RootRange, RootSnapshot, Span, Tally, WeakCycle,
    Words, WorkClock,
};
use gclab_trace::{Backlog, Share, Visitor};
use parking_lot::Mutex;

use crate::shading::Shader;

/// A longer range of roots is scanned after the pause.
const ROOTS_IN_A_PAUSE: usize = 256;
/// In a fuller heap a pause only lists the objects that it shades. Marking one can take a cache
/// miss, a page fault and many stores.
const SMALL_HEAP: Words = Words(256 << 10);
/// The most that is marked at a time of memory that is handed out.
const BLACKENED_TOGETHER: Words = Memory::HUGE_PAGE;
/// What drawing on a source counts as, in references followed.
const EFFORT_OF_A_SOURCE: usize = 256;

pub(crate) struct Marking {
    /// The markers read it for each object, and waiting mutators keep writing its neighbours.
    memory: CachePadded<Memory>,
    marks: Arc<MarkBitmap>,
    pub(crate) backlog: Backlog,
    sources: Mutex<Sources>,
    to_blacken: SegQueue<Span>,
    pub(crate) weak: WeakCycle,
    /// Whether `weak` is to be told of each object that is marked.
    is_reporting: AtomicBool,
    marked_objects: AtomicU32,
    marked_words: AtomicU32,
}

#[derive(Default)]
struct Sources {
    snapshots: Vec<RootSnapshot>,
    weak_has_begun: bool,
}

/// Grey objects in a thread's hands, and what it took to find them.
pub(crate) struct Work<'a> {
    pub(crate) share: Share<'a>,
    pub(crate) effort: usize,
}

impl Marking {
    /// `marks` is clear.
    pub(crate) fn new(pause: &Pause, marks: &Arc<MarkBitmap>) -> Marking {
        Marking {
            memory: pause.memory.clone().into(),
            marks: Arc::clone(marks),
            backlog: Backlog::default(),
            sources: Mutex::default(),
            to_blacken: SegQueue::new(),
            weak: WeakCycle::begin(pause, marks),
            is_reporting: false.into(),
            marked_objects: 0.into(),
            marked_words: 0.into(),
        }
    }

    /// The objects of the snapshot that have been marked so far.
    pub(crate) fn marked(&self) -> Tally {
        let (objects, words) = (self.marked_objects.load(Relaxed), self.marked_words.load(Relaxed));
        Tally { objects, words: Words(words) }
    }

    pub(crate) fn is_marked(&self, object: Address) -> bool {
        self.marks.is_marked(object)
    }

    /// Shades what the roots refer to, or has that done later. Gives the slots that it read.
    pub(crate) fn shade_roots(&self, pause: &Pause, range: &RootRange) -> usize {
        if range.slots.len() > ROOTS_IN_A_PAUSE
            && let Some(snapshot) = range.snapshot()
        {
            self.sources.lock().snapshots.push(snapshot);
            return 0;
        }
        self.shade_in(pause, range.slots.iter().filter_map(|root| root.get().reference()));
        range.slots.len()
    }

    /// Turns white objects grey, as a share of the backlog.
    pub(crate) fn shade(&self, objects: impl IntoIterator<Item = Address>) -> Share<'_> {
        let mut share = self.backlog.start([]);
        share.add_objects(objects.into_iter().filter(|&object| !self.marks.is_marked(object)));
        share
    }

    /// The same in a pause.
    pub(crate) fn shade_in(
        &self,
        pause: &Pause,
        objects: impl IntoIterator<Item = Address>,
    ) -> Share<'_> {
        let mut share = self.backlog.start([]);
        if pause.occupied.words > SMALL_HEAP {
            share.add_objects(objects);
        } else {
            self.reporting(|shader| {
                let grey = objects.into_iter().filter_map(|object| shader.shade(object));
                share.add_slots(grey.map(|object| object.slots));
            });
        }
        share
    }

    /// Marks memory that is handed out, so that new objects are black. Only an object's first word
    /// is looked at before the marking is over, so most of a large one can wait.
    pub(crate) fn blacken(&self, run: Span) {
        let (now, later) = run.split(BLACKENED_TOGETHER);
        self.marks.set(now, true);
        if !later.is_empty() {
            self.to_blacken.push(later);
        }
    }

    /// Gives the references that it followed, and the objects that it marked.
    pub(crate) fn mark(&self, share: &mut Share, edges: usize) -> (usize, Tally) {
        if self.is_reporting.load(Relaxed) {
            return self.reporting(|shader| share.follow(&self.memory, shader, edges));
        }
        let mut shader = Shader { marker: self.marks.marker(&self.memory), report: |_| () };
        (share.follow(&self.memory, &mut shader, edges), self.count(&mut shader))
    }

    /// Only while the caller holds a share.
    fn reporting<R>(
        &self,
        work: impl FnOnce(&mut Shader<&mut dyn FnMut(Address)>) -> R,
    ) -> (R, Tally) {
        let mut objects = Vec::new();
        let report: &mut dyn FnMut(Address) = &mut |object| objects.push(object);
        let mut shader = Shader { marker: self.marks.marker(&self.memory), report };
        let (result, marked) = (work(&mut shader), self.count(&mut shader));
        if self.is_reporting.load(Relaxed) {
            self.weak.note_marked(objects);
        }
        (result, marked)
    }

    fn count(&self, shader: &mut impl Visitor) -> Tally {
        let marked = shader.finish(Access::Shared);
        self.marked_objects.fetch_add(marked.objects, Relaxed);
        self.marked_words.fetch_add(marked.words.0, Relaxed);
        marked
    }

    /// Takes a share of the backlog, or else draws on the roots or the new objects, on `clock`.
    pub(crate) fn take_work(&self, clock: &WorkClock) -> Option<Work<'_>> {
        if let Some(share) = self.backlog.try_take() {
            return Some(Work { share, effort: 0 });
        }
        let sources = &mut *self.sources.try_lock()?;
        if sources.snapshots.is_empty() && self.to_blacken.is_empty() {
            return None;
        }
        clock.time(|| {
            self.draw(|grey| {
                self.to_blacken.pop().into_iter().for_each(|run| self.blacken(run));
                sources.snapshots.pop_if(|snapshot| snapshot.scan(grey) == 0);
            })
        })
    }

    /// Has `step` draw on the weak tables, if it is time for that.
    pub(crate) fn take_weak_work(
        &self,
        step: impl FnOnce(&WeakCycle, &mut Vec<Address>) -> bool,
    ) -> Option<Work<'_>> {
        let sources = &mut *self.sources.try_lock().filter(|_| !self.weak.is_idle())?;
        if !sources.weak_has_begun && sources.snapshots.is_empty() && self.backlog.is_finished() {
            self.is_reporting.store(self.weak.follows_marking(), Relaxed);
            // Whoever takes a share after this sees that it must report.
            sources.weak_has_begun = self.backlog.is_finished();
        }
        sources.weak_has_begun.then(|| self.draw(|grey| _ = step(&self.weak, grey)))?
    }

    fn draw(&self, source: impl FnOnce(&mut Vec<Address>)) -> Option<Work<'_>> {
        let (mut share, mut grey) = (self.backlog.start([]), Vec::new());
        (!self.backlog.is_closed()).then(|| source(&mut grey))?;
        share.add_objects(grey.into_iter().filter(|&object| !self.marks.is_marked(object)));
        Some(Work { share, effort: EFFORT_OF_A_SOURCE })
    }

    /// Whether there is no work, nor any in a thread's hands. Only in a pause does that stay so.
    pub(crate) fn is_idle(&self) -> bool {
        self.sources.try_lock().is_some_and(|sources| {
            let are_dry = sources.snapshots.is_empty() && self.to_blacken.is_empty();
            are_dry && self.backlog.is_finished() && self.weak.is_idle()
        })
    }

    /// Ends the marking, finished or not, and waits until no thread is at work on it.
    pub(crate) fn close(&self) {
        self.backlog.close();
        self.sources.lock().snapshots.clear();
    }
}
