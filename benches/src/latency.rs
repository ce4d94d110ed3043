//! The fixed costs: collecting a near-empty heap, and creating a heap.

use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use gclab::{Bytes, CollectorSpec, Heap, Mutator, collectors};
use gclab_compare::statistics::{median, percentile};

use crate::options::Collectors;
use crate::table::{Table, figure, verdict};

const COLLECTION_TARGET_MICROS: f64 = 20.0;
const CREATION_TARGET_MICROS: f64 = 1000.0;
const WARM_UP: u32 = 20;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    collectors: Collectors,
    /// How many times to measure each operation
    #[arg(long, default_value_t = 2000, value_parser = value_parser!(u32).range(1..=10_000_000))]
    samples: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let mut table = Table::new(["Collector", "Operation", "Median", "p99", "Target", "Verdict"]);
    for collector in options.collectors.or(collectors::ALL) {
        eprintln!("{}", collector.name);
        let count = options.samples;
        let full = collections(collector, count, Mutator::collect)?;
        let young = collections(collector, count, Mutator::collect_young)?;
        for (operation, samples, target) in [
            ("full collection", full, COLLECTION_TARGET_MICROS),
            ("young collection", young, COLLECTION_TARGET_MICROS),
            ("creating a heap", creations(collector, count)?, CREATION_TARGET_MICROS),
        ] {
            let (median, p99) =
                median(&samples).zip(percentile(&samples, 99)).context("no samples")?;
            table.row([
                collector.name.into(),
                operation.into(),
                figure(median),
                figure(p99),
                format!("median under {target}"),
                verdict(median < target),
            ]);
        }
    }
    table.print("Latency, microseconds", 2);
    println!(
        "Heaps have the default settings. Each collection finds one live object and one dead, \
         and is timed around the call. Creation covers building the heap and attaching to it."
    );
    Ok(())
}

fn collections(
    collector: CollectorSpec,
    count: u32,
    collect: fn(&mut Mutator),
) -> Result<Vec<f64>> {
    let heap = Heap::builder().collector(collector).build()?;
    let m = &mut heap.attach()?;
    let _live = Bytes::new(m, 16, 0)?.root();
    sample(count, || {
        Bytes::new(m, 16, 0)?;
        let start = Instant::now();
        collect(m);
        Ok(micros_since(start))
    })
}

fn creations(collector: CollectorSpec, count: u32) -> Result<Vec<f64>> {
    sample(count, || {
        let start = Instant::now();
        let heap = Heap::builder().collector(collector).build()?;
        let _mutator = heap.attach()?;
        Ok(micros_since(start))
    })
}

fn sample(count: u32, mut measure: impl FnMut() -> Result<f64>) -> Result<Vec<f64>> {
    (0..WARM_UP).try_for_each(|_| measure().map(drop))?;
    (0..count).map(|_| measure()).collect()
}

fn micros_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e6
}
