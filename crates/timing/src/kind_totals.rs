//! Accumulating the collections of one kind over one window.

use std::sync::Arc;
use std::time::Duration;

use crate::phase_totals::PhaseTotals;
use crate::{ByteSize, Collection, KindSummary, Phase, PhaseTree, Throughput};

#[derive(Debug)]
pub(crate) struct KindTotals {
    pub phases: PhaseTotals,
    cpu_time: Duration,
    survived: ByteSize,
    promoted: ByteSize,
    promoted_is_estimate: bool,
    all: Reclaimed,
    last: Reclaimed,
}

/// What collections freed, and all the time that it took.
#[derive(Clone, Copy, Debug, Default)]
struct Reclaimed {
    objects: u64,
    size: ByteSize,
    time: Duration,
}

impl Reclaimed {
    fn throughput(self, more_time: Duration) -> Option<Throughput> {
        Throughput::of(self.objects, self.size, self.time + more_time)
    }
}

impl KindTotals {
    pub fn new(tree: Arc<PhaseTree>) -> KindTotals {
        KindTotals {
            phases: PhaseTotals::new(tree),
            cpu_time: Duration::ZERO,
            survived: ByteSize::ZERO,
            promoted: ByteSize::ZERO,
            promoted_is_estimate: false,
            all: Reclaimed::default(),
            last: Reclaimed::default(),
        }
    }

    pub fn record_pause(&mut self, collection: &Collection) {
        self.phases.record(&collection.phases, collection.pause);
        self.cpu_time += collection.cpu;
    }

    /// Records the result of a collection that took `time`, with the whole cycle that it ended.
    pub fn record_result(&mut self, collection: &Collection, time: Duration) {
        self.survived += collection.survived;
        self.promoted += collection.promoted;
        self.promoted_is_estimate |= collection.promoted_is_estimate;
        let (objects, size) = (collection.freed_objects(), collection.freed());
        self.last = Reclaimed { objects, size, time };
        self.all.objects += objects;
        self.all.size += size;
        self.all.time += time;
    }

    /// Adds work that followed the last collection's pause, such as its sweep.
    pub fn record_work_after(&mut self, time: Duration) {
        self.last.time += time;
        self.all.time += time;
    }

    /// `work_after` has followed the last collection, and is not yet recorded.
    pub fn summary(&self, work_after: Duration) -> KindSummary {
        let pauses = self.phases.lengths.distribution();
        KindSummary {
            name: self.phases.tree.kind(),
            collections: pauses.count,
            pauses,
            cpu_time: self.cpu_time,
            freed_objects: self.all.objects,
            freed: self.all.size,
            survived: self.survived,
            promoted: self.promoted,
            promoted_is_estimate: self.promoted_is_estimate,
            reclaiming_time: self.all.time + work_after,
            mean_throughput: self.all.throughput(work_after),
            last_throughput: self.last.throughput(work_after),
            counters: self.phases.counters(Phase::PAUSE),
            phases: self.phases.summary(pauses.total),
        }
    }
}
