//! Dealing with what collections have found dead: queueing objects and dropping Rust values.
//!
//! A concurrent collector's mutators do that a little at a time, as they allocate.

use std::time::{Duration, Instant};

use super::Mutator;
use crate::{Feature, StallCause, weak};

/// How long a mutator drops values at a time, if it may leave some.
const SLICE: Duration = Duration::from_micros(150);
/// The values that it drops between looks at the clock.
const BETWEEN_LOOKS: usize = 8;

impl Mutator {
    /// Drops the values of dead objects: all of them if `thoroughly`, or if pauses are long anyway.
    /// If there were any, tells whether there was a collection meanwhile.
    pub(super) fn after_collection(&mut self, thoroughly: bool) -> Option<bool> {
        let is_concurrent = self.heap().shared.spec.supports(Feature::Concurrency);
        self.drop_dead_values(if is_concurrent && !thoroughly { SLICE } else { Duration::MAX })
    }

    pub(super) fn clear_away_some(&mut self) {
        self.queue_some_finalizable();
        self.drop_dead_values(SLICE);
    }

    /// Tells whether any objects were waiting to be queued.
    pub(crate) fn queue_some_finalizable(&self) -> bool {
        let heap = &self.heap().shared;
        heap.weak.has_dead()
            && self.collector_work(StallCause::Finalization, || weak::enqueue_some(heap))
    }

    /// Destructors may wait for other threads, so this one parks.
    fn drop_dead_values(&mut self, patience: Duration) -> Option<bool> {
        let heap = self.heap().clone();
        let tables = &heap.shared.weak;
        let values = tables.take_dead_values()?;
        let ((start, length), collected) = self.parked(|| {
            let (start, mut next) = (Instant::now(), Some(values));
            while let Some(mut values) = next {
                while !values.is_empty() && start.elapsed() < patience {
                    values.truncate(values.len().saturating_sub(BETWEEN_LOOKS));
                }
                next = values.is_empty().then(|| tables.take_dead_values()).flatten();
                tables.return_dead_values(values);
            }
            (start, start.elapsed())
        });
        self.note_delay(StallCause::Destructors, start, length);
        Some(collected)
    }
}
