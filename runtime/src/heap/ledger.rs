//! The heap's running totals. Nothing that a collector decides is read from here.

use std::thread::{self, ThreadId};
use std::time::Instant;

use gclab_heap::{Tally, Words};
use gclab_timing::{Gauges, Recorder};

use super::Shared;
use crate::mutator::{Mileage, Odometer, OdometerView};
use crate::{AlreadyAttached, ByteSize, Shortage};

pub(crate) struct Ledger {
    pub(super) recorder: Recorder,
    pub(super) created: Instant,
    pub(super) capacity: Words,
    pub(super) last_shortage: Option<Shortage>,
    attached: Vec<(ThreadId, OdometerView)>,
    /// The totals of the mutators that have left.
    departed: Mileage,
    /// What the last collection left in the heap, and the totals at that moment.
    last_collection: (Tally, Mileage),
}

impl Ledger {
    pub(super) fn new(capacity: Words) -> Ledger {
        let created = Instant::now();
        Ledger {
            recorder: Recorder::new(created),
            created,
            capacity,
            last_shortage: None,
            attached: Vec::new(),
            departed: Mileage::default(),
            last_collection: Default::default(),
        }
    }

    /// Starts to count the calling thread's allocations.
    pub(crate) fn attach(&mut self, odometer: OdometerView) -> Result<(), AlreadyAttached> {
        let thread = thread::current().id();
        if self.attached.iter().any(|(attached, _)| *attached == thread) {
            return Err(AlreadyAttached);
        }
        self.attached.push((thread, odometer));
        Ok(())
    }

    /// Stops counting a thread's allocations, and drops the view of its odometer.
    pub(crate) fn detach(&mut self, odometer: &Odometer) {
        self.attached.retain(|(_, attached)| !std::ptr::eq(&**attached, odometer));
        self.departed = self.departed + odometer.read();
    }

    fn mileage(&self) -> Mileage {
        self.attached.iter().fold(self.departed, |total, (_, odometer)| total + odometer.read())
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
            outside_pauses: heap.declared.clocks().iter().map(|clock| clock.read()).collect(),
            used: self.occupancy_at(now).1,
            committed: self.capacity.size(),
            limit: heap.limit,
            side_tables: heap.declared.side_table_size(self.capacity),
        }
    }
}
