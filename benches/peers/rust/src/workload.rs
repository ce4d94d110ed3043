//! What every workload is given, and what it gives back.

use std::any::Any;
use std::time::Duration;

pub type Workload = fn(Job) -> Finished;

#[derive(Clone)]
pub struct Job {
    pub size: u32,
    pub random: Random,
    /// The other contenders' heap limit, or 0 if their heaps grow.
    pub heap_bytes: usize,
}

pub struct Finished {
    pub checksum: Checksum,
    pub pauses: Pauses,
    /// What is still live. It is dropped after the clock stops, since no other contender is timed
    /// while it frees what a run leaves behind.
    pub live: Box<dyn Any>,
}

impl Finished {
    pub fn new(checksum: Checksum, live: impl Any) -> Finished {
        Finished { checksum, pauses: Pauses::default(), live: Box::new(live) }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Pauses {
    pub total: Duration,
    pub longest: Duration,
}

impl Pauses {
    pub fn record(&mut self, pause: Duration) {
        self.total += pause;
        self.longest = self.longest.max(pause);
    }
}

/// The generator of `gclab_workloads::Random`.
#[derive(Clone)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(seed)
    }

    /// A number of 30 bits.
    pub fn draw(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 34) as u32
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.draw() as usize % bound
    }
}

/// The digest of `gclab_workloads::Checksum`.
#[derive(Clone, Copy, Default)]
pub struct Checksum(pub u64);

impl Checksum {
    pub fn fold(&mut self, value: impl Into<u64>) {
        self.0 = self.0.wrapping_mul(31).wrapping_add(value.into());
    }
}
