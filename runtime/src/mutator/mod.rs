//! A thread's attachment to a heap.

mod allocation;
mod attachment;
mod buffers;
mod odometer;
mod registers;
mod root;
mod root_table;
mod shared_root;
mod stack;

use std::cell::{Cell, RefCell, UnsafeCell};
use std::fmt;
use std::marker::{PhantomData, PhantomPinned};
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use gclab_heap::{
    Demand, Feature, LogEntry, Memory, Slot, Store as BarrierStore, Watch, Window, Words,
};

pub use self::attachment::Attachment;
pub(crate) use self::attachment::OdometerView;
use self::buffers::Buffers;
pub(crate) use self::odometer::{Mileage, Odometer};
use self::registers::Pruner;
pub use self::registers::{Frame, Registers, Slots};
pub use self::root::Root;
pub use self::shared_root::SharedRoot;
pub(crate) use self::stack::Stacks;
pub use self::stack::{Stack, StackSlot};
use crate::heap::{Handover, Stop, cause};
use crate::{Heap, LiveGraph};

/// One thread's means of allocating in a [`Heap`] and of using its objects.
///
/// Every [`Gc`](crate::Gc) borrows the mutator, and every call that may collect takes it mutably.
/// It is reached through the [`Attachment`] that [`Heap::attach`] gives, and stays on that thread.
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
pub struct Mutator {
    /// A mutator is only the address of its state: see the `attachment` module.
    _opaque: UnsafeCell<PhantomData<(*mut (), PhantomPinned)>>,
}

/// A mutator's state, but for its roots. What the fast paths use is first, for shorter instructions.
#[repr(C)]
struct Local {
    memory: Memory,
    watch: Cell<Watch>,
    odometer: Odometer,
    buffers: RefCell<Buffers>,
    log: RefCell<Vec<LogEntry>>,
    stacks: RefCell<Stacks>,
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
            buffers: RefCell::default(),
            log: RefCell::default(),
            stacks: RefCell::default(),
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
        self.drop_dead_values();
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

    /// Lets another thread's collection go ahead, if one is waiting. Allocation does this too, so
    /// it is only needed in a long computation that allocates nothing.
    #[inline]
    pub fn safepoint(&mut self) {
        if self.safepoint_is_due() {
            self.blocking(|| ());
        }
    }

    /// Whether [`safepoint`](Mutator::safepoint) would stop. A loop can ask this while it holds
    /// references, and let go of them only if so.
    #[inline]
    pub fn safepoint_is_due(&self) -> bool {
        self.heap().shared.safepoints.stop_is_requested()
    }

    /// Runs `work`, which loads a program and is no part of it: [`stress`](crate::HeapBuilder::stress)
    /// adds no collection, and a recorder is told that its objects were loaded.
    pub fn loading<R>(&mut self, work: impl FnOnce(&mut Mutator) -> R) -> R {
        let before = self.local().loading.replace(true);
        let result = work(self);
        self.local().loading.set(before);
        result
    }

    /// Runs code that may wait, for a lock or for input, without holding up other threads'
    /// collections. It is `Send`, so that it cannot capture a [`Root`]:
    ///
    /// ```compile_fail,E0277
    /// fn capture(m: &mut gclab::Mutator, root: gclab::Root<gclab::Bytes>) {
    ///     m.blocking(move || drop(root));
    /// }
    /// ```
    pub fn blocking<R>(&mut self, wait: impl FnOnce() -> R + Send) -> R {
        self.parked(wait).0
    }

    /// Drops the Rust values of the objects that collections have found dead. Their destructors may
    /// wait for other threads, so this one parks. If there were any, tells whether there was a
    /// collection meanwhile.
    fn drop_dead_values(&mut self) -> Option<bool> {
        let values = std::mem::take(&mut self.heap().shared.core.lock().dead_values);
        (!values.is_empty()).then(|| self.parked(|| drop(values)).1)
    }

    /// Also tells whether there was a collection meanwhile.
    fn parked<R>(&mut self, wait: impl FnOnce() -> R + Send) -> (R, bool) {
        let safepoints = &self.heap().shared.safepoints;
        let ticket = safepoints.park(self.hand_over());
        let result = panic::catch_unwind(AssertUnwindSafe(wait));
        let (handover, collected) = safepoints.resume(ticket);
        if collected {
            self.local().give_up_memory();
        }
        self.take_back(handover);
        (result.unwrap_or_else(|payload| panic::resume_unwind(payload)), collected)
    }

    /// Runs `work` with every mutator stopped and no memory in their hands. Gives `None` if another
    /// thread stopped the world first, once that stop is over.
    fn stop_the_world<R>(&mut self, work: impl FnOnce(&mut Stop, &Local) -> R) -> Option<R> {
        let requested = Instant::now();
        let heap = self.heap().clone();
        let Some(mut stopped) =
            heap.shared.safepoints.stop(|| heap.shared.ledger.lock().trap_all())
        else {
            self.blocking(|| ());
            return None;
        };
        let stopped_at = Instant::now();
        self.local().give_up_memory();
        let mut own = self.hand_over();
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            let slowest = stopped.slowest.take();
            let mutators = stopped.parked().chain([&mut own]);
            let mut stop = Stop::new(&heap.shared, requested..stopped_at, slowest, mutators);
            (work(&mut stop, self.local()), stop.finish())
        }));
        self.take_back(own);
        drop(stopped);
        let (result, stop) = result.unwrap_or_else(|payload| panic::resume_unwind(payload));
        heap.announce(&stop);
        Some(result)
    }

    fn hand_over(&self) -> Handover {
        let Local { log, stacks, pruner, .. } = self.local();
        if let Some(prune) = &*pruner.borrow() {
            prune(self.stack());
        }
        Handover { roots: self.roots().copy_out(), stacks: stacks.take(), log: log.take() }
    }

    fn take_back(&self, Handover { roots, stacks, log }: Handover) {
        self.roots().copy_in(roots);
        self.local().stacks.replace(stacks);
        self.local().log.replace(log);
        self.ask_what_to_watch();
    }

    fn ask_what_to_watch(&self) {
        self.local().watch.set(self.heap().shared.core.lock().watch());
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
        }
    }

    /// The read barrier of weak references and ephemerons.
    #[inline]
    pub(crate) fn after_weak_read(&self, value: Slot) {
        let Local { heap, log, watch, .. } = self.local();
        if watch.get() == Watch::Overwrites
            && let (Some(barrier), Some(object)) = (&heap.shared.barrier, value.reference())
        {
            barrier.after_weak_read(object, &mut log.borrow_mut());
        }
    }
}

impl fmt::Debug for Mutator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutator").field("heap", self.heap()).finish_non_exhaustive()
    }
}
