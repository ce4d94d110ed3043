//! Compares garbage collectors over heap sizes: the library behind `gclab compare`.
//!
//! A collector trades time for space, so one heap size says little. For each [`Target`] of an
//! [`Experiment`]:
//!
//! 1. Bisection finds the [`Minimum`] heap of each [`Variant`] of a collector.
//! 2. The smallest minimum is the baseline, and every variant gets the same multiples of it. One
//!    variant in one heap is a [`Cell`].
//! 3. Each round runs every cell once, in a new order, so that a drift in the machine's speed falls
//!    on all alike. A cell that does not finish gets a [`Mark`], and the rest go on.
//!
//! Each value of a [swept parameter](Target::sweep) makes another program, so it is a target of its
//! own. The outputs then also set those targets side by side.
//!
//! A [`Runner`] does the runs; [`Processes`] starts `gclab run` afresh for each. The [`Comparison`]
//! that results can be written in any [`Format`].
//!
//! ```
//! use gclab_compare::{ByteSize, Experiment, Format, Mark, Run, Sample, Stalls, Target};
//!
//! // In place of `Processes`: a program that needs 8 MiB, and collects less in a larger heap.
//! let mut model = |run: &Run| {
//!     let room = run.heap.saturating_sub(ByteSize::mib(8)).bytes() as f64;
//!     let pause_total_ms = 1e8 / room;
//!     let sample = Sample { wall_ms: 100.0 + pause_total_ms, pause_total_ms, ..Sample::default() };
//!     Ok(if room > 0.0 { Ok(sample) } else { Err(Mark::OutOfMemory) })
//! };
//! let experiment = Experiment::new(vec![Target::new("splay")], vec!["immix:nursery=1M".parse()?]);
//! let comparison = experiment.run(&mut model, &mut |_| ());
//!
//! assert_eq!(comparison.studies[0].baseline, Some(ByteSize::kib(8448)));
//! comparison.write(Format::Table, &mut std::io::stdout())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod bisection;
pub mod drawing;
mod experiment;
mod machine;
mod minimum;
mod output;
pub mod process;
mod processes;
mod results;
mod runner;
mod schedule;
pub mod statistics;
mod summary;
mod variant;

pub use bisection::Bisection;
pub use experiment::{Baseline, Experiment, HeapSize, Target};
pub use gclab_timing::ByteSize;
pub use machine::Machine;
pub use minimum::Minimum;
pub use output::{Format, figure};
pub use processes::Processes;
pub use results::{Cell, Comparison, Study};
pub use runner::{Interrupted, Mark, Outcome, Run, Runner, Sample, Stalls, WINDOWS_MS};
pub use schedule::{Progress, Stage};
pub use summary::Summary;
pub use variant::{Swept, Variant};
