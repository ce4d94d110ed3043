//! A young collection with known figures.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gclab_timing::{
    ByteSize, Collection, Counter, Gauges, Phase, PhaseTimes, PhaseTree, Recorder, Snapshot,
    StallCause, Target,
};

pub fn us(micros: u64) -> Duration {
    Duration::from_micros(micros)
}

pub struct Young {
    pub tree: Arc<PhaseTree>,
    pub pre: Phase,
    pub safepoint: Phase,
    pub evacuate: Phase,
    pub roots: Phase,
    pub locals: Phase,
    pub copy: Phase,
    pub copied: Counter,
    pub post: Phase,
    pub references: Phase,
    pub cleared: Counter,
    pub failure: Phase,
}

impl Young {
    pub fn declare() -> Young {
        let mut tree = PhaseTree::new("Young");
        let pre = tree.serial(Phase::PAUSE, "Pre Evacuate Collection Set");
        let safepoint = tree.serial(pre, "Time To Safepoint");
        let evacuate = tree.serial(Phase::PAUSE, "Evacuate Collection Set");
        let roots = tree.parallel(evacuate, "Ext Root Scanning");
        let locals = tree.parallel(roots, "Local Roots");
        let copy = tree.parallel(evacuate, "Object Copy");
        let copied = tree.counter(copy, "Copied Objects");
        tree.parallel(evacuate, "Termination");
        let post = tree.serial(Phase::PAUSE, "Post Evacuate Collection Set");
        let references = tree.serial(post, "Reference Processing");
        tree.set_target(references, Target::References);
        let cleared = tree.counter(references, "Cleared");
        let failure = tree.serial(post, "Evacuation Failure");
        tree.optional(failure);
        let tree = Arc::new(tree);
        Young {
            tree,
            pre,
            safepoint,
            evacuate,
            roots,
            locals,
            copy,
            copied,
            post,
            references,
            cleared,
            failure,
        }
    }

    pub fn table(&self, workers: usize) -> PhaseTimes {
        PhaseTimes::new(Arc::clone(&self.tree), workers, Instant::now())
    }

    /// A pause of 1.912 ms in which at most the first two of `workers` take part.
    pub fn collection(&self, workers: usize) -> Collection {
        let times = self.table(workers);
        times.record_serial(self.pre, us(50));
        times.record_serial(self.safepoint, us(30));
        times.record_serial(self.evacuate, us(1803));
        times.record_visit(self.evacuate, 0, us(60)..us(1700));
        times.durations(self.roots).record(0, us(100));
        times.durations(self.locals).record(0, us(80));
        times.durations(self.copy).record(0, us(1512));
        times.counts(self.copied).record(0, 40210);
        if workers > 1 {
            times.record_visit(self.evacuate, 1, us(100)..us(1800));
            times.durations(self.copy).record(1, us(1668));
            times.counts(self.copied).record(1, 44100);
        }
        times.record_serial(self.post, us(38));
        times.record_serial(self.references, us(20));
        times.count(self.cleared, 0);
        Collection {
            cpu: us(3500),
            before: ByteSize::mib(41),
            after: ByteSize::mib(12),
            capacity: ByteSize::mib(192),
            objects_before: 1_000_000,
            objects_after: 300_000,
            survived: ByteSize::mib(3),
            promoted: ByteSize::kib(512),
            ..Collection::new(7, "Allocation Failure", us(1912), times)
        }
    }
}

/// A collection of `tree` in which `fill` records the phases.
pub fn filled(tree: PhaseTree, pause: Duration, fill: impl FnOnce(&PhaseTimes)) -> Collection {
    let times = PhaseTimes::new(Arc::new(tree), 1, Instant::now());
    fill(&times);
    Collection::new(0, "Requested", pause, times)
}

/// A collection with no phases.
pub fn bare(kind: &'static str, pause: Duration) -> Collection {
    filled(PhaseTree::new(kind), pause, |_| ())
}

pub fn recorder() -> Recorder {
    Recorder::new(Instant::now())
}

/// The statistics of one stop for each collection.
pub fn snapshot_of(collections: impl IntoIterator<Item = Collection>) -> Snapshot {
    let mut recorder = recorder();
    for collection in collections {
        recorder.record_stop(&[collection]);
    }
    recorder.snapshot(&Gauges::default())
}

/// The heap's gauges after `steps` equal steps of work.
pub fn gauges(steps: u64) -> Gauges {
    Gauges {
        allocated_objects: 1_000_000 * steps,
        allocated: ByteSize::mib(40 * steps),
        slow_path_time: us(250 * steps),
        gc_cpu_time: us(4000 * steps),
        outside_pauses: vec![("Lazy Sweep", us(400 * steps))],
        used: ByteSize::mib(12),
        committed: ByteSize::mib(192),
        limit: ByteSize::gib(1),
        side_tables: ByteSize::mib(3),
    }
}

/// Two young collections and a stall, in a window of 100 ms.
pub fn busy_snapshot() -> Snapshot {
    let (young, mut recorder) = (Young::declare(), recorder());
    recorder.record_stop(&[young.collection(2)]);
    recorder.record_stop(&[Collection { verification: Some(us(7000)), ..young.collection(2) }]);
    recorder.record_stall(StallCause::Pacer, us(176));
    let mut snapshot = recorder.snapshot(&gauges(2));
    snapshot.window.length = us(100_000);
    snapshot
}
