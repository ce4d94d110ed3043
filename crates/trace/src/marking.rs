//! Marking as a kind of visit, and the clearing that precedes it.

use gclab_heap::timing::{Phase, PhaseTree};
use gclab_heap::{Access, Address, MarkBitmap, Marker, Object, Pause, Span, Tally, Words};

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

/// A visitor that marks, and does one more thing with each object that it has marked.
///
/// ```
/// use gclab_heap::{MarkBitmap, Object, Pause};
/// use gclab_trace::{Marking, Trace};
///
/// fn mark_and_watch(trace: &Trace, marks: &MarkBitmap, pause: &Pause) {
///     let watch = |it: Object| pause.memory.set_header(it.address, it.header.watched());
///     trace.run(pause, || Marking { marker: marks.marker(pause.memory), then: watch });
/// }
/// ```
#[derive(Debug)]
pub struct Marking<'a, F> {
    /// What marks.
    pub marker: Marker<'a>,
    /// What follows. Two workers that reach an object at the same moment may both call it.
    pub then: F,
}

impl<F: FnMut(Object)> Visitor for Marking<'_, F> {
    #[inline(always)]
    fn wants(&self, object: Address) -> bool {
        self.marker.wants(object)
    }

    #[inline(always)]
    fn visit(&mut self, address: Address, access: Access) -> Visit {
        let Some(object) = self.marker.mark(address, access) else { return Visit::done(address) };
        (self.then)(object);
        Visit::scan(object)
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.marker.survivor(object)
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.marker.finish(access)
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
