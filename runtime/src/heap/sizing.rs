//! How large the heap is.

use gclab_heap::{Collector, Words};
use sysinfo::{MemoryRefreshKind, System};

use crate::ByteSize;

/// A growing heap starts at 32 MiB, and never shrinks below that.
const SMALLEST: Words = Words(8 << 20);
/// After a full collection it has room for this many times the live data.
const ROOM_FACTOR: u32 = 3;

/// The memory of the machine, or of the container if that is less, where the system tells.
pub(super) fn machine_memory() -> Option<ByteSize> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    Some(ByteSize(system.total_memory().min(container))).filter(|&size| size > ByteSize::ZERO)
}

/// The heap's capacity, and the bounds that it moves between. They are equal in a fixed heap.
#[derive(Debug)]
pub(super) struct Sizing {
    capacity: Words,
    least: Words,
    limit: Words,
}

impl Sizing {
    pub(super) fn new(limit: Words, fixed: bool) -> Sizing {
        let least = if fixed { limit } else { limit.min(SMALLEST) };
        Sizing { capacity: least, least, limit }
    }

    pub(super) fn capacity(&self) -> Words {
        self.capacity
    }

    /// Follows what a full collection left `live`. It shrinks only when the heap is twice too
    /// large, so that a steady program does not resize at every collection.
    pub(super) fn follow(&mut self, live: Words, collector: &dyn Collector) -> Option<Words> {
        let room = (live.min(self.limit) * ROOM_FACTOR).min(self.limit);
        let wanted = collector.footprint(room).clamp(self.least, self.limit);
        (wanted > self.capacity || wanted <= self.capacity / 2).then(|| self.set(wanted))
    }

    /// Grows because an allocation of `size` failed, unless the heap is at its limit or could never
    /// hold that much.
    pub(super) fn grow(&mut self, size: Words) -> Option<Words> {
        (self.capacity < self.limit && size < self.limit)
            .then(|| self.set((self.capacity + size.max(self.capacity / 2)).min(self.limit)))
    }

    fn set(&mut self, capacity: Words) -> Words {
        self.capacity = capacity;
        capacity
    }
}
