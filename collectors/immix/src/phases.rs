//! The four kinds of collection, and the phases of each.

use gclab_compact::CompactPhases;
use gclab_heap::timing::{Counter, Phase, PhaseTree};
use gclab_heap::{Kind, MergePhases, Setup};
use gclab_trace::{ClearMarks, Trace, Vocabulary};

#[derive(Clone, Copy)]
pub(crate) struct Kinds {
    pub(crate) young: (Kind, YoungPhases),
    pub(crate) full: (Kind, FullPhases),
    pub(crate) defragment: (Kind, FullPhases),
    pub(crate) compact: (Kind, CompactionPhases),
}

#[derive(Clone, Copy)]
pub(crate) struct YoungPhases {
    pub(crate) merge: MergePhases,
    pub(crate) mark: Trace,
}

#[derive(Clone, Copy)]
pub(crate) struct FullPhases {
    pub(crate) prepare: Phase,
    pub(crate) clear: ClearMarks,
    pub(crate) mark: Trace,
    pub(crate) finish: Phase,
    /// Only a defragmenting collection has this.
    pub(crate) evacuated: Option<Counter>,
}

#[derive(Clone, Copy)]
pub(crate) struct CompactionPhases {
    pub(crate) compact: CompactPhases,
    pub(crate) finish: Phase,
}

impl Kinds {
    pub(crate) fn declare(setup: &mut Setup) -> Kinds {
        Kinds {
            young: setup.kind("Young", "Pre Mark", |tree| YoungPhases {
                merge: MergePhases::declare(tree),
                mark: Trace::declare_young(tree, Vocabulary::MARKING),
            }),
            full: setup.kind("Full", "Pre Mark", |tree| FullPhases::declare(tree, "Sample Marks")),
            defragment: setup.kind("Defragment", "Pre Mark", |tree| {
                let phases = FullPhases::declare(tree, "Choose Collection Set");
                FullPhases {
                    evacuated: Some(tree.counter(phases.finish, "Evacuated Bytes")),
                    ..phases
                }
            }),
            compact: setup.kind("Compact", "Pre Mark", |tree| CompactionPhases {
                compact: CompactPhases::declare(tree),
                finish: tree.serial(Phase::PAUSE, "Rebuild Marks"),
            }),
        }
    }
}

impl FullPhases {
    fn declare(tree: &mut PhaseTree, prepare: &'static str) -> FullPhases {
        let prepare = tree.serial(Phase::PAUSE, prepare);
        let clear = ClearMarks::declare(tree);
        let mark = Trace::declare(tree, Vocabulary::MARKING);
        FullPhases { prepare, clear, mark, finish: mark.post(), evacuated: None }
    }
}
