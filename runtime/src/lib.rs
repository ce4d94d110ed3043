//! A garbage-collected heap with swappable collectors, which explains every pause.
//!
//! Build a [`Heap`], [attach](Heap::attach) a thread to it as a [`Mutator`], declare types with
//! [`record!`], and run each step of the program in a [`Scope`]. A reference ([`Gc`]) borrows the
//! mutator, and whatever may collect takes the mutator mutably, so a reference that a collection
//! could invalidate does not compile. To keep an object from one scope to the next, make it a [`Root`].
//!
//! ```
//! use gclab::{Gc, Heap, Nil, OutOfMemory, Scope};
//!
//! gclab::record! {
//!     struct Tree { left: Option<Tree>, right: Option<Tree> }
//! }
//!
//! fn build(s: &Scope, depth: u32) -> Result<Gc<'_, Tree>, OutOfMemory> {
//!     match depth {
//!         0 => Tree::new_in(s, Nil, Nil),
//!         _ => Tree::new_in(s, build(s, depth - 1)?, build(s, depth - 1)?),
//!     }
//! }
//!
//! fn count(tree: Option<Gc<Tree>>) -> u32 {
//!     tree.map_or(0, |tree| 1 + count(tree.left()) + count(tree.right()))
//! }
//!
//! let heap = Heap::builder().build()?;
//! let m = &mut heap.attach()?;
//! let tree = build(m.scope()?, 10)?.root();
//! m.collect();
//! assert_eq!(count(Some(tree.get(m))), 2047);
//! println!("{}", heap.snapshot());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod collections;
pub mod collectors;
mod error;
mod heap;
mod mutator;
mod object;
mod weak;

pub use collections::{HashTable, IdentityMap, Key, Lookup, Map, Text, Vector, WeakMap};
pub use error::{AttachError, BuildError, OutOfMemory, Shortage, Unsupported};
pub use heap::{Heap, HeapBuilder, StoppedWorld, WorldStop};
pub use mutator::{
    Attachment, Frame, Mutator, Registers, Root, Scope, SharedRoot, Slots, Stack, StackSlot,
};
pub use object::{
    Any, Array, ArrayKind, Bytes, Constant, Element, Enum, Exchange, Field, Gc, Int, Nil, Object,
    Plain, Store, Traced, Value, view,
};

pub use weak::{Ephemeron, FinalizationQueue, Owned, Weak};

pub use gclab_heap::{Address, CollectorOption, CollectorSpec, Feature, LiveGraph, policy};
pub use gclab_timing as timing;
pub use gclab_timing::{ByteSize, Collection, Snapshot, Stall, StallCause};

/// What [`record!`] expands to. Not for direct use: misusing it corrupts the heap's contents,
/// though never the process's memory.
#[doc(hidden)]
pub mod __private {
    pub use gclab_heap::{FieldInfo, Header, Layout, TypeInfo, Words};
    pub use gclab_macros::{array, record};

    pub use crate::object::array_kind::array_layout;
    pub use crate::object::check;
    pub use crate::object::enums::{get_immutable, header};
    pub use crate::object::record::{
        allocate, allocate_in, exchange, get, initialise, set, try_allocate,
    };
}
