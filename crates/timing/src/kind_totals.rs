//! Accumulating the collections of one kind over one window.

use std::sync::Arc;
use std::time::Duration;

use crate::phase_totals::PhaseTotals;
use crate::{ByteSize, Collection, KindSummary, Phase, PhaseTree, Throughput};

#[derive(Debug)]
pub(crate) struct KindTotals {
    pub phases: PhaseTotals,
    cpu_time: Duration,
    freed_objects: u64,
    freed: ByteSize,
    survived: ByteSize,
    promoted: ByteSize,
    last_throughput: Option<Throughput>,
}

impl KindTotals {
    pub fn new(tree: Arc<PhaseTree>) -> KindTotals {
        KindTotals {
            phases: PhaseTotals::new(tree),
            cpu_time: Duration::ZERO,
            freed_objects: 0,
            freed: ByteSize::ZERO,
            survived: ByteSize::ZERO,
            promoted: ByteSize::ZERO,
            last_throughput: None,
        }
    }

    pub fn record(&mut self, collection: &Collection) {
        let (freed_objects, freed) = (collection.freed_objects(), collection.freed());
        self.phases.record(&collection.phases, collection.pause);
        self.cpu_time += collection.cpu;
        self.freed_objects += freed_objects;
        self.freed += freed;
        self.survived += collection.survived;
        self.promoted += collection.promoted;
        self.last_throughput = Throughput::of(freed_objects, freed, collection.pause);
    }

    pub fn summary(&self) -> KindSummary {
        let pauses = self.phases.lengths.distribution();
        KindSummary {
            name: self.phases.tree.kind(),
            collections: pauses.count,
            pauses,
            cpu_time: self.cpu_time,
            freed_objects: self.freed_objects,
            freed: self.freed,
            survived: self.survived,
            promoted: self.promoted,
            mean_throughput: Throughput::of(self.freed_objects, self.freed, pauses.total),
            last_throughput: self.last_throughput,
            counters: self.phases.counters(Phase::PAUSE),
            phases: self.phases.summary(pauses.total),
        }
    }
}
