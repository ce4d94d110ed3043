//! One workload, at one size, in one heap.

use anyhow::{Result, ensure};
use gclab::{ByteSize, HeapBuilder};
use gclab_workloads::Workload;
use serde::Serialize;

/// The size of these is a depth, so their live data doubles with each step.
const TREES: [&str; 2] = ["binary-trees", "gcbench"];
/// The size of these counts steps, and their live data is the same at any size.
const FIXED_LIVE_DATA: [&str; 2] = ["terms", "ropes"];
/// A scaled heap is no smaller than this, in which every peer can start.
const SMALLEST_HEAP_MIB: u64 = 8;

pub fn mib(size: ByteSize) -> f64 {
    size.bytes() as f64 / ByteSize::mib(1).bytes() as f64
}

pub fn largest_heap_mib() -> u64 {
    mib(*HeapBuilder::SIZES.end()) as u64
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Job {
    pub workload: &'static str,
    pub size: u32,
    pub seed: u64,
    /// `None` leaves the sizing to the collector.
    pub heap_mib: Option<u64>,
}

impl Job {
    /// The default size and the benchmark heap, scaled.
    pub fn new(workload: &Workload, size_factor: f64, heap_factor: f64, seed: u64) -> Result<Job> {
        let default_size = f64::from(workload.default_size);
        let (size, growth) = if TREES.contains(&workload.name) {
            let levels = size_factor.log2().round();
            (default_size + levels, levels.exp2())
        } else if FIXED_LIVE_DATA.contains(&workload.name) {
            (default_size * size_factor, 1.0)
        } else {
            (default_size * size_factor, size_factor)
        };
        let size = size.round() as u32;
        ensure!(
            workload.sizes.contains(&size),
            "the size factor gives {} a size of {size}, outside {:?}",
            workload.name,
            workload.sizes
        );
        let heap = (mib(workload.benchmark_heap) * growth * heap_factor).round() as u64;
        let heap_mib = Some(heap.clamp(SMALLEST_HEAP_MIB, largest_heap_mib()));
        Ok(Job { workload: workload.name, size, seed, heap_mib })
    }

    /// `NAME SIZE SEED REPEATS`, which every contender's program takes.
    pub fn arguments(&self, repeats: u32) -> [String; 4] {
        [self.workload.into(), self.size.to_string(), self.seed.to_string(), repeats.to_string()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(name: &str, size_factor: f64, heap_factor: f64) -> Option<(u32, u64)> {
        let job = Job::new(gclab_workloads::find(name)?, size_factor, heap_factor, 1).ok()?;
        Some((job.size, job.heap_mib?))
    }

    #[test]
    fn a_tree_gains_a_level_for_each_doubling() {
        assert_eq!(scaled("binary-trees", 0.25, 1.0), Some((18, 48)));
        assert_eq!(scaled("gcbench", 4.0, 1.0), Some((22, 2304)));
    }

    #[test]
    fn the_heap_follows_both_factors_up_to_the_largest() {
        assert_eq!(scaled("splay", 4.0, 0.5), Some((64_000, 384)));
        assert_eq!(scaled("message-window", 4.0, 2.0), Some((800_000, 4096)));
    }

    #[test]
    fn the_heap_of_fixed_live_data_follows_only_the_heap_factor() {
        let (size, heap) = scaled("ropes", 1.0, 1.0).unwrap();
        assert_eq!(scaled("ropes", 0.1, 2.0), Some((size / 10, 2 * heap)));
    }

    #[test]
    fn a_size_out_of_range_is_refused() {
        assert_eq!(scaled("splay", 1e-9, 1.0), None);
    }

    #[test]
    fn the_lists_name_real_workloads() {
        assert!(
            TREES.iter().chain(&FIXED_LIVE_DATA).all(|name| gclab_workloads::find(name).is_some())
        );
    }
}
