//! The heap, and the state that its mutators share.

mod builder;
mod core;
mod cpu;
mod deadlock;
mod first_touch;
mod handover;
mod inspection;
mod ledger;
mod overhead_limit;
mod prefault;
mod safepoint;
mod shared_slots;
mod sizing;
mod stop;
mod triggers;
mod verification;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gclab_heap::{Barrier, Declarations, Feature, Memory, WeakTables, Workers};
use gclab_timing::Gauges;
use parking_lot::Mutex;

pub use self::builder::HeapBuilder;
pub(crate) use self::core::{Core, Task};
pub(crate) use self::handover::Handover;
pub use self::inspection::{StoppedWorld, WorldStop};
use self::ledger::Ledger;
pub(crate) use self::safepoint::Refusal;
use self::safepoint::Safepoints;
pub(crate) use self::shared_slots::{SharedSlot, SharedSlots};
pub(crate) use self::stop::{Arrival, Purpose, Stop, cause};
use crate::{
    AttachError, Attachment, ByteSize, Collection, CollectorSpec, Shortage, Snapshot, Stall,
    StallCause, Unsupported,
};

/// What `safepoint` synchronises with. Its model check swaps in loom's.
mod sync {
    pub use std::sync::atomic::AtomicBool;

    pub use parking_lot::{Condvar, Mutex, MutexGuard};
}

/// Tells a heap from all others that the process has had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct HeapId(u64);

impl HeapId {
    fn next() -> HeapId {
        static HEAPS: AtomicU64 = AtomicU64::new(0);
        HeapId(HEAPS.fetch_add(1, Relaxed))
    }
}

type Listener = Box<dyn Fn(&Heap, &Collection) + Send + Sync>;
type StallListener = Box<dyn Fn(&Heap, &Stall) + Send + Sync>;
type StopListener = Box<dyn Fn(&Heap, &WorldStop) + Send + Sync>;
type Inspector = Box<dyn Fn(&StoppedWorld) + Send + Sync>;

/// A garbage-collected heap: a handle that is cheap to clone and can be sent to any thread. The
/// memory is released when the last handle and the last [`Attachment`] are dropped.
///
/// ```
/// use gclab::{ByteSize, Bytes, Heap};
///
/// let heap = Heap::builder().fixed_size(ByteSize::mib(4)).build()?;
/// let m = &mut heap.attach()?;
/// Bytes::new(m, 100, 0)?;
/// heap.reset(); // leaves the warm-up out of the figures
/// Bytes::new(m, 100, 0)?;
/// m.collect();
/// let window = heap.snapshot();
/// assert_eq!((window.allocated_objects, window.collections), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Heap {
    pub(crate) shared: Arc<Shared>,
}

/// Locks are taken in this order: `core`, `shared_slots`, `weak`, `ledger`.
pub(crate) struct Shared {
    pub(crate) memory: Memory,
    pub(crate) barrier: Option<Arc<dyn Barrier>>,
    /// The entries at which a mutator's log is full.
    pub(crate) log_limit: usize,
    pub(crate) joins_runs: bool,
    pub(crate) stress: Option<u64>,
    pub(crate) safepoints: Safepoints<Handover>,
    pub(crate) core: Mutex<Core>,
    pub(crate) ledger: Mutex<Ledger>,
    pub(crate) shared_slots: SharedSlots,
    pub(crate) weak: WeakTables,
    /// The size of the objects that have been registered for finalization since the last collection.
    pub(crate) registered_words: AtomicU64,
    pub(crate) id: HeapId,
    pub(crate) spec: CollectorSpec,
    limit: ByteSize,
    workers: Workers,
    declared: Declarations,
    listeners: Vec<Listener>,
    stall_listeners: Vec<StallListener>,
    stop_listeners: Vec<StopListener>,
    inspectors: Vec<Inspector>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.weak.drop_values();
    }
}

impl Heap {
    /// Starts to describe a heap.
    pub fn builder() -> HeapBuilder {
        HeapBuilder::default()
    }

