//! Marking that also makes an object old.

use gclab_heap::{Header, MarkBitmap, Memory, Object};
use gclab_trace::Marking;

/// Marks objects, and has the barrier watch those that can refer to others.
#[derive(Clone, Copy)]
pub(crate) struct Sticky<'a> {
    pub(crate) memory: &'a Memory,
    pub(crate) marks: &'a MarkBitmap,
    /// Off when the next collection will be full, which saves writing to every survivor.
    pub(crate) watch: bool,
}

impl<'a> Sticky<'a> {
    pub(crate) fn marking(self) -> Marking<'a, impl FnMut(Object)> {
        let then = move |object: Object| {
            let header = self.header_of_survivor(object);
            if header != object.header {
                self.memory.set_header(object.address, header);
            }
        };
        Marking { marker: self.marks.marker(self.memory), then }
    }

    #[inline(always)]
    pub(crate) fn header_of_survivor(self, object: Object) -> Header {
        if self.watch && !object.slots.is_empty() { object.header.watched() } else { object.header }
    }
}
