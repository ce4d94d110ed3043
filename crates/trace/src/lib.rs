//! Tracing, written once for every collector.
//!
//! A [`Trace`] follows references from the roots until it has reached everything. What reaching an
//! object means, marking it or copying it, is up to the collector's [`Visitor`]. The trace supplies
//! the rest: it scans the roots, keeps the grey set on explicit stacks so that nothing recurses,
//! prefetches, splits long arrays, shares work between workers, detects termination, processes weak
//! references, and records each worker's phases. A [`Backlog`] runs the same loop beside the mutators.
//!
//! A marking collector's `collect` begins like this:
//!
//! ```
//! use gclab_heap::{MarkBitmap, Pause, Tally};
//! use gclab_trace::Trace;
//!
//! fn mark(trace: &Trace, marks: &MarkBitmap, pause: &Pause) -> Tally {
//!     trace.run(pause, || marks.marker(pause.memory)).tally
//! }
//! ```
#![forbid(unsafe_code)]

mod backlog;
mod grey;
mod marking;
mod revival;
mod sharing;
mod termination;
mod trace;
mod visitor;

pub use backlog::{Backlog, Share};
pub use marking::{ClearMarks, Marking};
pub use revival::process_weak_tables;
pub use trace::{Trace, Traced, Vocabulary};
pub use visitor::{Visit, Visitor};

/// What `termination` and `backlog` synchronise with. Their model checks swap in loom's.
mod sync {
    pub use std::sync::atomic::{AtomicBool, AtomicUsize};
    pub use std::sync::{Condvar, Mutex};
    pub use std::time::Instant;

    /// How often an idle worker looks for work before it sleeps: for about as long as waking it
    /// would take.
    pub const LOOKS_BEFORE_SLEEP: usize = 200;

    pub use crossbeam::utils::Backoff;
    pub use parking_lot;
}
