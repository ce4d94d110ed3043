//! The four kinds of collection, and the phases of each.

use gclab_compact::CompactPhases;
use gclab_heap::timing::{Counter, Phase, PhaseTree};
use gclab_heap::{Kind, MergePhases, Setup};
use gclab_trace::{ClearMarks, Trace, Vocabulary};

const SAMPLE_MARKS: &str = "Sample Marks";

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
    pub(crate) sample: Phase,
    pub(crate) clear: ClearMarks,
    pub(crate) mark: Trace,
    pub(crate) finish: Phase,
    pub(crate) defragment: Option<DefragmentPhases>,
}

/// What a defragmenting collection has beside the phases of a full one.
#[derive(Clone, Copy)]
pub(crate) struct DefragmentPhases {
    pub(crate) choose: Phase,
    pub(crate) evacuated: Counter,
}

#[derive(Clone, Copy)]
pub(crate) struct CompactionPhases {
    pub(crate) sample: Phase,
    pub(crate) compact: CompactPhases,
    pub(crate) finish: Phase,
}

impl Kinds {
    pub(crate) fn declare(setup: &mut Setup) -> Kinds {
        let kinds = Kinds {
            young: setup.kind("Young", "Pre Mark", |tree| YoungPhases {
                merge: MergePhases::declare(tree),
                mark: Trace::declare_young(tree, Vocabulary::MARKING),
            }),
            full: setup.kind("Full", "Pre Mark", |tree| FullPhases::declare(tree, false)),
            defragment: setup
                .kind("Defragment", "Pre Mark", |tree| FullPhases::declare(tree, true)),
            compact: setup.kind("Compact", "Pre Mark", |tree| CompactionPhases {
                sample: tree.serial(Phase::PAUSE, SAMPLE_MARKS),
                compact: CompactPhases::declare(tree),
                finish: tree.serial(Phase::PAUSE, "Rebuild Marks"),
            }),
        };
        setup.never_moves(kinds.young.0);
        setup.never_moves(kinds.full.0);
        // These clear the marks, so only a sample is left to tell which survivors were young.
        for kind in [kinds.full.0, kinds.defragment.0, kinds.compact.0] {
            setup.estimates_promotion(kind);
        }
        kinds
    }
}

impl FullPhases {
    fn declare(tree: &mut PhaseTree, defragments: bool) -> FullPhases {
        let sample = tree.serial(Phase::PAUSE, SAMPLE_MARKS);
        let choose = defragments.then(|| tree.serial(Phase::PAUSE, "Choose Collection Set"));
        let clear = ClearMarks::declare(tree);
        let mark = Trace::declare(tree, Vocabulary::MARKING);
        let finish = mark.post();
        let defragment = choose.map(|choose| DefragmentPhases {
            choose,
            evacuated: tree.counter(finish, "Evacuated Bytes"),
        });
        FullPhases { sample, clear, mark, finish, defragment }
    }
}
