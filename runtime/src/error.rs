//! The errors of building a heap, attaching to it and allocating in it.

use std::{fmt, io};

use thiserror::Error;

use crate::{ByteSize, CollectorSpec, Feature, HeapBuilder};

/// An allocation found no room, or next to none, even after a full collection; or it was in a
/// [`Scope`](crate::Scope), which cannot collect. The heap is still usable: drop some roots and try
/// again. [`Heap::last_shortage`](crate::Heap::last_shortage) has the figures.
// It is empty so that an allocation's result is returned in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("out of memory: the heap has no room for an object")]
pub struct OutOfMemory;

/// The figures behind an [`OutOfMemory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shortage {
    /// The size of the object that did not fit. One of more than 16 GiB counts as 16 GiB.
    pub requested: ByteSize,
    /// The size of all reachable objects at that moment. In a scope, what the last collection kept.
    pub live: ByteSize,
    /// Whether there may have been room, but collections had come to take over 95% of the time and
    /// to free under 2% of what they kept.
    pub is_thrashing: bool,
    /// If it was in a [`Scope`](crate::Scope): about how much that had allocated.
    pub in_scope: Option<ByteSize>,
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shortage { requested, live, is_thrashing, in_scope } = self;
        if let Some(allocated) = in_scope {
            write!(
                f,
                "no room for {requested} in a scope, which cannot collect and had allocated about \
                 {allocated}: make it shorter, or declare its size with `scope_for`"
            )
        } else if *is_thrashing {
            write!(
                f,
                "collections take nearly all of the time and free almost nothing, with {live} live"
            )
        } else {
            write!(f, "no room for {requested}, with {live} live after a full collection")
        }
    }
}

/// Why a heap could not be built.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The size or limit is outside [`HeapBuilder::SIZES`].
    #[error(
        "a heap of {0} is out of range: it must be from {least} to {most}",
        least = HeapBuilder::SIZES.start(),
        most = HeapBuilder::SIZES.end()
    )]
    Size(ByteSize),
    /// The worker count is outside [`HeapBuilder::WORKERS`].
    #[error(
        "{0} workers is out of range: there must be from {least} to {most}",
        least = HeapBuilder::WORKERS.start(),
        most = HeapBuilder::WORKERS.end()
    )]
    Workers(usize),
    /// The stress interval is zero.
    #[error("a stress interval of 0 is out of range: it must be at least 1 allocation")]
    Stress,
    /// A growing heap was asked of a collector that cannot resize.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// The collector has no option of this name.
    #[error("the collector '{collector}' has no option called '{name}'")]
    UnknownOption {
        /// The collector's name.
        collector: &'static str,
        /// The name that was set.
        name: String,
    },
    /// An option has a value that it cannot take.
    #[error("invalid value '{value}' for the option '{name}': {reason}")]
    InvalidOption {
        /// The option's name.
        name: &'static str,
        /// What it was set to.
        value: String,
        /// What is wrong with that.
        reason: String,
    },
    /// The system refused the address space.
    #[error("cannot reserve address space for a heap of {limit}")]
    Reserve {
        /// The heap's limit.
        limit: ByteSize,
        /// What the system said.
        source: io::Error,
    },
}

/// Why a thread could not attach to a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum AttachError {
    /// It already has a [`Mutator`](crate::Mutator) on this heap. With a second, a reference
    /// borrowed from one could outlive a collection started by the other.
    #[error("this thread already has a mutator on this heap; use that one, or drop it first")]
    AlreadyAttached,
    /// Another thread is attached, and the collector supports only one.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

/// The collector does not declare a feature that was asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("the collector '{collector}' does not support {feature}")]
pub struct Unsupported {
    /// The collector's name.
    pub collector: &'static str,
    /// What it lacks.
    pub feature: Feature,
}

impl Unsupported {
    /// Fails unless `collector` declares `feature`.
    pub fn check(collector: &CollectorSpec, feature: Feature) -> Result<(), Unsupported> {
        let unsupported = Unsupported { collector: collector.name, feature };
        collector.supports(feature).ok_or(unsupported)
    }
}
