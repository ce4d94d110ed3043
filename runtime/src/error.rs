//! The errors of building a heap, attaching to it and allocating in it.

use std::io;

use gclab_heap::Words;
use thiserror::Error;

use crate::{ByteSize, HeapBuilder};

/// An allocation found no room, even after a full collection. The heap is still usable: drop some
/// roots and try again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error(
    "out of memory: no room for {}, with {} live after a full collection",
    self.requested(),
    self.live()
)]
pub struct OutOfMemory {
    // Two words, so that the result of an allocation is returned in registers.
    pub(crate) requested: Words,
    pub(crate) live: Words,
}

impl OutOfMemory {
    /// The size of the object that did not fit. One of more than 16 GiB counts as 16 GiB.
    pub fn requested(&self) -> ByteSize {
        self.requested.size()
    }

    /// The size of all reachable objects at that moment.
    pub fn live(&self) -> ByteSize {
        self.live.size()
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
