//! The three kinds of pause, the work between them, and the phases of each.

use std::sync::Arc;

use gclab_compact::CompactPhases;
use gclab_heap::timing::{Counter, Phase, PhaseTree};
use gclab_heap::{Kind, RootKind, Setup, WeakPhases, WorkClock};

pub(crate) struct Phases {
    pub(crate) start: (Kind, StartPhases),
    pub(crate) concurrent: ConcurrentPhases,
    pub(crate) remark: (Kind, RemarkPhases),
    pub(crate) full: (Kind, FullPhases),
    pub(crate) marking: Arc<WorkClock>,
    pub(crate) filtering: Arc<WorkClock>,
    pub(crate) root_scanning: Arc<WorkClock>,
    pub(crate) weak_processing: Arc<WorkClock>,
    pub(crate) lazy_sweep: Arc<WorkClock>,
    pub(crate) cleanup: Arc<WorkClock>,
}

pub(crate) struct StartPhases {
    pub(crate) finish_cleanup: Phase,
    pub(crate) roots: Phase,
    pub(crate) root_kinds: [(RootKind, Phase, Counter); RootKind::ALL.len()],
    pub(crate) wake_workers: Phase,
}

pub(crate) struct ConcurrentPhases {
    pub(crate) tree: Arc<PhaseTree>,
    pub(crate) section: Phase,
    pub(crate) filtered_buffers: Counter,
    pub(crate) marking: Phase,
    pub(crate) objects: Counter,
    pub(crate) bytes: Counter,
}

#[derive(Clone, Copy)]
pub(crate) struct RemarkPhases {
    pub(crate) buffers: Phase,
    pub(crate) entries: Counter,
    pub(crate) finalize: Phase,
    pub(crate) marked: Counter,
    pub(crate) weak: WeakPhases,
    pub(crate) wake_workers: Phase,
    pub(crate) stop_workers: Phase,
    pub(crate) start_sweep: Phase,
}

#[derive(Clone, Copy)]
pub(crate) struct FullPhases {
    pub(crate) abandon: Phase,
    pub(crate) compact: CompactPhases,
    pub(crate) rebuild: Phase,
}

impl Phases {
    pub(crate) fn declare(setup: &mut Setup) -> Phases {
        let phases = Phases {
            start: setup.kind("Concurrent Start", "Pre Mark", StartPhases::declare),
            concurrent: ConcurrentPhases::declare(),
            remark: setup.kind("Remark", "Pre Mark", RemarkPhases::declare),
            full: setup.kind("Full", "Pre Mark", |tree| FullPhases {
                abandon: tree.serial(Phase::PAUSE, "Abandon Cycle"),
                compact: CompactPhases::declare(tree),
                rebuild: tree.serial(Phase::PAUSE, "Rebuild Marks"),
            }),
            marking: setup.work_clock("Concurrent Mark"),
            filtering: setup.work_clock("SATB Filtering"),
            root_scanning: setup.work_clock("Concurrent Root Scanning"),
            weak_processing: setup.work_clock("Concurrent Weak Processing"),
            lazy_sweep: setup.work_clock("Lazy Sweep"),
            cleanup: setup.work_clock("Concurrent Cleanup"),
        };
        setup.never_moves(phases.start.0);
        setup.never_moves(phases.remark.0);
        phases
    }
}

fn optional(tree: &mut PhaseTree, parent: Phase, name: &'static str) -> Phase {
    let phase = tree.serial(parent, name);
    tree.optional(phase);
    phase
}

impl StartPhases {
    fn declare(tree: &mut PhaseTree) -> StartPhases {
        let finish_cleanup = optional(tree, Phase::PAUSE, "Finish Cleanup");
        let roots = tree.serial(Phase::PAUSE, "Ext Root Scanning");
        let root_kinds = RootKind::ALL.map(|kind| {
            let phase = optional(tree, roots, kind.name());
            (kind, phase, tree.counter(phase, "Scanned Slots"))
        });
        let wake_workers = tree.serial(Phase::PAUSE, "Wake Workers");
        StartPhases { finish_cleanup, roots, root_kinds, wake_workers }
    }
}

impl ConcurrentPhases {
    fn declare() -> ConcurrentPhases {
        let mut tree = PhaseTree::new("Concurrent Mark Cycle");
        let section = tree.serial(Phase::PAUSE, "Concurrent Mark");
        let filtered_buffers = tree.counter(section, "Filtered SATB Buffers");
        let marking = tree.parallel(section, "Object Marking");
        let [objects, bytes] =
            ["Marked Objects", "Marked Bytes"].map(|name| tree.counter(marking, name));
        ConcurrentPhases {
            tree: Arc::new(tree),
            section,
            filtered_buffers,
            marking,
            objects,
            bytes,
        }
    }
}

impl RemarkPhases {
    fn declare(tree: &mut PhaseTree) -> RemarkPhases {
        let buffers = tree.serial(Phase::PAUSE, "SATB Buffers");
        let finalize = tree.serial(Phase::PAUSE, "Finalize Marking");
        RemarkPhases {
            buffers,
            entries: tree.counter(buffers, "Entries"),
            finalize,
            marked: tree.counter(finalize, "Marked Objects"),
            weak: WeakPhases::declare(tree, Phase::PAUSE),
            wake_workers: optional(tree, Phase::PAUSE, "Wake Workers"),
            stop_workers: tree.serial(Phase::PAUSE, "Stop Workers"),
            start_sweep: tree.serial(Phase::PAUSE, "Start Sweep"),
        }
    }
}