    /// Lets this thread allocate in the heap and use its objects.
    ///
    /// A collection waits for every attached thread, so a thread that shares the heap must keep
    /// allocating, [poll](crate::Mutator::safepoint), or wait inside
    /// [`blocking`](crate::Mutator::blocking).
    ///
    /// # Panics
    /// Threads that are attached to the same two heaps can each stop one, and wait for the other for
    /// ever. The call that would close such a deadlock panics instead, be it this one or any that
    /// may collect or wait. To avoid that, attach to one only inside the other's `blocking`.
    pub fn attach(&self) -> Result<Attachment, AttachError> {
        Attachment::new(self.clone(), Unsupported::check(&self.shared.spec, Feature::Threads))
    }

    /// Collects all garbage, from a thread that is not attached. It works even if the collector
    /// supports only one mutator. An attached thread calls [`Mutator::collect`](crate::Mutator::collect).
    pub fn collect(&self) -> Result<(), AttachError> {
        Attachment::new(self.clone(), Ok(())).map(|mut mutator| mutator.collect())
    }

    /// The heap's collector.
    pub fn collector(&self) -> CollectorSpec {
        self.shared.spec
    }

    /// The most threads that work on a collection.
    pub fn workers(&self) -> usize {
        self.shared.workers.count()
    }

    /// The most memory that objects can take, copy reserves included.
    pub fn limit(&self) -> ByteSize {
        self.shared.limit
    }

    /// The figures behind the latest [`OutOfMemory`](crate::OutOfMemory), if there has been one.
    pub fn last_shortage(&self) -> Option<Shortage> {
        self.shared.ledger.lock().last_shortage
    }

    /// The performance figures since the heap was built or last reset. Print it to get the dump.
    pub fn snapshot(&self) -> Snapshot {
        let ledger = self.shared.ledger.lock();
        ledger.recorder.snapshot(&ledger.gauges(&self.shared))
    }

    /// The heap's running totals, which no reset clears, and its size now.
    pub fn gauges(&self) -> Gauges {
        self.shared.ledger.lock().gauges(&self.shared)
    }

    /// Starts a new window of figures. This never changes what the collector does.
    pub fn reset(&self) {
        let ledger = &mut *self.shared.ledger.lock();
        ledger.recorder.reset(&ledger.gauges(&self.shared));
    }

    /// Both at once, so that every collection and allocation falls in exactly one window.
    pub fn snapshot_and_reset(&self) -> Snapshot {
        let ledger = &mut *self.shared.ledger.lock();
        ledger.recorder.snapshot_and_reset(&ledger.gauges(&self.shared))
    }

    /// Records a stall of the calling thread, logs it and tells the listeners.
    #[cold]
    pub(crate) fn record_stall(&self, cause: StallCause, start: Instant, length: Duration) {
        let announcing = Instant::now();
        self.announce_stall(cause, start, length);
        let has_audience = !self.shared.stall_listeners.is_empty() || Collection::is_logged();
        // The second announcement is not timed, or a slow listener would be called for ever.
        if has_audience && announcing.elapsed() >= Stall::NOTICEABLE {
            self.announce_stall(StallCause::Listeners, announcing, announcing.elapsed());
        }
    }

    fn announce_stall(&self, cause: StallCause, start: Instant, length: Duration) {
        let mut ledger = self.shared.ledger.lock();
        ledger.recorder.record_stall(cause, length);
        let stall =
            Stall { at: start - ledger.created, length, cause, thread: std::thread::current() };
        drop(ledger);
        stall.log();
        self.shared.stall_listeners.iter().for_each(|listener| listener(self, &stall));
    }

    /// Whether [`announce`](Heap::announce) has anybody to tell.
    pub(crate) fn has_audience(&self) -> bool {
        let Shared { listeners, stop_listeners, .. } = &*self.shared;
        !listeners.is_empty() || !stop_listeners.is_empty() || Collection::is_logged()
    }

    /// Logs a stop's collections and tells the listeners, once the mutators run again.
    pub(crate) fn announce(&self, stop: &WorldStop) {
        self.shared.stop_listeners.iter().for_each(|listener| listener(self, stop));
        for collection in &stop.collections {
            collection.log();
            self.shared.listeners.iter().for_each(|listener| listener(self, collection));
        }
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heap")
            .field("collector", &self.collector().name)
            .field("limit", &self.limit())
            .field("workers", &self.workers())
            .finish_non_exhaustive()
    }
}
