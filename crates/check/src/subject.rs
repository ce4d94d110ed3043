//! The collector under test, and the heaps that checks make of it.

use std::sync::Arc;

use gclab::{Attachment, ByteSize, Collection, CollectorSpec, Heap, HeapBuilder};
use parking_lot::Mutex;

use crate::fixtures::{attach, helper_steals};

/// What the collector did during a check. A check that never made it collect, move or promote has
/// not tested that. With several threads these figures vary from run to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// The collections.
    pub collections: u64,
    /// Those among them that an allocation needed.
    pub allocation_failures: u64,
    /// Those that followed one which ran out of room.
    pub evacuation_failures: u64,
    /// How often a script's object was found at a new address.
    pub moves: u64,
    /// What young collections promoted.
    pub promoted: ByteSize,
    /// The packets of work that helpers took from other workers.
    pub steals: u64,
}

impl Activity {
    fn add(&mut self, collection: &Collection) {
        self.collections += 1;
        self.allocation_failures += u64::from(collection.cause == "Allocation Failure");
        self.evacuation_failures += u64::from(collection.cause == "Evacuation Failure");
        if collection.kind() == "Young" {
            self.promoted += collection.promoted;
        }
        self.steals += helper_steals(collection);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub(crate) collector: CollectorSpec,
    pub(crate) options: Vec<(String, String)>,
    pub(crate) activity: Arc<Mutex<Activity>>,
}

impl Subject {
    pub(crate) fn builder(&self) -> HeapBuilder {
        let activity = Arc::clone(&self.activity);
        let heap = Heap::builder().collector(self.collector);
        let heap = heap.on_collection(move |_, collection| activity.lock().add(collection));
        self.options.iter().fold(heap, |heap, (name, value)| heap.set(name, value))
    }

    /// A fixed heap with two workers, however many cores there are.
    pub(crate) fn heap(&self, mib: u64) -> HeapBuilder {
        self.builder().fixed_size(ByteSize::mib(mib)).workers(2)
    }

    /// A mutator on a small, verified heap.
    pub(crate) fn mutator(&self) -> Attachment {
        attach(self.heap(4).verify(true))
    }
}
