//! The exercises of `docs/course.md`. Replace each `todo!`.
#![allow(unused, reason = "the exercises are yet to be done")]

use gclab_heap::*;

use crate::sweeper::Marking;

/// What the collector claims to do. For exercise 2, add `Feature::WeakReferences`.
pub const FEATURES: &[Feature] = &[Feature::Reclaiming, Feature::Cycles];

impl Marking<'_> {
    /// Exercise 1: marks `object` and all that it leads to, and calls `reached` with each object that
    /// was not marked before. A chain may be millions long, so do not recurse.
    ///
    /// `Marker::mark` marks one object, and `Memory::references` lists what its slots refer to.
    pub fn mark_from(&mut self, object: Address, reached: &mut dyn FnMut(Address)) {
        todo!("exercise 1: mark")
    }
}

/// Exercise 1: makes `free` hold all the memory that is not marked, and nothing else.
///
/// See `MarkBitmap::unmarked_runs`, `Memory::free` and `FreeLists`.
pub fn sweep(memory: &Memory, marks: &MarkBitmap, free: &mut FreeLists) {
    todo!("exercise 1: sweep")
}

/// Exercise 2: what weak references, ephemerons and finalization need to know of a marking.
///
/// A `Marker` holds its latest marks back, so read the documentation of its two tests for a mark.
impl Survivors for Marking<'_> {
    fn find(&self, object: Address) -> Option<Address> {
        todo!("exercise 2: say whether the object has survived")
    }

    fn keep(&mut self, object: Address, reached: &mut dyn FnMut(Address)) -> Address {
        todo!("exercise 2: keep the object after all")
    }
}
