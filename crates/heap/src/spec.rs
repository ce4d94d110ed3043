//! How a collector is named, built and configured.

use std::{fmt, io};

use thiserror::Error;

use crate::policy::{HeapPolicy, NurseryPolicy};
use crate::{Collector, Setup};

/// What a collector's constructor gives.
pub type Built = Result<Box<dyn Collector>, SetupError>;

/// Why a collector could not be built.
#[derive(Debug, Error)]
pub enum SetupError {
    /// The system refused memory for a side table.
    #[error(transparent)]
    Memory(#[from] io::Error),
    /// An option has a value that it cannot take.
    #[error("'{name}' cannot be '{value}': {reason}")]
    Option {
        /// The option's name.
        name: &'static str,
        /// What it was set to.
        value: String,
        /// What is wrong with that.
        reason: String,
    },
}

/// A collector's name, constructor and abilities: what a heap is built from.
///
/// ```
/// use gclab_heap::{Built, CollectorSpec, Feature, Setup};
///
/// # fn build(_: &mut Setup) -> Built { unreachable!() }
/// const MINE: CollectorSpec = CollectorSpec {
///     features: &[Feature::Reclaiming],
///     ..CollectorSpec::new("mine", "counts references, and leaks cycles", build)
/// };
/// assert!(!MINE.supports(Feature::Cycles));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CollectorSpec {
    /// The name that users choose it by.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    /// Makes the collector for a new heap.
    pub build: fn(&mut Setup) -> Built,
    /// What it can do. A heap refuses the rest by name, and `gclab check` skips it.
    pub features: &'static [Feature],
    /// The options that its constructor reads with [`Setup::option`].
    pub options: &'static [CollectorOption],
    /// With [`Feature::Generations`], what sizes the nursery unless the user chooses otherwise.
    pub nursery_policy: fn() -> Box<dyn NurseryPolicy>,
    /// With [`Feature::Resizing`], what sizes a growing heap.
    pub heap_policy: fn() -> Box<dyn HeapPolicy>,
}

impl CollectorSpec {
    /// A collector with the [basic](Feature::BASIC) features, no options and the usual policies.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        build: fn(&mut Setup) -> Built,
    ) -> CollectorSpec {
        CollectorSpec {
            name,
            summary,
            build,
            features: Feature::BASIC,
            options: &[],
            nursery_policy: || Box::new(crate::policy::Appel),
            heap_policy: || Box::new(crate::policy::Proportional::default()),
        }
    }

    /// Whether it declares `feature`.
    pub fn supports(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Every option that it takes: its own, and the runtime's for a nursery if it has one.
    pub fn all_options(&self) -> impl Iterator<Item = &'static CollectorOption> + use<> {
        let nursery =
            if self.supports(Feature::Generations) { crate::policy::NURSERY_OPTIONS } else { &[] };
        nursery.iter().chain(self.options)
    }
}

/// Something that a user can set, as `--set name=value` or with the heap's builder.
#[derive(Clone, Copy, Debug)]
pub struct CollectorOption {
    /// The name that users set it by.
    pub name: &'static str,
    /// Its value if they do not.
    pub default: &'static str,
    /// One line on what it does, and what values it takes.
    pub summary: &'static str,
}

/// Something that not every collector can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// A full collection frees unreachable objects.
    Reclaiming,
    /// It frees them even if they refer to each other.
    Cycles,
    /// Several mutators can be attached at once.
    Threads,
    /// It [processes](crate::WeakTables::process) the weak tables, which weak references,
    /// ephemerons, finalization, identity hashes and owned values all need.
    WeakReferences,
    /// It implements [`Collector::resize`], so that a heap can grow and shrink.
    Resizing,
    /// It has young collections, so that a nursery can be sized.
    Generations,
    /// It collects in [steps](crate::Demand::Step), between which the mutators run.
    Concurrency,
}

impl Feature {
    /// Every feature.
    pub const ALL: &[Feature] = {
        use Feature::*;
        &[Reclaiming, Cycles, Threads, WeakReferences, Resizing, Generations, Concurrency]
    };
    /// What any tracing collector does.
    pub const BASIC: &[Feature] = Feature::ALL.split_at(2).0;
    /// All that a program can ask of a heap.
    pub const COMPLETE: &[Feature] = Feature::ALL.split_at(5).0;
    /// That, and generations.
    pub const GENERATIONAL: &[Feature] = Feature::ALL.split_at(6).0;
    /// That, with concurrency in place of generations.
    pub const CONCURRENT: &[Feature] = {
        use Feature::*;
        &[Reclaiming, Cycles, Threads, WeakReferences, Resizing, Concurrency]
    };
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Feature::Reclaiming => "reclaiming",
            Feature::Cycles => "cycles",
            Feature::Threads => "threads",
            Feature::WeakReferences => "weak references",
            Feature::Resizing => "resizing",
            Feature::Generations => "generations",
            Feature::Concurrency => "concurrency",
        })
    }
}
