//! How large the heap and its nursery are.

use std::sync::LazyLock;

use gclab_heap::policy::{Feedback, HeapPolicy, NurseryPolicy};
use gclab_heap::{Collector, Words};

use crate::{ByteSize, HeapBuilder};

/// A growing heap starts at 32 MiB, and never shrinks below that.
const SMALLEST: Words = Words(8 << 20);

/// The limit of a heap that was given none.
pub(super) fn default_limit() -> ByteSize {
    // Finding the memory takes several files, whereas each heap changes what can be reserved.
    static MEMORY: LazyLock<Option<u64>> = LazyLock::new(gclab_os::memory_limit_bytes);
    limit_within(*MEMORY, gclab_os::reservable_bytes())
}

/// Leaves half of the memory and half of the address space to the rest of the process: its stacks,
/// its allocator, the side tables and any later heap.
fn limit_within(memory: Option<u64>, reservable: Option<u64>) -> ByteSize {
    let (least, most) = HeapBuilder::SIZES.into_inner();
    let by_memory = memory.map_or(most, |bytes| ByteSize::mib((bytes / 2) >> 20));
    // A heap reserves the power of two at or above its limit.
    let by_address_space =
        reservable.map_or(most, |bytes| ByteSize((bytes / 2).isolate_highest_one()));
    by_memory.min(by_address_space).clamp(least, most)
}

/// The sizes of the heap and of its nursery, and the policies that choose them.
pub(super) struct Sizing {
    capacity: Words,
    /// The bounds that the capacity moves between. They are equal in a fixed heap.
    least: Words,
    limit: Words,
    heap_policy: Box<dyn HeapPolicy>,
    nursery_policy: Box<dyn NurseryPolicy>,
    /// What mutators may still be given before a young collection, if there is a bound.
    nursery_left: Option<Words>,
}

/// The capacity that a heap starts with.
pub(super) fn initial_capacity(limit: Words, fixed: bool) -> Words {
    if fixed { limit } else { limit.min(SMALLEST) }
}

impl Sizing {
    pub(super) fn new(
        capacity: Words,
        limit: Words,
        heap_policy: Box<dyn HeapPolicy>,
        nursery_policy: Box<dyn NurseryPolicy>,
    ) -> Sizing {
        let mut sizing = Sizing {
            capacity,
            least: capacity,
            limit,
            heap_policy,
            nursery_policy,
            nursery_left: None,
        };
        sizing.start_nursery(None);
        sizing
    }

    pub(super) fn capacity(&self) -> Words {
        self.capacity
    }

    /// How much more mutators may be given, unless the nursery is full.
    pub(super) fn nursery_left(&self) -> Option<Words> {
        Some(self.nursery_left.unwrap_or(self.limit)).filter(|&left| left > Words::ZERO)
    }

    pub(super) fn handed_out(&mut self, size: Words) {
        self.nursery_left = self.nursery_left.map(|left| left.saturating_sub(size));
    }

    fn start_nursery(&mut self, last: Option<&Feedback>) {
        self.nursery_left =
            self.nursery_policy.nursery(last).map(|size| Words::within(size).max(Words(1)));
    }

    /// Tells the policies of a collection. Gives the capacity to change to, if any.
    pub(super) fn follow(&mut self, last: &Feedback, collector: &dyn Collector) -> Option<Words> {
        self.start_nursery(Some(last));
        let room = self.heap_policy.room(last).filter(|_| last.full)?;
        // A sixteenth to spare covers what a collector holds back for its copy buffers.
        let room =
            Words::within(room.max(last.used + ByteSize(last.used.bytes() / 16))).min(self.limit);
        let wanted = collector.footprint(room).clamp(self.least, self.limit);
        // The heap may have outgrown the policy's wish for the sake of one large object.
        (wanted > self.capacity || wanted < self.capacity - self.capacity / 4).then_some(wanted)
    }

    /// Changes the capacity. Tells whether objects kept it well above what was wanted.
    pub(super) fn resize(&mut self, wanted: Words, collector: &mut dyn Collector) -> bool {
        self.capacity = collector.resize(wanted).clamp(wanted, self.limit);
        self.capacity > wanted + wanted / 2
    }

    /// The capacity to grow to because an allocation of `size` failed, unless the heap is at its
    /// limit or could never hold that much.
    pub(super) fn larger(&self, size: Words) -> Option<Words> {
        (self.capacity < self.limit && size < self.limit)
            .then(|| (self.capacity + size.max(self.capacity / 2)).min(self.limit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_limit_takes_at_most_half_of_the_memory_and_of_the_address_space() {
        for (memory, reservable, limit) in [
            (None, None, 4096),
            (Some(24_000), None, 4096),
            (Some(3000), None, 1500),
            (Some(3000), Some(4400), 1500),
            (Some(24_000), Some(4400), 2048),
            (Some(24_000), Some(4095), 1024),
            (Some(24_000), Some(0), 1),
            (Some(0), None, 1),
        ] {
            let [memory, reservable] =
                [memory, reservable].map(|mib: Option<u64>| Some(mib? << 20));
            assert_eq!(limit_within(memory, reservable), ByteSize::mib(limit));
        }
    }
}
