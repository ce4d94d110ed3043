//! Benchmarks of gclab, alone and beside other collectors. `benches/README.md` lists the commands.
#![forbid(unsafe_code)]

mod child;
mod cliffs;
mod floor;
mod job;
mod latency;
mod min_heap;
mod options;
mod outcome;
mod peers;
mod process;
mod profile;
mod residency;
mod run_queue;
mod scaling;
mod scheme;
mod steps;
mod table;

// Only the microbenchmarks use it, but a dependency for development cannot be optional.
#[cfg(feature = "microbenchmarks")]
use criterion as _;

use clap::Parser;

/// Benchmarks of gclab, alone and beside other collectors
#[derive(Parser)]
enum Command {
    /// Compare gclab with HotSpot's collectors, Boehm, Rc, gc-arena and a plain arena
    Peers(peers::Options),
    /// Compare the total pause with two workers and with one
    Scaling(scaling::Options),
    /// Find the smallest fixed heap that finishes each workload
    MinHeap(min_heap::Options),
    /// Time the collection of a near-empty heap, and the creation of a heap
    Latency(latency::Options),
    /// Search the parameters of `synthetic` for points where a collector does badly
    Cliffs(cliffs::Options),
    /// Compare gclab's Scheme with Guile
    Scheme(scheme::Options),
    #[command(hide = true)]
    Child(child::Options),
    #[command(hide = true)]
    Floor(floor::Options),
}

fn main() -> anyhow::Result<()> {
    let command = Command::parse();
    if cfg!(debug_assertions) && !matches!(command, Command::Child(_) | Command::Floor(_)) {
        eprintln!("warning: this is a debug build; measure with --profile dependent");
    }
    match command {
        Command::Peers(options) => peers::run(&options),
        Command::Scaling(options) => scaling::run(&options),
        Command::MinHeap(options) => min_heap::run(&options),
        Command::Latency(options) => latency::run(&options),
        Command::Cliffs(options) => cliffs::run(&options),
        Command::Scheme(options) => scheme::run(&options),
        Command::Child(options) => child::run(&options),
        Command::Floor(options) => floor::run(&options),
    }
}
