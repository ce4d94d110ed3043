//! How large the heap and its nursery are.

use std::sync::LazyLock;

use gclab_heap::policy::{Feedback, HeapPolicy, NurseryPolicy};
use gclab_heap::{Collector, Memory, Words};

use crate::{ByteSize, HeapBuilder};

/// A growing heap starts at 32 MiB, and never shrinks below that.
const SMALLEST: Words = Words(8 << 20);

/// A heap keeps what it has expanded by for this many full collections after it last did so.
const EXPANSION_LASTS: u32 = 4;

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
    /// The capacity that was last asked for. The real one is more after expanding, or if objects
    /// were in the way.
    nominal: Words,
    /// What mutators must still be given before a collection is worth more than expanding.
    entitlement: Words,
    fulls_since_expansion: u32,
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
            nominal: capacity,
            entitlement: capacity / 2,
            fulls_since_expansion: EXPANSION_LASTS,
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
        self.entitlement = self.entitlement.saturating_sub(size);
    }

    /// Sets what is left of the nursery, and gives what was.
    pub(super) fn replace_nursery(&mut self, left: Option<Words>) -> Option<Words> {
        std::mem::replace(&mut self.nursery_left, left)
    }

    fn start_nursery(&mut self, last: Option<&Feedback>) {
        self.nursery_left =
            self.nursery_policy.nursery(last).map(|size| Words::within(size).max(Words(1)));
    }

    /// Tells the policies of a collection. Gives the capacity to change to, if any.
    ///
    /// `extra` is room that the live data does not explain: for what waits to be finalized, for
    /// long scopes, and for the roots, which cost a collection time too.
    pub(super) fn follow(
        &mut self,
        last: &Feedback,
        extra: ByteSize,
        collector: &dyn Collector,
    ) -> Option<Words> {
        self.start_nursery(Some(last));
        let room = self.heap_policy.room(last).filter(|_| last.full)?;
        // A sixteenth to spare covers what a collector holds back for its copy buffers.
        let room = room.max(last.used + ByteSize(last.used.bytes() / 16));
        let room = Words::within(room.min(self.limit.size()) + extra).min(self.limit);
        let wanted = collector.footprint(room).clamp(self.least, self.limit);
        self.fulls_since_expansion = self.fulls_since_expansion.saturating_add(1);
        let is_fragmented = self.fulls_since_expansion <= EXPANSION_LASTS;
        // The heap may have outgrown the policy's wish for the sake of one large object.
        let present = if is_fragmented { self.nominal } else { self.capacity };
        let grows = wanted > self.capacity.min(self.nominal + self.nominal / 8);
        (grows || wanted < present - present / 4).then_some(wanted)
    }

    /// Changes the capacity. Tells whether objects kept it well above what was wanted.
    pub(super) fn resize(&mut self, wanted: Words, collector: &mut dyn Collector) -> bool {
        (self.nominal, self.capacity) =
            (wanted, collector.resize(wanted).clamp(wanted, self.limit));
        self.capacity > wanted + wanted / 2
    }

    /// Notes what a collection has left, once the heap has its new size. However fragmented the
    /// rest is, mutators get half as much before the next, so that collections stay rare.
    pub(super) fn begin_cycle(&mut self, retained: Words) {
        self.entitlement = self.nominal.saturating_sub(retained) / 2;
    }

    /// Grows without a collection because a request for `size` was refused, if that is the better
    /// course and the heap and the collector can. It is always better than a concurrent one's pause.
    pub(super) fn expand(
        &mut self,
        size: Words,
        is_concurrent: bool,
        collector: &mut dyn Collector,
    ) -> bool {
        let has_expanded = (is_concurrent || size <= self.entitlement)
            && self.grow_by(size, |capacity| collector.expand(capacity));
        if has_expanded {
            self.fulls_since_expansion = 0;
        }
        has_expanded
    }

    /// Grows by `size` or more between collections, if the limit and `expand` allow.
    pub(super) fn grow_by(&mut self, size: Words, expand: impl FnOnce(Words) -> bool) -> bool {
        let room = self.room_to_grow();
        if size > room {
            return false;
        }
        let step = size.max(self.capacity / 16).0.next_multiple_of(Memory::HUGE_PAGE.0);
        let capacity = self.capacity + Words(step).min(room);
        let has_expanded = expand(capacity);
        if has_expanded {
            self.capacity = capacity;
        }
        has_expanded
    }

    pub(super) fn room_to_grow(&self) -> Words {
        self.limit - self.capacity
    }

    pub(super) fn is_at_limit(&self) -> bool {
        self.capacity == self.limit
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
    use gclab_heap::policy::{Appel, Proportional};
    use gclab_heap::{Outcome, Pause, Request, Span};

    use super::*;

    const MIB: u32 = 1 << 18;

    struct Elastic;

    impl Collector for Elastic {
        fn refill(&mut self, _: Request, _: &mut Vec<Span>) {}

        fn collect(&mut self, pause: &Pause) -> Outcome {
            Outcome::exhaustive(pause.occupied)
        }

        fn expand(&mut self, _: Words) -> bool {
            true
        }
    }

    fn growing() -> Sizing {
        Sizing::new(SMALLEST, Words(1000 * MIB), Box::new(Proportional::default()), Box::new(Appel))
    }

    /// Gives the capacity after a full collection, all in MiB.
    fn collect(sizing: &mut Sizing, live: u32, extra: u64) -> u32 {
        let last = Feedback { full: true, used: Words(live * MIB).size(), ..Feedback::default() };
        if let Some(wanted) = sizing.follow(&last, ByteSize::mib(extra), &Elastic) {
            sizing.resize(wanted, &mut Elastic);
        }
        sizing.begin_cycle(Words(live * MIB));
        sizing.capacity().0 / MIB
    }

    #[test]
    fn roots_and_objects_that_wait_for_finalization_get_room_once_and_not_three_times() {
        assert_eq!(collect(&mut growing(), 100, 50), 350);
    }

    #[test]
    fn a_refusal_expands_the_heap_until_half_of_the_room_has_been_used() {
        let mut sizing = growing();
        collect(&mut sizing, 100, 0);
        sizing.handed_out(Words(99 * MIB));
        assert!(sizing.expand(Words(MIB), false, &mut Elastic));
        assert!(!sizing.expand(Words(2 * MIB), false, &mut Elastic));
        assert!(sizing.expand(Words(2 * MIB), true, &mut Elastic));
        assert!(!sizing.expand(Words(700 * MIB), true, &mut Elastic));
    }

    #[test]
    fn an_expansion_outlasts_a_few_full_collections_unless_the_live_data_falls() {
        let capacities = |live| {
            let mut sizing = growing();
            collect(&mut sizing, 100, 0);
            assert!(sizing.expand(Words(200 * MIB), true, &mut Elastic));
            [(); 5].map(|()| collect(&mut sizing, live, 0))
        };
        assert_eq!([100, 20].map(capacities), [[500, 500, 500, 500, 300], [60; 5]]);
    }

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
