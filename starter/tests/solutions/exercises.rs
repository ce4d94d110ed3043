//! A solution to both exercises.

use gclab_heap::*;

use crate::sweeper::Marking;

pub const FEATURES: &[Feature] = &[Feature::Reclaiming, Feature::Cycles, Feature::WeakReferences];

impl Marking<'_> {
    pub fn mark_from(&mut self, object: Address, reached: &mut dyn FnMut(Address)) {
        let mut grey = Vec::from_iter(self.marker.mark(object, Access::Exclusive));
        while let Some(object) = grey.pop() {
            reached(object.address);
            for (_, target) in self.memory.references(object.slots) {
                grey.extend(self.marker.mark(target, Access::Exclusive));
            }
        }
    }
}

pub fn sweep(memory: &Memory, marks: &MarkBitmap, free: &mut FreeLists) {
    free.clear();
    for run in marks.unmarked_runs(memory.span()) {
        memory.free(run);
        free.add(memory, run);
    }
}

impl Survivors for Marking<'_> {
    fn find(&self, object: Address) -> Option<Address> {
        self.marker.sees_marked(object).then_some(object)
    }

    fn keep(&mut self, object: Address, reached: &mut dyn FnMut(Address)) -> Address {
        self.mark_from(object, reached);
        object
    }
}
