//! Reasons to collect, or to collect everything, that free memory does not show.

use std::time::Duration;

use gclab_heap::{Demand, OwnedSizes, Words};

use crate::ByteSize;

/// A full collection comes at the latest once this many times the capacity has been allocated.
const OLD_GARBAGE_AFTER: u64 = 8;
/// In a small heap it waits for this much, or it would be a good part of the program's time.
const LEAST_BETWEEN_FULLS: ByteSize = ByteSize::gib(1);
/// What a value is taken to hold if it has a destructor and no declared size.
const ASSUMED_SIZE: u64 = 64 << 10;
/// The least that owned values may hold before they cause a collection.
const LEAST_ALLOWANCE: ByteSize = ByteSize::mib(32);
/// For an assumed size, the mutators must first have run this many times as long as the last
/// collection took. Memory takes time to fill, so even then the garbage is bounded.
const RUN_FOR: u32 = 2;

/// What a collection that was not a mere step of a cycle has left.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Aftermath {
    pub(super) is_full: bool,
    /// The room for new objects.
    pub(super) free: Words,
    /// What it kept only for finalization.
    pub(super) revived: Words,
    pub(super) owned: OwnedSizes,
    /// How long it took, with any concurrent work.
    pub(super) length: Duration,
}

#[derive(Debug, Default)]
pub(super) struct Triggers {
    last: Aftermath,
    owned_after_full: OwnedSizes,
    /// The words that mutators have been given since the last collection, and since the last full one.
    handed_out: u64,
    handed_out_since_full: u64,
    revived_since_full: u64,
}

impl Triggers {
    pub(super) fn follow(&mut self, last: Aftermath) {
        if last.is_full {
            *self = Triggers { owned_after_full: last.owned, ..Triggers::default() };
        }
        (self.last, self.handed_out) = (last, 0);
        self.revived_since_full += u64::from(last.revived.0);
    }

    pub(super) fn free_after_collection(&self) -> Words {
        self.last.free
    }

    /// Whether at least half of the room has been used, and less than `size` is left.
    pub(super) fn is_short_of(&self, size: Words) -> bool {
        let free = u64::from(self.last.free.0);
        self.handed_out > free / 2 && self.handed_out + u64::from(size.0) > free
    }

    pub(super) fn handed_out(&mut self, size: Words) {
        self.handed_out += u64::from(size.0);
        self.handed_out_since_full += u64::from(size.0);
    }

    /// Whether young collections have gone on for so long that old objects may have died unseen.
    pub(super) fn old_garbage_is_due(&self, capacity: Words) -> bool {
        let least = Words::within(LEAST_BETWEEN_FULLS).0.into();
        self.handed_out_since_full >= (OLD_GARBAGE_AFTER * u64::from(capacity.0)).max(least)
    }

    /// The collection that must come before a request for `size`, given the words that have been
    /// `registered` for finalization since the last. It frees none of those, so it comes while the
    /// program still has room to go on and drain its queues.
    pub(super) fn for_finalization(&self, size: Words, registered: u64) -> Option<Demand> {
        let (free, revived) = (u64::from(self.last.free.0), u64::from(self.last.revived.0));
        let reserve = registered.max(revived).clamp(free / 16, free / 2);
        let is_due = registered > 0 && self.handed_out + u64::from(size.0) > free - reserve;
        is_due.then_some(if self.revived_since_full > free { Demand::Full } else { Demand::Any })
    }

    /// The collection that is due because owned values hold `now`, after the mutators have run for
    /// `elapsed`. They may add as much as the heap has room for, or as the live ones hold.
    pub(super) fn for_owned_values(
        &self,
        now: OwnedSizes,
        elapsed: impl FnOnce() -> Duration,
    ) -> Option<Demand> {
        let demand = |size: fn(OwnedSizes) -> u64| {
            let [now, last, full] = [now, self.last.owned, self.owned_after_full].map(size);
            let allowance = self.last.free.size().max(LEAST_ALLOWANCE).bytes().max(full);
            let has_aged = last.saturating_sub(full) > allowance / 2;
            (now.saturating_sub(last) > allowance).then_some(if has_aged {
                Demand::Full
            } else {
                Demand::Young
            })
        };
        demand(|it| it.declared.bytes()).or_else(|| {
            let assumed = demand(|it| it.declared.bytes() + it.undeclared * ASSUMED_SIZE);
            assumed.filter(|_| elapsed() >= RUN_FOR * self.last.length)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u32 = 1 << 18;

    fn after(last: Aftermath) -> Triggers {
        let mut triggers = Triggers::default();
        triggers.follow(Aftermath { free: Words(64 * MIB), ..last });
        triggers
    }

    fn declared(mib: u64) -> OwnedSizes {
        OwnedSizes { declared: ByteSize::mib(mib), undeclared: 0 }
    }

    #[test]
    fn only_a_full_collection_puts_off_the_search_for_old_garbage() {
        let cycles_until_due = |(is_full, mib)| {
            let (mut triggers, capacity) = (after(Aftermath::default()), Words(mib * MIB));
            (1..100).find(|_| {
                triggers.follow(Aftermath { is_full, ..Aftermath::default() });
                triggers.handed_out(capacity / 2);
                triggers.old_garbage_is_due(capacity)
            })
        };
        let cases = [(false, 1000), (false, 32), (true, 1000)];
        assert_eq!(cases.map(cycles_until_due), [Some(16), Some(64), None]);
    }

    #[test]
    fn the_reserve_for_finalization_follows_what_is_registered_or_was_revived() {
        let due_after = |registered: u32, revived| {
            let triggers =
                after(Aftermath { revived: Words(revived * MIB), ..Aftermath::default() });
            let registered = u64::from(registered * MIB);
            (1..=64).find(|mib| triggers.for_finalization(Words(mib * MIB), registered).is_some())
        };
        assert_eq!(due_after(0, 30), None);
        assert_eq!([due_after(1, 0), due_after(10, 0), due_after(1, 20)], [61, 55, 45].map(Some));
        assert_eq!(due_after(60, 0), Some(33));
    }

    #[test]
    fn owned_values_may_add_the_free_room_or_what_the_live_ones_hold() {
        let demand =
            |triggers: &Triggers, mib| triggers.for_owned_values(declared(mib), || Duration::ZERO);
        let empty = after(Aftermath::default());
        assert_eq!([64, 65].map(|mib| demand(&empty, mib)), [None, Some(Demand::Young)]);
        let live = after(Aftermath { is_full: true, owned: declared(500), ..Aftermath::default() });
        assert_eq!([1000, 1001].map(|mib| demand(&live, mib)), [None, Some(Demand::Young)]);
        let aged = after(Aftermath { owned: declared(40), ..Aftermath::default() });
        assert_eq!(demand(&aged, 105), Some(Demand::Full));
    }

    #[test]
    fn an_assumed_size_causes_no_collection_that_would_take_over_a_third_of_the_time() {
        let triggers =
            after(Aftermath { length: Duration::from_millis(10), ..Aftermath::default() });
        let is_due = |undeclared, millis| {
            let now = OwnedSizes { undeclared, ..OwnedSizes::default() };
            triggers.for_owned_values(now, || Duration::from_millis(millis)).is_some()
        };
        assert_eq!([is_due(1024, 99), is_due(1025, 19), is_due(1025, 20)], [false, false, true]);
    }
}
