//! The parts that a gclab collector is made of.
//!
//! A heap is one [`Memory`] of atomic 32-bit words, and a reference is an [`Address`] in it. Any
//! bit pattern is safe to follow, so a collector needs no `unsafe`, and a wrong one is caught by
//! the [verifier](verify) instead of crashing.
//!
//! | To | Use |
//! |---|---|
//! | write a collector | [`Collector`], [`CollectorSpec`], [`Setup`], [`Pause`] |
//! | read, copy and forward objects | [`Memory`], [`Object`], [`Header`], [`Slot`] |
//! | hand out memory | [`BumpSpace`], [`CopyBuffer`], [`FreeLists`], [`Holes`], [`Survey`] |
//! | mark | [`MarkBitmap`], [`Marker`] |
//! | find old-to-young references | [`Barrier`], [`RememberedSet`] |
//! | support weak references | [`WeakTables::process`] |
//! | size the nursery or the heap | [`policy`] |
//! | work beside the mutators | [`Duty`], [`Workers::spawn`], [`RootSnapshot`], [`WeakCycle`], [`WorkClock`] |
//! | work in parallel | [`Workers`], [`Pause::share_out`] |
//! | watch a collector at work | [`record`] |
//!
//! ```
//! use gclab_heap::{BumpSpace, Memory, Request, Words};
//!
//! let memory = Memory::reserve(Words(1 << 18), false)?;
//! let mut space = BumpSpace::new(memory.span());
//! let run = space.take(Request::exactly(Words(3))).expect("the space is empty");
//! assert_eq!(run.len(), Words(3));
//! # Ok::<(), std::io::Error>(())
//! ```

mod barrier;
mod collector;
mod forwarding;
mod header;
mod live;
mod mapping;
mod marks;
mod memory;
mod object;
mod pause;
pub mod policy;
pub mod record;
mod remembered;
mod roots;
mod setup;
mod slot;
mod space;
mod spec;
mod types;
mod units;
pub mod verify;
mod weak;
mod widths;
mod work_clock;
mod workers;

pub use barrier::{Barrier, LogEntry, Store, Watch};
pub use collector::{Collector, Demand, Duty, Outcome, Placement, Reach, Request};
pub use forwarding::{Claim, Claimed};
pub use header::Header;
pub use live::{LiveGraph, Reference};
pub use mapping::{SideTable, TableEntry};
pub use marks::{MarkBitmap, Marker};
pub use memory::{Memory, Window, prefetch};
pub use object::Object;
pub use pause::Pause;
pub use remembered::{MergePhases, RememberedSet};
pub use roots::{RootArray, RootKind, RootRange, RootSlot, RootSnapshot};
pub use setup::{Declarations, Kind, KindFrame, Setup};
pub use slot::Slot;
pub use space::{BumpSpace, CopyBuffer, FreeLists, Granularity, Holes, Survey};
pub use spec::{Built, CollectorOption, CollectorSpec, Feature, SetupError};
pub use types::{FieldInfo, FieldKind, Layout, TypeInfo};
pub use units::{Address, Span, Tally, Words};
pub use weak::{Opaque, OwnedSizes, Scope, Survivors, WeakCycle, WeakPhases, WeakTables};
pub use widths::{copy_bytes, fill_four, load_byte, store_byte};
pub use work_clock::{Stopwatch, WorkClock};
pub use workers::{Access, Errands, Worker, Workers};

pub use gclab_timing as timing;
