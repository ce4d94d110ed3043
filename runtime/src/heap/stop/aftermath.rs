//! What the runtime does after each collection, while the world is still stopped.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gclab_heap::policy::Feedback;
use gclab_heap::{Feature, KindFrame, Outcome, Reach, RootSlot, Scope, Words};

use super::{Stop, cause};
use crate::heap::Core;
use crate::heap::handover::root_ranges;
use crate::heap::triggers::Aftermath;
use crate::{ByteSize, weak};

impl Stop<'_> {
    /// Notes which roots may have moved, and which young collections can now skip.
    pub(super) fn settle_roots(&mut self, reach: Reach, frame: &KindFrame) {
        let scope = if reach == Reach::Young { Scope::Young } else { Scope::Full };
        for mutator in &mut self.mutators {
            if frame.may_move {
                mutator.roots.note_moves(scope);
            }
            if reach >= Reach::Full {
                mutator.stacks.shrink();
            }
        }
        if reach != Reach::Unfinished && self.heap.spec.supports(Feature::Generations) {
            self.heap.shared_slots.lend(|shared| {
                for range in root_ranges(&self.mutators, shared) {
                    let is_young = |object| self.core.collector.is_young(object);
                    range.array.inspect(|array| array.settle(range.slots.len(), is_young));
                }
            });
        }
    }

    /// Queues what the collection kept for finalization, and gives its size. Also notes the entries
    /// that young collections can now skip.
    pub(super) fn settle_weak_tables(&mut self, id: u64, reach: Reach) -> Words {
        let heap = self.heap;
        let Some(revived) = heap.weak.finish() else {
            panic!(
                "GC({id}) did not process the weak tables, though the collector supports weak references"
            );
        };
        heap.registered_words.store(0, Relaxed);
        let settle = |stop: &mut Self| {
            if heap.spec.supports(Feature::Generations) {
                heap.weak.settle(&heap.memory, |object| stop.core.collector.is_young(object));
            }
            // After a concurrent cycle, mutators queue the rest.
            while weak::enqueue_some(heap) && reach != Reach::Snapshot {}
        };
        if !heap.weak.is_empty() || heap.weak.has_dead() {
            self.timed(|frame| frame.settle_weak_tables, settle);
        }
        revived
    }

    /// Tells the policies of the collection, and resizes the heap if they ask for that.
    pub(super) fn begin_cycle(&mut self, outcome: &Outcome, revived: Words, pause: Duration) {
        let (collection, _) = self.current.as_ref().expect("a collection has just run");
        let concurrent_time = collection.concurrent.as_ref().map_or_default(|work| work.length);
        let (mutator_time, allocated) = std::mem::take(&mut self.core.mutators_share);
        let Core { collector, sizing, overhead_limit, promised, .. } = &mut *self.core;
        let is_full = outcome.reach >= Reach::Snapshot;
        let used = match outcome.reach {
            Reach::Snapshot => outcome.survived,
            _ => outcome.retained.words,
        };
        let feedback = Feedback {
            full: is_full,
            pause,
            concurrent_time,
            mutator_time,
            allocated,
            survived: outcome.survived.size(),
            promoted: outcome.promoted.size(),
            used: used.saturating_sub(if is_full { revived } else { Words::ZERO }).size(),
            roots: ByteSize((self.root_slots * size_of::<RootSlot>()) as u64),
            capacity: sizing.capacity().size(),
        };
        let had_room =
            [cause::EXPLICIT, cause::STRESS, cause::OWNED_VALUES].contains(&collection.cause);
        overhead_limit.follow(&feedback, collection.freed(), sizing.is_at_limit() && !had_room);

        let extra = revived.size() + feedback.roots + *promised;
        let wanted = sizing.follow(&feedback, extra, &**collector);
        self.too_large = wanted.is_some_and(|capacity| {
            self.timed(|frame| frame.resize, |stop| stop.core.resize(capacity))
        });
        let (owned, length) = (self.heap.weak.owned_sizes(), pause + concurrent_time);
        let aftermath = Aftermath { is_full, revived, owned, length, ..Aftermath::default() };
        self.core.begin_cycle(outcome.retained.words, aftermath);
    }
}
