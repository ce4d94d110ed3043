//! A page that explains a heap's pauses, and the formats that other tools read.
//!
//! A [`Recording`] watches a heap from its creation, and writes any of the four [`Format`]s. Its
//! memory does not grow with the length of the run.
//!
//! ```
//! use std::fs::File;
//! use gclab::{Bytes, Heap};
//! use gclab_report::{Format, Recording};
//!
//! # let directory = tempfile::tempdir()?;
//! # let directory = directory.path();
//! let recording = Recording::default()
//!     .with(Format::Report, File::create(directory.join("report.html"))?)
//!     .with(Format::Trace, File::create(directory.join("trace.json"))?);
//! let heap = recording.watch(Heap::builder()).build()?;
//!
//! let m = &mut heap.attach()?;
//! let _kept = Bytes::new(m, 1000, 0)?.root();
//! m.collect();
//!
//! for finding in recording.finish(&heap, "my program", None)? {
//!     println!("{finding}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Census`] or a [`HeapSnapshot`] can also be taken at any time, with no recording, through
//! [`Mutator::inspect`](gclab::Mutator::inspect).
#![forbid(unsafe_code)]

mod census;
mod findings;
mod history;
mod hlog;
mod lanes;
mod numbering;
mod page;
mod peak;
mod recording;
mod sample;
mod snapshot;
mod thinned;
mod trace;
mod utilisation;

pub use census::{Census, TypeCount};
pub use findings::{Finding, Topic};
pub use recording::{Format, Recording, WriteError};
pub use snapshot::HeapSnapshot;
