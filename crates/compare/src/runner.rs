//! One run: what is asked for, and what comes back.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use gclab_timing::ByteSize;
use serde::{Deserialize, Serialize};

use crate::{Target, Variant};

/// The lengths of window, in milliseconds, for which the minimum mutator utilisation is found.
pub const WINDOWS_MS: [u32; 10] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];

/// One target on one variant in one heap.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    /// The program.
    pub target: &'a Target,
    /// The collector.
    pub variant: &'a Variant,
    /// The heap's fixed size.
    pub heap: ByteSize,
    /// When to give up.
    pub time_limit: Duration,
}

/// Does the runs of an experiment.
pub trait Runner {
    /// Does one run, or else ends the experiment.
    fn run(&mut self, run: &Run) -> Result<Outcome, Interrupted>;
}

impl<F: FnMut(&Run) -> Result<Outcome, Interrupted>> Runner for F {
    fn run(&mut self, run: &Run) -> Result<Outcome, Interrupted> {
        self(run)
    }
}

/// The user has asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

/// How a run ended.
pub type Outcome = Result<Sample, Mark>;

/// The figures of a run that finished. All but the last are those of `gclab run --json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// What the program computed, if it says.
    pub checksum: Option<String>,
    /// The most threads that worked on a collection.
    pub workers: usize,
    /// The time that it took.
    pub wall_ms: f64,
    /// The processor time of all its threads.
    pub cpu_ms: f64,
    /// The collector's part of that.
    pub gc_cpu_time_ms: f64,
    /// The number of collections.
    pub collections: u64,
    /// The sum of the pauses, which stop every thread.
    pub pause_total_ms: f64,
    /// The median pause.
    pub pause_p50_ms: f64,
    /// The 90th percentile of the pauses.
    pub pause_p90_ms: f64,
    /// The 99th percentile of the pauses.
    pub pause_p99_ms: f64,
    /// The longest pause.
    pub pause_max_ms: f64,
    /// The stalls, each of which holds up one thread.
    pub stalls: Stalls,
    /// The longest pause or stall.
    pub longest_delay_ms: f64,
    /// The most memory that the process had resident.
    pub peak_resident_bytes: u64,
    /// The minimum mutator utilisation, for each of [`WINDOWS_MS`] that fits in the run.
    #[serde(skip_deserializing)]
    pub mmu: BTreeMap<u32, f64>,
}

/// The stalls of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stalls {
    /// How many there were.
    pub count: u64,
    /// Their sum over all threads.
    pub total_ms: f64,
    /// The median.
    pub p50_ms: f64,
    /// The 99th percentile.
    pub p99_ms: f64,
    /// The longest.
    pub max_ms: f64,
}

/// Why there are no figures. It displays as a few words, for a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The heap was too small.
    OutOfMemory,
    /// The time limit passed.
    TimedOut,
    /// The collector does not support what was asked, for this reason.
    Refused(String),
    /// The program or the collector went wrong, with this message.
    Failed(String),
    /// The program finished with a checksum that other runs did not get, as this describes.
    WrongChecksum(String),
}

impl Mark {
    /// The message that goes with it.
    pub fn detail(&self) -> Option<&str> {
        match self {
            Mark::OutOfMemory | Mark::TimedOut => None,
            Mark::Refused(text) | Mark::Failed(text) | Mark::WrongChecksum(text) => Some(text),
        }
    }

    /// Whether something is broken, and has not merely met a limit.
    pub fn is_fault(&self) -> bool {
        matches!(self, Mark::Failed(_) | Mark::WrongChecksum(_))
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Mark::OutOfMemory => "out of memory",
            Mark::TimedOut => "timed out",
            Mark::Refused(_) => "refused",
            Mark::Failed(_) => "failed",
            Mark::WrongChecksum(_) => "wrong checksum",
        })
    }
}
