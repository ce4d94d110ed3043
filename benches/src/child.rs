//! gclab as a contender: the child process that runs a workload and prints what it measured.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use gclab::{ByteSize, CollectorSpec, Heap, HeapBuilder, Snapshot, collectors};
use gclab_os::{peak_resident_bytes, process_cpu_time};
use gclab_workloads::{SYNTHETIC, Stepwise, Workload};

use crate::job::Job;
use crate::outcome::Repeat;
use crate::process;
use crate::residency::Residency;
use crate::steps::{self, StepClock};

#[derive(Args)]
pub struct Options {
    #[arg(value_parser = workload)]
    workload: &'static Workload,
    size: u32,
    seed: u64,
    repeats: u32,
    #[arg(long)]
    collector: String,
    #[arg(long)]
    heap_mib: Option<u64>,
    #[arg(long)]
    workers: Option<usize>,
    /// Print the most live data that a full collection found
    #[arg(long)]
    watch_live: bool,
    /// Leave out the full collection before each repeat
    #[arg(long)]
    cold: bool,
    #[arg(long)]
    param: Vec<String>,
}

/// Every workload that `gclab list` shows.
pub fn workloads() -> impl Iterator<Item = &'static Workload> {
    gclab_workloads::ALL.iter().chain([SYNTHETIC]).chain(gclab_scheme::workloads::ALL)
}

fn workload(name: &str) -> Result<&'static Workload> {
    workloads().find(|workload| workload.name == name).context("no such workload")
}

/// The form of the workload called `name` whose steps can be timed, if it has one.
pub fn stepwise(name: &str) -> Option<&'static Stepwise> {
    gclab_workloads::STEPWISE.iter().find(|stepwise| stepwise.name == name)
}

/// The command that runs `job` on `collector`.
pub fn command(collector: CollectorSpec, job: &Job, repeats: u32) -> Result<Command> {
    let mut command = process::this_program("child")?;
    command.args(job.arguments(repeats)).args(["--collector", collector.name]);
    command.args(job.heap_mib.map(|mib| format!("--heap-mib={mib}")));
    Ok(command)
}

pub fn run(options: &Options) -> Result<()> {
    let mut params = options.workload.default_params();
    for setting in &options.param {
        let (key, value) = setting.split_once('=').context("a parameter is written KEY=VALUE")?;
        params.set(key, value)?;
    }
    let heap = builder(options)?.build()?;
    let m = &mut heap.attach()?;
    let stepwise = stepwise(options.workload.name);
    let stepwise = stepwise.filter(|_| std::env::var_os(steps::SWITCH).is_some());
    for _ in 0..options.repeats {
        let clock = || match options.cold {
            true => StepClock::new().with_preemption(),
            false => Ok(StepClock::new()),
        };
        let mut stepped = stepwise.map(|it| clock().map(|clock| (it, clock))).transpose()?;
        if !options.cold {
            m.collect();
        }
        heap.reset();
        let repeat = timed(|| {
            let Options { workload, size, seed, .. } = *options;
            let checksum = match &mut stepped {
                Some((workload, clock)) => {
                    workload.run_with(m, size, seed, &params, &mut || clock.next_step())
                }
                None => workload.run_with(m, size, seed, &params),
            };
            if let Some(shortage) = heap.last_shortage() {
                println!("live_bytes={}", shortage.live.bytes());
            }
            Ok(checksum?)
        })?;
        // There is one mutator, so its stalls add to its pauses.
        let Snapshot { pauses, stalls, longest_delay, kinds, .. } = heap.snapshot();
        let (pause_ms, max_pause_ms) = (millis(pauses.total + stalls.total), millis(longest_delay));
        // A frequent kind of short pause must not hide a rare kind of long one.
        let p99 = kinds
            .iter()
            .map(|kind| kind.pauses.p99)
            .fold(pauses.p99.max(stalls.p99), Duration::max);
        let p99_pause_ms = Some(millis(p99));
        let steps = stepped.map_or_default(|(_, clock)| clock.to_string());
        println!("{}{steps}", Repeat { pause_ms, max_pause_ms, p99_pause_ms, ..repeat });
    }
    Ok(())
}

fn builder(options: &Options) -> Result<HeapBuilder> {
    let collector = collectors::ALL.iter().find(|spec| spec.name == options.collector);
    let mut builder = Heap::builder().collector(*collector.context("no such collector")?);
    if let Some(mib) = options.heap_mib {
        builder = builder.fixed_size(ByteSize::mib(mib));
    }
    if let Some(workers) = options.workers {
        builder = builder.workers(workers);
    }
    if options.watch_live {
        let peak = Arc::new(AtomicU64::new(0));
        // Each new peak is printed at once, since the process may be ended for taking too long.
        builder = builder.on_collection(move |_, collection| {
            let live = collection.survived.bytes();
            if collection.kind() != "Young" && live > peak.fetch_max(live, Relaxed) {
                println!("live_bytes={live}");
            }
        });
    }
    Ok(builder)
}

/// Measures all but the pauses of `work`, which gives a checksum.
pub fn timed(work: impl FnOnce() -> Result<u64>) -> Result<Repeat> {
    let (cpu, start) = (process_cpu_time(), Instant::now());
    let checksum = work()?;
    let (wall_ms, cpu_ms) = (millis(start.elapsed()), millis(process_cpu_time() - cpu));
    let peak_rss_kib = peak_resident_bytes() / 1024;
    let residency = Residency::of_this_process()?;
    Ok(Repeat { checksum, wall_ms, cpu_ms, peak_rss_kib, residency, ..Repeat::default() })
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
