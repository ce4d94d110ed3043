//! Marking as a kind of visit, and the clearing that precedes it.

use gclab_heap::timing::{Phase, PhaseTree};
use gclab_heap::{Access, Address, MarkBitmap, Marker, Pause, Span, Tally, Words};

use crate::{Visit, Visitor};

impl Visitor for Marker<'_> {
    #[inline(always)]
    fn wants(&self, object: Address) -> bool {
        !self.is_marked(object)
    }

    #[inline(always)]
    fn visit(&mut self, object: Address, access: Access) -> Visit {
        self.mark(object, access).map_or(Visit::done(object), Visit::scan)
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.sees_marked(object).then_some(object)
    }

    fn finish(&mut self, access: Access) -> Tally {
        Marker::finish(self, access)
    }
}

/// The phase that unmarks everything before a full trace.
#[derive(Clone, Copy, Debug)]
pub struct ClearMarks {
    section: Phase,
    bitmap: Phase,
}

impl ClearMarks {
    /// The heap words whose marks a worker clears at a time.
    const CHUNK: Words = Words(1 << 20);

    /// Adds Clear Marks to a collection's phases.
    pub fn declare(tree: &mut PhaseTree) -> ClearMarks {
        let section = tree.serial(Phase::PAUSE, "Clear Marks");
        ClearMarks { section, bitmap: tree.parallel(section, "Clear Bitmap") }
    }

    /// Unmarks `spans`, widened to whole cells of the bitmap.
    pub fn run(&self, pause: &Pause, marks: &MarkBitmap, spans: &[Span]) {
        let _timer = pause.times.time(self.section);
        let chunks: Vec<Span> = spans.iter().flat_map(|span| span.chunks(Self::CHUNK)).collect();
        pause.share_out(self.section, self.bitmap, chunks.len(), |index, _, _| {
            marks.clear(chunks[index]);
        });
    }
}
