//! Watching a collector at work, through the parts that it is made of.
//!
//! A heap can have a [`Recorder`], which is told of each mark, copy, forwarding pointer, slot update
//! and free as it happens. A collector does nothing to take part.
//!
//! Without a recorder, neither the mutators' fast paths nor the tracing loop test for one. Marking
//! and copying already check their bounds, and a recorded heap makes those checks fail.
//!
//! ```
//! use std::sync::{Arc, Mutex};
//! use gclab_heap::record::{Event, Recorder};
//! use gclab_heap::{Memory, Span, Words};
//!
//! #[derive(Debug, Default)]
//! struct Freed(Mutex<Words>);
//!
//! impl Recorder for Freed {
//!     fn record(&self, _: &Memory, event: Event) {
//!         if let Event::Free(span) = event {
//!             *self.0.lock().unwrap() += span.len();
//!         }
//!     }
//! }
//!
//! let freed = Arc::new(Freed::default());
//! let memory = Memory::reserve(Words(1 << 18), false)?.recorded_by(freed.clone());
//! memory.free(Span::new(Memory::START, Words(6)));
//! assert_eq!(*freed.0.lock().unwrap(), Words(6));
//! # Ok::<(), std::io::Error>(())
//! ```

use std::fmt::Debug;

use crate::{Address, Collector, LogEntry, Memory, Outcome, RootRange, Slot, Span};

/// Is told what happens in a heap, on the thread that does it.
pub trait Recorder: Debug + Send + Sync {
    /// Sees one event. It may read `memory`, but not with [`Memory::references`], which is recorded.
    fn record(&self, memory: &Memory, event: Event);
}

/// An entry of the tracing loop's work list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// A slot whose reference is to be followed.
    Edge(Address),
    /// Slots to be scanned.
    Slots(Span),
}

/// What lies outside the heap's memory, at a moment when no collector is running.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// The roots.
    pub roots: &'a [RootRange<'a>],
    /// What the barrier has logged since the last collection.
    pub log: &'a [LogEntry],
    /// The collector, which knows what is young and what is remembered.
    pub collector: &'a dyn Collector,
}

/// Something that has just happened.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A mutator has made an object here, and so far written only its header.
    Allocate(Span),
    /// The same while an interpreter is loading, so the object is the language's and not a program's.
    Load(Span),
    /// A mutator shows its roots and its log. Its stores are not events: they are in memory now.
    Checkpoint(Surroundings<'a>),
    /// A collection begins.
    Begin {
        /// The name of its kind.
        kind: &'static str,
        /// The state that it starts from.
        surroundings: Surroundings<'a>,
    },
    /// It has ended, and has yet to be verified.
    End(Outcome, Surroundings<'a>),
    /// The collector may have updated some of these roots, which are all that there are.
    Roots(&'a [RootRange<'a>]),
    /// The collector turns to this work.
    Take(Work),
    /// In a scan, it reads a reference from this slot.
    Read(Address),
    /// It has finished what it took, and has put this on its work list.
    Found(&'a [Work]),
    /// An object that was not marked is now.
    Mark(Address),
    /// Words have been marked or unmarked, whatever they hold.
    SetMarks(Span, bool),
    /// Words have been copied to an address.
    Copy(Span, Address),
    /// The object at the first address has a forwarding pointer to the second.
    Forward(Address, Address),
    /// The collector has written a slot.
    Update(Address, Slot),
    /// It has declared that these words hold nothing live.
    Free(Span),
}
