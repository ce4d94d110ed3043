//! A thread's attachment to a heap.

mod allocation;
mod buffers;
mod odometer;
mod root;
mod root_table;
mod stack;

use std::cell::RefCell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Instant;

use gclab_heap::{Address, Demand, LogEntry, Memory, Slot, Store as BarrierStore, Watch};

use self::buffers::Buffers;
pub(crate) use self::odometer::{Mileage, Odometer};
pub use self::root::Root;
use self::root_table::RootTable;
pub(crate) use self::stack::StackState;
pub use self::stack::{Stack, StackSlot};
use crate::heap::{Handover, Stop, cause};
use crate::{AlreadyAttached, Heap};

/// One thread's means of allocating in a [`Heap`] and of using its objects.
///
/// Every [`Gc`](crate::Gc) borrows the mutator, and every call that may collect takes it mutably.
/// It stays on the thread that [attached](Heap::attach) it, and detaches when dropped.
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
// No field is a cell, so the compiler knows that nothing here changes behind a `&Mutator`.
pub struct Mutator {
    pub(crate) memory: Memory,
    pub(crate) watch: Watch,
    /// The fast path allocates up to here: the end of the current run, or zero under stress.
    limit: u32,
    buffers: Buffers,
    roots: RootTable,
    local: Box<Local>,
    /// The allocations so far, if the heap is under stress.
    stressed: u64,
    heap: Heap,
}

/// The state that changes behind a shared borrow of the mutator.
#[derive(Default)]
struct Local {
    log: RefCell<Vec<LogEntry>>,
    stack: RefCell<StackState>,
}

impl Mutator {
    pub(crate) fn attach(heap: Heap) -> Result<Mutator, AlreadyAttached> {
        let odometer = heap.shared.ledger.lock().attach()?;
        heap.shared.safepoints.enter();
        let watch = heap.shared.core.lock().watch();
        Ok(Mutator {
            memory: heap.shared.memory.clone(),
            watch,
            limit: 0,
            buffers: Buffers::new(odometer),
            roots: RootTable::new(),
            local: Box::default(),
            stressed: 0,
            heap,
        })
    }

    /// The heap that this is attached to.
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// Collects all garbage now.
    pub fn collect(&mut self) {
        self.collect_for(cause::EXPLICIT, Demand::Full);
    }

    /// Collects the young objects now. A collector that cannot do only that collects everything.
    pub fn collect_young(&mut self) {
        self.collect_for(cause::EXPLICIT, Demand::Young);
    }

    fn collect_for(&mut self, cause: &'static str, demand: Demand) {
        while self.stop_the_world(|stop, _| stop.collect(cause, demand)).is_none() {}
    }

    /// Lets another thread's collection go ahead, if one is waiting. Allocation does this too, so
    /// it is only needed in a long computation that allocates nothing.
    #[inline]
    pub fn safepoint(&mut self) {
        if self.heap.shared.safepoints.stop_is_requested() {
            self.blocking(|| ());
        }
    }

    /// Runs code that may wait, for a lock or for input, without holding up other threads'
    /// collections. It is `Send`, so that it cannot capture a [`Root`].
    pub fn blocking<R>(&mut self, wait: impl FnOnce() -> R + Send) -> R {
        let handover = self.hand_over();
        let ticket = self.heap.shared.safepoints.park(handover);
        let result = panic::catch_unwind(AssertUnwindSafe(wait));
        let (handover, collected) = self.heap.shared.safepoints.resume(ticket);
        if collected {
            self.buffers.clear();
        }
        self.take_back(handover);
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// Runs `work` with every mutator stopped and no memory in their hands. Gives `None` if another
    /// thread stopped the world first, once that stop is over.
    fn stop_the_world<R>(&mut self, work: impl FnOnce(&mut Stop, &mut Buffers) -> R) -> Option<R> {
        let requested = Instant::now();
        let shared = Arc::clone(&self.heap.shared);
        let Some(mut stopped) = shared.safepoints.stop() else {
            self.blocking(|| ());
            return None;
        };
        self.buffers.clear();
        let mut own = self.hand_over();
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            let mut stop = Stop::new(&shared, requested, stopped.parked().chain([&mut own]));
            (work(&mut stop, &mut self.buffers), stop.finish())
        }));
        self.take_back(own);
        drop(stopped);
        let (result, collections) = result.unwrap_or_else(|payload| panic::resume_unwind(payload));
        self.heap.announce(&collections);
        Some(result)
    }

    fn hand_over(&mut self) -> Handover {
        let Local { log, stack } = &mut *self.local;
        Handover { roots: self.roots.lend(), stack: stack.take(), log: log.take() }
    }

    fn take_back(&mut self, Handover { roots, stack, log }: Handover) {
        self.roots.take_back(roots);
        *self.local = Local { log: log.into(), stack: stack.into() };
        self.watch = self.heap.shared.core.lock().watch();
        self.update_limit();
    }

    /// The write barrier's slow path, for a store that `watch` has trapped.
    #[cold]
    #[inline(never)]
    pub(crate) fn before_store(&self, object: Address, slot: Address, new: Slot) {
        if let Some(barrier) = &self.heap.shared.barrier {
            let store = BarrierStore { object, slot, old: self.memory.load(slot), new };
            barrier.before_store(store, &mut self.local.log.borrow_mut());
        }
    }
}

impl Drop for Mutator {
    fn drop(&mut self) {
        let shared = &self.heap.shared;
        shared.core.lock().log.append(self.local.log.get_mut());
        shared.ledger.lock().detach(&self.buffers.odometer);
        shared.safepoints.leave();
    }
}

impl fmt::Debug for Mutator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutator").field("heap", &self.heap).finish_non_exhaustive()
    }
}
