//! The figures of one window, and their serialised form.

use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::units::{as_millis, millis, per_second};
use crate::{ByteSize, Distribution, SlowestThread, StallSummary};

/// A heap's statistics over one window. `Display` gives the dump.
///
/// Serialised, a duration is fractional milliseconds under a key that ends in `_ms`, and a size is
/// under a key that ends in `_bytes`. A ratio whose divisor is zero is `None`, never NaN.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Snapshot {
    /// The part of the run that is covered.
    pub window: Window,
    /// The number of collections, of all kinds.
    pub collections: u64,
    /// The number for each cause, in order of first appearance. Serialised as a map.
    #[serde(serialize_with = "as_map")]
    pub causes: Vec<(&'static str, u64)>,
    /// The stops of the world. They never overlap, so their total fits in the window. Serialised as
    /// `pause_count`, `pause_total_ms`, `pause_p50_ms` and so on.
    #[serde(flatten, serialize_with = "as_pause_fields")]
    pub pauses: Distribution,
    /// The [stalls](crate::Stall) of all threads.
    pub stalls: Distribution,
    /// Those of each cause, in order of first appearance.
    pub stall_causes: Vec<StallSummary>,
    /// The longest pause or stall.
    #[serde(rename = "longest_delay_ms", serialize_with = "as_millis")]
    pub longest_delay: Duration,
    /// The thread that kept any collection waiting longest.
    pub slowest_thread: Option<SlowestThread>,
    /// The pauses, and `outside_pauses`.
    #[serde(rename = "gc_time_ms", serialize_with = "as_millis")]
    pub gc_time: Duration,
    /// The processor time of all collector work, on any thread: in pauses, in `outside_pauses`, in
    /// handing out memory and taking its page faults, and in spinning.
    #[serde(rename = "gc_cpu_time_ms", serialize_with = "as_millis")]
    pub gc_cpu_time: Duration,
    /// The processor time of the work that the collector declares outside pauses, by name.
    /// Serialised as a list of `name` and `time_ms`.
    #[serde(serialize_with = "as_named_times")]
    pub outside_pauses: Vec<(&'static str, Duration)>,
    /// The time in allocation slow paths, summed over threads.
    #[serde(rename = "slow_path_time_ms", serialize_with = "as_millis")]
    pub slow_path_time: Duration,
    /// The time spent verifying the heap, which is in no pause or GC time.
    #[serde(rename = "verification_ms", serialize_with = "as_millis")]
    pub verification: Duration,
    /// The objects allocated.
    pub allocated_objects: u64,
    /// The memory allocated.
    #[serde(rename = "allocated_bytes")]
    pub allocated: ByteSize,
    /// The objects freed.
    pub freed_objects: u64,
    /// The memory freed.
    #[serde(rename = "freed_bytes")]
    pub freed: ByteSize,
    /// What all kinds freed, over all their [reclaiming time](KindSummary::reclaiming_time).
    pub throughput: Option<Throughput>,
    /// The memory in use at the end of the window.
    #[serde(rename = "used_bytes")]
    pub used: ByteSize,
    /// The memory committed at the end of the window.
    #[serde(rename = "committed_bytes")]
    pub committed: ByteSize,
    /// The most that the heap may grow to.
    #[serde(rename = "limit_bytes")]
    pub limit: ByteSize,
    /// What the collector holds outside the heap at the end of the window: its side tables, and all
    /// else that it declares.
    #[serde(rename = "side_tables_bytes")]
    pub side_tables: ByteSize,
    /// Each kind of collection that ran, in order of first appearance.
    pub kinds: Vec<KindSummary>,
    /// Each kind of work beside the mutators that ended in the window.
    pub concurrent: Vec<ConcurrentSummary>,
}

impl Snapshot {
    /// The collections called `name`, if any ran.
    pub fn kind(&self, name: &str) -> Option<&KindSummary> {
        self.kinds.iter().find(|kind| kind.name == name)
    }
}

/// The time from one reset to a snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Window {
    /// How many resets came before it.
    pub index: u64,
    /// When it opened, since the heap was created.
    #[serde(rename = "start_ms", serialize_with = "as_millis")]
    pub start: Duration,
    /// How long it had been open.
    #[serde(rename = "length_ms", serialize_with = "as_millis")]
    pub length: Duration,
}

/// The collections of one kind in one window.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KindSummary {
    /// The kind, such as "Young".
    pub name: &'static str,
    /// How many there were.
    pub collections: u64,
    /// One pause for each of them. Serialised as [`Snapshot::pauses`] is.
    #[serde(flatten, serialize_with = "as_pause_fields")]
    pub pauses: Distribution,
    /// The processor time of those pauses.
    #[serde(rename = "cpu_time_ms", serialize_with = "as_millis")]
    pub cpu_time: Duration,
    /// The objects that they freed.
    pub freed_objects: u64,
    /// The memory that they freed.
    #[serde(rename = "freed_bytes")]
    pub freed: ByteSize,
    /// The sum of what survived each.
    #[serde(rename = "survived_bytes")]
    pub survived: ByteSize,
    /// What they moved to the old generation.
    #[serde(rename = "promoted_bytes")]
    pub promoted: ByteSize,
    /// Whether that is an estimate, from samples of the heap.
    pub promoted_is_estimate: bool,
    /// All the time that went into what they freed: their pauses, the earlier pauses of the cycles
    /// that they ended, and the processor time of the work outside pauses, such as their sweeps.
    /// It is zero for a kind that ends no cycle.
    #[serde(rename = "reclaiming_time_ms", serialize_with = "as_millis")]
    pub reclaiming_time: Duration,
    /// All that they freed, over that time.
    pub mean_throughput: Option<Throughput>,
    /// What the last of them freed, over its part of that time.
    pub last_throughput: Option<Throughput>,
    /// The counters that were declared on the pause itself.
    pub counters: Vec<CounterSummary>,
    /// The rows of the phase table, each parent before its children.
    pub phases: Vec<PhaseSummary>,
}

