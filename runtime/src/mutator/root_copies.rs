//! The values of a mutator's roots, as a collection sees them.

use gclab_heap::{RootArray, RootKind, RootRange, RootSlot, Scope};

#[derive(Debug)]
pub(crate) struct RootCopies {
    /// A copy of the hot chunks, made for this stop.
    pub(super) hot: Vec<RootSlot>,
    /// By chunk number.
    pub(super) cold: Vec<Option<ColdCopy>>,
}

#[derive(Debug)]
pub(super) struct ColdCopy {
    pub(super) array: RootArray,
    /// Whether a collection may have changed it since it was last copied back.
    has_moved: bool,
}

impl ColdCopy {
    pub(super) fn new(array: RootArray) -> ColdCopy {
        ColdCopy { array, has_moved: false }
    }

    fn range(&self) -> RootRange<'_> {
        self.array.range(RootKind::Local, self.array.slots().len())
    }

    /// The values that are to be copied back, if any are.
    pub(super) fn moved(&mut self) -> &[RootSlot] {
        if std::mem::take(&mut self.has_moved) { self.array.slots() } else { &[] }
    }
}

impl RootCopies {
    pub(crate) fn ranges(&self) -> impl Iterator<Item = RootRange<'_>> {
        let hot = RootRange { kind: RootKind::Local, slots: &self.hot, settled: 0, array: None };
        self.cold.iter().flatten().map(ColdCopy::range).chain([hot])
    }

    /// Notes that a collection of `scope` may have moved objects, before its roots are settled.
    pub(crate) fn note_moves(&mut self, scope: Scope) {
        for copy in self.cold.iter_mut().flatten() {
            copy.has_moved |= !copy.range().within(scope).is_empty();
        }
    }
}
