//! Per-worker phase timing for garbage collectors: tables, the log and the dump.
//!
//! The model joins HotSpot G1's per-worker phase table, for one collection, to Android ART's
//! cumulative dump with reset, for many. The crate knows nothing of heaps.
//!
//! 1. A collector declares a [`PhaseTree`] for each kind of collection that it does.
//! 2. Each collection fills in a fresh [`PhaseTimes`], mostly through scoped [`Timer`]s. A worker
//!    writes only its own slots, through [`WorkerTimes`].
//! 3. The runtime wraps the table in a [`Collection`], which writes the log.
//! 4. A [`Recorder`] accumulates collections. Its [`Snapshot`] prints as the dump, or serialises.
//!
//! Three rules hold throughout:
//!
//! - **Unset is not zero.** A worker that took no part is left out of the statistics and prints as
//!   `-`. A phase that nobody ran prints as `skipped`.
//! - **The table adds up.** Children fit in their parent, and what is left over is shown as Other.
//!   [`PhaseTimes::verify`] checks this.
//! - **A snapshot covers one window.** Nothing survives a reset, and the windows sum to the run.
//!
//! ```
//! use std::{sync::Arc, time::Instant};
//! use gclab_timing::{Collection, Gauges, Level, Phase, PhaseTimes, PhaseTree, Recorder};
//!
//! let mut tree = PhaseTree::new("Full");
//! let sweep = tree.serial(Phase::PAUSE, "Sweep");
//! let free_runs = tree.counter(sweep, "Free Runs");
//! let tree = Arc::new(tree);
//! let mut recorder = Recorder::new(Instant::now());
//!
//! let start = Instant::now();
//! let times = PhaseTimes::new(Arc::clone(&tree), 1, start);
//! {
//!     let _timer = times.time(sweep);
//!     times.count(free_runs, 12);
//! }
//! let collection = Collection::new(0, "Requested", start.elapsed(), times);
//! collection.phases.verify(collection.pause)?;
//! assert!(collection.log_text(Level::Debug).contains("GC(0)     Free Runs: 12"));
//!
//! recorder.record_stop(&[collection]);
//! println!("{}", recorder.snapshot(&Gauges::default()));
//! # Ok::<(), gclab_timing::TimingError>(())
//! ```

#![forbid(unsafe_code)]

mod collection;
mod distribution;
mod dump;
pub mod human;
mod kind_totals;
mod logging;
mod phase_totals;
mod recorder;
mod rows;
mod size;
mod slices;
mod slots;
mod snapshot;
mod stall;
mod table;
mod tree;
mod units;
mod utilisation;
mod values;
mod verify;

pub use collection::{Collection, ConcurrentWork, SlowestThread};
pub use distribution::Distribution;
pub use log::Level;
pub use recorder::{Gauges, Recorder};
pub use size::ByteSize;
pub use slices::Slice;
pub use snapshot::{
    ConcurrentSummary, CounterSummary, KindSummary, PhaseRole, PhaseSummary, Snapshot, Throughput,
    Window,
};
pub use stall::{Stall, StallCause, StallSummary};
pub use table::{PhaseTimes, Timer, WorkerTimes};
pub use tree::{Counter, Phase, PhaseTree, Target};
pub use utilisation::Timeline;
pub use values::{Value, Values};
pub use verify::TimingError;
