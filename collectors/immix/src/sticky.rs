//! Marking that also makes an object old.

use gclab_heap::{Access, Address, Header, MarkBitmap, Marker, Memory, Object, Tally};
use gclab_trace::{Visit, Visitor};

/// Marks objects, and has the barrier watch those that can refer to others.
pub(crate) struct StickyMarker<'a> {
    memory: &'a Memory,
    pub(crate) marker: Marker<'a>,
    /// Off when the next collection will be full, which saves writing to every survivor.
    watch: bool,
}

impl<'a> StickyMarker<'a> {
    pub(crate) fn new(memory: &'a Memory, marks: &'a MarkBitmap, watch: bool) -> StickyMarker<'a> {
        StickyMarker { memory, marker: marks.marker(memory), watch }
    }

    #[inline(always)]
    pub(crate) fn header_of_survivor(&self, object: Object) -> Header {
        if self.watch && !object.slots.is_empty() { object.header.watched() } else { object.header }
    }
}

impl Visitor for StickyMarker<'_> {
    #[inline(always)]
    fn wants(&self, object: Address) -> bool {
        self.marker.wants(object)
    }

    #[inline(always)]
    fn visit(&mut self, address: Address, access: Access) -> Visit {
        let Some(object) = self.marker.mark(address, access) else { return Visit::done(address) };
        let header = self.header_of_survivor(object);
        if header != object.header {
            self.memory.set_header(address, header);
        }
        Visit::scan(object)
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.marker.survivor(object)
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.marker.finish(access)
    }
}
