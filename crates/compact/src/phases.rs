//! The phases of a compaction, named as in G1's full collection.

use gclab_heap::timing::{Counter, Phase, PhaseTree};
use gclab_trace::{ClearMarks, Trace, Vocabulary};

/// A serial phase, and the parallel one in it in which workers take chunks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) section: Phase,
    pub(crate) chunks: Phase,
}

impl Step {
    fn declare(tree: &mut PhaseTree, section: &'static str, chunks: &'static str) -> Step {
        let section = tree.serial(Phase::PAUSE, section);
        Step { section, chunks: tree.parallel(section, chunks) }
    }
}

/// The phases that [`Compactor::run`](crate::Compactor::run) records.
#[derive(Clone, Copy, Debug)]
pub struct CompactPhases {
    pub(crate) clear: ClearMarks,
    pub(crate) mark: Trace,
    pub(crate) prepare: Step,
    pub(crate) adjust: Step,
    pub(crate) adjust_roots: Phase,
    pub(crate) slide: Step,
    pub(crate) moved_bytes: Counter,
}

impl CompactPhases {
    /// Adds them to a collection's phases.
    pub fn declare(tree: &mut PhaseTree) -> CompactPhases {
        let clear = ClearMarks::declare(tree);
        let mark = Trace::declare(tree, Vocabulary::MARKING);
        let prepare = Step::declare(tree, "Prepare Compaction", "Count Live Words");
        let adjust = Step::declare(tree, "Adjust Pointers", "Adjust Objects");
        let adjust_roots = tree.serial(adjust.section, "Adjust Roots");
        let slide = Step::declare(tree, "Compact Heap", "Slide Objects");
        let moved_bytes = tree.counter(slide.chunks, "Moved Bytes");
        CompactPhases { clear, mark, prepare, adjust, adjust_roots, slide, moved_bytes }
    }
}
