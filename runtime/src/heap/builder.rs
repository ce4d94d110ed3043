//! The options of a heap.

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use gclab_heap::policy::Appel;
use gclab_heap::record::Recorder;
use gclab_heap::verify::Verifier;
use gclab_heap::{Collector, Feature, Memory, Setup, SetupError, WeakTables, Words, Workers};
use parking_lot::Mutex;

use super::sizing::{self, Sizing};
use super::{
    Core, Heap, HeapId, Inspector, Ledger, Listener, Safepoints, Shared, SharedSlots,
    StallListener, StopListener, StoppedWorld, WorldStop,
};
use crate::{BuildError, ByteSize, Collection, CollectorSpec, Stall, Unsupported, collectors};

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
    recorder: Option<Arc<dyn Recorder>>,
    options: Vec<(String, String)>,
    listeners: Vec<Listener>,
    stall_listeners: Vec<StallListener>,
    stop_listeners: Vec<StopListener>,
    inspectors: Vec<Inspector>,
}

impl HeapBuilder {
    /// The sizes and limits that a heap can have.
    pub const SIZES: RangeInclusive<ByteSize> = ByteSize::mib(1)..=ByteSize::gib(4);
    /// The worker counts that a heap can have.
    pub const WORKERS: RangeInclusive<usize> = 1..=256;

    /// The size of a heap whose collector cannot resize, unless another is chosen.
    pub const UNRESIZABLE_SIZE: ByteSize = ByteSize::mib(256);

    /// Chooses the collector: one of [`collectors::ALL`], or your own.
    pub fn collector(self, collector: CollectorSpec) -> Self {
        HeapBuilder { collector: Some(collector), ..self }
    }

    /// Sets one of the collector's [options](CollectorSpec::all_options), such as `nursery` to `4M`.
    pub fn set(mut self, option: impl Into<String>, value: impl Into<String>) -> Self {
        self.options.push((option.into(), value.into()));
        self
    }

    /// Makes a heap that always has this size, copy reserves included.
    pub fn fixed_size(self, size: ByteSize) -> Self {
        HeapBuilder { limit: Some(size), fixed: true, ..self }
    }

    /// Makes a heap that follows the live data, up to `limit`. The default limit is half of the
    /// machine's or the control group's memory, and at most 4 GiB. Under a limit such as
    /// `ulimit -v`, it also leaves half of the remaining address space to the rest of the process.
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

    /// Tells `recorder` of each allocation, and of all that the collector does. That is far slower,
    /// and meant for tiny heaps.
    pub fn recorder(self, recorder: Arc<dyn Recorder>) -> Self {
        HeapBuilder { recorder: Some(recorder), ..self }
    }

    /// Calls `listener` for each collection, in order, on the thread that collected. The pause is
    /// over and is in the heap's figures; the next cannot start until the listener returns. So
    /// a listener, like a logger, must not wait for a lock that another mutator holds while it
    /// allocates.
    pub fn on_collection(
        mut self,
        listener: impl Fn(&Heap, &Collection) + Send + Sync + 'static,
    ) -> Self {
        self.listeners.push(Box::new(listener));
        self
    }

    /// Calls `listener` after each [`Stall`], on the thread that stalled. That can be in any call
    /// that uses the heap, so the listener must take no lock that a mutator holds meanwhile.
    pub fn on_stall(mut self, listener: impl Fn(&Heap, &Stall) + Send + Sync + 'static) -> Self {
        self.stall_listeners.push(Box::new(listener));
        self
    }

    /// Calls `listener` once for each stop of the world, which may hold several collections, just
    /// before those are given to [`on_collection`](Self::on_collection).
    pub fn on_stop(mut self, listener: impl Fn(&Heap, &WorldStop) + Send + Sync + 'static) -> Self {
        self.stop_listeners.push(Box::new(listener));
        self
    }

