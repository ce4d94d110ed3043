//! Weak processing in bounded steps, beside the mutators, for a marking that moves nothing.
//!
//! It takes the steps of [`WeakTables::process`] in the same order, as [`Stage`]s. Only the entries
//! from before the marking take part, since all that a mutator can name later is marked in the end.
//!
//! Until the marking is complete, reading a weak word keeps its target. Afterwards the read clears
//! the word itself if the target is unmarked, so the words of a dead object all go at one moment.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, fence};

use crossbeam::atomic::AtomicCell;
use crossbeam::queue::SegQueue;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashSet;

use super::ephemerons::Undecided;
use super::pages::{PAGE, Pages};
use super::pass::Pass;
use super::{KEY, Queue, Scope, Tables, VALUE, WeakPhases, WeakTables};
use crate::{Address, MarkBitmap, Memory, Pause, Slot, Words};

/// The dead entries that are removed from a map before mutators get a turn at its lock.
const REMOVED_TOGETHER: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Stage {
    /// Keeps the values of ephemerons whose keys are marked. Only a pause can end it.
    Marking,
    ClearingWeakReferences,
    FindingFinalizable,
    /// Keeps the dead finalizable objects, and again ephemerons' values. Only a pause can end it.
    Reviving,
    ClearingEphemerons,
    /// Forgets the dead weak references that were not revived after all.
    SweepingWeakReferences,
    SweepingHashes,
    SweepingOwners,
    Done,
}

#[derive(Debug)]
struct Progress {
    weak_references: Pass<()>,
    ephemerons: Pass<()>,
    undecided: Undecided,
    finalizable: Pass<Queue>,
    /// The dead finalizable objects. Those that have passed have been revived.
    queued: Pass<Queue>,
    hashes: Pass<()>,
    owners: Pass<()>,
    cleared: usize,
    marked_strongly: Words,
}

/// The weak processing of one concurrent marking.
///
/// Once nothing is grey, any thread calls [`step`](Self::step) and marks from what it gives. Whenever
/// neither has anything to do, a pause calls [`advance`](Self::advance), until that is done.
#[derive(Debug)]
pub struct WeakCycle {
    tables: WeakTables,
    memory: Memory,
    marks: Arc<MarkBitmap>,
    stage: AtomicCell<Stage>,
    progress: Mutex<Progress>,
    entries: usize,
    has_references: bool,
    has_ephemerons: bool,
    has_finalizable: bool,
    /// What has been marked since the ephemerons were last looked at.
    reached: SegQueue<Vec<Address>>,
    /// Whether a mutator has got at an unmarked key that may yet be revived, and so can make new
    /// weak references to unmarked objects. Those are not to be cleared.
    key_escaped: AtomicBool,
    new_weak_references: Mutex<FxHashSet<Address>>,
}

impl WeakCycle {
    /// Takes over the entries, in the pause that starts a marking into `marks`.
    pub fn begin(pause: &Pause, marks: &Arc<MarkBitmap>) -> WeakCycle {
        let tables = &mut *pause.weak.0.lock();
        let entries = tables.count(Scope::Full);
        let progress = Progress {
            weak_references: Pass::new(tables.weak_references.take(Scope::Full)),
            ephemerons: Pass::new(tables.ephemerons.take(Scope::Full)),
            undecided: Undecided::default(),
            finalizable: Pass::new(tables.finalizable.take(Scope::Full)),
            queued: Pass::new(Pages::default()),
            hashes: Pass::new(tables.hashes.table.take(Scope::Full)),
            owners: Pass::new(tables.owners.table.take(Scope::Full)),
            cleared: 0,
            marked_strongly: Words::ZERO,
        };
        WeakCycle {
            tables: pause.weak.clone(),
            memory: pause.memory.clone(),
            marks: Arc::clone(marks),
            stage: Stage::Marking.into(),
            entries,
            has_references: entries > progress.hashes.total + progress.owners.total,
            has_ephemerons: progress.ephemerons.total > 0,
            has_finalizable: progress.finalizable.total > 0,
            progress: progress.into(),
            reached: SegQueue::new(),
            key_escaped: false.into(),
            new_weak_references: Mutex::default(),
        }
    }

    /// How many entries it took over.
    pub fn entries(&self) -> usize {
        self.entries
    }

    /// Whether it must be told of all that is marked from its first step on.
    pub fn follows_marking(&self) -> bool {
        self.has_ephemerons
    }

    /// Tells it that `objects` have been marked.
    pub fn note_marked(&self, objects: Vec<Address>) {
        if !objects.is_empty() {
            self.reached.push(objects);
        }
    }

    /// Whether the strong marking is over, so that weak reads must call [`before_read`](Self::before_read).
    pub fn is_clearing(&self) -> bool {
        self.stage.load() > Stage::Marking
    }

