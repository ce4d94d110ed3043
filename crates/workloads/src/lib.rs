//! The bundled workloads: allocation-heavy programs on gclab's public API.
//!
//! Each of [`ALL`] is a port of a Java program of the benchmark, with the same objects in the same
//! order, the same stores and random draws, and so the same checksum. The [`ORDINARY`] programs use
//! each language's own strings and collections, so their objects differ there. [`SYNTHETIC`] is no
//! port: its [parameters](Param) set how it behaves. Each is written as a user would write it: none
//! is inlined by hand, and none knows which collector it runs on.
//!
//! ```
//! use gclab::Heap;
//!
//! let splay = gclab_workloads::find("splay").unwrap();
//! let heap = Heap::builder().build()?;
//! let m = &mut heap.attach()?;
//! let checksum = splay.run(m, splay.small_size, 1)?;
//! assert_eq!(checksum, 0xa970_848f_0832_ec84);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod binary_trees;
mod gcbench;
mod graph_churn;
mod growing_vectors;
mod long_list;
mod lru_cache;
mod message_window;
mod ordinary;
mod params;
mod requests;
mod splay;
mod synthetic;
mod versioned_map;

use std::ops::RangeInclusive;

use gclab::{Any, ByteSize, Mutator, OutOfMemory};

pub use crate::params::{Param, ParamError, Params};

/// The workloads of the benchmark, each of which has a Java and a C version. That is every one in
/// this crate but [`SYNTHETIC`].
pub const ALL: &[Workload] = &[
    binary_trees::WORKLOAD,
    gcbench::WORKLOAD,
    requests::WORKLOAD,
    splay::WORKLOAD,
    lru_cache::WORKLOAD,
    message_window::WORKLOAD,
    graph_churn::WORKLOAD,
    long_list::WORKLOAD,
    versioned_map::WORKLOAD,
    growing_vectors::WORKLOAD,
    ordinary::terms::WORKLOAD,
    ordinary::ropes::WORKLOAD,
    ordinary::interpreter::WORKLOAD,
    ordinary::json::WORKLOAD,
    ordinary::routes::WORKLOAD,
    ordinary::text_index::WORKLOAD,
    ordinary::order_book::WORKLOAD,
    ordinary::type_checker::WORKLOAD,
];

/// The names of the ordinary programs, which are written as applications are, with no thought of
/// collectors. The other workloads of the benchmark each stress one part of a collector.
pub const ORDINARY: &[&str] = &[
    "terms",
    "ropes",
    "interpreter",
    "json",
    "routes",
    "text-index",
    "order-book",
    "type-checker",
];

/// The names of the workloads that nothing is tuned on.
pub const HELD_OUT: &[&str] =
    &["versioned-map", "growing-vectors", "routes", "text-index", "order-book"];

/// The workload whose live data, object sizes, lifetimes, stores, shape, roots, weak objects and
/// phases are all parameters. `docs/synthetic.md` describes them.
///
/// ```
/// use gclab::Heap;
/// use gclab_workloads::SYNTHETIC;
///
/// let mut params = SYNTHETIC.default_params();
/// params.set("live", "1M")?;
/// params.set("shape", "tree")?;
/// let heap = Heap::builder().build()?;
/// SYNTHETIC.run_with(&mut heap.attach()?, 8, 1, &params)?;
/// assert_eq!(heap.snapshot().allocated.compact(), "9M");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub const SYNTHETIC: &Workload = &synthetic::WORKLOAD;

/// The workloads that work in short steps, so that each has a latency.
pub const STEPWISE: &[Stepwise] = &[
    Stepwise {
        name: requests::WORKLOAD.name,
        program: |m, size, random, _, step| requests::run(m, size, random, step),
    },
    Stepwise {
        name: message_window::WORKLOAD.name,
        program: |m, size, random, _, step| message_window::run(m, size, random, step),
    },
    Stepwise {
        name: SYNTHETIC.name,
        program: |m, size, random, params, step| synthetic::run(m, size, random, params, step),
    },
];

/// A workload that can tell when each of its steps begins.
#[derive(Clone, Copy, Debug)]
pub struct Stepwise {
    /// The [`Workload`]'s name.
    pub name: &'static str,
    program: SteppedProgram,
}

type SteppedProgram =
    fn(&mut Mutator, u32, Random, &Params, &mut dyn FnMut()) -> Result<Checksum, OutOfMemory>;

impl Stepwise {
    /// As [`Workload::run`], with a call of `next_step` before each step.
    pub fn run(
        &self,
        m: &mut Mutator,
        size: u32,
        seed: u64,
        next_step: &mut dyn FnMut(),
    ) -> Result<u64, OutOfMemory> {
        let params = find(self.name).expect("it is bundled").default_params();
        self.run_with(m, size, seed, &params, next_step)
    }

    /// As [`Workload::run_with`], with a call of `next_step` before each step.
    pub fn run_with(
        &self,
        m: &mut Mutator,
        size: u32,
        seed: u64,
        params: &Params,
        next_step: &mut dyn FnMut(),
    ) -> Result<u64, OutOfMemory> {
        Ok((self.program)(m, size, Random(seed), params, next_step)?.0)
    }
}

/// The bundled workload with this name.
pub fn find(name: &str) -> Option<&'static Workload> {
    ALL.iter().chain([SYNTHETIC]).find(|workload| workload.name == name)
}

