//! Marking while the mutators run.

use std::sync::atomic::{Ordering::Acquire, fence};

use gclab_heap::{Access, Address, Marker, Object, Tally};
use gclab_trace::{Visit, Visitor};

/// A marker that may meet objects which a mutator has only just made. It tells `report` of each
/// object that it marks.
pub(crate) struct Shader<'a, F> {
    pub(crate) marker: Marker<'a>,
    pub(crate) report: F,
}

impl<F: FnMut(Address)> Shader<'_, F> {
    #[inline(always)]
    pub(crate) fn shade(&mut self, object: Address) -> Option<Object> {
        // Pairs with the store of the reference, so that a new object is seen whole.
        fence(Acquire);
        self.marker.mark(object, Access::Shared).inspect(|_| (self.report)(object))
    }
}

impl<F: FnMut(Address)> Visitor for Shader<'_, F> {
    #[inline(always)]
    fn wants(&self, object: Address) -> bool {
        self.marker.wants(object)
    }

    #[inline(always)]
    fn visit(&mut self, object: Address, _: Access) -> Visit {
        self.shade(object).map_or(Visit::done(object), Visit::scan)
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.marker.survivor(object)
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.marker.finish(access)
    }
}