    /// Whether there is no step to take, nor any being taken.
    pub fn is_idle(&self) -> bool {
        let Some(progress) = self.progress.try_lock() else { return false };
        let Progress { ephemerons, undecided, queued, .. } = &*progress;
        match self.stage.load() {
            Stage::Marking | Stage::Reviving => {
                let is_decided = ephemerons.ahead.is_empty() && undecided.awake.is_empty();
                is_decided && queued.ahead.is_empty() && self.reached.is_empty()
            }
            stage => stage == Stage::Done,
        }
    }

    /// Deals with about 512 entries, and adds the objects that are to be marked to `grey`. Gives
    /// `false` if it is idle, or if another thread is taking a step.
    pub fn step(&self, grey: &mut Vec<Address>) -> bool {
        let Some(mut progress) = self.progress.try_lock() else { return false };
        let progress = &mut *progress;
        loop {
            let (worked, next) = match self.stage.load() {
                Stage::Marking | Stage::Reviving => return self.find_due(progress, grey),
                Stage::ClearingWeakReferences => {
                    let Progress { weak_references, cleared, .. } = progress;
                    (self.clear_page(weak_references, cleared, false), Stage::FindingFinalizable)
                }
                Stage::FindingFinalizable if self.has_finalizable => {
                    (self.find_finalizable(progress), Stage::Reviving)
                }
                Stage::FindingFinalizable => (false, Stage::ClearingEphemerons),
                Stage::ClearingEphemerons => {
                    let Progress { ephemerons, undecided, cleared, .. } = progress;
                    let is_forgetting = undecided.waiting.discard(PAGE);
                    (
                        self.clear_page(ephemerons, cleared, true) || is_forgetting,
                        Stage::SweepingWeakReferences,
                    )
                }
                Stage::SweepingWeakReferences => {
                    let is_marked = |object| self.marks.is_marked(object);
                    (progress.weak_references.next(is_marked).is_some(), Stage::SweepingHashes)
                }
                Stage::SweepingHashes => {
                    let forget =
                        |tables: &mut Tables, object| _ = tables.hashes.values.remove(object);
                    (self.sweep_page(&mut progress.hashes, forget), Stage::SweepingOwners)
                }
                Stage::SweepingOwners => {
                    let forget = |Tables { owners, dead, .. }: &mut Tables, object| {
                        owners
                            .values
                            .remove(object)
                            .into_iter()
                            .for_each(|value| dead.add_value(value));
                    };
                    (self.sweep_page(&mut progress.owners, forget), Stage::Done)
                }
                Stage::Done => return false,
            };
            if worked {
                return true;
            }
            self.enter(next, progress);
        }
    }

    fn enter(&self, stage: Stage, progress: &mut Progress) {
        match stage {
            Stage::ClearingEphemerons => progress.ephemerons.rewind(),
            Stage::SweepingWeakReferences if self.has_finalizable => {
                progress.weak_references.rewind();
            }
            _ => {}
        }
        // What has been cleared must be seen before anything that is marked from now on.
        fence(Release);
        self.stage.store(stage);
    }

    fn find_due(&self, progress: &mut Progress, grey: &mut Vec<Address>) -> bool {
        let Progress { ephemerons, undecided, queued, .. } = progress;
        if let Some(marked) = self.reached.pop() {
            marked.into_iter().for_each(|object| undecided.wake(object));
        } else if undecided.awake.is_empty() {
            let wake = |ephemeron| undecided.awake.push(ephemeron);
            if !ephemerons.visit_next(wake) && !queued.visit_next(|object| grey.push(object)) {
                return false;
            }
        }
        let is_dead = |&object: &Address| !self.marks.is_marked(object);
        for _ in 0..PAGE {
            let Some(ephemeron) = undecided.awake.pop() else { break };
            grey.extend(undecided.look_at(&self.memory, ephemeron, is_dead));
        }
        true
    }

    fn find_finalizable(&self, Progress { finalizable, queued, .. }: &mut Progress) -> bool {
        let Some(dead) = finalizable.next(|object| self.marks.is_marked(object)) else {
            return false;
        };
        queued.ahead.extend(dead.into_iter().filter(|(_, queue)| queue.strong_count() > 0));
        true
    }

    /// A cleared entry never changes again, so it leaves its table as a dead one does.
    fn clear_page(&self, pass: &mut Pass<()>, cleared: &mut usize, has_values: bool) -> bool {
        let keeps = |holder| {
            // A mutator's read may have cleared it already.
            let is_cleared =
                self.has_dead_key(holder) || self.memory.load(holder + KEY) == Slot::CLEARED;
            if is_cleared {
                self.clear(holder, has_values);
                *cleared += usize::from(self.marks.is_marked(holder));
            }
            !is_cleared && (self.marks.is_marked(holder) || self.may_be_revived())
        };
        pass.next(keeps).is_some()
    }

    fn may_be_revived(&self) -> bool {
        self.has_finalizable && self.stage.load() <= Stage::Reviving
    }

    fn has_dead_key(&self, holder: Address) -> bool {
        self.memory.load(holder + KEY).reference().is_some_and(|key| !self.marks.is_marked(key))
    }

