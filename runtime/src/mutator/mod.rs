//! A thread's attachment to a heap.

mod allocation;
mod attachment;
mod buffers;
mod clearing_away;
mod odometer;
mod registers;
mod reserve;
mod root;
mod root_copies;
mod root_table;
mod safepoints;
mod scope;
mod shared_root;
mod stack;
mod stack_state;
mod stalls;

use std::cell::{Cell, RefCell, UnsafeCell};
use std::fmt;
use std::marker::{PhantomData, PhantomPinned};

use gclab_heap::{
    Address, Barrier, Demand, Feature, LogEntry, Memory, Slot, Store as BarrierStore, Watch,
    Window, Words,
};

pub use self::attachment::Attachment;
pub(crate) use self::attachment::{MutatorRef, OdometerView};
pub(crate) use self::buffers::Buffers;
pub(crate) use self::odometer::{Fresh, Mileage, Odometer};
use self::registers::Pruner;
pub use self::registers::{Frame, Registers, Slots};
pub(crate) use self::reserve::Reserve;
pub use self::root::Root;
pub(crate) use self::root_copies::RootCopies;
pub use self::scope::Scope;
pub use self::shared_root::SharedRoot;
pub use self::stack::{Stack, StackSlot};
pub(crate) use self::stack_state::Stacks;
use crate::heap::cause;
use crate::{ByteSize, Heap, LiveGraph, StallCause};

/// One thread's means of allocating in a [`Heap`] and of using its objects.
///
/// Every [`Gc`](crate::Gc) borrows the mutator, and every call that may collect takes it mutably.
/// It is reached through the [`Attachment`] that [`Heap::attach`] gives, and stays on that thread.
/// Like `str` it is unsized, so it is only ever used behind a reference.
///
/// ```
/// use gclab::{Bytes, Heap};
///
/// let heap = Heap::builder().build()?;
/// let m = &mut heap.attach()?;
/// let kept = Bytes::from_slice(m, b"kept")?.root();
/// Bytes::from_slice(m, b"garbage")?;
/// m.collect();
/// assert_eq!(kept.get(m).to_vec(), b"kept");
/// assert_eq!(heap.snapshot().freed_objects, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[repr(C)]
pub struct Mutator {
    /// A mutator is only the address of its state: see the `attachment` module.
    _opaque: UnsafeCell<PhantomData<(*mut (), PhantomPinned)>>,
    /// Always empty. It makes the type unsized, so that no code can move a mutator to another address.
    _unsized: [()],
}

/// A mutator's state, but for its roots. What the fast paths use is first, for shorter instructions.
#[repr(C)]
struct Local {
    memory: Memory,
    watch: Cell<Watch>,
    /// A scope of less than this can begin at once. It is zero if a scope has put anything off.
    ready_for_scope: Cell<ByteSize>,
    odometer: Odometer,
    buffers: RefCell<Buffers>,
    reserve: RefCell<Reserve>,
    log: RefCell<Vec<LogEntry>>,
    /// `None` while the thread is parked.
    stacks: RefCell<Option<Stacks>>,
    pruner: RefCell<Option<Pruner>>,
    /// The allocations so far, if the heap is under stress.
    stressed: Cell<u64>,
    loading: Cell<bool>,
    heap: Heap,
}

impl Local {
    fn new(heap: Heap) -> Local {
        Local {
            odometer: Odometer::default(),
            memory: heap.shared.memory.clone(),
            watch: Cell::new(Watch::Nothing),
            ready_for_scope: Cell::default(),
            buffers: RefCell::default(),
            reserve: RefCell::default(),
            log: RefCell::default(),
            stacks: Some(Stacks::default()).into(),
            pruner: RefCell::default(),
            stressed: Cell::new(0),
            loading: Cell::new(false),
            heap,
        }
    }
}

impl Mutator {
    /// The heap that this is attached to.
    #[inline]
    pub fn heap(&self) -> &Heap {
        &self.local().heap
    }

    #[inline(always)]
    pub(crate) fn memory(&self) -> &Memory {
        &self.local().memory
    }

    #[inline(always)]
    pub(crate) fn watch(&self) -> Watch {
        self.local().watch.get()
    }

    /// Collects all garbage now.
    pub fn collect(&mut self) {
        self.collect_for(cause::EXPLICIT, Demand::Full);
    }

    /// Collects the young objects now. A collector that cannot do only that collects everything.
    pub fn collect_young(&mut self) {
        self.collect_for(cause::EXPLICIT, Demand::Young);
    }

