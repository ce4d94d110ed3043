//! The collector's part in a trace.

use gclab_heap::{Access, Address, Object, Span, Tally};

/// What one worker does with each object that the trace reaches.
///
/// Mark the methods `#[inline(always)]`: they are the body of the tracing loop.
pub trait Visitor {
    /// Whether visiting the object could have any effect. The trace asks before it spends a cache
    /// miss, so answer without touching the object. It may also visit without asking.
    fn wants(&self, object: Address) -> bool;

    /// Reaches the object, for the first time or again.
    fn visit(&mut self, object: Address, access: Access) -> Visit;

    /// Where the object is now, unless it is dead. Only asked when no other worker is tracing.
    fn survivor(&self, object: Address) -> Option<Address>;

    /// Learns that the heap slot `slot` has been updated to an object's new address.
    #[inline(always)]
    fn slot_updated(&mut self, slot: Address, target: Address) {
        let _ = (slot, target);
    }

    /// Ends this worker's part. Gives the objects that it marked or copied.
    fn finish(&mut self, access: Access) -> Tally;
}

/// The result of reaching an object.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub(crate) address: Address,
    pub(crate) slots: Span,
}

impl Visit {
    /// The object has just turned grey: the trace is to scan it.
    #[inline(always)]
    pub fn scan(object: Object) -> Visit {
        Visit { address: object.address, slots: object.slots }
    }

    /// The object needs no scanning, and is now at `address`.
    #[inline(always)]
    pub fn done(address: Address) -> Visit {
        Visit { address, slots: Span::EMPTY }
    }
}
