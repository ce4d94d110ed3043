//! The heap's windows of figures, with what only the program knows of them.

use std::time::Duration;

use gclab::{Heap, Snapshot};
use gclab_os::process_cpu_time;

/// What ended one window and opened the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reset {
    Repeat,
    DumpEvery,
    WarmedUp,
    Program,
    Sigquit,
}

impl Reset {
    /// The option or signal that asked for it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Reset::Repeat => "repeat",
            Reset::DumpEvery => "dump-every",
            Reset::WarmedUp => "reset-after",
            Reset::Program => "program",
            Reset::Sigquit => "SIGQUIT",
        }
    }
}

/// The figures of one window.
pub(super) struct Measured {
    pub(super) snapshot: Snapshot,
    /// The processor time of the whole process.
    pub(super) cpu: Duration,
    /// The reset that opened the window, if that came in mid-run.
    pub(super) cut_by: Option<Reset>,
    /// The heap's collections up to the window's end, those of earlier windows included.
    pub(super) collections_so_far: u64,
}

/// The open window. Every reset goes through it, so that its figures and the heap's agree.
pub(super) struct Window {
    cpu_start: Duration,
    cut_by: Option<Reset>,
    collections_before: u64,
}

impl Window {
    pub(super) fn first() -> Window {
        Window { cpu_start: process_cpu_time(), cut_by: None, collections_before: 0 }
    }

    /// How many of the heap's first `collections` are in this window.
    pub(super) fn share_of(&self, collections: u64) -> u64 {
        collections.saturating_sub(self.collections_before)
    }

    pub(super) fn measure(&self, heap: &Heap) -> Measured {
        let snapshot = heap.snapshot();
        self.complete(process_cpu_time(), snapshot)
    }

    /// Measures this window and opens the next.
    pub(super) fn reset(&mut self, heap: &Heap, why: Reset) -> Measured {
        let (cpu_start, snapshot) = (process_cpu_time(), heap.snapshot_and_reset());
        let ended = self.complete(process_cpu_time(), snapshot);
        *self = Window {
            cpu_start,
            cut_by: (why != Reset::Repeat).then_some(why),
            collections_before: ended.collections_so_far,
        };
        ended
    }

    /// The process's clock is read before and after the heap's, so that it holds all the collector's time.
    fn complete(&self, now: Duration, snapshot: Snapshot) -> Measured {
        Measured {
            cpu: now - self.cpu_start,
            cut_by: self.cut_by,
            collections_so_far: self.collections_before + snapshot.collections,
            snapshot,
        }
    }
}
