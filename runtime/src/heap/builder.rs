//! The options of a heap.

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use gclab_heap::verify::Verifier;
use gclab_heap::{Memory, Setup, Words, Workers};
use parking_lot::Mutex;

use super::sizing::{self, Sizing};
use super::{Core, Heap, Ledger, Listener, Safepoints, Shared};
use crate::{BuildError, ByteSize, Collection, CollectorSpec, collectors};

/// Describes a [`Heap`]. With no options it grows and shrinks with the live data, and has the
/// [default collector](collectors::DEFAULT) and a worker for each core.
///
/// ```
/// use gclab::{ByteSize, Heap, collectors};
///
/// let heap = Heap::builder()
///     .collector(collectors::MARK_SWEEP)
///     .fixed_size(ByteSize::mib(64))
///     .workers(2)
///     .on_collection(|_, collection| println!("paused for {:?}", collection.pause))
///     .build()?;
/// heap.attach()?.collect();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct HeapBuilder {
    collector: Option<CollectorSpec>,
    limit: Option<ByteSize>,
    fixed: bool,
    workers: Option<usize>,
    verify: bool,
    stress: Option<u64>,
    listeners: Vec<Listener>,
}

impl HeapBuilder {
    /// The sizes and limits that a heap can have.
    pub const SIZES: RangeInclusive<ByteSize> = ByteSize::mib(1)..=ByteSize::gib(4);
    /// The worker counts that a heap can have.
    pub const WORKERS: RangeInclusive<usize> = 1..=256;

    /// Chooses the collector: one of [`collectors::ALL`], or your own.
    pub fn collector(self, collector: CollectorSpec) -> Self {
        HeapBuilder { collector: Some(collector), ..self }
    }

    /// Makes a heap that always has this size, copy reserves included.
    pub fn fixed_size(self, size: ByteSize) -> Self {
        HeapBuilder { limit: Some(size), fixed: true, ..self }
    }

    /// Makes a heap that follows the live data, up to `limit`. The default limit is half of the
    /// machine's or the container's memory, and at most 4 GiB.
    pub fn growing_to(self, limit: ByteSize) -> Self {
        HeapBuilder { limit: Some(limit), fixed: false, ..self }
    }

    /// Sets the most threads that work on a collection, the collecting one included.
    pub fn workers(self, workers: usize) -> Self {
        HeapBuilder { workers: Some(workers), ..self }
    }

    /// Checks the heap before and after each collection, and poisons freed memory. If a check
    /// fails, the call that collected panics with the bad object and its path from a root.
    pub fn verify(self, verify: bool) -> Self {
        HeapBuilder { verify, ..self }
    }

    /// Collects at every `interval`th allocation of each mutator, mixing young and full
    /// collections, and shares even tiny ones between the workers.
    pub fn stress(self, interval: u64) -> Self {
        HeapBuilder { stress: Some(interval), ..self }
    }

    /// Calls `listener` for each collection, in order, on the thread that collected. The pause is
    /// over and is in the heap's figures; the next cannot start until the listener returns.
    pub fn on_collection(
        mut self,
        listener: impl Fn(&Heap, &Collection) + Send + Sync + 'static,
    ) -> Self {
        self.listeners.push(Box::new(listener));
        self
    }

    /// Reserves the heap's address space. Memory is committed as it is used.
    pub fn build(self) -> Result<Heap, BuildError> {
        let limit = self.limit.unwrap_or_else(default_limit);
        let workers = self.workers.unwrap_or_else(default_workers);
        if !Self::SIZES.contains(&limit) {
            return Err(BuildError::Size(limit));
        }
        if !Self::WORKERS.contains(&workers) {
            return Err(BuildError::Workers(workers));
        }
        if self.stress == Some(0) {
            return Err(BuildError::Stress);
        }

        let refused = |source| BuildError::Reserve { limit, source };
        let spec = self.collector.unwrap_or(collectors::DEFAULT);
        let sizing = Sizing::new(Words::within(limit), self.fixed);
        let memory = Memory::reserve(Words::within(limit), self.verify).map_err(refused)?;
        let mut setup = Setup::new(memory.clone(), sizing.capacity());
        let collector = (spec.build)(&mut setup).map_err(refused)?;
        let verifier = self.verify.then(|| Verifier::new(memory.clone()));
        let shared = Shared {
            barrier: collector.barrier(),
            stress: self.stress,
            safepoints: Safepoints::default(),
            ledger: Mutex::new(Ledger::new(sizing.capacity())),
            core: Mutex::new(Core::new(collector, memory.span(), sizing, verifier)),
            memory,
            spec,
            limit,
            workers: Workers::new(workers, self.stress.is_some()),
            declared: setup.finish(),
            listeners: self.listeners,
        };
        Ok(Heap { shared: Arc::new(shared) })
    }
}

// Both defaults read files, so each is worked out once.

fn default_limit() -> ByteSize {
    static LIMIT: LazyLock<ByteSize> = LazyLock::new(|| {
        let (least, most) = HeapBuilder::SIZES.into_inner();
        let half = |memory: ByteSize| ByteSize::mib(memory.bytes() / ByteSize::mib(2).bytes());
        sizing::machine_memory().map_or(most, half).clamp(least, most)
    });
    *LIMIT
}

fn default_workers() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    (*CORES).min(*HeapBuilder::WORKERS.end())
}
