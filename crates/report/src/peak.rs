//! Catching the live objects near their peak, without walking the heap after every collection.
//!
//! What a collection leaves is a bound on the live data, so the heap is walked only if that bound
//! is well above the largest census so far. After a full collection the bound is exact. After a
//! young one it counts dead old objects too, so each walk that finds no new peak doubles the number
//! of chances that are passed over. The walks therefore grow with the logarithm of the run.

use gclab::{ByteSize, Shortage, StoppedWorld};

use crate::{Census, HeapSnapshot};

/// The live objects after one collection.
pub(crate) struct Capture {
    pub(crate) census: Census,
    /// The collection's number.
    pub(crate) after: u64,
    /// The allocation that then failed, if one did.
    pub(crate) shortage: Option<Shortage>,
}

#[derive(Default)]
pub(crate) struct Peak {
    pub(crate) wants_census: bool,
    pub(crate) wants_snapshot: bool,
    pub(crate) capture: Option<Capture>,
    pub(crate) snapshot: Option<HeapSnapshot>,
    /// How many chances to pass over after the next walk in vain, and how many are left from the last.
    patience: u64,
    waiting: u64,
}

impl Peak {
    pub(crate) fn inspect(&mut self, world: &StoppedWorld) {
        let Some(last) = world.collections().last().filter(|_| self.wants_census) else { return };
        let shortage = world.shortage();
        // A concurrent marker would run ahead during the walk, and so hide the stalls that it causes.
        if last.is_step && shortage.is_none() {
            return;
        }
        let is_news = |live: ByteSize| {
            let Some(held) = &self.capture else { return true };
            let size = held.census.size();
            (shortage.is_some() && held.shortage.is_none())
                || live > size + ByteSize(size.bytes() / 8)
        };
        if !is_news(if last.is_full { last.survived } else { last.after }) {
            return;
        }
        if self.waiting > 0 && !last.is_full && shortage.is_none() {
            self.waiting -= 1;
            return;
        }

        let graph = world.live_graph();
        let census = Census::of(&graph);
        if !is_news(census.size()) {
            self.patience = (2 * self.patience).max(1);
            self.waiting = self.patience;
            return;
        }
        (self.patience, self.waiting) = (0, 0);
        self.capture = Some(Capture { census, after: last.id, shortage });
        // The old copy goes first, so that there are never two.
        self.snapshot = None;
        self.snapshot = self.wants_snapshot.then(|| HeapSnapshot::of(&graph));
    }
}