/// A program that allocates, and sums up what it read back as a checksum.
///
/// ```
/// use gclab::{Bytes, Heap};
/// use gclab_workloads::{Checksum, Workload};
///
/// const STRINGS: Workload = Workload::new("strings", "short-lived bytes", 1_000_000, |m, size, mut random| {
///     let mut sum = Checksum::default();
///     for _ in 0..size {
///         sum.fold(Bytes::new(m, random.below(100), 0)?.len() as u64);
///     }
///     Ok(sum)
/// });
/// let m = &mut Heap::builder().build()?.attach()?;
/// assert_ne!(STRINGS.run(m, 10, 1)?, STRINGS.run(m, 10, 2)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Workload {
    /// The name that users choose it by.
    pub name: &'static str,
    /// What it stresses.
    pub summary: &'static str,
    /// What its size counts.
    pub size_means: &'static str,
    /// The sizes that it accepts.
    pub sizes: RangeInclusive<u32>,
    /// A size that runs for about a second.
    pub default_size: u32,
    /// A size for tests.
    pub small_size: u32,
    /// The heap that the default size is benchmarked in: about three times its peak live data on
    /// HotSpot, with compressed references and compact headers, and at least 32 MiB. `terms` and
    /// `ropes` have 128 MiB by definition.
    pub benchmark_heap: ByteSize,
    /// The program itself.
    pub program: Body,
}

/// What a [`Workload`] runs.
#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// A program without parameters.
    Plain(Program),
    /// A program, after the parameters that it reads.
    WithParams(&'static [Param], ProgramWithParams),
}

/// A program that is given a size and random numbers.
pub type Program = fn(&mut Mutator, u32, Random) -> Result<Checksum, OutOfMemory>;

/// A [`Program`] that is also given the values of its parameters.
pub type ProgramWithParams =
    fn(&mut Mutator, u32, Random, &Params) -> Result<Checksum, OutOfMemory>;

impl Workload {
    /// A workload that takes any size, and is benchmarked in 192 MiB.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        default_size: u32,
        program: Program,
    ) -> Workload {
        Workload::of(name, summary, default_size, Body::Plain(program))
    }

    /// The same for a program with parameters, which users set with `--param`.
    ///
    /// ```
    /// use gclab::{Bytes, Heap};
    /// use gclab_workloads::{Checksum, Param, Workload};
    ///
    /// const PARAMS: &[Param] = &[Param::count("length", "100", 0..=1000, "the bytes of a string")];
    /// const STRINGS: Workload =
    ///     Workload::with_params("strings", "short-lived bytes", 1000, PARAMS, |m, size, _, params| {
    ///         let (length, mut sum) = (params.count("length") as usize, Checksum::default());
    ///         for _ in 0..size {
    ///             sum.fold(Bytes::new(m, length, 0)?.len() as u64);
    ///         }
    ///         Ok(sum)
    ///     });
    ///
    /// let m = &mut Heap::builder().build()?.attach()?;
    /// assert_eq!(STRINGS.run(m, 1, 1)?, 100);
    /// let mut params = STRINGS.default_params();
    /// params.set("length", "7")?;
    /// assert_eq!(STRINGS.run_with(m, 1, 1, &params)?, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub const fn with_params(
        name: &'static str,
        summary: &'static str,
        default_size: u32,
        params: &'static [Param],
        program: ProgramWithParams,
    ) -> Workload {
        Workload::of(name, summary, default_size, Body::WithParams(params, program))
    }

    const fn of(
        name: &'static str,
        summary: &'static str,
        default_size: u32,
        program: Body,
    ) -> Workload {
        Workload {
            name,
            summary,
            size_means: "the program's own measure",
            sizes: 1..=u32::MAX,
            default_size,
            small_size: default_size.div_ceil(100),
            benchmark_heap: ByteSize::mib(192),
            program,
        }
    }

    /// The parameters that it declares.
    pub fn params(&self) -> &'static [Param] {
        match self.program {
            Body::Plain(_) => &[],
            Body::WithParams(params, _) => params,
        }
    }

    /// Its parameters, each with its default value.
    ///
    /// # Panics
    /// If a parameter does not accept its own default.
    pub fn default_params(&self) -> Params {
        Params::new(self.params())
    }

    /// Runs the workload with its default parameters, and gives its checksum.
    ///
    /// # Panics
    /// If `size` is not one of its [`sizes`](Workload::sizes).
    pub fn run(&self, m: &mut Mutator, size: u32, seed: u64) -> Result<u64, OutOfMemory> {
        self.run_with(m, size, seed, &self.default_params())
    }

    /// The same with `params`, which began as its [`default_params`](Workload::default_params).
    pub fn run_with(
        &self,
        m: &mut Mutator,
        size: u32,
        seed: u64,
        params: &Params,
    ) -> Result<u64, OutOfMemory> {
        assert!(self.sizes.contains(&size), "{} takes a size in {:?}", self.name, self.sizes);
        let checksum = match self.program {
            Body::Plain(program) => program(m, size, Random(seed)),
            Body::WithParams(_, program) => program(m, size, Random(seed), params),
        };
        Ok(checksum?.0)
    }
}

/// Knuth's 64-bit linear congruential generator.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// A number of 30 bits.
    #[inline]
    pub fn draw(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 34) as u32
    }

    /// A number below `bound`, which is not zero.
    #[inline]
    pub fn below(&mut self, bound: u32) -> usize {
        (self.draw() % bound) as usize
    }
}

/// A digest of what a program read back, which tells whether a collector damaged it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Checksum(u64);

impl Checksum {
    /// Adds a value. Their order matters.
    #[inline]
    pub fn fold(&mut self, value: impl Into<u64>) {
        self.0 = self.0.wrapping_mul(31).wrapping_add(value.into());
    }
}

impl From<Checksum> for u64 {
    fn from(checksum: Checksum) -> u64 {
        checksum.0
    }
}

gclab::record! {
    struct Pair { first: Any, second: Any }
}
