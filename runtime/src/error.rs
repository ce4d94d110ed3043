//! The errors of building a heap, attaching to it and allocating in it.

use std::{fmt, io};

use thiserror::Error;

use crate::{ByteSize, HeapBuilder};

/// An allocation found no room, even after a full collection. The heap is still usable: drop some
/// roots and try again. [`Heap::last_shortage`](crate::Heap::last_shortage) has the figures.
// It is empty so that an allocation's result is returned in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("out of memory: the heap has no room for an object, even after a full collection")]
pub struct OutOfMemory;

/// The figures behind an [`OutOfMemory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shortage {
    /// The size of the object that did not fit. One of more than 16 GiB counts as 16 GiB.
    pub requested: ByteSize,
    /// The size of all reachable objects at that moment.
    pub live: ByteSize,
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shortage { requested, live } = self;
        write!(f, "no room for {requested}, with {live} live after a full collection")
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
    /// The system refused the address space.
    #[error("cannot reserve address space for a heap of {limit}")]
    Reserve {
        /// The heap's limit.
        limit: ByteSize,
        /// What the system said.
        source: io::Error,
    },
}

/// This thread already has a [`Mutator`](crate::Mutator) on this heap. With a second, a reference
/// borrowed from one could outlive a collection started by the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("this thread already has a mutator on this heap; use that one, or drop it first")]
pub struct AlreadyAttached;