    /// Calls `inspector` at the end of each stop, while the mutators still wait, so that it can look
    /// at the live objects. Its time is in no pause figure. It must not allocate in the heap, attach
    /// to it or wait for a thread that is attached.
    ///
    /// ```
    /// use gclab::{ByteSize, Bytes, Heap};
    ///
    /// let builder = Heap::builder().fixed_size(ByteSize::mib(1)).inspector(|world| {
    ///     if world.shortage().is_some() {
    ///         println!("out of memory with {} objects", world.live_graph().objects().count());
    ///     }
    /// });
    /// let m = &mut builder.build()?.attach()?;
    /// assert!(Bytes::new(m, 2 << 20, 0).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn inspector(mut self, inspector: impl Fn(&StoppedWorld) + Send + Sync + 'static) -> Self {
        self.inspectors.push(Box::new(inspector));
        self
    }

    /// Reserves the heap's address space. Memory is committed as it is used.
    pub fn build(self) -> Result<Heap, BuildError> {
        let spec = self.collector.unwrap_or(collectors::DEFAULT);
        let workers = self.workers.unwrap_or_else(default_workers);
        if let Some(limit) = self.limit.filter(|limit| !Self::SIZES.contains(limit)) {
            return Err(BuildError::Size(limit));
        }
        if !Self::WORKERS.contains(&workers) {
            return Err(BuildError::Workers(workers));
        }
        if self.stress == Some(0) {
            return Err(BuildError::Stress);
        }

        let resizing = Unsupported::check(&spec, Feature::Resizing);
        let (mut limit, fixed) = match self.limit {
            Some(size) if self.fixed => (size, true),
            Some(limit) => resizing.map(|()| (limit, false))?,
            None if resizing.is_ok() => (sizing::default_limit(), false),
            None => (Self::UNRESIZABLE_SIZE.min(sizing::default_limit()), true),
        };
        // The system may refuse the default limit for a reason that it did not announce.
        let (setup, collector, sizing) = loop {
            match self.set_up(&spec, limit, fixed) {
                Err(BuildError::Reserve { .. })
                    if self.limit.is_none() && limit > ByteSize::mib(32) =>
                {
                    limit = ByteSize(limit.bytes() / 2);
                }
                parts => break parts?,
            }
        };
        let memory = setup.memory().clone();
        let verifier = self.verify.then(|| Verifier::new(memory.clone()));
        let (barrier, is_concurrent) = (collector.barrier(), spec.supports(Feature::Concurrency));
        let shared = Shared {
            log_limit: barrier.as_ref().map_or(usize::MAX, |barrier| barrier.log_limit()),
            barrier,
            joins_runs: collector.joins_runs(),
            stress: self.stress,
            safepoints: Safepoints::default(),
            ledger: Mutex::new(Ledger::new(sizing.capacity(), collector.metadata_size())),
            core: Mutex::new(Core::new(collector, memory.span(), sizing, verifier, is_concurrent)),
            memory,
            shared_slots: SharedSlots::default(),
            registered_words: 0.into(),
            weak: WeakTables::default(),
            id: HeapId::next(),
            spec,
            limit,
            workers: Workers::new(workers, self.stress.is_some()),
            declared: setup.finish(),
            listeners: self.listeners,
            stall_listeners: self.stall_listeners,
            stop_listeners: self.stop_listeners,
            inspectors: self.inspectors,
        };
        Ok(Heap { shared: Arc::new(shared) })
    }

    fn set_up(
        &self,
        spec: &CollectorSpec,
        limit: ByteSize,
        fixed: bool,
    ) -> Result<(Setup, Box<dyn Collector>, Sizing), BuildError> {
        let failed = |error| match error {
            SetupError::Memory(source) => BuildError::Reserve { limit, source },
            SetupError::Option { name, value, reason } => {
                BuildError::InvalidOption { name, value, reason }
            }
        };
        let (options, most) = (self.option_values(spec)?, Words::within(limit));
        let memory = Memory::reserve(most, self.verify).map_err(|source| failed(source.into()))?;
        let memory = self.recorder.iter().cloned().fold(memory, Memory::recorded_by);
        let capacity = sizing::initial_capacity(most, fixed);
        let mut setup = Setup::new(memory, capacity).with_options(options);
        let nursery = match spec.supports(Feature::Generations) {
            true => setup.nursery_policy(spec.nursery_policy).map_err(failed)?,
            false => Box::new(Appel),
        };
        let collector = (spec.build)(&mut setup).map_err(failed)?;
        Ok((setup, collector, Sizing::new(capacity, most, (spec.heap_policy)(), nursery)))
    }

    /// The value of each of the collector's options: the last that it was set to, or its default.
    fn option_values(
        &self,
        spec: &CollectorSpec,
    ) -> Result<Vec<(&'static str, String)>, BuildError> {
        let mut values: Vec<_> =
            spec.all_options().map(|option| (option.name, option.default.to_owned())).collect();
        for (name, value) in &self.options {
            let unknown = || BuildError::UnknownOption { collector: spec.name, name: name.clone() };
            values
                .iter_mut()
                .find(|(known, _)| known == name)
                .ok_or_else(unknown)?
                .1
                .clone_from(value);
        }
        Ok(values)
    }
}

fn default_workers() -> usize {
    // Counting the cores reads files, so it is done once.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    (*CORES).min(*HeapBuilder::WORKERS.end())
}