    fn clear(&self, holder: Address, has_value: bool) {
        self.memory.store(holder + KEY, Slot::CLEARED);
        if has_value {
            self.memory.store(holder + VALUE, Slot::NULL);
        }
    }

    fn sweep_page(&self, pass: &mut Pass<()>, forget: impl Fn(&mut Tables, Address)) -> bool {
        let Some(dead) = pass.next(|object| self.marks.is_marked(object)) else { return false };
        for some in dead.chunks(REMOVED_TOGETHER) {
            let mut tables = self.tables.0.lock();
            some.iter().for_each(|&(object, ())| forget(&mut tables, object));
            MutexGuard::unlock_fair(tables);
        }
        true
    }

    /// The same as [`step`](Self::step), timed as one of the `phases` of a pause.
    pub fn step_in(&self, pause: &Pause, phases: &WeakPhases, grey: &mut Vec<Address>) -> bool {
        let is_sweeping = self.stage.load() >= Stage::SweepingHashes || !self.has_references;
        let _timer = pause.times.time(if is_sweeping { phases.weak } else { phases.references });
        self.step(grey)
    }

    /// Clears the weak reference or ephemeron that a mutator is about to read, if that is its fate.
    pub fn before_read(&self, holder: Address) {
        let stage = self.stage.load();
        if self.has_dead_key(holder) {
            let is_ephemeron = self.memory.object(holder).size > VALUE;
            if is_ephemeron && self.has_finalizable && stage <= Stage::Reviving {
                self.key_escaped.store(true, Release);
            } else if is_ephemeron
                || (stage == Stage::ClearingWeakReferences && !self.may_be_new(holder))
            {
                self.clear(holder, is_ephemeron);
            }
        }
        // If the target was marked only to be finalized, the read finds the word cleared.
        fence(Acquire);
    }

    /// Whether a weak reference to an unmarked object was made during the cycle.
    fn may_be_new(&self, weak: Address) -> bool {
        if !self.key_escaped.load(Acquire) {
            return false;
        }
        let (known, tables) = (&mut *self.new_weak_references.lock(), self.tables.0.lock());
        let all = &tables.weak_references.recent;
        known.extend(all.iter().rev().take(all.len() - known.len()).map(|entry| entry.0));
        known.contains(&weak)
    }

    /// In a pause, when nothing is grey and this [is idle](Self::is_idle): goes on to the next
    /// stage. `marked` is all that the marking has found. Tells whether it is done.
    pub fn advance(&self, marked: Words) -> bool {
        let progress = &mut *self.progress.lock();
        match self.stage.load() {
            Stage::Done => return true,
            Stage::Marking if self.entries == 0 => {
                progress.marked_strongly = marked;
                self.enter(Stage::Done, progress);
                return true;
            }
            Stage::Marking => {
                progress.marked_strongly = marked;
                self.enter(Stage::ClearingWeakReferences, progress);
            }
            Stage::Reviving => self.enter(Stage::ClearingEphemerons, progress),
            _ => {}
        }
        false
    }

    /// Gives the entries back once it is done, with its results, and counts them in `phases`.
    pub fn end(&self, pause: &Pause, phases: &WeakPhases, marked: Words) {
        let (progress, tables) = (&mut *self.progress.lock(), &mut *self.tables.0.lock());
        let Progress { weak_references, ephemerons, finalizable, queued, hashes, owners, .. } =
            progress;
        let count = |counter, items: usize| pause.times.count(counter, items as u64);
        let queued = queued.remaining();
        if self.has_references {
            let _timer = pause.times.time(phases.references);
            count(phases.weak_references, weak_references.total);
            count(phases.ephemerons, ephemerons.total);
            count(phases.finalizable, finalizable.total);
            count(phases.cleared, progress.cleared);
            count(phases.queued, queued.len());
        }
        if hashes.total + owners.total > 0 {
            let _timer = pause.times.time(phases.weak);
            count(phases.hashes, hashes.total);
            count(phases.owners, owners.total);
            count(phases.dead, hashes.removed() + owners.removed());
        }
        tables.dead.finalizable.append(queued);
        (tables.dead.kept, tables.processed) = (marked - progress.marked_strongly, true);
        self.give_back(progress, tables);
    }

    /// Gives the entries back when the marking is given up. No step may be taken afterwards.
    pub fn abandon(&self) {
        self.give_back(&mut self.progress.lock(), &mut self.tables.0.lock());
    }

    fn give_back(&self, progress: &mut Progress, tables: &mut Tables) {
        tables.weak_references.recent.append(progress.weak_references.remaining());
        tables.ephemerons.recent.append(progress.ephemerons.remaining());
        tables.finalizable.recent.append(progress.finalizable.remaining());
        tables.finalizable.recent.append(progress.queued.remaining());
        tables.hashes.table.recent.append(progress.hashes.remaining());
        tables.owners.table.recent.append(progress.owners.remaining());
    }
}
