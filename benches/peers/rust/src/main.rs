//! The benchmark's workloads on what a Rust program would use in place of gclab.
//!
//! `gclab-benches peers` builds and runs this. It is a program of its own, so that mimalloc is
//! never the allocator of a process that runs gclab.

mod arena;
mod measure;
mod rc;
mod workload;

use std::error::Error;

use mimalloc::MiMalloc;

use crate::workload::{Job, Random};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

const USAGE: &str = "usage: gclab-rust-peers rc|gc-arena NAME SIZE SEED REPEATS HEAP_MIB";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [peer, name, size, seed, repeats, heap_mib] = arguments.as_slice() else {
        return Err(USAGE.into());
    };
    let workload = match peer.as_str() {
        "rc" => rc::find(name),
        "gc-arena" => arena::find(name),
        _ => return Err(USAGE.into()),
    };
    let workload = workload.ok_or_else(|| format!("{peer} has no workload {name}"))?;
    let heap_bytes = heap_mib.parse::<usize>()?.saturating_mul(1 << 20);
    let job = Job { size: size.parse()?, random: Random::new(seed.parse()?), heap_bytes };
    for _ in 0..repeats.parse::<u32>()? {
        println!("{}", measure::repeat(workload, job.clone())?);
    }
    Ok(())
}
