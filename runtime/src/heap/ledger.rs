//! The heap's running totals. Nothing that a collector decides is read from here.

use std::thread::{self, Thread};
use std::time::Instant;

use gclab_heap::{Tally, Words};
use gclab_timing::{Gauges, Recorder};

use super::Shared;
use super::cpu::PauseCpu;
use crate::mutator::{Mileage, Odometer, OdometerView};
use crate::{AttachError, ByteSize, Collection, Shortage, Unsupported};

struct Attached {
    thread: Thread,
    odometer: OdometerView,
    /// Whether it is the one mutator that its collector supports.
    is_sole: bool,
}

pub(crate) struct Ledger {
    pub(super) recorder: Recorder,
    pub(super) created: Instant,
    pub(crate) capacity: Words,
    /// What the collector and the runtime have allocated for collections, as of the last one.
    pub(super) metadata: ByteSize,
    pub(super) pause_cpu: PauseCpu,
    pub(super) last_shortage: Option<Shortage>,
    attached: Vec<Attached>,
    /// The totals of the mutators that have left.
    departed: Mileage,
    /// What the last collection left in the heap, and the totals at that moment.
    last_collection: (Tally, Mileage),
}

impl Ledger {
    pub(super) fn new(capacity: Words, metadata: ByteSize) -> Ledger {
        let created = Instant::now();
        Ledger {
            recorder: Recorder::new(created),
            created,
            capacity,
            metadata,
            pause_cpu: PauseCpu::default(),
            last_shortage: None,
            attached: Vec::new(),
            departed: Mileage::default(),
            last_collection: Default::default(),
        }
    }

    /// Starts to count the calling thread's allocations. `company` says whether it may have any.
    pub(crate) fn attach(
        &mut self,
        odometer: OdometerView,
        company: Result<(), Unsupported>,
    ) -> Result<(), AttachError> {
        let thread = thread::current();
        if self.attached.iter().any(|attached| attached.thread.id() == thread.id()) {
            return Err(AttachError::AlreadyAttached);
        }
        if self.attached.iter().any(|attached| attached.is_sole) {
            company?;
        }
        self.attached.push(Attached { thread, odometer, is_sole: company.is_err() });
        Ok(())
    }

    /// Stops counting a thread's allocations, and drops the view of its odometer.
    pub(crate) fn detach(&mut self, odometer: &Odometer) {
        self.attached.retain(|attached| !std::ptr::eq(&*attached.odometer, odometer));
        self.departed = self.departed + odometer.read();
    }

    /// Notes that the calling thread is about to stop the world, and gives the time.
    pub(crate) fn begin_stop(&mut self) -> Instant {
        self.pause_cpu.start();
        let now = Instant::now();
        self.recorder.begin_stop(now);
        now
    }

    pub(crate) fn end_stop(&mut self, collections: &[Collection]) {
        self.pause_cpu.stop();
        self.recorder.record_stop(collections);
    }

    /// Sends every mutator to the slow path of allocation, where it looks for a safepoint.
    pub(crate) fn trap_all(&self) {
        self.attached.iter().for_each(|attached| attached.odometer.trap());
    }

    pub(crate) fn attached_count(&self) -> u32 {
        self.attached.len() as u32
    }

    /// Notes that a scope which had allocated so much found no room for what it `requested`.
    pub(crate) fn note_shortage_in_scope(&mut self, requested: ByteSize, allocated: ByteSize) {
        let (live, in_scope) = (self.last_collection.0.words.size(), Some(allocated));
        self.last_shortage = Some(Shortage { requested, live, is_thrashing: false, in_scope });
    }

    pub(super) fn attached_threads(&self) -> Vec<Thread> {
        self.attached.iter().map(|attached| attached.thread.clone()).collect()
    }

    fn mileage(&self) -> Mileage {
        self.attached.iter().fold(self.departed, |total, attached| total + attached.odometer.read())
    }

    /// The objects in the heap, dead or alive, and their size.
    pub(super) fn occupancy(&self) -> (u64, ByteSize) {
        self.occupancy_at(self.mileage())
    }

    fn occupancy_at(&self, now: Mileage) -> (u64, ByteSize) {
        let (retained, then) = self.last_collection;
        let objects = u64::from(retained.objects) + (now.objects - then.objects);
        (objects, retained.words.size() + (now.allocated - then.allocated))
    }

    /// What has been allocated since the last collection.
    pub(super) fn newly_allocated(&self) -> ByteSize {
        self.mileage().allocated - self.last_collection.1.allocated
    }

    /// Notes what a collection has just left, while the mutators are still stopped.
    pub(super) fn collected(&mut self, retained: Tally) {
        self.last_collection = (retained, self.mileage());
    }

    pub(super) fn gauges(&self, heap: &Shared) -> Gauges {
        let now = self.mileage();
        Gauges {
            allocated_objects: now.objects,
            allocated: now.allocated,
            slow_path_time: now.slow_path,
            gc_cpu_time: self.pause_cpu.total()
                + now.collector_cpu
                + heap.workers.helper_cpu_time(),
            outside_pauses: heap.declared.clocks().iter().map(|clock| clock.read()).collect(),
            used: self.occupancy_at(now).1,
            committed: self.capacity.size(),
            limit: heap.limit,
            side_tables: heap.declared.side_table_size(self.capacity) + self.metadata,
        }
    }
}