    /// Takes a concurrent collector one step on: it starts a cycle, marks a little, or ends the
    /// cycle. With one worker nothing happens between steps but what allocation pays for, so an
    /// interleaving can be repeated. Any other collector does a collection of its own choice.
    pub fn collect_step(&mut self) {
        let concurrent = self.heap().shared.spec.supports(Feature::Concurrency);
        self.collect_for(cause::EXPLICIT, if concurrent { Demand::Step } else { Demand::Any });
    }

    fn collect_for(&mut self, cause: &'static str, demand: Demand) {
        while self.stop_the_world(|stop, _| stop.collect(cause, demand)).is_none() {}
        while self.queue_some_finalizable() {}
        self.after_collection(true);
    }

    /// Stops the world, with no collection, and lets `look` see the reachable objects. The time is
    /// in no pause figure. `look` is bound as an [inspector](crate::HeapBuilder::inspector) is.
    ///
    /// ```
    /// use gclab::{Bytes, Heap};
    ///
    /// let m = &mut Heap::builder().build()?.attach()?;
    /// let _kept = Bytes::from_slice(m, b"kept")?.root();
    /// Bytes::from_slice(m, b"garbage")?;
    /// assert_eq!(m.inspect(|graph| graph.objects().count()), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn inspect<R>(&mut self, mut look: impl FnMut(&LiveGraph) -> R) -> R {
        loop {
            let seen = self.stop_the_world(|stop, _| stop.inspect(|it| look(&it.live_graph())));
            if let Some(result) = seen {
                return result;
            }
        }
    }

    /// Shows the heap's [recorder](crate::HeapBuilder::recorder) this mutator's roots and barrier
    /// log, which it otherwise sees only in a pause.
    pub fn checkpoint(&mut self) {
        let mut own = self.hand_over();
        own.checkpoint(&self.heap().shared);
        self.take_back(own);
    }

    /// Runs `work`, which loads a program and is no part of it: [`stress`](crate::HeapBuilder::stress)
    /// adds no collection, and a recorder is told that its objects were loaded.
    pub fn loading<R>(&mut self, work: impl FnOnce(&mut Mutator) -> R) -> R {
        let before = self.local().loading.replace(true);
        let result = work(self);
        self.local().loading.set(before);
        result
    }

    /// The write barrier's slow path, for a store that the watch has trapped.
    #[cold]
    #[inline(never)]
    pub(crate) fn before_store(&self, object: &Window, offset: Words, new: Slot) {
        let Local { heap, memory, log, watch, .. } = self.local();
        let object = memory.address_of(&object[0]);
        let (slot, old) = (object + offset, memory.load(object + offset));
        if let Some(barrier) = &heap.shared.barrier
            && (watch.get() != Watch::Overwrites || old.reference().is_some())
        {
            barrier.before_store(BarrierStore { object, slot, old, new }, &mut log.borrow_mut());
            self.keep_room_in_log(&**barrier);
        }
    }

    /// The read barrier of weak references and ephemerons, before `holder` is read.
    #[inline]
    pub(crate) fn before_weak_read(&self, holder: Address) {
        if self.watch() == Watch::Overwrites {
            self.heap().shared.barrier.iter().for_each(|barrier| barrier.before_weak_read(holder));
        }
    }

    /// The rest of it, once `value` has been read.
    #[inline]
    pub(crate) fn after_weak_read(&self, value: Slot) {
        let Local { heap, log, watch, .. } = self.local();
        if watch.get() == Watch::Overwrites
            && let (Some(barrier), Some(object)) = (&heap.shared.barrier, value.reference())
        {
            barrier.after_weak_read(object, &mut log.borrow_mut());
            self.keep_room_in_log(&**barrier);
        }
    }

    /// Does the barrier's occasional long work here, since timing each store would cost too much.
    #[inline]
    fn keep_room_in_log(&self, barrier: &dyn Barrier) {
        let Local { heap, log, .. } = self.local();
        let (entries, capacity) = (log.borrow().len(), log.borrow().capacity());
        if entries >= heap.shared.log_limit {
            self.collector_work(StallCause::Barrier, || {
                barrier.drain(&log.borrow());
                log.borrow_mut().clear();
            });
        } else if entries == capacity {
            self.collector_work(StallCause::Barrier, || log.borrow_mut().reserve(1));
        }
    }
}

impl fmt::Debug for Mutator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutator").field("heap", self.heap()).finish_non_exhaustive()
    }
}