impl KindSummary {
    /// The first row called `name`.
    pub fn phase(&self, name: &str) -> Option<&PhaseSummary> {
        self.phases.iter().find(|phase| phase.name == name)
    }
}

/// The [concurrent work](crate::ConcurrentWork) of one kind in one window.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConcurrentSummary {
    /// The kind, such as "Concurrent Mark Cycle".
    pub name: &'static str,
    /// How long each stretch of it went on.
    pub lengths: Distribution,
    /// The rows of the phase table, whose shares are of those lengths.
    pub phases: Vec<PhaseSummary>,
}

/// How much was freed for each second that the collector spent on it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Throughput {
    /// In objects.
    pub objects_per_second: f64,
    /// In bytes.
    pub bytes_per_second: f64,
}

impl Throughput {
    pub(crate) fn of(objects: u64, size: ByteSize, time: Duration) -> Option<Throughput> {
        Some(Throughput {
            objects_per_second: per_second(objects, time)?,
            bytes_per_second: per_second(size.bytes(), time)?,
        })
    }
}

/// What a row of the phase table stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PhaseRole {
    /// A declared serial phase.
    Serial,
    /// A declared parallel phase.
    Parallel,
    /// The workers' time in a section that is in none of its parallel phases.
    WorkerOther,
    /// The workers' whole time in a section: a subtotal of its parallel phases and `WorkerOther`.
    WorkerTotal,
    /// The part of the pause, or of a serial phase, that is in none of the rows under it.
    Other,
}

/// One row of a kind's phase table.
///
/// Each collection gives a row one time. For a per-worker row, that is the mean over the workers
/// that entered the section, so that it compares with the pause and children sum to their parent.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PhaseSummary {
    /// The row's name.
    pub name: &'static str,
    /// Zero for a top-level phase, one for its children, and so on.
    pub depth: usize,
    /// What the row stands for.
    pub role: PhaseRole,
    /// The collections in which it ran. The rest are left out of its statistics.
    pub count: u64,
    /// The sum of its times.
    #[serde(rename = "total_ms", serialize_with = "as_millis")]
    pub total: Duration,
    /// `total` as a fraction of this kind's pauses.
    pub share: Option<f64>,
    /// The mean of its times.
    #[serde(rename = "mean_ms", serialize_with = "as_millis")]
    pub mean: Duration,
    /// The 99th percentile of its times.
    #[serde(rename = "p99_ms", serialize_with = "as_millis")]
    pub p99: Duration,
    /// The longest of its times.
    #[serde(rename = "max_ms", serialize_with = "as_millis")]
    pub max: Duration,
    /// The sum over every worker, as well as every collection.
    #[serde(rename = "all_workers_ms", serialize_with = "as_millis")]
    pub all_workers: Duration,
    /// The slowest worker's time over the mean, each summed over the collections in which several
    /// workers entered the section. An even split gives 1, and one of `n` doing it all gives `n`.
    pub imbalance: Option<f64>,
    /// The phase's counters that were ever set.
    pub counters: Vec<CounterSummary>,
}

impl PhaseSummary {
    /// The sum of the counter called `name`, if it was ever set.
    pub fn counter(&self, name: &str) -> Option<u64> {
        self.counters.iter().find(|counter| counter.name == name).map(|counter| counter.sum)
    }
}

/// One counter over a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CounterSummary {
    /// The counter's name.
    pub name: &'static str,
    /// Its sum over every worker and collection.
    pub sum: u64,
}

fn as_map<S: Serializer>(counts: &[(&str, u64)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(counts.iter().copied())
}

fn as_named_times<S: Serializer>(times: &[(&str, Duration)], to: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct NamedTime<'a> {
        name: &'a str,
        time_ms: f64,
    }
    to.collect_seq(times.iter().map(|&(name, time)| NamedTime { name, time_ms: millis(time) }))
}

fn as_pause_fields<S: Serializer>(pauses: &Distribution, to: S) -> Result<S::Ok, S::Error> {
    let mut fields = to.serialize_struct("Pauses", 7)?;
    fields.serialize_field("pause_count", &pauses.count)?;
    fields.serialize_field("pause_total_ms", &millis(pauses.total))?;
    fields.serialize_field("pause_p50_ms", &millis(pauses.p50))?;
    fields.serialize_field("pause_p90_ms", &millis(pauses.p90))?;
    fields.serialize_field("pause_p99_ms", &millis(pauses.p99))?;
    fields.serialize_field("pause_p999_ms", &millis(pauses.p999))?;
    fields.serialize_field("pause_max_ms", &millis(pauses.max))?;
    fields.end()
}
